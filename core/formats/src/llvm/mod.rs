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
mod declaration;
mod dispatch;
mod editor;
mod excerpt;
mod function;
pub mod guest;
pub mod harness;
mod instruction;
mod intrinsic;
mod memory;
mod module;
mod nvvm;
mod respell;
mod spelling;
mod text;
mod tokens;
mod types;
mod write;
mod write_call;
mod write_instruction;

use attributes::{INTERFACE, is_modelled};
use canonball_ir::{Dialect, Flags, FunctionText, Op, Program};
use function::Header;
use itertools::Itertools;
use module::Module;
pub use respell::{literal_spellings, mode_spellings};
pub use spelling::{first_release_with, has_constrained_form};
pub use text::{instructions_of, programs_of};
pub use write::write_module;
pub use write_instruction::write_literal;

pub use crate::calling::{Form, Style, Syntax};
use crate::{
    Lifted, Named, Unreadable, caller_name,
    calling::Convention,
    function_name,
    language::{self, Functions, Language, LlvmInstruction},
    lift::{self, Passing, Wanted},
    numbered,
    unreadable::Result,
};

/// One program as a module of its own: how programs are stored, sent and shown.
pub fn write_program(program: &Program) -> String {
    let text = write_module(&numbered([program]), Style::STORED);
    match program.interface() {
        Some(interface) => {
            text.replacen(" {\n", &format!(" \"{INTERFACE}\"=\"{interface}\" {{\n"), 1)
        }
        None => text,
    }
}

/// Reads what [`write_program`] writes.
pub fn read_program(text: &str) -> Result<Program> {
    let (module, name) = (Module::index(text)?, function_name(0));
    let interface = module.header(&name)?.attributes.interface;
    let mut all = module.lift_as(
        &name,
        if interface.is_some() { Wanted::EachEffect } else { Wanted::FirstResult },
    )?;
    let is_meant = |own: &Lifted| {
        interface.is_none()
            || own.program.interface().is_none_or(|own| Some(own) == interface.as_ref())
    };
    let meant = all
        .iter()
        .position(is_meant)
        .ok_or_else(|| Unreadable::malformed("the function has no such result"))?;
    let Lifted { program, is_structured, .. } = all.swap_remove(meant);
    match interface {
        _ if is_structured => Ok(program.with_text(module.function_text(&name))),
        Some(own) if own.inputs.len() != program.params().len() => {
            Err(Unreadable::malformed("its interface has other arguments"))
        }
        _ => Ok(program.with_interface(interface)),
    }
}

/// The function that is written for a program.
pub fn text_of(program: &Program) -> Option<FunctionText> {
    Module::index(&write_program(program)).ok()?.function_text(&function_name(0))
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

    fn lift_as(&self, name: &str, wanted: Wanted) -> Result<Vec<Lifted>> {
        lift::lift(&self.draft(name)?, wanted, &|callee| self.draft(callee))
    }

    fn text_of(&self, name: &str) -> Option<FunctionText> {
        self.function_text(name)
    }

    fn source_line(&self, at: usize) -> Option<usize> {
        self.debug_line(at)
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
        let Ok(Header { draft, attributes, returns, .. }) = self.header(name) else {
            return Convention::default();
        };
        let pointers =
            draft.params.iter().positions(|param| matches!(param.passing, Passing::Pointer));
        Convention {
            stores_result: draft.result.is_none(),
            pointers: pointers.collect(),
            returns: returns.to_string(),
            attributes: attributes.target,
        }
    }
}

#[cfg(test)]
mod tests;
