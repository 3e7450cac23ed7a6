//! The limits on a tool, and how a time is written.

use std::time::Duration;

use clap::{Args, value_parser};

/// For the commands that have no flags for them.
pub(crate) const USUAL_LIMITS: Limits =
    Limits { tool_timeout: Duration::from_secs(5), tool_memory: 2048 };

#[derive(Args, Clone, Copy)]
pub(crate) struct Limits {
    /// How long a tool may take on one function before it counts as hung
    #[arg(long, value_name = "DURATION", value_parser = tool_timeout, default_value = humantime::format_duration(USUAL_LIMITS.tool_timeout).to_string())]
    pub(crate) tool_timeout: Duration,

    /// How much memory a tool or a driver may use before it counts as crashed
    #[arg(long, value_name = "MIB", default_value_t = USUAL_LIMITS.tool_memory, value_parser = value_parser!(u32).range(64..))]
    pub(crate) tool_memory: u32,
}

/// A bare number is seconds.
pub(super) fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    parsed
        .ok()
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "write a time such as 90s, 10m or 2h".to_owned())
}

fn tool_timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| time.as_secs() <= 60)
        .ok_or_else(|| "the timeout must be at most 60s".to_owned())
}
