//! Campaigns, as operators set them and workers read them.

use canonball_route::Route;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A route that every worker fuzzes if it has the tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Campaign {
    pub id: i64,
    /// A step without a version runs on each worker's newest. It is text here, so that a route that
    /// one worker cannot parse costs it no other campaign.
    pub route: String,
    /// Its share of a worker's effort, beside the others that the worker runs.
    pub weight: u16,
    /// Operations of which every program has one.
    pub focus: Vec<String>,
    pub paused: bool,
}

/// A campaign, and what the present workers make of it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Campaign)]
pub struct CampaignStatus {
    #[serde(flatten)]
    #[schema(inline)]
    pub campaign: Campaign,
    /// Those that run it.
    pub workers: u32,
    /// Why the others do not, the commonest reason first.
    pub refusals: Vec<CountedRefusal>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct CountedRefusal {
    pub reason: String,
    pub workers: u32,
}

impl CampaignStatus {
    pub const fn state(&self) -> &'static str {
        match self.workers {
            _ if self.campaign.paused => "paused",
            0 => "waiting",
            _ => "running",
        }
    }

    /// Sentences that say why it waits. One that runs or is paused has none.
    pub fn reasons_to_wait(&self) -> Vec<String> {
        let say = |CountedRefusal { reason, workers }: &CountedRefusal| match workers {
            1 => format!("1 worker cannot run it: {reason}"),
            _ => format!("{workers} workers cannot run it: {reason}"),
        };
        match self.refusals.len() {
            _ if self.campaign.paused || self.workers > 0 => Vec::new(),
            0 => vec!["No present worker has answered yet.".into()],
            _ => self.refusals.iter().map(say).collect(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Campaigns {
    pub campaigns: Vec<CampaignStatus>,
}

/// One that has the route and the focus of another is that other one.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCampaign {
    #[schema(value_type = String)]
    pub route: Route,
    /// From 1 to 1,000; 10 by default.
    pub weight: Option<u16>,
    #[serde(default)]
    pub focus: Vec<String>,
    /// Stages that workers declare in their `canonball.toml`. Only those need naming that no worker has had yet.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared_stages: Vec<String>,
}

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CampaignChange {
    pub weight: Option<u16>,
    pub paused: Option<bool>,
    #[schema(value_type = Option<String>)]
    pub route: Option<Route>,
    pub focus: Option<Vec<String>>,
    /// As for a new campaign.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared_stages: Vec<String>,
}
