//! Why a report is not known to be filed.

use std::time::Duration;

pub(crate) enum TrackerError {
    /// The tracker did not take the report, but may take it later.
    Deferred { why: String, wait: Option<Duration> },
    /// The tracker will never take this text.
    Refused(String),
    /// The tracker may or may not have taken the report.
    Unknown(String),
}
