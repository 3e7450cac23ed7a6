//! From a run to a finding: judgement, blame, evidence and signatures.
//!
//! A [`Run`] is one program's way down a route, and [`judge`] says what is wrong with it and who is to
//! blame. A reduced program that has gone wrong alone is a [`ConfirmedCase`]. That is sent and stored as
//! [`Evidence`], from which anyone can judge it again without running a tool.

mod blame;
mod case;
mod comparison;
mod diagnosis;
mod divergence;
mod evidence;
mod failure;
mod follow_up;
mod judge;
mod note;
mod readings;
mod record;
mod rejection;
mod run;
mod severity;
mod shape;
mod signature;
mod table;
mod written;

pub use blame::NoBlame;
pub use case::ConfirmedCase;
pub use comparison::{DeviceResults, Ruled, Specimen, portability_entry};
pub use diagnosis::{BlamedStep, Diagnosis, Fault, Problem, WrongBits};
pub use divergence::{Divergence, FORMAT_VERSION, Symptom, read_program};
pub use evidence::Evidence;
pub use failure::{Ending, Failure, FailureKind};
pub use follow_up::{
    Attempt, DriverPart, FollowUp, MAX_LISTING_BYTES, MAX_PRINTED_BYTES, Status, VersionHistory,
};
pub use judge::{Depth, Judgement, Unblamed, judge};
pub use note::{Note, NoteKind};
pub use record::{Contracts, Invocation, PassRecord, Role, StageRecord, artifact_name};
pub use rejection::Rejection;
pub use run::{Outputs, Results, Run, Snapshot};
pub use severity::{Impact, Precondition, Severity};
pub use signature::{ExecutionMode, SIGNATURE_VERSION, Signature, written_operations};
pub use table::{Answer, Cell, Table};
pub use written::{Written, instructions};
