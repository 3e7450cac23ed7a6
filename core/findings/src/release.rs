//! Versions, and the things that have them: tools, and the drivers of devices.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Api, Route, Step, flag_value, is_line, is_plain_name};

/// Between an API and a device in a subject, as in `vulkan on llvmpipe`.
const ON: &str = " on ";
const MAX_SUBJECT_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct Release {
    /// A tool's name, or an API and a device such as `vulkan on llvmpipe`.
    pub subject: String,
    pub version: String,
}

impl Release {
    pub fn of_driver(api: Api, device: &str, version: &str) -> Self {
        Self { subject: format!("{api}{ON}{device}"), version: version.to_owned() }
    }

    /// A processor's architecture takes the place of its version.
    pub fn of_processor(architecture: &str) -> Self {
        Self { subject: "cpu".into(), version: architecture.to_owned() }
    }

    /// `None` for a step that names no version.
    pub fn of_step(step: &Step) -> Option<Self> {
        Some(Self { subject: step.subject(), version: step.version.clone()? })
    }

    /// The tool, or the API.
    pub fn tool(&self) -> &str {
        split_subject(&self.subject).0
    }

    pub fn device(&self) -> Option<&str> {
        split_subject(&self.subject).1
    }

    /// Whether it is `other`, or a later version of the same thing.
    pub fn is_at_least(&self, other: &Self) -> bool {
        self.subject == other.subject
            && release_order(&self.version) >= release_order(&other.version)
    }

    /// Whether it can be written into a route.
    pub fn is_plain(&self) -> bool {
        is_plain_name(self.tool())
            && is_plain_name(&self.version)
            && is_line(&self.subject, MAX_SUBJECT_BYTES)
    }

    /// Makes the `step`, which runs the same tool or API, run this release.
    pub fn pin(&self, step: &mut Step) {
        step.version = Some(self.version.clone());
        if let Some(device) = self.device() {
            step.flags.retain(|flag| !flag.starts_with("device="));
            step.flags.insert(0, format!("device={device}"));
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.subject, self.version)
    }
}

/// The tool or the API, and the device.
fn split_subject(subject: &str) -> (&str, Option<&str>) {
    subject.split_once(ON).map_or((subject, None), |(api, device)| (api, Some(device)))
}

impl Step {
    /// What its version is of.
    pub fn subject(&self) -> String {
        let device = flag_value(&self.flags, "device").filter(|_| self.tool.parse::<Api>().is_ok());
        device.map_or_else(|| self.tool.clone(), |device| format!("{}{ON}{device}", self.tool))
    }
}

impl Route {
    /// The releases that its steps name.
    pub fn releases(&self) -> impl Iterator<Item = Release> {
        self.steps().filter_map(Release::of_step)
    }
}

/// A labelled build comes after the release that it was made from.
pub fn release_order(version: &str) -> (Vec<u32>, bool) {
    let numbers = version.split(|c: char| !c.is_ascii_digit()).map_while(|part| part.parse().ok());
    (numbers.collect(), version.contains('+'))
}

/// `19` and `19.1` name 19.1.7, and `1` does not. A label names its build.
pub fn has_version(version: &str, wanted: &str) -> bool {
    version.strip_prefix(wanted).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        || version.split_once('+').is_some_and(|(_, label)| label.eq_ignore_ascii_case(wanted))
}
