//! The known bugs of `tests/cases`.

use std::{fs, path::PathBuf};

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use crate::run::{canonball, findings};

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) path: PathBuf,
    /// One for each version that has the bug, the oldest first.
    routes: Vec<String>,
    pub(crate) input: String,
}

/// A case on one version, and the findings that it reduces to there.
pub(crate) struct Known {
    pub(crate) case: Case,
    pub(crate) route: String,
    pub(crate) findings: Vec<Value>,
}

impl Known {
    pub(crate) fn is(&self, finding: &Value) -> bool {
        self.findings.iter().any(|own| own["signature"] == finding["signature"])
    }
}

fn bugs(folder: &str) -> Result<Vec<Case>> {
    let paths: Vec<_> =
        fs::read_dir(format!("{}/tests/cases/{folder}", env!("CARGO_MANIFEST_DIR")))?
            .map_ok(|entry| entry.path())
            .try_collect()?;
    let mut cases = Vec::new();
    for path in paths.into_iter().filter(|path| path.is_file()).sorted() {
        let text = fs::read_to_string(&path)?;
        let header = |name: &str| {
            text.lines()
                .find_map(|line| line.strip_prefix(&format!("; {name}: ")))
                .unwrap_or_default()
        };
        if ["miscompile", "lost-guarantee"].contains(&header("verdict")) {
            let routes = header("seen-in")
                .split(", ")
                .map(|version| header("route").replace("@V", &format!("@{version}")));
            let name = path.file_stem().unwrap_or_default().display().to_string();
            cases.push(Case {
                name,
                routes: routes.collect(),
                input: header("input").to_owned(),
                path,
            });
        }
    }
    Ok(cases)
}

/// Each case in those `folders`, on the newest version here that shows it. The others are named.
pub(crate) fn known(folders: &[&str]) -> Result<Vec<Known>> {
    let mut known = Vec::new();
    'cases: for case in folders.iter().map(|folder| bugs(folder)).flatten_ok() {
        let mut case = case?;
        for route in std::mem::take(&mut case.routes).into_iter().rev() {
            let findings = findings(
                canonball(&["reduce", "--route", &route, "--input", &case.input]).arg(&case.path),
            )?;
            if !findings.is_empty() {
                known.push(Known { case, route, findings });
                continue 'cases;
            }
        }
        println!("`{}` shows on nothing that is installed here.\n", case.name);
    }
    Ok(known)
}
