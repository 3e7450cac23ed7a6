//! What goes wrong counts only if it does so every time, and only because of its program.

use std::{
    fmt,
    time::{Duration, Instant},
};

use anyhow::Result;
use canonball_findings::{Failure, FailureKind};
use canonball_ir::{
    Builder, Dialect, Environment, Flags, Float, MathOp, Op, Program, Rounding, Type,
};
use canonball_oracle::Contract;
use canonball_route::Route;
use itertools::Itertools;

use crate::{Batch, Pipeline, Workbench};

const RUNS: usize = 5;
/// The least number of runs, of the suspects together and of the control, in which a tool must be consistent.
const PAIRS: usize = 4;
/// The same for each suspect, for a while after a tool was not.
const WARY_PAIRS: usize = 12;
const WARY_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub enum Flaky {
    /// Of [`RUNS`], those that showed the fault. That is not all of them.
    Seldom(usize),
    /// A tool's failure did not repeat, or it came on a plain program too.
    Erratic,
}

impl Flaky {
    /// How often wrong bits must show. Only a driver is given further chances to change its mind.
    pub const fn runs_on(route: &Route) -> usize {
        if route.executor().api().is_some() { RUNS } else { 1 }
    }

    /// `shows` builds and runs the program alone, and says whether the fault is there. That has been
    /// done once, which gave `first`.
    pub(crate) fn measure(
        route: &Route,
        first: bool,
        mut shows: impl FnMut() -> Result<bool>,
    ) -> Result<Option<Self>> {
        if first && Self::runs_on(route) == 1 {
            return Ok(None);
        }
        let further = (1..RUNS).map(|_| shows().map(usize::from)).sum::<Result<usize>>()?;
        Ok(Some(usize::from(first) + further).filter(|&shown| shown < RUNS).map(Self::Seldom))
    }
}

impl fmt::Display for Flaky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seldom(shown) => write!(f, "it repeats in {shown} of {RUNS} runs alone"),
            Self::Erratic => write!(f, "the tool fails at random, or on a trivial program too"),
        }
    }
}

/// A member of a batch on which a step has failed alone.
#[derive(Clone, Copy, PartialEq)]
pub struct Suspect {
    member: usize,
    step: usize,
    kind: FailureKind,
}

impl Suspect {
    pub const fn new(member: usize, (step, failure): &(usize, Failure)) -> Self {
        Self { member, step: *step, kind: failure.steady_kind() }
    }

    /// Each run that hangs is slow.
    fn runs(self, wanted: usize) -> usize {
        if self.kind == FailureKind::Timeout { wanted.div_ceil(PAIRS) } else { wanted }
    }
}

/// One `fadd`, which every tool should take.
pub fn plainest_program(contract: Contract) -> Program {
    let dialect = contract.dialect();
    let (mut builder, float) =
        (Builder::new(Environment::plain(dialect)), Type::float(Float::Single));
    let flags = match dialect {
        Dialect::Shader => Flags::PRECISE,
        Dialect::Ptx => Flags::RN,
        Dialect::Llvm | Dialect::Kernel => {
            Flags::CONSTRAINED.when(contract.rounding() != Rounding::Nearest)
        }
    };
    let operands = [(); 2].map(|()| builder.param(float));
    let sum = builder.flagged(Op::Math(MathOp::FAdd), flags, float, &operands);
    builder.returning(sum).expect("it is well typed")
}

impl Workbench {
    /// For each suspect, whether its program is the cause. It must fail again and again while a plain program
    /// gets through the `control` route. Their order is drawn, so that no rhythm of a tool's can pass for that.
    pub fn fail_every_time(
        &self,
        batch: &Batch,
        suspects: &[Suspect],
        control: &Pipeline,
    ) -> Result<Vec<bool>> {
        let Some(last_step) = suspects.iter().map(|suspect| suspect.step).max() else {
            return Ok(Vec::new());
        };
        let plain = plainest_program(control.contract());
        let failure = |batch, member, step| {
            anyhow::Ok(
                self.failure_of(batch, &[member], step)?.map(|how| Suspect::new(member, &how)),
            )
        };
        let plain = &Batch::written(control, [&plain]);
        let is_consistent = |suspects: &[Suspect], pairs: usize| {
            let each = pairs.div_ceil(suspects.len());
            let again = suspects.iter().flat_map(|&one| vec![Some(one); one.runs(each)]);
            let mut runs = again.chain(vec![None; pairs]).collect_vec();
            fastrand::shuffle(&mut runs);
            for run in runs {
                let seen = match run {
                    Some(Suspect { member, step, .. }) => failure(batch, member, step)?,
                    None => failure(plain, 0, last_step)?,
                };
                if seen != run {
                    *self.last_flake.lock() = Some(Instant::now());
                    return Ok(false);
                }
            }
            anyhow::Ok(true)
        };
        let is_wary = self.last_flake.lock().is_some_and(|time| time.elapsed() < WARY_TIME);
        if !is_wary && is_consistent(suspects, PAIRS)? {
            return Ok(vec![true; suspects.len()]);
        }
        suspects.iter().map(|&suspect| is_consistent(&[suspect], WARY_PAIRS)).collect()
    }
}
