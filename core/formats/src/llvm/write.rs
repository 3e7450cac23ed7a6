//! Writes programs as LLVM IR that every supported release parses.

use std::{
    collections::BTreeSet,
    fmt::{self, Display, Write},
};

use canonball_ir::{
    Classes, Def, Denormals, Flags, Float, Inst, Lane, Literal, Op, Program, Scalar, Terminator,
    Type, ValueId,
};
use itertools::Itertools;
use rspirv::spirv::ExecutionMode;
use serde::{Deserialize, Serialize};

use super::builtin::Builtin;
use super::spelling::{self, CLASS_WORDS, DENORMAL_ATTRIBUTE, DENORMAL_F32_ATTRIBUTE, Syntax};
use crate::function_name;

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
}

impl Form {
    /// Whether the form can say all that `program` means.
    pub fn expresses(self, program: &Program) -> bool {
        let environment = program.environment();
        let signature = program.params().iter().map(|p| p.ty).chain([program.result_type()]);
        // LLVM has one attribute for both of these widths.
        (environment.of(Float::Half) == environment.of(Float::Double))
            && match self {
                Self::Function => true,
                Self::Kernel { .. } => {
                    program.formats().all(|float| execution_mode(environment.of(float)).is_some())
                        && signature.into_iter().all(|ty| ty.scalar != Scalar::BOOL)
                        && program.result_never().is_empty()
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

/// Writes each program under the name of its number.
pub fn write_module<'p>(
    programs: impl IntoIterator<Item = (usize, &'p Program)>,
    form: Form,
) -> String {
    let mut module = Writer { form, text: String::new(), declared: BTreeSet::new(), modes: vec![] };
    module.write(programs).expect("writing to a string cannot fail");
    module.text
}

struct Writer {
    form: Form,
    text: String,
    declared: BTreeSet<String>,
    modes: Vec<String>,
}

impl Writer {
    fn write<'p>(
        &mut self,
        programs: impl IntoIterator<Item = (usize, &'p Program)>,
    ) -> fmt::Result {
        if self.form != Form::Function {
            self.text += "target triple = \"spir64-unknown-unknown\"\n";
        }
        for (index, program) in programs {
            self.separate();
            self.function(&function_name(index), program)?;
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
            let Def::Param { never } = value.def else { return None };
            Some(format!("{} {}{}", value.ty, nofpclass(never), operand(program, id)))
        });
        // LLVM 14 and the translator need the typed spelling, and later releases still parse it.
        let pointer = fmt::from_fn(|f| write!(f, "{result} addrspace(1)*"));
        match self.form {
            Form::Function => {
                let never = nofpclass(program.result_never());
                write!(self.text, "define {never}{result} @{name}({})", params.format(", "))?;
            }
            Form::Kernel { .. } => {
                let params = [format!("{pointer} %out")].into_iter().chain(params).format(", ");
                write!(self.text, "define spir_kernel void @{name}({params})")?;
                self.execution_modes(name, program, &pointer);
            }
        }
        let [general, single] = [Float::Double, Float::Single].map(|f| program.environment().of(f));
        if general != Denormals::IEEE {
            write!(self.text, " \"{DENORMAL_ATTRIBUTE}\"=\"{general}\"")?;
        }
        if single != general {
            write!(self.text, " \"{DENORMAL_F32_ATTRIBUTE}\"=\"{single}\"")?;
        }
        self.text += " {\n";

        let mut insts = program.insts().peekable();
        for (block, terminator) in program.blocks() {
            if program.blocks().len() > 1 {
                writeln!(self.text, "b{}:", block.index())?;
            }
            while let Some((id, inst)) = insts.next_if(|(_, inst)| inst.block == block) {
                write!(self.text, "  {} = ", operand(program, id))?;
                self.instruction(program, inst, program.type_of(id))?;
                self.text.push('\n');
            }
            match terminator {
                Terminator::Return(value) if self.form != Form::Function => {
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

    fn execution_modes(&mut self, name: &str, program: &Program, pointer: &impl Display) {
        let params = program.params().iter().map(|param| format!(", {}", param.ty)).join("");
        let kernel = format!("void ({pointer}{params})* @{name}");
        if let Form::Kernel { names_contraction_off: true } = self.form {
            self.modes.push(format!("{kernel}, i32 {}", ExecutionMode::ContractionOff as u32));
        }
        for float in program.formats() {
            if let Some(mode) = execution_mode(program.environment().of(float)) {
                self.modes.push(format!("{kernel}, i32 {}, i32 {}", mode as u32, float.width()));
            }
        }
    }

    fn instruction(&mut self, program: &Program, inst: &Inst, ty: Type) -> fmt::Result {
        let (name, first) = (inst.op.name(), program.type_of(inst.args[0]));
        let flags = fmt::from_fn(|f| {
            (inst.flags - Flags::OPENCL).words().try_for_each(|word| write!(f, " {word}"))
        });
        let each_typed = inst.args.iter().map(|&arg| typed(program, arg)).format(", ");
        let text = &mut self.text;
        let builtin = Builtin { op: inst.op, from: first, to: ty };
        let builtin = inst.flags.contains(Flags::OPENCL).then(|| builtin.symbol()).flatten();
        match if builtin.is_some() { Syntax::Intrinsic } else { spelling::syntax(inst.op) } {
            Syntax::Intrinsic => {
                let convention = if builtin.is_some() { " spir_func" } else { "" };
                let symbol =
                    builtin.unwrap_or_else(|| format!("llvm.{name}.{}", spelling::suffix(first)));
                let mut types = inst.args.iter().map(|_| first).join(", ");
                write!(text, "call{flags}{convention} {ty} @{symbol}({each_typed}")?;
                if let Op::IsFpClass(classes) = inst.op {
                    types += ", i32";
                    write!(text, ", i32 {}", classes.bits())?;
                }
                self.declared.insert(format!("declare{convention} {ty} @{symbol}({types})"));
                write!(text, ")")
            }
            Syntax::TypedOnce => {
                write!(text, "{name}{flags}")?;
                match inst.op {
                    Op::FCmp(relations) => write!(text, " {}", relations.name())?,
                    Op::ICmp(predicate) => write!(text, " {}", <&str>::from(predicate))?,
                    _ => {}
                }
                let operands = inst.args.iter().map(|&arg| operand(program, arg));
                write!(text, " {first} {}", operands.format(", "))
            }
            Syntax::EachTyped => {
                write!(text, "{name}{flags} {each_typed}")?;
                match inst.op {
                    Op::ExtractLane(lane) | Op::InsertLane(lane) => write!(text, ", i32 {lane}"),
                    Op::Shuffle(mask) => {
                        let lanes = mask[..ty.lane_count()].iter();
                        let lanes = lanes.map(|l| l.map_or(Lane::Poison, |l| Lane::Bits(l.into())));
                        let mask =
                            Literal { ty: ty.with_scalar(Scalar::Int(32)), lanes: lanes.collect() };
                        write!(text, ", {} {}", mask.ty, constant(&mask))
                    }
                    _ => Ok(()),
                }
            }
            Syntax::Cast => write!(text, "{name}{flags} {each_typed} to {ty}"),
            Syntax::Phi => {
                let incoming = inst.args.iter().zip(program.predecessors(inst.block));
                let incoming = incoming.format_with(", ", |(&arg, from), f| {
                    f(&format_args!("[ {}, %b{} ]", operand(program, arg), from.index()))
                });
                write!(text, "phi{flags} {ty} {incoming}")
            }
        }
    }
}

fn nofpclass(mut classes: Classes) -> String {
    if classes.is_empty() {
        return String::new();
    }
    let mut words = Vec::new();
    for (word, covers) in CLASS_WORDS {
        if classes.contains(covers) {
            classes -= covers;
            words.push(word);
        }
    }
    format!("nofpclass({}) ", words.join(" "))
}

fn typed(program: &Program, id: ValueId) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{} {}", program.type_of(id), operand(program, id)))
}

fn operand(program: &Program, id: ValueId) -> impl Display {
    fmt::from_fn(move |f| match &program.value(id).def {
        Def::Param { .. } => write!(f, "%{}", Program::param_name(id.index())),
        Def::Const(literal) => constant(literal).fmt(f),
        Def::Inst(_) => write!(f, "%v{}", id.index()),
    })
}

fn constant(literal: &Literal) -> impl Display {
    let scalar = literal.ty.scalar;
    fmt::from_fn(move |f| {
        if !literal.ty.is_vector() {
            return lane(scalar, literal.lanes[0]).fmt(f);
        }
        let lanes = (literal.lanes.iter())
            .format_with(", ", |&each, f| f(&format_args!("{scalar} {}", lane(scalar, each))));
        write!(f, "<{lanes}>")
    })
}

fn lane(scalar: Scalar, lane: Lane) -> impl Display {
    fmt::from_fn(move |f| match (lane, scalar) {
        (Lane::Undef, _) => f.write_str("undef"),
        (Lane::Poison, _) => f.write_str("poison"),
        (Lane::Bits(bits), Scalar::BOOL) => (bits == 1).fmt(f),
        (Lane::Bits(bits), Scalar::Int(_)) => scalar.signed(bits).fmt(f),
        (Lane::Bits(bits), Scalar::Float(float)) => {
            let value = float.to_f64(bits);
            // LLVM takes a decimal only if it is exact, as small multiples of a quarter are.
            if value.abs() < 1e6 && (value * 4.0).fract() == 0.0 {
                write!(f, "{value:?}")
            } else if float == Float::Half {
                write!(f, "0xH{bits:04X}")
            } else {
                write!(f, "0x{:016X}", float.convert(bits, Float::Double))
            }
        }
    })
}
