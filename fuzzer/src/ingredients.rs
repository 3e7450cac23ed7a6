//! Whether a known bug can be why a program goes wrong, told before the program is reduced.

use std::collections::BTreeSet;

use canonball_ir::{DenormalMode, Flags, Op, Program};
/// What a reduced program has only if its bug needs it.
pub(crate) const NEEDS: [fn(&Program) -> bool; 6] = [
    Program::flushes,
    |program| {
        let mut modes = program.formats().map(|float| program.environment().of(float));
        modes.any(|own| [own.input, own.output].contains(&DenormalMode::PositiveZero))
    },
    |program| program.values().any(|(_, value)| value.ty.is_vector()),
    |program| program.formats().any(|float| float.width() < 32),
    Program::has_a_constant_operation,
    Program::has_loop,
];

/// A program's operations, flags and modes, however they are joined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ingredients {
    operations: BTreeSet<&'static str>,
    flags: Flags,
    needs: [bool; NEEDS.len()],
}

impl Ingredients {
    pub fn of(program: &Program) -> Self {
        let name = |op: Op| op.plainer().unwrap_or(op).name();
        Self {
            operations: program.insts().map(|(_, inst)| name(inst.op)).collect(),
            flags: program.insts().map(|(_, inst)| inst.flags).collect(),
            needs: NEEDS.map(|has| has(program)),
        }
    }

    /// What a program must have to show the bug that `seen` showed, and that it was `reduced` for. Reduction
    /// can also put one operation in another's place, and then there are two answers.
    pub fn of_bug(seen: &Program, reduced: &Program) -> Vec<Self> {
        let (as_seen, needed) = (Self::of(seen), Self::of(reduced));
        // A constant folder that ignores the denormal mode does so for every operation.
        if reduced.flushes() && reduced.params().is_empty() && reduced.text().is_none() {
            return vec![Self { operations: BTreeSet::new(), flags: Flags::empty(), ..needed }];
        }
        let needs = std::array::from_fn(|at| needed.needs[at] && as_seen.needs[at]);
        let replaced = (!as_seen.include(&needed)).then(|| Self {
            flags: needed.flags & as_seen.flags,
            needs,
            ..as_seen
        });
        [needed].into_iter().chain(replaced).collect()
    }

    pub fn include(&self, other: &Self) -> bool {
        self.flags.contains(other.flags)
            && self.needs.iter().zip(other.needs).all(|(&has, needs)| has || !needs)
            && self.operations.is_superset(&other.operations)
    }
}
