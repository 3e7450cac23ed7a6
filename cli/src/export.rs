//! `canonball export`: reproducers in the forms that each project takes.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use canonball_findings::Evidence;
use canonball_inspect::Reproducer;
use canonball_report::{Export, Finding, ReproducerFile};
use canonball_server::{folder_name, write_reproducer};

use crate::{
    arguments::{ExportTo, Form, query::Selection},
    findings::create_out,
    output::{FAILED, print_error},
    query::Listed,
};

/// A duplicate or an invalid finding makes no test, unless it is asked for.
const WORTH_A_TEST: (&str, &str) = ("status", "open,fixed,wont-fix");

struct Exported {
    /// Of its folder, and of its file.
    number: usize,
    name: String,
    finding: Finding,
    evidence: Evidence,
}

fn read(paths: &[PathBuf]) -> Result<Vec<Result<Exported>>> {
    let subject = |(number, reproducer): (_, Result<_>)| {
        let Reproducer { path, evidence, case } = reproducer?;
        let path = path.canonicalize()?;
        let folder = path.ancestors().find(|path| path.is_dir());
        let name = folder.and_then(Path::file_name).unwrap_or_default().display().to_string();
        Ok(Exported { number, name, finding: Finding::of(&case), evidence })
    };
    Ok((1..).zip(Reproducer::all(paths)?).map(subject).collect())
}

fn download(selection: &Selection) -> Result<Vec<Result<Exported>>> {
    let client = selection.client()?;
    let is_explicit = selection.filters.0.iter().any(|(name, _)| ["id", "status"].contains(name));
    let subject = |listed| {
        let Listed { id, .. } = serde_json::from_value(listed)?;
        let evidence = client.get(&format!("/api/v1/findings/{id}/evidence"))?;
        let finding = Finding::derive(&evidence)
            .with_context(|| format!("the evidence of finding {id} does not show a bug"))?;
        anyhow::Ok(Exported { number: id, name: folder_name(id, &finding), finding, evidence })
    };
    let listed = selection.fetch(&client, (!is_explicit).then_some(WORTH_A_TEST), usize::MAX)?;
    ensure!(!listed.is_empty(), "no finding matches");
    Ok(listed.into_iter().map(subject).collect())
}

/// One finding that cannot be written costs none of the others, but it makes the status an error's.
pub(crate) fn run(ExportTo { paths, format, out, selection }: &ExportTo) -> Result<ExitCode> {
    let (subjects, usual) = if paths.is_empty() {
        (download(selection)?, Form::File(Export::Lit))
    } else {
        (read(paths)?, Form::Folder)
    };
    let (form, out) = (format.unwrap_or(usual), out.as_deref());
    ensure!(out.is_some() || matches!(form, Form::File(_)), "--format folder needs --out");
    out.map(create_out).transpose()?;
    let (mut written, mut status) = (0, ExitCode::SUCCESS);
    for subject in subjects {
        match subject.and_then(|subject| write(&subject, form, out)) {
            Ok(Some(printed)) => {
                io::stdout().write_all(&printed)?;
                written += 1;
            }
            Ok(None) => {}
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

/// Gives what to print, or `None` if the finding does not fit the form.
fn write(subject: &Exported, form: Form, out: Option<&Path>) -> Result<Option<Vec<u8>>> {
    let Exported { number, name, finding, evidence } = subject;
    let line = |path: String| (path + "\n").into_bytes();
    let Form::File(format) = form else {
        let folder =
            out.map(|out| write_reproducer(out, *number, finding, evidence)).transpose()?;
        return Ok(folder.map(|folder| line(folder.display().to_string())));
    };
    let file = format.write(finding, evidence).with_context(|| format!("cannot export {name}"))?;
    let Some(file) = file else {
        eprintln!("Leaving out {name}: the format does not apply to its route, {}.", finding.route);
        return Ok(None);
    };
    Ok(Some(match out {
        Some(out) => line(save(&file, name, out)?),
        None => file.contents,
    }))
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
