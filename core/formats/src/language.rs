//! What the rest of the crate asks of each language's folder.

use canonball_ir::{Dialect, Flags, FunctionText, Op, Program, Type};

use crate::{
    Lifted, Named, Unreadable,
    calling::{Convention, Style},
    lift::Wanted,
    unreadable::Result,
};

/// One that is only read implements `read` and `spelling`. It then expresses no program, and so is
/// never asked to write one. The `dialect` matters only to SPIR-V, which has two.
pub(crate) trait Language {
    /// Fails if the file as a whole is cut short or is something else.
    fn read<'a>(&self, file: &'a [u8]) -> Result<Box<dyn Functions + 'a>>;

    /// What it calls `op` with these flags on float, if it has it.
    fn spelling(&self, op: Op, flags: Flags, dialect: Dialect) -> Option<String>;

    /// What it calls each fast-math flag among the `flags`.
    fn fast_math_names(&self, flags: Flags) -> Vec<String> {
        (flags & Flags::FAST_MATH).words().collect()
    }

    /// Whether it can write the program's modes, types, constants, operations and branches.
    fn expresses(&self, _program: &Program, _dialect: Dialect) -> bool {
        false
    }

    /// The flags with which one of its instructions comes closest to LLVM's, if it has the operation.
    fn translate(&self, _instruction: LlvmInstruction, _dialect: Dialect) -> Option<Flags> {
        None
    }

    /// A module of programs that it expresses.
    fn write(&self, _programs: &[Named], _dialect: Dialect, _style: Style) -> Option<Vec<u8>> {
        None
    }

    /// For a binary language: the file as assembly.
    fn disassemble(&self, _file: &[u8]) -> Option<String> {
        None
    }

    /// For a binary language: the byte at which each instruction of some assembly starts.
    fn instruction_starts(&self, _assembly: &str) -> Vec<usize> {
        Vec::new()
    }
}

/// An instruction that [`emit`](crate::emit()) is translating.
#[derive(Clone, Copy)]
pub(crate) struct LlvmInstruction {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    /// The types of the first and last operands.
    pub(crate) ends: [Type; 2],
    pub(crate) result: Type,
    /// Whether its function flushes float subnormals.
    pub(crate) flushes: bool,
}

impl LlvmInstruction {
    /// Those that decide the result. The others only give the compiler freedom, and can be dropped.
    pub(crate) fn required_flags(self) -> Flags {
        self.flags & (Flags::SAT | Flags::ROUNDING)
    }
}

/// The functions of a file that has been read. A [`Module`](crate::Module) dereferences to this.
pub trait Functions: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// The name of each function that it defines, and where, in the file's order.
    fn functions(&self) -> Vec<(&str, usize)>;

    /// Never none.
    fn lift_as(&self, name: &str, wanted: Wanted) -> Result<Vec<Lifted>>;

    /// The function as a text that stands alone, which may have lost some of its meaning.
    fn text_of(&self, _name: &str) -> Option<FunctionText> {
        None
    }

    /// Where debug information says that the file was made of another: the line there that gave what is `at`.
    fn source_line(&self, _at: usize) -> Option<usize> {
        None
    }

    /// The places outside a function that decide what it means, such as SPIR-V's execution modes.
    fn declarations_for(&self, _name: &str) -> Vec<usize> {
        Vec::new()
    }

    /// `None` if the file will do as it is.
    fn write_excerpt(&self, _names: &[&str]) -> Option<Vec<u8>> {
        None
    }

    /// Why a function that has been lifted cannot be given an entry point, if so.
    fn obstacle_to_entry(&self, _name: &str) -> Option<&'static str> {
        Some("Canonball reads its language, and does not write it")
    }

    /// For functions without an obstacle.
    fn write_entry_points(&self, _: &[Named], _: Style) -> Option<(Vec<u8>, Vec<String>)> {
        None
    }

    fn triple(&self) -> Option<&str> {
        None
    }

    /// A function's attributes that its program does not have, as they are written.
    fn unmodelled_attributes(&self, _name: &str) -> Vec<&str> {
        Vec::new()
    }

    /// How to call a function once it is compiled. A SPIR-V function is read back as LLVM IR first.
    fn convention(&self, _name: &str) -> Convention {
        Convention::default()
    }
}

pub(crate) fn text(file: &[u8]) -> Result<&str> {
    str::from_utf8(file).map_err(|_| Unreadable::malformed("this is not UTF-8 text"))
}
