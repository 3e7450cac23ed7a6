//! What each stage of a route ran and wrote.

use canonball_formats::{Artifact, Format, llvm::Syntax};
use canonball_ir::Dialect;
use canonball_oracle::Contract;
use canonball_route::{Binary, Route, flag_value};
use serde::{Deserialize, Serialize};

/// The rules that a route's programs are judged by.
#[derive(Clone, Debug)]
pub struct Contracts {
    pub source: Contract,
    /// Those of other dialects on the route, where more is known than the dialect.
    pub later: Vec<Contract>,
}

impl Contracts {
    /// For what a stage wrote.
    pub fn of(&self, dialect: Dialect) -> Contract {
        Contract::among([self.source].into_iter().chain(self.later.iter().copied()), dialect)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It must keep every guarantee of its input.
    Rewrite,
    /// Its output may have to live under a weaker contract than its input.
    Translation,
    /// A translation that has been proposed upstream, and is modelled by Canonball itself.
    Proposal,
    /// Canonball's own translation, whose output is the source for all that follows.
    Emit,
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
    pub(crate) fn format(&self) -> Option<Format> {
        self.output.as_ref().map(Artifact::format)
    }

    /// Whether its output is only ever run, and goes to no further stage.
    pub(crate) fn is_final(&self) -> bool {
        self.format().is_some_and(Format::is_final)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassRecord {
    pub name: String,
    pub output: Artifact,
}

/// `tool flags… input -o output`, in a folder that holds the files. Flags that have `{input}` in them
/// say themselves where that and `{output}` go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    pub tool: Binary,
    pub version: String,
    pub flags: Vec<String>,
    pub input: String,
    pub output: String,
    /// Each is `NAME=VALUE`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub environment: Vec<String>,
    /// Whether SPIR's calling conventions are first taken out of the input.
    pub without_spir_conventions: bool,
    /// That of the LLVM IR which a tool other than LLVM's own was found to take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probed_syntax: Option<Syntax>,
}

impl Invocation {
    pub fn arguments(&self) -> Vec<String> {
        let places_files = self.flags.iter().any(|flag| flag.contains("{input}"));
        let usual = ["{input}", "-o", "{output}"].into_iter().filter(|_| !places_files);
        let words = self.flags.iter().map(String::as_str).chain(usual);
        words
            .map(|word| word.replace("{input}", &self.input).replace("{output}", &self.output))
            .collect()
    }

    pub fn triple(&self) -> Option<&str> {
        flag_value(&self.flags, "mtriple")
    }

    /// The major one, for a tool of LLVM's.
    pub fn llvm_release(&self) -> Option<u32> {
        self.version.split('.').next().filter(|_| self.tool.is_llvms())?.parse().ok()
    }

    /// Of the LLVM IR that it reads or writes.
    pub fn syntax(&self) -> Option<Syntax> {
        self.probed_syntax.or_else(|| self.llvm_release().map(Syntax::of))
    }

    /// The text of its input in its own syntax, if that is another.
    pub fn respelled(&self, input: &str) -> Option<String> {
        self.syntax().filter(|_| self.input.ends_with(".ll"))?.respell(input)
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

    /// For `llc`.
    pub fn writing_assembly(&self) -> Self {
        Self {
            flags: self.flags.iter().filter(|flag| !flag.contains("-filetype=")).cloned().collect(),
            ..self.clone()
        }
    }
}

/// The file that holds the source (`stage` is `None`) or a stage's output.
pub fn artifact_name(route: &Route, stage: Option<usize>, format: Format) -> String {
    let (number, name) = stage.map_or((0, "source"), |at| (at + 1, route.step(at).tool.name()));
    format!("{number}-{name}.{}", format.extension())
}
