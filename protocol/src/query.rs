//! The filters of a query for findings, which the API, the pages and the command line share.

/// A parameter of `GET /api/v1/findings`, and the flag of the same name.
pub struct Parameter {
    pub name: &'static str,
    pub placeholder: &'static str,
    pub help: &'static str,
}

const fn parameter(name: &'static str, placeholder: &'static str, help: &'static str) -> Parameter {
    Parameter { name, placeholder, help }
}

#[rustfmt::skip]
pub const FILTERS: [Parameter; 21] = [
    parameter("severity", "SEVERITY,…", "high, medium or low"),
    parameter("verdict", "VERDICT,…", "miscompile, lost-guarantee, crash, timeout, or unsupported for a refusal that is a regression"),
    parameter("status", "STATUS,…", "new, confirmed, filed, fixed, duplicate, invalid or wont-fix; open stands for the first three"),
    parameter("tool", "TOOL,…", "A tool or an API that is blamed, such as opt or vulkan"),
    parameter("pass", "PASS,…", "A pass that is blamed, such as instcombine"),
    parameter("version", "VERSION,…", "A version on which the finding fails, such as opt@22, or 22.1.8 for any tool"),
    parameter("device", "DEVICE,…", "Where the finding fails: model, cpu or a device's name"),
    parameter("operation", "OP,…", "An operation of the finding's program, such as fcmp or is.fpclass"),
    parameter("type", "TYPE,…", "half, float, double, integer or vector"),
    parameter("mode", "MODE,…", "A denormal mode: ieee, preserve-sign, positive-zero or dynamic"),
    parameter("newest", "RESULT", "Whether the finding fails or passes on the newest build that was tried"),
    parameter("assignee", "NAME,…", "The person to whom the finding is assigned"),
    parameter("muted", "YES-OR-NO", "yes or no, for whether the finding is muted for any version; partly, if it also fails on another"),
    parameter("regression", "YES-OR-NO", "Whether the finding fails on the newest build that was tried, and was right or fixed before"),
    parameter("proposal", "YES-OR-NO", "Whether the finding is about a proposed lowering, and not about shipped code"),
    parameter("id", "ID,…", "The finding's number"),
    parameter("regressed", "OLD..NEW", "Right on the oldest version tried in this range and wrong on the newest, such as 19..22 or opt@19..22"),
    parameter("since", "DATE", "First seen on or after this day or time, such as 2026-12-01"),
    parameter("until", "DATE", "First seen on or before this day or time"),
    parameter("q", "WORDS", "Words or quoted phrases that must all occur in the finding, or its number"),
    parameter("sort", "ORDER", "severity, oldest, newest, last-seen, sightings or size"),
];
