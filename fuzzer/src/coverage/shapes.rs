//! The small shapes that have been sent to a route. Most bugs need only two or three instructions, so a
//! search prefers the programs whose shapes it has sent least.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use canonball_ir::{Flags, MAX_LANES, Program};
use serde::Serialize;

use super::site::{Feature, Site, feature, lanes};

/// Shapes that collide share a counter.
const COUNTERS: usize = 1 << 20;
/// The counters are halved after so many programs, so that a long campaign still tells rare from common.
const HALF_LIFE: u64 = 1 << 20;

/// A loop's trips are one shape many times over.
const MOST_SITES: usize = 50;

#[derive(Clone, Copy)]
enum Kind {
    Pair,
    Triple,
    Operands,
    Conditions,
}

/// How many different shapes of each kind were sent. Collisions make them a little too low.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ShapeCounts {
    /// An operation on the result of another, and whether the two share an operand.
    pub pairs: u64,
    /// The same for three.
    pub triples: u64,
    /// One operation or a pair, with the class of each constant and each repeated operand.
    pub operands: u64,
    /// One operation or a pair, with its type, flags and denormal mode.
    pub conditions: u64,
}

impl std::ops::AddAssign for ShapeCounts {
    fn add_assign(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.triples += other.triples;
        self.operands += other.operands;
        self.conditions += other.conditions;
    }
}

/// All the threads that fuzz a route share one.
pub(crate) struct SentShapes {
    counters: Box<[AtomicU8]>,
    programs: AtomicU64,
}

impl Default for SentShapes {
    fn default() -> Self {
        let counters = (0..COUNTERS).map(|_| AtomicU8::new(0)).collect();
        Self { counters, programs: AtomicU64::new(0) }
    }
}

impl SentShapes {
    fn counter(&self, shape: Feature) -> &AtomicU8 {
        &self.counters[shape as usize % COUNTERS]
    }

    /// From 0 to 1. It is the mean over the program's shapes, and less for many lanes, since a larger
    /// program costs more and is less likely to reach an optimizer whole.
    pub(crate) fn novelty(&self, program: &Program) -> f32 {
        // One new shape in a tiny program is worth less than several in a small one.
        let (mut sum, mut count, mut has_new_conditions) = (0.0, 2.0, false);
        for_each_shape(program, |kind, shape| {
            let sent = self.counter(shape).load(Relaxed);
            sum += 1.0 / (1.0 + f32::from(sent));
            count += 1.0;
            has_new_conditions |= sent == 0 && matches!(kind, Kind::Conditions);
        });
        // Single instructions are few, so they all go first.
        if has_new_conditions
            && program.instruction_count() == 1
            && !program.carries(Flags::FAST_MATH)
        {
            return 1.0;
        }
        sum / count / (1.0 + lanes(program) as f32 / MAX_LANES as f32)
    }

    /// Adds those that are new to the `counts`.
    pub(crate) fn add(&self, program: &Program, counts: &mut ShapeCounts) {
        for_each_shape(program, |kind, shape| {
            // An update that another thread overwrites is no loss.
            let before = self.counter(shape).load(Relaxed);
            self.counter(shape).store(before.saturating_add(1), Relaxed);
            *match kind {
                Kind::Pair => &mut counts.pairs,
                Kind::Triple => &mut counts.triples,
                Kind::Operands => &mut counts.operands,
                Kind::Conditions => &mut counts.conditions,
            } += u64::from(before == 0);
        });
        if (self.programs.fetch_add(1, Relaxed) + 1).is_multiple_of(HALF_LIFE) {
            for counter in &self.counters {
                counter.store(counter.load(Relaxed).div_ceil(2), Relaxed);
            }
        }
    }
}

fn for_each_shape(program: &Program, mut visit: impl FnMut(Kind, Feature)) {
    // In company an instruction may be folded away, or its result be masked.
    let is_alone = program.instruction_count() == 1;
    for site in Site::all(program).take(MOST_SITES) {
        let ty = program.type_of(site.inst.args[site.inst.args.len() - 1]);
        let mode = ty.format().map(|float| program.environment().of(float).input);
        let flags = |site: Site| site.inst.flags - Flags::REWRITING;
        let (op, setting) = (site.op(), (ty, site.scalar(), mode));
        visit(Kind::Operands, feature((op, site.operands())));
        visit(Kind::Conditions, feature((op, flags(site), setting, is_alone)));
        let mut sibling = None::<Site>;
        for child in site.children() {
            let pair = feature((op, child.op(), site.shares_with(child)));
            visit(Kind::Pair, pair);
            visit(Kind::Operands, feature((pair, site.operands(), child.operands())));
            visit(Kind::Conditions, feature((pair, flags(site), flags(child), setting)));
            let third = child.children().map(|below| (below, true));
            for (third, is_below) in third.chain(sibling.map(|beside| (beside, false))) {
                let sharing = [site, child].map(|other| other.shares_with(third));
                visit(Kind::Triple, feature((pair, third.op(), is_below, sharing)));
            }
            sibling = Some(child);
        }
    }
}
