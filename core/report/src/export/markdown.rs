//! `report.md`, which is also the body of an issue. It holds all that is needed to reproduce the finding.
//! Whatever came from a tool or a user is inside a code span or block.

use askama::Template;
use canonball_amdgpu::Shown as AmdCode;
use canonball_formats::{Artifact, Format, llvm};
use canonball_oracle::{Outcome, Permitted, Standing};
use canonball_route::{Binary, Executor};
use itertools::Itertools;

use super::{
    RootCause, assembly, explorer,
    fences::{MAX_BLOCK_BYTES, code_block, code_span, short_block},
    materials::Materials,
    portable::for_trunk,
    script::Script,
    spirv,
    versions::{version, versions},
};
use crate::{Excerpt, Finding, PROPOSAL_NOTICE, PermittedBits, title::component};

/// GitHub takes 65,536 characters, and a filed report gets a marker too.
pub const MAX_REPORT_BYTES: usize = 64_000;
const MAX_LANES: usize = 4;
const MAX_HISTORIES: usize = 8;

#[derive(Template)]
#[template(path = "report.md", escape = "none")]
struct Report<'a> {
    finding: &'a Finding,
    root_cause: Option<&'a RootCause>,
    /// What the culprit was given.
    input: Option<Input>,
    /// The denormal modes in that, as releases before 23 spell them.
    old_modes: Vec<String>,
    commands: String,
    outputs: Vec<Output>,
    wrong_instruction: Option<&'a str>,
    amd_code: Option<AmdCode<'a>>,
    /// What lets the last output give the observed bits, if it need not.
    loopholes: Vec<String>,
    rows: Vec<Row>,
    freedoms: Vec<&'a String>,
    /// Where the bits were seen, if the code was run.
    ran_on: Option<String>,
    link: Option<String>,
    mitigation: Option<&'static str>,
    /// Of each tool, in sentences.
    histories: Vec<String>,
    /// Folded away, each with its heading.
    attachments: Vec<(&'static str, String)>,
}

struct Input {
    file: String,
    is_whole: bool,
    block: String,
}

struct Output {
    /// Such as `llc 22.1.8`.
    by: String,
    part: &'static str,
    block: String,
}

/// Permitted bits that have the same reasons.
struct Row {
    label: String,
    bits: String,
    meaning: String,
    /// The numbers of the freedoms.
    marks: String,
}

pub(super) fn write(materials: &Materials, script: &Script) -> String {
    let Materials { finding, case, .. } = materials;
    let given = materials.given(case.diagnosis.culprit.step);
    let modes = given.and_then(Artifact::text).map(llvm::mode_spellings).unwrap_or_default();
    let amd_code = assembly::at_fault(materials);
    let (rows, freedoms) = permitted(materials);
    // What an exposer writes is within its rights.
    let offender = materials.offender.iter().filter(|_| finding.exposer.is_none());
    let patterns = offender.flat_map(|offender| offender.certain_patterns());
    let module = given.filter(|given| given.format() == Format::Spirv).and_then(Artifact::listing);
    let nir = amd_code.as_ref().and_then(|code| code.shader).map(|shader| shader.nir);
    let attachments = [
        ("reproduce.sh", Some(code_block("sh", &script.whole()))),
        ("The whole module", module.map(|text| code_block("", &text))),
        ("A test for vkrunner", spirv::vkrunner(materials).map(|text| code_block("", &text))),
        ("The NIR", nir.map(|text| code_block("", text))),
    ];
    let mut report = Report {
        finding,
        root_cause: materials.root_cause,
        input: input(materials),
        old_modes: modes.into_iter().map(|[old, _]| old).take(4).collect(),
        commands: materials.commands(),
        outputs: outputs(materials, amd_code.as_ref()),
        wrong_instruction: patterns.map(|pattern| &*pattern.line).next(),
        amd_code,
        loopholes: loopholes(materials),
        rows,
        freedoms,
        ran_on: ran_on(materials),
        link: explorer::link(materials).filter(|link| link.len() <= MAX_BLOCK_BYTES),
        mitigation: case.impact().mitigation(),
        histories: finding
            .history
            .iter()
            .take(MAX_HISTORIES)
            .map(|history| versions(history, finding))
            .collect(),
        attachments: attachments
            .into_iter()
            .filter_map(|(name, text)| Some((name, text?)))
            .collect(),
    };
    // The script is the last to go.
    loop {
        let text = report.to_string();
        if text.len() <= MAX_REPORT_BYTES || report.attachments.pop().is_none() {
            return text;
        }
    }
}

/// LLVM IR is shown whole and as trunk spells it, so that it can be pasted.
fn input(materials: &Materials) -> Option<Input> {
    let (case, culprit) = (&materials.case, materials.case.diagnosis.culprit.step);
    let (step, excerpt) =
        (0..=culprit).rev().find_map(|step| Some((step, Excerpt::given_to(case, step)?)))?;
    let Excerpt { format, mut lines, .. } = excerpt;
    let (file, given) = materials.named(step)?;
    if let Artifact::LlvmIr(module) = given {
        let mut known = lines.into_iter().peekable();
        let with_value = |(own, new): (&str, &str)| {
            (new.to_owned(), known.next_if(|(line, _)| line == own).and_then(|(_, value)| value))
        };
        lines = module.lines().zip(for_trunk(module).lines()).map(with_value).collect();
    }
    let has_values = case.diagnosis.wrong_bits().is_some();
    let width = lines.iter().filter(|(_, value)| value.is_some()).map(|(line, _)| line.len()).max();
    let (width, marker) =
        (width.unwrap_or(0).min(80), if format == Format::Ptx { "//" } else { ";" });
    let mut lines = lines.iter().map(|(line, value)| match value.as_ref().filter(|_| has_values) {
        Some(value) => format!("{line:width$}  {marker} {} ({})", value.bits, value.meaning),
        None => line.clone(),
    });
    Some(Input {
        file,
        is_whole: format == Format::LlvmIr,
        block: short_block(language(format), &lines.join("\n")),
    })
}

fn outputs(materials: &Materials, amd_code: Option<&AmdCode>) -> Vec<Output> {
    let (case, diagnosis) = (&materials.case, &materials.case.diagnosis);
    let output = |step: usize| {
        let excerpt = Excerpt::written_by(case, step)?;
        let amd_code = amd_code.filter(|_| excerpt.format == Format::Amdgpu);
        let text = amd_code.map_or_else(|| excerpt.text(), |code| code.assembly.clone());
        let mut runs = case.stages[step].commands.iter();
        let by = match runs.find(|run| !matches!(run.tool, Binary::LlvmAs | Binary::LlvmDis)) {
            Some(run) => [run.tool.to_string()].into_iter().chain(version(&run.version)).join(" "),
            None => case.route.step(step).to_string(),
        };
        let part = match &diagnosis.exposer {
            Some(_) if diagnosis.culprit.steps().contains(&step) => {
                ", which promises less than its input did"
            }
            Some(_) => ", as it may",
            None => "",
        };
        Some(Output { by, part, block: short_block(language(excerpt.format), &text) })
    };
    diagnosis.blamed_steps().dedup().filter_map(output).take(3).collect()
}

fn loopholes(Materials { case, .. }: &Materials) -> Vec<String> {
    let reasons = || {
        let (wrong, made) = (case.diagnosis.wrong_bits()?, case.diagnosis.culprit.made.as_ref()?);
        let permitted = Permitted::of(&made.program, made.contract, &case.diagnosis.input);
        let ruling = permitted.judge(&wrong.observed);
        let is_a_choice = matches!(&wrong.observed, Outcome::Value(value) if value.is_defined());
        (is_a_choice && ruling.standing == Standing::Legal).then(|| permitted.reasons(ruling))
    };
    reasons().unwrap_or_default()
}

/// Of the lanes that are wrong, and each freedom that the rows take.
fn permitted<'a>(materials: &Materials<'a>) -> (Vec<Row>, Vec<&'a String>) {
    let ranges = materials.finding.witness.iter().flat_map(|witness| &witness.permitted);
    let wrong_lanes = materials.wrong_lanes().into_iter().take(MAX_LANES).collect_vec();
    let ranges =
        ranges.filter(|range| wrong_lanes.contains(&range.lane.unwrap_or(0))).collect_vec();
    let freedoms = ranges.iter().flat_map(|range| &range.because).unique().collect_vec();
    let row = |alike: &[&PermittedBits]| {
        let PermittedBits { lane, because, disputed, .. } = alike[0];
        let label = match (because.is_empty(), disputed) {
            (true, _) => "Expected",
            (false, false) => "Also permitted",
            (false, true) => "Permitted on a disputed reading",
        };
        let numbers = freedoms.iter().positions(|freedom| because.contains(freedom));
        Row {
            label: label.to_owned()
                + &lane.map(|lane| format!(" in lane {lane}")).unwrap_or_default(),
            bits: alike.iter().map(|range| code_span(&range.bits)).join(", "),
            meaning: alike.iter().map(|range| &range.meaning).unique().join(" or "),
            marks: numbers.map(|at| format!(" [{}]", at + 1)).join(""),
        }
    };
    let rows = ranges.chunk_by(|a, b| (a.lane, &a.because) == (b.lane, &b.because)).map(row);
    (rows.collect(), freedoms)
}

fn ran_on(Materials { case, .. }: &Materials) -> Option<String> {
    let device = case.follow_up.device.as_deref().or(case.route.last_step().device());
    let driver = case
        .diagnosis
        .exposer
        .iter()
        .chain([&case.diagnosis.culprit])
        .find(|blamed| case.route.is_driver(blamed.step));
    match case.route.executor() {
        Executor::Model => None,
        Executor::Cpu => Some("by running the compiled code".into()),
        Executor::Driver(api) => {
            let name = driver.map_or_else(|| api.to_string(), |blamed| component(case, blamed));
            Some(format!("with {name}, on the device {}", code_span(device.unwrap_or_default())))
        }
    }
}

const fn language(format: Format) -> &'static str {
    match format {
        Format::LlvmIr => "llvm",
        Format::Glsl => "glsl",
        Format::OpenclC => "c",
        Format::Amdgpu | Format::Object => "asm",
        Format::Spirv | Format::Ptx | Format::Cubin => "",
    }
}
