//! `canonball query`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result};
use canonball_protocol::Client;
use canonball_report::Finding;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    arguments::query::{Query, Selection},
    local_token,
    output::{aligned, json_line},
};

const PAGE_SIZE: usize = 200;

#[derive(Deserialize)]
struct Page {
    findings: Vec<Value>,
    next: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Listed {
    pub(crate) id: usize,
    status: String,
    #[serde(flatten)]
    finding: Finding,
}

impl Selection {
    pub(crate) fn client(&self) -> Result<Client> {
        let mut endpoint = self.credentials.endpoint(&self.server)?;
        if let (None, Some((url, token))) = (&endpoint.token, local_token::find(&self.server)) {
            (endpoint.url, endpoint.token) = (url, Some(token));
        }
        Ok(Client::new(&endpoint)?)
    }

    /// At `most` so many, as the server gives them, that also match the `extra` filter.
    pub(crate) fn fetch(
        &self,
        client: &Client,
        extra: Option<(&str, &str)>,
        most: usize,
    ) -> Result<Vec<Value>> {
        let filters = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&self.filters.0)
            .extend_pairs(extra)
            .finish();
        let (mut all, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor.filter(|_| all.len() < most) {
            let limit = PAGE_SIZE.min(most - all.len());
            let path = format!("/api/v1/findings?{filters}&limit={limit}&cursor={after}");
            let page: Page =
                client.get(&path).with_context(|| format!("cannot query {}", self.server))?;
            all.extend(page.findings);
            cursor = page.next;
        }
        Ok(all)
    }
}

fn versions(finding: &Finding) -> String {
    let Some(history) = finding.history.iter().find(|history| history.first_bad.is_some()) else {
        return String::new();
    };
    let from = history.first_bad.iter().map(|version| format!("from {version}"));
    from.chain(history.fixed_in.iter().map(|version| format!("to before {version}"))).join(" ")
}

fn table(findings: Vec<Value>) -> Result<String> {
    let heading = ["ID", "SEVERITY", "STATUS", "VERDICT", "FAILS", "WHAT HAPPENED"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for finding in findings {
        let Listed { id, status, finding } = serde_json::from_value(finding)?;
        let verdict = finding.verdict.to_string();
        let severity =
            if finding.proposal { "proposal".into() } else { finding.severity.to_string() };
        rows.push(vec![
            id.to_string(),
            severity,
            status,
            verdict,
            versions(&finding),
            finding.headline().into(),
        ]);
    }
    Ok(aligned(&rows, "  ").join("\n"))
}

pub(crate) fn run(Query { selection, limit, json }: &Query) -> Result<ExitCode> {
    // Scripts get the API's own order, in which a new finding never moves an old one.
    let is_ordered = *json || selection.filters.0.iter().any(|(name, _)| *name == "sort");
    let order = (!is_ordered).then_some(("sort", "severity"));
    let findings = selection.fetch(&selection.client()?, order, limit.unwrap_or(usize::MAX))?;
    if findings.is_empty() {
        eprintln!("No finding matches.");
        return Ok(ExitCode::FAILURE);
    }
    let text = if *json {
        findings.iter().map(|finding| json_line("finding", finding)).join("\n")
    } else {
        table(findings)?
    };
    writeln!(io::stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}
