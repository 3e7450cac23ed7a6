//! Coverage without an instrumented compiler: what a tool did to a program, seen from outside.

use std::hash::{BuildHasher, Hash};

use canonball_ir::{Classes, Def, Inst, Program, ValueId};
use canonball_oracle::Freedoms;
use foldhash::fast::FixedState;

/// A larger program is several rewrites at once, and nearly always looks new.
const MAX_REWRITE_SIZE: usize = 4;
/// Every feature is remembered, so there may be only so many.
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
    /// The shape of what the tools did. Flags and modes are left out of it, since mutants try those.
    pub fn rewrite(&self) -> Option<u32> {
        rewrite(self.source, self.output?).map(|rewrite| feature(&rewrite))
    }

    /// The classes that each operation met, and each freedom that the results took.
    pub fn encounters(&self) -> Vec<u32> {
        let Self { source, classes, freedoms, .. } = *self;
        let mode = source.formats().next().map(|float| source.environment().of(float));
        let flushes = mode.is_some_and(|mode| mode.flushes());
        let mut features: Vec<_> =
            freedoms.iter().map(|freedom| feature(&(freedom, mode))).collect();
        for (_, inst) in source.insts() {
            let met = inst.args.iter().filter_map(|arg| classes.get(arg.index()));
            let each = met
                .enumerate()
                .flat_map(|(position, met)| met.iter().map(move |class| (position, class)));
            features.extend(each.map(|met| feature(&(inst.op.name(), met, flushes))));
        }
        features
    }
}

/// An operation, and that of each operand that is an instruction.
type Shape = [&'static str; 4];

/// What went and what came. A program in which anything else happens, or nothing happens to some
/// instruction, would spend its mutants on that.
fn rewrite(before: &Program, after: &Program) -> Option<[Vec<Shape>; 2]> {
    let is_constant = |&arg: &ValueId| matches!(before.value(arg).def, Def::Const(_));
    if before.instruction_count() > MAX_REWRITE_SIZE
        || before.insts().any(|(_, inst)| inst.args.iter().all(is_constant))
    {
        return None;
    }
    let (old, new) = (shapes(before), shapes(after));
    let is_kept = |shape: &&Shape| new.contains(shape);
    // One that stays may be what the tool knew something about.
    let is_tight = if new.is_empty() {
        old.len() <= 2
    } else {
        old != new && old.iter().filter(is_kept).count() <= 1
    };
    is_tight.then_some([old, new])
}

fn shapes(program: &Program) -> Vec<Shape> {
    let shape = |(_, inst): (_, &Inst)| {
        let mut shape = [inst.op.name(), "", "", ""];
        for (slot, &arg) in shape[1..].iter_mut().zip(&inst.args) {
            *slot = program.inst(arg).map_or("", |operand| operand.op.name());
        }
        shape[1..].sort_unstable();
        shape
    };
    let mut all: Vec<_> = program.insts().map(shape).collect();
    all.sort_unstable();
    all
}

fn feature(what: &impl Hash) -> u32 {
    (FixedState::default().hash_one(what) % FEATURES) as u32
}
