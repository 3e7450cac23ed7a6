//! What further runs tell of a finding: its versions, the part of a driver at fault, and its code.

use anyhow::Result;
use canonball_findings::{
    Attempt, ConfirmedCase, DriverPart, FollowUp, MAX_LISTING_BYTES, Status, VersionHistory,
};
use canonball_oracle::Inputs;
use canonball_route::{Api, Release, Subject, release_order};
use canonball_runner::{Flaky, Workbench, retest};
use itertools::Itertools;

use super::Minimizer;

/// What makes each of Mesa's drivers print a compute shader's NIR and machine code.
const MESA_DUMPS: [&str; 6] = [
    "RADV_DEBUG=shaders",
    "INTEL_DEBUG=cs",
    "NAK_DEBUG=print",
    "IR3_SHADER_DEBUG=cs",
    "LP_DEBUG=cs",
    "GALLIVM_DEBUG=tgsi,asm",
];

impl Minimizer<'_> {
    pub(super) fn follow_up(&self, case: &ConfirmedCase) -> Result<FollowUp> {
        let (route, steps) = (&case.route, case.diagnosis.blamed_steps().collect_vec());
        let last = steps[steps.len() - 1];
        let listing = match route.executor().api() {
            Some(Api::Vulkan) if route.is_driver(last) => self.drivers_dump(case)?,
            _ => self.bench.assembly(self.pipeline, &case.program, last)?,
        };
        let is_drivers_bits =
            route.is_driver(steps[0]) && steps.len() == 1 && case.diagnosis.wrong_bits().is_some();
        Ok(FollowUp {
            runs: Flaky::runs_on(route),
            history: steps
                .iter()
                .map(|&step| self.histories(step, case))
                .flatten_ok()
                .try_collect()?,
            printed: case.follow_up.printed.clone(),
            driver_part: is_drivers_bits.then(|| self.driver_part(case)).transpose()?.flatten(),
            listing: listing
                .map(|text| text[..text.floor_char_boundary(MAX_LISTING_BYTES)].replace('\0', "")),
        })
    }

    /// Tries the case on each version of that step's tool. A driver has one history for each kind of device,
    /// since versions of different drivers have no order, and a stage of Canonball's own has none.
    fn histories(&self, step: usize, case: &ConfirmedCase) -> Result<Vec<VersionHistory>> {
        let Some(seen_in) = Release::of_step(case.route.step(step)) else { return Ok(Vec::new()) };
        let releases = self.toolchains.releases_of(&seen_in.subject.tool);
        let attempt = |release: &Release| {
            let status = match *release == seen_in {
                true => Status::Failing,
                false => {
                    retest(case, &case.route.pinned(step, release), self.toolchains, self.bench)?
                }
            };
            anyhow::Ok(Attempt { version: release.version.clone(), status })
        };
        let history = |subject: &Subject| {
            let own = releases.iter().filter(|release| release.subject == *subject);
            let attempts =
                own.sorted_by_key(|release| release_order(&release.version)).map(attempt);
            Ok(VersionHistory::new(subject.clone(), attempts.try_collect()?, &seen_in.version))
        };
        releases.iter().map(|release| &release.subject).unique().map(history).collect()
    }

    /// `None` if the same operations on constants cannot be judged.
    fn driver_part(&self, case: &ConfirmedCase) -> Result<Option<DriverPart>> {
        if case.program.params().is_empty() {
            return Ok(Some(DriverPart::ConstantFolder));
        }
        let constants = case.program.applied_to(&case.diagnosis.input);
        if !self.pipeline.can_carry(&constants) {
            return Ok(None);
        }
        let (_, judgement) =
            self.bench.judge_one(self.pipeline, &constants, &Inputs::single(&[]))?;
        let is_wrong = judgement.diagnoses.iter().any(|seen| seen.wrong_bits().is_some());
        Ok(is_wrong
            .then_some(DriverPart::Both)
            .or(judgement.is_clean().then_some(DriverPart::RunTimeCode)))
    }

    fn drivers_dump(&self, case: &ConfirmedCase) -> Result<Option<String>> {
        let route = case.route.with_environment(&MESA_DUMPS);
        let Ok(talkative) = self.pipeline.rerouted(&route, self.toolchains) else {
            return Ok(None);
        };
        let bench = Workbench::new(&self.toolchains.settings)?;
        bench.judge_one(&talkative, &case.program, &Inputs::single(&case.diagnosis.input))?;
        // A warning or two is no dump.
        Ok(Some(bench.driver_logs()?).filter(|log| log.lines().count() > 8))
    }
}
