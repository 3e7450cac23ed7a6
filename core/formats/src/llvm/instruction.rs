//! Reads one instruction that defines a value.

use canonball_ir::{Classes, Flags, Lane, MAX_LANES, Op, Relations, ShuffleMask, Type};

use super::{
    builtin::{Builtin, SIGN_TEST},
    spelling::{self, Syntax},
    tokens::{Cursor, Kind},
};
use crate::{
    Unreadable,
    draft::{Operand, Statement},
};

type Operands<'a> = Vec<Operand<&'a str>>;

pub(super) fn read<'a>(cursor: &mut Cursor<'_, 'a>) -> Result<Statement<&'a str>, Unreadable> {
    let name = cursor.take(Kind::Local)?;
    cursor.expect("=")?;
    let _ = cursor.eat("tail") || cursor.eat("notail");
    let word = cursor.take(Kind::Word)?;
    let mut flags = flags(cursor);
    let mut from = Vec::new();

    let (op, ty, operands) = match word {
        "call" => call(cursor, &mut flags)?,
        "fcmp" | "icmp" => {
            let predicate = cursor.peek().text;
            let op = match word {
                "fcmp" => Relations::from_predicate(predicate).map(Op::FCmp),
                _ => predicate.parse().ok().map(Op::ICmp),
            };
            let op = op.ok_or_else(|| cursor.unexpected())?;
            cursor.advance();
            let operands = typed_once(cursor, 2)?;
            (op, operands[0].ty().as_bool(), operands)
        }
        "extractelement" => {
            let vector = each_typed(cursor, 1)?;
            (Op::ExtractLane(lane_index(cursor)?), vector[0].ty().with_lanes(1), vector)
        }
        "insertelement" => {
            let operands = each_typed(cursor, 2)?;
            (Op::InsertLane(lane_index(cursor)?), operands[0].ty(), operands)
        }
        "shufflevector" => {
            let operands = each_typed(cursor, 2)?;
            let (mask, lanes) = shuffle_mask(cursor)?;
            (Op::Shuffle(mask), operands[0].ty().with_lanes(lanes), operands)
        }
        _ => match Op::from_name(word).map(|op| (op, spelling::syntax(op), op.arity())) {
            Some((op, Syntax::TypedOnce, Some(arity))) => {
                let operands = typed_once(cursor, arity)?;
                (op, operands[0].ty(), operands)
            }
            Some((op, Syntax::EachTyped, Some(arity))) => {
                let operands = each_typed(cursor, arity)?;
                (op, operands[arity - 1].ty(), operands)
            }
            Some((op, Syntax::Cast, _)) => {
                let operands = each_typed(cursor, 1)?;
                cursor.expect("to")?;
                (op, cursor.ty()?, operands)
            }
            Some((op, Syntax::Phi, _)) => {
                let ty = cursor.ty()?;
                (op, ty, incoming(cursor, ty, &mut from)?)
            }
            _ => return Err(cursor.refuse(format!("`{word:.40}`"))),
        },
    };
    Ok(Statement { name, ty, op, flags, operands, from })
}

fn flags(cursor: &mut Cursor) -> Flags {
    let mut flags = Flags::empty();
    loop {
        let word = cursor.peek().text;
        let mut known = (Flags::all() - Flags::OPENCL).iter_names();
        flags |= match known.find(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some((_, flag)) => flag,
            None if word == "fast" => Flags::FAST_MATH,
            None => return flags,
        };
        cursor.advance();
    }
}

fn typed_once<'a>(cursor: &mut Cursor<'_, 'a>, count: usize) -> Result<Operands<'a>, Unreadable> {
    let ty = cursor.ty()?;
    separated(cursor, count, |cursor| cursor.operand(ty))
}

fn each_typed<'a>(cursor: &mut Cursor<'_, 'a>, count: usize) -> Result<Operands<'a>, Unreadable> {
    separated(cursor, count, Cursor::typed_operand)
}

fn separated<'m, 'a>(
    cursor: &mut Cursor<'m, 'a>,
    count: usize,
    operand: impl Fn(&mut Cursor<'m, 'a>) -> Result<Operand<&'a str>, Unreadable>,
) -> Result<Operands<'a>, Unreadable> {
    let mut operands = vec![operand(cursor)?];
    while operands.len() < count {
        cursor.expect(",")?;
        operands.push(operand(cursor)?);
    }
    Ok(operands)
}

fn incoming<'a>(
    cursor: &mut Cursor<'_, 'a>,
    ty: Type,
    from: &mut Vec<&'a str>,
) -> Result<Operands<'a>, Unreadable> {
    let mut operands = Vec::new();
    loop {
        cursor.expect("[")?;
        operands.push(cursor.operand(ty)?);
        cursor.expect(",")?;
        from.push(cursor.take(Kind::Local)?);
        cursor.expect("]")?;
        if cursor.peek_past(1).text != "[" || !cursor.eat(",") {
            return Ok(operands);
        }
    }
}

fn lane_index(cursor: &mut Cursor) -> Result<u8, Unreadable> {
    cursor.expect(",")?;
    cursor.ty()?;
    cursor.number().map_err(|_| cursor.refuse("a lane index that is no small constant"))
}

fn shuffle_mask(cursor: &mut Cursor) -> Result<(ShuffleMask, u8), Unreadable> {
    cursor.expect(",")?;
    let ty = cursor.ty()?;
    let mut mask = [None; MAX_LANES];
    for (slot, lane) in mask.iter_mut().zip(cursor.constant(ty)?.lanes) {
        *slot = match lane {
            Lane::Bits(index) => Some(u8::try_from(index).unwrap_or(u8::MAX)),
            // Up to LLVM 16 this gives undef, of which any lane is one choice.
            Lane::Undef => Some(0),
            Lane::Poison => None,
        };
    }
    Ok((mask, ty.lanes))
}

fn call<'a>(
    cursor: &mut Cursor<'_, 'a>,
    flags: &mut Flags,
) -> Result<(Op, Type, Operands<'a>), Unreadable> {
    cursor.eat("spir_func");
    skip_call_attributes(cursor);
    let ty = cursor.ty()?;
    let symbol = cursor.peek().name();
    let intrinsic = symbol.strip_prefix("llvm.").and_then(|name| Some(name.rsplit_once('.')?.0));
    let builtin = Builtin::named(symbol, ty);
    let mut op = match intrinsic {
        Some("is.fpclass") => Some(Op::IsFpClass(Classes::empty())),
        Some(name) => Op::from_name(name).filter(|&op| spelling::syntax(op) == Syntax::Intrinsic),
        None => builtin.map(|builtin| builtin.op),
    }
    .ok_or_else(|| cursor.refuse(format!("a call of {:.40}", intrinsic.unwrap_or(symbol))))?;
    cursor.take(Kind::Global)?;

    cursor.expect("(")?;
    let arity = builtin.map(Builtin::arity).or(op.arity()).unwrap_or(1);
    let mut operands = separated(cursor, arity, |cursor| {
        let ty = cursor.ty()?;
        skip_call_attributes(cursor);
        cursor.operand(ty)
    })?;
    if let (Op::IsFpClass(classes), None) = (&mut op, builtin) {
        cursor.expect(",")?;
        cursor.expect("i32")?;
        *classes = Classes::from_bits_truncate(cursor.number()?);
    }
    cursor.expect(")")?;
    if cursor.peek().kind == Kind::Group {
        cursor.advance();
    }

    match builtin {
        Some(test) if test.is_test() => {
            let (op, operands) =
                if op == SIGN_TEST { operands.swap_remove(0).sign_test() } else { (op, operands) };
            return Ok((test.answer(), ty, vec![Operand::Nested(op, ty.as_bool(), operands)]));
        }
        // On integers, OpenCL's rules are LLVM's.
        Some(_) => *flags |= Flags::OPENCL & op.allowed_flags(ty),
        None => {}
    }
    Ok((op, ty, operands))
}

/// Those that a function's signature may drop as well; any other stops the reader.
fn skip_call_attributes(cursor: &mut Cursor) {
    while matches!(cursor.peek().text, "noundef" | "range") {
        cursor.skip_attribute();
    }
}
