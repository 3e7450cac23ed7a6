//! A run: one program's way down a route, and what it gave on some inputs.

use std::sync::{Arc, OnceLock};

use canonball_amdgpu::{Launch, Listing, Unmodelled};
use canonball_formats::{Artifact, Imports, Module, Unreadable};
use canonball_ir::Program;
use canonball_oracle::{Column, Contract, Inputs, Outcome};
use canonball_route::{Executor, Route, Step, Tool};

use crate::{Contracts, Failure, Role, StageRecord};

/// Of a program that comes from elsewhere. Judging costs far more for each instruction than reading does.
pub(crate) const MAX_INSTRUCTIONS: usize = 256;

/// Of such a program that is stored as a function with loops or memory, and of what a tool makes of it.
pub(crate) const MAX_UNROLLED_INSTRUCTIONS: usize = 4096;

pub struct Run<'r, 'o> {
    pub outputs: &'r Outputs<'o>,
    /// The program's position in the outputs.
    pub index: usize,
    pub source: &'r Program,
    /// The program as the last stage left it.
    pub output: Result<Snapshot, Unreadable>,
    pub inputs: Inputs,
    pub results: Results,
}

pub enum Results {
    /// The model does not evaluate a program that the stages left as it was.
    Untouched,
    /// One column for each execution.
    Columns(Vec<Column>),
    /// Only one row's is known. Code that trapped or hung has undefined behaviour as its outcome.
    One { row: usize, outcome: Outcome },
    /// With the number of the step.
    Failed(usize, Failure),
    /// With the reason.
    Unavailable(String),
}

/// A program at some point of its way, and the contract that it is under there.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub program: Arc<Program>,
    pub contract: Contract,
}

impl Snapshot {
    pub fn new(program: Program, contract: Contract) -> Self {
        Self { program: program.into(), contract }
    }

    /// The same program under the same contract can give nothing new.
    pub fn is(&self, program: &Program, contract: Contract) -> bool {
        self.program.computes_as(program) && self.contract == contract
    }
}

/// What the stages of a route wrote for some programs together. Each output is read back only when
/// some program needs it.
pub struct Outputs<'a> {
    pub route: &'a Route,
    pub contracts: &'a Contracts,
    /// One for each stage that ran, and one for an executor that had to compile first.
    pub stages: &'a [StageRecord],
    /// Of the programs.
    pub names: &'a [String],
    /// One for each stage whose output is not merely run.
    modules: Vec<OnceLock<Result<Module<'a>, Unreadable>>>,
    /// Of each program's machine code.
    imports: OnceLock<Vec<Imports>>,
    assembly: OnceLock<Listing<'a>>,
}

impl<'a> Outputs<'a> {
    pub fn new(
        route: &'a Route,
        contracts: &'a Contracts,
        stages: &'a [StageRecord],
        names: &'a [String],
    ) -> Self {
        let passed_on =
            stages.iter().take_while(|stage| stage.output.is_some() && !stage.is_final());
        let modules = passed_on.map(|_| OnceLock::new()).collect();
        Self {
            route,
            contracts,
            stages,
            names,
            modules,
            imports: OnceLock::new(),
            assembly: OnceLock::new(),
        }
    }

    /// What that stage wrote, unless it is only run.
    pub fn module(&self, step: usize) -> Option<Result<&Module<'a>, Unreadable>> {
        let (module, output) = (self.modules.get(step)?, self.stages[step].output.as_ref()?);
        Some(module.get_or_init(|| output.open()).as_ref().map_err(Clone::clone))
    }

    /// The number of stages whose output is not merely run.
    pub const fn passed_on(&self) -> usize {
        self.modules.len()
    }

    /// What that stage made of `source`, which is program `index`.
    pub fn after(
        &self,
        step: usize,
        index: usize,
        source: &Program,
    ) -> Option<Result<Snapshot, Unreadable>> {
        Some(self.module(step)?.and_then(|module| self.read(module, index, source)))
    }

    pub(crate) fn read(
        &self,
        module: &Module,
        index: usize,
        source: &Program,
    ) -> Result<Snapshot, Unreadable> {
        let program = module.counterpart(&self.names[index], source)?;
        Ok(Snapshot::new(program, self.contracts.of(module.dialect())))
    }

    /// What each stage in turn made of it.
    pub fn read_back(
        &self,
        index: usize,
        source: &Program,
    ) -> impl Iterator<Item = Result<Snapshot, Unreadable>> {
        (0..).map_while(move |step| self.after(step, index, source))
    }

    /// What the last stage that passed something on made of it, or else the source itself.
    pub fn last(&self, index: usize, source: &Program) -> Result<Snapshot, Unreadable> {
        let output =
            self.passed_on().checked_sub(1).and_then(|step| self.after(step, index, source));
        output.unwrap_or_else(|| Ok(Snapshot::new(source.clone(), self.contracts.source)))
    }

    /// The number of the last `emit`.
    pub fn emit(&self) -> Option<usize> {
        self.stages.iter().rposition(|stage| stage.role == Role::Emit)
    }

    /// The AMD assembly that the last stage wrote, if it wrote any.
    pub fn assembly(&self) -> Option<&Listing<'a>> {
        let Some(Artifact::Amdgpu(text)) = &self.stages.last()?.output else { return None };
        Some(self.assembly.get_or_init(|| Listing::read(text)))
    }

    /// The ways to run that of program `index`, which the compiler was `given` in that form.
    pub fn launches(
        &self,
        index: usize,
        given: &Program,
    ) -> Option<Result<Vec<Launch>, Unmodelled>> {
        Some(self.assembly()?.launches(&self.names[index], index, given))
    }

    pub(crate) fn imports(&self, index: usize) -> Imports {
        let code = self.stages.last().and_then(|stage| stage.output.as_ref());
        code.map(|code| self.imports.get_or_init(|| code.imports(self.names))[index])
            .unwrap_or_default()
    }

    /// Whether the route tests only what its tools change. One that translates, links or compiles
    /// always does something.
    pub(crate) fn only_rewrites(&self) -> bool {
        let rewrites = |(step, stage): (&Step, &StageRecord)| match stage.role {
            // Without commands, it stands for a rewrite that the user wrote out.
            Role::Rewrite => {
                step.tool != Tool::Link && !stage.is_final() && !stage.commands.is_empty()
            }
            Role::Proposal => true,
            Role::Translation | Role::Emit => false,
        };
        self.route.stages.iter().zip(self.stages).all(rewrites)
            && match self.route.executor() {
                Executor::Model => true,
                Executor::Cpu => !self.route.stages.is_empty(),
                Executor::Driver(_) => false,
            }
    }
}

impl<'r, 'o> Run<'r, 'o> {
    /// Of the only program in the `outputs`, from what was recorded of it.
    pub fn recorded(
        outputs: &'r Outputs<'o>,
        source: &'r Program,
        inputs: Inputs,
        results: Results,
    ) -> Self {
        let output = outputs.last(0, source);
        Self { outputs, index: 0, source, output, inputs, results }
    }

    /// One for each column of results, if those are the model's of AMD assembly.
    pub(crate) fn launches(&self) -> Vec<Launch> {
        let given = self.output.as_ref().ok();
        given
            .and_then(|given| self.outputs.launches(self.index, &given.program)?.ok())
            .unwrap_or_default()
    }

    /// The source's.
    pub const fn contract(&self) -> Contract {
        self.outputs.contracts.source
    }
}
