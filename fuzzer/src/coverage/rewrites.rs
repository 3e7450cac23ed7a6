//! Which rewrite fired, told from a program and what the tools made of it.
//!
//! Most changed programs hold something that folds wherever it stands, such as `x * 1.0`, and around it
//! anything at all. Those would each look like a new rewrite. So the search learns which instructions and
//! pairs seldom survive, and puts a change down to the smallest such part.

use canonball_ir::{Flags, Inst, Op, Program, Relations};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::site::{Feature, Site, feature, lanes};

/// A larger program is several rewrites at once.
const MOST_INSTRUCTIONS: usize = 4;
/// Vectors cost more to judge, and mutation makes them again anyway.
const MOST_LANES: usize = 16;
/// A pattern is fragile if it survives less often than once in so many times.
const FRAGILE_ONE_IN: u16 = 5;
/// Past this the statistics start again.
const MOST_PATTERNS: usize = 1 << 16;

type Features = SmallVec<[Feature; 8]>;

/// For each pattern, how often it was in a program that was changed, and how often in the output too.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Survival(HashMap<Feature, (u16, u16)>);

/// An instruction or a pair of them.
#[derive(Clone, Copy)]
struct Pattern {
    /// With predicates and the kinds of operands.
    exact: Feature,
    operations: Feature,
    /// So many sightings show whether it survives. One is enough where a constant is the likely reason.
    enough: u16,
}

fn singles(program: &Program) -> SmallVec<[Pattern; 8]> {
    let single = |site: Site| Pattern {
        exact: feature((site.inst.op, site.operands())),
        operations: feature(site.op()),
        enough: if site.has_a_constant() { 1 } else { 4 },
    };
    Site::all(program).map(single).collect()
}

fn pairs(program: &Program) -> SmallVec<[Pattern; 8]> {
    let pair = |site: Site, child: Site| {
        let operations = feature((site.op(), child.op(), site.shares_with(child)));
        Pattern {
            exact: feature((operations, site.operands(), child.operands())),
            operations,
            enough: 1,
        }
    };
    Site::all(program)
        .flat_map(|site| site.children().map(move |child| pair(site, child)))
        .collect()
}

/// Tools turn a comparison around to put its operands in their order.
fn identity(inst: &Inst) -> (Op, Flags) {
    match inst.op {
        Op::FCmp(relations)
            if relations.contains(Relations::LESS) != relations.contains(Relations::GREATER) =>
        {
            (Op::FCmp((relations - Relations::LESS) | Relations::GREATER), inst.flags)
        }
        op => (op, inst.flags),
    }
}

/// The instructions of `own` for which the `other` has none with the same operation and flags.
fn unmatched<'p>(own: &'p Program, other: &Program) -> SmallVec<[Site<'p>; 8]> {
    let mut others: SmallVec<[_; 8]> = other.insts().map(|(_, inst)| identity(inst)).collect();
    let mut take_match = |site: &Site| {
        others
            .iter()
            .position(|&other| other == identity(site.inst))
            .map(|at| others.swap_remove(at))
    };
    Site::all(own).filter(|site| take_match(site).is_none()).collect()
}

/// The operations that went and came, and the same with the operands of those that went. Where all stayed,
/// it is the pairs that were taken apart.
pub(crate) fn change(before: &Program, after: &Program) -> [Feature; 2] {
    let (gone, added) = (unmatched(before, after), operations(&unmatched(after, before)));
    if gone.is_empty() {
        let (old, new) = (pairs(before), pairs(after));
        let is_gone = |pair: &&Pattern| new.iter().all(|kept| kept.operations != pair.operations);
        return [feature((sorted(old.iter().filter(is_gone).map(|pair| pair.operations)), added));
            2];
    }
    let with_operands = |site: &Site| {
        feature((site.op(), sorted(site.children().map(|child| feature(child.op())))))
    };
    [operations(&gone), sorted(gone.iter().map(with_operands))].map(|gone| feature((gone, &added)))
}

fn operations(sites: &[Site]) -> Features {
    sorted(sites.iter().map(|site| feature(site.op())))
}

fn sorted(features: impl Iterator<Item = Feature>) -> Features {
    let mut features: Features = features.collect();
    features.sort_unstable();
    features
}

/// Whether what the tools do to the program can be put down to one rewrite of floats.
pub(crate) fn is_tight(program: &Program) -> bool {
    let size = program.instruction_count();
    let on_integers =
        Site::all(program).filter(|site| matches!(site.op(), Op::Int(_) | Op::ICmp(_)));
    size <= MOST_INSTRUCTIONS
        && program.text().is_none()
        && lanes(program) <= MOST_LANES
        && 2 * on_integers.count() <= size
        && (size == 1 || !program.has_a_constant_operation())
}

/// Machine code with fewer instructions than its program shows that some were combined or dropped. An infinity or
/// a NaN would absorb any operation.
pub(crate) fn fusion(program: &Program, code_length: usize) -> Option<Feature> {
    let mut constants =
        program.constants().filter_map(|(_, literal)| Some((literal.ty.format()?, literal)));
    let absorbs = constants.any(|(float, literal)| {
        literal.bits().any(|bits| float.magnitude(bits) >= float.infinity())
    });
    let families = Site::all(program).map(|site| feature(site.op().plainer().unwrap_or(site.op())));
    let is_fused = (1..program.instruction_count()).contains(&code_length)
        && program.instruction_count() < MOST_INSTRUCTIONS;
    (is_fused && !absorbs).then(|| feature((sorted(families), code_length)))
}

impl Survival {
    /// `None` if the change is none, or an expansion, or a known one in company. Flags and modes are left out of it,
    /// since mutants try those.
    pub(crate) fn rewrite(&mut self, before: &Program, after: &Program) -> Option<Feature> {
        let size = before.instruction_count();
        if after.instruction_count() > size + 2 || after.computes_as(before) {
            return None;
        }
        let added = || operations(&unmatched(after, before));
        if let Some(single) = self.fragile(&singles(before), &singles(after)) {
            return Some(if size == 1 { feature((single, added())) } else { single });
        }
        if let Some(pair) = self.fragile(&pairs(before), &pairs(after)) {
            return (size == 2).then(|| feature((pair, added())));
        }
        Some(change(before, after)[1])
    }

    /// Counts the `old` patterns, and gives the operations of the first that is gone, as it usually is.
    fn fragile(&mut self, old: &[Pattern], new: &[Pattern]) -> Option<Feature> {
        if self.0.len() > MOST_PATTERNS {
            self.0.clear();
        }
        let mut first = None;
        for pattern in old {
            let has_survived = new.iter().any(|kept| kept.exact == pattern.exact);
            let (sent, survived) = self.0.entry(pattern.exact).or_default();
            if *sent == u16::MAX {
                (*sent, *survived) = (*sent / 2, *survived / 2);
            }
            (*sent, *survived) = (*sent + 1, *survived + u16::from(has_survived));
            let is_fragile = !has_survived
                && *sent >= pattern.enough
                && *survived < sent.div_ceil(FRAGILE_ONE_IN);
            first = first.or(is_fragile.then_some(pattern.operations));
        }
        first
    }
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::read_program;

    use super::*;

    /// Each line may use the one before it as `%_`.
    fn chain(lines: &[&str]) -> Program {
        let line = |(at, line): (usize, &&str)| {
            format!("%v{} = {}\n", at + 1, line.replace("%_", &format!("%v{at}")))
        };
        let body: String = lines.iter().enumerate().map(line).collect();
        read_program(&format!(
            "define float @f0(float %v0, float %y) {{\n{body}ret float %v{}\n}}",
            lines.len()
        ))
        .unwrap()
    }

    #[test]
    fn a_fold_that_always_fires_is_one_feature_in_any_company() {
        let mut survival = Survival::default();
        let features = ["fadd float %_, %y", "fdiv float %y, %_", "fneg float %_"]
            .map(|user| survival.rewrite(&chain(&["fmul float %_, 1.0", user]), &chain(&[user])));
        assert!(features[0].is_some() && features.iter().all(|feature| *feature == features[0]));
    }

    #[test]
    fn pairs_that_fold_differ_and_their_flags_do_not_count() {
        let mut survival = Survival::default();
        let mut hoisted = |operation: &str| {
            let line = format!("{operation} float %_, %y");
            survival
                .rewrite(&chain(&[&line, "fneg float %_"]), &chain(&["fneg float %_", &line]))
                .unwrap()
        };
        assert_ne!(hoisted("fmul"), hoisted("fdiv"));
        assert_eq!(hoisted("fmul"), hoisted("fmul nsz"));
    }

    #[test]
    fn only_shorter_code_is_a_fusion() {
        let negated_product = chain(&["fmul float %_, %y", "fneg float %_"]);
        assert!(fusion(&negated_product, 1).is_some() && fusion(&negated_product, 2).is_none());
    }
}
