//! The cells of `canonball matrix`: measured answers that are worth having even where nothing is wrong.

use std::fmt;

use canonball_oracle::Verdict;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, ToSchema, strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Table {
    Canonicalize,
    Sign,
    Nvvm,
    Classify,
    Minmax,
    Portability,
    Support,
}

impl Table {
    /// The other two are gathered from campaigns.
    pub const FIELD_QUESTIONS: [Self; 5] =
        [Self::Canonicalize, Self::Sign, Self::Nvvm, Self::Classify, Self::Minmax];

    /// What measures it on one route, for a cell whose own files are not kept.
    pub fn command(self, route: &str) -> String {
        format!("canonball matrix {self} --route {}", shlex::try_quote(route).unwrap_or_default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// The device or the target does not have the type or the mode, so nothing was run.
    NotOffered,
    #[serde(untagged)]
    Judged(Verdict),
}

impl Answer {
    pub fn is_fileable(self) -> bool {
        matches!(self, Self::Judged(verdict) if verdict.is_fileable())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotOffered => f.pad("not offered"),
            Self::Judged(verdict) => verdict.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Cell {
    pub table: Table,
    pub row: String,
    /// A route with its versions and its device, and whatever else the column varies.
    pub column: String,
    #[schema(value_type = String)]
    pub verdict: Answer,
    /// What was seen.
    pub text: String,
    /// What shows it again, in the folder where the table was made.
    pub command: String,
    /// One that shows it, in LLVM's syntax.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
}

impl Cell {
    pub const MAX_PROGRAM_BYTES: usize = 16 * 1024;
}
