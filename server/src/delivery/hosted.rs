//! The issues of a project on GitHub or GitLab, through their REST APIs.

use std::{io::ErrorKind, time::Duration};

use canonball_protocol::tls_trusting;
use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use ureq::{Agent, Body, RequestBuilder, Timeout, http::Response, tls::RootCerts};

use super::{
    error::TrackerError,
    marker::{self, FiledReport},
};

/// How far the tracker's clock may be behind the database's.
const CLOCK_MARGIN: TimeDelta = TimeDelta::hours(1);
const MAX_PAGES: usize = 200;
const MAX_REPLY_BYTES: u64 = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TrackerApi {
    GitHub,
    GitLab,
}

#[derive(Clone)]
pub(super) struct HostedProject {
    host: TrackerApi,
    agent: Agent,
    api: String,
    issues: String,
    token: String,
}

#[derive(Deserialize)]
struct Issue {
    #[serde(alias = "web_url")]
    html_url: String,
    #[serde(alias = "description")]
    body: Option<String>,
    /// GitHub lists pull requests among the issues.
    pull_request: Option<IgnoredAny>,
}

fn unknown(why: impl ToString) -> TrackerError {
    TrackerError::Unknown(why.to_string())
}

/// Without a connection nothing was sent, so the tracker certainly has nothing.
fn unanswered(error: ureq::Error) -> TrackerError {
    use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io};
    let is_unsent = match &error {
        Io(error) => error.kind() == ErrorKind::ConnectionRefused,
        ureq::Error::Timeout(phase) => matches!(phase, Timeout::Resolve | Timeout::Connect),
        other => matches!(other, HostNotFound | ConnectionFailed | ConnectProxyFailed(_)),
    };
    if is_unsent {
        TrackerError::Deferred {
            why: format!("the tracker cannot be reached: {error}"),
            wait: None,
        }
    } else {
        unknown(format!("the tracker did not answer: {error}"))
    }
}

fn header<'r>(response: &'r Response<Body>, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok().filter(|value| !value.is_empty())
}

/// How long the tracker asks clients to wait.
fn requested_wait(response: &Response<Body>) -> Option<Duration> {
    let number = |name: &str| header(response, name)?.parse::<i64>().ok();
    let until_reset = |prefix| {
        let reset = number(&format!("{prefix}-reset"))
            .filter(|_| number(&format!("{prefix}-remaining")) == Some(0))?;
        Some(reset.saturating_sub(Utc::now().timestamp()))
    };
    let seconds = number("retry-after")
        .or_else(|| until_reset("x-ratelimit"))
        .or_else(|| until_reset("ratelimit"))?;
    Some(Duration::from_secs(seconds.clamp(0, 86_400) as u64 + 1))
}

fn checked(answer: Result<Response<Body>, ureq::Error>) -> Result<Response<Body>, TrackerError> {
    let mut response = answer.map_err(unanswered)?;
    let (status, wait) = (response.status(), requested_wait(&response));
    if status.is_success() {
        return Ok(response);
    }
    let why = format!(
        "the tracker answered {status}: {:.300}",
        response.body_mut().read_to_string().unwrap_or_default()
    );
    Err(match status.as_u16() {
        400 | 413 | 422 => TrackerError::Refused(why),
        // A rate limit, a bad token, or a project that is gone or has moved. An operator can fix each of these.
        code @ 300..500 if code != 408 => TrackerError::Deferred { why, wait },
        _ => TrackerError::Unknown(why),
    })
}

impl HostedProject {
    pub(super) fn new(
        host: TrackerApi,
        api: Option<&str>,
        project: &str,
        token: &str,
        timeout: Duration,
        roots: RootCerts,
    ) -> Self {
        let (default_api, path) = match host {
            TrackerApi::GitHub => ("https://api.github.com", format!("repos/{project}")),
            TrackerApi::GitLab => {
                ("https://gitlab.com/api/v4", format!("projects/{}", project.replace('/', "%2F")))
            }
        };
        let api = format!("{}/", api.unwrap_or(default_api).trim_end_matches('/'));
        // A redirect would turn the POST into a GET, and send the token elsewhere.
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .tls_config(tls_trusting(roots))
            .timeout_connect(Some(timeout / 2))
            .timeout_global(Some(timeout));
        let agent =
            config.user_agent(concat!("canonball/", env!("CARGO_PKG_VERSION"))).build().into();
        Self { host, agent, issues: format!("{api}{path}/issues"), api, token: token.to_owned() }
    }

    fn authorized<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request.header("authorization", format!("Bearer {}", self.token));
        match self.host {
            TrackerApi::GitHub => request.header("accept", "application/vnd.github+json"),
            TrackerApi::GitLab => request,
        }
    }

    /// Returns the new issue's address.
    pub(super) fn create(&self, title: &str, body: &str) -> Result<String, TrackerError> {
        let text = if self.host == TrackerApi::GitHub { "body" } else { "description" };
        let answer = self
            .authorized(self.agent.post(&self.issues))
            .send_json(json!({"title": title, text: body}));
        Ok(checked(answer)?.body_mut().read_json::<Issue>().map_err(unknown)?.html_url)
    }

    /// All reports that were filed `since` a time. It lists the issues, because a tracker's search index can lag.
    pub(super) fn reports(&self, since: DateTime<Utc>) -> Result<Vec<FiledReport>, TrackerError> {
        let since = (since - CLOCK_MARGIN).to_rfc3339_opts(SecondsFormat::Secs, true);
        let oldest_first_since = match self.host {
            TrackerApi::GitHub => "state=all&sort=created&direction=asc&since",
            TrackerApi::GitLab => "scope=all&order_by=created_at&sort=asc&created_after",
        };
        let first = format!("{}?per_page=100&{oldest_first_since}={since}", self.issues);
        let (mut address, mut reports) = (first.clone(), Vec::new());
        for _ in 0..MAX_PAGES {
            let mut response = checked(self.authorized(self.agent.get(&address)).call())?;
            let page: Vec<Issue> = response
                .body_mut()
                .with_config()
                .limit(MAX_REPLY_BYTES)
                .read_json()
                .map_err(unknown)?;
            let issues = page.into_iter().filter(|issue| issue.pull_request.is_none());
            reports.extend(
                issues.filter_map(|issue| Some((marker::find(&issue.body?)?, issue.html_url))),
            );
            address = match (
                header(&response, "x-next-page"),
                header(&response, "link").and_then(next_link),
            ) {
                (Some(number), _) => format!("{first}&page={number}"),
                (None, Some(link)) if link.starts_with(&self.api) => link.to_owned(),
                (None, Some(_)) => {
                    return Err(unknown("the next page of issues is at another host"));
                }
                (None, None) => return Ok(reports),
            };
        }
        Err(unknown(format!("there are more than {MAX_PAGES} pages of recent issues")))
    }
}

fn next_link(links: &str) -> Option<&str> {
    links
        .split('<')
        .filter_map(|link| link.split_once('>'))
        .find(|(_, relation)| relation.contains("rel=\"next\""))
        .map(|(address, _)| address)
}
