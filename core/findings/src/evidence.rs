//! A reduced divergence with a record of what each stage ran and wrote.

use canonball_formats::{
    Artifact, Format,
    llvm::{Form, Style, harness::SPIR_CONVENTIONS},
};
use canonball_oracle::Contract;
use serde::{Deserialize, Serialize};

use crate::{Divergence, Rejection, Route, Symptom, divergence::require, route::is_plain_name};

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

impl StageRecord {
    fn format(&self) -> Option<Format> {
        self.output.as_ref().map(Artifact::format)
    }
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

impl Evidence {
    /// How the source was written for the first stage.
    pub(crate) const fn style(&self) -> Style {
        match self.divergence.contract {
            Contract::Llvm { version, .. } => Style { form: self.form, release: version },
            _ => Style::STORED,
        }
    }

    /// What the rest of this crate takes for granted about records that a worker wrote.
    pub(crate) fn check_shape(&self) -> Result<(), Rejection> {
        require(self.follows_the_route(), "the stage records do not match the route")?;
        require(self.has_fitting_roles(), "a stage's role does not fit what it did")?;
        for StageRecord { commands, output, passes, .. } in &self.stages {
            require(passes.len() <= MAX_PASSES, "a stage has more than 256 passes")?;
            let names_are_plain = commands.iter().all(Invocation::is_plain)
                && passes.iter().all(|pass| is_plain_name(&pass.name));
            require(names_are_plain, "a tool, pass or file has a name that is not plain")?;
            for artifact in output.iter().chain(passes.iter().map(|pass| &pass.output)) {
                let has_nul = artifact.text().is_some_and(|text| text.contains('\0'));
                require(!has_nul, "IR is not text")?;
            }
        }
        Ok(())
    }

    /// Readable outputs, up to the stage that failed or to what the executor takes.
    fn follows_the_route(&self) -> bool {
        let Divergence { route, symptom, .. } = &self.divergence;
        let is_readable =
            |stage: &&StageRecord| stage.format().is_some_and(|format| format != Format::Object);
        let readable = self.stages.iter().take_while(is_readable).count();
        let rest: Vec<_> = self.stages[readable..].iter().map(StageRecord::format).collect();
        match symptom {
            Symptom::Crash { step, .. } | Symptom::Timeout { step } => {
                readable == *step && rest == [None]
            }
            Symptom::WrongBits { .. } if route.is_modelled() => {
                readable == route.stages.len() && rest.is_empty()
            }
            // Machine code comes from the last stage, or from the executor's own compiler.
            Symptom::WrongBits { .. } => {
                [readable + 1, readable].contains(&route.stages.len())
                    && rest == [Some(Format::Object)]
            }
        }
    }

    fn has_fitting_roles(&self) -> bool {
        let mut given = Format::LlvmIr;
        self.stages.iter().all(|stage| {
            let written =
                stage.format().filter(|&format| format != Format::Object).unwrap_or(given);
            let changes_contract = std::mem::replace(&mut given, written) != written;
            stage.commands.is_empty() == (stage.role == Role::Proposal)
                && (stage.role.translates() || !changes_contract)
        })
    }
}
