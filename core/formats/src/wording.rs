//! How programs are put to a route's first tool. A user's fault may need more than its program says.

use canonball_ir::{Dialect, Program};
use serde::{Deserialize, Serialize};

use crate::{Artifact, function_name, llvm::Style, numbered, write_module};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Wording {
    /// As Canonball writes them.
    #[default]
    Plain,
    /// The same, with attributes of LLVM's that do not change a function's meaning, such as `minsize`.
    Attributes { attributes: Vec<String> },
    /// The user's own text, with any entry point that it needs. It holds one program.
    Verbatim { source: Artifact, function: String },
}

impl Wording {
    /// Whether it is the user's own text, unreduced.
    pub const fn is_verbatim(&self) -> bool {
        matches!(self, Self::Verbatim { .. })
    }

    pub const fn is_plain(&self) -> bool {
        matches!(self, Self::Plain)
    }

    /// What the program at this position is called.
    pub fn function(&self, index: usize) -> String {
        match self {
            Self::Plain | Self::Attributes { .. } => function_name(index),
            Self::Verbatim { function, .. } => function.clone(),
        }
    }

    pub fn write(&self, programs: &[&Program], dialect: Dialect, style: Style) -> Artifact {
        let plain = || write_module(&numbered(programs.iter().copied()), dialect, style);
        match self {
            Self::Plain => plain(),
            Self::Attributes { attributes } => {
                let header_end = format!(" {} {{\n", attributes.join(" "));
                Artifact::LlvmIr(plain().text().unwrap_or_default().replace(" {\n", &header_end))
            }
            Self::Verbatim { source, .. } => source.clone(),
        }
    }
}
