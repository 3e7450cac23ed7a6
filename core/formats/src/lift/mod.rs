//! From a [`Draft`] to a [`Program`], for every format: calls are inlined, loops are unrolled, and what goes
//! through memory becomes values and phis.
//!
//! A function that shares memory or calls with its caller is lifted twice. The first pass surveys what it
//! touches, and the second has those places as its arguments and its result.

mod call;
mod control;
mod draft;
mod evaluate;
mod join;
mod known;
mod loops;
mod memory;
mod pass;
mod pointer;
mod state;
mod survey;

use std::hash::Hash;

use canonball_ir::{Area, Holder, Program};
pub(crate) use draft::{
    Block, Buffer, Draft, Exit, Expr, MemoryPromises, Param, Passing, RoundingChange, Statement,
};
pub use pass::Lifted;
use pass::Pass;
pub use state::SourceItem;
use state::{Address, Lifter, Meaning, Memory};
use survey::Plan;

use crate::{Unreadable, unreadable::Result};

/// Gives the functions that a function calls.
pub(crate) type Reader<'r, N> = &'r dyn Fn(N) -> Result<Draft<N>>;

/// Which programs are wanted of a function.
#[derive(Clone, Copy)]
pub enum Wanted<'p> {
    FirstResult,
    EachResult,
    /// Also those for what it must leave as it is: memory that it only reads, and the number of its calls.
    EachEffect,
    /// The one that takes and gives what this program does, of which a stage made the function. Memory has
    /// no types, and an optimizer may store a float as the integer that it came from.
    Counterpart(&'p Program),
}

/// Never none.
pub(crate) fn lift<N: Copy + Eq + Hash>(
    top: &Draft<N>,
    wanted: Wanted,
    read: Reader<N>,
) -> Result<Vec<Lifted>> {
    let source = if let Wanted::Counterpart(source) = wanted { Some(source) } else { None };
    let pass = Pass { top, read, is_counterpart: source.is_some() };
    let lifted = || {
        if let Some(plan) = source.and_then(|source| plan_for(top, source)) {
            return Ok(vec![pass.planned(plan.fitting(top)?)?]);
        }
        let mut plans = match pass.surveyed()? {
            Ok(plain) => return Ok(vec![plain]),
            Err(survey) => survey.plans(top, matches!(wanted, Wanted::EachEffect))?,
        };
        match (wanted, &mut plans[..]) {
            (Wanted::EachResult | Wanted::EachEffect, _) => {}
            (Wanted::FirstResult, _) => plans.truncate(1),
            (Wanted::Counterpart(source), [Plan { output, is_remembered: false, .. }]) => {
                output.iter_mut().for_each(|(_, ty)| *ty = source.result_type());
            }
            (Wanted::Counterpart(_), _) => return Err(Unreadable::outside("a changed signature")),
        }
        plans.iter().map(|plan| pass.planned(plan)).collect()
    };
    lifted().map_err(|error: Unreadable| error.at(top.at))
}

/// `None` if `top` must be surveyed.
fn plan_for<N>(top: &Draft<N>, source: &Program) -> Option<Plan> {
    let stored = || Plan {
        output: Some((Area::at(Holder::Pointee, 0).place(0), source.result_type())),
        ..Plan::default()
    };
    Plan::remembered_by(source).or_else(|| {
        (top.stores_through_its_first_argument() && top.buffers.is_empty()).then(stored)
    })
}
