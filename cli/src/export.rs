//! `canonball export`: reproducers in the forms that each project takes.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use canonball_findings::ReproducerFile;
use canonball_server::write_reproducer;
use canonball_workers::Reproducer;

use crate::{arguments::ExportTo, findings::create_out};

pub(crate) fn run(ExportTo { paths, format, out }: &ExportTo) -> Result<ExitCode> {
    let (reproducers, mut written) = (Reproducer::all(paths)?, 0);
    out.as_deref().map(create_out).transpose()?;
    for Reproducer { path, finding, evidence } in &reproducers {
        let Some(format) = format else {
            let out = out.as_ref().expect("--out is required without --format");
            written += 1;
            writeln!(
                io::stdout(),
                "{}",
                write_reproducer(out, written, finding, evidence)?.display()
            )?;
            continue;
        };
        let Some(file) = format.write(finding, evidence)? else {
            eprintln!("Leaving out {}, which is on {}.", path.display(), finding.route);
            continue;
        };
        written += 1;
        match out {
            Some(out) => writeln!(io::stdout(), "{}", save(&file, path, out)?)?,
            None => io::stdout().write_all(&file.contents)?,
        }
    }
    ensure!(
        written > 0,
        "no finding fits the format: it is {}",
        format.map_or("", |format| format.purpose())
    );
    Ok(ExitCode::SUCCESS)
}

/// Under its reproducer's name. A file that is in the way is never touched.
fn save(file: &ReproducerFile, reproducer: &Path, out: &Path) -> Result<String> {
    let reproducer = reproducer.canonicalize()?;
    let stem = reproducer
        .ancestors()
        .find(|path| path.is_dir())
        .and_then(Path::file_name)
        .unwrap_or_default()
        .display();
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
