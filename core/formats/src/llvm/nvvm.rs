//! The names of the `llvm.nvvm.*` intrinsics. Each means the PTX instruction that it is named after.

use canonball_ir::{Flags, Float, MathOp, Op, Rounding, Scalar, SignOp, ToIntOp, Type};

use super::constant::{Value, bits_of};
use crate::lift::Expr;

/// With whether the name has a rounding mode. `round` sends ties to even (llvm#151563).
const NAMES: [(&str, Op, bool); 14] = [
    ("add", Op::Math(MathOp::FAdd), true),
    ("mul", Op::Math(MathOp::FMul), true),
    ("div", Op::Math(MathOp::FDiv), true),
    ("fma", Op::Math(MathOp::Fma), true),
    ("sqrt", Op::Math(MathOp::Sqrt), true),
    ("rcp", Op::Math(MathOp::Rcp), true),
    ("floor", Op::Math(MathOp::Floor), false),
    ("ceil", Op::Math(MathOp::Ceil), false),
    ("trunc", Op::Math(MathOp::FTrunc), false),
    ("round", Op::Math(MathOp::RoundEven), false),
    ("fabs", Op::Sign(SignOp::FAbs), false),
    ("fmin", Op::Math(MathOp::MinNum), false),
    ("fmax", Op::Math(MathOp::MaxNum), false),
    ("saturate", Op::Math(MathOp::Saturate), false),
];

/// The two sides of a conversion such as `f2ull`, each with whether it is unsigned.
const SIDES: [(&str, Scalar, bool); 6] = [
    ("f", Scalar::Float(Float::Single), false),
    ("d", Scalar::Float(Float::Double), false),
    ("i", Scalar::Int(32), false),
    ("ui", Scalar::Int(32), true),
    ("ll", Scalar::Int(64), false),
    ("ull", Scalar::Int(64), true),
];

/// `name` is without `llvm.nvvm.`.
pub(super) fn call<'a>(
    name: &str,
    mut flags: Flags,
    ty: Type,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    // Which square root this is depends on the compiler's options, as it does for `llvm.sqrt`.
    if name == "sqrt.f" {
        return Some(Expr::Apply(Op::Math(MathOp::Sqrt), flags | Flags::APPROX, ty, args));
    }
    let mut parts = name.split('.');
    let base = parts.next()?;
    let mut op = NAMES
        .iter()
        .find(|known| known.0 == base)
        .map(|known| known.1)
        .or_else(|| conversion(base))
        .or_else(|| {
            Op::from_name(base).filter(|_| matches!(base, "fadd" | "fsub" | "fmul" | "fdiv"))
        })?;
    flags |= Flags::NVVM;
    // The newer ones have their rounding mode as a last operand, and not in their name.
    if op.row().rounds && op.arity() < Some(args.len()) {
        flags |= Rounding::from_number(bits_of(&args.pop()?)?)?.flag();
    }
    for part in parts {
        match (part, op) {
            ("f" | "d" | "f16x2", _) => {}
            ("nan", Op::Math(MathOp::MinNum)) => op = Op::Math(MathOp::Minimum),
            ("nan", Op::Math(MathOp::MaxNum)) => op = Op::Math(MathOp::Maximum),
            _ => flags |= Flags::from_word(part)?,
        }
    }
    if op == Op::Math(MathOp::FpTrunc) && !ty.is_float() {
        let half = Expr::Apply(op, flags, Type::float(Float::Half), args);
        return Some(Expr::of(Op::Bitcast, ty, [half]));
    }
    args.first()?.ty().filter(|from| from.is_float() || ty.is_float())?;
    let value = Expr::Apply(op, flags - Flags::SAT, ty, args);
    Some(match flags.contains(Flags::SAT) {
        true => Expr::Apply(Op::Math(MathOp::Saturate), Flags::NVVM, ty, vec![value]),
        false => value,
    })
}

fn conversion(base: &str) -> Option<Op> {
    if base == "f2h" {
        return Some(Op::Math(MathOp::FpTrunc));
    }
    let side = |name| {
        SIDES.iter().find(|side| side.0 == name).map(|side| (side.1.format().is_some(), side.2))
    };
    let (from, to) = base.split_once('2')?;
    Some(match (side(from)?, side(to)?) {
        ((true, _), (true, _)) => Op::Math(MathOp::FpTrunc),
        ((true, _), (_, unsigned)) => {
            Op::ToInt(if unsigned { ToIntOp::FpToUi } else { ToIntOp::FpToSi })
        }
        ((_, unsigned), _) => Op::Math(if unsigned { MathOp::UiToFp } else { MathOp::SiToFp }),
    })
}

/// The intrinsic for an instruction, if there is one in every release.
pub(super) fn symbol(op: Op, flags: Flags, from: Type, to: Type) -> Option<String> {
    let is_unsigned = matches!(op, Op::ToInt(ToIntOp::FpToUi) | Op::Math(MathOp::UiToFp));
    let side = |ty: Type| {
        let fits = |side: &&(_, Scalar, bool)| {
            side.1 == ty.scalar && side.2 == (is_unsigned && !ty.is_float())
        };
        SIDES.iter().find(fits).map(|side| side.0).filter(|_| !ty.is_vector())
    };
    let (base, rounds, suffix) = match NAMES.iter().find(|known| known.1 == op) {
        Some(&(name, _, rounds)) => (name.to_owned(), rounds, format!(".{}", side(from)?)),
        None => {
            let base = format!("{}2{}", side(from)?, side(to)?);
            (conversion(&base) == Some(op) && base != "f2d").then_some((
                base,
                true,
                String::new(),
            ))?
        }
    };
    let can_flush = from.format() == Some(Float::Single) || op == Op::Math(MathOp::FpTrunc);
    let modifiers = flags - Flags::NVVM - Flags::FAST_MATH;
    let fits = (Flags::ROUNDING | Flags::FTZ.when(can_flush)).contains(modifiers)
        && flags.rounding().is_some() == rounds;
    let modifiers: String = modifiers.words().map(|word| format!(".{word}")).collect();
    fits.then(|| format!("llvm.nvvm.{base}{modifiers}{suffix}"))
}
