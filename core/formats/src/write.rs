//! Writing, whatever the dialect.

use canonball_ir::{Dialect, Flags, Op, Program};

use crate::{
    Artifact,
    llvm::{self, Form, Style},
    ptx, spirv,
};

/// Whether the dialect can say all that `program` means.
pub fn expresses(program: &Program, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Llvm => Form::Function.expresses(program),
        Dialect::Kernel | Dialect::Shader => spirv::expresses(program, dialect),
        Dialect::Ptx => ptx::expresses(program),
    }
}

/// Each program, which the dialect must express, is a function with the name of its number.
pub fn write_module(programs: &[&Program], dialect: Dialect) -> Artifact {
    match dialect {
        Dialect::Llvm => Artifact::LlvmIr(llvm::write_module(
            programs.iter().copied().enumerate(),
            Style::STORED,
        )),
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
