//! Chooses the divergences that are worth reducing. One bug can show in a twentieth of all
//! programs, and reducing costs as much as a thousand of them.
//!
//! A divergence that matches no known finding is always reduced. The others share a small part of the
//! effort, because a second bug can hide among the same operations. Those least like a known finding go first.

use canonball_findings::Fault;
use canonball_fuzzer::{Likeness, likeness};
use canonball_ir::Program;
use foldhash::HashMap;
use itertools::Itertools;

/// Of one fault in one round. What they reduce to usually explains the rest.
const MOST_UNEXPLAINED: usize = 4;
const MOST_SAMPLED: usize = 8;
/// Sampling gets one unit of effort for so many that went into the search, and for one more each
/// time that it finds nothing new.
const SEARCH_PER_SAMPLING: u64 = 5;
const MOST_IN_VAIN: u64 = 25;
/// For one fault. Past this the oldest is forgotten, which only costs its reduction again.
const MOST_KNOWN: usize = 512;

#[derive(Default)]
pub(super) struct DuplicateFilter {
    known: HashMap<Fault, Vec<KnownProgram>>,
    /// The effort that sampling may still spend.
    credit: i64,
    /// The rounds of sampling since one found something.
    in_vain: u64,
}

struct KnownProgram {
    reduced: Program,
    /// How many programs like it have been sampled.
    samples: u32,
}

impl DuplicateFilter {
    pub(super) fn learn(&mut self, fault: &Fault, reduced: &Program) {
        let known = self.known.entry(fault.clone()).or_default();
        if known.iter().all(|known| known.reduced != *reduced) {
            known.push(KnownProgram { reduced: reduced.clone(), samples: 0 });
            known.drain(..known.len().saturating_sub(MOST_KNOWN));
        }
    }

    /// Credit is not saved up, or a quiet hour would be followed by minutes of nothing but reduction.
    pub(super) fn earn(&mut self, search_effort: u64) {
        self.credit =
            self.credit.min(0) + (search_effort / (SEARCH_PER_SAMPLING + self.in_vain)) as i64;
    }

    pub(super) fn spend(&mut self, effort: u64, found_something: bool) {
        self.credit -= effort as i64;
        self.in_vain = if found_something {
            0
        } else {
            (self.in_vain + u64::from(effort > 0)).min(MOST_IN_VAIN)
        };
    }

    /// The known program that `program` is most like, and its position.
    fn nearest(&self, fault: &Fault, program: &Program) -> Option<(Likeness, usize)> {
        let known = self.known.get(fault)?.iter().map(|known| likeness(program, &known.reduced));
        let mut related = known.zip(0..).filter(|&(likeness, _)| likeness != Likeness::Unrelated);
        let first = related.next()?;
        Some(if first.0 == Likeness::Contains {
            first
        } else {
            related.find(|other| other.0 == Likeness::Contains).unwrap_or(first)
        })
    }

    pub(super) fn explains(&self, (fault, program): &(Fault, &Program)) -> bool {
        self.nearest(fault, program).is_some()
    }

    /// The positions of the smallest that nothing known explains.
    pub(super) fn unexplained(&self, seen: &[(Fault, &Program)]) -> Vec<usize> {
        let mut chosen: Vec<usize> = Vec::new();
        for at in (0..seen.len()).sorted_by_key(|&at| seen[at].1.instruction_count()) {
            let (fault, program) = &seen[at];
            let rivals = chosen
                .iter()
                .map(|&other| &seen[other])
                .filter(|other| other.0 == *fault)
                .collect_vec();
            let is_unlike =
                |&&(_, other): &&(_, &Program)| likeness(program, other) == Likeness::Unrelated;
            if rivals.len() < MOST_UNEXPLAINED
                && rivals.iter().all(is_unlike)
                && !self.explains(&seen[at])
            {
                chosen.push(at);
            }
        }
        chosen
    }

    /// The positions of some that look like known findings, while there is credit.
    pub(super) fn sample(&mut self, seen: &[(Fault, &Program)]) -> Vec<usize> {
        if self.credit <= 0 {
            return Vec::new();
        }
        let mut rest = (0..seen.len())
            .filter_map(|at| Some((at, self.nearest(&seen[at].0, seen[at].1)?)))
            .collect_vec();
        let mut chosen = Vec::new();
        while chosen.len() < MOST_SAMPLED {
            // A small program has the least room for the known bug beside another.
            let staleness = |&(at, (likeness, known)): &(usize, (Likeness, usize))| {
                let samples = self.known[&seen[at].0][known].samples;
                seen[at].1.instruction_count() as u32
                    + 2 * (samples + 1).ilog2()
                    + 6 * u32::from(likeness == Likeness::Contains)
            };
            let Some(best) = rest.iter().map(staleness).position_min() else { break };
            let (at, (_, known)) = rest.swap_remove(best);
            self.known.entry(seen[at].0.clone()).or_default()[known].samples += 1;
            chosen.push(at);
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use canonball_findings::FailureKind;
    use canonball_formats::llvm::read_program;

    use super::*;

    fn program([first, second]: [&str; 2]) -> Program {
        let body = format!("%a = {first} float %x, %x\n%r = {second} float %a, %x");
        read_program(&format!("define float @f0(float %x) {{ {body}\n ret float %r }}")).unwrap()
    }

    #[test]
    fn a_new_bug_goes_through_and_one_among_known_operations_is_sampled_first() {
        let fault = Fault::Failure { step: 0, kind: FailureKind::Timeout, gist: String::new() };
        let [known, rejoined, new] =
            [["fadd", "fmul"], ["fmul", "fadd"], ["frem", "fadd"]].map(program);
        let seen = [[&known; 50].as_slice(), &[&rejoined], &[&new; 50]]
            .concat()
            .into_iter()
            .map(|program| (fault.clone(), program))
            .collect_vec();
        let mut filter = DuplicateFilter::default();
        filter.learn(&fault, &known);

        assert_eq!(filter.unexplained(&seen), [51]);
        assert!(filter.sample(&seen).is_empty());
        filter.earn(1000);
        let sampled = filter.sample(&seen);
        assert_eq!((sampled[0], sampled.len()), (50, MOST_SAMPLED));
        filter.spend(1000, false);
        filter.earn(1000);
        assert!(filter.sample(&seen).is_empty(), "the debt is paid first");
    }
}
