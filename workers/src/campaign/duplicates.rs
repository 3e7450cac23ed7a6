//! Chooses the divergences that are worth reducing. One bug can show in a twentieth of all
//! programs, and reducing costs as much as a thousand of them.
//!
//! A divergence that matches no known finding is always reduced. The others are sampled, because a second bug
//! can hide among the same operations. Those least like what has been reduced go first.
//! All routes share one filter, so that none reduces what another has found in the same tool.

use canonball_findings::{Diagnosis, Fault};
use canonball_fuzzer::Ingredients;
use canonball_route::{FlagKind, Route, Step, Tool};
use foldhash::HashMap;

/// Sampling gets one unit of effort for so many that went into the search, and for one more each
/// time that it finds nothing new.
const SEARCH_PER_SAMPLING: u64 = 4;
const MOST_IN_VAIN: u64 = 25;
/// For one kind. Past this the oldest is forgotten, which only costs its reduction again.
const MOST_KNOWN: usize = 512;
const MOST_FINGERPRINTS: usize = 4096;

/// A fault, with the tool that is to blame in place of its position on a route. Like a signature, it does not
/// tell a target's processors apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ToolFault {
    culprit: Step,
    fault: Fault,
    /// Each route reduces a failure for itself, to learn what to withhold.
    route: Option<Route>,
}

impl ToolFault {
    pub(super) fn of(usual: &Route, drawn: &Route, diagnosis: &Diagnosis) -> Self {
        let (step, mut fault) = (drawn.step(diagnosis.culprit.step), diagnosis.fault());
        let (Fault::WrongBits { culprit: position, .. } | Fault::Failure { step: position, .. }) =
            &mut fault;
        *position = 0;
        let culprit = step.keeping(|flag| match flag.kind() {
            FlagKind::Environment => true,
            FlagKind::Triple => step.tool == Tool::Llc,
            kind => kind.identifies_stage(),
        });
        Self { culprit, fault, route: diagnosis.failure().map(|_| usual.clone()) }
    }
}

#[derive(Default)]
pub(super) struct DuplicateFilter {
    known: HashMap<ToolFault, Reductions>,
    /// The effort that sampling may still spend.
    credit: i64,
    /// The rounds of sampling since one found something.
    in_vain: u64,
}

#[derive(Default)]
struct Reductions {
    /// Each with the number of divergences that it explained, and that were reduced all the same.
    bugs: Vec<(Ingredients, u32)>,
    /// How many divergences with each fingerprint were reduced.
    reductions: HashMap<u32, u32>,
}

impl DuplicateFilter {
    pub(super) fn learn(&mut self, kind: ToolFault, bug: Ingredients) {
        let bugs = &mut self.known.entry(kind).or_default().bugs;
        if !bugs.iter().any(|(known, _)| bug.include(known)) {
            bugs.push((bug, 0));
            bugs.drain(..bugs.len().saturating_sub(MOST_KNOWN));
        }
    }

    /// Reduction only takes ingredients away, so a program that lacks one of a bug's shows another bug.
    pub(super) fn explains(&self, kind: &ToolFault, program: &Ingredients) -> bool {
        self.known
            .get(kind)
            .is_some_and(|known| known.bugs.iter().any(|(bug, _)| program.include(bug)))
    }

    pub(super) fn count_reduction(
        &mut self,
        kind: &ToolFault,
        program: &Ingredients,
        fingerprints: [u32; 2],
    ) {
        let Reductions { bugs, reductions } = self.known.entry(kind.clone()).or_default();
        bugs.iter_mut()
            .filter(|(bug, _)| program.include(bug))
            .for_each(|(_, samples)| *samples += 1);
        if reductions.len() > MOST_FINGERPRINTS {
            reductions.clear();
        }
        fingerprints.into_iter().for_each(|one| *reductions.entry(one).or_default() += 1);
    }

    /// It grows with the logarithm of how often the like was reduced, and weighs like a number of instructions.
    pub(super) fn familiarity(
        &self,
        kind: &ToolFault,
        program: &Ingredients,
        fingerprints: [u32; 2],
    ) -> usize {
        let Some(Reductions { bugs, reductions }) = self.known.get(kind) else { return 0 };
        let of_its_bugs =
            bugs.iter().filter(|(bug, _)| program.include(bug)).map(|bug| bug.1).max();
        let counts = fingerprints.map(|one| reductions.get(&one).copied());
        let counts = counts.into_iter().chain([of_its_bugs]).flatten();
        counts.map(|count| 4 * (count + 1).ilog2() as usize).sum()
    }

    /// Credit is not saved up, or a quiet hour would be followed by minutes of nothing but reduction.
    pub(super) fn earn(&mut self, search_effort: u64) {
        self.credit =
            self.credit.min(0) + (search_effort / (SEARCH_PER_SAMPLING + self.in_vain)) as i64;
    }

    pub(super) const fn has_credit(&self) -> bool {
        self.credit > 0
    }

    pub(super) fn spend(&mut self, effort: u64, found_something: bool) {
        self.credit -= effort as i64;
        self.in_vain = if found_something { 0 } else { MOST_IN_VAIN.min(self.in_vain + 1) };
    }
}

#[cfg(test)]
mod tests {
    use canonball_findings::{Failure, FailureKind};
    use canonball_formats::llvm::read_program;
    use canonball_ir::Program;
    use canonball_oracle::{Guarantee, Verdict};

    use super::*;

    fn program([first, second]: [&str; 2]) -> Program {
        let body = format!("%a = {first} float %x, %x\n%r = {second} float %a, %x");
        read_program(&format!("define float @f0(float %x) {{ {body}\n ret float %r }}")).unwrap()
    }

    fn kind() -> ToolFault {
        let fault = Fault::WrongBits {
            verdict: Verdict::Miscompile,
            culprit: 0,
            dropped_mode: false,
            guarantee: Guarantee::Value,
            is_drivers: false,
        };
        ToolFault { culprit: Step::new(Tool::Opt, &[]), fault, route: None }
    }

    #[test]
    fn a_bug_explains_what_has_its_ingredients_or_those_that_it_was_seen_with() {
        let mut filter = DuplicateFilter::default();
        for bug in Ingredients::of_bug(
            &program(["fadd nsz nnan", "fdiv"]),
            &program(["fadd nsz", "fmul"]),
            false,
        ) {
            filter.learn(kind(), bug);
        }
        let explains =
            |operations| filter.explains(&kind(), &Ingredients::of(&program(operations)));
        assert!(explains(["fadd nsz", "fmul ninf"]) && explains(["fadd nsz", "fdiv"]));
        assert!(!explains(["fadd", "fmul"]) && !explains(["fadd nsz", "frem"]));
        // The same operations in another order, and the same flag on another of them.
        assert!(!explains(["fmul", "fadd nsz"]) && !explains(["fadd", "fmul nsz"]));
    }

    #[test]
    fn each_route_reduces_a_failure_for_itself() {
        let hang = Diagnosis::of_failure(Vec::new(), 0, Failure::timeout(), None);
        let [a, b] =
            ["opt(-O2) | model", "opt(-O2) | cpu"].map(|text| text.parse::<Route>().unwrap());
        let [on_a, on_b] = [a, b].map(|route| ToolFault::of(&route, &route, &hang));
        assert!(on_a != on_b && on_a.culprit == on_b.culprit);
        assert!(matches!(on_a.fault, Fault::Failure { kind: FailureKind::Timeout, .. }));
    }

    #[test]
    fn sampling_pays_its_debt_first_and_earns_less_while_it_finds_nothing() {
        let credit_after = |found_something| {
            let mut filter = DuplicateFilter::default();
            filter.spend(1000, found_something);
            filter.earn(1000);
            assert!(!filter.has_credit());
            filter.earn(4000);
            filter.has_credit()
        };
        assert!(credit_after(true) && !credit_after(false));
    }
}
