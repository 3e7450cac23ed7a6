//! A place that takes reports, as `canonball.toml` declares it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use canonball_protocol::certificates;
use canonball_report::{Project, ReproducerFile};
use canonball_route::is_plain_name;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use ureq::tls::{Certificate, RootCerts};

use super::{
    error::TrackerError,
    folder,
    hosted::{HostedProject, TrackerApi},
    marker::FiledReport,
};
use crate::model::{Report, is_web_address};

const DEFAULT_TIMEOUT_SECONDS: u64 = 30;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TrackerSettings {
    pub folder: Option<PathBuf>,
    pub github: Option<String>,
    pub gitlab: Option<String>,
    pub api: Option<String>,
    pub token_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    pub timeout_seconds: Option<u64>,
    pub own: bool,
    pub automatic_per_day: u32,
}

#[derive(Clone)]
pub struct Tracker {
    pub(crate) name: String,
    /// Whether it belongs to the operator rather than to an upstream project.
    pub(crate) is_own: bool,
    /// The project that its repository, or else its own name, is called after.
    pub(crate) project: Option<Project>,
    pub(crate) automatic_per_day: u32,
    /// The timeout of one request.
    pub(crate) timeout: Duration,
    destination: Destination,
}

#[derive(Clone)]
enum Destination {
    Folder(PathBuf),
    Hosted(HostedProject),
}

/// Those in the `file`, or else the system's.
fn roots(file: Option<PathBuf>) -> Result<RootCerts> {
    let Some(file) = file else {
        let system = rustls_native_certs::load_native_certs().certs;
        return Ok(system.iter().map(|der| Certificate::from_der(der).to_owned()).into());
    };
    let pem = fs::read(&file).with_context(|| format!("cannot read {file:?}"))?;
    certificates(&pem).with_context(|| format!("{file:?} holds no PEM certificate"))
}

impl Tracker {
    /// Relative paths start from `base`.
    pub fn new(name: &str, settings: TrackerSettings, base: &Path) -> Result<Self> {
        let TrackerSettings { folder, api, token_file, ca_file, own, automatic_per_day, .. } =
            settings;
        ensure!(
            is_plain_name(name),
            "a name is up to 64 letters, digits, dots, hyphens and underscores"
        );
        let seconds = settings.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        ensure!((1..=300).contains(&seconds), "timeout-seconds is from 1 to 300");
        let (timeout, is_own) = (Duration::from_secs(seconds), own || folder.is_some());
        ensure!(
            is_own || automatic_per_day == 0,
            "a person approves what goes upstream; automatic-per-day is for a tracker with `own = true`"
        );
        let hosted = |host, project: &str| {
            ensure!(api.as_deref().is_none_or(is_web_address), "api is an http or https address");
            let is_path = project.contains('/')
                && project
                    .split('/')
                    .all(|part| is_plain_name(part.trim_start_matches(['.', '_'])));
            ensure!(is_path, "a project is written as OWNER/NAME");
            let file = base.join(token_file.context("it needs a token-file")?);
            let text =
                fs::read_to_string(&file).with_context(|| format!("cannot read {file:?}"))?;
            let token = text.trim_start_matches('\u{feff}').trim();
            ensure!(
                !token.is_empty() && token.chars().all(|c| c.is_ascii_graphic()),
                "{file:?} must hold one token"
            );
            Ok(Destination::Hosted(HostedProject::new(
                host,
                api.as_deref(),
                project,
                token,
                timeout,
                roots(ca_file.map(|file| base.join(file)))?,
            )))
        };
        let repository = settings.github.iter().chain(&settings.gitlab);
        let names = repository.filter_map(|path| path.rsplit('/').next());
        let project = names.chain([name]).find_map(|name| name.parse().ok());
        let destination = match (folder, settings.github, settings.gitlab) {
            (Some(folder), None, None) => Destination::Folder(base.join(folder)),
            (None, Some(project), None) => hosted(TrackerApi::GitHub, &project)?,
            (None, None, Some(project)) => hosted(TrackerApi::GitLab, &project)?,
            _ => anyhow::bail!("a tracker has one of folder, github and gitlab"),
        };
        Ok(Self { name: name.to_owned(), is_own, project, automatic_per_day, timeout, destination })
    }

    /// The reports that it has, at least those that were filed `since` a time. It blocks.
    pub(crate) fn reports(&self, since: DateTime<Utc>) -> Result<Vec<FiledReport>, TrackerError> {
        match &self.destination {
            Destination::Folder(parent) => folder::reports(parent),
            Destination::Hosted(project) => project.reports(since),
        }
    }

    /// Files the report and returns its location. Only a folder takes the reproducer. It blocks.
    pub(crate) fn create(
        &self,
        Report { title, body, .. }: &Report,
        folder_name: &str,
        reproducer: Vec<ReproducerFile>,
    ) -> Result<String, TrackerError> {
        match &self.destination {
            Destination::Folder(parent) => {
                folder::create(parent, folder_name, reproducer, title, body)
            }
            Destination::Hosted(project) => project.create(title, body),
        }
    }
}
