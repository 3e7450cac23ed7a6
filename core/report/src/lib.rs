//! What people are shown: findings in words, what `check` says of a function, and the files of a reproducer.

mod assessment;
mod culprit;
mod definition;
mod export;
mod finding;
mod summary;
mod walkthrough;
mod witness;

pub use assessment::{Annotation, Assessment, Example, Line, Sample, Source};
pub use culprit::NamedStep;
pub use definition::Definition;
pub use export::{Export, ReproducerFile, code_span, commands, reproducer};
pub use finding::{Finding, PROPOSAL_NOTICE, Rewrite};
pub use summary::summary;
pub use walkthrough::{annotated_lines, read_back};
pub use witness::{PermittedBits, Shown, Witness};

#[cfg(test)]
mod tests;
