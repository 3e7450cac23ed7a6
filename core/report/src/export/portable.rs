//! What lets one test run on every release of LLVM, though they spell some things differently.

use canonball_findings::Invocation;
use canonball_formats::llvm::{self, Syntax};
use itertools::Itertools;

/// A module that a tool parses only if it has the syntax of release 23.
pub(super) const SYNTAX_PROBE: &str = "echo 'declare void @f() denormal_fpenv(ieee)'";

/// Every release takes the old literals, but the newest silently ignores the old spelling of a mode.
pub(super) fn for_trunk(module: &str) -> String {
    let old = Syntax::Before23.respell(module);
    let old = old.as_deref().unwrap_or(module);
    Syntax::From23.respell(old).unwrap_or_else(|| old.to_owned())
}

/// A program for `sed` that gives the modes of those `modules` that `syntax`. `None` if they have none.
pub(super) fn respelling<'m>(
    modules: impl IntoIterator<Item = &'m str>,
    syntax: Syntax,
) -> Option<String> {
    let edit = |[old, new]: [String; 2]| match syntax {
        Syntax::Before23 => format!("s/{new}/{old}/"),
        Syntax::From23 => format!("s/{old}/{new}/"),
    };
    let spellings = modules.into_iter().flat_map(llvm::mode_spellings).unique();
    // One old spelling can be the start of another.
    let edits = spellings.sorted_by_key(|[old, _]| usize::MAX - old.len()).map(edit).join("; ");
    Some(edits).filter(|edits| !edits.is_empty())
}

/// Without the option of `instcombine` that releases before 18 refuse. A reduced program seldom needs it.
pub(super) fn on_any_release(run: &Invocation) -> Invocation {
    let flags = run.flags.iter().map(|flag| flag.replace("<no-verify-fixpoint>", "")).collect();
    Invocation { flags, ..run.clone() }
}
