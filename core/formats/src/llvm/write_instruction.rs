//! Writes one instruction, and its operands.

use std::{
    collections::BTreeSet,
    fmt::{self, Display, Write},
};

use canonball_ir::{
    Def, Flags, Float, Inst, IntOp, Lane, Literal, Op, Program, Scalar, Type, ValueId,
};
use itertools::Itertools;

use super::{
    constant::own_bits_prefix,
    spelling::{self, Layout, Spelled},
};
use crate::library::FREXP_FIELDS;

pub(super) fn spell(program: &Program, id: ValueId, inst: &Inst) -> Spelled {
    let ends = [0, inst.args.len() - 1].map(|at| program.type_of(inst.args[at]));
    spelling::spell(inst.op, inst.flags, ends, program.type_of(id))
}

pub(super) struct InstWriter<'w> {
    /// The text of a module so far, and the declarations that its calls need.
    pub(super) text: &'w mut String,
    pub(super) declared: &'w mut BTreeSet<String>,
    pub(super) program: &'w Program,
    pub(super) is_strict: bool,
    pub(super) id: ValueId,
    pub(super) inst: &'w Inst,
}

impl InstWriter<'_> {
    pub(super) fn write(mut self) -> fmt::Result {
        let Spelled { callee, words, has_fpmath, .. } = spell(self.program, self.id, self.inst);
        let words = fmt::from_fn(|f| words.words().try_for_each(|word| write!(f, " {word}")));
        match callee {
            Some(callee) => self.call(&callee, &words)?,
            None => self.plain(&words)?,
        }
        if has_fpmath {
            *self.text += ", !fpmath !{float 3.0}";
        }
        writeln!(self.text)
    }

    fn call(&mut self, callee: &str, words: &dyn Display) -> fmt::Result {
        let Self { program, id, inst, .. } = *self;
        let (value, ty, from) =
            (operand(program, id), program.type_of(id), program.type_of(inst.args[0]));
        let immediate = match inst.op {
            Op::IsFpClass(classes) => Some((Type::int(32), classes.bits().to_string())),
            Op::Int(IntOp::Abs | IntOp::CtLz | IntOp::CtTz) => {
                Some((Type::BOOL, inst.flags.intersects(Flags::INTEGER).to_string()))
            }
            _ => None,
        };
        let args =
            inst.args.iter().map(|&arg| (program.type_of(arg), operand(program, arg).to_string()));
        let args = args.chain(immediate).map(|(ty, value)| (ty.to_string(), value));
        let constraints = callee.contains(spelling::CONSTRAINED).then(|| constraints(inst));
        let metadata = constraints
            .into_iter()
            .flatten()
            .map(|word| ("metadata".into(), format!("!\"{word}\"")));
        let args = args.chain(metadata).collect_vec();
        let field = FREXP_FIELDS
            .iter()
            .position(|&op| op == inst.op)
            .filter(|_| callee.starts_with("llvm.frexp"));
        let (assignment, result) = match field {
            Some(_) => (
                format!("{value}.pair = "),
                format!("{{ {from}, {} }}", spelling::frexp_exponent(from, ty)),
            ),
            None if inst.op == Op::Assume => (String::new(), "void".to_owned()),
            None => (format!("{value} = "), ty.to_string()),
        };
        let convention = if callee.starts_with("_Z") { " spir_func" } else { "" };
        let types = args.iter().map(|(ty, _)| ty).format(", ");
        self.declared.insert(format!("declare{convention} {result} @{callee}({types})"));
        let args = args.iter().format_with(", ", |(ty, value), f| f(&format_args!("{ty} {value}")));
        write!(self.text, "  {assignment}call{words}{convention} {result} @{callee}({args})")?;
        *self.text += if self.is_strict { " strictfp" } else { "" };
        field.map_or(Ok(()), |field| {
            write!(self.text, "\n  {value} = extractvalue {result} {value}.pair, {field}")
        })
    }

    fn plain(&mut self, words: &dyn Display) -> fmt::Result {
        let Self { program, id, inst, .. } = *self;
        let (text, ty) = (&mut *self.text, program.type_of(id));
        write!(text, "  {} = {}{words}", operand(program, id), inst.op.name())?;
        match inst.op {
            Op::FCmp(relations) => write!(text, " {}", relations.name())?,
            Op::ICmp(predicate) => write!(text, " {}", <&str>::from(predicate))?,
            _ => {}
        }
        let bare = inst.args.iter().map(|&arg| operand(program, arg));
        let layout = spelling::layout(inst.op);
        match layout {
            Layout::TypedOnce => {
                write!(text, " {} {}", program.type_of(inst.args[0]), bare.format(", "))?
            }
            Layout::Phi => {
                let incoming = bare.zip(program.predecessors(inst.block));
                let incoming = incoming.format_with(", ", |(value, from), f| {
                    f(&format_args!("[ {value}, %b{} ]", from.index()))
                });
                write!(text, " {ty} {incoming}")?;
            }
            _ => {
                write!(text, " {}", inst.args.iter().map(|&arg| typed(program, arg)).format(", "))?
            }
        }
        match inst.op {
            _ if layout == Layout::Cast => write!(text, " to {ty}"),
            Op::ExtractLane(lane) | Op::InsertLane(lane) => write!(text, ", i32 {lane}"),
            Op::Shuffle(mask) => {
                let lanes = mask[..ty.lane_count()].iter();
                let lanes =
                    lanes.map(|lane| lane.map_or(Lane::Poison, |lane| Lane::Bits(lane.into())));
                let mask = Literal { ty: ty.with_scalar(Scalar::Int(32)), lanes: lanes.collect() };
                write!(text, ", {} {}", mask.ty, write_literal(&mask))
            }
            _ => Ok(()),
        }
    }
}

/// The metadata arguments of a constrained intrinsic.
fn constraints(Inst { op, flags, .. }: &Inst) -> Vec<String> {
    let first = match op {
        Op::FCmp(relations) => Some(relations.name().to_owned()),
        _ if spelling::has_constrained_form(*op) == Some(false) => None,
        _ => Some(flags.rounding().map_or("round.dynamic".into(), |mode| format!("round.{mode}"))),
    };
    let exceptions =
        if flags.contains(Flags::TRAPPING) { "fpexcept.strict" } else { "fpexcept.ignore" };
    first.into_iter().chain([exceptions.to_owned()]).collect()
}

pub(super) fn typed(program: &Program, id: ValueId) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{} {}", program.type_of(id), operand(program, id)))
}

pub(super) fn operand(program: &Program, id: ValueId) -> impl Display {
    fmt::from_fn(move |f| match &program.value(id).def {
        Def::Param(_) => write!(f, "%{}", Program::param_name(id.index())),
        Def::Const(literal) => write_literal(literal).fmt(f),
        Def::Inst(Inst { op: Op::Assume, .. }) => f.write_str("true"),
        Def::Inst(_) => write!(f, "%v{}", id.index()),
    })
}

/// A constant, without its type.
pub fn write_literal(literal: &Literal) -> impl Display {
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

pub(super) fn lane(scalar: Scalar, lane: Lane) -> impl Display {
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
            } else if let Some(prefix) = own_bits_prefix(float) {
                write!(f, "{prefix}{bits:04X}")
            } else {
                write!(f, "0x{:016X}", float.convert(bits, Float::Double))
            }
        }
    })
}
