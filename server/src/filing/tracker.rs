//! A place that takes reports, as `canonball.toml` declares it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use canonball_findings::is_plain_name;
use serde::Deserialize;

use super::forge::{Flavour, Forge};
use crate::triage::is_web_address;

const USUAL_TIMEOUT_SECONDS: u64 = 30;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TrackerSettings {
    pub folder: Option<PathBuf>,
    pub github: Option<String>,
    pub gitlab: Option<String>,
    pub api: Option<String>,
    pub token_file: Option<PathBuf>,
    pub timeout_seconds: Option<u64>,
    pub own: bool,
    pub automatic_per_day: u32,
}

#[derive(Clone)]
pub struct Tracker {
    pub(crate) name: String,
    /// Whether it is the operator's, and no upstream project's.
    pub(crate) is_own: bool,
    pub(super) automatic_per_day: u32,
    /// For one request.
    pub(super) timeout: Duration,
    pub(super) place: Place,
}

#[derive(Clone)]
pub(super) enum Place {
    Folder(PathBuf),
    Forge(Forge),
}

/// Why a report is not known to be filed.
pub(super) enum Setback {
    /// The tracker did not take it, and may later.
    Deferred { why: String, wait: Option<Duration> },
    /// It will not take this text.
    Refused(String),
    /// It may have taken it.
    Unknown(String),
}

impl Tracker {
    /// Relative paths start from `base`.
    pub fn new(name: &str, settings: TrackerSettings, base: &Path) -> Result<Self> {
        let TrackerSettings {
            folder,
            github,
            gitlab,
            api,
            token_file,
            timeout_seconds,
            own,
            automatic_per_day,
        } = settings;
        ensure!(
            is_plain_name(name),
            "a name is up to 64 letters, digits, dots, hyphens and underscores"
        );
        let seconds = timeout_seconds.unwrap_or(USUAL_TIMEOUT_SECONDS);
        ensure!((1..=300).contains(&seconds), "timeout-seconds is from 1 to 300");
        let (timeout, is_own) = (Duration::from_secs(seconds), own || folder.is_some());
        ensure!(
            is_own || automatic_per_day == 0,
            "a person approves what goes upstream; automatic-per-day is for a tracker with `own = true`"
        );
        let forge = |flavour, project: &str| {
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
            Ok(Place::Forge(Forge::new(flavour, api.as_deref(), project, token, timeout)))
        };
        let place = match (folder, github, gitlab) {
            (Some(folder), None, None) => Place::Folder(base.join(folder)),
            (None, Some(project), None) => forge(Flavour::GitHub, &project)?,
            (None, None, Some(project)) => forge(Flavour::GitLab, &project)?,
            _ => anyhow::bail!("a tracker has one of folder, github and gitlab"),
        };
        Ok(Self { name: name.to_owned(), is_own, automatic_per_day, timeout, place })
    }
}
