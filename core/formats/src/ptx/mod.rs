//! PTX: device functions, read as `llc` writes them and written for `ptxas`.

mod float;
mod function;
mod instruction;
mod integer;
mod kernel;
mod module;
mod operand;
mod parameter;
mod spelling;
mod tokens;
mod write;

use canonball_ir::{Dialect, Flags, Op, Program};
pub use kernel::{kernel_for_callable, kernel_in};
use module::Module;

use crate::{
    Lifted, Named, Unreadable,
    calling::Style,
    language::{self, Functions, Language, LlvmInstruction},
    lift::{self, Wanted},
    unreadable::Result,
};

pub(crate) struct Ptx;

impl Language for Ptx {
    fn read<'a>(&self, file: &'a [u8]) -> Result<Box<dyn Functions + 'a>> {
        Ok(Box::new(Module::index(language::text(file)?)?))
    }

    fn spelling(&self, op: Op, flags: Flags, _: Dialect) -> Option<String> {
        spelling::spelling(op, flags)
    }

    fn expresses(&self, program: &Program, _: Dialect) -> bool {
        write::expresses(program)
    }

    fn translate(&self, instruction: LlvmInstruction, _: Dialect) -> Option<Flags> {
        write::translate(instruction)
    }

    fn write(&self, programs: &[Named], _: Dialect, _: Style) -> Option<Vec<u8>> {
        Some(write::write_module(programs).into())
    }
}

impl Functions for Module<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Ptx
    }

    fn functions(&self) -> Vec<(&str, usize)> {
        let place = |start| self.tokens.cursor(start).peek().at;
        self.definitions.iter().map(|&(name, start)| (name, place(start))).collect()
    }

    /// PTX passes mere bits, so the types are those of the `source` where there is one.
    fn lift_as(&self, name: &str, wanted: Wanted) -> Result<Vec<Lifted>> {
        let source = if let Wanted::Counterpart(source) = wanted { Some(source) } else { None };
        let start =
            self.by_name.get(name).ok_or_else(|| Unreadable::outside("a missing function"))?;
        let draft = function::read(self.tokens.cursor(*start), source)?;
        lift::lift(&draft, wanted, &|_| Err(Unreadable::outside("a call")))
    }

    fn obstacle_to_entry(&self, _: &str) -> Option<&'static str> {
        None
    }

    fn write_entry_points(&self, functions: &[Named], _: Style) -> Option<(Vec<u8>, Vec<String>)> {
        let names = functions.iter().map(|(name, _)| name.clone()).collect();
        Some((self.with_kernel(functions).into(), names))
    }
}
