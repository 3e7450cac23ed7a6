//! Names that the writer and the reader must agree on.

use canonball_ir::{Classes, Float, IntOp, MathOp, Op, Scalar, SignOp, Type};

/// The words of `nofpclass`, the wider ones first.
pub(super) const CLASS_WORDS: [(&str, Classes); 16] = [
    ("all", Classes::all()),
    ("nan", Classes::NAN),
    ("inf", Classes::INFINITY),
    ("zero", Classes::ZERO),
    ("sub", Classes::SUBNORMAL),
    ("norm", Classes::NORMAL),
    ("snan", Classes::SIGNALLING_NAN),
    ("qnan", Classes::QUIET_NAN),
    ("ninf", Classes::NEGATIVE_INFINITY),
    ("pinf", Classes::POSITIVE_INFINITY),
    ("nzero", Classes::NEGATIVE_ZERO),
    ("pzero", Classes::POSITIVE_ZERO),
    ("nsub", Classes::NEGATIVE_SUBNORMAL),
    ("psub", Classes::POSITIVE_SUBNORMAL),
    ("nnorm", Classes::NEGATIVE_NORMAL),
    ("pnorm", Classes::POSITIVE_NORMAL),
];

pub(super) const DENORMAL_ATTRIBUTE: &str = "denormal-fp-math";
pub(super) const DENORMAL_F32_ATTRIBUTE: &str = "denormal-fp-math-f32";

/// How an instruction's operands are laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    /// `call T @llvm.NAME.T(T a, T b)`
    Intrinsic,
    /// `NAME T a, b`
    TypedOnce,
    /// `NAME T a, U b`
    EachTyped,
    /// `NAME T a to U`
    Cast,
    /// `phi T [a, %block], …`
    Phi,
}

pub(super) const fn syntax(op: Op) -> Syntax {
    use MathOp::*;
    match op {
        Op::Math(Fma | MinNum | MaxNum | Canonicalize)
        | Op::Sign(SignOp::FAbs | SignOp::CopySign)
        | Op::Int(IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax)
        | Op::IsFpClass(_) => Syntax::Intrinsic,
        Op::Math(FAdd | FSub | FMul | FDiv)
        | Op::Sign(SignOp::FNeg)
        | Op::Int(_)
        | Op::FCmp(_)
        | Op::ICmp(_)
        | Op::Freeze => Syntax::TypedOnce,
        Op::Select | Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => Syntax::EachTyped,
        Op::Math(FpExt | FpTrunc) | Op::Resize(_) | Op::Bitcast => Syntax::Cast,
        Op::Phi => Syntax::Phi,
    }
}

/// A type as it appears in an intrinsic's name, such as `v2f32`.
pub(super) fn suffix(ty: Type) -> String {
    let (kind, width) = (if ty.is_float() { 'f' } else { 'i' }, ty.scalar.width());
    if ty.is_vector() { format!("v{}{kind}{width}", ty.lanes) } else { format!("{kind}{width}") }
}

/// The Itanium name of the OpenCL built-in for `op`, all of whose operands are `ty`.
pub(super) fn builtin_name(op: Op, ty: Type) -> Option<String> {
    let (name, arity) = (op.opencl_name()?, op.arity()?);
    let scalar = match ty.scalar {
        Scalar::Float(Float::Half) => "Dh",
        Scalar::Float(Float::Single) => "f",
        Scalar::Float(Float::Double) => "d",
        Scalar::Int(_) => return None,
    };
    let operands = if ty.is_vector() {
        format!("Dv{}_{scalar}{}", ty.lanes, "S_".repeat(arity - 1))
    } else {
        scalar.repeat(arity)
    };
    Some(format!("_Z{}{name}{operands}", name.len()))
}

/// The operation behind a built-in's name, when its result is `ty`.
pub(super) fn builtin_op(symbol: &str, ty: Type) -> Option<Op> {
    let rest = symbol.strip_prefix("_Z")?;
    let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let length = rest[..rest.len() - name.len()].parse().ok()?;
    let op = Op::from_opencl_name(name.get(..length)?)?;
    (builtin_name(op, ty)? == symbol).then_some(op)
}
