//! The stages that are part of Canonball. They read each function back, and write a new module.

use canonball_formats::{Artifact, Named, llvm::Style, opencl_c, write_module};
use canonball_ir::{Dialect, Program};
use itertools::Itertools;

use super::{Lowering, emit::Emit, lower::UsersLowering};

pub(crate) enum Own {
    Lower(Lowering),
    LowerAs(UsersLowering),
    Emit(Emit),
    /// For a device that takes no SPIR-V.
    OpenClC,
}

impl Own {
    /// `input` holds what became of the `sources`. Each that cannot be read or written is left out,
    /// and those that are not are named in the result.
    pub(super) fn run(
        &self,
        input: &Artifact,
        sources: &[Named],
        style: Style,
    ) -> (Artifact, Vec<String>) {
        let module = input.open().ok();
        let translate = |(name, source): &Named| {
            Some((
                name.clone(),
                self.translate(&module.as_ref()?.counterpart(name, source).ok()?, style)?,
            ))
        };
        let programs = sources.iter().filter_map(translate).collect_vec();
        let named = programs.iter().map(|(name, program)| (name.clone(), program)).collect_vec();
        let output = match self {
            Self::Lower(_) | Self::LowerAs(_) => write_module(&named, Dialect::Llvm, style),
            Self::Emit(emit) => write_module(&named, emit.dialect, style),
            Self::OpenClC => Artifact::OpenclC(opencl_c::write_module(&named)),
        };
        (output, programs.into_iter().map(|(name, _)| name).collect())
    }

    fn translate(&self, program: &Program, style: Style) -> Option<Program> {
        match self {
            Self::Lower(lowering) => {
                lowering.apply(program).filter(|lowered| style.form.expresses(lowered))
            }
            Self::LowerAs(lowering) => {
                lowering.apply(program).filter(|lowered| style.form.expresses(lowered))
            }
            Self::Emit(emit) => emit.apply(program),
            Self::OpenClC => opencl_c::expresses(program).then(|| program.clone()),
        }
    }
}
