//! Which route goes next. Effort is shared out by how many new causes each route has lately found for it,
//! and no route is ever starved.

use itertools::Itertools;

/// The most barren route gets this part of what the most fruitful one gets.
const FLOOR: f64 = 1.0 / 12.0;
/// Before it has run, a route is taken to find one cause for so much effort.
const EFFORT_PER_CAUSE: f64 = 15_000.0;

#[derive(Default)]
struct Share {
    weight: f64,
    /// All its effort, each part divided by its share at the time.
    charged: f64,
    effort: f64,
    /// In these two, what came earlier counts for less.
    recent_effort: f64,
    recent_causes: f64,
    /// What a turn is expected to take.
    turn_effort: f64,
    open_turns: u32,
}

impl Share {
    fn causes_per_effort(&self) -> f64 {
        (self.recent_causes + 1.0) / (self.recent_effort + EFFORT_PER_CAUSE)
    }
}

pub(super) struct Schedule(Vec<Share>);

impl Schedule {
    /// Each route has a weight, and the effort that the others get before its first turn.
    pub(super) fn new(routes: impl IntoIterator<Item = (u16, u64)>) -> Self {
        let share = |(weight, effort): (u16, u64)| Share {
            weight: weight.into(),
            turn_effort: effort as f64,
            ..Share::default()
        };
        Self(routes.into_iter().map(share).collect())
    }

    fn portions(&self) -> impl Iterator<Item = f64> {
        let best = self.0.iter().map(Share::causes_per_effort).fold(0.0, f64::max);
        self.0.iter().map(move |own| own.weight * FLOOR.max(own.causes_per_effort() / best))
    }

    /// The route whose turn would end first, so that quick ones do not wait for a slow one.
    pub(super) fn open_turn(&mut self) -> usize {
        let end = |(own, portion): (&Share, f64)| {
            own.charged + f64::from(own.open_turns + 1) * own.turn_effort / portion
        };
        let ends = self.0.iter().zip(self.portions()).map(end);
        let route = ends.position_min_by(f64::total_cmp).expect("a campaign has a route");
        self.0[route].open_turns += 1;
        route
    }

    pub(super) fn close_turn(&mut self, route: usize, effort: u64, new_causes: usize) {
        let (own, effort) = (&mut self.0[route], effort.max(1) as f64);
        // A route's memory grows with its age, since causes come in seconds at first and in hours later.
        let fading = (own.effort / (own.effort + effort)).powi(2);
        own.effort += effort;
        own.recent_effort = own.recent_effort * fading + effort;
        own.recent_causes = own.recent_causes * fading + new_causes as f64;
        own.turn_effort = effort;
        own.open_turns -= 1;
        let portion = self.portions().nth(route).expect("it is one of them");
        self.0[route].charged += effort / portion;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each route has a weight, and the effort and the causes of each of its turns.
    fn efforts<const N: usize>(routes: [(u16, u64, usize); N], turns: usize) -> [u64; N] {
        let (mut schedule, mut efforts) = (Schedule::new(routes.map(|own| (own.0, own.1))), [0; N]);
        for _ in 0..turns {
            let route = schedule.open_turn();
            efforts[route] += routes[route].1;
            schedule.close_turn(route, routes[route].1, routes[route].2);
        }
        efforts
    }

    #[test]
    fn effort_follows_causes_and_weights_down_to_a_floor() {
        let routes =
            [(2, 10_000, 4), (2, 40_000, 16), (2, 10_000, 2), (1, 10_000, 4), (2, 10_000, 0)];
        let efforts = efforts(routes, 5000);
        let percent = efforts.map(|effort| (100.0 * effort as f64 / efforts[0] as f64).round());
        assert_eq!(percent, [100.0, 100.0, 50.0, 50.0, 8.0]);
    }

    #[test]
    fn a_slow_route_waits_until_a_quick_one_has_had_as_much() {
        let routes = [(1, 100_000, 0), (1, 1000, 0)];
        assert_eq!(efforts(routes, 10)[0], 0);
        assert!(efforts(routes, 100)[0] > 0);
    }
}
