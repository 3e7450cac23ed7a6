//! Which instruction each operation is, for the reader and the writer.

use canonball_ir::{
    Classes, Dialect, Flags, Float, FormulaOp, IntOp, IntPredicate, MathOp, Op, Relations, Resize,
    Scalar, SignOp, ToIntOp, Type, elementary,
};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode, OpenclStd100Op};

use crate::library;

const fn fcmp(predicate: u8) -> Op {
    Op::FCmp(Relations::from_bits_retain(predicate))
}

const CORE: [(Opcode, Op); 56] = [
    (Opcode::FAdd, Op::Math(MathOp::FAdd)),
    (Opcode::FSub, Op::Math(MathOp::FSub)),
    (Opcode::FMul, Op::Math(MathOp::FMul)),
    (Opcode::FDiv, Op::Math(MathOp::FDiv)),
    (Opcode::FRem, Op::Math(MathOp::FRem)),
    (Opcode::FMod, Op::Math(MathOp::FMod)),
    (Opcode::FNegate, Op::Sign(SignOp::FNeg)),
    (Opcode::Dot, Op::Formula(FormulaOp::Dot)),
    (Opcode::QuantizeToF16, Op::Math(MathOp::Quantize)),
    (Opcode::ConvertSToF, Op::Math(MathOp::SiToFp)),
    (Opcode::ConvertUToF, Op::Math(MathOp::UiToFp)),
    (Opcode::ConvertFToS, Op::ToInt(ToIntOp::FpToSi)),
    (Opcode::ConvertFToU, Op::ToInt(ToIntOp::FpToUi)),
    (Opcode::FOrdEqual, fcmp(1)),
    (Opcode::FOrdGreaterThan, fcmp(2)),
    (Opcode::FOrdGreaterThanEqual, fcmp(3)),
    (Opcode::FOrdLessThan, fcmp(4)),
    (Opcode::FOrdLessThanEqual, fcmp(5)),
    (Opcode::FOrdNotEqual, fcmp(6)),
    (Opcode::FUnordEqual, fcmp(9)),
    (Opcode::FUnordGreaterThan, fcmp(10)),
    (Opcode::FUnordGreaterThanEqual, fcmp(11)),
    (Opcode::FUnordLessThan, fcmp(12)),
    (Opcode::FUnordLessThanEqual, fcmp(13)),
    (Opcode::FUnordNotEqual, fcmp(14)),
    (Opcode::IsNan, Op::IsFpClass(Classes::NAN)),
    (Opcode::IsInf, Op::IsFpClass(Classes::INFINITY)),
    (Opcode::IAdd, Op::Int(IntOp::Add)),
    (Opcode::ISub, Op::Int(IntOp::Sub)),
    (Opcode::IMul, Op::Int(IntOp::Mul)),
    (Opcode::UDiv, Op::Int(IntOp::UDiv)),
    (Opcode::SDiv, Op::Int(IntOp::SDiv)),
    (Opcode::UMod, Op::Int(IntOp::URem)),
    (Opcode::SRem, Op::Int(IntOp::SRem)),
    (Opcode::BitwiseAnd, Op::Int(IntOp::And)),
    (Opcode::BitwiseOr, Op::Int(IntOp::Or)),
    (Opcode::BitwiseXor, Op::Int(IntOp::Xor)),
    (Opcode::ShiftLeftLogical, Op::Int(IntOp::Shl)),
    (Opcode::ShiftRightLogical, Op::Int(IntOp::LShr)),
    (Opcode::ShiftRightArithmetic, Op::Int(IntOp::AShr)),
    (Opcode::IEqual, Op::ICmp(IntPredicate::Eq)),
    (Opcode::INotEqual, Op::ICmp(IntPredicate::Ne)),
    (Opcode::UGreaterThan, Op::ICmp(IntPredicate::Ugt)),
    (Opcode::UGreaterThanEqual, Op::ICmp(IntPredicate::Uge)),
    (Opcode::ULessThan, Op::ICmp(IntPredicate::Ult)),
    (Opcode::ULessThanEqual, Op::ICmp(IntPredicate::Ule)),
    (Opcode::SGreaterThan, Op::ICmp(IntPredicate::Sgt)),
    (Opcode::SGreaterThanEqual, Op::ICmp(IntPredicate::Sge)),
    (Opcode::SLessThan, Op::ICmp(IntPredicate::Slt)),
    (Opcode::SLessThanEqual, Op::ICmp(IntPredicate::Sle)),
    (Opcode::Bitcast, Op::Bitcast),
    (Opcode::Select, Op::Select),
    (Opcode::Phi, Op::Phi),
    (Opcode::FConvert, Op::Math(MathOp::FpExt)),
    (Opcode::UConvert, Op::Resize(Resize::ZExt)),
    (Opcode::SConvert, Op::Resize(Resize::SExt)),
];

const NARROWING: [(Opcode, Op); 3] = [
    (Opcode::FConvert, Op::Math(MathOp::FpTrunc)),
    (Opcode::UConvert, Op::Resize(Resize::Trunc)),
    (Opcode::SConvert, Op::Resize(Resize::Trunc)),
];

const ON_BOOLEANS: [(Opcode, Op); 4] = [
    (Opcode::LogicalAnd, Op::Int(IntOp::And)),
    (Opcode::LogicalOr, Op::Int(IntOp::Or)),
    (Opcode::LogicalNotEqual, Op::Int(IntOp::Xor)),
    (Opcode::LogicalEqual, Op::ICmp(IntPredicate::Eq)),
];

const IN_KERNELS: [(Opcode, Op); 4] = [
    (Opcode::Ordered, fcmp(7)),
    (Opcode::Unordered, fcmp(8)),
    (Opcode::IsFinite, Op::IsFpClass(Classes::FINITE)),
    (Opcode::IsNormal, Op::IsFpClass(Classes::NORMAL)),
];

/// The writer has another way to say these, or cannot count on them.
const ONLY_READ: [(Opcode, Op); 4] = [
    (Opcode::LessOrGreater, fcmp(6)),
    (Opcode::CopyObject, Op::Bitcast),
    (Opcode::FmaKHR, Op::Math(MathOp::Fma)),
    (Opcode::BitCount, Op::Int(IntOp::CtPop)),
];

/// GLSL's `Fma` need not fuse.
pub(super) const GLSL: [(Glsl, Op); 47] = [
    (Glsl::FAbs, Op::Sign(SignOp::FAbs)),
    (Glsl::FSign, Op::Math(MathOp::Sign)),
    (Glsl::Floor, Op::Math(MathOp::Floor)),
    (Glsl::Ceil, Op::Math(MathOp::Ceil)),
    (Glsl::Trunc, Op::Math(MathOp::FTrunc)),
    (Glsl::Round, Op::Math(MathOp::Round)),
    (Glsl::RoundEven, Op::Math(MathOp::RoundEven)),
    (Glsl::Fract, Op::Math(MathOp::Fract)),
    (Glsl::Sqrt, Op::Math(MathOp::Sqrt)),
    (Glsl::Fma, Op::Math(MathOp::FMulAdd)),
    (Glsl::Ldexp, Op::Math(MathOp::Ldexp)),
    (Glsl::FMin, Op::Math(MathOp::FMin)),
    (Glsl::FMax, Op::Math(MathOp::FMax)),
    (Glsl::FClamp, Op::Math(MathOp::FClamp)),
    (Glsl::NMin, Op::Math(MathOp::MinNum)),
    (Glsl::NMax, Op::Math(MathOp::MaxNum)),
    (Glsl::NClamp, Op::Math(MathOp::NClamp)),
    (Glsl::InverseSqrt, Op::Math(MathOp::Rsqrt)),
    (Glsl::Step, Op::Math(MathOp::Step)),
    (Glsl::Pow, Op::Math(MathOp::Pow)),
    (Glsl::Exp, Op::Math(MathOp::Exp)),
    (Glsl::Exp2, Op::Math(MathOp::Exp2)),
    (Glsl::Log, Op::Math(MathOp::Log)),
    (Glsl::Log2, Op::Math(MathOp::Log2)),
    (Glsl::Sin, Op::Math(MathOp::Sin)),
    (Glsl::Cos, Op::Math(MathOp::Cos)),
    (Glsl::Tan, Op::Math(MathOp::Tan)),
    (Glsl::Asin, Op::Math(MathOp::Asin)),
    (Glsl::Acos, Op::Math(MathOp::Acos)),
    (Glsl::Atan, Op::Math(MathOp::Atan)),
    (Glsl::Atan2, Op::Math(MathOp::Atan2)),
    (Glsl::Sinh, Op::Math(MathOp::Sinh)),
    (Glsl::Cosh, Op::Math(MathOp::Cosh)),
    (Glsl::Tanh, Op::Math(MathOp::Tanh)),
    (Glsl::Asinh, Op::Math(MathOp::Asinh)),
    (Glsl::Acosh, Op::Math(MathOp::Acosh)),
    (Glsl::Atanh, Op::Math(MathOp::Atanh)),
    (Glsl::FMix, Op::Formula(FormulaOp::Mix)),
    (Glsl::SmoothStep, Op::Formula(FormulaOp::SmoothStep)),
    (Glsl::Length, Op::Formula(FormulaOp::Length)),
    (Glsl::PackHalf2x16, Op::Formula(FormulaOp::PackHalf)),
    (Glsl::UnpackHalf2x16, Op::Formula(FormulaOp::UnpackHalf)),
    (Glsl::SAbs, Op::Int(IntOp::Abs)),
    (Glsl::SMin, Op::Int(IntOp::SMin)),
    (Glsl::SMax, Op::Int(IntOp::SMax)),
    (Glsl::UMin, Op::Int(IntOp::UMin)),
    (Glsl::UMax, Op::Int(IntOp::UMax)),
];

/// For the opcodes whose operands are all values. `from` is the type of the first.
pub(super) fn operation(opcode: Opcode, from: Type, to: Type) -> Option<Op> {
    let narrowing = NARROWING.iter().filter(|_| to.width() < from.width());
    let mut known = narrowing.chain(&CORE).chain(&ON_BOOLEANS).chain(&IN_KERNELS).chain(&ONLY_READ);
    known.find(|known| known.0 == opcode).map(|known| known.1)
}

#[derive(Clone, Copy)]
pub(super) enum Spelled {
    Core(Opcode),
    Glsl(Glsl),
    OpenCl(OpenclStd100Op),
}

/// `from` and `last` are the types of the first and last operands.
pub(super) fn spell(
    op: Op,
    flags: Flags,
    [from, last]: [Type; 2],
    to: Type,
    dialect: Dialect,
) -> Option<Spelled> {
    let find = |table: &[(Opcode, Op)]| {
        table.iter().find(|known| known.1 == op).map(|known| Spelled::Core(known.0))
    };
    let is_word = |ty: Type| ty.scalar == Scalar::Int(32);
    let is_kernel = dialect == Dialect::Kernel;
    let opcode = match op {
        Op::Select | Op::Phi => return find(&CORE),
        Op::ExtractLane(_) => Opcode::CompositeExtract,
        Op::InsertLane(_) => Opcode::CompositeInsert,
        Op::Shuffle(_) => Opcode::VectorShuffle,
        Op::Bitcast if from == to => Opcode::CopyObject,
        _ if from.scalar == Scalar::BOOL => return find(&ON_BOOLEANS),
        Op::Bitcast | Op::Resize(_) | Op::ToInt(_) if to.scalar == Scalar::BOOL => return None,
        Op::Math(MathOp::Quantize) if is_kernel || to.format() != Some(Float::Single) => {
            return None;
        }
        Op::Math(elementary!()) if !is_kernel && to.format() == Some(Float::Double) => return None,
        Op::Formula(FormulaOp::Dot) if !from.is_vector() => return None,
        Op::Formula(FormulaOp::Dot | FormulaOp::Length) if from.lanes > 4 => return None,
        Op::Math(MathOp::Ldexp | MathOp::PowI) if !is_word(last) => return None,
        Op::ToInt(ToIntOp::FrexpExponent | ToIntOp::RemQuo) if !is_word(to) => return None,
        Op::Math(MathOp::Frexp) | Op::ToInt(ToIntOp::FrexpExponent) if !is_kernel => {
            return Some(Spelled::Glsl(Glsl::FrexpStruct));
        }
        _ => {
            let core = find(&CORE).or(find(&NARROWING)).filter(|_| !flags.contains(Flags::OPENCL));
            return match dialect {
                Dialect::Kernel => {
                    core.or(find(&IN_KERNELS)).or_else(|| opencl(library::opencl_name(op)?))
                }
                _ => core.or(GLSL
                    .iter()
                    .find(|known| known.1 == op)
                    .map(|known| Spelled::Glsl(known.0))),
            };
        }
    };
    Some(Spelled::Core(opcode))
}

fn opencl(name: &str) -> Option<Spelled> {
    let mut known = rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE.iter();
    OpenclStd100Op::from_u32(known.find(|known| known.opname == name)?.opcode.into())
        .map(Spelled::OpenCl)
}

/// What the dialect calls `op` on float, if it has it.
pub(crate) fn spelling(op: Op, flags: Flags, dialect: Dialect) -> Option<String> {
    let (mut operands, to) = op.usual_types(Type::float(Float::Single));
    // SPIR-V widens only numbers, and the usual operand is a boolean.
    if matches!(op, Op::Resize(Resize::ZExt | Resize::SExt)) {
        operands[0] = Type::int(16);
    }
    Some(match spell(op, flags, [operands[0], operands[operands.len() - 1]], to, dialect)? {
        Spelled::Core(opcode) => format!("Op{opcode:?}"),
        Spelled::Glsl(known) => format!("{known:?}"),
        Spelled::OpenCl(known) => format!("{known:?}"),
    })
}
