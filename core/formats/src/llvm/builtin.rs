//! The OpenCL built-ins that the translator calls in IR that comes back from SPIR-V: their mangled
//! names, and definitions with which such IR can run on a CPU.

use canonball_ir::{
    Builder, Def, Environment, Flags, Float, MathOp, Op, Program, Promise, Rounding, Type,
};

use super::{Module, constant::Value, declaration::Declaration};
use crate::{
    Unreadable, expand, library,
    lift::{self, Block, Draft, Exit, Expr, Param, Passing, Wanted},
};

/// With the answer of each. A kernel is judged for the first and only invocation.
pub(super) const WORK_ITEM: [(&str, u64); 8] = [
    ("get_global_id", 0),
    ("get_local_id", 0),
    ("get_group_id", 0),
    ("get_global_offset", 0),
    ("get_global_size", 1),
    ("get_local_size", 1),
    ("get_num_groups", 1),
    ("get_work_dim", 1),
];

/// A call of the built-in with the Itanium name `symbol`.
pub(super) fn call<'a>(
    symbol: &str,
    flags: Flags,
    ty: Option<Type>,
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

    if let Some(suffix) = name.strip_prefix("vstore_half").or(name.strip_prefix("vload_half")) {
        let rounding =
            if suffix.is_empty() { Flags::empty() } else { rounding(suffix.strip_prefix('_')?)? };
        return library::half_access(Flags::OPENCL | rounding, ty, args);
    }
    let ty = ty?;
    if let Some(&(_, answer)) = WORK_ITEM.iter().find(|known| known.0 == name) {
        return Some(Expr::splat(ty, answer));
    }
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

fn rounding(suffix: &str) -> Option<Flags> {
    ["rte", "rtz", "rtp", "rtn"]
        .iter()
        .position(|&known| known == suffix)
        .map(|at| Rounding::ALL[at].flag())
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
        flags |= rounding(suffix).or((suffix == "sat").then_some(Flags::SAT))?;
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

/// The Itanium name of the built-in for `op`, if that takes only values of this type.
pub(super) fn symbol(op: Op, ty: Type) -> Option<String> {
    use MathOp::*;
    if matches!(op, Op::Math(Ldexp | PowI | Frexp | Fract) | Op::ToInt(_)) {
        return None;
    }
    let (name, arity) = (library::opencl_c_name(op)?, op.arity()?);
    let lane = match ty.format()? {
        Float::Half => "Dh",
        Float::Single => "f",
        Float::Double => "d",
        Float::BFloat => return None,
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
        self.declarations
            .keys()
            .filter_map(|&symbol| Some((symbol, program_of(symbol, &self.declaration(symbol)?)?)))
    }
}

fn program_of(symbol: &str, Declaration { result, params, .. }: &Declaration) -> Option<Program> {
    let (ty, types) = (
        result.0.number()?,
        params.iter().map(|param| param.0.number()).collect::<Option<Vec<_>>>()?,
    );
    let named = ["a", "b", "c"].into_iter().zip(types);
    let args = named.clone().map(|(name, ty)| Expr::Named(name, Some(ty))).collect();
    let param = |(name, ty)| Param { name, at: None, passing: Passing::Value(ty, Promise::NONE) };
    let mut draft = Draft::new(0, Environment::IEEE, named.map(param).collect(), Some(ty));
    let exit = Exit::Return(call(symbol, Flags::empty(), Some(ty), args)?);
    draft.blocks.push(Block { exit, ..Block::new("", None) });
    let program = lift::lift(&draft, Wanted::FirstResult, &|_| Err(Unreadable::outside("a call")))
        .ok()?
        .remove(0)
        .program;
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
    plain.ok()
}
