//! What people are shown: findings in words, what `check` says of a function, and the files of a reproducer.

mod assessment;
mod culprit;
mod definition;
mod drift;
mod excerpt;
mod export;
mod finding;
mod listing;
mod mode_definition;
mod notation;
mod project;
mod summary;
mod title;
mod witness;

pub use assessment::{Assessment, Example, Sample};
pub use culprit::NamedStep;
pub use definition::Definition;
pub use excerpt::Excerpt;
pub use export::{
    Export, MAX_REPORT_BYTES, ReproducerFile, RootCause, brief, code_span, commands, reproducer,
};
pub use finding::{Finding, PROPOSAL_NOTICE, Rewrite, in_a_sentence};
pub use listing::{Annotation, Line, Source};
pub use project::Project;
pub use summary::summary;
pub use witness::{PermittedBits, Shown, Witness};

#[cfg(test)]
mod tests;
