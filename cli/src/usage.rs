//! The time and the memory that a command has taken.

use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use serde::Serialize;

/// What has been used so far. Time is user and system time together.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Usage {
    /// Of this process and its tools together.
    pub(crate) cpu_seconds: f64,
    /// Of the child processes that have ended.
    pub(crate) tool_cpu_seconds: f64,
    /// The most that this process has had resident, its tools aside.
    pub(crate) peak_memory_bytes: u64,
}

impl Usage {
    pub(crate) fn now() -> Self {
        let milliseconds = |who| {
            getrusage(who)
                .map_or(0, |used| (used.user_time() + used.system_time()).num_milliseconds())
        };
        let [own, tools] = [UsageWho::RUSAGE_SELF, UsageWho::RUSAGE_CHILDREN].map(milliseconds);
        let peak_memory_bytes =
            getrusage(UsageWho::RUSAGE_SELF).map_or(0, |used| used.max_rss() as u64 * 1024);
        Self {
            cpu_seconds: (own + tools) as f64 / 1e3,
            tool_cpu_seconds: tools as f64 / 1e3,
            peak_memory_bytes,
        }
    }
}
