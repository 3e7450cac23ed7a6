//! Whoever ships the binary should owe its crates' authors no more than their notices.

use std::process::Command;

use spdx::{Expression, ParseMode};

use crate::support::{ROOT, text};

const PERMISSIVE: [&str; 12] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Zlib",
];

#[test]
fn every_crate_in_the_binary_has_a_permissive_licence() {
    let mut tree = Command::new(env!("CARGO"));
    tree.args([
        "tree",
        "--frozen",
        "--package=canonball",
        "--edges=normal",
        "--prefix=none",
        "--format={l}|{p}",
    ]);
    let output = tree.current_dir(ROOT).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let is_permissive = |line: &&str| {
        Expression::parse_mode(line.split('|').next().unwrap(), ParseMode::LAX).is_ok_and(
            |licence| {
                licence.evaluate(|term| {
                    term.license.id().is_some_and(|id| PERMISSIVE.contains(&id.name))
                })
            },
        )
    };
    let crates = text(&output.stdout);
    let (permissive, others): (Vec<_>, Vec<_>) = crates.lines().partition(is_permissive);
    assert!(!permissive.is_empty() && others.is_empty(), "{others:#?}");
}
