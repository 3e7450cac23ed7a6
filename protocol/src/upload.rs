//! What a worker has found, and the corpus entries that it shares.

use canonball_findings::{Cell, Divergence, Evidence, Note};
use canonball_route::Route;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// The server takes the uploads of one stream in their order, and each once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Upload {
    pub stream: Uuid,
    /// From 1.
    pub sequence: u64,
    /// Its name.
    pub worker: String,
    pub processor: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub divergences: Vec<Reported>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<Count>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub progress: Vec<Progress>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reported {
    pub id: Uuid,
    /// As it was first seen.
    pub divergence: Divergence,
    /// What it was reduced to. Without that, the server queues a job to reduce it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

/// Divergences that reduced to a known finding. A count of 0 only asks whether it is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Count {
    pub signature: String,
    pub sightings: u32,
}

/// What a campaign has done since the last report.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub campaign: i64,
    pub programs: u32,
    pub evaluations: u64,
    pub divergences: u32,
    /// Programs that did something that the worker had not seen.
    pub behaviours: u32,
}

/// All that is not listed has been stored.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    pub rejected: Vec<Rejected>,
    /// The signatures among the counts that stand for no finding, as after a restore from a backup.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rejected {
    pub id: Uuid,
    pub reason: String,
}

/// Gives some entries of a route's corpus, and asks for those of others.
#[derive(Debug, Serialize, Deserialize)]
pub struct CorpusOffer {
    pub worker: Uuid,
    pub route: Route,
    pub programs: Vec<String>,
    /// The `cursor` of the last answer, or 0.
    pub after: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CorpusShare {
    pub programs: Vec<String>,
    pub cursor: i64,
}
