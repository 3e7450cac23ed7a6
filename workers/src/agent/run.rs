//! A worker's threads, from its start until it has drained.

use std::{thread, time::Duration};

use anyhow::{Result, anyhow, bail, ensure};
use canonball_fuzzer::Tally;
use canonball_protocol::{Campaign, Profile, Refusal};
use canonball_route::{Release, to_line};
use canonball_runner::{Interrupted, Pipeline, Settings, Stop, Toolchains, require_room};
use itertools::Itertools;
use parking_lot::Mutex;

use super::{
    Agent, connection::Connection, inventory::Inventory, jobs, sink::FleetSink, spool::Spool,
};
use crate::campaign::{Plan, Target, run};

/// How long work that has begun may go on after a request to drain.
const DRAIN_TIME: Duration = Duration::from_secs(20);
/// So that a campaign that fails at once does not spin.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

impl Agent {
    /// Until it is told to drain or to stop. A full disk only pauses it.
    pub fn run(&self, tally: &Mutex<Tally>) -> Result<()> {
        let connection = &Connection::new(self, Spool::open(&self.spool, self.spool_bytes)?);
        let inventory = &Inventory::take(self)?;
        if self.drain.is_requested() {
            return Ok(());
        }
        connection.describe(|profile| *profile = inventory.profile());
        let done = &Stop::default();
        let worked = thread::scope(|scope| {
            scope.spawn(|| connection.keep_in_touch(done));
            scope.spawn(|| {
                self.drain.wait(Duration::MAX);
                if !done.wait(DRAIN_TIME) {
                    self.settings.stop.request();
                }
            });
            let job_thread = scope.spawn(move || {
                let worked = jobs::run(self, connection, inventory);
                self.drain.request();
                worked
            });
            self.fuzz(connection, inventory, tally);
            let worked = job_thread.join().unwrap_or_else(|_| Err(anyhow!("a job panicked")));
            done.request();
            worked
        });
        worked.and(connection.leave())
    }

    /// Each change of the campaigns, the tools or the devices makes a new plan.
    fn fuzz(&self, connection: &Connection, inventory: &Inventory, tally: &Mutex<Tally>) {
        let mut seed = self.seed;
        while self.await_room() {
            let (campaigns, drain) = connection.assignment();
            if let Err(error) =
                self.run_campaigns(campaigns, drain.clone(), seed, (connection, inventory), tally)
                && !error.is::<Interrupted>()
            {
                tracing::warn!("the campaigns stopped, and will start again: {error:#}");
                connection.state.lock().failure = Some(format!("{error:#}"));
                inventory.suspect();
                if self.has_room() {
                    drain.wait(PAUSE_AFTER_FAILURE);
                }
            }
            seed = seed.wrapping_add(1);
        }
    }

    /// Until the `drain`.
    fn run_campaigns(
        &self,
        campaigns: Option<Vec<Campaign>>,
        drain: Stop,
        seed: u64,
        (connection, inventory): (&Connection, &Inventory),
        tally: &Mutex<Tally>,
    ) -> Result<()> {
        let settings = Settings { stop: self.settings.stop.child(), ..self.settings.clone() };
        let toolchains = Toolchains::discover(&settings)?;
        let (mut targets, mut refusals) = (Vec::new(), Vec::new());
        for campaign in campaigns.iter().flatten() {
            match self.targets(campaign, &inventory.profile(), &toolchains) {
                Ok(own) => targets.extend(own),
                Err(error) => {
                    refusals.push(Refusal { campaign: campaign.id, reason: to_line(error, 300) })
                }
            }
        }
        require_room(&settings.scratch)?;
        settings.stop.check()?;
        connection.describe(|profile| {
            profile.campaigns =
                targets.iter().filter_map(|target| target.campaign).dedup().collect();
            profile.refusals = refusals;
        });
        if targets.is_empty() {
            campaigns.inspect(|_| {
                tracing::info!("No campaign fits this worker; `canonball campaign list` says why.")
            });
            connection.state.lock().failure = None;
            drain.wait(Duration::MAX);
            return Ok(());
        }
        let plan = Plan {
            threads: self.threads,
            seeds: self.seeds.clone(),
            drain,
            ..Plan::new(targets, toolchains, seed)
        };
        plan.announce();
        run(&plan, &FleetSink::new(connection, inventory), tally)
    }

    /// One for each device here that the campaign fits and that can be trusted. The error says why there is none.
    fn targets(
        &self,
        campaign: &Campaign,
        profile: &Profile,
        toolchains: &Toolchains,
    ) -> Result<Vec<Target>> {
        let Campaign { id, route, weight, focus, .. } = campaign;
        let route = route.parse()?;
        ensure!(
            self.routes.is_empty() || self.routes.contains(&route),
            "the worker was started with --route for other routes"
        );
        let focus = if focus.is_empty() {
            Default::default()
        } else {
            focus.join(",").parse().map_err(anyhow::Error::msg)?
        };
        let allowed = self.allowance().check(&route);
        allowed.inspect_err(|error| tracing::warn!("campaign {id} is refused: {error}"))?;
        let if_trusted = |pipeline: Pipeline| match Release::of_step(pipeline.route.last_step()) {
            Some(device) if !profile.executors().contains(&device) => {
                bail!("{device} is set aside")
            }
            _ => Ok(pipeline),
        };
        let (fitting, errors): (Vec<_>, Vec<_>) = Pipeline::all(&route, toolchains)
            .into_iter()
            .map(|pipeline| pipeline.and_then(if_trusted))
            .partition_result();
        if let Some(error) = errors.into_iter().next().filter(|_| fitting.is_empty()) {
            return Err(error);
        }
        let target = |pipeline| Target {
            pipeline,
            focus: Clone::clone(&focus),
            weight: (*weight).max(1),
            campaign: Some(*id),
        };
        Ok(fitting.into_iter().map(target).collect())
    }
}
