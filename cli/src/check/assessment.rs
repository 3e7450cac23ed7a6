//! A function's verdict for people: one line, or the function with each value beside it, or
//! its bits on several routes.

use std::mem::take;

use canonball_oracle::Verdict;
use canonball_report::{
    Annotation, Assessment, Example, Line, PermittedBits, Sample, Shown, Witness,
};
use indicatif::HumanCount;
use itertools::{Itertools, chain};

use crate::output::{aligned, printable, severity};

/// A longer line has its value below it.
const MAX_CODE_WIDTH: usize = 64;
/// A longer input is left out of a verdict of one line.
const MAX_INPUT_WIDTH: usize = 160;
/// Up to so many, each lane of a result is listed.
const MAX_LANES: usize = 4;
/// Of the further values that are listed beside a line.
const MAX_ALTERNATIVES: usize = 6;

pub(super) fn describe(assessment: &Assessment, has_verdict: bool, in_full: bool) -> String {
    let Assessment { file, function, line, verdict, rule, summary, example, .. } = assessment;
    let place = line.map_or_else(|| file.clone(), |line| format!("{file}:{line}"));
    let gist = assessment.drift.as_ref().unwrap_or(rule);
    let mut head = format!("{place}: @{function}");
    head.extend(
        assessment
            .result
            .as_ref()
            .filter(|_| *verdict > Verdict::Agree || !has_verdict)
            .map(|result| format!(", {result}")),
    );
    head += &match (summary, example) {
        _ if !assessment.read => format!(": skipped. {rule}"),
        (_, Some(example)) if !has_verdict => {
            format!("({}) may be {}", bits(&example.input), listed(&example.permitted))
        }
        (Some(summary), _) => format!(": {verdict}: {summary}"),
        (None, _) if *verdict == Verdict::Unchanged && !in_full => format!(": {verdict}. {rule}"),
        (None, Some(_)) if in_full || *verdict == Verdict::Agree => format!(": {verdict}"),
        (None, Some(Example { input, .. })) if bits(input).len() <= MAX_INPUT_WIDTH => {
            format!(": {verdict} on ({}). {gist}", bits(input))
        }
        (None, _) => format!(": {verdict}. {gist}"),
    };
    head += match (
        assessment.in_baseline,
        assessment.bounded && *verdict <= Verdict::Legal && has_verdict,
    ) {
        (true, _) => " [the baseline does not get it right either]",
        (_, true) => " [within the limits on loops and buffers]",
        _ => "",
    };
    head.extend(assessment.known.iter().map(|reproducer| format!(" [known: {reproducer}]")));
    let mut lines = vec![head];
    if let Some(example) = example.as_ref().filter(|_| in_full) {
        lines.push(String::new());
        lines.extend(listing(&example.listing));
        lines.push(String::new());
        for (name, text) in fields(assessment, example, has_verdict) {
            lines.push(format!("   {name:<11}{text}"));
        }
        lines.push(String::new());
    }
    if in_full && example.is_none() {
        let last_good = assessment
            .last_good
            .iter()
            .map(|version| format!("   It is a regression: {version} gets it right."));
        let printed = assessment.printed.iter().flat_map(|text| text.lines());
        lines.extend(last_good.chain(printed.map(|line| format!("   | {line}"))));
    }
    lines.iter().map(|line| printable(line)).join("\n")
}

/// Side by side. `None` unless some route has samples. Each assessment is of the same function.
pub(super) fn comparison(assessments: &[Assessment]) -> Option<String> {
    let (routes, samples): (Vec<_>, Vec<_>) = assessments
        .iter()
        .filter_map(|assessment| assessment.route.as_ref().zip(assessment.samples.as_ref()))
        .unzip();
    let cell = |Sample { observed, verdict, .. }: &Sample| match (observed, verdict) {
        (Some(bits), Verdict::Agree | Verdict::Unchanged) => bits.clone(),
        (Some(bits), _) => format!("{bits} {verdict}"),
        (None, _) => verdict.to_string(),
    };
    let numbers = (1..=routes.len()).map(|number| format!("[{number}]"));
    let mut rows = vec![chain([format!("@{}", assessments[0].function)], numbers).collect()];
    for (row, Sample { input, .. }) in samples.first()?.iter().enumerate() {
        let cells = samples.iter().map(|of_route| cell(&of_route[row]));
        rows.push(chain([format!("({})", input.join(", "))], cells).collect());
    }
    let key = (1..).zip(routes).map(|(number, route)| printable(&format!("[{number}] {route}")));
    Some(format!("\n   {}\n", chain(aligned(&rows, "   "), key).join("\n   ")))
}

fn bits(values: &[Shown]) -> String {
    values.iter().map(|value| &value.bits).join(", ")
}

fn range(permitted: &PermittedBits) -> String {
    let bits = if permitted.meaning == "anything" { &permitted.meaning } else { &permitted.bits };
    format!("{bits}{}", if permitted.disputed { " (disputed)" } else { "" })
}

fn listed(permitted: &[PermittedBits]) -> String {
    let lanes = permitted.chunk_by(|a, b| a.lane == b.lane).map(|lane| {
        let shown = lane.iter().take(MAX_ALTERNATIVES).map(range).join(" | ");
        if lane.len() > MAX_ALTERNATIVES { shown + " | …" } else { shown }
    });
    match permitted.first().and_then(|first| first.lane) {
        Some(_) => format!("<{}>", lanes.format(", ")),
        None => lanes.collect(),
    }
}

fn listing(lines: &[Line]) -> Vec<String> {
    let code = |line: &Line| format!("{}{}", "  ".repeat(line.depth), line.text);
    let widths = lines
        .iter()
        .filter(|line| line.annotation.is_some())
        .map(|line| code(line).chars().count());
    let width = widths.filter(|&width| width <= MAX_CODE_WIDTH).max().unwrap_or(0);
    let mut shown = Vec::new();
    for line in lines {
        let mut code = code(line);
        let notes = line.annotation.as_ref().map(notes).unwrap_or_default();
        if notes.is_empty() || code.chars().count() > width {
            shown.push(format!("   | {}", take(&mut code)));
        }
        shown.extend(notes.iter().map(|note| format!("   | {:width$}  {note}", take(&mut code))));
    }
    shown
}

fn notes(Annotation { reference, permitted }: &Annotation) -> Vec<String> {
    let has_choices = permitted.iter().any(|range| !range.because.is_empty());
    let choices = has_choices.then(|| format!("  may be {}", listed(permitted)));
    [format!("= {} ({})", reference.bits, reference.meaning)].into_iter().chain(choices).collect()
}

fn fields(
    assessment: &Assessment,
    example: &Example,
    has_verdict: bool,
) -> Vec<(&'static str, String)> {
    let mut fields = Vec::new();
    // Of a buffer, only the numbers that differ from the reference are worth a line.
    let lanes = |shown: &Shown| {
        shown.bits.trim_matches(['<', '>']).split(' ').map(str::to_owned).collect_vec()
    };
    let (reference, observed) = (lanes(&example.reference), example.observed.as_ref().map(lanes));
    let is_shown = |range: &&PermittedBits| match (range.lane, &observed) {
        (Some(lane), Some(observed)) if observed.len() > MAX_LANES && *observed != reference => {
            observed.get(lane) != reference.get(lane)
        }
        _ => true,
    };
    let shown = example.permitted.iter().filter(is_shown);
    let reasons = shown.clone().flat_map(|range| &range.because).unique().collect_vec();
    for (position, permitted) in shown.enumerate() {
        let lane = permitted.lane.map(|lane| format!("lane {lane}: ")).unwrap_or_default();
        let marks = permitted
            .because
            .iter()
            .filter_map(|why| reasons.iter().position(|known| *known == why));
        let marks = marks.sorted().map(|number| format!(" [{}]", number + 1)).join("");
        let disputed = if permitted.disputed { ", disputed" } else { "" };
        let text = format!("{lane}{} ({}){marks}{disputed}", permitted.bits, permitted.meaning);
        fields.push((if position == 0 { "permitted" } else { "" }, text));
    }
    for (number, reason) in (1..).zip(reasons) {
        fields.push((if number == 1 { "because" } else { "" }, format!("[{number}] {reason}")));
    }
    if let Some(Shown { bits, meaning, .. }) = &example.observed {
        fields.push(("observed", format!("{bits} ({meaning})")));
    }
    fields.extend(assessment.drift.iter().map(|drift| ("moved", drift.clone())));
    fields.extend(has_verdict.then(|| ("rule", assessment.rule.clone())));
    for Witness { input, observed, permitted, .. } in &assessment.other_witnesses {
        let classes = input.iter().map(|value| &value.meaning).join("; ");
        fields.push((
            "also",
            format!(
                "({}), which is {classes}, gives {} and may be {}",
                bits(input),
                observed.bits,
                listed(permitted)
            ),
        ));
    }
    let weighed = assessment.severity.zip(assessment.preconditions.as_deref());
    fields.extend(weighed.map(|(level, needs)| ("severity", severity(level, needs))));
    fields.extend(assessment.blame.iter().map(|blame| ("blame", blame.clone())));
    fields.extend(assessment.route.iter().map(|route| ("route", route.clone())));
    fields.extend(assessment.rewritten.iter().map(|why| ("rewritten", why.clone())));
    if assessment.evaluations > 1 {
        let all = if assessment.exhaustive { ", which is every possible input" } else { "" };
        let unjudged = match assessment.unjudged_evaluations {
            0 => String::new(),
            count => format!("; {} gave another result that has no bound", HumanCount(count)),
        };
        fields.push((
            "tried",
            format!("{} inputs{all}{unjudged}", HumanCount(assessment.evaluations)),
        ));
    }
    fields
}
