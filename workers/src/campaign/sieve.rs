//! Chooses the divergences that are worth minimizing. One bug can show in a twentieth of all
//! programs, and minimizing costs as much as a thousand of them.

use std::collections::BTreeSet;

use canonball_fuzzer::ingredients;
use canonball_ir::Program;
use foldhash::HashMap;

use crate::trial::{Fault, Sighting};

/// Of one fault in one batch. What they reduce to usually explains the rest.
const MOST_PER_BATCH: usize = 2;

#[derive(Default)]
pub(super) struct Sieve(HashMap<Fault, History>);

#[derive(Default)]
struct History {
    /// The ingredients of each reduced program.
    reduced: Vec<BTreeSet<&'static str>>,
    explained: u64,
}

impl Sieve {
    pub(super) fn learn(&mut self, fault: &Fault, reduced: &Program) {
        let (known, ingredients) =
            (&mut self.0.entry(fault.clone()).or_default().reduced, ingredients(reduced));
        if !known.contains(&ingredients) {
            known.push(ingredients);
        }
    }

    /// The smallest that no reduced program could be part of. Of the others, ever fewer still go
    /// through, since a second bug can hide among the same operations.
    pub(super) fn choose(
        &mut self,
        mut seen: Vec<(Program, Sighting)>,
    ) -> Vec<(Program, Sighting)> {
        let mut chosen: Vec<(Program, Sighting)> = Vec::new();
        seen.sort_by_key(|(program, _)| program.instruction_count());
        for (program, sighting) in seen {
            let history = self.0.entry(sighting.fault.clone()).or_default();
            let ingredients = ingredients(&program);
            let is_wanted = if history.reduced.iter().any(|known| known.is_subset(&ingredients)) {
                history.explained += 1;
                history.explained >= 8 && history.explained.is_power_of_two()
            } else {
                chosen.iter().filter(|(_, other)| other.fault == sighting.fault).count()
                    < MOST_PER_BATCH
            };
            if is_wanted {
                chosen.push((program, sighting));
            }
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use canonball_findings::Symptom;
    use canonball_formats::llvm::read_program;

    use super::*;
    use crate::shell::FailureKind;

    #[test]
    fn a_known_bug_is_sampled_and_a_new_one_goes_through() {
        let program = |ops: [&str; 2]| {
            let body = format!("%a = {} float %x, %x\n%r = {} float %a, %x", ops[0], ops[1]);
            read_program(&format!("define float @f0(float %x) {{ {body}\n ret float %r }}"))
                .unwrap()
        };
        let fault = Fault::Failed { step: 0, kind: FailureKind::Timeout, gist: String::new() };
        let sighting =
            Sighting { fault: fault.clone(), input: vec![], symptom: Symptom::Timeout { step: 0 } };
        let mut sieve = Sieve::default();
        sieve.learn(&fault, &program(["fmul", "fmul"]));
        let mut chosen =
            |program: Program| sieve.choose(vec![(program, sighting.clone()); 100]).len();

        assert_eq!(chosen(program(["fadd", "fmul"])), [8, 16, 32, 64].len());
        assert_eq!(chosen(program(["fadd", "fadd"])), MOST_PER_BATCH);
    }
}
