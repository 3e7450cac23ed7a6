//! Which operation each opcode is.

use canonball_ir::{Classes, IntOp, IntPredicate, MathOp, Op, Relations, Resize, SignOp, Type};
use rspirv::spirv::{Op as Opcode, OpenclStd100Op};

/// For the opcodes whose operands are all values. `from` is the type of the first.
pub(super) fn core(opcode: Opcode, from: Type, to: Type) -> Option<Op> {
    let fcmp = |predicate| Relations::from_predicate(predicate).map(Op::FCmp);
    let widens = from.width() < to.width();
    Some(match opcode {
        Opcode::FAdd => Op::Math(MathOp::FAdd),
        Opcode::FSub => Op::Math(MathOp::FSub),
        Opcode::FMul => Op::Math(MathOp::FMul),
        Opcode::FDiv => Op::Math(MathOp::FDiv),
        Opcode::FConvert if widens => Op::Math(MathOp::FpExt),
        Opcode::FConvert => Op::Math(MathOp::FpTrunc),
        Opcode::FNegate => Op::Sign(SignOp::FNeg),

        Opcode::FOrdEqual => fcmp("oeq")?,
        Opcode::FOrdGreaterThan => fcmp("ogt")?,
        Opcode::FOrdGreaterThanEqual => fcmp("oge")?,
        Opcode::FOrdLessThan => fcmp("olt")?,
        Opcode::FOrdLessThanEqual => fcmp("ole")?,
        Opcode::FOrdNotEqual | Opcode::LessOrGreater => fcmp("one")?,
        Opcode::Ordered => fcmp("ord")?,
        Opcode::Unordered => fcmp("uno")?,
        Opcode::FUnordEqual => fcmp("ueq")?,
        Opcode::FUnordGreaterThan => fcmp("ugt")?,
        Opcode::FUnordGreaterThanEqual => fcmp("uge")?,
        Opcode::FUnordLessThan => fcmp("ult")?,
        Opcode::FUnordLessThanEqual => fcmp("ule")?,
        Opcode::FUnordNotEqual => fcmp("une")?,

        Opcode::IsNan => Op::IsFpClass(Classes::NAN),
        Opcode::IsInf => Op::IsFpClass(Classes::INFINITY),
        Opcode::IsFinite => Op::IsFpClass(!(Classes::NAN | Classes::INFINITY)),
        Opcode::IsNormal => Op::IsFpClass(Classes::NORMAL),

        Opcode::IAdd => Op::Int(IntOp::Add),
        Opcode::ISub => Op::Int(IntOp::Sub),
        Opcode::IMul => Op::Int(IntOp::Mul),
        Opcode::BitwiseAnd | Opcode::LogicalAnd => Op::Int(IntOp::And),
        Opcode::BitwiseOr | Opcode::LogicalOr => Op::Int(IntOp::Or),
        Opcode::BitwiseXor => Op::Int(IntOp::Xor),
        Opcode::ShiftLeftLogical => Op::Int(IntOp::Shl),
        Opcode::ShiftRightLogical => Op::Int(IntOp::LShr),
        Opcode::ShiftRightArithmetic => Op::Int(IntOp::AShr),

        Opcode::IEqual | Opcode::LogicalEqual => Op::ICmp(IntPredicate::Eq),
        Opcode::INotEqual | Opcode::LogicalNotEqual => Op::ICmp(IntPredicate::Ne),
        Opcode::UGreaterThan => Op::ICmp(IntPredicate::Ugt),
        Opcode::UGreaterThanEqual => Op::ICmp(IntPredicate::Uge),
        Opcode::ULessThan => Op::ICmp(IntPredicate::Ult),
        Opcode::ULessThanEqual => Op::ICmp(IntPredicate::Ule),
        Opcode::SGreaterThan => Op::ICmp(IntPredicate::Sgt),
        Opcode::SGreaterThanEqual => Op::ICmp(IntPredicate::Sge),
        Opcode::SLessThan => Op::ICmp(IntPredicate::Slt),
        Opcode::SLessThanEqual => Op::ICmp(IntPredicate::Sle),

        Opcode::UConvert if widens => Op::Resize(Resize::ZExt),
        Opcode::SConvert if widens => Op::Resize(Resize::SExt),
        Opcode::UConvert | Opcode::SConvert => Op::Resize(Resize::Trunc),
        Opcode::Bitcast | Opcode::CopyObject => Op::Bitcast,
        Opcode::Select => Op::Select,
        _ => return None,
    })
}

/// An instruction of OpenCL.std, or its name if it is outside the subset.
pub(super) fn opencl(number: u32) -> Result<Op, String> {
    let known = OpenclStd100Op::from_u32(number);
    let name = known.map_or_else(|| number.to_string(), |known| format!("{known:?}"));
    // The integer ones differ from LLVM's by an underscore: `s_min` is `smin`.
    let integer = Op::from_name(&name.replace('_', "")).filter(|op| matches!(op, Op::Int(_)));
    Op::from_opencl_name(&name).or(integer).ok_or(name)
}
