//! Reads the instructions that have a float among their types.

use canonball_ir::{Flags, MathOp, Op, Relations, Rounding, SignOp, Type};

use super::{
    function::{Reader, Value},
    integer,
    operand::Parsed,
    spelling::{ARITHMETIC, CLASS_TESTS, COMPARISONS, TO_WHOLE},
};
use crate::{lift::Expr, unreadable::Result};

pub(super) fn read<'a>(parsed: &Parsed<'a>, reader: &Reader<'_, 'a>) -> Result<Vec<Value<'a>>> {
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

    let unknown = || parsed.unknown();
    let op = match (parsed.base, &others[..]) {
        ("setp" | "set", [name, combination @ ..]) => {
            let position =
                COMPARISONS.iter().position(|known| known == name).ok_or_else(unknown)?;
            let op = Op::FCmp(Relations::from_bits_retain(position as u8 + 1));
            let truth = Expr::Apply(op, flags, from.as_bool(), operands);
            return integer::answer(parsed, combination, truth, reader);
        }
        ("testp", [name]) => {
            let test = CLASS_TESTS.iter().find(|known| known.0 == *name).ok_or_else(unknown)?;
            return Ok(vec![Expr::Apply(Op::IsFpClass(test.1), flags, Type::BOOL, operands)]);
        }
        ("cvt", _) if operands.len() == 1 => {
            return Ok(vec![conversion(parsed, flags, &others, operands).ok_or_else(unknown)?]);
        }
        ("cvt", []) if operands.len() == 2 && to.lanes == 2 && from.is_float() => {
            let lane = |value| {
                Expr::Apply(Op::Math(MathOp::FpTrunc), flags, to.with_lanes(1), vec![value])
            };
            return Ok(vec![Expr::vector(to, operands.into_iter().rev().map(lane))]);
        }
        // The sign comes from the first operand, the reverse of C.
        ("copysign", []) => {
            operands.reverse();
            Op::Sign(SignOp::CopySign)
        }
        ("mad", []) => Op::Math(MathOp::Fma),
        ("min", ["NaN"]) => Op::Math(MathOp::Minimum),
        ("max", ["NaN"]) => Op::Math(MathOp::Maximum),
        (base, []) => ARITHMETIC.iter().find(|known| known.0 == base).ok_or_else(unknown)?.1,
        _ => return Err(unknown()),
    };
    if from != to || op.arity() != Some(operands.len()) {
        return Err(unknown());
    }
    Ok(vec![saturated(parsed, Flags::empty(), to, Expr::Apply(op, flags, to, operands))])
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
            let op = Op::conversion(from.ty, to.ty, to.is_signed);
            return Some(Expr::Apply(op, flags | Rounding::ALL[way].flag(), to.ty, operands));
        }
        (true, true, Some(way)) if from.ty == to.ty => Op::Math(TO_WHOLE[way].1),
        (true, true, None) if from.ty == to.ty && parsed.has("sat") => {
            return Some(saturated(parsed, flags, to.ty, operands.pop()?));
        }
        (true, true, None) if from.ty == to.ty => Op::Math(MathOp::Canonicalize),
        (_, true, None) => Op::conversion(from.ty, to.ty, from.is_signed),
        _ => return None,
    };
    (from.ty.lanes == to.ty.lanes)
        .then(|| saturated(parsed, Flags::empty(), to.ty, Expr::Apply(op, flags, to.ty, operands)))
}
