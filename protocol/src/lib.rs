//! What workers, the command line and the server say to each other: JSON over HTTP, with the version
//! in the path. Every request of a worker may be repeated, so one that lost a reply sends it again.

mod campaign;
mod client;
mod job;
mod presence;
mod query;
mod tls;
mod upload;

pub use campaign::{
    Campaign, CampaignChange, CampaignStatus, Campaigns, CountedRefusal, NewCampaign,
};
pub use client::{Client, ClientError, Endpoint};
pub use job::{Claim, Claimed, Completed, Completion, Job, JobResult, Lease, Task};
pub use presence::{
    DeviceState, Heartbeat, KnownFinding, KnownFindings, Orders, Profile, Refusal, Sighting,
};
pub use query::{FILTERS, Parameter};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use tls::{certificates, tls_trusting};
pub use upload::{CorpusOffer, CorpusShare, Count, Progress, Receipt, Rejected, Reported, Upload};
use utoipa::ToSchema;

/// After decompression.
pub const MAX_BODY_BYTES: usize = 4 << 20;
/// Of each list in an upload, and of jobs in a claim.
pub const MAX_ITEMS: usize = 100;
/// Of corpus entries that go each way in one request.
pub const MAX_SHARED_PROGRAMS: usize = 500;

/// Something that a worker sends.
pub trait Request: Serialize + DeserializeOwned {
    const PATH: &str;
    type Reply: Serialize + DeserializeOwned;
}

macro_rules! requests {
    ($($path:literal: $request:ty => $reply:ty,)*) => {$(
        impl Request for $request {
            const PATH: &str = concat!("/worker/v1/", $path);
            type Reply = $reply;
        }
    )*};
}

requests! {
    "heartbeat": Heartbeat => Orders,
    "upload": Upload => Receipt,
    "corpus": CorpusOffer => CorpusShare,
    "claim": Claim => Claimed,
    "complete": Completion => Completed,
}

/// The body of every error, in the public API too.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub error: String,
    /// The field of the request that has the mistake.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The findings or events of the request for which it would succeed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rest: Vec<i64>,
}
