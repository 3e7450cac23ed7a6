//! The tests in `bugs/`, against `retest`, on every version that can be had.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use canonball_route::Binary;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;

use crate::{
    reproducers::run_lit,
    support::{
        ROOT, announce, canonball, json_lines, newer_tools, reproduce, string, text, write_script,
    },
};

/// What `retest --with` is given. The first eight are LLVM and its translator.
const VERSIONS: [&str; 17] = [
    "14", "15", "16", "19", "20", "21", "22", "23", //
    "2023", "2024", "2026", "12", "16.6", "30", "26", "3.1", "7",
];

/// Lit has no time limit of its own, and some of the bugs are hangs.
fn within_limits(tool: &Path) -> String {
    format!("ulimit -v 8000000; exec timeout 10 '{}' \"$@\"", tool.display())
}

/// The variables that make a script use the builds of the `route`, as `doctor` lists them.
fn variables(route: &str, doctor: &[Value]) -> Vec<(String, PathBuf)> {
    let steps = route.split(" | ").filter_map(|step| step.split('(').next()?.split_once('@'));
    let mut variables = Vec::new();
    for (tool, version) in steps {
        let prefix = |name: &str| newer_tools().join(name);
        match (tool, version.split('.').next().unwrap()) {
            ("vulkan", "26") => {
                let manifest = prefix("mesa-lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json");
                variables.push(("VK_ICD_FILENAMES".into(), manifest));
            }
            ("opencl", "7") => {
                variables.push(("OCL_ICD_VENDORS".into(), prefix("pocl-cpu/etc/OpenCL/vendors")));
                variables.push((
                    "PATH".into(),
                    format!("{}:/usr/bin", prefix("pocl-cpu/bin").display()).into(),
                ));
            }
            ("vulkan" | "opencl", _) => {}
            (_, major) => {
                let helper = (tool == "llvm-spirv").then_some(("llvm-as", major));
                variables.extend([(tool, version)].into_iter().chain(helper).map(
                    |(tool, version)| {
                        let name = if tool == "glslang" { "glslangValidator" } else { tool };
                        (Binary::from(name.to_owned()).variable(), path_of(tool, version, doctor))
                    },
                ));
            }
        }
    }
    variables.into_iter().chain([("DEVICE".into(), PathBuf::new())]).collect()
}

fn path_of(tool: &str, version: &str, doctor: &[Value]) -> PathBuf {
    let builds = doctor
        .iter()
        .filter(|line| line["name"] == tool)
        .filter_map(|line| line["installed"].as_array());
    let build = builds.flatten().find(|build| string(&build["version"]).starts_with(version));
    string(&build.unwrap_or_else(|| panic!("there is no {tool} {version}"))["path"]).into()
}

#[test]
#[ignore = "needs every release, LLVM 23 too; ./x test-newer"]
fn each_script_and_lit_test_fails_exactly_where_its_bug_does_with_newer_tools() {
    let toolchains = env::join_paths([newer_tools(), newer_tools().join("newest")]).unwrap();
    let run = |arguments: &[&str]| {
        json_lines(canonball(arguments).env("CANONBALL_TOOLCHAINS", &toolchains)).0
    };
    let (bugs, doctor) = (format!("{ROOT}/bugs"), run(&["doctor"]));
    let (mut disagreements, mut counts, mut seen) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    for (at, version) in VERSIONS.into_iter().enumerate() {
        let mut retests = run(&["retest", &bugs, "--with", version]);
        retests.retain(|retest| {
            // A newer RADV needs its own C library, so `./x bugs` tries those scripts.
            ["failing", "good"].contains(&string(&retest["status"]))
                && !string(&retest["route"]).starts_with("radv")
                && seen.insert((retest["reproducer"].to_string(), retest["route"].to_string()))
        });
        let folder = |retest: &Value| PathBuf::from(string(&retest["reproducer"]));
        let name = |retest: &Value| folder(retest).file_name().unwrap().display().to_string();
        let mut note = |retest: &Value, test: &'static str, passes: Option<bool>, log: &str| {
            let fails = retest["status"] == "failing";
            *counts.entry((test, fails, passes)).or_insert(0) += 1;
            if passes == Some(fails) {
                disagreements.push(format!(
                    "{}'s {test} on {}: {log:.1000}",
                    name(retest),
                    retest["route"]
                ));
            }
        };

        let script = |retest: &Value| {
            let variables = variables(string(&retest["route"]), &doctor);
            reproduce(
                &folder(retest),
                &variables.iter().map(|(name, value)| (&**name, &**value)).collect_vec(),
            )
        };
        for (retest, output) in
            retests.iter().zip(retests.par_iter().map(script).collect::<Vec<_>>())
        {
            let passes =
                output.status.code().filter(|&status| status != 125).map(|status| status == 0);
            note(retest, "script", passes, &text(&output.stdout));
        }

        retests.retain(|retest| at < 8 && folder(retest).join("test.ll").exists());
        if retests.is_empty() {
            continue;
        }
        let suite = tempfile::tempdir().unwrap();
        for tool in ["opt", "llc"] {
            write_script(
                &suite.path().join("bin").join(tool),
                &within_limits(&path_of(tool, version, &doctor)),
            );
        }
        for retest in &retests {
            symlink(folder(retest).join("test.ll"), suite.path().join(name(retest) + ".ll"))
                .unwrap();
        }
        let (results, _) = run_lit(suite.path(), &suite.path().join("bin"));
        let results = BTreeMap::from_iter(results);
        retests
            .iter()
            .for_each(|retest| note(retest, "lit test", Some(results[&name(retest)]), ""));
    }

    for ((test, fails, passes), count) in &counts {
        let finding = if *fails { "fails" } else { "is fixed" };
        let result = passes.map_or("cannot tell", |passes| if passes { "passes" } else { "fails" });
        announce(&format!("Where the bug {finding}, the {test} {result}: {count}"));
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    let on_23 = seen.iter().filter(|(_, route)| route.contains("@23."));
    assert!(on_23.count() > fs::read_dir(bugs).unwrap().count() / 2);
    assert!(
        counts[&("script", true, Some(false))]
            > 20 * counts.get(&("script", true, None)).unwrap_or(&0)
    );
}
