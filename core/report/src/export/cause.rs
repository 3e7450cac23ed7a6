//! What somebody has worked out about a finding, which Canonball cannot see from outside a tool.

use serde::Deserialize;

/// Each field is Markdown, by the person who sends the report.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RootCause {
    pub cause: String,
    /// The report or the patch that the project already has.
    pub upstream: Option<String>,
    /// Why a maintainer might not call it a bug.
    pub doubt: Option<String>,
    /// Who worked it out, or how.
    pub credit: Option<String>,
}
