//! The code that one build of a tool wrote for a program. To compare the builds that are right with those
//! that are wrong shows which instruction is at fault.

use std::sync::LazyLock;

use canonball_formats::Format;
use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    pub is_right: bool,
    /// As [`instructions`] gives them.
    pub code: String,
}

/// The instructions, labels and constants of a `listing`, one a line. That of machine code is its assembly.
pub fn instructions(listing: &str, format: Format) -> String {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(;|//|(^|\s)[#@] ).*").expect("a valid pattern"));
    const DATA: [&str; 7] = [".byte", ".short", ".hword", ".long", ".word", ".quad", ".xword"];
    let is_code = |line: &&str| {
        let (first, is_indented) =
            (line.split_whitespace().next().unwrap_or("."), line.starts_with(['\t', ' ']));
        match format {
            Format::LlvmIr => first == "define" || is_indented && first != ".",
            Format::Amdgpu => {
                line.starts_with('\t') && !first.starts_with('.') && first.contains('_')
            }
            Format::Spirv => line.contains("Op") && !["OpName", "OpSource"].contains(&first),
            _ if first.ends_with(':') => !first.starts_with(".Lfunc_"),
            _ => is_indented && (!first.starts_with('.') || DATA.contains(&first)),
        }
    };
    let uncommented = listing.lines().map(|line| COMMENT.splitn(line, 2).next().unwrap_or(line));
    uncommented.filter(is_code).map(|line| line.split_whitespace().join(" ")).join("\n")
}
