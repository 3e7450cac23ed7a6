//! The things about a program that a tool may refuse.

use std::{collections::BTreeSet, fmt};

use canonball_formats::llvm::instructions_of;
use canonball_ir::{
    Classes, Def, DenormalMode, Flags, Float, Inst, Op, Program, Rounding, Scalar, ToIntOp,
};

/// The most general first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Type(Scalar),
    Vectors,
    Loops,
    MemoryOrCalls,
    Mode(DenormalMode),
    /// An execution mode of SPIR-V, other than for denormals.
    Control(&'static str),
    NoFpClass,
    Flag(Flags),
    FloatConstant(Classes),
    IntegerZero,
    Op(&'static str),
    ClassTest(Classes),
    FlagsOn(&'static str),
    Constrained(&'static str),
    OpOn(&'static str, Scalar),
    VectorOp(&'static str),
}

/// Of the function that a tool is given for the program.
pub(crate) fn of(program: &Program) -> BTreeSet<Feature> {
    let mut features = Vec::with_capacity(64);
    gather(program, &mut features);
    if let Some(text) = program.text() {
        features.push(if text.has_loop() { Feature::Loops } else { Feature::MemoryOrCalls });
        let instructions = instructions_of(text, program.environment());
        instructions.iter().flatten().for_each(|instruction| gather(instruction, &mut features));
    }
    features.into_iter().collect()
}

fn gather(program: &Program, features: &mut Vec<Feature>) {
    for float in program.formats() {
        let modes = program.environment().of(float);
        features.extend([modes.input, modes.output].map(Feature::Mode));
    }
    // A module declares these whether or not it has the type.
    for controls in Float::IEEE.map(|float| program.environment().controls(float)) {
        let declared = [
            controls.preserves_specials.then_some("SignedZeroInfNanPreserve"),
            controls.rounding.map(|mode| {
                if mode == Rounding::Nearest { "RoundingModeRTE" } else { "RoundingModeRTZ" }
            }),
            (controls.default_flags.is_some() || program.carries(Flags::EXPLICIT))
                .then_some("float_controls2"),
        ];
        features.extend(declared.into_iter().flatten().map(Feature::Control));
    }
    for (_, value) in program.values() {
        features.push(Feature::Type(value.ty.scalar));
        features.extend(value.ty.is_vector().then_some(Feature::Vectors));
        match (&value.def, value.ty.format()) {
            (Def::Param(promise), _) => {
                features.extend(promise.restricts().then_some(Feature::NoFpClass))
            }
            (Def::Const(literal), Some(float)) => {
                features.extend(
                    literal.bits().map(|bits| Feature::FloatConstant(float.classify(bits))),
                );
            }
            (Def::Const(literal), None) => {
                features
                    .extend(literal.bits().any(|bits| bits == 0).then_some(Feature::IntegerZero));
            }
            // That is a call of an intrinsic, and says nothing of the instruction.
            (Def::Inst(inst), _) if inst.flags.contains(Flags::CONSTRAINED) => {
                features.extend([
                    Feature::Flag(Flags::CONSTRAINED),
                    Feature::Constrained(name_of(inst)),
                ]);
            }
            (Def::Inst(inst), _) => {
                let (name, operand) =
                    (name_of(inst), program.type_of(inst.args[inst.args.len() - 1]));
                features.extend([Feature::Op(name), Feature::OpOn(name, operand.scalar)]);
                let mixes_kinds =
                    operand.is_float() != value.ty.is_float() && value.ty.scalar != Scalar::BOOL;
                features.extend(mixes_kinds.then_some(Feature::OpOn(name, value.ty.scalar)));
                features.extend(operand.is_vector().then_some(Feature::VectorOp(name)));
                features.extend(
                    inst.flags
                        .intersects(Flags::FAST_MATH | Flags::INTEGER)
                        .then_some(Feature::FlagsOn(name)),
                );
                features.extend((inst.flags - Flags::SAT).iter().map(Feature::Flag));
                if let Op::IsFpClass(classes) = inst.op {
                    features.extend(classes.iter().map(Feature::ClassTest));
                }
            }
        }
    }
}

/// A saturating conversion is another instruction to every tool.
fn name_of(inst: &Inst) -> &'static str {
    match inst.op {
        Op::ToInt(ToIntOp::FpToSi) if inst.flags.contains(Flags::SAT) => "fptosi.sat",
        Op::ToInt(ToIntOp::FpToUi) if inst.flags.contains(Flags::SAT) => "fptoui.sat",
        op => op.name(),
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(scalar) => write!(f, "the type {scalar}"),
            Self::Vectors => write!(f, "vectors"),
            Self::Loops => write!(f, "loops"),
            Self::MemoryOrCalls => write!(f, "memory or calls"),
            Self::Mode(mode) => write!(f, "the denormal mode {mode}"),
            Self::Control(name) => write!(f, "{name}"),
            Self::NoFpClass => write!(f, "nofpclass"),
            Self::Flag(flag) => write!(f, "the flag {}", flag.words().collect::<String>()),
            Self::FloatConstant(class) => write!(f, "a {} constant", class.describe()),
            Self::IntegerZero => write!(f, "the integer constant 0"),
            Self::Op(name) => write!(f, "{name}"),
            Self::ClassTest(class) => write!(f, "is.fpclass for {}", class.describe()),
            Self::FlagsOn(name) => write!(f, "flags on {name}"),
            Self::Constrained(name) => write!(f, "constrained {name}"),
            Self::OpOn(name, scalar) => write!(f, "{name} on {scalar}"),
            Self::VectorOp(name) => write!(f, "{name} on vectors"),
        }
    }
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::programs_of;
    use canonball_ir::{Environment, FunctionText};

    use super::*;

    fn returning_zero(lines: &str) -> Program {
        let text = FunctionText {
            result: "i32".into(),
            params: vec!["float %x".into()],
            is_strict: false,
            lines: lines.lines().map(str::to_owned).collect(),
            declarations: Vec::new(),
        };
        programs_of(&text, Environment::IEEE).unwrap().remove(0)
    }

    #[test]
    fn a_function_has_the_features_of_lines_that_its_result_does_not_need() {
        let looped = returning_zero(
            "entry:\nbr label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %next, %loop ]\n\
             %unused = fpext nsz float %x to double\n%next = add i32 %i, 1\n\
             %more = icmp slt i32 %next, 2\nbr i1 %more, label %loop, label %exit\nexit:\nret i32 0",
        );
        let (written, computed) = (of(&looped), of(&looped.with_text(None)));
        for feature in [Feature::FlagsOn("fpext"), Feature::Loops] {
            assert!(written.contains(&feature) && !computed.contains(&feature), "{feature}");
        }
    }
}
