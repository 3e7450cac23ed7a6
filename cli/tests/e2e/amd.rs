//! AMD's two compilers, whose assembly the model runs. No card is involved.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use canonball_amdgpu::Listing;
use canonball_findings::read_program;
use itertools::iproduct;
use serde_json::Value;

use crate::{
    files::{Folder, run},
    reproducers::Reduced,
    support::{Campaign, ROOT, fuzz, json_lines, newer_tools, reproduce, string, text},
};

const PROCESSORS: [&str; 6] = ["gfx803", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1200"];
const FAMILIES: [&str; 4] = ["polaris10", "vega10", "navi21", "navi31"];
pub(crate) const UNFLUSHED_CLAMP: &str = "amd/radv-gfx8-fclamp-no-flush.spvasm";
const SYSTEM_MANIFESTS: &str = "/usr/share/vulkan/icd.d";

fn llc(flags: &str, processor: &str) -> String {
    format!("llc({flags} -mtriple=amdgcn-amd-amdhsa -mcpu={processor}) | model")
}

/// The compilers have bugs, but a model that was wrong about a common instruction would show more.
fn assert_is_read_back(command: &mut Command) {
    let campaign = Campaign::run(command.arg("--search-only"));
    let compiled = campaign.count("/programs") - campaign.count("/verdicts/crash");
    let judged = campaign.permitted() + campaign.count("/verdicts/miscompile");
    assert!(
        judged * 100 >= compiled * 97
            && campaign.permitted() * 100 >= judged * 93
            && campaign.count("/verdicts/agree") * 4 >= judged,
        "{command:?}: {}",
        campaign.summary
    );
}

#[test]
fn generated_programs_are_read_back_and_agree_with_the_oracle() {
    let oldest = llc("-O0", "gfx803").replace("llc", "llc@14");
    for route in [oldest, llc("-O3", "gfx1100"), "radv(navi21) | model".into()] {
        assert_is_read_back(&mut fuzz(&route, 500));
    }
}

#[test]
#[ignore = "a campaign on each generation; ./x test-long"]
fn they_are_on_every_generation() {
    for (flags, processor) in iproduct!(["-O0", "-O3", "-global-isel"], PROCESSORS) {
        assert_is_read_back(&mut fuzz(&llc(flags, processor), 2000));
    }
    for family in FAMILIES {
        assert_is_read_back(&mut fuzz(&format!("radv({family}) | model"), 2000));
    }
}

#[test]
#[ignore = "needs Mesa 25; ./x test-newer"]
fn mesa_25_is_read_back_with_newer_tools() {
    for family in FAMILIES {
        let route = format!("radv@25({family}) | model");
        assert_is_read_back(fuzz(&route, 2000).env("CANONBALL_TOOLCHAINS", newer_tools()));
    }
}

#[test]
#[ignore = "a discovery campaign; ./x test-long"]
fn fuzzing_finds_a_canonicalize_that_llc_22_erases() {
    let findings = Campaign::run(&mut fuzz(&llc("-O2", "gfx90a"), 100_000)).findings;
    let erases = |finding: &Value| {
        string(&finding["program"]).contains("llvm.canonicalize")
            && ["canonical-flush", "canonical-quiet"]
                .contains(&string(&finding["witness"]["guarantee"]))
    };
    assert!(findings.iter().any(erases) && findings.len() > 5, "{findings:#?}");
}

/// `llc` states the MODE register only for kernels.
#[test]
fn a_function_is_run_in_the_mode_that_llc_gives_a_kernel() {
    let modes = ["ieee,ieee", "preserve-sign,ieee", "ieee,preserve-sign", "positive-zero"];
    for (others, single) in modes.into_iter().zip(modes.into_iter().cycle().skip(1)) {
        let attributes =
            format!(r#""denormal-fp-math"="{others}" "denormal-fp-math-f32"="{single}""#);
        let function = format!("define float @f0(float %x) {attributes} {{ ret float %x }}");
        let kernel = format!("define amdgpu_kernel void @k() {attributes} {{ ret void }}");
        let folder = Folder::new();
        let source = folder.file("f.ll", format!("{function}\n{kernel}"));
        let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a"];
        let assembly = fs::read_to_string(folder.made("f.s", "llc-22", &flags, &source)).unwrap();
        let field = |(name, shift)| {
            let rest = assembly.split_once(&format!(".amdhsa_{name} ")).unwrap().1;
            rest[..1].parse::<u32>().unwrap() << shift
        };
        let stated = [
            ("float_denorm_mode_32", 4),
            ("float_denorm_mode_16_64", 6),
            ("dx10_clamp", 8),
            ("ieee_mode", 9),
        ];
        let listing = Listing::read(&assembly);
        let launches = listing.launches("f0", 0, &read_program(&function).unwrap()).unwrap();
        let mode = listing.shown("f0", 0, &launches[0]).unwrap().mode;
        assert_eq!(mode, stated.map(field).iter().sum::<u32>(), "{attributes}");
    }
}

#[test]
fn what_the_model_cannot_run_is_no_agreement() {
    let folder = Folder::new();
    let without_ieee = folder.file(
        "f.ll",
        "define float @f(float %x) \"amdgpu-ieee\"=\"false\" {\n%r = fadd float %x, %x\nret float %r\n}",
    );
    let mut check = run("check", &without_ieee, &["--route", &llc("-O2", "gfx90a")]);
    let (lines, status) = json_lines(&mut check);
    assert!(lines[0]["verdict"] == "unjudged" && status != Some(0), "{lines:#?}");
    for (route, cause) in
        [(llc("-O2", "gfx700"), "gfx8 to gfx12"), ("radv(navi99) | model".into(), "navi99")]
    {
        let output = run("check", &without_ieee, &["--route", &route]).output().unwrap();
        assert!(text(&output.stderr).contains(cause), "{}", text(&output.stderr));
    }
}

#[test]
fn an_erased_canonicalize_comes_with_its_assembly_and_its_tests() {
    let route = "llc@16(-mtriple=amdgcn-amd-amdhsa) | model";
    let reduced = Reduced::case("amd/amdgpu-canonicalize-dropped.ll", route);
    assert_eq!(reduced.finding["history"][0]["fixed_in"], "19.1.7");
    let report = reduced.export("markdown");
    assert!(report.contains("No card was involved") && report.contains("s_setpc_b64"), "{report}");
    assert!(!reduced.passes_lit(16) && reduced.passes_lit(22));
    let script = |llc: &str| reproduce(&reduced.folder, &[("LLC", Path::new(llc))]).status.code();
    assert_eq!((script("llc-16"), script("llc-22")), (Some(1), Some(0)));
    assert_eq!(reduced.retest("22"), ("good".into(), 0));
}

/// The manifest that Debian installs for a driver of Mesa's.
fn manifest(driver: &str) -> PathBuf {
    Path::new(SYSTEM_MANIFESTS).join(format!("{driver}_icd.{}.json", std::env::consts::ARCH))
}

#[test]
fn a_bug_of_radv_comes_with_its_nir_and_can_be_tried_on_a_developers_build() {
    let reduced = Reduced::case(UNFLUSHED_CLAMP, "spirv-opt(-O) | radv(polaris10) | model");
    assert_eq!(reduced.finding["blame"], "radv@22.3.6(polaris10)");
    let report = reduced.export("markdown");
    assert!(report.contains(" = fsat ") && report.contains("v_med3_f32"), "{report}");
    let output = reproduce(&reduced.folder, &[]);
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    // The script of another version does not fall back on this one.
    let script = reduced.folder.join("reproduce.sh");
    fs::write(&script, fs::read_to_string(&script).unwrap().replace("=22.3.6", "=25.0.7")).unwrap();
    assert_eq!(reproduce(&reduced.folder, &[]).status.code(), Some(125));
    assert_eq!(reduced.retest(manifest("radeon").to_str().unwrap()), ("failing".into(), 1));

    let folder = Folder::new();
    folder.configure(&format!("builds.mine = '{}'", manifest("radeon").display()));
    let mut against_itself = fuzz("radv@mine(polaris10) | model", 300);
    against_itself
        .arg("--baseline=22.3")
        .arg("--seed-corpus")
        .arg(format!("{ROOT}/cli/tests/cases/{UNFLUSHED_CLAMP}"));
    let same = Campaign::run(against_itself.current_dir(&folder.0));
    assert!(
        same.count("/skipped/the baseline does not get it right either") > 0,
        "{}",
        same.summary
    );
    assert_eq!((same.status, same.findings), (Some(0), vec![]));
}

#[test]
#[ignore = "needs Mesa 25 and 26; ./x test-newer"]
fn later_releases_have_mended_it_with_or_without_the_shim_with_newer_tools() {
    let reduced = Reduced::case(UNFLUSHED_CLAMP, "radv@22(polaris10) | model");
    for prefix in ["radv", "newest/unstable"] {
        let prefix = newer_tools().join(prefix);
        assert_eq!(reduced.retest(prefix.to_str().unwrap()), ("good".into(), 0));
    }
}

#[test]
#[ignore = "needs Mesa 26; ./x test-newer"]
fn the_code_of_radv_for_gfx12_is_read_back_with_newer_tools() {
    let prefix = newer_tools().join("newest/unstable");
    assert_is_read_back(fuzz("radv@26(gfx1201) | model", 400).env("CANONBALL_TOOLCHAINS", prefix));
}

/// The stand-in gives lavapipe's results with RADV's assembly. They mostly agree, but lavapipe never flushes.
#[test]
fn a_card_that_differs_from_the_model_shows_a_fault_of_the_model() {
    let folder = Folder::new();
    let prefix = folder.0.path().join("card");
    for part in ["lib", "share/vulkan/icd.d"] {
        fs::create_dir_all(prefix.join(part)).unwrap();
    }
    fs::copy(manifest("lvp"), prefix.join("share/vulkan/icd.d/card.json")).unwrap();
    let compile = |name, source: &Path, flags: &[&str]| {
        folder.made(
            name,
            "cc",
            &[&["-Wall", "-Werror"], flags].concat(),
            &Path::new(ROOT).join(source),
        )
    };
    let template =
        |name| fs::read_to_string(format!("{ROOT}/core/report/templates/{name}")).unwrap();
    let program = template("radv.c").replace("{% include \"driver.c\" %}", &template("driver.c"));
    let radv = compile(
        "radv",
        &folder.file("radv.c", program),
        &["-Wl,--no-as-needed", "-l:libvulkan.so.1"],
    );
    let loader = format!("/usr/lib/{}-linux-gnu/libvulkan.so.1", std::env::consts::ARCH);
    let names = [format!("-DREAL_LOADER={loader:?}"), format!("-DRADV_PROGRAM={radv:?}")];
    let flags = ["-shared", "-fPIC", &names[0], &names[1]];
    compile("card/lib/libvulkan.so.1", Path::new("cli/tests/radv_card/loader.c"), &flags);

    let mut command = fuzz("vulkan(device=Stand-in)", 100);
    let campaign = Campaign::run(command.arg("--search-only").env("CANONBALL_TOOLCHAINS", &prefix));
    let (checks, faults) = (campaign.count("/model_checks"), campaign.count("/model_faults"));
    assert!(checks > 1000 && faults > 0 && faults * 4 < checks, "{}", campaign.summary);
    let notes = campaign.summary["notes"].as_array().unwrap();
    let is_the_models = |note: &Value| {
        note["kind"] == "model-fault" && string(&note["detail"]).contains("the card gives")
    };
    assert!(notes.iter().any(is_the_models), "{notes:#?}");
}
