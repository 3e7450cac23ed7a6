//! Coverage without an instrumented compiler: what a tool did to a program, seen from outside.

use std::hash::{BuildHasher, Hash};

use canonball_ir::{Classes, Flags, Program};
use canonball_oracle::Freedoms;
use foldhash::fast::FixedState;

/// A larger difference is several rewrites at once, and nearly always looks new.
const MAX_REWRITE_SIZE: usize = 4;
/// LibAFL remembers every feature, so there may be only so many.
const FEATURES: u64 = 1 << 18;

/// What is known of one program that was run.
pub struct Behaviour<'a> {
    pub source: &'a Program,
    /// What the tools made of it, if that can be read.
    pub output: Option<&'a Program>,
    /// That each value of the source had, on any input.
    pub classes: &'a [Classes],
    pub freedoms: Freedoms,
}

impl Behaviour<'_> {
    /// The rewrite's shape, the classes that each operation met, and each freedom that the results
    /// took; all under the program's denormal mode.
    pub fn features(&self) -> Vec<u32> {
        let Self { source, output, classes, freedoms } = *self;
        let mode = source.formats().next().map(|float| source.environment().of(float));
        let flushes = mode.is_some_and(|mode| mode.flushes());
        let mut features: Vec<_> =
            freedoms.iter().map(|freedom| feature(&(freedom, mode))).collect();
        for (_, inst) in source.insts() {
            let met = inst.args.iter().filter_map(|arg| classes.get(arg.index()));
            features.extend(met.enumerate().map(|met| feature(&(inst.op.name(), met, flushes))));
        }
        let rewrite = output.and_then(|output| rewrite(source, output));
        features.extend(rewrite.map(|rewrite| feature(&(rewrite, flushes))));
        features
    }
}

type Operations = Vec<(&'static str, Flags)>;

/// What went and what came, if that is little.
fn rewrite(before: &Program, after: &Program) -> Option<[Operations; 2]> {
    let (mut removed, mut added) = (operations(before), Vec::new());
    for operation in operations(after) {
        match removed.iter().position(|&old| old == operation) {
            Some(kept) => drop(removed.remove(kept)),
            None => added.push(operation),
        }
    }
    (removed.len() + added.len() <= MAX_REWRITE_SIZE).then_some([removed, added])
}

fn operations(program: &Program) -> Operations {
    let mut all: Vec<_> = program.insts().map(|(_, inst)| (inst.op.name(), inst.flags)).collect();
    all.sort_unstable();
    all
}

fn feature(what: &impl Hash) -> u32 {
    (FixedState::default().hash_one(what) % FEATURES) as u32
}
