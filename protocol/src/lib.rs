//! What workers and the server say to each other: JSON over HTTP, with the version in the path.
//!
//! Every request may be repeated. A worker that lost a reply sends the same request again.

mod client;

use canonball_findings::{Cell, Divergence, Evidence, Note, Route};
pub use client::{Client, ClientError};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub const UPLOAD_PATH: &str = "/worker/v1/upload";
pub const CLAIM_PATH: &str = "/worker/v1/claim";
pub const COMPLETE_PATH: &str = "/worker/v1/complete";
pub const CELLS_PATH: &str = "/worker/v1/cells";

pub const MAX_BODY_BYTES: usize = 4 << 20;
/// Of divergences in an upload, of notes in an upload, of jobs in a claim, and of cells.
pub const MAX_ITEMS: usize = 100;
/// How long a claimed job is the worker's.
pub const LEASE_SECONDS: u64 = 180;

#[derive(Debug, Serialize, Deserialize)]
pub struct Upload {
    pub worker: String,
    pub divergences: Vec<Reported>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reported {
    /// Chosen by the worker, so that a repeated upload stores nothing twice.
    pub id: Uuid,
    pub divergence: Divergence,
}

/// Every divergence that is not listed has been stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub rejected: Vec<Rejected>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rejected {
    pub id: Uuid,
    pub reason: String,
}

/// Asks for minimization jobs. A worker names the route, so a server cannot choose what it runs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Claim {
    pub worker: String,
    pub route: Route,
    pub limit: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Claimed {
    pub jobs: Vec<Job>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub lease: Lease,
    pub divergence: Divergence,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lease {
    pub job: i64,
    /// Fences off a worker whose lease ran out and went to another.
    pub token: Uuid,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Completion {
    pub lease: Lease,
    pub result: JobResult,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum JobResult {
    Reduced {
        evidence: Box<Evidence>,
    },
    /// It was no finding after all, such as one that does not repeat when run alone.
    Dismissed {
        reason: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Completed {
    /// The finding that the divergence belongs to.
    pub finding: Option<i64>,
}

/// Of `canonball matrix`, as they are sent and as the public API gives them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cells {
    pub cells: Vec<Cell>,
}

/// The body of every error, in the public API too.
#[derive(Debug, Serialize, Deserialize)]
pub struct Problem {
    pub error: String,
}
