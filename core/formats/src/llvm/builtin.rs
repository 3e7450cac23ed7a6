//! The OpenCL built-ins that the translator calls in IR that comes back from SPIR-V: their mangled
//! names, and definitions with which such IR can run on a CPU.

use canonball_ir::{
    Builder, Def, Environment, Flags, Float, MathOp, Op, Program, Promise, Rounding, Type,
};

use super::{
    Module,
    constant::Value,
    tokens::{Cursor, Kind},
};
use crate::{
    Unreadable, expand, library,
    lift::{self, Block, Draft, Exit, Expr, Param, Passing},
};

/// A call of the built-in with the Itanium name `symbol`.
pub(super) fn call<'a>(
    symbol: &str,
    flags: Flags,
    ty: Type,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let rest = symbol.strip_prefix("_Z")?;
    let after_length = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let (name, params) =
        after_length.split_at_checked(rest[..rest.len() - after_length.len()].parse().ok()?)?;
    let lane = params
        .strip_prefix("Dv")
        .and_then(|rest| rest.split_once('_'))
        .map_or(params, |(_, lane)| lane);
    let is_signed = lane.starts_with(['c', 'a', 's', 'i', 'l']);

    if let Some(target) = name.strip_prefix("convert_") {
        return conversion(target, is_signed, flags, ty, args.pop()?);
    }
    if name.starts_with("is") || name == "signbit" {
        // A test answers 1 for a scalar, and all ones in a vector's lane.
        let truth = library::test(name, args).filter(|_| !ty.is_float())?;
        return Some(truth.resized(ty.as_bool(), ty.scalar, ty.is_vector()));
    }
    let name = match name {
        "min" | "max" if ty.is_float() => format!("f{name}_common"),
        "clamp" if ty.is_float() => "fclamp".to_owned(),
        "min" | "max" | "abs" | "add_sat" | "sub_sat" => {
            format!("{}_{name}", if is_signed { 's' } else { 'u' })
        }
        _ => name.to_owned(),
    };
    library::opencl(&name, flags | Flags::OPENCL, ty, args)
}

/// `target` is such as `uint2_sat_rtz`.
fn conversion<'a>(
    target: &str,
    from_signed: bool,
    mut flags: Flags,
    ty: Type,
    value: Value<'a>,
) -> Option<Value<'a>> {
    for suffix in target.split('_').skip(1) {
        let rounding = ["rte", "rtz", "rtp", "rtn"].iter().position(|&known| known == suffix);
        flags |= rounding
            .map(|at| Rounding::ALL[at].flag())
            .or((suffix == "sat").then_some(Flags::SAT))?;
    }
    let from = value.ty()?;
    let op = match (from.is_float(), ty.is_float()) {
        (false, false) if flags.contains(Flags::SAT) => return None,
        (false, false) => return Some(value.resized(from, ty.scalar, from_signed)),
        _ if from == ty => return Some(value),
        (true, _) => Op::conversion(from, ty, !target.starts_with('u')),
        (false, true) => Op::conversion(from, ty, from_signed),
    };
    Some(Expr::Apply(op, flags | Flags::OPENCL, ty, vec![value]))
}

/// The Itanium name of the built-in for `op`, if that takes only values of its result's type.
pub(super) fn symbol(op: Op, ty: Type) -> Option<String> {
    use MathOp::*;
    if matches!(op, Op::Math(Ldexp | Frexp | Fract) | Op::ToInt(_)) {
        return None;
    }
    let (name, arity) = (library::opencl_c_name(op)?, op.arity()?);
    let lane = match ty.format()? {
        Float::Half => "Dh",
        Float::Single => "f",
        Float::Double => "d",
    };
    let params = match ty.is_vector() {
        true => format!("Dv{}_{lane}{}", ty.lanes, "S_".repeat(arity - 1)),
        false => lane.repeat(arity),
    };
    Some(format!("_Z{}{name}{params}", name.len()))
}

impl<'a> Module<'a> {
    /// Each built-in that the module declares, as a program of LLVM's own operations.
    pub(super) fn builtins(&self) -> impl Iterator<Item = (&'a str, Program)> {
        self.declarations.iter().filter_map(|&start| declared(self.tokens.cursor(start + 1)))
    }
}

fn declared<'a>(mut cursor: Cursor<'_, 'a>) -> Option<(&'a str, Program)> {
    cursor.promise(Cursor::is_at_type).ok()?;
    let (ty, symbol) = (cursor.ty().ok()?, cursor.take(Kind::Global).ok()?);
    cursor.expect("(").ok()?;
    let types = cursor
        .list(")", |cursor| cursor.ty().and_then(|ty| cursor.promise(|_| false).map(|_| ty)))
        .ok()?;
    let named = ["a", "b", "c"].into_iter().zip(types);
    let args = named.clone().map(|(name, ty)| Expr::Named(name, Some(ty))).collect();
    let param = |(name, ty)| Param { name, at: None, passing: Passing::Value(ty, Promise::NONE) };
    let mut draft = Draft::new(0, Environment::IEEE, named.map(param).collect(), Some(ty));
    let exit = Exit::Return(call(symbol, Flags::empty(), ty, args)?);
    draft.blocks.push(Block { exit, ..Block::new("", None) });
    let program = lift::lift(&draft, None, &|_| Err(Unreadable::outside("a call"))).ok()?.program;
    let plain = program.rewrite(|builder: &mut Builder, _, mut value| {
        if let Def::Inst(inst) = &mut value.def {
            inst.flags -= Flags::OPENCL;
            // A stage can be blamed for a test's answer, so that must not rest on another compiler.
            if let (Op::IsFpClass(classes), Some(float)) =
                (inst.op, builder.type_of(inst.args[0]).format())
            {
                return expand::class_test(builder, inst.args[0], float, classes);
            }
        }
        builder.push(value)
    });
    Some((symbol, plain.ok()?))
}
