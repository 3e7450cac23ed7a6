//! What LLVM calls each operation, which the writer and the reader must agree on.

use canonball_ir::{Flags, Float, IntOp, MathOp, Op, SignOp, ToIntOp, Type};

use super::{builtin, nvvm};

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
    /// LLVM lacks the operation.
    Foreign,
}

pub(super) const fn syntax(op: Op) -> Syntax {
    use {IntOp::*, MathOp::*};
    match op {
        Op::Math(
            FMod | Remainder | Rcp | Fract | FMin | FMax | FClamp | NClamp | Saturate | Sign
            | Quantize,
        )
        | Op::ToInt(ToIntOp::RemQuo) => Syntax::Foreign,
        Op::Math(FAdd | FSub | FMul | FDiv | FRem)
        | Op::Sign(SignOp::FNeg)
        | Op::Int(
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr,
        )
        | Op::FCmp(_)
        | Op::ICmp(_)
        | Op::Freeze => Syntax::TypedOnce,
        Op::Select | Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => Syntax::EachTyped,
        Op::Math(FpExt | FpTrunc | SiToFp | UiToFp)
        | Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi)
        | Op::Resize(_)
        | Op::Bitcast => Syntax::Cast,
        Op::Phi => Syntax::Phi,
        Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::Int(_) | Op::IsFpClass(_) | Op::Assume => {
            Syntax::Intrinsic
        }
    }
}

/// A type as it appears in an intrinsic's name, such as `v2f32`.
pub(super) fn suffix(ty: Type) -> String {
    let (kind, width) = (if ty.is_float() { 'f' } else { 'i' }, ty.scalar.width());
    if ty.is_vector() { format!("v{}{kind}{width}", ty.lanes) } else { format!("{kind}{width}") }
}

/// How one instruction is written.
pub(super) struct Spelled {
    /// `None` unless it is a call.
    pub(super) callee: Option<String>,
    /// The flags that are left to write as words.
    pub(super) words: Flags,
    pub(super) has_fpmath: bool,
    /// Whether LLVM itself can read it.
    pub(super) is_llvm: bool,
}

/// `from` and `last` are the types of the first and last operands.
pub(super) fn spell(op: Op, flags: Flags, [from, last]: [Type; 2], to: Type) -> Spelled {
    let named = |callee: Option<String>, said: Flags| {
        let has_fpmath = flags.contains(Flags::APPROX) && to.is_float();
        let words = flags - said - Flags::APPROX.when(has_fpmath);
        let allowed = match callee {
            Some(_) => {
                Flags::FAST_MATH.when(to.is_float())
                    & (op.llvm_flags(to) | Flags::FAST_MATH.when(!said.is_empty()))
            }
            None => op.llvm_flags(to),
        };
        let is_own = callee.as_ref().is_some_and(|name| name.starts_with("canonball"));
        Spelled { callee, words, has_fpmath, is_llvm: allowed.contains(words) && !is_own }
    };
    let intrinsic = |name: &str, types: &[Type]| {
        Some(types.iter().fold(format!("llvm.{name}"), |name, &ty| name + "." + &suffix(ty)))
    };
    if let Some(symbol) =
        flags.contains(Flags::NVVM).then(|| nvvm::symbol(op, flags, from, to)).flatten()
    {
        return named(Some(symbol), !Flags::FAST_MATH);
    }
    if let Some(symbol) = flags.contains(Flags::OPENCL).then(|| builtin::symbol(op, to)).flatten() {
        return named(Some(symbol), Flags::OPENCL);
    }
    let none = Flags::empty();
    match (op, syntax(op)) {
        (Op::ToInt(_), Syntax::Cast) if flags.contains(Flags::SAT) => {
            named(intrinsic(&format!("{}.sat", op.name()), &[to, from]), Flags::SAT)
        }
        (Op::Math(MathOp::FTrunc), _) => named(intrinsic("trunc", &[to]), none),
        (Op::Math(MathOp::Ldexp), _) => named(intrinsic("ldexp", &[to, last]), none),
        (Op::Math(MathOp::Frexp) | Op::ToInt(ToIntOp::FrexpExponent), _) => {
            named(intrinsic("frexp", &[from, frexp_exponent(from, to)]), none)
        }
        (Op::Int(IntOp::Abs | IntOp::CtLz | IntOp::CtTz), _) => {
            named(intrinsic(op.name(), &[to]), Flags::INTEGER)
        }
        (Op::Assume, _) => named(intrinsic("assume", &[]), none),
        (_, Syntax::Intrinsic) => named(intrinsic(op.name(), &[from]), none),
        (_, Syntax::Foreign) => {
            named(Some(format!("canonball.{}.{}", op.name(), suffix(from))), none)
        }
        _ => named(None, none),
    }
}

/// The second field of the `llvm.frexp` from which a result of type `to` is taken.
pub(super) fn frexp_exponent(from: Type, to: Type) -> Type {
    if to.is_float() { from.with_scalar(canonball_ir::Scalar::Int(32)) } else { to }
}

/// What LLVM calls `op` with these flags on float, if it has it.
pub(crate) fn spelling(op: Op, flags: Flags) -> Option<String> {
    let float = if op == Op::Math(MathOp::FpTrunc) { Float::Double } else { Float::Single };
    let (operands, to) = op.usual_types(Type::float(float));
    let Spelled { callee, is_llvm, .. } =
        spell(op, flags, [operands[0], operands[operands.len() - 1]], to);
    is_llvm.then(|| {
        callee.map_or_else(
            || op.name().to_owned(),
            |name| super::call::without_types(&name).to_owned(),
        )
    })
}
