//! What LLVM calls each operation, which the writer and the reader must agree on.

use canonball_ir::{
    DenormalMode, Denormals, Flags, Float, IntOp, MathOp, Op, Program, Scalar, SignOp, ToIntOp,
    Type,
};

use super::{amdgcn, builtin, nvvm};
use crate::library;

/// How an instruction's operands are laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// `call T @llvm.NAME.T(T a, T b)`, from this release on. 0 stands for all that are supported.
    Intrinsic { since: u32 },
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

pub(super) const fn layout(op: Op) -> Layout {
    use {IntOp::*, MathOp::*};
    match op {
        Op::Math(
            FMod | Remainder | Rcp | Fract | FMin | FMax | FClamp | NClamp | Saturate | Sign
            | Quantize | FMulLegacy | FmaLegacy | Rsqrt | FMed3 | PackRtz | FDim | Step | Expm1
            | Log1p | Asinh | Acosh | Atanh | Cbrt | Hypot | Erf,
        )
        | Op::ToInt(ToIntOp::RemQuo)
        | Op::Formula(_)
        | Op::Within => Layout::Foreign,
        Op::Math(FAdd | FSub | FMul | FDiv | FRem)
        | Op::Sign(SignOp::FNeg)
        | Op::Int(
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr,
        )
        | Op::FCmp(_)
        | Op::ICmp(_)
        | Op::Freeze => Layout::TypedOnce,
        Op::Select | Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => Layout::EachTyped,
        Op::Math(FpExt | FpTrunc | SiToFp | UiToFp)
        | Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi)
        | Op::Resize(_)
        | Op::Bitcast => Layout::Cast,
        Op::Phi => Layout::Phi,
        Op::Math(
            Fma | FMulAdd | Sqrt | Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt
            | MinNum | MaxNum | Minimum | Maximum | Canonicalize | Pow | PowI | Exp | Exp2 | Log
            | Log2 | Log10 | Sin | Cos,
        )
        | Op::Sign(SignOp::FAbs | SignOp::CopySign)
        | Op::Int(
            SMin | SMax | UMin | UMax | Abs | CtLz | CtTz | CtPop | BSwap | FShl | FShr | UAddSat
            | USubSat | SAddSat | SSubSat,
        )
        | Op::Assume => Layout::Intrinsic { since: 0 },
        Op::IsFpClass(_) => Layout::Intrinsic { since: 15 },
        Op::Math(Ldexp | Frexp) | Op::ToInt(ToIntOp::FrexpExponent) => {
            Layout::Intrinsic { since: 17 }
        }
        Op::Math(Exp10) => Layout::Intrinsic { since: 18 },
        Op::Math(Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh) => Layout::Intrinsic { since: 19 },
        Op::Math(MinimumNum | MaximumNum | Atan2) => Layout::Intrinsic { since: 20 },
    }
}

/// A type as it appears in an intrinsic's name, such as `v2f32`.
pub(super) fn suffix(ty: Type) -> String {
    match (ty.scalar, ty.lanes) {
        (Scalar::Float(float), 1) => float.suffix().to_owned(),
        (Scalar::Float(float), lanes) => format!("v{lanes}{}", float.suffix()),
        (Scalar::Int(width), 1) => format!("i{width}"),
        (Scalar::Int(width), lanes) => format!("v{lanes}i{width}"),
    }
}

/// An intrinsic's name without its type suffixes: `fabs` for `fabs.v2f32`.
pub(super) fn without_types(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let letters = part.trim_matches(|c: char| c.is_ascii_digit() || "nxvp".contains(c));
        part.ends_with(|c: char| c.is_ascii_digit())
            && matches!(letters, "" | "f" | "i" | "bf" | "cf")
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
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
    if let Some((name, types)) = amdgcn::intrinsic(op, flags, from, to) {
        return named(intrinsic(&name, &types), Flags::AMDGCN);
    }
    if let Some(symbol) = flags.contains(Flags::OPENCL).then(|| builtin::symbol(op, from)).flatten()
    {
        return named(Some(symbol), Flags::OPENCL);
    }
    if let Some(symbol) = flags.contains(Flags::LIBC).then(|| library::c_symbol(op, to)).flatten() {
        return named(Some(symbol), Flags::LIBC);
    }
    // LLVM's takes one exponent for all lanes, and LangRef, "llvm.powi", supports only C's `int` for it.
    if op == Op::Math(MathOp::PowI) && (to.is_vector() || last.scalar != Scalar::Int(32)) {
        return named(Some(format!("canonball.powi.{}", suffix(to))), Flags::empty());
    }
    if flags & (Flags::CONSTRAINED | Flags::SETMODE) == Flags::CONSTRAINED
        && let Some(takes_a_mode) = has_constrained_form(op)
    {
        let name = if op == Op::Math(MathOp::FTrunc) { "trunc" } else { op.name() };
        let types: &[Type] = match op {
            _ if layout(op) == Layout::Cast => &[to, from],
            Op::Math(MathOp::Ldexp) => &[to, last],
            _ => &[from],
        };
        let said = Flags::CONSTRAINED | Flags::TRAPPING | Flags::ROUNDING.when(takes_a_mode);
        return named(intrinsic(&format!("{CONSTRAINED}{name}"), types), said);
    }
    let none = Flags::empty();
    match (op, layout(op)) {
        (Op::ToInt(_), Layout::Cast) if flags.contains(Flags::SAT) => {
            named(intrinsic(&format!("{}.sat", op.name()), &[to, from]), Flags::SAT)
        }
        (Op::Math(MathOp::FTrunc), _) => named(intrinsic("trunc", &[to]), none),
        (Op::Math(MathOp::Ldexp | MathOp::PowI), _) => {
            named(intrinsic(op.name(), &[to, last]), none)
        }
        (Op::Math(MathOp::Frexp) | Op::ToInt(ToIntOp::FrexpExponent), _) => {
            named(intrinsic("frexp", &[from, frexp_exponent(from, to)]), none)
        }
        (Op::Int(IntOp::Abs | IntOp::CtLz | IntOp::CtTz), _) => {
            named(intrinsic(op.name(), &[to]), Flags::INTEGER)
        }
        (Op::Assume, _) => named(intrinsic("assume", &[]), none),
        (_, Layout::Intrinsic { .. }) => named(intrinsic(op.name(), &[from]), none),
        (_, Layout::Foreign) => {
            named(Some(format!("canonball.{}.{}", op.name(), suffix(from))), none)
        }
        _ => named(None, none),
    }
}

pub(super) const CONSTRAINED: &str = "experimental.constrained.";

/// If LLVM has a constrained intrinsic for `op`, whether that takes a rounding mode.
pub fn has_constrained_form(op: Op) -> Option<bool> {
    use MathOp::*;
    match op {
        Op::Math(
            FAdd | FSub | FMul | FDiv | FRem | Fma | FMulAdd | Sqrt | FpTrunc | SiToFp | UiToFp
            | Rint | NearbyInt | Ldexp | Pow | PowI | Exp | Exp2 | Log | Log2 | Log10 | Sin | Cos
            | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh,
        ) => Some(true),
        Op::Math(
            FpExt | Floor | Ceil | FTrunc | Round | RoundEven | MinNum | MaxNum | Minimum | Maximum,
        )
        | Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi) => Some(false),
        Op::FCmp(relations) => (!relations.is_empty() && !relations.is_all()).then_some(false),
        _ => None,
    }
}

/// The second field of the `llvm.frexp` from which a result of type `to` is taken.
pub(super) fn frexp_exponent(from: Type, to: Type) -> Type {
    if to.is_float() { from.with_scalar(Scalar::Int(32)) } else { to }
}

/// What LLVM calls `op` with these flags on float, if it has it.
pub(crate) fn spelling(op: Op, flags: Flags) -> Option<String> {
    let float = if op == Op::Math(MathOp::FpTrunc) { Float::Double } else { Float::Single };
    let (operands, to) = op.usual_types(Type::float(float));
    let Spelled { callee, is_llvm, .. } =
        spell(op, flags, [operands[0], operands[operands.len() - 1]], to);
    is_llvm.then(|| {
        callee.map_or_else(|| op.name().to_owned(), |name| without_types(&name).to_owned())
    })
}

/// The first release that knows the program's intrinsics and denormal modes. An older one silently
/// takes them for the user's own functions or for an unknown attribute. It refuses whatever else
/// is new, such as a flag.
pub fn first_release_with(program: &Program) -> u32 {
    let of_operations = program.insts().map(|(_, inst)| match layout(inst.op) {
        Layout::Intrinsic { since }
            if !inst.flags.intersects(Flags::AMDGCN | Flags::LIBC | Flags::OPENCL) =>
        {
            since
        }
        _ => 0,
    });
    let of_modes = program.formats().map(|float| {
        let Denormals { input, output } = program.environment().of(float);
        if [input, output].contains(&DenormalMode::Dynamic) { 17 } else { 0 }
    });
    of_operations.chain(of_modes).max().unwrap_or(0)
}
