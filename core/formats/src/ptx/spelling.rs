//! What PTX calls each operation, which the writer and the reader must agree on.

use canonball_ir::{
    Classes, Flags, Float, IntOp, IntPredicate, MathOp, Op, Resize, Scalar, SignOp, ToIntOp, Type,
};

pub(super) const ARITHMETIC: [(&str, Op); 11] = [
    ("add", Op::Math(MathOp::FAdd)),
    ("sub", Op::Math(MathOp::FSub)),
    ("mul", Op::Math(MathOp::FMul)),
    ("div", Op::Math(MathOp::FDiv)),
    ("fma", Op::Math(MathOp::Fma)),
    ("sqrt", Op::Math(MathOp::Sqrt)),
    ("rcp", Op::Math(MathOp::Rcp)),
    ("min", Op::Math(MathOp::MinNum)),
    ("max", Op::Math(MathOp::MaxNum)),
    ("neg", Op::Sign(SignOp::FNeg)),
    ("abs", Op::Sign(SignOp::FAbs)),
];

/// In the order of `Rounding::ALL`.
pub(super) const TO_WHOLE: [(&str, MathOp); 4] = [
    ("rni", MathOp::RoundEven),
    ("rzi", MathOp::FTrunc),
    ("rpi", MathOp::Ceil),
    ("rmi", MathOp::Floor),
];

/// In the order of `Relations`, from 1.
pub(super) const COMPARISONS: [&str; 14] =
    ["eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"];

/// PTX ISA 9.7.3.1: a zero counts as normal.
pub(super) const CLASS_TESTS: [(&str, Classes); 6] = [
    ("finite", Classes::FINITE),
    ("infinite", Classes::INFINITY),
    ("number", Classes::NAN.complement()),
    ("notanumber", Classes::NAN),
    ("normal", Classes::NORMAL.union(Classes::ZERO)),
    ("subnormal", Classes::SUBNORMAL),
];

/// With the operation on unsigned and on signed types.
pub(super) const INTEGER: [(&str, IntOp, IntOp); 9] = [
    ("add", IntOp::Add, IntOp::Add),
    ("sub", IntOp::Sub, IntOp::Sub),
    ("div", IntOp::UDiv, IntOp::SDiv),
    ("rem", IntOp::URem, IntOp::SRem),
    ("min", IntOp::UMin, IntOp::SMin),
    ("max", IntOp::UMax, IntOp::SMax),
    ("and", IntOp::And, IntOp::And),
    ("or", IntOp::Or, IntOp::Or),
    ("xor", IntOp::Xor, IntOp::Xor),
];

/// `kind` is the letter for an integer.
pub(super) fn type_name(scalar: Scalar, kind: char) -> String {
    match scalar {
        Scalar::BOOL => "pred".to_owned(),
        Scalar::Int(width) => format!("{kind}{width}"),
        Scalar::Float(float) => float.suffix().to_owned(),
    }
}

/// Moves, selects and parameters take such a value only as bits.
pub(super) const fn is_16_bit_float(scalar: Scalar) -> bool {
    scalar.format().is_some() && scalar.width() == 16
}

/// For a move, which takes no `.f16`.
pub(super) fn bits_name(scalar: Scalar) -> String {
    if scalar == Scalar::BOOL { type_name(scalar, 'b') } else { format!("b{}", scalar.width()) }
}

/// The one instruction that does `op` to a lane, with its modifiers.
pub(super) fn opcode(op: Op, flags: Flags, from: Scalar, to: Scalar) -> Option<String> {
    let modifiers: String = flags.words().map(|word| format!(".{word}")).collect();
    let types =
        |signed: bool| [to, from].map(|scalar| type_name(scalar, if signed { 's' } else { 'u' }));
    let [result, operand] = types(matches!(
        op,
        Op::Math(MathOp::SiToFp) | Op::ToInt(ToIntOp::FpToSi) | Op::Resize(Resize::SExt)
    ));
    if !modifier_sets(op, from, to).iter().any(|&(required, optional)| {
        let (roundings, plain) = (required & Flags::ROUNDING, required - Flags::ROUNDING);
        (required | optional).contains(flags)
            && flags.contains(plain)
            && (roundings.is_empty() || flags.intersects(roundings))
    }) {
        return None;
    }
    let flushing = if flags.contains(Flags::FTZ) { ".ftz" } else { "" };
    Some(match op {
        Op::Math(MathOp::Minimum | MathOp::Maximum) => {
            format!("{}{flushing}.NaN.{result}", &op.name()[..3])
        }
        Op::Math(MathOp::Saturate) => format!("cvt{flushing}.sat.{result}.{operand}"),
        Op::Math(
            MathOp::FpExt
            | MathOp::FpTrunc
            | MathOp::SiToFp
            | MathOp::UiToFp
            | MathOp::Canonicalize,
        ) => {
            format!("cvt{modifiers}.{result}.{operand}")
        }
        Op::Math(math) if let Some((name, _)) = TO_WHOLE.iter().find(|known| known.1 == math) => {
            format!("cvt.{name}{flushing}.{result}.{operand}")
        }
        Op::ToInt(_) => {
            format!("cvt.{}{flushing}.{result}.{operand}", TO_WHOLE[flags.rounding()? as usize].0)
        }
        Op::Sign(SignOp::CopySign) => format!("copysign.{result}"),
        Op::Math(_) | Op::Sign(_) => {
            format!("{}{modifiers}.{result}", ARITHMETIC.iter().find(|known| known.1 == op)?.0)
        }
        Op::FCmp(relations) => format!(
            "setp.{}{flushing}.{operand}",
            COMPARISONS.get(usize::from(relations.bits()).checked_sub(1)?)?
        ),
        Op::IsFpClass(classes) => {
            format!("testp.{}.{operand}", CLASS_TESTS.iter().find(|known| known.1 == classes)?.0)
        }
        Op::Int(int) => integer_opcode(int, to)?,
        _ if from == Scalar::BOOL && op != Op::Select
            || to == Scalar::BOOL && !matches!(op, Op::ICmp(_)) =>
        {
            return None;
        }
        Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) => {
            format!("setp.{}.{operand}", <&str>::from(predicate))
        }
        Op::ICmp(predicate) => {
            let (kind, name) = <&str>::from(predicate).split_at(1);
            format!("setp.{name}.{kind}{}", from.width())
        }
        Op::Resize(_) => format!("cvt.{result}.{operand}"),
        Op::Select => format!("selp.{}", if is_16_bit_float(to) { bits_name(to) } else { result }),
        Op::Bitcast if from.width() == to.width() => format!("mov.{}", bits_name(to)),
        _ => return None,
    })
}

fn integer_opcode(op: IntOp, scalar: Scalar) -> Option<String> {
    let (name, kind) = match op {
        IntOp::And | IntOp::Or | IntOp::Xor => (<&str>::from(op), 'b'),
        _ if scalar == Scalar::BOOL => return None,
        IntOp::Mul => ("mul.lo", 'u'),
        IntOp::Abs => ("abs", 's'),
        IntOp::Shl => ("shl", 'b'),
        IntOp::LShr => ("shr", 'u'),
        IntOp::AShr => ("shr", 's'),
        _ => INTEGER.iter().find_map(|&(name, unsigned, signed)| {
            [(unsigned, 'u'), (signed, 's')]
                .into_iter()
                .find(|known| known.0 == op)
                .map(|known| (name, known.1))
        })?,
    };
    Some(format!("{name}.{}", type_name(scalar, kind)))
}

/// Each way to write the instruction: the modifiers that it needs, where any one of several
/// roundings will do, and those that it may have besides. None if the type lacks it.
fn modifier_sets(op: Op, from: Scalar, to: Scalar) -> Vec<(Flags, Flags)> {
    use MathOp::*;
    let none = Flags::empty();
    let is_half = match from.format() {
        // It is only read, since each of its instructions needs a card of its own.
        _ if [from, to].contains(&Scalar::Float(Float::BFloat)) => return Vec::new(),
        Some(Float::Half | Float::BFloat) => true,
        Some(Float::Single | Float::Double) | None => false,
    };
    let has_single = [from, to].contains(&Scalar::Float(Float::Single));
    let rounding = if is_half { Flags::RN } else { Flags::ROUNDING };
    let (flush, flush_single) =
        (Flags::FTZ.when(has_single || is_half), Flags::FTZ.when(has_single));
    match op {
        Op::Math(FAdd | FSub | FMul) => vec![(none, rounding | flush)],
        Op::Math(Fma) => vec![(rounding, flush)],
        Op::Math(FDiv | Sqrt | Rcp) | Op::Sign(SignOp::CopySign) | Op::IsFpClass(_) if is_half => {
            vec![]
        }
        Op::Math(FDiv) if has_single => {
            vec![(rounding, flush), (Flags::APPROX, flush), (Flags::FULL, flush)]
        }
        Op::Math(Sqrt | Rcp) if has_single => vec![(rounding, flush), (Flags::APPROX, flush)],
        Op::Math(FDiv | Sqrt | Rcp) => vec![(rounding, none)],
        Op::Math(Minimum | Maximum) if flush.is_empty() => vec![],
        Op::Math(MinNum | MaxNum | Minimum | Maximum)
        | Op::Sign(SignOp::FNeg | SignOp::FAbs)
        | Op::FCmp(_) => vec![(none, flush)],
        Op::Math(Floor | Ceil | FTrunc | RoundEven | Saturate | FpExt | Canonicalize) => {
            vec![(none, flush_single)]
        }
        Op::Math(SiToFp | UiToFp) | Op::ToInt(_) if [from, to].contains(&Scalar::BOOL) => vec![],
        Op::Math(FpTrunc) | Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi) => {
            vec![(Flags::ROUNDING, flush_single)]
        }
        Op::Math(SiToFp | UiToFp) => vec![(Flags::ROUNDING, none)],
        Op::Math(_) | Op::ToInt(_) => vec![],
        _ => vec![(none, none)],
    }
}

/// What PTX calls `op` with these flags on float, if it has it, without the types.
pub(crate) fn spelling(op: Op, flags: Flags) -> Option<String> {
    let (operands, to) = op.usual_types(Type::float(Float::Single));
    let opcode = opcode(op, flags, operands[0].scalar, to.scalar)?;
    let parts = opcode.split('.').filter(|part| super::tokens::TypeModifier::parse(part).is_none());
    Some(parts.collect::<Vec<_>>().join("."))
}
