//! The text of an issue for a tracker.

use canonball_findings::{Evidence, Rejection};
use canonball_report::{Export, Finding, MAX_REPORT_BYTES};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Report {
    pub(crate) tracker: String,
    pub(crate) title: String,
    /// In Markdown.
    pub(crate) body: String,
}

/// If the cut falls inside a code span, the span is closed.
fn shortened(title: String) -> String {
    if title.len() <= Report::MAX_TITLE_BYTES {
        return title;
    }
    let start = &title[..title.floor_char_boundary(Report::MAX_TITLE_BYTES - "…`".len())];
    format!("{start}…{}", "`".repeat(start.matches('`').count() % 2))
}

impl Report {
    /// Both fit what GitHub and GitLab accept, with room for the marker. A triager may add to a draft.
    pub(crate) const MAX_TITLE_BYTES: usize = 255;
    pub(crate) const MAX_BODY_BYTES: usize = MAX_REPORT_BYTES + 1000;

    /// In the body, all text that came from a program or a tool is formatted as code.
    pub(crate) fn draft(
        tracker: &str,
        finding: &Finding,
        evidence: &Evidence,
    ) -> Result<Self, Rejection> {
        let file = Export::Markdown.write(finding, evidence)?.expect("every finding has a report");
        let text = String::from_utf8_lossy(&file.contents);
        // A title is not Markdown, so a tracker would find mentions and references even in its code spans.
        let title = finding.title.replace(['@', '#', '!'], "");
        let (_, body) = text.split_once('\n').expect("a report starts with its title");
        Ok(Self {
            tracker: tracker.to_owned(),
            title: shortened(title),
            body: body.trim_start().to_owned(),
        })
    }
}
