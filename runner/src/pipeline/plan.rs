//! Fits the steps of a route to each other, to the installed tools and to a device.

use anyhow::Result;
use canonball_findings::{Contracts, Role};
use canonball_formats::{
    Format,
    llvm::{Form, Style, Syntax},
};
use canonball_ir::{Dialect, InstructionSet, Rounding};
use canonball_oracle::Contract;
use canonball_route::{Executor, Route, Step, Tool};
use itertools::Itertools;

use super::{Pipeline, Start};
use crate::{
    Device, Toolchains,
    executor::Platform,
    stage::{self, Slot, Stage, Work},
    toolchain::select,
};

/// The targets for which LangRef says that no NaN payloads are added.
const PLAIN_NAN_TARGETS: [&str; 5] = ["x86", "i386", "i686", "aarch64", "arm"];

/// Those that the route can end on or compiles for, or one `None` if it needs none.
fn devices_for(route: &Route, toolchains: &Toolchains) -> Vec<Result<Option<Device>>> {
    let Some(api) = route.executor().api() else {
        let radv =
            route.stages.last().filter(|step| step.tool == Tool::Radv && route.is_modelled());
        return vec![radv.map(|step| stage::radv::target(step, toolchains)).transpose()];
    };
    let (step, environment) = (route.last_step(), route.last_step().environment());
    let with_environment =
        |device: Device| device.under(&environment, &toolchains.settings).map(Some);
    match toolchains.devices(api).and_then(|all| select(step, &all)) {
        Ok(devices) => devices.into_iter().map(with_environment).collect(),
        Err(error) => vec![Err(error)],
    }
}

impl Pipeline {
    /// Never none.
    pub(crate) fn on_each_device(
        route: &Route,
        start: &Start,
        toolchains: &Toolchains,
    ) -> impl Iterator<Item = Result<Self>> {
        let index = |device: &Result<Option<Device>>| Some(device.as_ref().ok()?.as_ref()?.index);
        devices_for(route, toolchains)
            .into_iter()
            .sorted_by_key(|device| start.device.is_some() && index(device) != start.device)
            .map(move |device| Self::plan(route, start, device?, toolchains))
    }

    /// On the first device that fits, without sending anything through.
    pub fn unchecked(route: &Route, start: &Start, toolchains: &Toolchains) -> Result<Self> {
        Self::on_each_device(route, start, toolchains).next().expect("there is never none")
    }

    /// Another route for the same programs, under the same contract.
    pub fn rerouted(&self, route: &Route, toolchains: &Toolchains) -> Result<Self> {
        Self::unchecked(route, &self.start_under(self.contract()), toolchains)
    }

    /// Its own start, but under `contract`.
    pub fn start_under(&self, contract: Contract) -> Start {
        let Start { dialect, contract, .. } = Start::under(contract);
        Start { dialect, contract, ..self.start.clone() }
    }

    pub(crate) fn plan(
        route: &Route,
        start: &Start,
        device: Option<Device>,
        toolchains: &Toolchains,
    ) -> Result<Self> {
        let (mut route, mut stages) = (route.clone(), Vec::<Stage>::new());
        let (platform, compiler) = loop {
            let mut formats = [Format::of(start.dialect)]
                .into_iter()
                .chain(stages.iter().map(|stage| stage.output));
            let slot = Slot {
                toolchains,
                route: &route,
                device: device.as_ref(),
                index: stages.len(),
                input: stages.last().map_or(Format::of(start.dialect), |stage| stage.output),
                dialect: stages
                    .iter()
                    .fold(start.dialect, |given, stage| stage.dialect_after(given)),
                after_spirv: formats.contains(&Format::Spirv),
                triple: start.triple.as_deref(),
            };
            if route.step(slot.index).tool.is_driver() && slot.input == Format::LlvmIr {
                route.stages.insert(stages.len(), Step::new(Tool::Emit, &[]));
            } else if slot.index < route.stages.len() {
                stages.push(stage::plan(&slot)?);
            } else {
                break Platform::plan(&slot, stages.last())?;
            }
        };
        route
            .stages
            .iter_mut()
            .zip(&stages)
            .for_each(|(step, stage)| step.version.clone_from(&stage.version));
        if let Some(device) = platform.device() {
            route = route.pinned(route.stages.len(), &device.release());
        }
        stages.extend(compiler);
        Ok(Self::assemble(route, stages, platform, start))
    }

    /// A route of one stage, `name`, that changes nothing. The file itself holds what it "wrote".
    pub fn in_place(name: &str, start: &Start) -> Self {
        let stage =
            Stage::new(None, Role::Rewrite, Format::of(start.dialect), Work::Commands(Vec::new()));
        let route = Route::new(vec![Step::new(Tool::named(name), &[])], Executor::Model);
        Self::assemble(route, vec![stage], Platform::Model, start)
    }

    fn assemble(route: Route, mut stages: Vec<Stage>, platform: Platform, start: &Start) -> Self {
        let named = route.stages.iter().filter_map(Step::triple);
        let triples = named.chain(start.triple.as_deref()).collect_vec();
        let is_plain =
            |triple: &&str| PLAIN_NAN_TARGETS.iter().any(|target| triple.starts_with(target));
        let mut formats =
            stages.iter().map(|stage| stage.output).chain([Format::of(start.dialect)]);
        let is_lowered = formats.any(|format| matches!(format, Format::Spirv | Format::Ptx));
        let extra_nans = is_lowered || !triples.iter().all(is_plain);
        // One contract serves all the IR on a route: that of its oldest LLVM, which promises least.
        let releases = stages.iter().filter_map(Stage::llvm_release).minmax().into_option();
        let (release, newest) = releases.unwrap_or((Contract::NEWEST_LLVM, Contract::NEWEST_LLVM));
        let (version, shared_with_23) = match start.contract {
            Some(Contract::Llvm { version, shared_with_23, .. }) => (version, shared_with_23),
            _ => (release, release < 23 && newest >= 23),
        };
        let is_compiled = stages
            .last()
            .is_some_and(|stage| matches!(stage.output, Format::Object | Format::Amdgpu));
        let rounding = route.rounding().filter(|&mode| mode != Rounding::Nearest);
        let llvm = Contract::Llvm {
            version,
            extra_nans,
            shared_with_23,
            is_compiled,
            is_lowered,
            rounding,
        };
        let on_device = platform.target().map(Device::contract);
        let contract = Contract::among(
            [llvm].into_iter().chain(start.contract).chain(on_device),
            start.dialect,
        );
        // What `emit` writes has its own entry points, whatever wrapped the source.
        let before_emit = stages.iter().take_while(|stage| stage.role != Role::Emit);
        let is_run_as_it_is = matches!(on_device, Some(Contract::OpenCl { .. }))
            && before_emit.clone().count() == stages.len();
        let form = match before_emit
            .clone()
            .find_map(|stage| stage.form)
            .filter(|_| start.dialect == Dialect::Llvm)
        {
            Some(Form::Kernel { names_contraction_off }) if is_run_as_it_is => {
                Form::Dispatched { names_contraction_off }
            }
            form => form.unwrap_or(Form::Function),
        };
        let targets = |architecture| {
            start.dialect == Dialect::Llvm
                && triples.iter().any(|triple| triple.starts_with(architecture))
        };
        let language = match (targets("nvptx"), targets("amdgcn")) {
            (true, _) => InstructionSet::Nvvm,
            (_, true) => InstructionSet::Amdgcn,
            _ => InstructionSet::Plain(start.dialect),
        };
        // Respelling takes time, so a route is spared it if all its text is in one syntax anyway.
        let mut syntaxes =
            stages.iter().flat_map(Stage::commands).filter_map(|run| run.invocation.syntax());
        let is_mixed = start.is_users
            || start.only_program.is_some()
            || syntaxes.any(|own| own != Syntax::of(release));
        stages.iter_mut().flat_map(Stage::commands_mut).for_each(|run| run.respells = is_mixed);
        let style = Style { form, release };
        let start = Start { device: platform.device().map(|device| device.index), ..start.clone() };
        let has_llvm = stages.iter().any(|stage| stage.output == Format::LlvmIr);
        let known = has_llvm.then_some(llvm).into_iter().chain(on_device);
        let later = known.filter(|other| other.dialect() != contract.dialect()).collect();
        Self {
            route,
            stages,
            platform,
            start,
            style,
            contracts: Contracts { source: contract, later },
            language,
        }
    }
}
