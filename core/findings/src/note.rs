//! What is worth knowing about a stage, once, and is no finding.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NoteKind {
    /// The stage refuses something, and is no longer sent it.
    Unsupported,
    /// The stage crashes or hangs on something, and is no longer sent it.
    Withheld,
    /// The stage's output permits more than its input did.
    Gap,
    /// Something went wrong that does not repeat every time.
    Flaky,
    /// An AMD card gave bits that Canonball's model of it does not.
    ModelFault,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Note {
    pub kind: NoteKind,
    /// A step, as a route writes it.
    pub stage: String,
    /// An operation, a type, a constant or a mode.
    pub subject: String,
    /// The tool's message, the guarantee that is lost, or how often it repeats.
    pub detail: String,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}: {} ({})", self.kind, self.stage, self.subject, self.detail)
    }
}
