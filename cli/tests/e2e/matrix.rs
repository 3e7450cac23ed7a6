//! The tables, against behaviour that is known from other tools and by reading the specifications.

use std::{fs, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{
    Campaign, Up, binary, canonball, fuzz, json_lines, seed, string, text, wait_for,
    without_drivers,
};

struct Table {
    cells: Vec<Value>,
    folder: TempDir,
}

impl Table {
    fn of(name: &str, options: &[&str]) -> Self {
        Self::in_folder(tempfile::tempdir().unwrap(), name, options)
    }

    fn in_folder(folder: TempDir, name: &str, options: &[&str]) -> Self {
        Self {
            cells: json_lines(canonball(&["matrix", name]).args(options).current_dir(&folder)).0,
            folder,
        }
    }

    /// `column` is parts of one.
    #[track_caller]
    fn cell(&self, row: &str, column: &[&str]) -> &Value {
        let found = self.cells.iter().find(|cell| {
            cell["row"] == row && column.iter().all(|part| string(&cell["column"]).contains(part))
        });
        found.unwrap_or_else(|| panic!("no {row} in {column:?}"))
    }

    /// The cell's own command must give its verdict too.
    #[track_caller]
    fn says(&self, row: &str, column: &[&str], verdict: &str, words: &str) {
        let cell = self.cell(row, column);
        assert!(cell["verdict"] == verdict && string(&cell["text"]).contains(words), "{cell:#}");
        let command = shlex::split(string(&cell["command"])).unwrap();
        let (lines, _) = json_lines(canonball(&[]).args(&command[1..]).current_dir(&self.folder));
        let is_fileable = ["miscompile", "lost-guarantee"].contains(&verdict);
        assert!(!is_fileable || lines.iter().any(|line| line["verdict"] == verdict), "{lines:#?}");
    }
}

#[test]
fn only_the_class_test_survives_the_round_trip_and_a_users_lowering_is_measured_too() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("mine.ll"),
        "define float @mine(float %x) {\n%r = fdiv float %x, 1.0\nret float %r\n}",
    )
    .unwrap();
    let round_trip = "--route=llc(-O0 -mtriple=spirv64-unknown-unknown) | llvm-spirv(-r) | opt(-passes=instsimplify) | cpu";
    let table = Table::in_folder(
        folder,
        "canonicalize",
        &[round_trip, "--route=opt(-O2) | llc(-O2) | cpu", "--lowering=mine.ll"],
    );
    let lost = "flush weakened by lower and lost in opt; quieting weakened by lower and lost in opt; comparing bits misses flushing; comparing floats misses flushing";
    for lowering in ["mul-one", "add-neg-zero", "mine.ll"] {
        table.says(
            &format!("{lowering}, float, preserve-sign"),
            &["spirv"],
            "lost-guarantee",
            lost,
        );
    }
    table.says("llvm.canonicalize, float, ieee", &["spirv"], "crash", "llc: ");
    table.says(
        "class-select, float, preserve-sign",
        &["llc@22.1.8(-O2)"],
        "agree",
        "flush kept; quieting kept; comparing bits detects flushing; comparing floats misses flushing",
    );
    for (lowering, verdict, flush) in
        [("llvm.canonicalize", "agree", "kept"), ("class-select", "lost-guarantee", "lost")]
    {
        let cell = table.cell(&format!("{lowering}, float, dynamic"), &["llc@22.1.8(-O2)"]);
        let fate = format!("flush where the hardware flushes {flush}");
        assert!(cell["verdict"] == verdict && string(&cell["text"]).contains(&fate), "{cell:#}");
    }
    table.says(
        "mul-one, float, ieee",
        &["llc@22.1.8(-O2)"],
        "lost-guarantee",
        "instructions 0; time ",
    );
    table.says(
        "mul-one, half, preserve-sign",
        &["llc@22.1.8(-O2)"],
        "not-offered",
        "the processor has no such denormal mode",
    );
}

#[test]
fn the_sign_of_a_nan_is_shown_for_each_api() {
    let table = Table::of("sign", &["--route=vulkan@22", "--route=opencl@3"]);
    table.says("sign(a)", &["vulkan", "run time"], "legal", "NaN → 0.0");
    let opencl = string(&table.cell("sign(a)", &["opencl", "folded"])["text"]);
    assert!(opencl.split("required: ").last().unwrap().contains("-0 → -0.0"), "{opencl}");
}

#[test]
fn a_table_is_narrowed_to_the_rows_that_are_named() {
    let options = ["--route=opt(-O2 -mtriple=nvptx64) | model", "--jobs=1", "--row=FABS"];
    let rows = Table::of("nvvm", &options).cells.into_iter().map(|cell| cell["row"].clone());
    assert!(rows.len() > 1 && rows.into_iter().all(|row| string(&row).contains("fabs")));
}

#[test]
fn the_wrong_nvvm_folds_are_in_the_releases_that_have_them() {
    let table = Table::of("nvvm", &[]);
    table.says(
        "i2f.rz",
        &["opt@19"],
        "miscompile",
        "becomes sitofp(x); PTX cvt.rn; meaning lost in opt",
    );
    table.says(
        "f2i.rz",
        &["opt@19"],
        "miscompile",
        "becomes fptosi(x); PTX cvt.rzi; meaning lost in opt",
    );
    table.says("fmin.ftz.f(x, x)", &["opt@22", "preserve-sign"], "miscompile", "becomes x");
    table.says("i2f.rz", &["opt@22"], "agree", "stays; PTX cvt.rz; meaning kept");
    table.says(
        "mul.rn.ftz.f(x, 1.0)",
        &["opt@16", "preserve-sign"],
        "miscompile",
        "becomes x; PTX has no instruction",
    );
    table.says(
        "mul.rn.ftz.f(x, 1.0)",
        &["opt@19", "preserve-sign"],
        "legal",
        "stays; PTX mul.rn.ftz",
    );
}

#[test]
fn a_zero_test_becomes_a_comparison_only_where_nothing_flushes() {
    let table = Table::of("classify", &["--route=opt(-passes=instcombine) | model"]);
    table.says("iszero, scalar, ieee", &[], "agree", "a comparison that flushing changes");
    table.says(
        "iszero, vector, preserve-sign",
        &[],
        "unchanged",
        "nothing that flushing changes; agrees with the scalar form; stays a vector",
    );
    assert!(
        string(&table.cell("all 1,024 masks, scalar, ieee", &[])["text"])
            .starts_with("a comparison that flushing changes: ")
    );
}

#[test]
fn the_class_tests_of_libclc_are_run() {
    // Only the whole table has libclc's rows. Without drivers it lacks its slowest column.
    let folder = tempfile::tempdir().unwrap();
    let mut matrix = canonball(&["matrix", "classify"]);
    let table =
        Table { cells: json_lines(without_drivers(&mut matrix).current_dir(&folder)).0, folder };
    table.says("libclc's isnormal, vector", &["link"], "agree", "uses vector is.fpclass");
    table.says("libclc's isinf, scalar", &["link"], "agree", "right on 512 inputs");
}

#[test]
fn a_mode_that_is_not_declared_is_not_offered() {
    let table = Table::of("minmax", &["--route=vulkan@22"]);
    table.says("min of select, flush", &[], "not-offered", "does not offer");
    assert!(
        string(&table.cell("min of load, no mode", &[])["text"])
            .starts_with("a subnormal is kept; (NaN, 1.0) → ")
    );
}

#[test]
fn amds_compilers_fill_the_cells_that_need_flushing() {
    let table =
        Table::of("minmax", &["--route=radv(polaris10) | model", "--route=radv(navi21) | model"]);
    assert!(table.cells.iter().all(|cell| cell["verdict"] != "not-offered"));
    table.says("min of select, flush", &["polaris10"], "legal", "a subnormal is flushed");
    table.says("min of load, no mode", &["polaris10"], "legal", "a subnormal is kept");
    table.says("min of load, no mode", &["navi21"], "legal", "a subnormal is flushed");
    let table = Table::of("sign", &["--route=radv(navi21) | model"]);
    table.says("float(a > 0) - float(a < 0)", &["run time"], "miscompile", "wrong: NaN → 1.0");
}

fn with_flushless_gpu() -> TempDir {
    let (folder, program) =
        (tempfile::tempdir().unwrap(), binary().with_file_name("examples/flushless_gpu"));
    fs::write(
        folder.path().join("canonball.toml"),
        format!(
            "[stages.gpu]\ncommand = '{}'\ninput = 'spirv'\noutput = 'spirv'",
            program.display()
        ),
    )
    .unwrap();
    folder
}

#[test]
fn the_table_catches_an_analysis_that_trusts_too_much() {
    for trusted in ["nothing", "select", "phi", "load"] {
        let route = format!("gpu({trusted}) | model");
        let table = Table::in_folder(with_flushless_gpu(), "minmax", &["--route", &route]);
        let wrong: Vec<_> = table
            .cells
            .iter()
            .filter(|cell| cell["verdict"] == "miscompile")
            .map(|cell| string(&cell["row"]))
            .collect();
        if trusted == "nothing" {
            assert_eq!(wrong, [""; 0]);
            table.says("min of select, flush", &[], "legal", "a subnormal is flushed");
            continue;
        }
        // A select or a phi of a load is trusted along with the load.
        let is_explained =
            |row: &&str| row.ends_with(", flush") && (row.contains(trusted) || trusted == "load");
        assert!(wrong.iter().all(is_explained), "{wrong:?}");
        for operation in ["min", "max", "clamp"] {
            table.says(
                &format!("{operation} of {trusted}, flush"),
                &[],
                "miscompile",
                "not flushed, and must be",
            );
        }
    }
}

#[test]
#[ignore = "a discovery campaign; ./x test-long"]
fn fuzzing_catches_an_analysis_that_trusts_too_much() {
    let folder = with_flushless_gpu();
    let findings = |trusted| {
        let route = format!("gpu({trusted}) | model");
        Campaign::run(fuzz(&route, 30_000).arg("--focus=select,phi").current_dir(&folder)).findings
    };
    assert_eq!(findings("nothing").first(), None);
    for trusted in ["select", "phi", "load"] {
        let erases =
            |finding: &Value| string(&finding["summary"]).ends_with("erases a required flush");
        assert!(findings(trusted).iter().any(erases), "{trusted}");
    }
}

#[test]
fn campaigns_fill_the_other_two_tables() {
    let portability = Table::of("portability", &["--route=llc(-O2) | cpu"]);
    assert!(
        portability.cells.iter().any(|cell| string(&cell["row"]).contains("NaN")
            && string(&cell["text"]).starts_with("nan-choice")),
        "{:#?}",
        portability.cells
    );
    let support = Table::of("support", &["--route=llvm-spirv@15 | model"]);
    assert_eq!(support.cell("canonicalize", &["llvm-spirv@15"])["verdict"], "unsupported");
}

#[test]
fn a_campaign_sends_what_it_gathers_to_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let route = "--route=llvm-spirv@15 | llvm-spirv@15(-r) | cpu";
    let up = Up::start(Up::command(folder.path()).args([route, "--jobs=1", &seed()]));
    let cell = |table: &str, row: &str| {
        wait_for(table, || {
            let kept = up.site.json(&format!("/api/v1/matrix/{table}?column=llvm-spirv@15"));
            kept["cells"]
                .as_array()?
                .iter()
                .find(|cell| string(&cell["row"]).contains(row))
                .cloned()
        })
    };
    assert_eq!(cell("support", "canonicalize")["verdict"], "unsupported");
    assert_eq!(cell("portability", " of ")["verdict"], "legal");
}

#[test]
fn a_table_is_printed_for_people_and_kept_by_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let up = Up::start(Up::command(folder.path()).args(["--route=model", "--jobs=1"]));
    let print = |options: &[&str]| {
        let mut command: Command = canonball(&[
            "matrix",
            "MinMax",
            "--route=spirv-opt(-O) | vulkan@22",
            "--server",
            &up.site.0,
        ]);
        text(
            &command
                .args(options)
                .current_dir(&folder)
                .env("CLICOLOR_FORCE", "1")
                .env("CANONBALL_TOKEN_FILE", folder.path().join("token"))
                .output()
                .unwrap()
                .stdout,
        )
    };
    assert!(
        print(&[]).contains("min of load, flush             \x1b[2mnot offered"),
        "{}",
        print(&[])
    );
    let markdown = print(&["--markdown"]);
    assert!(
        markdown.contains("| `min of load, flush` | **not offered** `the device does not offer"),
        "{markdown}"
    );
    assert!(markdown.contains("- `min of load, flush`, 1: `canonball check canonball-matrix/minmax-shader-specials-flush.spv"), "{markdown}");
    let kept = |query: &str| {
        up.site.json(&format!("/api/v1/matrix/minmax{query}"))["cells"].as_array().unwrap().len()
    };
    assert_eq!([kept(""), kept("?column=vulkan@22.3.6"), kept("?column=vulkan@26")], [54, 54, 0]);
    assert_eq!(up.site.get("/api/v1/matrix/maxmin").0, 400);
}
