//! What the holder of a token may do.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Sends results and takes jobs, but cannot read findings.
    Worker,
    Reader,
    /// Reads, and acts on findings.
    Triager,
    Admin,
}

impl Role {
    pub(crate) fn includes(self, other: Self) -> bool {
        self == other || self == Self::Admin || (self, other) == (Self::Triager, Self::Reader)
    }
}
