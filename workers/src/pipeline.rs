//! A route, matched with the tools and one device on this machine.

use anyhow::Result;
use canonball_findings::{
    Api, Divergence, Dossier, Evidence, Note, NoteKind, Role, Route, Runner, StageRecord, Step,
    flag_value,
};
use canonball_formats::{
    Format, expresses,
    llvm::{Form, Style, first_release_with},
};
use canonball_fuzzer::Language;
use canonball_ir::{DenormalMode, Denormals, Dialect, Environment, Float, Program};
use canonball_oracle::Contract;
use itertools::Itertools;

use crate::{
    Toolchains,
    device::{self, Device},
    executor::Executor,
    stage::{self, Own, Slot, Stage, Work},
    support,
    trial::Sighting,
};

/// The targets for which LangRef says that no NaN payloads are added.
const PLAIN_NAN_TARGETS: [&str; 5] = ["x86", "i386", "i686", "aarch64", "arm"];

pub struct Pipeline {
    /// With each tool's full version, and the device's name.
    pub(crate) route: Route,
    /// One for each of the route's, then the executor's compiler if it needs one.
    pub(crate) stages: Vec<Stage>,
    pub(crate) executor: Executor,
    /// How a source in LLVM IR is written.
    pub(crate) style: Style,
    /// The source's.
    pub(crate) contract: Contract,
    /// That of all LLVM IR on the route.
    llvm: Contract,
    pub(crate) language: Language,
}

/// What a route is given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Start {
    pub(crate) dialect: Dialect,
    pub(crate) triple: Option<String>,
    /// In place of the one that the route's tools suggest.
    pub(crate) contract: Option<Contract>,
    /// A user's SPIR-V or PTX may get through where what Canonball writes would not.
    pub(crate) is_users: bool,
}

impl Start {
    pub(crate) const fn of(dialect: Dialect) -> Self {
        Self { dialect, triple: None, contract: None, is_users: false }
    }

    /// LLVM's rules stay those of `contract`, whatever the tools. Each device has rules of its own.
    pub(crate) fn under(contract: Contract) -> Self {
        let dialect = contract.dialect();
        Self { contract: (dialect == Dialect::Llvm).then_some(contract), ..Self::of(dialect) }
    }
}

/// Those that the route can end on, or one `None` if it needs none.
fn devices_for(route: &Route, toolchains: &Toolchains) -> Vec<Result<Option<Device>>> {
    let Runner::Driver(api) = route.runner() else { return vec![Ok(None)] };
    let (step, environment) = route.executor.split_environment();
    let with_environment =
        |device: Device| device.under(&environment, &toolchains.settings).map(Some);
    match toolchains.devices(api).and_then(|all| device::select(&step, &all)) {
        Ok(devices) => devices.into_iter().map(with_environment).collect(),
        Err(error) => vec![Err(error)],
    }
}

impl Pipeline {
    /// One for each device that the route can end on, or else just one; never none. Each has had its
    /// tools found, its steps fitted, and one plain program sent through. An error is one line, with
    /// the remedy.
    pub fn all(route: &Route, toolchains: &Toolchains) -> Vec<Result<Self>> {
        let start = Start::of(stage::dialect_read_by(route, 0, toolchains));
        Self::all_from(route, &start, toolchains)
    }

    pub(crate) fn all_from(
        route: &Route,
        start: &Start,
        toolchains: &Toolchains,
    ) -> Vec<Result<Self>> {
        let plan = |device| {
            let pipeline = Self::plan(route, start, device, toolchains)?;
            if !start.is_users || start.dialect == Dialect::Llvm || !route.is_modelled() {
                support::check_route(&pipeline, &toolchains.settings)?;
            }
            Ok(pipeline)
        };
        devices_for(route, toolchains).into_iter().map(|device| plan(device?)).collect()
    }

    /// Like the first of [`all_from`](Self::all_from), without sending anything through.
    pub(crate) fn unchecked(route: &Route, start: &Start, toolchains: &Toolchains) -> Result<Self> {
        let device =
            devices_for(route, toolchains).into_iter().next().expect("there is never none");
        Self::plan(route, start, device?, toolchains)
    }

    /// Another route for the same programs, under the same contract.
    pub(crate) fn rerouted(&self, route: &Route, toolchains: &Toolchains) -> Result<Self> {
        Self::unchecked(route, &Start::under(self.contract), toolchains)
    }

    pub(crate) fn plan(
        route: &Route,
        start: &Start,
        device: Option<Device>,
        toolchains: &Toolchains,
    ) -> Result<Self> {
        let (mut route, mut stages) = (route.clone(), Vec::<Stage>::new());
        let (executor, compiler) = loop {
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
            if slot.index < route.stages.len() {
                stages.push(stage::plan(&slot)?);
            } else if device.is_some() && slot.input == Format::LlvmIr {
                route.stages.push(Step { tool: "emit".into(), version: None, flags: Vec::new() });
            } else {
                break Executor::plan(&slot, stages.last())?;
            }
        };
        route
            .stages
            .iter_mut()
            .zip(&stages)
            .for_each(|(step, stage)| step.version.clone_from(&stage.version));
        if let Some(device) = &device {
            route.executor.version = Some(device.version.clone());
            route.executor.flags.retain(|flag| !flag.starts_with("device="));
            route.executor.flags.insert(0, format!("device={}", device.short_name()));
        }
        stages.extend(compiler);
        Ok(Self::assemble(route, stages, executor, start))
    }

    /// A route of one stage, `name`, that changes nothing. The file itself holds what it "wrote".
    pub(crate) fn in_place(name: &str, start: &Start) -> Result<Self> {
        let stage =
            Stage::new(None, Role::Rewrite, Format::of(start.dialect), Work::Commands(Vec::new()));
        Ok(Self::assemble(format!("{name} | model").parse()?, vec![stage], Executor::Model, start))
    }

    fn assemble(route: Route, stages: Vec<Stage>, executor: Executor, start: &Start) -> Self {
        let named = route.stages.iter().filter_map(|step| flag_value(&step.flags, "mtriple"));
        let triples = named.chain(start.triple.as_deref()).collect_vec();
        let is_plain =
            |triple: &&str| PLAIN_NAN_TARGETS.iter().any(|target| triple.starts_with(target));
        let mut formats =
            stages.iter().map(|stage| stage.output).chain([Format::of(start.dialect)]);
        let extra_nans = formats.any(|format| matches!(format, Format::Spirv | Format::Ptx))
            || !triples.iter().all(is_plain);
        // One contract serves all the IR on a route: that of its oldest LLVM, which promises least.
        let release =
            stages.iter().filter_map(Stage::llvm_release).min().unwrap_or(Contract::NEWEST_LLVM);
        let llvm = match start.contract {
            Some(Contract::Llvm { version, .. }) => Contract::Llvm { version, extra_nans },
            _ => Contract::Llvm { version: release, extra_nans },
        };
        let on_device = executor.device().map(Device::contract);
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
        let is_nvvm = start.dialect == Dialect::Llvm
            && triples.iter().any(|triple| triple.starts_with("nvptx"));
        let language = if is_nvvm { Language::Nvvm } else { Language::Plain(start.dialect) };
        Self { route, stages, executor, style: Style { form, release }, contract, llvm, language }
    }

    /// For what a stage wrote.
    pub(crate) fn contract_of(&self, dialect: Dialect) -> Contract {
        Contract::among([self.contract].into_iter().chain(self.later_contracts()), dialect)
    }

    /// Those that are known of other dialects than the source's.
    pub(crate) fn later_contracts(&self) -> impl Iterator<Item = Contract> {
        let has_llvm = self.stages.iter().any(|stage| stage.output == Format::LlvmIr);
        let known = has_llvm
            .then_some(self.llvm)
            .into_iter()
            .chain(self.executor.device().map(Device::contract));
        known.filter(|contract| contract.dialect() != self.contract.dialect())
    }

    pub const fn route(&self) -> &Route {
        &self.route
    }

    /// Roughly the CPU time that so many programs take together, in tenths of a millisecond. Schedules
    /// go by this and not by a clock, so that a seed replays.
    pub(crate) fn effort(&self, programs: usize) -> u64 {
        let of_stage = |stage: &Stage| match stage.output {
            _ if stage.commands().is_empty() => (0, 1),
            Format::LlvmIr => (150, 1),
            Format::Object | Format::Cubin => (500, 10),
            _ => (150, 4),
        };
        let of_device = self
            .executor
            .device()
            .map(|device| if device.api == Api::OpenCl { (3000, 60) } else { (300, 30) });
        self.stages
            .iter()
            .map(of_stage)
            .chain(of_device)
            .map(|(start, each)| start + each * programs as u64)
            .sum()
    }

    /// Whether each LLVM on the route has all the program's operations. An older one would take an
    /// intrinsic for a function of the user's, and leave it alone.
    pub(crate) fn knows(&self, program: &Program) -> bool {
        let oldest = self.stages.iter().filter_map(Stage::llvm_release).min();
        self.contract.dialect() != Dialect::Llvm
            || oldest.is_none_or(|oldest| oldest >= first_release_with(program))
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

    /// For a `program` that went down this route alone, which gave the `stages`.
    pub(crate) fn evidence(
        &self,
        program: &Program,
        sighting: &Sighting,
        stages: Vec<StageRecord>,
    ) -> Evidence {
        Evidence {
            divergence: Divergence::new(
                &self.route,
                self.contract,
                program,
                &sighting.input,
                sighting.symptom.clone(),
            ),
            form: self.style.form,
            later_contracts: self.later_contracts().collect(),
            stages,
            dossier: Dossier::default(),
        }
    }

    /// The position of the stage.
    pub(crate) fn emit(&self) -> Option<usize> {
        self.stages.iter().rposition(|stage| stage.role == Role::Emit)
    }

    /// Where a module may have only one entry point, the modes that the program needs of it.
    pub(crate) fn modes_of_entry_point(&self, program: &Program) -> Option<Environment> {
        // A shader's modes need capabilities, which change what a tool does to the whole module.
        let has_one = self.contract.dialect() == Dialect::Shader
            || self.route.runner() == Runner::Driver(Api::Vulkan)
            || self.stages.iter().any(|stage| stage.keeps_one_entry_point);
        let emitted = |modes, stage: &Stage| match &stage.work {
            Work::Own(Own::Emit(emit)) => emit.environment(modes),
            _ => modes,
        };
        has_one.then(|| self.stages.iter().fold(program.environment(), emitted))
    }

    /// Why the executor cannot run a source, if so. Where `emit` comes between, that has the say.
    pub(crate) fn obstacle(&self, program: &Program) -> Option<String> {
        // LangRef, "denormal-fp-math": a mode only says what the hardware does. PTX can flush only to
        // a zero of the same sign, and never in double.
        let is_foreign = |float| {
            let Denormals { input, output } = program.environment().of(float);
            [input, output].iter().any(|&mode| {
                mode == DenormalMode::PositiveZero || mode.flushes() && float == Float::Double
            })
        };
        let is_compiled_to_ptx = self.contract.dialect() == Dialect::Llvm
            && self.stages.iter().any(|stage| stage.output == Format::Ptx);
        match self.style.form {
            _ if self.emit().is_some() => None,
            _ if is_compiled_to_ptx && program.formats().any(is_foreign) => {
                Some("PTX has no such denormal mode".to_owned())
            }
            Form::Dispatched { .. } => self
                .executor
                .obstacle(&program.with_environment(Environment::plain(Dialect::Kernel))),
            Form::Function | Form::Kernel { .. } => self.executor.obstacle(program),
        }
    }

    /// Whether the program can be written for this route, and run in its own modes.
    pub(crate) fn can_carry(&self, program: &Program) -> bool {
        let is_written = match self.contract.dialect() {
            Dialect::Llvm => self.style.form.expresses(program),
            dialect => expresses(program, dialect),
        };
        // A first guess, since the stages before `emit` may change what it is given.
        let is_emitted = |stage: &Stage| match &stage.work {
            Work::Own(Own::Emit(emit)) if self.contract.dialect() == Dialect::Llvm => {
                emit.apply(program).is_some()
            }
            _ => true,
        };
        is_written && self.obstacle(program).is_none() && self.stages.iter().all(is_emitted)
    }
}
