//! A reduced divergence with a record of what each stage ran and wrote.

use canonball_formats::{
    Artifact, Format,
    llvm::{Form, harness::SPIR_CONVENTIONS},
};
use canonball_ir::Program;
use serde::{Deserialize, Serialize};

use crate::{
    Divergence, Link, Rejection, Route, Symptom,
    divergence::{require, require_small},
    route::is_plain_name,
};

const MAX_PASSES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub divergence: Divergence,
    /// How the program was wrapped for the first stage.
    pub form: Form,
    /// One for each stage that ran, and one for an executor that had to compile first.
    pub stages: Vec<StageRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It must keep every guarantee of its input.
    Rewrite,
    /// Its output may have to live under a weaker contract than its input.
    Translation,
    /// A translation that has been proposed upstream, and is modelled by Canonball itself.
    Proposal,
}

impl Role {
    pub fn translates(self) -> bool {
        self != Self::Rewrite
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageRecord {
    pub role: Role,
    /// None for a stage that is part of Canonball.
    pub commands: Vec<Invocation>,
    /// `None` if the stage failed.
    pub output: Option<Artifact>,
    /// The program after each pass that changed it, where the tool can say.
    pub passes: Vec<PassRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassRecord {
    pub name: String,
    pub output: Artifact,
}

/// `tool flags… input -o output`, in a folder that holds the files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    pub tool: String,
    pub version: String,
    pub flags: Vec<String>,
    pub input: String,
    pub output: String,
    /// Whether SPIR's calling conventions are first taken out of the input.
    pub without_spir_conventions: bool,
}

impl Invocation {
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(String::as_str).chain([&self.input, "-o", &self.output])
    }

    /// As distributions that install several releases name it, such as `opt-22`.
    pub(crate) fn versioned_name(&self) -> String {
        format!("{}-{}", self.tool, self.version.split('.').next().unwrap_or_default())
    }

    /// The shell command that must come before it.
    pub(crate) fn preparation(&self) -> Option<String> {
        let edits = SPIR_CONVENTIONS.map(|word| format!("s/{word}//")).join("; ");
        self.without_spir_conventions.then(|| format!("sed -i '{edits}' {}", self.input))
    }

    /// The same tool and flags for other files.
    pub fn on(&self, input: &str, output: &str) -> Self {
        Self {
            input: input.to_owned(),
            output: output.to_owned(),
            without_spir_conventions: false,
            ..self.clone()
        }
    }

    fn is_plain(&self) -> bool {
        [&self.tool, &self.version, &self.input, &self.output]
            .iter()
            .all(|name| is_plain_name(name))
            && self.flags.iter().all(|flag| !flag.contains(char::is_control))
    }
}

/// The file that holds the source (`stage` is `None`) or a stage's output.
pub fn artifact_name(route: &Route, stage: Option<usize>, format: Format) -> String {
    let (number, name) = stage.map_or((0, "source"), |at| (at + 1, &route.step(at).tool));
    format!("{number}-{name}.{}", format.extension())
}

/// Where on a route a link was made.
#[derive(Clone, Copy)]
pub(crate) struct Place<'e> {
    pub(crate) step: usize,
    pub(crate) pass: Option<&'e str>,
}

impl Evidence {
    pub(crate) fn check_shape(&self) -> Result<(), Rejection> {
        let Divergence { route, symptom, .. } = &self.divergence;
        let formats: Vec<_> =
            self.stages.iter().map(|s| s.output.as_ref().map(Artifact::format)).collect();
        let (last, earlier) = formats.split_last().map_or((None, &[][..]), |(l, e)| (Some(*l), e));
        let complete = match symptom {
            Symptom::Crash { step, .. } | Symptom::Timeout { step } => {
                last == Some(None) && earlier.len() == *step
            }
            Symptom::WrongBits { .. } if route.is_modelled() => {
                formats.len() == route.stages.len()
                    && !matches!(last, Some(None | Some(Format::Object)))
            }
            Symptom::WrongBits { .. } => {
                last == Some(Some(Format::Object))
                    && route.stages.len().checked_sub(earlier.len()).is_some_and(|n| n <= 1)
            }
        };
        let readable =
            earlier.iter().all(|format| matches!(format, Some(Format::LlvmIr | Format::Spirv)));
        require(complete && readable, "the stage records do not match the route")?;

        let inputs = [Some(Format::LlvmIr)].into_iter().chain(formats.iter().copied());
        let fits_its_role = |(stage, input): (&StageRecord, Option<Format>)| {
            let through_spirv = [input, stage.output.as_ref().map(Artifact::format)]
                .map(|f| f == Some(Format::Spirv));
            stage.commands.is_empty() == (stage.role == Role::Proposal)
                && (stage.role.translates() || through_spirv[0] == through_spirv[1])
        };
        require(
            self.stages.iter().zip(inputs).all(fits_its_role),
            "a stage's role does not fit what it did",
        )?;

        let passes = self.stages.iter().flat_map(|stage| &stage.passes);
        require(passes.clone().count() <= MAX_PASSES, "more than 256 passes")?;
        let plain = self.stages.iter().flat_map(|stage| &stage.commands).all(Invocation::is_plain)
            && passes.clone().all(|pass| is_plain_name(&pass.name));
        require(plain, "a tool, pass or file has a name that is not plain")?;
        let mut outputs =
            self.stages.iter().flat_map(|s| &s.output).chain(passes.map(|p| &p.output));
        require(
            outputs.all(|o| !matches!(o, Artifact::LlvmIr(text) if text.contains('\0'))),
            "IR is not text",
        )
    }

    /// Each readable artifact as a program; with `by_pass`, each pass's in place of its stage's.
    pub(crate) fn links(
        &self,
        source: &Program,
        by_pass: bool,
    ) -> Result<(Vec<Link>, Vec<Place<'_>>), Rejection> {
        let (mut links, mut places) = (Vec::new(), Vec::new());
        for (step, stage) in self.stages.iter().enumerate() {
            let passes =
                stage.passes.iter().filter(|_| by_pass).map(|p| (Some(p.name.as_str()), &p.output));
            let outputs = passes.chain(stage.output.iter().map(|output| (None, output)));
            for (pass, output) in outputs.filter(|(_, output)| output.format() != Format::Object) {
                let program = require_small(output.open().counterpart(0, source)?)?;
                links.push(Link::new(
                    program,
                    output.format(),
                    stage.role.translates(),
                    self.divergence.contract,
                ));
                places.push(Place { step, pass });
            }
        }
        Ok((links, places))
    }
}
