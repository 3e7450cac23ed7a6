//! Writing, whatever the dialect.

use canonball_ir::{Dialect, Flags, Op, Program};

use crate::{
    Artifact, function_name,
    llvm::{self, Form, Style},
    ptx, spirv,
};

/// A program, and what its function is called.
pub type Named<'p> = (String, &'p Program);

/// Each program with the name of its number.
pub fn numbered<'p>(programs: impl IntoIterator<Item = &'p Program>) -> Vec<Named<'p>> {
    programs
        .into_iter()
        .enumerate()
        .map(|(index, program)| (function_name(index), program))
        .collect()
}

/// Whether the dialect can say all that `program` means.
pub fn expresses(program: &Program, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Llvm => Form::Function.expresses(program),
        Dialect::Kernel | Dialect::Shader => spirv::expresses(program, dialect),
        Dialect::Ptx => ptx::expresses(program),
    }
}

/// The dialect must express each program. `style` is for LLVM IR; in the other dialects the module
/// has entry points that run the programs on [`Cells`](crate::Cells).
pub fn write_module(programs: &[Named], dialect: Dialect, style: Style) -> Artifact {
    match dialect {
        Dialect::Llvm => Artifact::LlvmIr(llvm::write_module(programs, style)),
        Dialect::Kernel | Dialect::Shader => {
            Artifact::Spirv(spirv::write_module(programs, dialect))
        }
        Dialect::Ptx => Artifact::Ptx(ptx::write_module(programs)),
    }
}

/// What the dialect calls `op` with these flags on float, if it has it.
pub fn spelling(op: Op, flags: Flags, dialect: Dialect) -> Option<String> {
    match dialect {
        Dialect::Llvm => llvm::spelling(op, flags),
        Dialect::Kernel | Dialect::Shader => spirv::spelling(op, flags, dialect),
        Dialect::Ptx => ptx::spelling(op, flags),
    }
}
