//! A route whose steps have been fitted to this machine.

use canonball_findings::{Contracts, Note, NoteKind, Role};
use canonball_formats::{Format, llvm::Style};
use canonball_ir::{Dialect, Environment, Flags, InstructionSet, Program};
use canonball_oracle::Contract;
use canonball_route::{Api, FlagKind, Route};

use super::Start;
use crate::{
    Device,
    executor::Platform,
    stage::{Stage, Work},
};

pub struct Pipeline {
    /// With each tool's full version, and the device's name.
    pub route: Route,
    /// One for each of the route's, then the executor's compiler if it needs one.
    pub(crate) stages: Vec<Stage>,
    pub(crate) platform: Platform,
    pub start: Start,
    /// How a source in LLVM IR is written.
    pub style: Style,
    pub(crate) contracts: Contracts,
    pub language: InstructionSet,
}

impl Pipeline {
    /// The source's.
    pub const fn contract(&self) -> Contract {
        self.contracts.source
    }

    pub const fn device(&self) -> Option<&Device> {
        self.platform.device()
    }

    pub(crate) const fn target(&self) -> Option<&Device> {
        self.platform.target()
    }

    /// How many programs one module may hold.
    pub(crate) fn most_together(&self) -> usize {
        let starts_a_process =
            self.stages.iter().any(|stage| matches!(stage.work, Work::Commands(_)));
        match self.platform {
            // RADV gets each shader alone, and to write it so is quicker than to cut it from a module.
            Platform::Radv(_) if !starts_a_process => 1,
            // A driver inlines a whole module into one function, and past this size each program costs it more.
            Platform::Radv(_) | Platform::Driver(_) => 128,
            Platform::Model | Platform::Cpu(_) => usize::MAX,
        }
    }

    /// Roughly the CPU time that so many programs take together, in tenths of a millisecond. Schedules
    /// go by this and not by a clock, so that a seed replays.
    pub fn effort(&self, programs: usize) -> u64 {
        let is_at_a_level = |at: usize| {
            self.route.step(at).has(FlagKind::Level) || self.route.step(at).has(FlagKind::Mix)
        };
        let of_stage = |(at, stage): (usize, &Stage)| match stage.output {
            _ if stage.commands().is_empty() => (0, 1),
            Format::LlvmIr => (200, if is_at_a_level(at) { 3 } else { 1 }),
            Format::Object | Format::Cubin => (500, 10),
            Format::Amdgpu if stage.generation.is_some() => (270, 16),
            Format::Amdgpu => (0, 20),
            _ => (150, 4),
        };
        let of_device = self.device().map(|device| device.api.row().effort);
        self.stages
            .iter()
            .enumerate()
            .map(of_stage)
            .chain(of_device)
            .map(|(start, each)| start + each * programs as u64)
            .sum()
    }

    pub fn note(&self, kind: NoteKind, step: usize, subject: String, detail: String) -> Note {
        Note { kind, stage: self.route.step(step).to_string(), subject, detail }
    }

    /// Whether it is one from [`in_place`](Self::in_place).
    pub fn is_in_place(&self) -> bool {
        self.stages
            .iter()
            .any(|stage| matches!(&stage.work, Work::Commands(commands) if commands.is_empty()))
    }

    pub fn has_emit(&self) -> bool {
        self.stages.iter().any(|stage| stage.role == Role::Emit)
    }

    /// Where a module may have only one entry point, the modes that the program needs of it, and
    /// whether it has a decoration of float_controls2.
    pub(crate) fn modes_of_entry_point(&self, program: &Program) -> Option<(Environment, bool)> {
        // In a shader both need capabilities, which change what a tool does to the whole module.
        let has_one = self.contract().dialect() == Dialect::Shader
            || self.route.executor().api() == Some(Api::Vulkan)
            || self.stages.iter().any(|stage| stage.keeps_one_entry_point);
        let emitted = |modes, stage: &Stage| match &stage.work {
            Work::BuiltIn(work) => work.environment(modes),
            Work::Commands(_) | Work::Radv(_) => modes,
        };
        has_one.then(|| {
            let modes = self.stages.iter().fold(program.environment(), emitted);
            (modes, !modes.has_default_flags() && program.carries(Flags::EXPLICIT))
        })
    }
}
