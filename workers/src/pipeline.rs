//! A route, matched with the tools on this machine.

use anyhow::{Result, bail};
use canonball_findings::{Note, NoteKind, Route};
use canonball_formats::{Format, llvm::Form};
use canonball_ir::Program;
use canonball_oracle::Contract;
use itertools::Itertools;

use crate::{
    Settings, Toolchains,
    executor::{EXECUTORS, Executor},
    stage::{self, STAGES, Slot, Stage},
    support,
};

/// The rules for a route on which no LLVM tool has a say.
const NEWEST_LANGREF: u32 = 22;
/// The targets for which LangRef says that no NaN payloads are added.
const PLAIN_NAN_TARGETS: [&str; 5] = ["x86", "i386", "i686", "aarch64", "arm"];

pub struct Pipeline {
    /// With each tool's full version.
    pub(crate) route: Route,
    /// One for each of the route's, then the executor's compiler if it needs one.
    pub(crate) stages: Vec<Stage>,
    pub(crate) executor: Executor,
    pub(crate) form: Form,
    pub(crate) contract: Contract,
}

impl Pipeline {
    /// Finds the tools, checks that the steps fit, and sends one plain program through them. An
    /// error is one line, with the remedy.
    pub fn new(route: &Route, toolchains: &Toolchains, settings: &Settings) -> Result<Self> {
        let mut stages: Vec<Stage> = Vec::new();
        let slot = |stages: &[Stage]| {
            let input = stages.last().map_or(Format::LlvmIr, |stage| stage.output);
            let after_spirv = stages.iter().any(|stage| stage.output == Format::Spirv);
            Slot { toolchains, route, index: stages.len(), input, after_spirv }
        };
        for step in &route.stages {
            match STAGES.iter().find(|(name, _)| *name == step.tool) {
                Some((_, plan)) => stages.push(plan(step, &slot(&stages))?),
                None if EXECUTORS.contains(&step.tool.as_str()) => {
                    bail!("{} is an executor; make it the last step of the route", step.tool)
                }
                None => {
                    let known = STAGES.iter().map(|(name, _)| name).join(", ");
                    bail!("{} is not a known stage; use one of {known}", step.tool)
                }
            }
        }
        let (executor, compiler) = Executor::plan(&slot(&stages))?;

        let mut route = route.clone();
        route
            .stages
            .iter_mut()
            .zip(&stages)
            .for_each(|(step, stage)| step.version.clone_from(&stage.version));
        stages.extend(compiler);
        let form = stages.iter().find_map(|stage| stage.form).unwrap_or(Form::Function);
        let contract = contract(&route, &stages);
        let pipeline = Self { route, stages, executor, form, contract };
        support::check_route(&pipeline, settings)?;
        Ok(pipeline)
    }

    pub const fn route(&self) -> &Route {
        &self.route
    }

    pub(crate) fn note(
        &self,
        kind: NoteKind,
        step: usize,
        subject: String,
        detail: String,
    ) -> Note {
        Note { kind, stage: self.route.step(step).to_string(), subject, detail }
    }

    /// Whether the program can be written for this route, and run in its own denormal mode.
    pub(crate) fn can_carry(&self, program: &Program) -> bool {
        self.form.expresses(program) && self.executor.can_run(program)
    }
}

/// One contract serves all the IR on a route: that of its oldest LLVM, which promises least.
fn contract(route: &Route, stages: &[Stage]) -> Contract {
    let majors =
        stages.iter().filter_map(|stage| stage.version.as_ref()?.split('.').next()?.parse().ok());
    let mut triples =
        route.stages.iter().filter_map(|step| stage::flag_value(&step.flags, "mtriple"));
    let is_plain = |triple: &str| PLAIN_NAN_TARGETS.iter().any(|target| triple.starts_with(target));
    Contract::Llvm {
        version: majors.min().unwrap_or(NEWEST_LANGREF),
        extra_nans: stages.iter().any(|stage| stage.output == Format::Spirv)
            || !triples.all(is_plain),
    }
}
