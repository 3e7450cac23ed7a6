//! What further runs tell of a finding: its versions, the part of a driver at fault, and its code.

use anyhow::Result;
use canonball_findings::{ConfirmedCase, DriverPart, FollowUp, MAX_LISTING_BYTES, Status};
use canonball_oracle::Inputs;
use canonball_route::{Api, Release};
use canonball_runner::{Device, Flaky, Trial, Workbench};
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
        let mut follow_up = FollowUp {
            runs: Flaky::runs_on(route),
            printed: case.follow_up.printed.clone(),
            driver_part: is_drivers_bits.then(|| self.driver_part(case)).transpose()?.flatten(),
            listing: listing
                .map(|text| text[..text.floor_char_boundary(MAX_LISTING_BYTES)].replace('\0', "")),
            ..FollowUp::default()
        };
        if let Some(Device { description, .. }) = self.pipeline.device() {
            follow_up.set_device(&description.name, &description.driver);
        }
        steps.iter().try_for_each(|&step| self.try_each_version(step, case, &mut follow_up))?;
        Ok(follow_up)
    }

    /// Tries the case on each version of that step's tool. A driver has one history for each kind of device,
    /// since versions of different drivers have no order, and a stage of Canonball's own has none.
    fn try_each_version(
        &self,
        step: usize,
        case: &ConfirmedCase,
        follow_up: &mut FollowUp,
    ) -> Result<()> {
        let Some(seen_in) = Release::of_step(case.route.step(step)) else { return Ok(()) };
        for release in self.toolchains.releases_of(&seen_in.subject.tool) {
            let mut status = Status::Failing;
            if release != seen_in {
                let trial = Trial::new(
                    case,
                    &case.route.pinned(step, &release),
                    self.toolchains,
                    self.bench,
                )?;
                trial.add_written(case, self.bench, follow_up)?;
                status = trial.status;
            }
            follow_up.record(&release, status, &case.route);
        }
        Ok(())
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
