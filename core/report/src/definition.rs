//! What each operation must give, in the terms of its own language, and where that is written.

use canonball_formats::spelling;
use canonball_ir::{
    Dialect::{self, *},
    Flags, FormulaOp, IntOp, IntPredicate, MathOp, Op, Resize, Rounding, SignOp, ToIntOp,
    elementary,
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const LANGREF: &str = "https://llvm.org/docs/LangRef.html";
const POSIX: &str = "https://pubs.opengroup.org/onlinepubs/9799919799/functions";
const AMDGPU: &str = "https://llvm.org/docs/AMDGPUUsage.html#llvm-ir-intrinsics";
const SPIRV: &str = "https://registry.khronos.org/SPIR-V/specs/unified1";
const PTX: &str = "https://docs.nvidia.com/cuda/parallel-thread-execution/index.html";

/// An operation's own rule, before fast-math flags or the function's modes loosen it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Definition {
    /// As its language names it, such as `llvm.minimum`, `fadd`, `OpFSub`, `NMin`, `fmin` or `min.NaN`.
    pub operation: String,
    /// Completes a sentence that starts with the operation, with no full stop: "gives a NaN if either
    /// operand is one, and takes -0 as less than +0".
    pub rule: String,
    pub link: String,
}

impl Definition {
    pub fn of(op: Op, flags: Flags, dialect: Dialect) -> Self {
        let flags = flags.modifiers();
        // LLVM IR can call operations that another language defines.
        let owner = match dialect {
            Llvm if flags.contains(Flags::NVVM) => Ptx,
            Llvm if flags.contains(Flags::OPENCL) => Kernel,
            _ => dialect,
        };
        // OpenCL's built-in conversions are core instructions of SPIR-V.
        let name = spelling(op, flags - Flags::NVVM, owner)
            .or_else(|| spelling(op, flags - Flags::OPENCL, owner));
        let link = link(op, name.as_deref(), flags, owner);
        let name =
            if flags.contains(Flags::NVVM) { spelling(op, flags, dialect).or(name) } else { name };
        let operation = match op.predicate() {
            Some(predicate) if owner == Llvm && !flags.contains(Flags::CONSTRAINED) => {
                format!("{} {predicate}", op.name())
            }
            _ => name.unwrap_or_else(|| op.name().to_owned()),
        };
        Self { operation, rule: rule(op, flags, owner) + flushing(op, flags), link }
    }
}

#[rustfmt::skip]
fn rule(op: Op, flags: Flags, dialect: Dialect) -> String {
    use {IntPredicate::*, SignOp::*};
    let rule = match op {
        Op::Math(op) => return math(op, flags, dialect),
        Op::ToInt(op) => return to_integer(op, flags, dialect),
        Op::Int(op) => integer(op),
        Op::Formula(op) => formula(op),
        Op::Within => "marks an input that needs more of a loop or a buffer than was followed",
        Op::Sign(op) => match (op, dialect) {
            (FNeg, Llvm) => "flips the sign bit and no other, even of a NaN or a subnormal",
            (FNeg, _) => "flips the sign of a number, even of a zero",
            (FAbs, Llvm) => "clears the sign bit and no other, even of a NaN or a subnormal",
            (FAbs, _) => "clears the sign of a number, even of -0",
            (CopySign, Llvm) => "gives its first operand, even a NaN or a subnormal, with the sign bit of its second",
            (CopySign, Ptx) => "gives its second operand, even a NaN or a subnormal, with the sign bit of its first",
            (CopySign, _) => "gives its first operand with the sign of its second",
        },
        Op::FCmp(relations) if relations.is_empty() => "is always false",
        Op::FCmp(relations) => &format!(
            "is true exactly when its operands compare as {}, where a NaN is unordered and -0 equals +0",
            relations.iter_names().map(|(name, _)| name.to_lowercase()).join(" or ")),
        Op::IsFpClass(classes) if classes.is_empty() => "is always false",
        Op::IsFpClass(_) => "is true exactly when its operand's bits are of a class that it names, whatever the denormal mode",
        Op::ICmp(Eq | Ne) => "compares every bit of its operands",
        Op::ICmp(Ugt | Uge | Ult | Ule) => "compares its operands as unsigned",
        Op::ICmp(Sgt | Sge | Slt | Sle) => "compares its operands as signed",
        Op::Resize(Resize::ZExt) => "fills the new bits with zeros",
        Op::Resize(Resize::SExt) => "fills the new bits with the sign bit",
        Op::Resize(Resize::Trunc) => "keeps the low bits",
        Op::Bitcast => "keeps every bit",
        Op::Select => "gives the operand that its condition picks, unchanged",
        Op::Phi => "gives the value from the block that ran before, unchanged",
        Op::Freeze => "keeps a defined value, and otherwise gives one value that all uses share",
        Op::Assume => "changes no value, and only promises that its operand is true",
        Op::ExtractLane(_) => "gives the chosen element, unchanged",
        Op::InsertLane(_) => "replaces the chosen element and keeps the others",
        Op::Shuffle(_) => "gives the chosen elements of its operands, unchanged",
    };
    rule.to_owned()
}

#[rustfmt::skip]
fn math(op: MathOp, flags: Flags, dialect: Dialect) -> String {
    use MathOp::*;
    let rounded = accuracy(op, flags, dialect);
    let zero = if flags.contains(Flags::RM) { "-0" } else { "+0" };
    // GLSL.std.450 does not say which zero -0.25 rounds to.
    let whole = if dialect == Shader { "whole number" } else { "whole number of the same sign" };
    let chosen = if matches!(op, MinNum | Minimum | MinimumNum | FMin) { "lesser" } else { "greater" };
    let rule = match (op, dialect) {
        (FAdd, _) => &format!("gives the sum, {rounded}, and {zero} for zeros of opposite signs"),
        (FSub, _) => &format!("gives the difference, {rounded}, and {zero} for a finite number less itself"),
        (FMul, _) => &format!("gives the product, {rounded}, and a NaN for zero times infinity"),
        (FDiv, _) => &format!("gives the quotient, {rounded}"),
        (FRem, Shader) => "is as accurate as x - y * trunc(x / y)",
        (FMod, Shader) => "is as accurate as x - y * floor(x / y)",
        (FRem, Kernel) if !flags.contains(Flags::OPENCL) => "gives a remainder that is zero or has the dividend's sign",
        (FMod, _) => "gives a remainder that is zero or has the divisor's sign",
        (FRem, _) => "gives the exact remainder, with the dividend's sign even if it is zero",
        (Remainder, _) => "gives exactly x - n * y, where n is x / y rounded to nearest even, and a zero has the sign of x",
        (Fma, _) => &format!("gives a * b + c from the exact product, {rounded}"),
        (FMulAdd, Shader) => "is as accurate as a multiplication and then an addition, and need not fuse them",
        (FMulAdd, _) => "gives a * b + c, either fused or with the product rounded first",
        (FMulLegacy, _) => "multiplies, but gives +0 if either factor is a zero, even if the other is a NaN or an infinity",
        (FmaLegacy, _) => "gives a * b + c with one rounding, but the product is zero if either factor is, whatever the other",
        (Sqrt, Shader) => "is as accurate as 1 / inversesqrt(x)",
        (Sqrt, _) => &format!("gives the square root, {rounded}, -0 for -0, and a NaN below that"),
        (Rcp, _) => &format!("gives 1 / x, {rounded}"),
        (Rsqrt, _) => &format!("gives 1 / sqrt(x), {rounded}"),
        (Floor, _) => &format!("rounds down to a {whole}"),
        (Ceil, _) => &format!("rounds up to a {whole}"),
        (FTrunc, _) => &format!("rounds toward zero to a {whole}"),
        (Round, Shader) => "rounds to the nearest whole number, and a tie either way",
        (Round, _) => &format!("rounds to the nearest {whole}, and a tie away from zero"),
        (RoundEven | Rint | NearbyInt, _) => &format!("rounds to the nearest {whole}, and a tie to the even one"),
        (Fract, Shader) => "gives x - floor(x)",
        (Fract, Kernel) => "gives x - floor(x), but never as much as 1, and a zero for an infinity",
        (Fract, _) => "gives x - floor(x), but never as much as 1, and a NaN for an infinity",
        (Ldexp, Shader) => "reads its exponent n as signed, and gives x * 2^n if n and the result are in the type's range",
        (Ldexp, _) => &format!("reads its exponent n as signed, however large, and gives x * 2^n, {rounded}"),
        (Frexp, Shader) => "scales a finite number to a magnitude in [0.5, 1), and keeps a zero",
        (Frexp, _) => "scales a number to a magnitude in [0.5, 1), and keeps a zero, an infinity or a NaN",
        (MinNum | MaxNum, Llvm | Kernel) => &format!("gives the {chosen} operand, and ignores a quiet NaN if the other operand is a number"),
        (MinNum | MaxNum | MinimumNum | MaximumNum, _) =>
            &format!("gives the {chosen} operand, with -0 less than +0, and ignores any NaN if the other operand is a number"),
        (Minimum | Maximum, _) => &format!("gives the {chosen} operand, with -0 less than +0, or a NaN if either operand is one"),
        (FMin | FMax, Shader) => &format!("gives the {chosen} operand, with -0 less than +0, or either operand if one is a NaN"),
        (FMin | FMax, _) => &format!("gives the {chosen} of two finite operands"),
        (FClamp, _) => "gives FMin(FMax(x, low), high) unless low exceeds high",
        (NClamp, _) => "gives NMin(NMax(x, low), high) unless low exceeds high, and each of those ignores a NaN if its other operand is a number",
        (FMed3, _) => "gives the middle operand, or the least number if an operand is a quiet NaN",
        (Saturate, _) => "clamps to [0, 1], and gives +0 for a NaN",
        (Sign, Shader) => "gives 1 above zero, -1 below it, a zero for a zero, and one of those for a NaN",
        (Sign, _) => "gives 1 above zero, -1 below it, a zero as it is, and a zero for a NaN",
        (Quantize, _) => "rounds up or down to a normal half, with a zero below that range and an infinity above, and a NaN stays one",
        (Canonicalize, Llvm) => "quiets a signalling NaN, flushes a subnormal if the denormal mode does, and keeps any other number, even -0",
        (Canonicalize | FpExt, _) => "gives exactly the same value, and a NaN for a NaN",
        (FpTrunc, _) => &format!("narrows in one step, {rounded}, and gives a NaN for a NaN"),
        (PackRtz, _) => "rounds each operand toward zero to a half, and puts the first in the low element",
        (FDim, _) => &format!("gives x - y, {rounded}, if x is the greater, +0 if it is not, and a NaN for a NaN"),
        (Step, _) => "gives 0 if its second operand is less than its first, and otherwise 1",
        (PowI, Llvm) => "reads its exponent n as signed, and gives a product of n factors in any order, or its reciprocal",
        (elementary!(), Shader) => "gives the function's value within Vulkan's bound, where the operands are in its domain",
        (elementary!(), Kernel) => "gives the function's value within OpenCL's bound, and exactly its value at a zero, an infinity or a NaN",
        (elementary!(), _) => "gives the function's value as a C library would, and exactly what C's Annex F says at a zero, an infinity or a NaN",
        (SiToFp, Llvm) => &format!("reads its operand as signed, so that an i1 true is -1.0, and gives that value, {rounded}"),
        (SiToFp, Ptx) => &format!("reads its operand as signed, and gives that value, {rounded}"),
        (UiToFp, Llvm | Ptx) => &format!("reads its operand as unsigned, and gives that value, {rounded}"),
        (SiToFp, _) => &format!("reads its operand as signed, whatever its type's signedness, and gives that value, {rounded}"),
        (UiToFp, _) => &format!("reads its operand as unsigned, whatever its type's signedness, and gives that value, {rounded}"),
    };
    rule.to_owned()
}

#[rustfmt::skip]
const fn formula(op: FormulaOp) -> &'static str {
    use FormulaOp::*;
    match op {
        Dot => "is as accurate as the sum of the products of the elements, in any order",
        Length => "is as accurate as the square root of the sum of the squares of the elements",
        Mix => "is as accurate as x * (1 - a) + y * a",
        SmoothStep => "is as accurate as t * t * (3 - 2 * t), where t is (x - low) / (high - low), clamped to [0, 1]",
        PackHalf => "rounds two floats to halves, and puts the first in the low bits",
        UnpackHalf => "gives exactly the values of two halves, the first from the low bits",
    }
}

#[rustfmt::skip]
fn accuracy(op: MathOp, flags: Flags, dialect: Dialect) -> &'static str {
    use MathOp::*;
    let is_approximate = flags.contains(Flags::APPROX);
    match (op, dialect, flags.rounding()) {
        (Rcp | Rsqrt | Sqrt, ..) if flags.contains(Flags::AMDGCN) => "within 1 ULP (2^29 for a double)",
        (_, Llvm, None) if flags.contains(Flags::CONSTRAINED) => "rounded in the mode that is in force",
        (_, Llvm, _) if is_approximate => "within the error that !fpmath allows",
        (FDiv, Ptx, _) if is_approximate => "within 2 ULP for a divisor of magnitude 2^-126 to 2^126",
        (FDiv, Ptx, _) if flags.contains(Flags::FULL) => "within 2 ULP",
        (Rcp, Ptx, _) if is_approximate => "within 1 ULP for an f32",
        (Sqrt, Ptx, _) if is_approximate => "with a relative error of at most 2^-23",
        (FDiv, Kernel, _) => "within 2.5 ULP (1 for a half, and correctly rounded for a double)",
        (Sqrt, Kernel, _) => "within 3 ULP (1.5 for a half, and correctly rounded for a double)",
        (FDiv, Shader, _) => "within 2.5 ULP (a float's, for a double) if the divisor is neither subnormal nor near overflow",
        (_, Kernel, None) => "rounded to nearest even (or toward zero for a half)",
        (_, Shader, None) => "rounded as the execution mode says or else either way",
        (.., rounding) => direction(rounding.unwrap_or(Rounding::Nearest)),
    }
}

const fn direction(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "rounded to nearest even",
        Rounding::TowardZero => "rounded toward zero",
        Rounding::Up => "rounded up",
        Rounding::Down => "rounded down",
    }
}

#[rustfmt::skip]
fn flushing(op: Op, flags: Flags) -> &'static str {
    match op {
        _ if !flags.contains(Flags::FTZ) => "",
        Op::Math(MathOp::FpExt | MathOp::FpTrunc) => "; .ftz makes a subnormal f32 a zero of the same sign",
        _ => "; .ftz makes a subnormal operand or result a zero of the same sign",
    }
}

#[rustfmt::skip]
fn to_integer(op: ToIntOp, flags: Flags, dialect: Dialect) -> String {
    let rounded = direction(flags.rounding().unwrap_or(Rounding::TowardZero));
    let range = match dialect {
        Ptx => "clamped to its range, and 0 for a NaN (the top bit alone if either type has 64 bits)",
        _ if flags.contains(Flags::SAT) => "clamped to its range, and 0 for a NaN",
        _ => "whenever the rounded value fits",
    };
    let bits = if dialect == Kernel { 7 } else { 3 };
    let rule = match op {
        ToIntOp::FpToSi => &format!("gives its operand, {rounded}, as a signed integer, {range}"),
        ToIntOp::FpToUi => &format!("gives its operand, {rounded}, as an unsigned integer, {range}"),
        ToIntOp::FrexpExponent if dialect == Kernel || flags.contains(Flags::AMDGCN) =>
            "gives the exponent for a significand in [0.5, 1), and 0 for a zero, an infinity or a NaN",
        ToIntOp::FrexpExponent => "gives the exponent for a significand in [0.5, 1), and 0 for a zero",
        ToIntOp::RemQuo => &format!("gives the sign and at least the low {bits} bits of x / y rounded to nearest even"),
    };
    rule.to_owned()
}

#[rustfmt::skip]
const fn integer(op: IntOp) -> &'static str {
    use IntOp::*;
    match op {
        Add | Sub | Mul => "gives the low bits of the exact result",
        UDiv => "divides its operands as unsigned, and rounds down",
        SDiv => "divides its operands as signed, and rounds toward zero",
        URem => "gives the remainder of its operands as unsigned",
        SRem => "gives the remainder of its operands as signed, with the dividend's sign",
        And => "sets the bits that are set in both operands",
        Or => "sets the bits that are set in either operand",
        Xor => "sets the bits in which its operands differ",
        Shl => "shifts left and fills with zeros",
        LShr => "shifts right and fills with zeros",
        AShr => "shifts right and fills with the sign bit",
        SMin => "gives the lesser of its operands as signed",
        SMax => "gives the greater of its operands as signed",
        UMin => "gives the lesser of its operands as unsigned",
        UMax => "gives the greater of its operands as unsigned",
        Abs => "gives the magnitude of its operand as signed",
        CtLz => "counts the zeros above the highest set bit",
        CtTz => "counts the zeros below the lowest set bit",
        CtPop => "counts the set bits",
        BSwap => "reverses the order of the bytes",
        FShl => "joins two operands, shifts left by the third modulo the width, and gives the high half",
        FShr => "joins two operands, shifts right by the third modulo the width, and gives the low half",
        UAddSat | USubSat => "clamps the exact result to the unsigned range",
        SAddSat | SSubSat => "clamps the exact result to the signed range",
    }
}

/// To the section on `name`, or to the whole document if that has no anchor for it.
fn link(op: Op, name: Option<&str>, flags: Flags, dialect: Dialect) -> String {
    match (dialect, name) {
        (Llvm, _) if flags.contains(Flags::AMDGCN) => AMDGPU.to_owned(),
        (Llvm, Some(name)) if flags.contains(Flags::LIBC) => format!("{POSIX}/{name}.html"),
        (Llvm, Some(name)) => {
            format!("{LANGREF}#{}-{}", name.replace('.', "-"), langref_kind(op, name))
        }
        (Llvm, None) => LANGREF.to_owned(),
        (Kernel | Shader, Some(name)) if name.starts_with("Op") => {
            format!("{SPIRV}/SPIRV.html#{name}")
        }
        (Kernel, Some(name)) => format!("{SPIRV}/OpenCL.ExtendedInstructionSet.100.html#{name}"),
        (Shader, Some(_)) => format!("{SPIRV}/GLSL.std.450.html"),
        (Kernel | Shader, None) => format!("{SPIRV}/SPIRV.html"),
        (Ptx, Some(name)) => format!("{PTX}#{}", ptx_anchor(op, name)),
        (Ptx, None) => PTX.to_owned(),
    }
}

/// What follows the name in the title of its section.
fn langref_kind(op: Op, name: &str) -> &'static str {
    use {IntOp::*, MathOp::*};
    match op {
        Op::Int(BSwap | UAddSat | USubSat | SAddSat | SSubSat) => "intrinsics",
        _ if name.starts_with("llvm.") => "intrinsic",
        Op::Math(FpExt | FpTrunc | SiToFp | UiToFp)
        | Op::ToInt(_)
        | Op::Resize(_)
        | Op::Bitcast => "to-instruction",
        _ => "instruction",
    }
}

fn ptx_anchor(op: Op, name: &str) -> String {
    let mnemonic = name.split_once('.').map_or(name, |(mnemonic, _)| mnemonic);
    let chapter = match mnemonic {
        "cvt" | "mov" => "data-movement-and-conversion",
        "setp" | "selp" => "comparison-and-selection",
        "and" | "or" | "xor" | "shl" | "shr" => "logic-and-shift",
        _ if matches!(op, Op::Int(_)) => "integer-arithmetic",
        _ => "floating-point",
    };
    format!("{chapter}-instructions-{mnemonic}")
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn each_language_has_its_own_words_and_links() {
        let flags = [Flags::NSZ, Flags::RZ | Flags::FTZ, Flags::APPROX, Flags::SAT];
        for (op, flags, dialect) in iproduct!(Op::all(), flags, [Kernel, Shader, Ptx]) {
            let Definition { rule, link, .. } = Definition::of(op, flags, dialect);
            let foreign = ["llvm", "nsz", "poison", "minnum", "fpmath", "i1"];
            assert!(
                !foreign.iter().any(|word| rule.contains(word) || link.contains(word)),
                "{rule}"
            );
        }

        use MathOp::*;
        #[rustfmt::skip]
        let cases = [
            (SiToFp, Flags::empty(), Llvm, "sitofp reads its operand as signed, so that an i1", "#sitofp-to-instruction"),
            (Minimum, Flags::NNAN, Llvm, "llvm.minimum gives the lesser operand, with -0 less", "#llvm-minimum-intrinsic"),
            (MaxNum, Flags::OPENCL, Llvm, "fmax gives the greater operand", "100.html#fmax"),
            (FAdd, Flags::NVVM | Flags::RM, Llvm, "llvm.nvvm.add.rm.f gives the sum, rounded down, and -0", "#floating-point-instructions-add"),
            (FSub, Flags::PRECISE, Shader, "OpFSub gives the difference", "SPIRV.html#OpFSub"),
            (Round, Flags::empty(), Shader, "Round rounds to the nearest whole number, and a tie either way", "450.html"),
        ];
        for (op, flags, dialect, start, end) in cases {
            let Definition { operation, rule, link } = Definition::of(Op::Math(op), flags, dialect);
            assert!(format!("{operation} {rule}").starts_with(start), "{operation} {rule}");
            assert!(link.ends_with(end), "{link}");
        }
    }
}
