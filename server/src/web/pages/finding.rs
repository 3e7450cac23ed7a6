//! One finding.

use askama::Template;
use canonball_report::{Excerpt, PROPOSAL_NOTICE, ReproducerFile, Shown, commands, in_a_sentence};

use super::{
    downloads::files_of,
    drawing::{
        bits::{self, LaneRows},
        chain::{self, ChainStep},
        code::highlight,
    },
    frame::{Frame, Page, joined, render},
    queue::Queue,
};
use crate::{
    app::App,
    delivery::folder_name,
    domain::triage::obstacle_to_undoing,
    model::{Event, Triage, TriageStatus},
    store::{StoredEvent, StoredFinding, events, findings},
    web::{
        Path,
        api::findings::{FindingDetail, get_finding},
    },
};

#[derive(Template)]
#[template(path = "finding.html")]
struct FindingPage {
    frame: Frame,
    detail: FindingDetail,
    queue: Queue,
    /// The newest event that the page knows of.
    seen: i64,
    lines: Vec<(String, Option<Shown>)>,
    lanes: Vec<LaneRows>,
    steps: Vec<ChainStep>,
    files: Vec<ReproducerFile>,
    folder: String,
    commands: String,
}

impl FindingPage {
    /// The statuses that one click can set, with the labels and the keys of their buttons.
    fn decisions(&self) -> impl Iterator<Item = (TriageStatus, &'static str, char)> {
        use TriageStatus::*;
        let StoredFinding { finding, triage, .. } = &self.detail.stored;
        let delivered = self.detail.filing.as_ref().and_then(|filing| filing.location.clone());
        let is_possible = move |status| {
            let outcome = Triage { status, ..triage.clone() }.with_report(delivered.clone());
            outcome.status == status && (status != Fixed || finding.fix().is_some())
        };
        let all = [
            (Confirmed, "Confirm", 'c'),
            (Fixed, "Fixed", 'f'),
            (Invalid, "Invalid", 'i'),
            (WontFix, "Won't fix", 'w'),
            (New, "Reopen", 'o'),
            (Filed, "Reopen", 'o'),
        ];
        all.into_iter().filter(move |&(status, ..)| status != triage.status && is_possible(status))
    }

    fn can_undo(&self, entry: &StoredEvent) -> bool {
        let report = self.detail.filing.as_ref().map(|filing| filing.state);
        self.frame.caller.as_ref().filter(|_| self.frame.can_triage()).is_some_and(|caller| {
            obstacle_to_undoing(entry, &self.detail.events, report, &caller.name).is_none()
        })
    }

    fn report_address(&self) -> String {
        joined(&format!("{}/filing", self.frame.path), &self.frame.query_text())
    }
}

/// `None` for a binary file.
fn text_of(file: &ReproducerFile) -> Option<&str> {
    str::from_utf8(&file.contents).ok().filter(|text| !text.contains('\0'))
}

pub(super) async fn show(app: App, frame: Frame, id: Path<i64>) -> Page {
    let seen = events::newest(&app.pool).await?;
    let detail = get_finding(app.clone(), id).await?.0;
    let StoredFinding { id, finding, .. } = &detail.stored;
    let evidence = findings::evidence(&app.pool, *id).await?;
    let ((program, input), case) = (evidence.divergence.read()?, evidence.check().ok());
    let source = case.as_ref().and_then(|case| Excerpt::given_to(case, 0));
    let as_stored = || finding.program.lines().map(|line| (line.to_owned(), None)).collect();
    render(&FindingPage {
        queue: Queue::around(&app.pool, *id, &frame.query_text()).await?,
        frame,
        seen,
        lines: source.map_or_else(as_stored, |source| source.lines),
        lanes: finding
            .witness
            .as_ref()
            .map(|witness| bits::of_witness(witness, &input, program.result_type()))
            .unwrap_or_default(),
        steps: chain::steps(finding, &evidence, case.as_ref()),
        files: files_of(finding, &evidence),
        folder: folder_name(id, finding),
        commands: commands(finding, &evidence).unwrap_or_default(),
        detail,
    })
}
