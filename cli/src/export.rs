//! `canonball export`: reproducers in the forms that each project takes.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use canonball_findings::{ConfirmedCase, Evidence};
use canonball_inspect::{Reproducer, Trials};
use canonball_report::{Export, Finding, ReproducerFile, brief, reproducer};
use canonball_runner::Toolchains;
use canonball_server::{folder_name, write_folder};

use crate::{
    arguments::{ExportTo, Form, query::Selection},
    export_check::{Origin, check},
    findings::create_out,
    output::{FAILED, print_error},
    query::Listed,
    root_causes::RootCauses,
    setup,
};

/// A duplicate or an invalid finding makes no test, unless it is asked for.
const WORTH_A_TEST: (&str, &str) = ("status", "open,fixed,wont-fix");

const NEEDS_OUT: &str = "--format folder and --format brief need --out";

struct Exported {
    /// Of its folder, and of its file.
    number: usize,
    name: String,
    origin: Origin,
    evidence: Evidence,
    case: ConfirmedCase,
}

fn read(paths: &[PathBuf]) -> Result<Vec<Result<Exported>>> {
    let subject = |(number, folder): (_, Result<_>)| {
        let Reproducer { path, evidence, case } = folder?;
        let path = path.canonicalize()?;
        let folder = path.ancestors().find(|path| path.is_dir());
        let name = folder.and_then(Path::file_name).unwrap_or_default().display().to_string();
        Ok(Exported { number, name, origin: Origin::Folder, evidence, case })
    };
    Ok((1..).zip(Reproducer::all(paths)?).map(subject).collect())
}

fn download(selection: &Selection) -> Result<Vec<Result<Exported>>> {
    let client = selection.client()?;
    let is_explicit = selection.filters.0.iter().any(|(name, _)| ["id", "status"].contains(name));
    let subject = |listed| {
        let Listed { id, .. } = serde_json::from_value(listed)?;
        let evidence: Evidence = client.get(&format!("/api/v1/findings/{id}/evidence"))?;
        let case = evidence
            .check()
            .with_context(|| format!("the evidence of finding {id} does not show a bug"))?;
        anyhow::Ok(Exported {
            number: id,
            name: folder_name(id, &Finding::of(&case)),
            origin: Origin::Server,
            evidence,
            case,
        })
    };
    let listed = selection.fetch(&client, (!is_explicit).then_some(WORTH_A_TEST), usize::MAX)?;
    ensure!(!listed.is_empty(), "no finding matches");
    Ok(listed.into_iter().map(subject).collect())
}

/// One finding that cannot be written costs none of the others, but it makes the status an error's.
pub(crate) fn run(
    ExportTo { paths, format, out, causes, unchecked, limits, selection }: &ExportTo,
) -> Result<ExitCode> {
    let (subjects, usual) = if paths.is_empty() {
        (download(selection)?, Form::File(Export::Lit))
    } else {
        (read(paths)?, Form::Folder)
    };
    let (form, out) = (format.unwrap_or(usual), out.as_deref());
    ensure!(out.is_some() || matches!(form, Form::File(_)), NEEDS_OUT);
    ensure!(causes.is_none() || form == Form::Brief, "--causes needs --format brief");
    let names = subjects.iter().flatten().map(|subject| &*subject.name);
    let causes = causes.as_deref().map(|path| RootCauses::read(path, names)).transpose()?;
    let causes = causes.unwrap_or_default();
    out.map(create_out).transpose()?;
    let has_tests = matches!(form, Form::Folder | Form::Brief | Form::File(Export::Lit));
    let toolchains =
        (has_tests && !unchecked).then(|| Toolchains::discover(&setup::settings(*limits)?));
    let toolchains = toolchains.transpose()?;
    let (mut written, mut status) = (0, ExitCode::SUCCESS);
    for subject in subjects {
        match subject.and_then(|subject| export(subject, form, out, &causes, toolchains.as_ref())) {
            Ok(fits) => written += usize::from(fits),
            Err(error) if error.is::<io::Error>() && error.chain().len() == 1 => return Err(error),
            Err(error) => {
                print_error(&error);
                status = ExitCode::from(FAILED);
            }
        }
    }
    if let Form::File(format) = form
        && written == 0
        && status == ExitCode::SUCCESS
    {
        bail!("no finding can be exported in this format, which is {}", format.purpose());
    }
    Ok(status)
}

/// Gives whether the finding fits the form. With `toolchains`, what each installed version writes for it
/// goes into its tests, and those are then run.
fn export(
    subject: Exported,
    form: Form,
    out: Option<&Path>,
    causes: &RootCauses,
    toolchains: Option<&Toolchains>,
) -> Result<bool> {
    let Exported { number, name, origin, mut evidence, case } = subject;
    let trials = match toolchains {
        Some(all) if origin.may_run(&case) => Some(Trials::new(&case, all)?),
        Some(_) => {
            eprintln!(
                "{name}: its tests were not run, since a worker would not run its route unasked."
            );
            None
        }
        None => None,
    };
    if let Some(trials) = &trials {
        evidence.follow_up = trials.follow_up.clone();
    }
    let finding = Finding::derive(&evidence)?;
    let line = |path: String| (path + "\n").into_bytes();
    let in_folder = |name: &str, files: Vec<_>| {
        let folder = write_folder(out.context(NEEDS_OUT)?, name, &files)?;
        anyhow::Ok((files, line(folder.display().to_string())))
    };
    let (files, printed) = match form {
        Form::Folder => {
            in_folder(&folder_name(number, &finding), reproducer(&finding, &evidence)?)?
        }
        Form::Brief => in_folder(&name, brief(&finding, &evidence, causes.of(&name).as_ref())?)?,
        Form::File(format) => {
            let file = format
                .write(&finding, &evidence)
                .with_context(|| format!("cannot export {name}"))?;
            let Some(file) = file else {
                eprintln!(
                    "Leaving out {name}: the format does not apply to it, on {}.",
                    finding.route
                );
                return Ok(false);
            };
            let saved = out.map(|out| save(&file, &name, out)).transpose()?;
            (vec![file.clone()], saved.map_or(file.contents, line))
        }
    };
    io::stdout().write_all(&printed)?;
    trials.iter().try_for_each(|trials| check(&name, &files, trials, origin)).map(|()| true)
}

/// A file that is in the way is never touched.
fn save(file: &ReproducerFile, stem: &str, out: &Path) -> Result<String> {
    let extension = file.name.rsplit('.').next().unwrap_or_default();
    let names = (1..).map(|copy| {
        if copy == 1 { format!("{stem}.{extension}") } else { format!("{stem}-{copy}.{extension}") }
    });
    let is_free =
        |path: &PathBuf| !path.exists() || fs::read(path).is_ok_and(|old| old == file.contents);
    let path = names.map(|name| out.join(name)).find(is_free).expect("the names do not end");
    fs::write(&path, &file.contents).with_context(|| format!("cannot write {path:?}"))?;
    Ok(path.display().to_string())
}
