//! `canonball export`: reproducers in the forms that each project takes.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use canonball_findings::{Evidence, Export, Finding, ReproducerFile};
use canonball_server::write_reproducer;
use canonball_workers::Reproducer;
use itertools::Itertools;

use crate::{
    arguments::{ExportTo, Form, query::Selection},
    findings::create_out,
    query::Listed,
};

/// A duplicate or an invalid finding makes no test, unless it is asked for.
const WORTH_A_TEST: (&str, &str) = ("status", "open,fixed,wont-fix");

struct Subject {
    /// Of its folder, and of its file.
    number: usize,
    name: String,
    finding: Finding,
    evidence: Evidence,
}

fn read(paths: &[PathBuf]) -> Result<Vec<Subject>> {
    let subject = |(number, Reproducer { path, finding, evidence })| {
        let path = path.canonicalize()?;
        let name = path
            .ancestors()
            .find(|path| path.is_dir())
            .and_then(Path::file_name)
            .unwrap_or_default();
        Ok(Subject { number, name: name.display().to_string(), finding, evidence })
    };
    (1..).zip(Reproducer::all(paths)?).map(subject).collect()
}

fn download(selection: &Selection) -> Result<Vec<Subject>> {
    let (client, names_ids) =
        (selection.client()?, selection.filters.0.iter().any(|(name, _)| *name == "id"));
    let subject = |listed| {
        let Listed { id, .. } = serde_json::from_value(listed)?;
        let evidence = client.get(&format!("/api/v1/findings/{id}/evidence"))?;
        let finding =
            Finding::derive(&evidence).with_context(|| format!("finding {id} does not stand"))?;
        anyhow::Ok(Subject {
            number: id,
            name: format!("{id:04}-{}", finding.verdict),
            finding,
            evidence,
        })
    };
    let all: Vec<_> = selection
        .fetch(if names_ids { &[] } else { &[WORTH_A_TEST] }, usize::MAX)?
        .into_iter()
        .map(subject)
        .try_collect()?;
    ensure!(!all.is_empty(), "no finding matches");
    Ok(all)
}

pub(crate) fn run(ExportTo { paths, format, out, selection }: &ExportTo) -> Result<ExitCode> {
    let (subjects, usual) = if paths.is_empty() {
        (download(selection)?, Form::File(Export::Lit))
    } else {
        (read(paths)?, Form::Folder)
    };
    out.as_deref().map(create_out).transpose()?;
    let Form::File(format) = format.unwrap_or(usual) else {
        let out = out.as_ref().context("--format folder needs --out")?;
        for Subject { number, finding, evidence, .. } in &subjects {
            writeln!(
                io::stdout(),
                "{}",
                write_reproducer(out, *number, finding, evidence)?.display()
            )?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let mut written = 0;
    for Subject { name, finding, evidence, .. } in &subjects {
        let Some(file) = format.write(finding, evidence)? else {
            eprintln!("Leaving out {name}, which is on {}.", finding.route);
            continue;
        };
        written += 1;
        match out {
            Some(out) => writeln!(io::stdout(), "{}", save(&file, name, out)?)?,
            None => io::stdout().write_all(&file.contents)?,
        }
    }
    ensure!(written > 0, "no finding fits the format: it is {}", format.purpose());
    Ok(ExitCode::SUCCESS)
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
