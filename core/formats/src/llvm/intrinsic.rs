//! What a call of one of LLVM's intrinsics means.

use canonball_ir::{
    Classes, Flags, Float, IntOp, IntPredicate, MAX_LANES, MathOp, Op, Relations, Rounding,
    ToIntOp, Type,
};

use super::{
    amdgcn,
    constant::{Value, bits_of},
    function::flagged,
    nvvm,
    spelling::{self, Layout},
    types::{Shape, VSCALE},
};
use crate::{library, lift::Expr};

pub(super) fn call<'a>(
    name: &str,
    symbol: &str,
    mut flags: Flags,
    result: &Shape,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let Some(ty) = result.number() else { return without_a_number(name, flags, result, args) };
    if let Some(name) = name.strip_prefix("nvvm.") {
        return nvvm::call(name, flags, ty, args);
    }
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        return reduction(name, flags, ty, args);
    }
    let op = match name {
        "expect" | "arithmetic.fence" | "ssa.copy" => {
            return Some(flagged(Some(ty), flags, args.into_iter().next()?));
        }
        "is.fpclass" => {
            Op::IsFpClass(Classes::from_bits(u16::try_from(bits_of(&args.pop()?)?).ok()?)?)
        }
        "trunc" => Op::Math(MathOp::FTrunc),
        "vscale" => return Some(Expr::splat(ty, VSCALE)),
        // Before release 22, an alignment follows the pointer.
        "masked.load" => {
            let [pointer, .., mask, others] = &args[..] else { return None };
            let all = Expr::Load(pointer.clone().into(), Some(ty));
            return Some(Expr::Apply(
                Op::Select,
                flags,
                ty,
                vec![mask.clone(), all, others.clone()],
            ));
        }
        "powi" => {
            let exponent = args.pop()?.broadcast(ty);
            args.push(exponent);
            Op::Math(MathOp::PowI)
        }
        "vector.reverse" | "experimental.vector.reverse" => {
            let mut mask = [None; MAX_LANES];
            mask.iter_mut().zip((0..ty.lanes).rev()).for_each(|(slot, lane)| *slot = Some(lane));
            args.push(args.first()?.clone());
            Op::Shuffle(mask)
        }
        "convert.to" => {
            let half =
                Expr::Apply(Op::Math(MathOp::FpTrunc), flags, Type::float(Float::Half), args);
            return Some(Expr::of(Op::Bitcast, ty, [half]));
        }
        "convert.from" => {
            args = vec![Expr::of(Op::Bitcast, Type::float(Float::Half), [args.pop()?])];
            Op::Math(MathOp::FpExt)
        }
        _ if let Some(op) = name.strip_prefix("amdgcn.").and_then(amdgcn::operation) => {
            flags |= Flags::AMDGCN;
            match op {
                Op::IsFpClass(_) => {
                    Op::IsFpClass(Classes::from_bits_truncate(bits_of(&args.pop()?)? as u16))
                }
                op => op,
            }
        }
        "fptosi.sat" | "fptoui.sat" => {
            flags |= Flags::SAT;
            Op::from_name(name.strip_suffix(".sat")?)?
        }
        "abs" | "ctlz" | "cttz" => {
            let op = Op::from_name(name)?;
            flags |= op.llvm_flags(ty).when(bits_of(&args.pop()?)? == 1);
            op
        }
        // A result that does not fit is unspecified, which is what frozen poison is.
        "lround" | "llround" | "lrint" | "llrint" => {
            let op = if name.ends_with("round") { MathOp::Round } else { MathOp::Rint };
            let whole = Expr::Apply(Op::Math(op), flags, args.first()?.ty()?, args);
            // Always true, unless the operand is poison, which must not be frozen away.
            let is_defined = Expr::of(Op::IsFpClass(Classes::all()), ty.as_bool(), [whole.clone()]);
            let frozen =
                Expr::of(Op::Freeze, ty, [Expr::of(Op::ToInt(ToIntOp::FpToSi), ty, [whole])]);
            return Some(Expr::of(Op::Select, ty, [is_defined, frozen.clone(), frozen]));
        }
        "scmp" | "ucmp" => {
            let [greater, less] = if name == "scmp" {
                [IntPredicate::Sgt, IntPredicate::Slt]
            } else {
                [IntPredicate::Ugt, IntPredicate::Ult]
            };
            let holds = |predicate| {
                Expr::Apply(Op::ICmp(predicate), flags, ty.as_bool(), args.clone()).resized(
                    ty.as_bool(),
                    ty.scalar,
                    false,
                )
            };
            return Some(Expr::of(Op::Int(IntOp::Sub), ty, [holds(greater), holds(less)]));
        }
        _ if symbol.starts_with("canonball.") => Op::from_name(name)?,
        _ => Op::from_name(name)
            .filter(|&op| matches!(spelling::layout(op), Layout::Intrinsic { .. }))?,
    };
    Some(Expr::Apply(op, flags, ty, args))
}

/// The intrinsics that give a pair, or nothing.
fn without_a_number<'a>(
    name: &str,
    flags: Flags,
    result: &Shape,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    Some(match (name, result, &args[..]) {
        ("frexp", Shape::Record(fields), _) => {
            library::frexp(flags, fields.iter().map(Shape::number), &args)?
        }
        ("assume", ..) => Expr::Apply(Op::Assume, Flags::empty(), Type::BOOL, args),
        ("lifetime.start" | "lifetime.end", ..) => Expr::Clear(args.pop()?.into()),
        ("memcpy" | "memmove", _, [to, from, size, _]) => {
            Expr::Copy(to.clone().into(), from.clone().into(), bits_of(size)?)
        }
        ("masked.store", _, [new, pointer, .., mask]) => {
            let (ty, old) = (new.ty()?, Expr::Load(pointer.clone().into(), new.ty()));
            let kept = Expr::of(Op::Select, ty, [mask.clone(), new.clone(), old]);
            kept.is_well_typed().then(|| pointer.clone().store(kept))?
        }
        ("memset", _, [to, byte, size, _]) => {
            let size = bits_of(size).filter(|&size| size <= 256)?;
            let store = |offset| to.clone().plus_bytes(offset).store(byte.clone());
            Expr::Tuple((0..size).map(store).collect())
        }
        _ => return None,
    })
}

/// Lane after lane, from the start value if there is one.
fn reduction<'a>(
    name: &str,
    flags: Flags,
    ty: Type,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let op = match name {
        "fmin" => Op::Math(MathOp::MinNum),
        "fmax" => Op::Math(MathOp::MaxNum),
        "fminimum" | "fmaximum" => Op::from_name(&name[1..])?,
        _ => Op::from_name(name)?,
    };
    let vector = args.pop()?;
    let shape = vector.ty().filter(|shape| shape.scalar == ty.scalar)?;
    let lane = |lane| {
        let own = vector.clone().lane(shape, lane);
        // The order is open, and shows where a lane is a signalling NaN.
        let is_quiet = Expr::of(Op::IsFpClass(!Classes::SIGNALLING_NAN), Type::BOOL, [own.clone()]);
        match matches!(name, "fmin" | "fmax") && !flags.contains(Flags::NNAN) {
            true => own.after(Expr::Require(is_quiet.into())),
            false => own,
        }
    };
    let lanes = (0..shape.lanes).map(lane);
    args.into_iter()
        .chain(lanes)
        .reduce(|so_far, lane| Expr::Apply(op, flags, ty, vec![so_far, lane]))
}

/// `name` is without `llvm.experimental.constrained.`, and `words` are its metadata arguments. A dynamic mode is
/// the one that the function has `set`, if any.
pub(super) fn constrained<'a>(
    name: &str,
    mut flags: Flags,
    set: Option<Rounding>,
    words: &[&str],
    result: &Shape,
    args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    flags |= Flags::CONSTRAINED | Flags::TRAPPING.when(words.contains(&"fpexcept.strict"));
    if let Some(word) = words.iter().find_map(|word| word.strip_prefix("round.")) {
        let mode = if word == "dynamic" { set } else { Some(word.parse().ok()?) };
        flags |= mode.map(Rounding::flag).unwrap_or_default() | Flags::SETMODE.when(set.is_some());
    }
    let op = match name {
        "fcmp" | "fcmps" => Some(Op::FCmp(Relations::from_predicate(words.first()?)?)),
        _ => Op::from_name(name).filter(|&op| {
            name != "trunc" && matches!(spelling::layout(op), Layout::TypedOnce | Layout::Cast)
        }),
    };
    match op {
        Some(op) => Some(Expr::Apply(op, flags, result.number()?, args)),
        None => call(name, name, flags, result, args),
    }
}

/// `llvm.fptrunc.round`, whose metadata `words` name its mode.
pub(super) fn rounded_narrowing<'a>(
    flags: Flags,
    words: &[&str],
    result: &Shape,
    args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let mode: Rounding = words.first()?.strip_prefix("round.")?.parse().ok()?;
    Some(Expr::Apply(Op::Math(MathOp::FpTrunc), flags | mode.flag(), result.number()?, args))
}
