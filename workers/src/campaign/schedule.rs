//! Which route goes next: the one that has had least effort, where effort that yields nothing new
//! counts more. No route is ever starved.

use itertools::Itertools;

/// A barren route gets one part in this many of what a fruitful one gets.
const BARREN: u64 = 8;
/// A route is fully fruitful while one program in so many shows new behaviour.
const FRUITFUL_ONE_IN: u64 = 100;

/// What a turn cost and gave.
pub(super) struct Yield {
    pub(super) effort: u64,
    pub(super) programs: u64,
    pub(super) new_behaviours: u64,
    pub(super) new_findings: u64,
}

#[derive(Default)]
struct Share {
    weight: u16,
    spent: u64,
    last_cost: u64,
    /// Each is expected to cost what the last one did.
    open_turns: u64,
}

pub(super) struct Schedule(Vec<Share>);

impl Schedule {
    pub(super) fn new(weights: impl IntoIterator<Item = u16>) -> Self {
        Self(weights.into_iter().map(|weight| Share { weight, ..Share::default() }).collect())
    }

    pub(super) fn open_turn(&mut self) -> usize {
        let due = |share: &Share| {
            (share.spent + share.open_turns * share.last_cost.max(1)) as f64
                / f64::from(share.weight)
        };
        let route =
            self.0.iter().map(due).position_min_by(f64::total_cmp).expect("a campaign has a route");
        self.0[route].open_turns += 1;
        route
    }

    pub(super) fn close_turn(&mut self, route: usize, turn: &Yield) {
        let barrenness = match turn.new_findings {
            0 => (turn.programs / (1 + turn.new_behaviours * FRUITFUL_ONE_IN)).clamp(1, BARREN),
            _ => 1,
        };
        let share = &mut self.0[route];
        share.last_cost = turn.effort * barrenness;
        share.spent += share.last_cost;
        share.open_turns -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effort_goes_where_the_yield_and_the_weight_are() {
        let turn = |effort, new_behaviours| Yield {
            effort,
            programs: 1000,
            new_behaviours,
            new_findings: 0,
        };
        let routes = [turn(10, 50), turn(100, 50), turn(10, 0), turn(10, 50)];
        let (mut schedule, mut efforts) = (Schedule::new([2, 2, 2, 1]), [0; 4]);
        while efforts[0] < 8000 {
            let route = schedule.open_turn();
            efforts[route] += routes[route].effort;
            schedule.close_turn(route, &routes[route]);
        }
        assert_eq!(efforts, [8000, 8000, 1000, 4000]);
    }
}
