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

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Campaigns {
    pub campaigns: Vec<Campaign>,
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
}

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CampaignChange {
    pub weight: Option<u16>,
    pub paused: Option<bool>,
}
