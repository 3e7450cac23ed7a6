//! What goes wrong on a device counts only if it does so every time.

use std::fmt;

use anyhow::Result;

use crate::Pipeline;

const RUNS: usize = 5;

/// Of [`RUNS`], those that showed the fault. That is not all of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flaky(usize);

impl Flaky {
    /// How often a fault must show. Only a driver is given further chances to change its mind.
    pub(crate) const fn runs_on(pipeline: &Pipeline) -> usize {
        if pipeline.executor.device().is_some() { RUNS } else { 1 }
    }

    /// `shows` builds and runs the program alone, and says whether the fault is there. That has been
    /// done once, which gave `first`.
    pub(crate) fn measure(
        pipeline: &Pipeline,
        first: bool,
        mut shows: impl FnMut() -> Result<bool>,
    ) -> Result<Option<Self>> {
        if first && Self::runs_on(pipeline) == 1 {
            return Ok(None);
        }
        let further = (1..RUNS).map(|_| shows().map(usize::from)).sum::<Result<usize>>()?;
        Ok(Some(Self(usize::from(first) + further)).filter(|flaky| flaky.0 < RUNS))
    }
}

impl fmt::Display for Flaky {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it repeats in {} of {RUNS} runs alone", self.0)
    }
}
