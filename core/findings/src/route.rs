//! The syntax of routes: `tool[@version][(flags)] | … | executor`. Which tools exist, and whether
//! they fit together, is for a worker to say.

use std::{fmt, str::FromStr};

use canonball_ir::Dialect;
use itertools::{Either, Itertools};
use serde::{Deserialize, Serialize};

const MAX_LENGTH: usize = 2000;
const MAX_STEPS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub tool: String,
    /// A prefix of the tool's own version.
    pub version: Option<String>,
    pub flags: Vec<String>,
}

/// Stages, then an executor.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Route {
    pub stages: Vec<Step>,
    pub executor: Step,
}

/// Each is an executor of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Api {
    Vulkan,
    OpenCl,
    Cuda,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Vulkan, Self::OpenCl, Self::Cuda];

    pub const fn dialect(self) -> Dialect {
        match self {
            Self::Vulkan => Dialect::Shader,
            Self::OpenCl => Dialect::Kernel,
            Self::Cuda => Dialect::Ptx,
        }
    }

    pub const fn library(self) -> &'static str {
        match self {
            Self::Vulkan => "libvulkan.so.1",
            Self::OpenCl => "libOpenCL.so.1",
            Self::Cuda => "libcuda.so.1",
        }
    }
}

/// What gives a route's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// The last artifact, read back.
    Model,
    Cpu,
    Driver(Api),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RouteError {
    #[error("a route is at most {MAX_LENGTH} characters and {MAX_STEPS} steps")]
    TooLong,
    #[error("{0:?} has an unclosed parenthesis or quote; write a step as tool@version(flags)")]
    Unbalanced(String),
    #[error("{0:?} is not a step; write tool@version(flags), with | between steps")]
    BadStep(String),
}

/// Whether `text` is safe as a file name and as a word of a command.
pub fn is_plain_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.len() <= 64
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

/// Whether `text` is one line of at `most` so many bytes.
pub fn is_line(text: &str, most: usize) -> bool {
    text.len() <= most && !text.contains(char::is_control)
}

/// The value of `-name=value`, `--name=value` or `-name value`.
pub fn flag_value<'f>(flags: &'f [String], name: &str) -> Option<&'f str> {
    flags.iter().enumerate().rev().find_map(|(at, flag)| {
        match flag.trim_start_matches('-').strip_prefix(name)? {
            "" => flags.get(at + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        }
    })
}

/// Splits at each `|` outside parentheses and quotes, if those are balanced.
fn split_steps(text: &str) -> Option<Vec<&str>> {
    let (mut steps, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut quote, mut characters) = (None, text.char_indices());
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => drop(characters.next()),
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '\'') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.checked_sub(1)?,
            (None, '|') if depth == 0 => {
                steps.push(&text[std::mem::replace(&mut start, at + 1)..at])
            }
            _ => {}
        }
    }
    steps.push(&text[start..]);
    (depth == 0 && quote.is_none()).then_some(steps)
}

impl Step {
    pub fn parse(text: &str) -> Option<Self> {
        let (name, flags) = match text.split_once('(') {
            Some((name, rest)) => (name, shlex::split(rest.strip_suffix(')')?)?),
            None => (text, Vec::new()),
        };
        let (tool, version) =
            name.split_once('@').map_or((name, None), |(t, v)| (t, Some(v.trim())));
        let tool = tool.trim().to_ascii_lowercase();
        let printable = flags.iter().all(|flag| !flag.contains(char::is_control));
        (printable && is_plain_name(&tool) && version.is_none_or(is_plain_name)).then(|| Self {
            tool,
            version: version.map(str::to_owned),
            flags,
        })
    }

    /// The step without its `env:NAME=VALUE` flags, and each `NAME=VALUE`.
    pub fn split_environment(&self) -> (Self, Vec<String>) {
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (flags, environment) = self.flags.iter().partition_map(|flag| {
            let setting = flag
                .strip_prefix("env:")
                .filter(|rest| rest.split_once('=').is_some_and(|(name, _)| is_name(name)));
            setting.map_or_else(
                || Either::Left(flag.clone()),
                |setting| Either::Right(setting.to_owned()),
            )
        });
        (Self { flags, ..self.clone() }, environment)
    }

    pub fn without_version(&self) -> Self {
        Self { version: None, ..self.clone() }
    }
}

impl Route {
    /// The step that a stage's number refers to. The last number is the executor's.
    pub fn step(&self, index: usize) -> &Step {
        self.stages.get(index).unwrap_or(&self.executor)
    }

    pub fn step_mut(&mut self, index: usize) -> &mut Step {
        self.stages.get_mut(index).unwrap_or(&mut self.executor)
    }

    /// The stages, then the executor.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.stages.iter().chain([&self.executor])
    }

    pub fn without_versions(&self) -> Self {
        Self {
            stages: self.stages.iter().map(Step::without_version).collect(),
            executor: self.executor.without_version(),
        }
    }

    /// Whether it runs no tool and no device that `wider` does not, and in their order.
    pub fn is_part_of(&self, wider: &Self) -> bool {
        let mut rest = wider.stages.iter();
        let is_implied = |step: &Step| step.tool == "llc" && wider.runner() == Runner::Cpu;
        (self.is_modelled()
            || self.executor.tool == wider.executor.tool
                && self.executor.version == wider.executor.version)
            && self.stages.iter().all(|step| {
                rest.any(|other| {
                    other == step
                        || step.version.is_some()
                            && (&other.tool, &other.version) == (&step.tool, &step.version)
                }) || is_implied(step)
            })
    }

    pub fn runner(&self) -> Runner {
        match self.executor.tool.as_str() {
            "model" => Runner::Model,
            other => other.parse().map_or(Runner::Cpu, Runner::Driver),
        }
    }

    pub fn is_modelled(&self) -> bool {
        self.runner() == Runner::Model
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
        match stages.pop() {
            Some(executor) if stages.len() < MAX_STEPS => Ok(Self { stages, executor }),
            _ => Err(RouteError::TooLong),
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

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.tool)?;
        self.version.iter().try_for_each(|version| write!(f, "@{version}"))?;
        if self.flags.is_empty() {
            return Ok(());
        }
        let flags = self.flags.iter().format_with(" ", |flag, f| {
            let stands_alone = shlex::split(flag).is_some_and(|words| words == [flag.as_str()]);
            if stands_alone && split_steps(flag).is_some() {
                f(flag)
            } else {
                f(&shlex::try_quote(flag).map_err(|_| fmt::Error)?)
            }
        });
        write!(f, "({flags})")
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stages.iter().chain([&self.executor]).format(" | ").fmt(f)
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
            route.stages[0].flags,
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
        assert_eq!(route.stages[0].flags, ["a | b", ")", "it's", "", "#x", r"back\slash"]);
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
        assert_eq!(error(&"opt | ".repeat(1000)), RouteError::TooLong);
        assert_eq!(error(&("opt | ".repeat(16) + "cpu")), RouteError::TooLong);
    }
}
