//! The heartbeat, with which a worker registers, keeps its leases and learns what to do.

use canonball_route::{Release, Versions};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Campaign, Lease};

#[derive(Debug, Serialize, Deserialize)]
pub struct Heartbeat {
    /// New with each process.
    pub worker: Uuid,
    pub profile: Profile,
    pub leases: Vec<Lease>,
    pub spool_bytes: u64,
    pub is_spool_full: bool,
    /// What else is wrong with it, such as a full disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// It will send no other.
    pub is_last: bool,
    /// That of the known findings that it has.
    pub known_stamp: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Profile {
    pub name: String,
    /// Canonball's own.
    pub version: String,
    /// Its architecture.
    pub processor: String,
    pub threads: usize,
    pub tools: Vec<Release>,
    pub devices: Vec<DeviceState>,
    /// Those that it runs.
    pub campaigns: Vec<i64>,
    /// Those that it does not.
    #[serde(default)]
    pub refusals: Vec<Refusal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    pub campaign: i64,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DeviceState {
    #[serde(flatten)]
    pub release: Release,
    pub gpu: bool,
    /// Why it is set aside.
    pub problem: Option<String>,
}

impl Profile {
    /// The processor, and the devices that can be trusted. A route cannot tell two cards of one kind
    /// apart, so one that is set aside takes its twins with it.
    pub fn executors(&self) -> impl Iterator<Item = Release> {
        let is_sound = |release: &Release| {
            self.devices.iter().all(|twin| twin.release != *release || twin.problem.is_none())
        };
        let sound = self.devices.iter().filter(move |device| is_sound(&device.release));
        sound.map(|device| device.release.clone()).chain([Release::of_processor(&self.processor)])
    }

    pub fn releases(&self) -> impl Iterator<Item = Release> {
        self.tools.iter().cloned().chain(self.executors())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Orders {
    /// Those that are not paused.
    pub campaigns: Vec<Campaign>,
    /// The next heartbeat is due well within this.
    pub lease_seconds: u64,
    /// Those that came or changed after its stamp, if any did.
    pub known: Option<KnownFindings>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownFindings {
    pub stamp: String,
    /// What the worker knew before may no longer hold.
    #[serde(default)]
    pub is_from_start: bool,
    pub findings: Vec<KnownFinding>,
}

/// A finding that the server has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFinding {
    pub signature: String,
    pub muted: Option<Versions>,
    pub fixed_in: Option<Release>,
}

/// What a further divergence is to a known finding.
#[derive(Debug, PartialEq, Eq)]
pub enum Sighting {
    /// The server wants only a count.
    Ordinary,
    /// It wants nothing.
    Muted,
    /// The finding was fixed by this release, so it wants all.
    Recurrence(Release),
}

impl KnownFinding {
    /// For a divergence that is blamed on these releases. A mute is for versions of the first, if there is any.
    pub fn sighting_on(&self, blamed: &[Release]) -> Sighting {
        let is_muted = |muted: &Versions| {
            blamed.first().is_none_or(|release| muted.contains(&release.version))
        };
        if self.muted.as_ref().is_some_and(is_muted) {
            return Sighting::Muted;
        }
        let should_be_right =
            |release: &&Release| self.fixed_in.as_ref().is_some_and(|fix| release.is_at_least(fix));
        blamed
            .iter()
            .find(should_be_right)
            .cloned()
            .map_or(Sighting::Ordinary, Sighting::Recurrence)
    }
}
