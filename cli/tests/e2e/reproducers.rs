//! From a user's file to a test that a maintainer can run: `reduce`, `retest` and `export`, and each
//! export's real consumer.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use base64::prelude::{BASE64_URL_SAFE, Engine};
use canonball_findings::{SIGNATURE_VERSION, Signature};
use canonball_inspect::Reproducer;
use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::files::Folder;
use crate::support::{
    Campaign, ROOT, canonball, json_lines, reproduce, string, text, write_script,
};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

pub(crate) struct Reduced {
    pub(crate) finding: Value,
    pub(crate) folder: PathBuf,
    out: TempDir,
}

impl Reduced {
    fn of(file: &Path, route: &str) -> Self {
        let out = tempfile::tempdir().unwrap();
        let mut command = canonball(&["reduce", "--json", "--route", route, "--out"]);
        let Campaign { status, mut findings, .. } =
            Campaign::run(command.arg(out.path()).arg(file));
        assert_eq!(status, Some(1));
        let finding = findings.remove(0);
        Self { folder: string(&finding["reproducer"]).into(), finding, out }
    }

    pub(crate) fn case(name: &str, route: &str) -> Self {
        Self::of(&Path::new(CASES).join(name), route)
    }

    pub(crate) fn export(&self, format: &str) -> String {
        let output = canonball(&["export", "--format", format]).arg(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        text(&output.stdout)
    }

    /// What it says, and its exit status.
    pub(crate) fn retest(&self, build: &str) -> (String, i32) {
        let (lines, status) = json_lines(canonball(&["retest", "--with", build]).arg(&self.folder));
        (string(&lines[0]["status"]).to_owned(), status.unwrap())
    }

    pub(crate) fn passes_lit(&self, release: u32) -> bool {
        let suite = self.out.path().join("suite");
        let exported = canonball(&["export", "--format=lit", "--out"])
            .args([&suite, &self.folder])
            .output()
            .unwrap();
        assert!(exported.status.success(), "{}", text(&exported.stderr));
        passes_lit(&suite, release)
    }
}

/// Whether LLVM's own test runner passes the one test in the `suite`, with the tools of that release.
pub(crate) fn passes_lit(suite: &Path, release: u32) -> bool {
    let (results, log) = run_lit(suite, Path::new(&format!("/usr/lib/llvm-{release}/bin")));
    let [(_, passes)] = results[..] else { panic!("{log}") };
    // A failure must be the check's, and not that of a tool that refuses the file.
    assert!(passes || log.contains("error: CHECK"), "{log}");
    passes
}

/// The name of each test in the `suite`, whether it passes with the `tools` of that folder, and the log.
pub(crate) fn run_lit(suite: &Path, tools: &Path) -> (Vec<(String, bool)>, String) {
    let configuration = format!(
        "import lit.formats\nconfig.name = 'canonball'\nconfig.suffixes = ['.ll']\n\
             config.test_format = lit.formats.ShTest()\n\
             config.environment['PATH'] = '{}:/usr/lib/llvm-22/bin:/usr/bin'\n",
        tools.display()
    );
    fs::write(suite.join("lit.cfg"), configuration).unwrap();
    let log = text(&Command::new("lit-22").arg("-v").arg(suite).output().unwrap().stdout);
    assert!(!log.contains("UNRESOLVED"), "{log}");
    let result = |line: &str| {
        let (word, rest) = line.split_once(": canonball :: ")?;
        Some((rest.split_once(".ll ")?.0.to_owned(), word == "PASS"))
    };
    (log.lines().filter_map(result).collect(), log)
}

#[test]
fn a_buried_bug_is_reduced_to_its_pass_and_dated() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("big.ll");
    let noise: String =
        (0..30).map(|n| format!("%n{} = fdiv <2 x double> %n{n}, %w\n", n + 1)).collect();
    let module = format!(
        "define <2 x double> @big(<2 x double> %x, <2 x double> %n0, <2 x double> %w) {{\n{noise}\
         %a = call <2 x double> @llvm.fabs.v2f64(<2 x double> %x)\n%q = fdiv <2 x double> %a, %n30\n\
         %c = fcmp olt <2 x double> %x, zeroinitializer\n%m = fsub <2 x double> zeroinitializer, %x\n\
         %k = fcmp ole <2 x double> %x, zeroinitializer\n%s = select <2 x i1> %k, <2 x double> %m, <2 x double> %x\n\
         %r = select <2 x i1> %c, <2 x double> %q, <2 x double> %s\nret <2 x double> %r\n}}\n\
         declare <2 x double> @llvm.fabs.v2f64(<2 x double>)\n"
    );
    fs::write(&file, module).unwrap();
    let Reduced { finding, .. } = Reduced::of(&file, "opt@16(-O2) | opt@16(-passes=gvn) | model");
    assert_eq!(finding["route"], "opt@16.0.6(-passes=instcombine) | model");
    assert_eq!(finding["instructions"], 3, "{finding:#}");
    assert!(string(&finding["rewrite"]["after"]).contains("call float @llvm.fabs.f32(float %x)"));

    // The same bug, found in another shape and on another version, is the same finding.
    let other =
        Reduced::case("select-fsub-to-fabs-nan.ll", "opt@19(-passes=instcombine) | model").finding;
    assert_eq!(
        (&other["signature"], &other["program"]),
        (&finding["signature"], &finding["program"])
    );
    let history = &finding["history"][0];
    assert_eq!((&history["last_good"], &history["first_bad"]), (&json!(null), &json!("14.0.6")));
    assert_eq!(history["fixed_in"], "22.1.8");
}

#[test]
fn the_lit_test_the_script_and_retest_agree_on_where_it_is_fixed() {
    let reduced =
        Reduced::case("select-fsub-to-fabs-nan.ll", "opt@19(-passes=instcombine) | model");
    assert!(!reduced.passes_lit(19) && reduced.passes_lit(22));
    let script = |opt: &str| reproduce(&reduced.folder, &[("OPT", Path::new(opt))]).status.code();
    assert_eq!((script("opt-19"), script("opt-22")), (Some(1), Some(0)));
    assert_eq!(reduced.retest("19"), ("failing".into(), 1));
    assert_eq!(reduced.retest("/usr/lib/llvm-22"), ("good".into(), 0));

    // A script takes no other version than its own unless it is told to.
    let only_22 = reduced.out.path().join("only-22");
    write_script(&only_22.join("opt"), "exec /usr/bin/opt-22 \"$@\"");
    write_script(&only_22.join("opt-19"), "exec /usr/bin/opt-22 \"$@\"");
    let path = PathBuf::from(format!("{}:/usr/bin", only_22.display()));
    let misled = reproduce(&reduced.folder, &[("PATH", &path)]);
    assert!(misled.status.code() == Some(125) && text(&misled.stderr).contains("set OPT"));
    let shown = reproduce(&reduced.folder, &[]);
    assert!(text(&shown.stderr).contains("19.1.7") && text(&shown.stdout).contains("@llvm.fabs"));

    // A planted fault: to write other code is not to be right.
    let other = reduced.out.path().join("other/opt");
    write_script(
        &other,
        "case $1 in *instcombine*) echo 'define float @f0(float %x) { ret float 7.0 }' | opt-22 -S -o 1-opt.ll;; *) exec opt-22 \"$@\";; esac",
    );
    assert_eq!(reproduce(&reduced.folder, &[("OPT", &other)]).status.code(), Some(125));

    // A planted fault: a build that dies on the reproducer has not fixed it.
    let dying = reduced.out.path().join("build/bin/opt");
    write_script(
        &dying,
        "grep -qs 'select i1 %v.*float %v' 0-*.ll && kill -SEGV $$; exec opt-22 \"$@\"",
    );
    assert_eq!(reduced.retest(dying.to_str().unwrap()), ("changed".into(), 125));

    let pair = reduced.out.path().join("pair.ll");
    fs::write(&pair, reduced.export("alive2")).unwrap();
    assert!(
        Command::new("opt-22")
            .args(["-passes=verify", "-disable-output"])
            .arg(&pair)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(json_lines(canonball(&["check"]).arg(&pair)).0[0]["verdict"], "miscompile");

    let link = reduced.export("link");
    let state = BASE64_URL_SAFE
        .decode(link.trim().strip_prefix("https://godbolt.org/clientstate/").unwrap());
    let session = &serde_json::from_slice::<Value>(&state.unwrap()).unwrap()["sessions"][0];
    assert!(string(&session["compilers"][0]["options"]).contains("-passes=instcombine"));
    assert_eq!(session["source"], fs::read_to_string(reduced.folder.join("0-source.ll")).unwrap());

    let report = reduced.export("markdown");
    assert!(
        ["fails in `14.0.6`", "is right in `22.1.8`", "## The rule", "a fuzzer"]
            .iter()
            .all(|part| report.contains(part)),
        "{report}"
    );
}

#[test]
fn a_script_takes_a_fix_that_keeps_every_instruction() {
    let folder = Folder::new();
    let drop_the_flag =
        "opt-22 \"$@\" || exit; case $* in *1-opt.ll) sed -i 's/ nsz//' 1-opt.ll;; esac";
    folder.build("mended", "opt", None, drop_the_flag);
    let bug = Path::new(ROOT).join("bugs/minmax-shared-op-keeps-nsz");
    let script = |opt: &Path| reproduce(&bug, &[("OPT", opt)]).status.code();
    assert_eq!(script(Path::new("opt-22")), Some(1));
    assert_eq!(script(&folder.0.path().join("mended/bin/opt")), Some(0));
}

#[test]
fn a_version_that_lacks_the_operation_is_not_good() {
    let reduced =
        Reduced::case("ldexp-fold-i64-exponent.ll", "opt@22(-passes=instsimplify) | model");
    let history = &reduced.finding["history"][0];
    assert_eq!((&history["last_good"], &history["first_bad"]), (&json!(null), &json!("19.1.7")));
    assert_eq!(history["attempts"][2]["status"], "not-applicable");
    assert_eq!(reduced.retest("16"), ("not-applicable".into(), 125));
}

#[test]
fn a_code_generators_bug_has_a_lit_test_too() {
    let reduced = Reduced::case(
        "aarch64-vec-sitofp-double-rounding.ll",
        "llc@19(-mtriple=aarch64-linux-gnu) | cpu",
    );
    assert!(!reduced.passes_lit(19) && reduced.passes_lit(22));
    assert!(fs::read_to_string(reduced.folder.join("listing.txt")).unwrap().contains("fcvtn"));
}

#[test]
fn spirv_assembly_runs_its_own_commands() {
    let reduced = Reduced::case("spvopt-quantize-subnormal.spvasm", "spirv-opt@2023(-O) | model");
    assert!(reduced.finding["culprit"]["pass"].is_string(), "{:#}", reduced.finding);
    let (folder, assembly) = (tempfile::tempdir().unwrap(), reduced.export("spvasm"));
    fs::write(folder.path().join("test.spvasm"), &assembly).unwrap();
    for line in assembly.lines().filter_map(|line| line.strip_prefix("; $ ")) {
        assert!(
            Command::new("sh").args(["-c", line]).current_dir(&folder).status().unwrap().success(),
            "{line}"
        );
    }
    let wrong = canonball(&["eval"]).arg(folder.path().join("1-spirv-opt.spv")).output().unwrap();
    assert!(text(&wrong.stdout).contains(string(&reduced.finding["witness"]["observed"]["bits"])));

    let refusal = canonball(&["export", "--format=lit"]).arg(&reduced.folder).output().unwrap();
    assert!(refusal.status.code() == Some(2) && text(&refusal.stderr).contains("for opt or llc"));
}

#[test]
fn export_says_where_a_test_disagrees_with_the_finding() {
    let folder = Folder::new();
    // A planted fault: this build is wrong on a file, as Canonball runs it, and right on a pipe, as lit does.
    let script = "case $* in *.ll*) exec opt-19 \"$@\";; *--version*) exec opt-19 \"$@\";; *) exec opt-22 \"$@\";; esac";
    folder.build("moody", "opt", None, script);
    let reduced =
        Reduced::case("select-fsub-to-fabs-nan.ll", "opt@19(-passes=instcombine) | model");
    let export = |more: &[&str]| {
        let mut command = canonball(&["export", "--format=lit"]);
        let output =
            command.args(more).arg(&reduced.folder).current_dir(&folder.0).output().unwrap();
        (output.status.code(), text(&output.stderr))
    };
    let (status, said) = export(&[]);
    assert!(
        status == Some(2) && said.contains("test.ll passes on opt@19.1.7+moody, unlike"),
        "{said}"
    );
    assert_eq!(export(&["--unchecked"]), (Some(0), String::new()));
}

#[test]
fn the_witness_has_the_fewest_preconditions() {
    let mut command =
        canonball(&["reduce", "--route=llvm-spirv | model", "--input=nan,0x80000001"]);
    let finding = json_lines(command.arg(format!("{CASES}/translator-maximum-nan.ll"))).0.remove(0);
    assert_eq!(
        json!([finding["severity"], finding["preconditions"]]),
        json!(["high", []]),
        "{finding:#}"
    );

    // The same rewrite is wrong without the mode, though it then breaks another rule.
    let folder = Folder::new();
    let text = r#"define float @f(float %x) "denormal-fp-math"="preserve-sign" {
        %n = fsub float -0.0, %x
        %r = call float @llvm.copysign.f32(float %x, float %n)
        ret float %r
    }"#;
    let mut command =
        canonball(&["reduce", "--route=opt@22(-passes=instsimplify) | model", "--input=0x1"]);
    let finding = json_lines(command.arg(folder.file("f.ll", text))).0.remove(0);
    assert_eq!(finding["preconditions"], json!([]), "{finding:#}");
}

/// No package has the runner, so this holds the script to the grammar in its manual.
#[test]
fn a_drivers_bug_has_a_vkrunner_script_that_compares_integers() {
    let reduced = Reduced::case("lavapipe-select-zero-sign.spvasm", "vulkan@22(device=llvmpipe)");
    assert!(
        reduced.finding["driver_part"].is_string() && reduced.finding["runs"] == 5,
        "{:#}",
        reduced.finding
    );
    let script = reduced.export("vkrunner");
    let (shader, test) =
        script.split_once("[compute shader spirv]\n").unwrap().1.split_once("[test]\n").unwrap();
    let file = reduced.out.path().join("shader.spvasm");
    fs::write(&file, shader).unwrap();
    assert!(
        Command::new("spirv-as").arg(&file).args(["-o", "/dev/null"]).status().unwrap().success()
    );
    let is_number = |word: &&str| u64::from_str_radix(word.trim_start_matches("0x"), 16).is_ok();
    for line in test.lines() {
        let numbers = match &line.split(' ').collect::<Vec<_>>()[..] {
            ["ssbo", binding, "subdata", "uint64_t", rest @ ..] => [&[*binding], rest].concat(),
            ["ssbo" | "compute", rest @ ..] => rest.to_vec(),
            [
                "probe",
                "ssbo",
                "uint" | "uint16_t" | "uint64_t",
                binding,
                offset,
                "==" | "!=" | ">=" | "<=",
                bits,
            ] => {
                vec![*binding, *offset, *bits]
            }
            _ => panic!("{line}"),
        };
        assert!(numbers.iter().all(is_number), "{line}");
    }
    assert!(reduced.export("markdown").starts_with("# Mesa lavapipe: "));
    let source = string(&reduced.finding["source"]);
    assert!(
        source.contains("SignedZeroInfNanPreserve 32") && source.contains("OpSelect"),
        "{source}"
    );
    assert!(test.lines().last().unwrap().starts_with("probe"));
}

#[test]
fn an_innocent_file_and_a_folder_without_reproducers_say_so() {
    let legal = Path::new(CASES).join("legal-fmul-one-keeps-snan.ll");
    let output = canonball(&["reduce", "--route=opt(-O2) | model"]).arg(legal).output().unwrap();
    assert!(output.status.success() && text(&output.stderr).contains("nothing forbidden"));
    let output = canonball(&["retest", CASES]).output().unwrap();
    assert!(
        output.status.code() == Some(125)
            && text(&output.stderr).contains("holds no evidence.json")
    );
}

#[test]
fn faults_that_need_the_same_mode_are_separate_findings_and_so_are_two_folds() {
    let folder = tempfile::tempdir().unwrap();
    let signature = |version: u32, mode: &str, body: &str| {
        let file = folder.path().join("case.ll");
        let declarations = "declare float @llvm.canonicalize.f32(float)";
        fs::write(&file, format!("define float @f(float %x, float %y) \"denormal-fp-math\"=\"{mode}\" {{\n{body}\nret float %r\n}}\n{declarations}")).unwrap();
        Reduced::of(&file, &format!("opt@{version}(-passes=instcombine) | model")).finding["signature"].take()
    };
    let under_positive_zero = [
        "%v = call float @llvm.canonicalize.f32(float %x)\n%r = fadd float %v, 0.0",
        "%v = fmul float %x, %y\n%r = fneg float %v",
    ];
    let [first, second] = under_positive_zero.map(|body| signature(22, "positive-zero", body));
    assert!(
        first != second && [first, second].iter().all(|own| string(own).contains("flushing to +0"))
    );
    let folds = [
        "%c = fcmp nsz une float %x, %y\n%r = select i1 %c, float %x, float %y",
        "%c = fcmp olt float %x, 0x7FF0000000000000\n%r = select nnan nsz i1 %c, float %x, float 0x7FF0000000000000",
    ];
    assert_ne!(signature(16, "ieee", folds[0]), signature(16, "ieee", folds[1]));
}

#[test]
fn one_wrong_translation_is_one_finding_whatever_it_breaks() {
    let [outright, exposed] = ["1.0,nan", "0.0,-0.0"].map(|input| {
        let mut command = canonball(&["reduce", "--route=llvm-spirv | opencl", "--input", input]);
        json_lines(command.arg(format!("{CASES}/translator-maximum-nan.ll"))).0.remove(0)
    });
    assert_ne!(outright["verdict"], exposed["verdict"]);
    assert_eq!(outright["signature"], exposed["signature"]);
}

#[test]
fn llc_does_not_answer_for_the_c_library_in_a_flushing_mode() {
    let folder = tempfile::tempdir().unwrap();
    let frexp = r#"define float @f(float %x) "denormal-fp-math"="preserve-sign" {
        %p = call { float, i32 } @llvm.frexp.f32.i32(float %x)
        %r = extractvalue { float, i32 } %p, 0
        ret float %r
    }"#;
    fs::write(folder.path().join("frexp.ll"), frexp).unwrap();
    let mut command = canonball(&["check", "frexp.ll", "--input=0x3", "--route=llc@22 | cpu"]);
    let (lines, status) = json_lines(command.current_dir(&folder));
    assert_eq!((string(&lines[0]["verdict"]), status), ("unjudged", Some(2)));
    assert!(string(&lines[0]["rule"]).contains("C's library"), "{lines:?}");
}

#[test]
fn a_brief_has_the_root_cause_and_no_file_that_needs_another() {
    let reduced =
        Reduced::case("select-fsub-to-fabs-nan.ll", "opt@19(-passes=instcombine) | model");
    let (folder, name) = (Folder::new(), reduced.folder.file_name().unwrap().display());
    let export = |causes: String| {
        let mut command = canonball(&["export", "--format=brief", "--unchecked", "--causes"]);
        command.arg(folder.file("causes.toml", causes)).arg("--out").arg(folder.0.path());
        command.arg(&reduced.folder).output().unwrap()
    };
    for (causes, problem) in [
        ("[other]\ncause = 'Another bug.'".to_owned(), "has no table [0001-miscompile]"),
        (format!("[{name}]\ncause = ''\nlink = ''"), "unknown field `link`"),
    ] {
        let refused = export(causes);
        assert!(text(&refused.stderr).contains(problem), "{}", text(&refused.stderr));
        assert_eq!(refused.status.code(), Some(2));
    }

    let written = export(format!(
        "\u{feff}credit = 'A guess.'\r\n[{name}]\r\ncause = 'It is no `fabs`.'\r\nupstream = 'llvm#1'"
    ));
    let brief = PathBuf::from(text(&written.stdout).trim());
    let report = fs::read_to_string(brief.join("report.md")).unwrap();
    assert!(
        report.contains("**Cause.** It is no `fabs`. A guess.\n\n**Upstream.** llvm#1\n"),
        "{report}"
    );
    let files = fs::read_dir(&brief).unwrap().map(|file| file.unwrap().file_name()).sorted();
    assert_eq!(files.collect_vec(), ["evidence.json", "report.md", "reproduce.sh", "test.ll"]);
    assert_eq!(reproduce(&brief, &[]).status.code(), Some(1));
}

/// Stored findings are regrouped only when the version rises, so a signature must not change without that.
#[test]
fn each_known_bug_has_the_signature_of_its_snapshot_and_only_two_share_one() {
    let bugs = Path::new(ROOT).join("bugs");
    let line = |reproducer: anyhow::Result<Reproducer>| {
        let Reproducer { path, case, .. } = reproducer.unwrap();
        (path.file_name().unwrap().display().to_string(), Signature::of(&case))
    };
    let all =
        Reproducer::all(std::slice::from_ref(&bugs)).unwrap().into_iter().map(line).collect_vec();
    // Two mistakes in one expansion of `is.fpclass` cannot be told apart from outside.
    let shared = all.iter().duplicates_by(|(_, signature)| signature).map(|(name, _)| name);
    assert_eq!(shared.collect_vec(), ["translator-fpclass-subnormal-offset"]);

    let lines = all.iter().map(|(name, signature)| format!("{name}: {signature}\n")).join("");
    let (now, copy) = (
        format!("Version {SIGNATURE_VERSION}\n{lines}"),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("signatures.txt"),
    );
    fs::write(&copy, &now).unwrap();
    assert!(
        now == fs::read_to_string(bugs.join("signatures.txt")).unwrap(),
        "compare bugs/signatures.txt with {copy:?}. If an old line changed, raise SIGNATURE_VERSION; then copy it"
    );
}

#[test]
fn a_known_bug_is_not_applicable_without_its_release() {
    let bug = Path::new(ROOT).join("bugs/zero-over-x-forgets-zero-divisor");
    let (retests, status) = json_lines(canonball(&["retest"]).arg(bug));
    assert_eq!((string(&retests[0]["status"]), status), ("not-applicable", Some(125)));
    assert!(string(&retests[0]["detail"]).contains("it needs opt"), "{retests:#?}");
}

#[test]
#[ignore = "runs every reproducer in bugs/; ./x test-long"]
fn each_known_bug_shows_again_unless_its_release_is_not_installed() {
    let bugs = Path::new(ROOT).join("bugs");
    let index = fs::read_to_string(bugs.join("README.md")).unwrap();
    let (retests, _) = json_lines(canonball(&["retest"]).arg(&bugs));
    assert_eq!(retests.len(), index.matches("/report.md)").count());
    for retest in &retests {
        assert!(["failing", "not-applicable"].contains(&string(&retest["status"])), "{retest}");
    }
    let failing = retests.iter().filter(|retest| retest["status"] == "failing");
    assert!(failing.count() > retests.len() / 2);
}

#[test]
fn wrong_bits_that_no_stage_can_be_blamed_for_are_shrunk_until_one_can() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/buried-frexp.spvasm");
    let run = |verb| {
        let route = "--route=spirv-cross | glslang | vulkan(device=llvmpipe)";
        json_lines(&mut canonball(&[verb, file, "--function=f", "--input=1e-45,1000", route]))
            .0
            .remove(0)
    };
    assert!(string(&run("check")["rule"]).contains("too many results"));
    assert_eq!(run("reduce")["signature"], "vulkan(device=llvmpipe): frexp -> breaks value");
}
