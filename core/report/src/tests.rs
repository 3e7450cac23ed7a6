//! Blame, on routes whose artifacts are written out by hand.

use canonball_findings::{
    Divergence, Evidence, Invocation, NoBlame, PassRecord, Rejection,
    Role::{self, *},
    Severity, StageRecord, Status, Symptom, Written,
};
use canonball_formats::{Artifact, llvm::Form};
use canonball_oracle::{Contract, Guarantee, Verdict};
use canonball_route::{Binary, Subject, Tool};

use crate::{Finding, MAX_REPORT_BYTES, in_a_sentence, reproducer};

const FLUSHING: &str = "preserve-sign";
const CANONICALIZE: &str = "%r = call float @llvm.canonicalize.f32(float %x)";
const TIMES_ONE: &str = "%r = fmul float %x, 1.0";
const COPY: &str = "%r = bitcast float %x to float";
const SUBNORMAL: &str = "0x80000001";

fn function(mode: &str, body: &str) -> String {
    format!(
        "define float @f0(float %x) \"denormal-fp-math\"=\"{mode}\" {{\n{body}\nret float %r\n}}"
    )
}

fn stage(role: Role, output: Artifact) -> StageRecord {
    let [tool, version, input, file] = ["tool", "1.0", "in", "out"].map(str::to_owned);
    let command = Invocation {
        tool: tool.into(),
        version,
        flags: vec![],
        input,
        output: file,
        environment: vec![],
        without_spir_conventions: false,
        probed_syntax: None,
    };
    StageRecord {
        role,
        commands: [command].into_iter().filter(|_| role != Proposal).collect(),
        output: Some(output),
        passes: vec![],
    }
}

/// Stages are called `a`, `b` and so on, and each is its role, mode and body.
fn evidence(
    source: &str,
    stages: &[(Role, &str, &str)],
    executor: &str,
    [input, observed]: [&str; 2],
) -> Evidence {
    let names: String = ('a'..).take(stages.len()).map(|name| format!("{name} | ")).collect();
    let records = stages
        .iter()
        .map(|&(role, mode, body)| stage(role, Artifact::LlvmIr(function(mode, body))));
    let native = (executor == "cpu").then(|| stage(Rewrite, Artifact::Object(vec![0])));
    let divergence = Divergence {
        format_version: 1,
        route: (names + executor).parse().unwrap(),
        drawn_from: None,
        contract: Contract::llvm(22, false),
        program: function(FLUSHING, source),
        input: vec![input.into()],
        symptom: Symptom::WrongBits { observed: observed.into() },
    };
    Evidence {
        wording: Default::default(),
        divergence,
        form: Form::Function,
        later_contracts: vec![],
        follow_up: Default::default(),
        stages: records.chain(native).collect(),
    }
}

fn blame(evidence: &Evidence) -> String {
    Finding::derive(evidence).unwrap().blame
}

fn reason_for_no_blame(evidence: &Evidence) -> NoBlame {
    match Finding::derive(evidence) {
        Err(Rejection::NoBlame(reason)) => reason,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_lost_guarantee_names_who_weakened_it_and_who_used_that() {
    let stages = [
        (Proposal, FLUSHING, TIMES_ONE),
        (Translation, "ieee", TIMES_ONE),
        (Rewrite, "ieee", COPY),
    ];
    let mut evidence = evidence(CANONICALIZE, &stages, "cpu", [SUBNORMAL; 2]);
    evidence.stages[2].passes = [("idle", TIMES_ONE), ("fold", COPY), ("later", COPY)]
        .map(|(name, body)| PassRecord {
            name: name.into(),
            output: Artifact::LlvmIr(function("ieee", body)),
        })
        .to_vec();

    let finding = Finding::derive(&evidence).unwrap();
    assert_eq!((finding.verdict, finding.proposal), (Verdict::LostGuarantee, true));
    assert_eq!(finding.blame, "weakened by a, exposed by fold in c");
    assert_eq!(
        finding.summary,
        "a turns `canonicalize(x)` into `fmul(x, 1.0)`, then fold turns `fmul(x, 1.0)` into `bitcast(x)`, \
         which erases a required flush"
    );
    assert_eq!(
        finding.signature,
        "a: canonicalize -> breaks canonical-flush, exposed by c/fold [flushing]"
    );
    let witness = finding.witness.unwrap();
    assert_eq!(witness.guarantee, Guarantee::CanonicalFlush);
    assert_eq!(witness.input[0].meaning, "negative subnormal, -1e-45");
    assert_eq!(
        witness.permitted.iter().map(|range| &range.bits).collect::<Vec<_>>(),
        ["0x80000000"]
    );
}

#[test]
fn a_gap_is_a_finding_only_once_something_exposes_it() {
    let lowered = [(Proposal, FLUSHING, TIMES_ONE)];
    let signalling = ["0x7fa00000"; 2];
    assert_eq!(
        reason_for_no_blame(&evidence(CANONICALIZE, &lowered, "model", signalling)),
        NoBlame::UnexposedGap
    );
    assert_eq!(
        blame(&evidence(CANONICALIZE, &lowered, "cpu", signalling)),
        "weakened by a, exposed by cpu's own tool@1.0"
    );
}

#[test]
fn a_stage_that_leaves_no_way_to_be_right_has_miscompiled() {
    for role in [Rewrite, Translation] {
        let stages =
            [(Rewrite, FLUSHING, CANONICALIZE), (role, FLUSHING, COPY), (Rewrite, FLUSHING, COPY)];
        let finding =
            Finding::derive(&evidence(CANONICALIZE, &stages, "model", [SUBNORMAL; 2])).unwrap();
        assert_eq!((finding.verdict, finding.blame.as_str()), (Verdict::Miscompile, "b"));
    }
}

#[test]
fn a_gap_that_a_later_stage_closed_is_not_the_cause() {
    let stages = [
        (Translation, FLUSHING, TIMES_ONE),
        (Rewrite, FLUSHING, CANONICALIZE),
        (Rewrite, FLUSHING, COPY),
    ];
    assert_eq!(blame(&evidence(CANONICALIZE, &stages, "model", [SUBNORMAL; 2])), "c");
}

#[test]
fn a_rewrite_that_is_wrong_only_on_a_disputed_reading_is_not_blamed() {
    let stages = [(Rewrite, FLUSHING, TIMES_ONE), (Rewrite, FLUSHING, COPY)];
    assert_eq!(
        reason_for_no_blame(&evidence(CANONICALIZE, &stages, "cpu", [SUBNORMAL; 2])),
        NoBlame::Disputed
    );
}

#[test]
fn a_rewrite_that_trusted_a_dropped_mode_is_not_the_culprit() {
    let choose = |test: &str| format!("%z = {test}\n%r = select i1 %z, float 1.0, float 2.0");
    let by_class = choose("call i1 @llvm.is.fpclass.f32(float %x, i32 96)");
    let by_comparison = choose("fcmp oeq float %x, 0.0");
    let stages = [(Translation, "ieee", &*by_class), (Rewrite, "ieee", &*by_comparison)];
    let finding =
        Finding::derive(&evidence(&by_class, &stages, "cpu", [SUBNORMAL, "0x3f800000"])).unwrap();
    assert_eq!(finding.blame, "weakened by a, exposed by b");
    assert_eq!(finding.signature, "a: drops the denormal mode");

    assert_eq!(
        reason_for_no_blame(&evidence(&by_class, &stages[..1], "cpu", [SUBNORMAL, "0x3f800000"])),
        NoBlame::DroppedMode
    );
    // With no subnormal in sight, the mode cannot be why.
    assert_eq!(
        blame(&evidence(&by_class, &stages[..1], "cpu", ["0x40000000", "0x3f800000"])),
        "cpu's own tool@1.0"
    );
}

#[test]
fn a_translation_is_not_blamed_for_what_it_was_given() {
    let negated = "%r = fneg float %x";
    let stages = [(Rewrite, FLUSHING, COPY), (Translation, FLUSHING, negated)];
    assert_eq!(
        reason_for_no_blame(&evidence(CANONICALIZE, &stages, "model", [SUBNORMAL, "0x1"])),
        NoBlame::AlreadyWrong
    );
}

#[test]
fn a_flush_is_erased_only_by_a_stage_that_loses_a_canonicalize() {
    let test_for = |mask| {
        format!(
            "%c = call float @llvm.canonicalize.f32(float %x)
        %z = call i1 @llvm.is.fpclass.f32(float %c, i32 {mask})
        %r = select i1 %z, float 1.0, float 2.0"
        )
    };
    let stages = [(Rewrite, FLUSHING, &*test_for(0x40))];
    let evidence = evidence(&test_for(0x60), &stages, "model", [SUBNORMAL, "0x40000000"]);
    assert_eq!(Finding::derive(&evidence).unwrap().witness.unwrap().guarantee, Guarantee::Value);
}

#[test]
fn nobody_is_blamed_for_the_harness_builtins() {
    let stages = [(Proposal, FLUSHING, "%r = call spir_func float @_Z4fminff(float %x, float %x)")];
    assert_eq!(
        reason_for_no_blame(&evidence(CANONICALIZE, &stages, "cpu", [SUBNORMAL; 2])),
        NoBlame::Builtin
    );
}

#[test]
fn evidence_that_does_not_stand_is_rejected() {
    let rejection = |tamper: fn(&mut Evidence)| {
        let mut evidence =
            evidence(CANONICALIZE, &[(Rewrite, FLUSHING, COPY)], "model", [SUBNORMAL; 2]);
        tamper(&mut evidence);
        Finding::derive(&evidence).unwrap_err().to_string()
    };
    assert_eq!(
        rejection(|e| e.divergence.input[0] = "undef".into()),
        "an input must be bits or poison"
    );
    assert_eq!(
        rejection(|e| e.divergence.program = function("ieee", CANONICALIZE)),
        "the contract permits the observed bits"
    );
    assert_eq!(
        rejection(|e| e.stages[0].commands.clear()),
        "a stage's role does not fit what it did"
    );
    assert!(
        rejection(|e| e.divergence.program =
            e.divergence.program.replace("(float %x) ", "(float byval(i8) %x) "))
        .starts_with("the program or an artifact")
    );
    assert_eq!(rejection(|e| e.stages.clear()), "the stage records do not match the route");
    assert_eq!(rejection(|e| e.divergence.input.clear()), "the input does not match the arguments");
    assert!(
        rejection(|e| e.divergence.format_version = 3).starts_with("format version 3 is unknown")
    );
    assert!(
        rejection(|e| e.stages[0].commands[0].tool = Binary::Other("$(id)".into()))
            .ends_with("is not plain")
    );
    assert!(rejection(|e| e.stages[0].output = Some(Artifact::LlvmIr(function(FLUSHING, CANONICALIZE)))).starts_with("no stage is to blame"));
}

#[test]
fn text_from_outside_stays_text_in_a_reproducer() {
    let mut evidence = evidence(COPY, &[(Rewrite, FLUSHING, COPY)], "model", [SUBNORMAL; 2]);
    evidence.divergence.route = "a('` @everyone') | model".parse().unwrap();
    evidence.divergence.symptom = Symptom::Crash {
        step: 0,
        message: "Assertion `x' failed @all".into(),
        ending: Default::default(),
    };
    evidence.stages[0].output = None;
    evidence.stages[0].commands[0].flags = vec!["$(touch x); ```".into()];

    let files = reproducer(&Finding::derive(&evidence).unwrap(), &evidence).unwrap();
    let text = |name| {
        String::from_utf8_lossy(&files.iter().find(|file| file.name == name).unwrap().contents)
    };
    assert!(
        text("report.md").contains("\na dies on `bitcast(x)` with `Assertion 'x' failed @all`.\n")
    );
    assert!(text("report.md").contains("\n````sh\n"));
    assert!(text("reproduce.sh").contains("\"$tool_path\" '$(touch x); ```' in -o out >printed"));
}

#[test]
fn a_reproducer_spells_a_mode_as_the_release_that_will_read_it() {
    let exported = |version, name: &str| {
        let mut evidence =
            evidence(CANONICALIZE, &[(Rewrite, FLUSHING, COPY)], "model", [SUBNORMAL; 2]);
        evidence.divergence.contract = Contract::llvm(version, false);
        evidence.stages[0].commands[0].tool = Binary::Opt;
        evidence.stages[0].commands[0].version = format!("{version}.1");
        let files = reproducer(&Finding::derive(&evidence).unwrap(), &evidence).unwrap();
        String::from_utf8(files.into_iter().find(|file| file.name == name).unwrap().contents)
            .unwrap()
    };
    assert!(!exported(22, "program.ll").contains("denormal_fpenv"));
    assert!(!exported(23, "program.ll").contains("\"denormal-fp-math\""));
    // These go to trunk, whichever release showed the fault.
    for name in ["report.md", "test.ll", "alive2.ll"] {
        let text = exported(22, name);
        let header = text.lines().find(|line| line.starts_with("define")).unwrap();
        assert!(header.contains("denormal_fpenv(preservesign|preservesign)"), "{name}");
    }
    assert_eq!(exported(22, "link.txt"), exported(23, "link.txt"));
}

#[test]
fn two_rewrites_are_two_findings_and_a_merge_is_suggested_only_if_they_are_alike() {
    let finding = |mode: &str, source: &str, made: &str| {
        let mut evidence =
            evidence(source, &[(Rewrite, mode, made)], "model", ["0x7fc00000", "0xffc00000"]);
        evidence.divergence.program = function(mode, source);
        Finding::derive(&evidence).unwrap()
    };
    let magnitude = |mode: &str, inner: &str, outer: &str| {
        finding(mode, &format!("%a = {inner}\n%r = call float {outer}"), &format!("%r = {inner}"))
    };
    let (square, floor) = ("fmul float %x, %x", "call float @llvm.floor.f32(float %x)");
    let (fabs, copysign) = ("@llvm.fabs.f32(float %a)", "@llvm.copysign.f32(float %a, float 1.0)");
    let share_a_cause = |a: &Finding, b: &Finding| {
        a.likely_causes.iter().any(|cause| b.likely_causes.contains(cause))
    };

    let first = magnitude("ieee", square, fabs);
    assert_eq!(first.signature, "a: fabs fmul -> no new operation");
    assert_eq!(magnitude("ieee", "fmul float %x, 3.0", fabs).signature, first.signature);
    let twin = magnitude("ieee", square, copysign);
    assert!(twin.signature != first.signature && share_a_cause(&twin, &first));
    let other = finding(
        "ieee",
        "%c = fcmp uno float %x, %x\n%r = select i1 %c, float 1.0, float %x",
        "%r = fneg float %x",
    );
    assert!(other.signature != first.signature && !share_a_cause(&other, &first));

    // A mode that a fault needs does not make all the faults of a pass one.
    let [product, whole] = [square, floor].map(|inner| magnitude("positive-zero", inner, fabs));
    assert_eq!(product.signature, "a: fabs fmul -> no new operation [flushing to +0]");
    assert!(whole.signature != product.signature && share_a_cause(&whole, &product));
}

#[test]
fn an_operation_that_loses_a_modifier_is_rewritten_to_another() {
    let source = "%r = call float @llvm.nvvm.fabs.ftz.f(float %x)";
    let made = "%r = call float @llvm.fabs.f32(float %x)";
    let mut evidence = evidence(source, &[(Rewrite, "ieee", made)], "model", ["0x00000001"; 2]);
    evidence.divergence.program = function("ieee", source);
    assert_eq!(Finding::derive(&evidence).unwrap().signature, "a: fabs+nvvm+ftz -> fabs");
}

/// A rewrite of `source` to `made` in that mode, which gives `observed` for `input`.
fn rewritten(mode: &str, source: &str, made: &str, bits: [&str; 2]) -> Evidence {
    let mut evidence = evidence(source, &[(Rewrite, mode, made)], "model", bits);
    evidence.divergence.program = function(mode, source);
    evidence.stages[0].commands[0].tool = Binary::Opt;
    evidence
}

fn file(evidence: &Evidence, name: &str) -> String {
    let files = reproducer(&Finding::derive(evidence).unwrap(), evidence).unwrap();
    String::from_utf8(files.into_iter().find(|file| file.name == name).unwrap().contents).unwrap()
}

#[test]
fn findings_are_ranked_by_what_they_need_and_then_by_what_they_do() {
    const NEGATION: &str = "%r = fneg float %x";
    let negated = |mode, input, observed| rewritten(mode, COPY, NEGATION, [input, observed]);
    let ordinary = negated("ieee", "0x3f800000", "0xbf800000");
    let mut regression = ordinary.clone();
    for (version, status) in [("1", Status::Good), ("2", Status::Failing)] {
        let release = Subject::from(Tool::named("a")).at(version);
        regression.follow_up.record(&release, status, &ordinary.divergence.route);
    }
    let mut executed =
        evidence(COPY, &[(Rewrite, "ieee", NEGATION)], "cpu", ["0x3f800000", "0xbf800000"]);
    executed.divergence.program = function("ieee", COPY);
    let mut constants =
        rewritten("ieee", "%r = fneg float 1.0", "%r = fneg float 2.0", ["", "0xc0000000"]);
    constants.divergence.input.clear();
    constants.divergence.program = constants.divergence.program.replace("float %x", "");
    constants.stages[0].output =
        Some(Artifact::LlvmIr("define float @f0() { ret float -2.0 }".into()));
    let mut proposal = ordinary.clone();
    proposal.stages[0] = stage(Proposal, proposal.stages[0].output.clone().unwrap());

    use Severity::*;
    let in_order = [
        (regression, High, ""),
        (executed, High, ""),
        (ordinary, High, ""),
        (negated("ieee", "0x00000000", "0x80000000"), High, ""),
        (negated("ieee", "0x7fc00000", "0xffc00000"), Medium, ""),
        (constants, Medium, ""),
        (negated(FLUSHING, "0x3f800000", "0xbf800000"), Medium, "a mode that flushes subnormals"),
        (negated("ieee", "0x7fa00000", "0xffa00000"), Medium, "a signalling NaN"),
        (
            rewritten("ieee", "%r = fneg nsz float %x", COPY, [SUBNORMAL; 2]),
            Low,
            "the fast-math flag nsz and a subnormal operand",
        ),
        (
            negated("positive-zero", "0x00000001", SUBNORMAL),
            Low,
            "a mode that flushes subnormals, the rare mode positive-zero and a subnormal operand",
        ),
        (proposal, High, ""),
    ];
    let ranks = in_order.map(|(evidence, severity, needs)| {
        let finding = Finding::derive(&evidence).unwrap();
        assert_eq!((finding.severity, &*in_a_sentence(&finding.preconditions)), (severity, needs));
        finding.rank
    });
    assert!(ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");
}

#[test]
fn a_mode_of_a_type_that_does_not_occur_is_no_precondition() {
    let mode = r#"preserve-sign" "denormal-fp-math-f32"="ieee"#;
    let evidence = rewritten(mode, COPY, "%r = fneg float %x", ["0x7fc00000", "0xffc00000"]);
    let report = file(&evidence, "report.md");
    let reason =
        "medium. It needs no unusual mode, flag or operand, but it only changes a NaN's bits";
    assert!(report.contains(reason), "{report}");
}

#[test]
fn a_report_has_the_operations_own_rule_and_a_title_in_its_numbers() {
    let source = "%r = call float @llvm.ldexp.f32.i8(float %x, i8 -1)";
    let evidence =
        rewritten("ieee", source, "  %r = fmul float %x, 2.0", ["0x3f800000", "0x40000000"]);
    let report = file(&evidence, "report.md");
    assert!(
        report.starts_with("# a: `ldexp(x, -1)` gives 2.0 instead of 0.5 for x = 1.0\n"),
        "{report}"
    );
    assert!(report.contains("#llvm-ldexp-intrinsic) reads its exponent n as signed"), "{report}");
    assert!(report.contains("i8 -1)  ; 0x3f000000 (positive normal, 0.5)"), "{report}");
    assert!(
        report.contains("Look at `%r = fmul float %x, 2.0`") && !report.contains("model"),
        "{report}"
    );
}

#[test]
fn a_lit_test_forbids_what_all_wrong_code_has_and_no_right_code() {
    let checks = |evidence: &Evidence| {
        let test = file(evidence, "test.ll");
        test.lines()
            .filter_map(|line| line.strip_prefix("; CHECK"))
            .skip(1)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let bits = ["0x3f800000", "0x3dcccccd"];
    let mut scaled = rewritten("ieee", COPY, "  %r = fmul float %x, 0x3FB99999A0000000", bits);
    assert_eq!(checks(&scaled), r"-NOT: fmul{{.*}}{{0x3FB99999A0000000|1\.000000e-01}}");
    // Another release is wrong in another way.
    scaled.follow_up.add_written(Written { is_right: false, code: "ret float f0x3DCCCCCD".into() });
    assert!(checks(&scaled).ends_with(r"-NOT: ret{{.*}}{{0x3FB99999A0000000|1\.000000e-01}}"));

    // Without its flag the new instruction would be right, so the flag is what the test looks for.
    let flagged = "  %r = fsub ninf float -0.0, %x";
    let flagged = rewritten("ieee", "%r = fneg float %x", flagged, ["0x7f800000", "poison"]);
    assert_eq!(checks(&flagged), "-NOT: fsub{{.*}}ninf{{.*}} -0.000000e+00");
}

#[test]
fn a_report_stays_within_a_trackers_limit_and_says_what_it_left_out() {
    let mut evidence = rewritten("ieee", COPY, "%r = fneg float %x", ["0x00000000", "0x80000000"]);
    assert!(file(&evidence, "report.md").contains("#!/bin/sh"));
    let padding = "; a comment that a tool wrote\n".repeat(MAX_REPORT_BYTES / 30);
    evidence.stages[0].output =
        Some(Artifact::LlvmIr(padding + &function("ieee", "%r = fneg float %x")));
    let report = file(&evidence, "report.md");
    assert!(
        report.len() <= MAX_REPORT_BYTES && report.contains("too large for this page"),
        "{report}"
    );
}
