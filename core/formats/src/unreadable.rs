//! Why a function or a file was not read.

use canonball_ir::Invalid;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{construct}", if *is_malformed { "" } else { "cannot read " })]
pub struct Unreadable {
    /// What was met, with few particulars, so that equal causes can be counted together.
    pub construct: String,
    /// It is a mistake in the file, and not merely outside the subset.
    pub is_malformed: bool,
    /// For [`Document::position`](crate::Document::position): a byte of text, or the number of a
    /// SPIR-V instruction.
    pub at: Option<usize>,
}

pub(crate) type Result<T, E = Unreadable> = std::result::Result<T, E>;

impl Unreadable {
    pub(crate) fn outside(construct: impl Into<String>) -> Self {
        Self { construct: construct.into(), is_malformed: false, at: None }
    }

    pub(crate) fn malformed(mistake: impl Into<String>) -> Self {
        Self { is_malformed: true, ..Self::outside(mistake) }
    }

    /// Unless it has a closer place already.
    pub(crate) fn at(self, at: usize) -> Self {
        Self { at: self.at.or(Some(at)), ..self }
    }
}

impl From<Invalid> for Unreadable {
    fn from(invalid: Invalid) -> Self {
        let is_malformed = !matches!(invalid, Invalid::TooLarge | Invalid::UnknownType(_));
        Self { is_malformed, ..Self::outside(invalid.to_string()) }
    }
}
