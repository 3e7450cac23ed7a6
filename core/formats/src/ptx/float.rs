//! Reads the instructions that have a float among their types.

use canonball_ir::{Flags, MathOp, Op, Relations, Rounding, SignOp, ToIntOp, Type};

use super::{
    function::{Reader, Value},
    instruction::Parsed,
    integer,
    spelling::{ARITHMETIC, CLASS_TESTS, COMPARISONS, TO_WHOLE},
};
use crate::{lift::Expr, unreadable::Result};

/// `None` if the instruction is outside the subset.
pub(super) fn read<'a>(
    parsed: &Parsed<'a>,
    reader: &Reader<'_, 'a>,
) -> Result<Option<Vec<Value<'a>>>> {
    let (to, from) = (parsed.types[0].ty, parsed.types[parsed.types.len() - 1].ty);
    let mut flags = Flags::empty();
    let mut others = Vec::new();
    for &modifier in &parsed.modifiers {
        match Flags::from_word(modifier) {
            Some(flag)
                if (Flags::ROUNDING | Flags::FTZ | Flags::APPROX | Flags::FULL).contains(flag) =>
            {
                flags |= flag
            }
            _ if modifier == "sat" => {}
            _ => others.push(modifier),
        }
    }
    let count = if parsed.base.starts_with("set") { 2 } else { parsed.sources.len() };
    let mut operands = parsed
        .sources
        .iter()
        .take(count)
        .map(|source| source.read(from, reader))
        .collect::<Result<Vec<_>>>()?;

    let op = match (parsed.base, &others[..]) {
        ("setp" | "set", [name, combination @ ..]) => {
            let Some(relations) = COMPARISONS.iter().position(|known| known == name) else {
                return Ok(None);
            };
            let op = Op::FCmp(Relations::from_bits_retain(relations as u8 + 1));
            return integer::answer(
                parsed,
                combination,
                Expr::Apply(op, flags, from.as_bool(), operands),
                reader,
            );
        }
        ("testp", [name]) => {
            let test = CLASS_TESTS.iter().find(|known| known.0 == *name);
            return Ok(test.map(|test| {
                vec![Expr::Apply(Op::IsFpClass(test.1), flags, Type::BOOL, operands)]
            }));
        }
        ("cvt", _) if operands.len() == 1 => {
            return Ok(conversion(parsed, flags, &others, operands).map(|value| vec![value]));
        }
        ("cvt", []) if operands.len() == 2 && to.lanes == 2 && from.is_float() => {
            let lane = |value| {
                Expr::Apply(Op::Math(MathOp::FpTrunc), flags, to.with_lanes(1), vec![value])
            };
            return Ok(Some(vec![Expr::vector(to, operands.into_iter().rev().map(lane))]));
        }
        // The sign comes from the first operand, the reverse of C.
        ("copysign", []) => {
            operands.reverse();
            Op::Sign(SignOp::CopySign)
        }
        ("mad", []) => Op::Math(MathOp::Fma),
        ("min", ["NaN"]) => Op::Math(MathOp::Minimum),
        ("max", ["NaN"]) => Op::Math(MathOp::Maximum),
        (base, []) => match ARITHMETIC.iter().find(|known| known.0 == base) {
            Some(known) => known.1,
            None => return Ok(None),
        },
        _ => return Ok(None),
    };
    let is_whole = from == to && op.arity() == Some(operands.len());
    Ok(is_whole
        .then(|| vec![saturated(parsed, Flags::empty(), to, Expr::Apply(op, flags, to, operands))]))
}

fn saturated<'a>(parsed: &Parsed, flags: Flags, ty: Type, value: Value<'a>) -> Value<'a> {
    if parsed.has("sat") {
        Expr::Apply(Op::Math(MathOp::Saturate), flags, ty, vec![value])
    } else {
        value
    }
}

fn conversion<'a>(
    parsed: &Parsed,
    flags: Flags,
    others: &[&str],
    mut operands: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let &[to, from] = &parsed.types[..] else { return None };
    let to_whole = match others {
        [] => None,
        [name] => Some(TO_WHOLE.iter().position(|known| known.0 == *name)?),
        _ => return None,
    };
    let op = match (from.ty.is_float(), to.ty.is_float(), to_whole) {
        (true, false, Some(way)) => {
            let op = Op::ToInt(if to.is_signed { ToIntOp::FpToSi } else { ToIntOp::FpToUi });
            return Some(Expr::Apply(op, flags | Rounding::ALL[way].flag(), to.ty, operands));
        }
        (false, true, None) => {
            if from.is_signed {
                MathOp::SiToFp
            } else {
                MathOp::UiToFp
            }
        }
        (true, true, Some(way)) if from.ty == to.ty => TO_WHOLE[way].1,
        (true, true, None) if from.ty == to.ty && parsed.has("sat") => {
            return Some(saturated(parsed, flags, to.ty, operands.pop()?));
        }
        (true, true, None) if from.ty == to.ty => MathOp::Canonicalize,
        (true, true, None) => {
            if from.ty.width() < to.ty.width() {
                MathOp::FpExt
            } else {
                MathOp::FpTrunc
            }
        }
        _ => return None,
    };
    (from.ty.lanes == to.ty.lanes).then(|| {
        saturated(parsed, Flags::empty(), to.ty, Expr::Apply(Op::Math(op), flags, to.ty, operands))
    })
}
