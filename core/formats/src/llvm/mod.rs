//! Textual LLVM IR, as releases 14 to 23 spell it.
//!
//! Programs of every dialect are stored and shown in this syntax. What LLVM lacks is then written
//! as further flags, as `@canonball.` functions and as `"canonball-…"` attributes, none of which
//! [`Form::expresses`] lets through to a tool.

mod amdgcn;
mod attribute_text;
mod attributes;
mod builtin;
mod call;
mod constant;
mod dispatch;
mod editor;
mod excerpt;
mod function;
pub mod guest;
pub mod harness;
mod instruction;
mod module;
mod nvvm;
mod respell;
mod spelling;
mod tokens;
mod types;
mod write;
mod write_instruction;

use attributes::is_modelled;
use canonball_ir::{Dialect, Flags, Op, Program};
use module::Module;
pub use respell::{literal_spellings, mode_spellings};
pub use spelling::first_release_with;
pub use write::write_module;
pub use write_instruction::write_literal;

pub use crate::calling::{Form, Style, Syntax};
use crate::{
    Lifted, Named, caller_name,
    calling::Convention,
    function_name,
    language::{self, Functions, Language, LlvmInstruction},
    lift, numbered,
    unreadable::Result,
};

/// One program as a module of its own: how programs are stored, sent and shown.
pub fn write_program(program: &Program) -> String {
    write_module(&numbered([program]), Style::STORED)
}

/// Reads what [`write_program`] writes.
pub fn read_program(text: &str) -> Result<Program> {
    Ok(Module::index(text)?.lift_as(&function_name(0), None)?.program)
}

pub(crate) struct Llvm;

impl Language for Llvm {
    fn read<'a>(&self, file: &'a [u8]) -> Result<Box<dyn Functions + 'a>> {
        Ok(Box::new(Module::index(language::text(file)?)?))
    }

    fn spelling(&self, op: Op, flags: Flags, _: Dialect) -> Option<String> {
        spelling::spelling(op, flags)
    }

    fn expresses(&self, program: &Program, _: Dialect) -> bool {
        Form::Function.expresses(program)
    }

    fn translate(&self, instruction: LlvmInstruction, _: Dialect) -> Option<Flags> {
        let LlvmInstruction { op, flags, ends, result, .. } = instruction;
        spelling::spell(op, flags, ends, result).is_llvm.then_some(flags)
    }

    fn write(&self, programs: &[Named], _: Dialect, style: Style) -> Option<Vec<u8>> {
        Some(write_module(programs, style).into())
    }
}

impl Functions for Module<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Llvm
    }

    fn functions(&self) -> Vec<(&str, usize)> {
        let place = |start| self.tokens.cursor(start).peek().at;
        self.definitions.iter().map(|own| (own.name, place(own.tokens.start))).collect()
    }

    fn lift_as(&self, name: &str, source: Option<&Program>) -> Result<Lifted> {
        let stored_as = source.map(Program::result_type);
        lift::lift(&self.draft(name)?, stored_as, &|callee| self.draft(callee))
    }

    fn write_excerpt(&self, names: &[&str]) -> Option<Vec<u8>> {
        Some(self.keeping(names).into())
    }

    fn obstacle_to_entry(&self, _: &str) -> Option<&'static str> {
        None
    }

    fn write_entry_points(
        &self,
        functions: &[Named],
        style: Style,
    ) -> Option<(Vec<u8>, Vec<String>)> {
        let callers = (0..functions.len()).map(caller_name).collect();
        Some((self.with_callers(functions, style).into(), callers))
    }

    fn triple(&self) -> Option<&str> {
        self.triple
    }

    fn unmodelled_attributes(&self, name: &str) -> Vec<&str> {
        let all = self.definition(name).into_iter().flat_map(|own| self.attributes_of(own));
        all.filter(|tokens| !is_modelled(self.tokens.cursor(tokens.start).peek().name()))
            .map(|tokens| &self.tokens.source[self.bytes_of(tokens)])
            .collect()
    }

    fn convention(&self, name: &str) -> Convention {
        let Ok((draft, attributes, _)) = self.header(name) else { return Convention::default() };
        Convention { stores_result: draft.result.is_none(), attributes: attributes.target }
    }
}

#[cfg(test)]
mod tests;
