//! The same program on other formats, or on other numbers of lanes.

use canonball_ir::{
    Def, Float, Inst, Lane, Literal, MathOp, Op, PerFormat, Program, Scalar, Type, Value,
};

use canonball_inputs::values::counterpart;

#[derive(Clone, Copy)]
pub(crate) enum Retyping {
    /// What each format becomes. Integers as wide as a float go with it.
    Formats(PerFormat<Float>),
    /// The integers of one width alone.
    Integers { from: u8, to: u8 },
    /// At most so many lanes, from the `first` on.
    Narrow { first: u8, lanes: u8 },
    /// Each scalar becomes a vector of so many lanes.
    Vectorize(u8),
}

impl Retyping {
    /// `None` if some instruction does not take the new types.
    pub(crate) fn program(self, program: &Program) -> Option<Program> {
        let retyped = program.rewrite(|builder, _, Value { ty, def }| match def {
            Def::Const(constant) => builder.constant(self.literal(&constant)),
            // Among scalars there are no lanes to move.
            Def::Inst(Inst {
                op: Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_),
                args,
                ..
            }) if !builder.type_of(args[0]).is_vector() => args[args.len() - 1],
            Def::Inst(Inst { op: Op::Math(MathOp::FpExt | MathOp::FpTrunc), args, .. })
                if builder.type_of(args[0]) == self.ty(ty) =>
            {
                args[0]
            }
            def => builder.push(Value { ty: self.ty(ty), def }),
        });
        retyped.ok()
    }

    fn ty(self, ty: Type) -> Type {
        match (self, format_behind(ty.scalar)) {
            (Self::Formats(formats), Some(from)) => {
                let float = ty.with_scalar(Scalar::Float(formats[from as usize]));
                if ty.is_float() { float } else { float.as_int() }
            }
            (Self::Integers { from, to }, _) if ty.scalar == Scalar::Int(from) => {
                ty.with_scalar(Scalar::Int(to))
            }
            (Self::Narrow { lanes, .. }, _) => ty.with_lanes(ty.lanes.min(lanes)),
            (Self::Vectorize(lanes), _) if !ty.is_vector() => ty.with_lanes(lanes),
            _ => ty,
        }
    }

    pub(crate) fn literal(self, literal: &Literal) -> Literal {
        let (old, ty) = (literal.ty.scalar, self.ty(literal.ty));
        let formats = format_behind(old).zip(format_behind(ty.scalar));
        let lane = |&lane: &Lane| match (lane, self, formats) {
            _ if old == ty.scalar => lane,
            (Lane::Bits(bits), Self::Formats(_), Some((from, to))) => {
                Lane::Bits(counterpart(from, to, bits))
            }
            (Lane::Bits(bits), ..) => Lane::Bits(old.signed(bits) as u64 & ty.scalar.mask()),
            _ => lane,
        };
        let first = if let Self::Narrow { first, .. } = self { first } else { 0 };
        let lanes = literal.lanes.iter().cycle().skip(first.into()).take(ty.lane_count());
        Literal { ty, lanes: lanes.map(lane).collect() }
    }
}

/// A float's own, or the one whose bits an integer most likely holds.
fn format_behind(scalar: Scalar) -> Option<Float> {
    scalar.format().or(Float::ieee_binary(scalar.width()))
}
