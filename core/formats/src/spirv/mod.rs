//! SPIR-V, as OpenCL kernels and as Vulkan shaders.

mod assembler;
mod binary;
mod caller;
mod declarations;
mod disassembly;
mod entry;
mod excerpt;
mod function;
mod instruction;
mod modes;
mod module;
mod opcodes;
mod types;
mod write;

use binary::Instruction;
use canonball_ir::{Dialect, Flags, Holder, Op, Program};
use itertools::Itertools;
use module::Module;
use rspirv::spirv::Op as Opcode;

use crate::{
    Lifted, Named, caller_name,
    calling::Style,
    language::{Functions, Language, LlvmInstruction},
    lift::Wanted,
    unreadable::Result,
};

pub use binary::without_source_language;
pub use entry::with_uniform_inputs;

pub(crate) struct Spirv;

impl Language for Spirv {
    fn read<'a>(&self, file: &'a [u8]) -> Result<Box<dyn Functions + 'a>> {
        Ok(Box::new(Module::index(file)?))
    }

    fn spelling(&self, op: Op, flags: Flags, dialect: Dialect) -> Option<String> {
        opcodes::spelling(op, flags, dialect)
    }

    fn fast_math_names(&self, flags: Flags) -> Vec<String> {
        modes::fast_math_names(flags)
    }

    fn expresses(&self, program: &Program, dialect: Dialect) -> bool {
        write::has_modes(program.environment(), dialect) && write::has_operations(program, dialect)
    }

    fn translate(&self, instruction: LlvmInstruction, dialect: Dialect) -> Option<Flags> {
        write::translate(instruction, dialect)
    }

    fn write(&self, programs: &[Named], dialect: Dialect, _: Style) -> Option<Vec<u8>> {
        Some(write::write_module(programs, dialect))
    }

    fn disassemble(&self, file: &[u8]) -> Option<String> {
        Module::index(file).ok()?;
        disassembly::disassemble(file)
    }

    fn instruction_starts(&self, assembly: &str) -> Vec<usize> {
        use logos::Logos;
        #[derive(Logos, PartialEq)]
        #[logos(skip(r#"\s+|;[^\n]*|"([^"\\]|\\.)*""#, allow_greedy = true))]
        enum Word {
            #[regex(r#"(%[^\s;="]+\s*=\s*)?Op[A-Z][A-Za-z0-9]*"#)]
            Instruction,
            #[regex(r#"[^\s;"]+"#, priority = 1)]
            Operand,
        }
        let words = Word::lexer(assembly).spanned();
        words.filter(|(word, _)| *word == Ok(Word::Instruction)).map(|(_, at)| at.start).collect()
    }
}

impl Functions for Module {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn functions(&self) -> Vec<(&str, usize)> {
        let named = self.by_name.iter().map(|(name, id)| (name.as_str(), &self.functions[id]));
        let computing = named.filter(|(_, function)| !function.is_wrapper);
        let places = computing.map(|(name, function)| (name, function.instructions.start));
        places.sorted_by_key(|&(_, at)| at).collect()
    }

    fn lift_as(&self, name: &str, wanted: Wanted) -> Result<Vec<Lifted>> {
        self.lift_function(name, wanted)
    }

    /// That of a function is given just before it, or else with its first statement.
    fn source_line(&self, at: usize) -> Option<usize> {
        let function = self.functions.values().find(|own| own.instructions.contains(&at))?;
        let line = |at| match self.binary.instruction(at) {
            Instruction { opcode: Some(Opcode::Line), operands: &[_, line, _], .. } => {
                Some(line as usize)
            }
            _ => None,
        };
        (function.instructions.start.saturating_sub(1)..at)
            .rev()
            .chain(at..function.instructions.end)
            .find_map(line)
    }

    fn declarations_for(&self, name: &str) -> Vec<usize> {
        self.by_name.get(name).map(|&id| self.bearing_on(id)).unwrap_or_default()
    }

    fn write_excerpt(&self, names: &[&str]) -> Option<Vec<u8>> {
        Some(self.without_inlining(names))
    }

    fn obstacle_to_entry(&self, name: &str) -> Option<&'static str> {
        let id = *self.by_name.get(name)?;
        if self.modes_of(id).is_ok_and(|modes| modes.environment.is_unlinked) {
            Some("no entry point reaches it, so it has no execution modes to run in")
        } else if self.dialect == Dialect::Kernel
            && !self.variables_in(&self.reached_by([id])).is_empty()
        {
            Some("it reads a built-in variable, which differs between the invocations of a device")
        } else if self
            .lift_function(name, Wanted::FirstResult)
            .is_ok_and(|all| all[0].program.interface().is_some_and(|own| own.has(Holder::Pointee)))
        {
            Some("it reads through a pointer, and a kernel of SPIR-V gets only values on a device")
        } else if self
            .reached_by([id])
            .iter()
            .flat_map(|id| self.functions[id].instructions.clone())
            .any(|at| self.binary.instruction(at).opcode == Some(Opcode::ArrayLength))
        {
            Some(
                "it asks for the length of a buffer, which on a device is a variable of each invocation",
            )
        } else {
            None
        }
    }

    fn write_entry_points(&self, functions: &[Named], _: Style) -> Option<(Vec<u8>, Vec<String>)> {
        Some((self.with_entry_point(functions), (0..functions.len()).map(caller_name).collect()))
    }
}
