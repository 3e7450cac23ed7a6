//! Executes the programs of a sub-batch, each on request.

use anyhow::Result;
use canonball_findings::{Outputs, Results, Run, Snapshot};
use canonball_formats::Unreadable;
use canonball_inputs::{inputs_for, within_limits};
use canonball_ir::Program;
use canonball_oracle::{Choices, Inputs, execute};
use parking_lot::Mutex;

use super::SubBatch;
use crate::{
    Pipeline, Settings,
    executor::{Child, ModelCheck, Runnable},
};

pub const BEYOND_LIMITS: &str =
    "every input that was tried needs more of a loop or a buffer than Canonball follows";

/// The warm processes for compiled code that no thread is using.
pub(super) struct Children {
    idle: Mutex<Vec<Child>>,
    settings: Settings,
}

impl Children {
    pub(super) fn new(settings: &Settings) -> Self {
        Self { idle: Mutex::default(), settings: settings.clone() }
    }

    fn lend<T>(&self, work: impl FnOnce(&mut Child) -> T) -> T {
        let mut child = self.idle.lock().pop().unwrap_or_else(|| Child::new(&self.settings));
        let done = work(&mut child);
        self.idle.lock().push(child);
        done
    }
}

pub struct Runs<'a> {
    pub outputs: Outputs<'a>,
    sub_batch: &'a SubBatch,
    children: &'a Children,
}

impl<'a> Runs<'a> {
    pub(super) fn new(
        pipeline: &'a Pipeline,
        sub_batch: &'a SubBatch,
        children: &'a Children,
    ) -> Self {
        let SubBatch { stages, names, .. } = sub_batch;
        Self {
            outputs: Outputs::new(&pipeline.route, &pipeline.contracts, stages, names),
            sub_batch,
            children,
        }
    }

    /// Of `source`, which is program `index` of the sub-batch. The `inputs` are made only if there is
    /// something to try them on.
    pub fn of<'r>(
        &'r self,
        index: usize,
        source: &'r Program,
        inputs: impl FnOnce() -> Inputs,
    ) -> Result<Run<'r, 'a>> {
        self.children.settings.stop.check()?;
        let outputs = &self.outputs;
        let output = outputs.last(index, source);
        let is_untouched = outputs.route.is_modelled()
            && outputs.assembly().is_none()
            && self.sub_batch.failure.is_none()
            && output.as_ref().is_ok_and(|output| output.is(source, outputs.contracts.source));
        if is_untouched {
            let (inputs, results) = (Inputs::single(&[]), Results::Untouched);
            return Ok(Run { outputs, index, source, output, inputs, results });
        }
        let mut inputs = within_limits(source, outputs.contracts.source, inputs());
        if let Ok(Snapshot { program, contract }) = &output {
            inputs = inputs.and_then(|inputs| within_limits(program, *contract, inputs));
        }
        let Some(inputs) =
            inputs.or_else(|| self.sub_batch.failure.as_ref().map(|_| inputs_for(source, 1, 0)))
        else {
            let (inputs, results) =
                (Inputs::single(&[]), Results::Unavailable(BEYOND_LIMITS.into()));
            return Ok(Run { outputs, index, source, output, inputs, results });
        };
        let results = self
            .execute(index, source, &inputs)?
            .unwrap_or_else(|| self.model(index, source, &output, &inputs));
        Ok(Run { outputs, index, source, output, inputs, results })
    }

    /// What the compiled code gives, with nothing read back. `None` if the route ends on the model.
    pub fn execute(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
    ) -> Result<Option<Results>> {
        Ok(match (&self.sub_batch.failure, &self.sub_batch.runnable) {
            (Some((step, failure)), _) => Some(Results::Failed(*step, failure.clone())),
            (None, Some(runnable)) => {
                let results =
                    self.children.lend(|child| runnable.run(index, source, inputs, child))?;
                Some(results.unwrap_or_else(|failure| {
                    Results::Failed(self.outputs.route.stages.len(), failure)
                }))
            }
            (None, None) => None,
        })
    }

    /// `None` unless an AMD card gave the results of that `run`, and the model can read its code.
    pub fn check_model(&self, run: &Run) -> Option<ModelCheck> {
        let Some(Runnable::Image(image)) = &self.sub_batch.runnable else { return None };
        image.check_model(run.index, &run.output.as_ref().ok()?.program)
    }

    /// The `model` executor evaluates what was read back. It needs no device, sees poison, and makes each
    /// free choice in more than one way.
    fn model(
        &self,
        index: usize,
        source: &Program,
        output: &Result<Snapshot, Unreadable>,
        inputs: &Inputs,
    ) -> Results {
        let Snapshot { program, contract } = match output {
            Ok(output) => output,
            Err(Unreadable { construct, .. }) => {
                return Results::Unavailable(format!("cannot read {construct} in the output"));
            }
        };
        if let Some(launches) = self.outputs.launches(index, program) {
            let columns = launches
                .and_then(|all| all.iter().map(|launch| launch.likeliest(inputs)).collect());
            return columns
                .map_or_else(|why| Results::Unavailable(why.to_string()), Results::Columns);
        }
        // Like a processor, it runs in the source's denormal mode even where a stage dropped that.
        let in_mode = self.outputs.emit().is_none().then(|| program.in_mode_of(source));
        let program = in_mode.as_ref().unwrap_or(program);
        Results::Columns(
            Choices::STRICT
                .map(|choices| execute(program, *contract, choices, inputs).result())
                .into(),
        )
    }
}
