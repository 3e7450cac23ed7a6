//! Writes programs as LLVM IR, in the spelling that most releases parse.

use std::{
    collections::BTreeSet,
    fmt::{self, Write},
};

use canonball_ir::{
    Controls, Def, Denormals, Environment, Flags, Float, FunctionText, Inst, Program, Promise,
    Scalar, Terminator,
};
use itertools::Itertools;
use rspirv::spirv::ExecutionMode;

use super::{
    Form, Style, Syntax,
    attributes::{write_environment, write_promise},
    dispatch,
    spelling::has_constrained_form,
    text,
    write_call::write_call,
    write_instruction::{InstWriter, operand, spell, typed},
};
use crate::{KERNEL_NAME, Named, calling::Convention};

impl Form {
    pub(super) const TRIPLE: &str = "target triple = \"spir64-unknown-unknown\"";

    fn text_of(self, program: &Program) -> Option<&FunctionText> {
        program.text().filter(|_| self == Self::Function)
    }

    /// Whether the form can say all that `program` means.
    pub fn expresses(self, program: &Program) -> bool {
        self.can_wrap(program) && self.has_instructions_of(program)
    }

    /// Whether it can be the caller of a user's function, which stays as it is written.
    pub fn can_call(self, program: &Program) -> bool {
        self.can_wrap(program) && !program.carries(Flags::TARGET)
    }

    fn has_instructions_of(self, program: &Program) -> bool {
        // LangRef, "Constrained Floating-Point Intrinsics": if any operation is constrained, all must be.
        let is_strict = program.carries(Flags::CONSTRAINED);
        let is_llvm = |(id, inst): (_, &Inst)| {
            spell(program, id, inst).is_llvm
                && (!is_strict
                    || inst.flags.intersects(Flags::CONSTRAINED | Flags::LIBC)
                    || has_constrained_form(inst.op).is_none())
        };
        self.text_of(program).is_some()
            || program.interface().is_none() && program.insts().all(is_llvm)
    }

    /// Whether it can declare the program's modes, and pass its arguments and its result.
    fn can_wrap(self, program: &Program) -> bool {
        let mut modes = program.formats().map(|float| program.environment().of(float));
        has_modes(program.environment())
            && match self {
                Self::Function => true,
                _ if program.result_promise() != Promise::NONE
                    || program.carries(Flags::CONSTRAINED) =>
                {
                    false
                }
                _ if program.formats().contains(&Float::BFloat) => false,
                Self::Dispatched { .. } => modes.all(|modes| modes == Denormals::IEEE),
                Self::Kernel { .. } => {
                    modes.all(|modes| execution_mode(modes).is_some())
                        && program.signature().all(|ty| ty.scalar != Scalar::BOOL)
                }
            }
    }
}

/// LLVM has one attribute for float's denormal mode, and one for all the other formats together.
fn has_modes(environment: Environment) -> bool {
    Float::IEEE.into_iter().all(|float| {
        (float == Float::Single || environment.of(float) == environment.of(Float::Double))
            && environment.controls(float) == Controls::NONE
    })
}

const fn execution_mode(denormals: Denormals) -> Option<ExecutionMode> {
    match denormals {
        Denormals::IEEE => Some(ExecutionMode::DenormPreserve),
        Denormals::PRESERVE_SIGN => Some(ExecutionMode::DenormFlushToZero),
        _ => None,
    }
}

pub fn write_module(programs: &[Named], style: Style) -> String {
    let mut module = Writer::new(style);
    if style.form != Form::Function {
        module.text = format!("{}\n", Form::TRIPLE);
    }
    module.write(programs, &[], 0).expect("writing to a string cannot fail");
    module.text
}

pub(super) type UserFunction<'a> = (&'a str, Convention);

/// Like [`write_module`], but each function only calls its callee. The text follows the user's own,
/// whose metadata has numbers below `first_metadata`.
pub(super) fn write_callers(
    callers: &[Named],
    callees: &[UserFunction],
    style: Style,
    first_metadata: u64,
) -> String {
    let mut module = Writer::new(style);
    module.write(callers, callees, first_metadata).expect("writing to a string cannot fail");
    module.text
}

/// LLVM 14 and the translator need the typed spelling, and later releases still parse it.
fn result_pointer(program: &Program) -> impl fmt::Display {
    fmt::from_fn(|f| write!(f, "{} addrspace(1)*", program.result_type()))
}

fn quoted(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    if is_plain { name.to_owned() } else { format!("\"{name}\"") }
}

struct Writer {
    form: Form,
    release: u32,
    text: String,
    declared: BTreeSet<String>,
    modes: Vec<String>,
}

impl Writer {
    const fn new(Style { form, release }: Style) -> Self {
        Self { form, release, text: String::new(), declared: BTreeSet::new(), modes: Vec::new() }
    }

    fn write(
        &mut self,
        programs: &[Named],
        callees: &[UserFunction],
        first_metadata: u64,
    ) -> fmt::Result {
        for (index, (name, program)) in programs.iter().enumerate() {
            self.separate();
            if let Some(text) = self.form.text_of(program) {
                self.text += &text::write(
                    text,
                    &quoted(name),
                    program.environment(),
                    Syntax::of(self.release),
                );
                self.declared.extend(text.declarations.iter().cloned());
                continue;
            }
            self.header(&quoted(name), program)?;
            match callees.get(index) {
                Some(callee) => self.call_of(callee, program)?,
                None => self.blocks(program)?,
            }
            self.text += "}\n";
        }
        if let Form::Dispatched { .. } = self.form {
            self.separate();
            self.text += &dispatch::kernel(programs);
            self.declared.insert(format!("declare spir_func {}", dispatch::GLOBAL_ID));
            let kernel = format!("void ({})* @{KERNEL_NAME}", dispatch::CELLS);
            self.execution_modes(&kernel, std::iter::empty());
        }
        if !self.declared.is_empty() {
            self.separate();
            (self.declared.iter())
                .unique_by(|declaration| declaration.split('@').nth(1)?.split('(').next())
                .try_for_each(|declaration| writeln!(self.text, "{declaration}"))?;
        }
        if !self.modes.is_empty() {
            let numbered = (first_metadata..).zip(&self.modes);
            let list = numbered.clone().format_with(", ", |(n, _), f| f(&format_args!("!{n}")));
            writeln!(self.text, "\n!spirv.ExecutionMode = !{{{list}}}")?;
            for (n, mode) in numbered {
                writeln!(self.text, "!{n} = !{{{mode}}}")?;
            }
        }
        Ok(())
    }

    fn separate(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn header(&mut self, name: &str, program: &Program) -> fmt::Result {
        let result = program.result_type();
        let params = program.values().filter_map(|(id, value)| {
            let Def::Param(promise) = value.def else { return None };
            Some(format!(
                "{} {}{}",
                value.ty,
                write_promise(promise, value.ty),
                operand(program, id)
            ))
        });
        let pointer = result_pointer(program);
        match self.form {
            Form::Function => {
                let promise = write_promise(program.result_promise(), result);
                write!(self.text, "define {promise}{result} @{name}({})", params.format(", "))?;
            }
            Form::Dispatched { .. } => {
                write!(
                    self.text,
                    "define spir_func {result} @{name}({}) noinline",
                    params.format(", ")
                )?;
            }
            Form::Kernel { .. } => {
                let params = [format!("{pointer} %out")].into_iter().chain(params).format(", ");
                write!(self.text, "define spir_kernel void @{name}({params})")?;
                let types = program.params().iter().map(|param| format!(", {}", param.ty)).join("");
                let modes = program.formats().map(|float| (float, program.environment().of(float)));
                self.execution_modes(&format!("void ({pointer}{types})* @{name}"), modes);
            }
        }
        self.text += if program.carries(Flags::CONSTRAINED) { " strictfp" } else { "" };
        self.text += &write_environment(program.environment(), Syntax::of(self.release));
        writeln!(self.text, " {{")
    }

    fn call_of(&mut self, (name, convention): &UserFunction, program: &Program) -> fmt::Result {
        let params = program.values().take(program.params().len());
        let arguments = params.map(|(id, _)| operand(program, id).to_string()).collect_vec();
        self.text +=
            &write_call(program, convention, &arguments, |_| (None, format!("@{}", quoted(name))));
        self.give(format_args!("{} %result", program.result_type()), program)
    }

    fn give(&mut self, value: impl fmt::Display, program: &Program) -> fmt::Result {
        match self.form {
            Form::Kernel { .. } => {
                writeln!(self.text, "  store {value}, {} %out\n  ret void", result_pointer(program))
            }
            Form::Function | Form::Dispatched { .. } => writeln!(self.text, "  ret {value}"),
        }
    }

    fn blocks(&mut self, program: &Program) -> fmt::Result {
        let (mut insts, is_strict) =
            (program.insts().peekable(), program.carries(Flags::CONSTRAINED));
        for (block, terminator) in program.blocks() {
            if program.blocks().len() > 1 {
                writeln!(self.text, "b{}:", block.index())?;
            }
            while let Some((id, inst)) = insts.next_if(|(_, inst)| inst.block == block) {
                InstWriter {
                    text: &mut self.text,
                    declared: &mut self.declared,
                    program,
                    is_strict,
                    id,
                    inst,
                }
                .write()?;
            }
            match terminator {
                Terminator::Return(value) => self.give(typed(program, value), program),
                Terminator::Jump(target) => writeln!(self.text, "  br label %b{}", target.index()),
                Terminator::Branch { condition, then, otherwise } => {
                    let (condition, then) = (typed(program, condition), then.index());
                    let otherwise = otherwise.index();
                    writeln!(self.text, "  br {condition}, label %b{then}, label %b{otherwise}")
                }
                Terminator::Unreachable => writeln!(self.text, "  unreachable"),
            }?;
        }
        Ok(())
    }

    fn execution_modes(&mut self, kernel: &str, modes: impl Iterator<Item = (Float, Denormals)>) {
        if let Form::Kernel { names_contraction_off: true }
        | Form::Dispatched { names_contraction_off: true } = self.form
        {
            self.modes.push(format!("{kernel}, i32 {}", ExecutionMode::ContractionOff as u32));
        }
        for (float, denormals) in modes {
            if let Some(mode) = execution_mode(denormals) {
                self.modes.push(format!("{kernel}, i32 {}, i32 {}", mode as u32, float.width()));
            }
        }
    }
}
