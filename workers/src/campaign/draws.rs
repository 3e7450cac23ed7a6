//! Chooses the flags of a route with `mix`. Most sets of passes do little, so those that showed
//! new divergences are used again.

use std::sync::Arc;

use canonball_fuzzer::Tally;
use canonball_runner::Pipeline;
use fastrand::Rng;

const BEHAVIOURS_PER_DIVERGENCE: f64 = 50.0;
const MOST_KEPT: usize = 8;
const REUSE_PERCENT: usize = 75;

/// The draws whose last turn gave most, each with its rating, and the best first.
#[derive(Default)]
pub(super) struct Draws(Vec<(Arc<Pipeline>, f64)>);

impl Draws {
    /// `None` if a new one is to be drawn.
    pub(super) fn reuse(&mut self, random: &mut Rng) -> Option<Arc<Pipeline>> {
        (!self.0.is_empty() && random.usize(..100) < REUSE_PERCENT).then(|| self.0.remove(0).0)
    }

    /// For a turn that took so much `effort`, and gave so many new kinds of `divergences`. Those are too rare
    /// to go by alone, so new behaviours count a little, and a draw that changes few programs counts for less.
    pub(super) fn rate(
        &mut self,
        drawn: Arc<Pipeline>,
        turn: &Tally,
        divergences: usize,
        effort: u64,
    ) {
        let changed = turn.changed as f64 / turn.programs.max(1) as f64;
        let news = divergences as f64 + turn.behaviours as f64 / BEHAVIOURS_PER_DIVERGENCE;
        let rating = changed.powi(2) * news / effort.max(1) as f64;
        // The yield falls as a campaign goes on, so an old rating would flatter its draw.
        self.0.iter_mut().for_each(|draw| draw.1 *= 0.9);
        self.0.extend((rating > 0.0).then_some((drawn, rating)));
        self.0.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.0.truncate(MOST_KEPT);
    }
}
