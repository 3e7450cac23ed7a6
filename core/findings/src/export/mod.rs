//! The files of a reproducer. They need nothing of Canonball to be read or run.

mod host;
mod native;
mod report;
mod script;

use canonball_formats::{Artifact, expresses, numbered, write_module};

pub use report::code_span;

use crate::{Evidence, Finding, Rejection, artifact_name, divergence::require};

pub struct ReproducerFile {
    pub name: String,
    pub contents: Vec<u8>,
    pub executable: bool,
}

impl ReproducerFile {
    fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), contents: contents.into(), executable: false }
    }
}

/// For a `finding` that was derived from `evidence`.
pub fn reproducer(
    finding: &Finding,
    evidence: &Evidence,
) -> Result<Vec<ReproducerFile>, Rejection> {
    let route = &evidence.divergence.route;
    let (program, input) = evidence.divergence.read()?;
    let dialect = evidence.divergence.contract.dialect();
    require(expresses(&program, dialect), "the program cannot be written for its contract")?;
    let source = write_module(&numbered([&program]), dialect, evidence.style());
    let json = serde_json::to_string_pretty(evidence).expect("evidence is plain data") + "\n";
    let mut files = vec![
        ReproducerFile::new("report.md", report::write(finding, evidence)),
        ReproducerFile::new("program.ll", finding.program.as_str()),
        ReproducerFile::new("evidence.json", json),
    ];
    let outputs = evidence
        .stages
        .iter()
        .enumerate()
        .filter_map(|(step, stage)| Some((Some(step), stage.output.as_ref()?)));
    for (step, output) in [(None, &source)].into_iter().chain(outputs) {
        let name = artifact_name(route, step, output.format());
        if let Artifact::Spirv(_) = output {
            files.extend(
                output.listing().map(|text| ReproducerFile::new(format!("{name}asm"), text)),
            );
        }
        files.push(ReproducerFile::new(name, output.bytes()));
    }
    files.extend(script::write(finding, evidence, &program, &input)?);
    Ok(files)
}

/// `words` as a shell reads them back, quoted only where they need it.
pub(crate) fn shell_words<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    let quote = |word: &'w str| {
        let plain = !word.is_empty()
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+,./:@".contains(c));
        if plain { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}
