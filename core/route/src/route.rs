//! A route: `step | … | executor`.

use std::{fmt, str::FromStr};

use canonball_ir::Rounding;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Executor, FlagKind, Release, Step, Tool, text::split_steps};

const MAX_LENGTH: usize = 2000;
const MAX_STEPS: usize = 16;

/// Stages, then an executor. Steps are numbered from 0, and the last number is the executor's.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Route {
    pub stages: Vec<Step>,
    executor: Executor,
    /// The step that names the executor.
    last: Step,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RouteError {
    #[error("a route is at most {MAX_LENGTH} characters and {MAX_STEPS} steps")]
    TooLong,
    #[error("{0:?} has an unclosed parenthesis or quote; write a step as tool@version(flags)")]
    Unbalanced(String),
    #[error("{0:?} is not a step; write tool@version(flags), with | between steps")]
    BadStep(String),
    #[error(
        "{0} is not a known executor; end the route with one of {all}",
        all = Executor::all().map(Executor::name).join(", ")
    )]
    NoExecutor(String),
    #[error("{0} is an executor; make it the last step of the route")]
    EarlyExecutor(String),
}

impl Route {
    pub fn new(stages: Vec<Step>, executor: Executor) -> Self {
        Self { stages, executor, last: Step::new(Tool::Executor(executor), &[]) }
    }

    /// Other stages before the same last step.
    pub fn with_stages(&self, stages: Vec<Step>) -> Self {
        Self { stages, executor: self.executor, last: self.last.clone() }
    }

    /// Other stages before the model, in the same rounding mode.
    pub fn on_the_model(&self, stages: Vec<Step>) -> Self {
        let route = Self::new(stages, Executor::Model);
        Self {
            last: route.last.preceded_by(self.last.flags_of(FlagKind::Rounding).map(str::to_owned)),
            ..route
        }
    }

    /// The one that its executor names, if that is known.
    pub fn rounding(&self) -> Option<Rounding> {
        self.last.flags_of(FlagKind::Rounding).last()?.split_once('=')?.1.parse().ok()
    }

    pub fn in_the_default_rounding_mode(&self) -> Self {
        Self { last: self.last.keeping(|flag| flag.kind() != FlagKind::Rounding), ..self.clone() }
    }

    pub const fn executor(&self) -> Executor {
        self.executor
    }

    pub fn is_modelled(&self) -> bool {
        self.executor == Executor::Model
    }

    /// The executor's.
    pub const fn last_step(&self) -> &Step {
        &self.last
    }

    pub fn step(&self, number: usize) -> &Step {
        self.stages.get(number).unwrap_or(&self.last)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.stages.iter().chain([&self.last])
    }

    /// Whether that step is a device's driver.
    pub const fn is_driver(&self, number: usize) -> bool {
        number == self.stages.len() && self.executor.api().is_some()
    }

    fn step_mut(&mut self, number: usize) -> &mut Step {
        self.stages.get_mut(number).unwrap_or(&mut self.last)
    }

    pub fn set_version(&mut self, number: usize, version: Option<String>) {
        self.step_mut(number).version = version;
    }

    /// With that step, which runs the same tool or API, running this `release`.
    pub fn pinned(&self, number: usize, Release { subject, version }: &Release) -> Self {
        let mut route = self.clone();
        let step = route.step_mut(number);
        step.version = Some(version.clone());
        if let Some(device) = &subject.device {
            let others = step.keeping(|flag| flag.kind() != FlagKind::Device);
            *step = others.preceded_by([format!("device={device}")]);
        }
        route
    }

    /// With these `NAME=VALUE` settings for the executor, unless it has others for the same names.
    pub fn with_environment(&self, settings: &[&str]) -> Self {
        let flags = settings.iter().map(|setting| format!("env:{setting}"));
        Self { last: self.last.clone().preceded_by(flags), ..self.clone() }
    }

    pub fn without_versions(&self) -> Self {
        Self {
            stages: self.stages.iter().map(Step::without_version).collect(),
            last: self.last.without_version(),
            executor: self.executor,
        }
    }

    /// The releases that its steps name.
    pub fn releases(&self) -> impl Iterator<Item = Release> {
        self.steps().filter_map(Release::of_step)
    }

    /// Whether it runs no tool and no device that `wider` does not, and in their order.
    pub fn is_part_of(&self, wider: &Self) -> bool {
        let mut rest = wider.stages.iter();
        let is_implied = |step: &Step| step.tool == Tool::Llc && wider.executor == Executor::Cpu;
        (self.is_modelled()
            || self.executor == wider.executor && self.last.version == wider.last.version)
            && self.stages.iter().all(|step| {
                rest.any(|other| {
                    other == step
                        || step.version.is_some()
                            && (&other.tool, &other.version) == (&step.tool, &step.version)
                }) || is_implied(step)
            })
    }
}

impl FromStr for Route {
    type Err = RouteError;

    fn from_str(text: &str) -> Result<Self, RouteError> {
        if text.len() > MAX_LENGTH {
            return Err(RouteError::TooLong);
        }
        let steps = split_steps(text).ok_or_else(|| RouteError::Unbalanced(text.to_owned()))?;
        let parse = |step: &str| {
            Step::parse(step.trim()).ok_or_else(|| RouteError::BadStep(step.trim().to_owned()))
        };
        let mut stages = steps.into_iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let last = stages.pop().filter(|_| stages.len() < MAX_STEPS).ok_or(RouteError::TooLong)?;
        if let Some(early) = stages.iter().find(|step| matches!(step.tool, Tool::Executor(_))) {
            return Err(RouteError::EarlyExecutor(early.tool.to_string()));
        }
        match last.tool {
            Tool::Executor(executor) => Ok(Self { stages, executor, last }),
            other => Err(RouteError::NoExecutor(other.to_string())),
        }
    }
}

impl TryFrom<String> for Route {
    type Error = RouteError;

    fn try_from(text: String) -> Result<Self, RouteError> {
        text.parse()
    }
}

impl From<Route> for String {
    fn from(route: Route) -> Self {
        route.to_string()
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps().format(" | ").fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_is_read_as_people_type_it() {
        let route: Route =
            " OPT@19 ( -passes='function(sccp,instcombine<max-iterations=2>)'\t-S )|\r\n Model"
                .parse()
                .unwrap();
        assert_eq!(
            route.stages[0].arguments(),
            ["-passes=function(sccp,instcombine<max-iterations=2>)", "-S"]
        );
        assert_eq!(
            route.to_string(),
            "opt@19(-passes=function(sccp,instcombine<max-iterations=2>) -S) | model"
        );
    }

    #[test]
    fn awkward_flags_survive_being_written() {
        let route: Route =
            r##"opt('a | b' ')' "it's" '' '#x' 'back\slash') | cpu"##.parse().unwrap();
        assert_eq!(route.stages[0].arguments(), ["a | b", ")", "it's", "", "#x", r"back\slash"]);
        assert_eq!(route.to_string().parse(), Ok(route));
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text: &str| text.parse::<Route>().unwrap_err();
        assert_eq!(error("opt(-O2 | model"), RouteError::Unbalanced("opt(-O2 | model".into()));
        assert_eq!(error("opt || model"), RouteError::BadStep(String::new()));
        for step in ["opt -O2", "../opt", "opt@", "opt(-O2)x"] {
            assert_eq!(error(&format!("{step} | model")), RouteError::BadStep(step.into()));
        }
        assert_eq!(error("opt(-O2)"), RouteError::NoExecutor("opt".into()));
        assert_eq!(error("cpu | model"), RouteError::EarlyExecutor("cpu".into()));
        assert_eq!(error(&"opt | ".repeat(1000)), RouteError::TooLong);
        assert_eq!(error(&("opt | ".repeat(16) + "cpu")), RouteError::TooLong);
    }
}
