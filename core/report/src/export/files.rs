//! Which files a reproducer has.

use canonball_findings::{Evidence, Rejection, Role, artifact_name};
use canonball_formats::{Artifact, llvm, write_module};
use canonball_ir::{Dialect, Flags};
use itertools::Itertools;
use strum::VariantArray;

use super::{
    RootCause, explorer,
    file::ReproducerFile,
    lit, markdown,
    materials::{Materials, commented},
    portable::for_trunk,
    script::Script,
    spirv,
};
use crate::Finding;

/// The forms of a finding that are one file each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Export {
    Markdown,
    Lit,
    Alive2,
    Link,
    Spvasm,
    Vkrunner,
}

impl Export {
    /// What the file is for, and so what a finding needs to have it.
    pub const fn purpose(self) -> &'static str {
        match self {
            Self::Markdown => "the report",
            Self::Lit => "a lit test, for opt or llc",
            Self::Alive2 => "a pair for Alive2, for a rewrite of plain LLVM IR",
            Self::Link => "a Compiler Explorer link, for one run of opt or llc",
            Self::Spvasm => {
                "SPIR-V assembly with its commands, for a tool or a driver that reads SPIR-V"
            }
            Self::Vkrunner => "a vkrunner script, for wrong bits on a Vulkan device",
        }
    }

    /// `None` if the form does not fit the finding's route. `finding` was derived from `evidence`.
    pub fn write(
        self,
        finding: &Finding,
        evidence: &Evidence,
    ) -> Result<Option<ReproducerFile>, Rejection> {
        let materials = Materials::new(finding, evidence)?;
        Ok(self.of(&materials, &Script::new(&materials)?))
    }

    fn of(self, materials: &Materials, script: &Script) -> Option<ReproducerFile> {
        Some(match self {
            Self::Markdown => ReproducerFile::new("report.md", markdown::write(materials, script)),
            Self::Lit => ReproducerFile::new("test.ll", lit::write(materials)?),
            Self::Alive2 => ReproducerFile::new("alive2.ll", alive2(materials)?),
            Self::Link => ReproducerFile::new("link.txt", explorer::link(materials)? + "\n"),
            Self::Spvasm => ReproducerFile::new("test.spvasm", spirv::assembly(materials)?),
            Self::Vkrunner => ReproducerFile::new("test.shader_test", spirv::vkrunner(materials)?),
        })
    }
}

fn alive2(materials: &Materials) -> Option<String> {
    let (rewrite, step) = (materials.finding.rewrite.as_ref()?, materials.finding.culprit.step);
    let stage = materials.evidence.stages.get(step).filter(|stage| stage.role == Role::Rewrite)?;
    stage.output.as_ref().filter(|output| matches!(output, Artifact::LlvmIr(_)))?;
    let read = |text| {
        llvm::read_program(text)
            .ok()
            .filter(|program| !program.carries(Flags::TARGET | Flags::OPENCL))
    };
    let (source, target) = (read(&rewrite.before)?, read(&rewrite.after)?);
    let module = write_module(
        &[("src".into(), &source), ("tgt".into(), &target)],
        Dialect::Llvm,
        llvm::Style::STORED,
    );
    let module = module.text()?;
    // Without these flags Alive2 often stops at an undefined argument, which is not the fault.
    let command = "$ alive-tv --disable-undef-input --disable-poison-input alive2.ll".to_owned();
    let old_modes = llvm::mode_spellings(module).into_iter();
    let old_modes =
        old_modes.map(|[old, _]| format!("Before LLVM 23, the denormal mode is written {old}."));
    let comments =
        materials.explanation().into_iter().chain([command]).chain(old_modes).collect_vec();
    Some(format!("{}\n{}", commented(";", &comments), for_trunk(module)))
}

fn as_data(evidence: &Evidence) -> ReproducerFile {
    let json = serde_json::to_string_pretty(evidence).expect("evidence is plain data");
    ReproducerFile::new("evidence.json", json + "\n")
}

/// What a maintainer needs of a reproducer, and its evidence. No file needs another.
pub fn brief(
    finding: &Finding,
    evidence: &Evidence,
    root_cause: Option<&RootCause>,
) -> Result<Vec<ReproducerFile>, Rejection> {
    let materials = Materials { root_cause, ..Materials::new(finding, evidence)? };
    let script = Script::new(&materials)?;
    let of = |export: Export| export.of(&materials, &script);
    let test = [Export::Lit, Export::Vkrunner, Export::Spvasm].into_iter().find_map(of);
    let files = [ReproducerFile::script(script.whole()), as_data(evidence)];
    Ok(of(Export::Markdown).into_iter().chain(test).chain(files).collect())
}

/// For a `finding` that was derived from `evidence`.
pub fn reproducer(
    finding: &Finding,
    evidence: &Evidence,
) -> Result<Vec<ReproducerFile>, Rejection> {
    let (route, materials) = (&evidence.divergence.route, Materials::new(finding, evidence)?);
    let script = Script::new(&materials)?;
    let mut files =
        vec![ReproducerFile::new("program.ll", materials.shown_program()), as_data(evidence)];
    files.extend(Export::VARIANTS.iter().filter_map(|export| export.of(&materials, &script)));
    files.extend(
        evidence
            .follow_up
            .listing
            .as_deref()
            .map(|listing| ReproducerFile::new("listing.txt", listing)),
    );
    let outputs = evidence
        .stages
        .iter()
        .enumerate()
        .filter_map(|(step, stage)| Some((Some(step), stage.output.as_ref()?)));
    for (step, output) in [(None, &materials.source)].into_iter().chain(outputs) {
        let name = artifact_name(route, step, output.format());
        if let Artifact::Spirv(_) = output {
            files.extend(
                output.listing().map(|text| ReproducerFile::new(format!("{name}asm"), text)),
            );
        }
        files.push(ReproducerFile::new(name, output.bytes()));
    }
    Ok(files.into_iter().chain(script.into_files()).unique_by(|file| file.name.clone()).collect())
}

/// The shell commands that take the culprit's input through the blamed tools.
pub fn commands(finding: &Finding, evidence: &Evidence) -> Result<String, Rejection> {
    Ok(Materials::new(finding, evidence)?.commands())
}
