//! Reads the instructions on integers and predicates.

use canonball_ir::{IntOp, IntPredicate, Op, Scalar, Type};

use super::{
    function::{Reader, Value},
    operand::Parsed,
    spelling::INTEGER,
};
use crate::{lift::Expr, unreadable::Result};

const WORD: Type = Type::int(32);

pub(super) fn read<'a>(parsed: &Parsed<'a>, reader: &Reader<'_, 'a>) -> Result<Vec<Value<'a>>> {
    let unknown = || parsed.unknown();
    let spelled = parsed.types[parsed.types.len() - 1];
    let (ty, is_signed) = (spelled.ty, spelled.is_signed);
    let source = |position: usize, ty| match parsed.sources.get(position) {
        Some(source) => source.read(ty, reader),
        None => Err(crate::Unreadable::malformed("an instruction lacks an operand")),
    };
    let constant = |position| {
        source(position, WORD).ok().and_then(|value| match value {
            Expr::Const(literal) => literal.bits().next(),
            _ => None,
        })
    };
    let binary = |op, ty, a, b| Expr::of(Op::Int(op), ty, [a, b]);
    let a = source(0, ty)?;

    Ok(vec![match (parsed.base, &parsed.modifiers[..]) {
        ("setp" | "set", [name, combination @ ..]) => {
            let op = Op::ICmp(predicate(name, is_signed).ok_or_else(unknown)?);
            let truth = Expr::of(op, Type::BOOL, [a, source(1, ty)?]);
            return answer(parsed, combination, truth, reader);
        }
        ("cvt", []) => a.resized(ty, parsed.types[0].ty.scalar, is_signed),
        ("not", []) => a.with(IntOp::Xor, ty, u64::MAX),
        ("neg", []) => binary(IntOp::Sub, ty, Expr::splat(ty, 0), a),
        ("abs", []) => Expr::of(Op::Int(IntOp::Abs), ty, [a]),
        ("popc" | "clz", []) => {
            let op = if parsed.base == "clz" { IntOp::CtLz } else { IntOp::CtPop };
            Expr::of(Op::Int(op), ty, [a]).resized(ty, WORD.scalar, false)
        }
        ("shl", []) => shift(IntOp::Shl, ty, a, source(1, WORD)?),
        ("shr", []) => {
            shift(if is_signed { IntOp::AShr } else { IntOp::LShr }, ty, a, source(1, WORD)?)
        }
        ("shf", [direction @ ("l" | "r"), "wrap"]) => Expr::of(
            Op::Int(if *direction == "l" { IntOp::FShl } else { IntOp::FShr }),
            ty,
            [source(1, ty)?, a, source(2, ty)?],
        ),
        ("mul" | "mad", [part @ ("lo" | "wide" | "hi")]) if *part == "lo" || ty.width() <= 32 => {
            let wide = if *part == "lo" { ty } else { Type::int(2 * ty.width() as u8) };
            let [a, b] = [a, source(1, ty)?].map(|value| value.resized(ty, wide.scalar, is_signed));
            let (product, result) = match binary(IntOp::Mul, wide, a, b) {
                product if *part == "hi" => (
                    product
                        .with(IntOp::LShr, wide, ty.width().into())
                        .resized(wide, ty.scalar, false),
                    ty,
                ),
                product => (product, wide),
            };
            if parsed.base == "mad" {
                binary(IntOp::Add, result, product, source(2, result)?)
            } else {
                product
            }
        }
        ("bfe", []) => {
            let fits =
                |&(first, count): &(u64, u64)| count > 0 && first + count < u64::from(ty.width());
            let (first, count) = constant(1).zip(constant(2)).filter(fits).ok_or_else(unknown)?;
            let field = a.with(IntOp::LShr, ty, first).resized(ty, Scalar::Int(count as u8), false);
            field.resized(Type::int(count as u8), ty.scalar, is_signed)
        }
        ("prmt", [])
            if ty == WORD
                && let Some(selectors) = constant(2) =>
        {
            permuted([a, source(1, ty)?], selectors)
        }
        (base, []) if let Some(&(_, unsigned, signed)) = INTEGER.iter().find(|op| op.0 == base) => {
            binary(if is_signed { signed } else { unsigned }, ty, a, source(1, ty)?)
        }
        _ => return Err(unknown()),
    }])
}

fn predicate(name: &str, is_signed: bool) -> Option<IntPredicate> {
    let name = match name {
        "eq" | "ne" => return name.parse().ok(),
        "lo" => "lt",
        "ls" => "le",
        "hi" => "gt",
        "hs" => "ge",
        _ => name,
    };
    format!("{}{name}", if is_signed { 's' } else { 'u' }).parse().ok()
}

/// The results of `setp` or `set`, whose comparison gave `truth`.
pub(super) fn answer<'a>(
    parsed: &Parsed<'a>,
    combination: &[&str],
    truth: Value<'a>,
    reader: &Reader<'_, 'a>,
) -> Result<Vec<Value<'a>>> {
    let shape = truth.ty().unwrap_or(Type::BOOL);
    let mut answers: Vec<_> =
        (0..shape.lanes).map(|lane| truth.clone().lane(shape, lane)).collect();
    answers.extend((!shape.is_vector()).then(|| truth.with(IntOp::Xor, Type::BOOL, 1)));
    match (combination, parsed.sources.get(2)) {
        ([], None) => {}
        ([name @ ("and" | "or" | "xor")], Some(other)) if let Some(op) = Op::from_name(name) => {
            let other = other.predicate(reader)?;
            let combine = |answer| Expr::of(op, Type::BOOL, [answer, other.clone()]);
            answers = answers.into_iter().map(combine).collect();
        }
        _ => return Err(parsed.unknown()),
    }
    match parsed.types[0].ty {
        _ if parsed.base == "setp" => Ok(answers),
        to if to.is_vector() || shape.is_vector() => Err(parsed.unknown()),
        to => {
            let when_true = to.format().map_or(u64::MAX, canonball_ir::Float::one);
            let operands = [answers.swap_remove(0), Expr::splat(to, when_true), Expr::splat(to, 0)];
            Ok(vec![Expr::of(Op::Select, to, operands)])
        }
    }
}

/// PTX clamps the amount, which is always a word.
fn shift<'a>(op: IntOp, ty: Type, value: Value<'a>, amount: Value<'a>) -> Value<'a> {
    let width = u64::from(ty.width());
    if let Expr::Const(literal) = &amount
        && let Some(places) = literal.bits().next().filter(|&places| places < width)
    {
        return value.with(op, ty, places);
    }
    let bounded = amount.clone().with(IntOp::UMin, WORD, width - 1).resized(WORD, ty.scalar, false);
    let shifted = Expr::of(Op::Int(op), ty, [value, bounded]);
    let fits = amount.compared(IntPredicate::Ult, WORD, width);
    if op == IntOp::AShr {
        shifted
    } else {
        Expr::of(Op::Select, ty, [fits, shifted, Expr::splat(ty, 0)])
    }
}

/// Each selector names one of eight bytes, and with its top bit that byte's sign.
fn permuted<'a>(words: [Value<'a>; 2], selectors: u64) -> Value<'a> {
    let (bytes, byte) = (Type::int(8).with_lanes(4), Type::int(8));
    let pick = |lane: u64| {
        let selector = selectors >> (4 * lane);
        let chosen = Expr::of(Op::Bitcast, bytes, [words[(selector >> 2 & 1) as usize].clone()])
            .lane(bytes, selector as u8 & 3);
        if selector & 8 == 0 { chosen } else { chosen.with(IntOp::AShr, byte, 7) }
    };
    Expr::vector(bytes, (0..4).map(pick))
}
