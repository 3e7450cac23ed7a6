//! What a wrong rewrite took and gave.

use canonball_ir::{Flags, Inst, MathOp, Op, Program};
use itertools::Itertools;

use super::names::{Mode, list, operation, twinned};
use crate::change::Change;

/// The guarantee is left out: one wrong rewrite breaks different ones on different inputs.
pub(super) fn wrong_rewrite(change: &Change, before: &Program, mode: Mode) -> String {
    let Change { old, new, kept, reflagged } = change;
    if before.params().is_empty() && new.is_empty() && !old.is_empty() {
        return format!("folds {}{}", list(old, operation), mode.phrase());
    }
    if mode == Mode::PositiveZero {
        return "moves a sign across a flush to positive zero".into();
    }
    // What a fold moves something across, it moves it across whichever of the four that is.
    let is_arithmetic = |inst: &&Inst| {
        use MathOp::*;
        matches!(inst.op, Op::Math(FAdd | FSub | FMul | FDiv)) && !inst.flags.contains(Flags::NVVM)
    };
    let crosses = !old.iter().all(is_arithmetic)
        && old.iter().any(is_arithmetic)
        && new.iter().any(is_arithmetic);
    let family = |inst: &Inst| {
        if crosses && is_arithmetic(&inst) { "arithmetic".into() } else { twinned(inst) }
    };
    // Which twin comes out depends on a predicate or a constant.
    let plainer =
        |inst: &Inst| family(&Inst { op: inst.op.plainer().unwrap_or(inst.op), ..inst.clone() });
    // Two folds of one pattern differ in whose flags they take as leave.
    let flagged = old
        .iter()
        .chain(kept)
        .copied()
        .filter(|inst| inst.flags.intersects(Flags::FAST_MATH))
        .collect_vec();
    let condition = match mode {
        Mode::Plain if !flagged.is_empty() => {
            format!(" with fast-math flags on {}", list(&flagged, family))
        }
        _ => mode.phrase().into(),
    };
    match (&old[..], &new[..]) {
        ([], _) => {
            let gainers = reflagged.iter().map(|&(inst, _)| inst).collect_vec();
            let subjects = list(if gainers.is_empty() { kept } else { &gainers }, twinned);
            format!("changes the flags of {subjects}{}", mode.phrase())
        }
        // A fold of one instruction gives now one thing and now another, as its constants have it.
        ([only], _) if kept.is_empty() || !new.is_empty() => {
            format!("rewrites {}{}", operation(only), mode.phrase())
        }
        _ => format!("rewrites {} to {}{condition}", list(old, family), list(new, plainer)),
    }
}
