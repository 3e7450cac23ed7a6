//! Canonball's own translation of LLVM IR to a shader, a kernel or PTX.

use anyhow::{Result, bail};
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_ir::{Controls, Denormals, Dialect, Environment, Float, Program, Rounding};
use canonball_route::Step;

use super::{BuiltIn, Slot, Stage, dialect_read_by};
use crate::Device;

struct Emit {
    dialect: Dialect,
    /// Whether to write execution modes, which some tools refuse.
    has_modes: bool,
    device: Option<Device>,
}

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let unknown = || {
        bail!(
            "{step} is unknown; write emit, or emit(TARGET) with shader, kernel or ptx, and perhaps no-modes"
        )
    };
    let (mut dialect, mut has_modes) =
        (dialect_read_by(slot.route, slot.index + 1, slot.toolchains), true);
    for flag in step.arguments() {
        match flag.to_ascii_lowercase().as_str() {
            "shader" => dialect = Dialect::Shader,
            "kernel" => dialect = Dialect::Kernel,
            "ptx" => dialect = Dialect::Ptx,
            "no-modes" => has_modes = false,
            _ => return unknown(),
        }
    }
    if step.version.is_some() {
        return unknown();
    } else if dialect == Dialect::Llvm {
        bail!(
            "what follows {step} does not say what to write; write emit(shader), emit(kernel) or emit(ptx)"
        );
    }
    let emit = Emit {
        dialect,
        has_modes,
        device: slot.device.filter(|device| device.api.dialect() == dialect).cloned(),
    };
    Ok(Stage { dialect: Some(dialect), ..Stage::built_in(Role::Emit, Format::of(dialect), emit) })
}

impl BuiltIn for Emit {
    fn translate(&self, program: &Program) -> Option<Program> {
        let emitted = canonball_formats::emit(
            program,
            self.dialect,
            self.environment(program.environment()),
        )?;
        self.device.iter().all(|device| device.obstacle(&emitted).is_none()).then_some(emitted)
    }

    /// The nearest to LLVM's that the device declares.
    fn environment(&self, source: Environment) -> Environment {
        let plain = Environment::plain(self.dialect);
        let strict = Controls {
            preserves_specials: true,
            rounding: Some(Rounding::Nearest),
            default_flags: None,
        };
        let nearest = |environment: Environment, float| {
            let denormals = Some(source.of(float))
                .filter(|modes| [Denormals::IEEE, Denormals::PRESERVE_SIGN].contains(modes));
            let controls = if self.dialect == Dialect::Shader { strict } else { Controls::NONE };
            environment
                .with(float, denormals.unwrap_or(Denormals::DYNAMIC))
                .with_controls(float, controls)
        };
        if !self.has_modes || self.dialect == Dialect::Ptx {
            return plain;
        }
        let wanted = Float::IEEE.into_iter().fold(plain, nearest);
        self.device.as_ref().map_or(wanted, |device| device.restrict(wanted))
    }
}
