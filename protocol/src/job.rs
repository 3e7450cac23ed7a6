//! Work that the server queues, and that a worker holds under a lease.

use canonball_findings::{DeviceResults, Divergence, Evidence, Specimen, Status, Table};
use canonball_route::Route;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Debug, Serialize, Deserialize)]
pub struct Claim {
    pub worker: Uuid,
    /// Asks only for the divergences of this route, as the workers of 0.1 do. Without one, it asks for any job
    /// that the worker has the tools for.
    pub route: Option<Route>,
    pub limit: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Claimed {
    pub jobs: Vec<Job>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub lease: Lease,
    pub task: Task,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Task {
    Minimize {
        divergence: Box<Divergence>,
    },
    /// To confirm a finding, to try it on another version, or to see whether it is fixed.
    Retest {
        evidence: Box<Evidence>,
        route: Route,
    },
    Matrix {
        table: Table,
    },
    /// Makes the programs of a comparison round.
    Draw {
        seed: u32,
    },
    Compare {
        route: Route,
        specimens: Vec<Specimen>,
    },
    /// From a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// A divergence was no finding after all, or a table had nothing that the worker could measure.
    Dismissed {
        reason: String,
    },
    Retested {
        status: Status,
    },
    /// The cells went in an upload.
    Measured,
    Drawn {
        specimens: Vec<Specimen>,
    },
    /// One for each specimen, with none where the device cannot run it.
    Compared {
        readings: Vec<Option<DeviceResults>>,
    },
    Failed {
        error: String,
    },
    /// The worker is leaving, and the attempt does not count.
    Released,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Completed {
    /// The finding that the job was about.
    pub finding: Option<i64>,
}
