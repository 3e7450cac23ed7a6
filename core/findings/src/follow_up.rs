//! What a worker found out about a reduced divergence by running it further. Unlike the evidence,
//! none of it can be checked without the tools.

use std::fmt;

use canonball_route::{Release, Route, Subject, is_line, release_order};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Rejection, Written, rejection::require};

pub const MAX_LISTING_BYTES: usize = 64 * 1024;
pub const MAX_PRINTED_BYTES: usize = 4096;
const MAX_ATTEMPTS: usize = 1024;
/// Of one subject.
const MAX_VERSIONS: usize = 24;
const MAX_WRITTEN_BYTES: usize = 8192;
const MAX_LINE_BYTES: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FollowUp {
    /// How often it was run alone. It went wrong each time, or it would be no finding.
    pub runs: usize,
    pub history: Vec<VersionHistory>,
    pub driver_part: Option<DriverPart>,
    /// The assembly that `llc` wrote, or a driver's own dump.
    pub listing: Option<String>,
    /// Each distinct code that the versions of the last blamed tool wrote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<Written>,
    /// The device and its driver, as they describe themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// What a tool that failed printed.
    #[serde(rename = "diagnosis", skip_serializing_if = "Option::is_none")]
    pub printed: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum DriverPart {
    #[strum(to_string = "its constant folder; every operand is a constant")]
    ConstantFolder,
    #[strum(to_string = "its run-time code; with constant operands the result is right")]
    RunTimeCode,
    #[strum(to_string = "both its run-time code and its constant folder")]
    Both,
}

/// What came of a reproducer on one build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "status", content = "detail", rename_all = "kebab-case")]
pub enum Status {
    Good,
    Failing,
    /// It goes wrong in another way.
    Changed(String),
    /// The build lacks the operation, the target or the mode.
    NotApplicable(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attempt {
    pub version: String,
    #[serde(flatten)]
    pub status: Status,
}

/// A reproducer on each version of one tool, or of one device's driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = History)]
pub struct VersionHistory {
    #[schema(value_type = String)]
    pub subject: Subject,
    /// The oldest first.
    pub attempts: Vec<Attempt>,
    pub last_good: Option<String>,
    pub first_bad: Option<String>,
    pub fixed_in: Option<String>,
}

impl VersionHistory {
    /// The range is the run of failures around version `seen_in`, or else the newest run.
    pub fn new(subject: Subject, attempts: Vec<Attempt>, seen_in: &str) -> Self {
        let applicable = attempts
            .iter()
            .filter(|attempt| !matches!(attempt.status, Status::NotApplicable(_)))
            .collect_vec();
        let fails = |attempt: &&Attempt| attempt.status == Status::Failing;
        let anchor = applicable
            .iter()
            .position(|attempt| attempt.version == seen_in && fails(attempt))
            .or_else(|| applicable.iter().rposition(fails));
        let Some(anchor) = anchor else {
            return Self { subject, attempts, last_good: None, first_bad: None, fixed_in: None };
        };
        let first = applicable[..anchor]
            .iter()
            .rposition(|attempt| !fails(attempt))
            .map_or(0, |before| before + 1);
        let if_good = |attempt: Option<&&Attempt>| {
            attempt
                .filter(|attempt| attempt.status == Status::Good)
                .map(|attempt| attempt.version.clone())
        };
        Self {
            last_good: if_good(applicable[..first].last()),
            first_bad: Some(applicable[first].version.clone()),
            fixed_in: if_good(applicable[anchor..].iter().find(|attempt| !fails(attempt))),
            subject,
            attempts,
        }
    }

    /// Those on builds that have what the program needs.
    pub fn applicable(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| !matches!(attempt.status, Status::NotApplicable(_)))
    }

    /// Unlike `fixed_in`, it is undone by a later failure.
    pub fn lasting_fix(&self) -> Option<Release> {
        let first_good =
            self.applicable().rev().take_while(|attempt| attempt.status == Status::Good).last()?;
        Some(self.subject.clone().at(&first_good.version))
    }
}

fn is_text(text: &str, most_bytes: usize) -> bool {
    text.len() <= most_bytes && !text.contains('\0')
}

fn line(text: impl ToString) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    text[..text.floor_char_boundary(300)].to_owned()
}

impl Status {
    pub fn changed(how: impl ToString) -> Self {
        Self::Changed(line(how))
    }

    pub fn not_applicable(reason: impl ToString) -> Self {
        Self::NotApplicable(line(reason))
    }

    pub fn check_shape(&self) -> Result<(), Rejection> {
        require(
            self.detail().is_none_or(|detail| is_line(detail, MAX_LINE_BYTES)),
            "a retest's detail is a line of at most 400 bytes",
        )
    }

    pub const fn name(&self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Failing => "fails",
            Self::Changed(_) => "changed",
            Self::NotApplicable(_) => "not applicable",
        }
    }

    pub fn detail(&self) -> Option<&str> {
        match self {
            Self::Good | Self::Failing => None,
            Self::Changed(detail) | Self::NotApplicable(detail) => Some(detail),
        }
    }
}

impl fmt::Display for VersionHistory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.attempts.chunk_by(|a, b| a.status.name() == b.status.name());
        let runs = runs.map(|run| {
            format!(
                "{} in {}",
                run[0].status.name(),
                run.iter().map(|attempt| &attempt.version).join(", ")
            )
        });
        write!(f, "{}: {}", self.subject, runs.format("; "))
    }
}

impl FollowUp {
    /// Adds what came of a further release, or replaces what was known of it. `route` is where the finding was seen.
    pub fn record(&mut self, release: &Release, status: Status, route: &Route) {
        let at = self.history.iter().position(|history| history.subject == release.subject);
        let mut attempts = at.map(|at| self.history.remove(at).attempts).unwrap_or_default();
        attempts.retain(|attempt| attempt.version != release.version);
        // Nightly builds would fill it, and the two ends say most.
        if attempts.len() >= MAX_VERSIONS {
            let is_inner =
                |run: &[Attempt]| run.iter().map(|attempt| attempt.status.name()).all_equal();
            let is_seen =
                |attempt: &Attempt| route.releases().any(|seen| seen.version == attempt.version);
            attempts.remove(
                attempts
                    .windows(3)
                    .position(|run| is_inner(run) && !is_seen(&run[1]))
                    .map_or(0, |at| at + 1),
            );
        }
        attempts.push(Attempt { version: release.version.clone(), status });
        attempts.sort_by_cached_key(|attempt| release_order(&attempt.version));
        let seen_in =
            route.releases().find(|seen| seen.subject == release.subject).map(|seen| seen.version);
        let history =
            VersionHistory::new(release.subject.clone(), attempts, &seen_in.unwrap_or_default());
        self.history.insert(at.unwrap_or(self.history.len()), history);
    }

    /// `None` unless the `release` has been tried.
    pub fn status_of(&self, release: &Release) -> Option<&Status> {
        let own = self.history.iter().filter(|history| history.subject == release.subject);
        let mut attempts = own.flat_map(|history| &history.attempts);
        attempts.find(|attempt| attempt.version == release.version).map(|attempt| &attempt.status)
    }

    /// Keeps it unless it is known already, or is beyond the limits.
    pub fn add_written(&mut self, written: Written) {
        let fits = self.written.len() < MAX_VERSIONS && is_text(&written.code, MAX_WRITTEN_BYTES);
        if fits && !self.written.contains(&written) {
            self.written.push(written);
        }
    }

    pub fn set_device(&mut self, name: &str, driver: &str) {
        self.device = Some(line(format!("{name}, {driver}")));
    }

    /// Forgets what came of versions before the `release`.
    pub fn start_at(&mut self, release: &Release) {
        for history in self.history.iter_mut().filter(|history| history.subject == release.subject)
        {
            history.attempts.retain(|attempt| {
                release_order(&attempt.version) >= release_order(&release.version)
            });
            *history = VersionHistory::new(
                release.subject.clone(),
                std::mem::take(&mut history.attempts),
                "",
            );
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn check_shape(&self) -> Result<(), Rejection> {
        let attempts = || self.history.iter().flat_map(|history| &history.attempts);
        let ends = self
            .history
            .iter()
            .flat_map(|history| [&history.last_good, &history.first_bad, &history.fixed_in])
            .flatten();
        let names = attempts()
            .map(|attempt| &attempt.version)
            .chain(ends)
            .chain(&self.device)
            .map(String::as_str);
        let mut lines = names.chain(attempts().filter_map(|attempt| attempt.status.detail()));
        let mut subjects = self.history.iter().map(|history| history.subject.to_string());
        require(
            self.history.len() + attempts().count() <= MAX_ATTEMPTS,
            "a history has more than 1024 entries",
        )?;
        require(
            lines.all(|line| is_line(line, MAX_LINE_BYTES))
                && subjects.all(|line| is_line(&line, MAX_LINE_BYTES)),
            "a history's entries are lines of at most 400 bytes",
        )?;
        require(
            self.written.len() <= MAX_VERSIONS
                && self.written.iter().all(|written| is_text(&written.code, MAX_WRITTEN_BYTES)),
            "the code of at most 24 versions is kept, each as text of at most 8 KiB",
        )?;
        let fits = |text: &Option<String>, most| text.iter().all(|text| is_text(text, most));
        require(fits(&self.listing, MAX_LISTING_BYTES), "a listing is text of at most 64 KiB")?;
        require(fits(&self.printed, MAX_PRINTED_BYTES), "a diagnosis is text of at most 4 KiB")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter a version, from 0.
    fn range(statuses: &str, seen_in: usize) -> [Option<usize>; 3] {
        let status = |letter| match letter {
            'g' => Status::Good,
            'f' => Status::Failing,
            'c' => Status::Changed(String::new()),
            _ => Status::NotApplicable(String::new()),
        };
        let attempts = statuses.chars().zip(0..).map(|(letter, at): (_, u8)| Attempt {
            version: at.to_string(),
            status: status(letter),
        });
        let history = VersionHistory::new(
            canonball_route::Tool::Opt.into(),
            attempts.collect(),
            &seen_in.to_string(),
        );
        [history.last_good, history.first_bad, history.fixed_in]
            .map(|version| version?.parse().ok())
    }

    #[test]
    fn only_a_version_that_got_it_right_bounds_the_range() {
        assert_eq!(range("ggffg", 3), [Some(1), Some(2), Some(4)]);
        assert_eq!(range("nnff", 3), [None, Some(2), None]);
        assert_eq!(range("gnfnfcg", 4), [Some(0), Some(2), None]);
        assert_eq!(range("fgf", 0), [None, Some(0), Some(1)]);
        assert_eq!(range("fgf", 9), [Some(1), Some(2), None]);
        assert_eq!(range("gg", 9), [None; 3]);
    }
}
