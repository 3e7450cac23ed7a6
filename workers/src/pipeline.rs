//! A route, matched with the tools on this machine.

use anyhow::{Result, bail};
use canonball_findings::{Note, NoteKind, Role, Route, flag_value};
use canonball_formats::{
    Format,
    llvm::{Form, Style},
};
use canonball_fuzzer::Language;
use canonball_ir::{Dialect, Program};
use canonball_oracle::Contract;
use itertools::Itertools;

use crate::{
    Settings, Toolchains,
    executor::{EXECUTORS, Executor},
    stage::{STAGES, Slot, Stage, Work},
    support,
};

/// The targets for which LangRef says that no NaN payloads are added.
const PLAIN_NAN_TARGETS: [&str; 5] = ["x86", "i386", "i686", "aarch64", "arm"];

pub struct Pipeline {
    /// With each tool's full version.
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
}

impl Start {
    const fn format(&self) -> Format {
        match self.dialect {
            Dialect::Llvm => Format::LlvmIr,
            Dialect::Kernel | Dialect::Shader => Format::Spirv,
            Dialect::Ptx => Format::Ptx,
        }
    }
}

impl Pipeline {
    /// Finds the tools, checks that the steps fit, and sends one plain program through them. An
    /// error is one line, with the remedy.
    pub fn new(route: &Route, toolchains: &Toolchains, settings: &Settings) -> Result<Self> {
        let start = Start { dialect: Dialect::Llvm, triple: None, contract: None };
        Self::from_start(route, &start, toolchains, settings)
    }

    pub(crate) fn from_start(
        route: &Route,
        start: &Start,
        toolchains: &Toolchains,
        settings: &Settings,
    ) -> Result<Self> {
        let mut stages: Vec<Stage> = Vec::new();
        let slot = |stages: &[Stage]| {
            let mut formats =
                [start.format()].into_iter().chain(stages.iter().map(|stage| stage.output));
            let input = formats.clone().next_back().unwrap_or(Format::LlvmIr);
            let (after_spirv, triple) = (formats.contains(&Format::Spirv), start.triple.as_deref());
            Slot { toolchains, route, index: stages.len(), input, after_spirv, triple }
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
        let (executor, compiler) = Executor::plan(&slot(&stages), stages.last())?;

        let mut route = route.clone();
        route
            .stages
            .iter_mut()
            .zip(&stages)
            .for_each(|(step, stage)| step.version.clone_from(&stage.version));
        stages.extend(compiler);
        let pipeline = Self::assemble(route, stages, executor, start);
        if start.dialect == Dialect::Llvm {
            support::check_route(&pipeline, settings)?;
        }
        Ok(pipeline)
    }

    /// A route of one stage, `name`, that changes nothing. The file itself holds what it "wrote".
    pub(crate) fn in_place(name: &str, start: &Start) -> Result<Self> {
        let stage = Stage::new(None, Role::Rewrite, start.format(), Work::Commands(Vec::new()));
        Ok(Self::assemble(format!("{name} | model").parse()?, vec![stage], Executor::Model, start))
    }

    fn assemble(route: Route, stages: Vec<Stage>, executor: Executor, start: &Start) -> Self {
        let named = route.stages.iter().filter_map(|step| flag_value(&step.flags, "mtriple"));
        let triples = named.chain(start.triple.as_deref()).collect_vec();
        let is_plain =
            |triple: &&str| PLAIN_NAN_TARGETS.iter().any(|target| triple.starts_with(target));
        let mut formats = stages.iter().map(|stage| stage.output).chain([start.format()]);
        let extra_nans = formats.contains(&Format::Spirv) || !triples.iter().all(is_plain);
        // One contract serves all the IR on a route: that of its oldest LLVM, which promises least.
        let release =
            stages.iter().filter_map(Stage::llvm_release).min().unwrap_or(Contract::NEWEST_LLVM);
        let llvm = match start.contract {
            Some(Contract::Llvm { version, .. }) => Contract::Llvm { version, extra_nans },
            _ => Contract::Llvm { version: release, extra_nans },
        };
        let contract = start
            .contract
            .filter(|_| start.dialect != Dialect::Llvm)
            .unwrap_or(llvm.for_dialect(start.dialect));
        let style = Style {
            form: stages.iter().find_map(|stage| stage.form).unwrap_or(Form::Function),
            release,
        };
        let is_nvvm = start.dialect == Dialect::Llvm
            && triples.iter().any(|triple| triple.starts_with("nvptx"));
        let language = if is_nvvm { Language::Nvvm } else { Language::Plain(start.dialect) };
        Self { route, stages, executor, style, contract, llvm, language }
    }

    /// For what a stage wrote.
    pub(crate) fn contract_of(&self, dialect: Dialect) -> Contract {
        if dialect == Dialect::Llvm { self.llvm } else { self.contract.for_dialect(dialect) }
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
        self.style.form.expresses(program) && self.executor.can_run(program)
    }
}
