//! The things that have versions: tools, and the drivers of devices.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Api, Executor, Step, Tool, is_line, is_plain_name, release_order};

const MAX_SUBJECT_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct Release {
    /// A tool's name, or an API and a device such as `vulkan on llvmpipe`.
    #[schema(value_type = String)]
    pub subject: Subject,
    pub version: String,
}

/// What a version is of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Subject {
    pub tool: Tool,
    /// For an API, the kind of device.
    pub device: Option<String>,
}

impl Subject {
    pub fn of_step(step: &Step) -> Self {
        Self { tool: step.tool.clone(), device: step.device().map(str::to_owned) }
    }

    pub fn at(self, version: &str) -> Release {
        Release { subject: self, version: version.to_owned() }
    }
}

impl Release {
    pub fn of_driver(api: Api, device: &str, version: &str) -> Self {
        let tool = Tool::Executor(Executor::Driver(api));
        Subject { tool, device: Some(device.to_owned()) }.at(version)
    }

    /// A processor's architecture takes the place of its version.
    pub fn of_processor(architecture: &str) -> Self {
        Subject::from(Tool::Executor(Executor::Cpu)).at(architecture)
    }

    /// `None` for a step that names no version.
    pub fn of_step(step: &Step) -> Option<Self> {
        Some(Subject::of_step(step).at(step.version.as_ref()?))
    }

    /// Whether it is `other`, or a later version of the same thing.
    pub fn is_at_least(&self, other: &Self) -> bool {
        self.subject == other.subject
            && release_order(&self.version) >= release_order(&other.version)
    }

    /// Whether it can be written into a route.
    pub fn is_plain(&self) -> bool {
        is_plain_name(self.subject.tool.name())
            && is_plain_name(&self.version)
            && is_line(&self.subject.to_string(), MAX_SUBJECT_BYTES)
    }
}

impl From<Tool> for Subject {
    fn from(tool: Tool) -> Self {
        Self { tool, device: None }
    }
}

impl From<String> for Subject {
    fn from(text: String) -> Self {
        match text.split_once(" on ") {
            Some((api, device)) => Self { tool: Tool::named(api), device: Some(device.to_owned()) },
            None => Tool::named(&text).into(),
        }
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> Self {
        subject.to_string()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.tool.name())?;
        self.device.iter().try_for_each(|device| write!(f, " on {device}"))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.subject, self.version)
    }
}
