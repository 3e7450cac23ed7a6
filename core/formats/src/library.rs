//! The functions of OpenCL and of C's library, by name. SPIR-V's OpenCL.std, the built-ins in IR
//! that came back from it, and calls in what clang emits all end here.

use canonball_ir::{
    Classes, Flags, Float, FormulaOp, IntOp, IntPredicate, MathOp, Op, Relations, SignOp, ToIntOp,
    Type, elementary,
};

use crate::lift::Expr;

/// As OpenCL.std names them. C has those up to `remainder` too.
const FUNCTIONS: [(&str, Op); 40] = {
    use {IntOp::*, MathOp::*};
    [
        ("fabs", Op::Sign(SignOp::FAbs)),
        ("copysign", Op::Sign(SignOp::CopySign)),
        ("fma", Op::Math(Fma)),
        ("fmin", Op::Math(MinNum)),
        ("fmax", Op::Math(MaxNum)),
        ("sqrt", Op::Math(Sqrt)),
        ("floor", Op::Math(Floor)),
        ("ceil", Op::Math(Ceil)),
        ("trunc", Op::Math(FTrunc)),
        ("round", Op::Math(Round)),
        ("rint", Op::Math(Rint)),
        ("ldexp", Op::Math(Ldexp)),
        ("frexp", Op::Math(Frexp)),
        ("fmod", Op::Math(FRem)),
        ("remainder", Op::Math(Remainder)),
        ("mad", Op::Math(FMulAdd)),
        ("fract", Op::Math(Fract)),
        ("fmin_common", Op::Math(FMin)),
        ("fmax_common", Op::Math(FMax)),
        ("fclamp", Op::Math(NClamp)),
        ("sign", Op::Math(Sign)),
        ("rsqrt", Op::Math(Rsqrt)),
        ("pown", Op::Math(PowI)),
        ("step", Op::Math(Step)),
        ("smoothstep", Op::Formula(FormulaOp::SmoothStep)),
        ("mix", Op::Formula(FormulaOp::Mix)),
        ("length", Op::Formula(FormulaOp::Length)),
        ("dot", Op::Formula(FormulaOp::Dot)),
        ("s_min", Op::Int(SMin)),
        ("s_max", Op::Int(SMax)),
        ("u_min", Op::Int(UMin)),
        ("u_max", Op::Int(UMax)),
        ("s_abs", Op::Int(Abs)),
        ("clz", Op::Int(CtLz)),
        ("ctz", Op::Int(CtTz)),
        ("popcount", Op::Int(CtPop)),
        ("s_add_sat", Op::Int(SAddSat)),
        ("u_add_sat", Op::Int(UAddSat)),
        ("s_sub_sat", Op::Int(SSubSat)),
        ("u_sub_sat", Op::Int(USubSat)),
    ]
};
const IN_C: usize = 15;

/// Whether C and OpenCL both have the operation under its own name.
const fn is_namesake(op: Op) -> bool {
    !matches!(op, Op::Math(MathOp::PowI)) && matches!(op, Op::Math(MathOp::FDim | elementary!()))
}

fn named(name: &str) -> Option<Op> {
    let listed = FUNCTIONS.iter().find(|known| known.0 == name).map(|known| known.1);
    listed.or_else(|| Op::from_name(name).filter(|&op| is_namesake(op)))
}

/// The C function for `op`, if a call of that is kept apart from LLVM's own operation. LLVM has other folds for
/// a call that may set `errno`.
pub(crate) fn c_symbol(op: Op, ty: Type) -> Option<String> {
    let name =
        opencl_name(op).filter(|&name| (is_namesake(op) || name == "fmod") && !ty.is_vector())?;
    match ty.format()? {
        Float::Single => Some(format!("{name}f")),
        Float::Double => Some(name.to_owned()),
        Float::Half | Float::BFloat => None,
    }
}

/// Whether a call of C's function for `op` on this type can be written.
pub fn is_in_c(op: Op, ty: Type) -> bool {
    (is_namesake(op) || op == Op::Math(MathOp::FRem)) && c_symbol(op, ty).is_some()
}

/// The OpenCL function that gives `op`'s result: as its value, or for an integer through a pointer.
pub(crate) fn opencl_name(op: Op) -> Option<&'static str> {
    match op {
        Op::ToInt(ToIntOp::FrexpExponent) => Some("frexp"),
        Op::ToInt(ToIntOp::RemQuo) => Some("remquo"),
        _ if is_namesake(op) => Some(op.name()),
        _ => FUNCTIONS.iter().find(|known| known.1 == op).map(|known| known.0),
    }
}

/// The same, as OpenCL C calls it.
pub(crate) fn opencl_c_name(op: Op) -> Option<&'static str> {
    Some(match opencl_name(op)? {
        "fmin_common" => "min",
        "fmax_common" => "max",
        "fclamp" => "clamp",
        name => name,
    })
}

/// A call of the OpenCL.std function `name`, whose result is a `ty`.
pub(crate) fn opencl<N: Clone>(
    name: &str,
    flags: Flags,
    ty: Type,
    mut args: Vec<Expr<N>>,
) -> Option<Expr<N>> {
    let int = ty.with_scalar(canonball_ir::Scalar::Int(32));
    let (op, second) = match name {
        "remquo" => (Op::Math(MathOp::Remainder), Some((Op::ToInt(ToIntOp::RemQuo), int))),
        "frexp" => (Op::Math(MathOp::Frexp), Some((Op::ToInt(ToIntOp::FrexpExponent), int))),
        "fract" => (Op::Math(MathOp::Fract), Some((Op::Math(MathOp::Floor), ty))),
        "select" => return select(ty, args),
        _ => (named(name)?, None),
    };
    let pointer = second.map(|_| args.pop());
    let args: Vec<_> = args.into_iter().map(|arg| arg.broadcast(ty)).collect();
    let types = args.iter().map(Expr::ty).collect::<Option<Vec<_>>>()?;
    let flags = flags.when(ty.is_float());
    let value = op.accepts(&types, ty).then(|| Expr::Apply(op, flags, ty, args.clone()))?;
    Some(match second.zip(pointer) {
        Some(((op, ty), pointer)) => value.after(pointer?.store(Expr::Apply(op, flags, ty, args))),
        None => value,
    })
}

/// OpenCL's `vload_half` and `vstore_half`, of one number.
pub(crate) fn half_access<N: Clone>(
    flags: Flags,
    loaded: Option<Type>,
    mut args: Vec<Expr<N>>,
) -> Option<Expr<N>> {
    let (half, pointer, index) = (Type::float(Float::Half), args.pop()?, args.pop()?);
    let cell = Expr::Offset(pointer.into(), index.into(), 2);
    Some(match loaded {
        Some(ty) => Expr::Apply(
            Op::Math(MathOp::FpExt),
            flags,
            ty,
            vec![Expr::Load(cell.into(), Some(half))],
        ),
        None => cell.store(Expr::Apply(Op::Math(MathOp::FpTrunc), flags, half, args)),
    })
}

/// What LLVM's and GLSL's `frexp` give, in the order of their fields.
pub(crate) const FREXP_FIELDS: [Op; 2] =
    [Op::Math(MathOp::Frexp), Op::ToInt(ToIntOp::FrexpExponent)];

/// `fields` has the type of each, if that is a number's.
pub(crate) fn frexp<N: Clone>(
    flags: Flags,
    fields: impl Iterator<Item = Option<Type>>,
    args: &[Expr<N>],
) -> Option<Expr<N>> {
    let part = |(op, ty): (_, Option<_>)| Some(Expr::Apply(op, flags, ty?, args.to_vec()));
    FREXP_FIELDS.into_iter().zip(fields).map(part).collect::<Option<_>>().map(Expr::Tuple)
}

/// A scalar condition is true if it is not zero, and a lane if it is negative.
fn select<N: Clone>(ty: Type, args: Vec<Expr<N>>) -> Option<Expr<N>> {
    let [otherwise, then, condition] = args.try_into().ok()?;
    let predicate = if ty.is_vector() { IntPredicate::Slt } else { IntPredicate::Ne };
    let int = condition.ty().filter(|int| !int.is_float())?;
    Some(Expr::of(Op::Select, ty, [condition.compared(predicate, int, 0), then, otherwise]))
}

/// A call of the C function `symbol`, to which LLVM gives the meaning of its own operation. libdevice
/// has the same ones, except that its `sqrtf` may be approximate.
pub(crate) fn c<N: Clone>(
    symbol: &str,
    flags: Flags,
    ty: Type,
    args: Vec<Expr<N>>,
) -> Option<Expr<N>> {
    let symbol = symbol.strip_prefix("__nv_").filter(|&name| name != "sqrtf").unwrap_or(symbol);
    // Darwin's name for it.
    let symbol = if symbol.starts_with("__exp10") { &symbol[2..] } else { symbol };
    let name = match ty.format()? {
        Float::Single => symbol.strip_suffix('f')?,
        Float::Double => symbol,
        Float::Half | Float::BFloat => return None,
    };
    let op = match name {
        "nearbyint" => MathOp::NearbyInt,
        "roundeven" => MathOp::RoundEven,
        "scalbn" => MathOp::Ldexp,
        // C17 F.10.9.2 leaves the zeros unordered, which LLVM takes as `nsz`.
        "fmin" | "fmax" => return opencl(name, flags | Flags::NSZ, ty, args),
        _ if named(name).is_some_and(|op| c_symbol(op, ty).is_some()) => {
            return opencl(name, flags | Flags::LIBC, ty, args);
        }
        _ if name == "remquo" || FUNCTIONS[..IN_C].iter().any(|known| known.0 == name) => {
            return opencl(name, flags, ty, args);
        }
        _ => return None,
    };
    Some(Expr::Apply(Op::Math(op), flags, ty, args))
}

/// The truth of the OpenCL C test `name`.
pub(crate) fn test<N: Clone>(name: &str, mut args: Vec<Expr<N>>) -> Option<Expr<N>> {
    let ty = args.first()?.ty().filter(|ty| ty.is_float())?;
    let op = match name {
        "signbit" => return Some(args.swap_remove(0).sign_test(ty)),
        "isnan" => Op::IsFpClass(Classes::NAN),
        "isinf" => Op::IsFpClass(Classes::INFINITY),
        "isfinite" => Op::IsFpClass(Classes::FINITE),
        "isnormal" => Op::IsFpClass(Classes::NORMAL),
        "isordered" => Op::FCmp(!Relations::UNORDERED),
        "isunordered" => Op::FCmp(Relations::UNORDERED),
        _ => return None,
    };
    Some(Expr::Apply(op, Flags::empty(), ty.as_bool(), args))
}
