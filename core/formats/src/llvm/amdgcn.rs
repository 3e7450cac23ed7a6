//! The names of the `llvm.amdgcn.*` intrinsics on floats.

use canonball_ir::{Classes, Flags, Float, MathOp, Op, Scalar, ToIntOp, Type};

/// With whether the name ends in the operand's type. If it does not, the operands are floats.
const NAMES: [(&str, Op, bool); 11] = [
    ("fmed3", Op::Math(MathOp::FMed3), true),
    ("fract", Op::Math(MathOp::Fract), true),
    ("rcp", Op::Math(MathOp::Rcp), true),
    ("rsq", Op::Math(MathOp::Rsqrt), true),
    ("sqrt", Op::Math(MathOp::Sqrt), true),
    ("frexp.mant", Op::Math(MathOp::Frexp), true),
    ("frexp.exp", Op::ToInt(ToIntOp::FrexpExponent), true),
    ("class", Op::IsFpClass(Classes::empty()), true),
    ("fmul.legacy", Op::Math(MathOp::FMulLegacy), false),
    ("fma.legacy", Op::Math(MathOp::FmaLegacy), false),
    ("cvt.pkrtz", Op::Math(MathOp::PackRtz), false),
];

/// `name` is without `llvm.amdgcn.` and types. A class test comes with no classes.
pub(super) fn operation(name: &str) -> Option<Op> {
    NAMES.iter().find(|known| known.0 == name).map(|known| known.1)
}

/// The intrinsic for an instruction, and the types in its name, if AMD's GPUs have an instruction for those types.
pub(super) fn intrinsic(op: Op, flags: Flags, from: Type, to: Type) -> Option<(String, Vec<Type>)> {
    let &(name, _, is_typed) = NAMES.iter().find(|known| known.1.name() == op.name())?;
    let float =
        from.format().filter(|_| !from.is_vector() && flags.modifiers() == Flags::AMDGCN)?;
    let types = match op {
        _ if float == Float::BFloat => return None,
        _ if !is_typed => (float == Float::Single).then(Vec::new)?,
        Op::Math(MathOp::FMed3) if float == Float::Double => return None,
        Op::ToInt(_) if to.scalar != Scalar::Int(float.width().min(32) as u8) => return None,
        Op::ToInt(_) => vec![to, from],
        _ => vec![from],
    };
    Some((format!("amdgcn.{name}"), types))
}
