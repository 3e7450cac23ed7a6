//! Coverage without an instrumented compiler: what a tool did to a program, seen from outside.

use std::hash::{BuildHasher, Hash};

use canonball_ir::{Flags, Program};
use canonball_oracle::Freedoms;
use foldhash::fast::FixedState;

/// A larger difference is several rewrites at once, and nearly always looks new.
const MAX_REWRITE_SIZE: usize = 4;

/// Features of one run: the shape of the rewrite from `before` to `after`, and each freedom that
/// its results took, under the program's denormal modes.
pub fn rewrite_coverage(before: &Program, after: Option<&Program>, taken: Freedoms) -> Vec<u64> {
    let modes: Vec<_> = before.formats().map(|float| before.environment().of(float)).collect();
    let mut features: Vec<_> =
        taken.iter().map(|freedom| feature(&(freedom, modes.first()))).collect();
    if let Some(after) = after.filter(|&after| after != before) {
        let (mut removed, mut added) = (operations(before), Vec::new());
        for operation in operations(after) {
            match removed.iter().position(|&old| old == operation) {
                Some(kept) => drop(removed.remove(kept)),
                None => added.push(operation),
            }
        }
        if removed.len() + added.len() <= MAX_REWRITE_SIZE {
            features.push(feature(&(removed, added, modes.iter().any(|mode| mode.flushes()))));
        }
    }
    features
}

fn operations(program: &Program) -> Vec<(&'static str, Flags)> {
    let mut all: Vec<_> = program.insts().map(|(_, inst)| (inst.op.name(), inst.flags)).collect();
    all.sort_unstable();
    all
}

fn feature(what: &impl Hash) -> u64 {
    FixedState::default().hash_one(what)
}
