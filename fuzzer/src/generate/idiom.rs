//! Shapes that people write and optimizers look for, and that chance would seldom put together.

use canonball_ir::{Builder, Dialect, Flags, IntPredicate, MathOp, Op, Relations, Type, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum SignIdiom {
    /// Where the language has no `sign`, the first of the open-coded forms stands for it.
    #[strum(to_string = "sign(a)")]
    Sign,
    #[strum(to_string = "sign(a)*a*a")]
    SignedSquare,
    #[strum(to_string = "saturate(sign(a))")]
    Saturated,
    #[strum(to_string = "a > 0 ? 1 : a < 0 ? -1 : 0")]
    Selects,
    #[strum(to_string = "a == 0 ? a : a > 0 ? 1 : -1")]
    SelectsKeepingZero,
    #[strum(to_string = "float(a > 0) - float(a < 0)")]
    Difference,
}

/// Writes operations with the flags that keep them from being rewritten.
pub struct Strict<'b> {
    pub builder: &'b mut Builder,
    pub dialect: Dialect,
}

impl Strict<'_> {
    pub fn math(&mut self, op: MathOp, args: &[ValueId]) -> ValueId {
        let flags = match self.dialect {
            Dialect::Shader => Flags::PRECISE.when(!self.builder.environment().has_default_flags()),
            Dialect::Ptx => {
                let flushes = self
                    .type_of(args[0])
                    .format()
                    .is_some_and(|float| self.builder.environment().of(float).flushes());
                Flags::RN.when(matches!(op, MathOp::FAdd | MathOp::FSub | MathOp::FMul))
                    | Flags::FTZ.when(flushes)
            }
            Dialect::Llvm | Dialect::Kernel => Flags::empty(),
        };
        self.builder.flagged(Op::Math(op), flags, self.type_of(args[0]), args)
    }

    pub fn clamp(&mut self, [x, low, high]: [ValueId; 3]) -> ValueId {
        match self.dialect {
            Dialect::Shader => self.math(MathOp::FClamp, &[x, low, high]),
            Dialect::Kernel => self.math(MathOp::NClamp, &[x, low, high]),
            Dialect::Llvm | Dialect::Ptx => {
                let raised = self.math(MathOp::MaxNum, &[x, low]);
                self.math(MathOp::MinNum, &[raised, high])
            }
        }
    }

    /// `a` is a float.
    pub fn sign(&mut self, idiom: SignIdiom, a: ValueId) -> ValueId {
        let ty = self.type_of(a);
        let float = ty.format().expect("only a float has such a sign");
        let [zero, one, minus_one] =
            [0.0, 1.0, -1.0].map(|value| self.builder.splat(ty, float.nearest(value)));
        let choose = |builder: &mut Builder, relations, then, otherwise| {
            let holds = builder.inst(Op::FCmp(relations), ty.as_bool(), &[a, zero]);
            builder.inst(Op::Select, ty, &[holds, then, otherwise])
        };
        match idiom {
            SignIdiom::Sign if matches!(self.dialect, Dialect::Kernel | Dialect::Shader) => {
                self.math(MathOp::Sign, &[a])
            }
            SignIdiom::Sign | SignIdiom::Selects => {
                let not_positive = choose(self.builder, Relations::LESS, minus_one, zero);
                choose(self.builder, Relations::GREATER, one, not_positive)
            }
            SignIdiom::SelectsKeepingZero => {
                let not_zero = choose(self.builder, Relations::GREATER, one, minus_one);
                choose(self.builder, Relations::EQUAL, a, not_zero)
            }
            SignIdiom::Difference => {
                let sides = [Relations::GREATER, Relations::LESS]
                    .map(|side| choose(self.builder, side, one, zero));
                self.math(MathOp::FSub, &sides)
            }
            SignIdiom::SignedSquare => {
                let sign = self.sign(SignIdiom::Sign, a);
                let magnitude = self.math(MathOp::FMul, &[sign, a]);
                self.math(MathOp::FMul, &[magnitude, a])
            }
            SignIdiom::Saturated => {
                let sign = self.sign(SignIdiom::Sign, a);
                self.clamp([sign, zero, one])
            }
        }
    }

    /// `x == canonicalize(x)`, on the bits: a float comparison that flushes would find them equal anyway.
    pub fn is_canonical(&mut self, x: ValueId) -> ValueId {
        let (ty, canonical) = (self.type_of(x), self.math(MathOp::Canonicalize, &[x]));
        let bits =
            [x, canonical].map(|value| self.builder.inst(Op::Bitcast, ty.as_int(), &[value]));
        self.builder.inst(Op::ICmp(IntPredicate::Eq), ty.as_bool(), &bits)
    }

    fn type_of(&self, id: ValueId) -> Type {
        self.builder.type_of(id)
    }
}
