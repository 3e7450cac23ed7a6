//! Names that the writer and the reader must agree on.

use canonball_ir::{Classes, IntOp, MathOp, Op, SignOp, Type};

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
