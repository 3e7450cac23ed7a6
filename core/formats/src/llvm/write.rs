//! Writes programs as LLVM IR, in the spelling that most releases parse.

use std::{
    collections::BTreeSet,
    fmt::{self, Write},
};

use canonball_ir::{Controls, Def, Denormals, Float, Program, Promise, Scalar, Terminator};
use itertools::Itertools;
use rspirv::spirv::ExecutionMode;
use serde::{Deserialize, Serialize};

use super::{
    attributes::{write_environment, write_promise},
    dispatch,
    write_instruction::{operand, spell, typed},
};
use crate::{KERNEL_NAME, Named};

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub form: Form,
    /// The major release of the LLVM that will read it.
    pub release: u32,
}

impl Style {
    pub const STORED: Self = Self { form: Form::Function, release: 22 };
}

/// How a program is wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A function that returns its result.
    Function,
    /// A SPIR kernel that stores its result through a first argument. Only a kernel can carry
    /// SPIR-V's execution modes. ContractionOff must be named for `llc`, which drops its default
    /// once any mode is; the translator derives that mode, and aborts if it is named as well.
    Kernel { names_contraction_off: bool },
    /// A SPIR function, which one kernel calls together with all the others. A device builds and
    /// launches kernels one by one, which takes far too long. OpenCL offers no denormal mode.
    Dispatched { names_contraction_off: bool },
}

impl Form {
    /// Whether the form can say all that `program` means.
    pub fn expresses(self, program: &Program) -> bool {
        let environment = program.environment();
        let signature = program.params().iter().map(|p| p.ty).chain([program.result_type()]);
        // LLVM has one attribute for both of these widths.
        (environment.of(Float::Half) == environment.of(Float::Double))
            && Float::ALL.iter().all(|&float| environment.controls(float) == Controls::NONE)
            && program.insts().all(|(id, inst)| spell(program, id, inst).is_llvm)
            && match self {
                Self::Function => true,
                Self::Dispatched { .. } => {
                    program.formats().all(|float| environment.of(float) == Denormals::IEEE)
                        && program.result_promise() == Promise::NONE
                }
                Self::Kernel { .. } => {
                    program.formats().all(|float| execution_mode(environment.of(float)).is_some())
                        && signature.into_iter().all(|ty| ty.scalar != Scalar::BOOL)
                        && program.result_promise() == Promise::NONE
                }
            }
    }
}

const fn execution_mode(denormals: Denormals) -> Option<ExecutionMode> {
    match denormals {
        Denormals::IEEE => Some(ExecutionMode::DenormPreserve),
        Denormals::PRESERVE_SIGN => Some(ExecutionMode::DenormFlushToZero),
        _ => None,
    }
}

pub fn write_module(programs: &[Named], Style { form, release }: Style) -> String {
    let mut module =
        Writer { form, release, text: String::new(), declared: BTreeSet::new(), modes: vec![] };
    module.write(programs).expect("writing to a string cannot fail");
    module.text
}

fn quoted(name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    if is_plain { name.to_owned() } else { format!("\"{name}\"") }
}

pub(super) struct Writer {
    form: Form,
    release: u32,
    pub(super) text: String,
    pub(super) declared: BTreeSet<String>,
    modes: Vec<String>,
}

impl Writer {
    fn write(&mut self, programs: &[Named]) -> fmt::Result {
        if self.form != Form::Function {
            self.text += "target triple = \"spir64-unknown-unknown\"\n";
        }
        for (name, program) in programs {
            self.separate();
            self.function(&quoted(name), program)?;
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
            self.declared
                .iter()
                .try_for_each(|declaration| writeln!(self.text, "{declaration}"))?;
        }
        if !self.modes.is_empty() {
            let list = (0..self.modes.len()).format_with(", ", |n, f| f(&format_args!("!{n}")));
            writeln!(self.text, "\n!spirv.ExecutionMode = !{{{list}}}")?;
            for (n, mode) in self.modes.iter().enumerate() {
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

    fn function(&mut self, name: &str, program: &Program) -> fmt::Result {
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
        // LLVM 14 and the translator need the typed spelling, and later releases still parse it.
        let pointer = fmt::from_fn(|f| write!(f, "{result} addrspace(1)*"));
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
        self.text += &write_environment(program.environment(), self.release);
        self.text += " {\n";

        let mut insts = program.insts().peekable();
        for (block, terminator) in program.blocks() {
            if program.blocks().len() > 1 {
                writeln!(self.text, "b{}:", block.index())?;
            }
            while let Some((id, inst)) = insts.next_if(|(_, inst)| inst.block == block) {
                self.instruction(program, id, inst)?;
            }
            match terminator {
                Terminator::Return(value) if matches!(self.form, Form::Kernel { .. }) => {
                    let value = typed(program, value);
                    writeln!(self.text, "  store {value}, {pointer} %out\n  ret void")
                }
                Terminator::Return(value) => writeln!(self.text, "  ret {}", typed(program, value)),
                Terminator::Jump(target) => writeln!(self.text, "  br label %b{}", target.index()),
                Terminator::Branch { condition, then, otherwise } => {
                    let (condition, then) = (typed(program, condition), then.index());
                    let otherwise = otherwise.index();
                    writeln!(self.text, "  br {condition}, label %b{then}, label %b{otherwise}")
                }
                Terminator::Unreachable => writeln!(self.text, "  unreachable"),
            }?;
        }
        writeln!(self.text, "}}")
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
