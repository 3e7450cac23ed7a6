//! Translates one instruction: to the target's own, or else to several that are translated in turn.

use canonball_ir::{
    Builder, Classes, Dialect, Flags, Float, IntOp, IntPredicate, MathOp, Op, Relations, Resize,
    Scalar, SignOp, ToIntOp, Type, ValueId,
};

use crate::{expand::class_test, language::LlvmInstruction, write::language_of};

const AND: Op = Op::Int(IntOp::And);
const OR: Op = Op::Int(IntOp::Or);
const XOR: Op = Op::Int(IntOp::Xor);

pub(super) struct Emitter<'b> {
    pub(super) builder: &'b mut Builder,
    pub(super) dialect: Dialect,
    /// Whether the source flushes float, which PTX says on each instruction.
    pub(super) flushes: bool,
}

impl Emitter<'_> {
    fn op(&mut self, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        self.flagged(op, Flags::empty(), ty, args)
    }

    /// What has neither a spelling nor an expansion is left in, and fails the program in the end.
    pub(super) fn flagged(&mut self, op: Op, flags: Flags, ty: Type, args: &[ValueId]) -> ValueId {
        (self.spelled(op, flags, ty, args))
            .or_else(|| self.expand(op, flags, ty, args))
            .unwrap_or_else(|| self.builder.flagged(op, flags, ty, args))
    }

    /// The target's own instruction, if it has one.
    fn spelled(&mut self, op: Op, flags: Flags, ty: Type, args: &[ValueId]) -> Option<ValueId> {
        let ends = [args[0], args[args.len() - 1]].map(|arg| self.builder.type_of(arg));
        let instruction = LlvmInstruction { op, flags, ends, result: ty, flushes: self.flushes };
        let flags = language_of(self.dialect).translate(instruction, self.dialect)?;
        Some(self.builder.flagged(op, flags, ty, args))
    }

    fn expand(&mut self, op: Op, flags: Flags, ty: Type, args: &[ValueId]) -> Option<ValueId> {
        use MathOp::*;
        let (x, from) = (args[0], self.builder.type_of(args[0]));
        if flags.intersects(Flags::TARGET | Flags::ROUNDING) {
            return None;
        }
        Some(match op {
            Op::Freeze | Op::Assume | Op::Within => x,
            _ if [from, ty].iter().any(|ty| ty.scalar == Scalar::BOOL) && !from.is_float() => {
                self.on_booleans(op, ty, args)?
            }
            Op::IsFpClass(classes) => class_test(self.builder, x, from.format()?, classes),
            Op::FCmp(relations) => self.trivial_comparison(relations, ty, args)?,
            Op::Sign(SignOp::CopySign) => {
                let sign = ty.scalar.sign_bit();
                let parts = [self.masked(x, sign - 1), self.masked(args[1], sign)];
                let bits = self.op(OR, ty.as_int(), &parts);
                self.op(Op::Bitcast, ty, &[bits])
            }
            Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi) if ty.scalar == Scalar::BOOL => {
                let wide = self.flagged(op, flags, ty.with_scalar(Scalar::Int(32)), args);
                (!flags.contains(Flags::SAT))
                    .then(|| self.op(Op::Resize(Resize::Trunc), ty, &[wide]))?
            }
            Op::ToInt(conversion) if flags.contains(Flags::SAT) => {
                self.saturated(conversion, ty, x)?
            }
            Op::Math(op @ (Fma | FMulAdd | Rint | NearbyInt | RoundEven)) => {
                let alike =
                    if matches!(op, Fma | FMulAdd) { [Fma, FMulAdd] } else { [RoundEven, Rint] };
                alike
                    .into_iter()
                    .find_map(|op| self.spelled(Op::Math(op), Flags::empty(), ty, args))?
            }
            Op::Math(Round) => {
                // With one half itself, the number just below it would round up.
                let almost_half = self.builder.splat(ty, ty.format()?.nearest(0.5) - 1);
                let step = self.op(Op::Sign(SignOp::CopySign), ty, &[almost_half, x]);
                let moved = self.op(Op::Math(FAdd), ty, &[x, step]);
                self.op(Op::Math(FTrunc), ty, &[moved])
            }
            Op::Math(op @ (Minimum | Maximum | MinimumNum | MaximumNum)) => {
                self.ordered(op, ty, args)
            }
            // Float has enough digits that rounding twice does no harm to these.
            Op::Math(FDiv | Sqrt) if ty.format() == Some(Float::Half) => {
                let wide = ty.with_scalar(Scalar::Float(Float::Single));
                let args: Vec<_> =
                    args.iter().map(|&arg| self.op(Op::Math(FpExt), wide, &[arg])).collect();
                let result = self.op(op, wide, &args);
                self.op(Op::Math(FpTrunc), ty, &[result])
            }
            Op::Math(Ldexp) if self.builder.type_of(args[1]).scalar.width() < 32 => {
                let exponent =
                    self.op(Op::Resize(Resize::SExt), ty.with_scalar(Scalar::Int(32)), &args[1..]);
                self.op(op, ty, &[x, exponent])
            }
            _ => return None,
        })
    }

    fn on_booleans(&mut self, op: Op, ty: Type, args: &[ValueId]) -> Option<ValueId> {
        let (x, from) = (args[0], self.builder.type_of(args[0]));
        let if_true = match op {
            Op::Resize(Resize::ZExt) => 1,
            Op::Resize(Resize::SExt) => ty.scalar.mask(),
            Op::Math(MathOp::UiToFp) => ty.format()?.one(),
            Op::Math(MathOp::SiToFp) => ty.format()?.nearest(-1.0),
            Op::Resize(Resize::Trunc) => {
                let [one, zero] = [1, 0].map(|bits| self.builder.splat(from, bits));
                let low = self.op(AND, from, &[x, one]);
                return Some(self.op(Op::ICmp(IntPredicate::Ne), ty, &[low, zero]));
            }
            Op::Int(IntOp::Add | IntOp::Sub) | Op::ICmp(IntPredicate::Ne) => {
                return Some(self.op(XOR, ty, args));
            }
            Op::Select if from == ty => {
                let difference = self.op(XOR, ty, &args[1..]);
                let taken = self.op(AND, ty, &[x, difference]);
                return Some(self.op(XOR, ty, &[args[2], taken]));
            }
            _ => return None,
        };
        let [then, otherwise] = [if_true, 0].map(|bits| self.builder.splat(ty, bits));
        Some(self.op(Op::Select, ty, &[x, then, otherwise]))
    }

    /// `false`, `true`, `uno` and `ord`.
    fn trivial_comparison(
        &mut self,
        relations: Relations,
        ty: Type,
        args: &[ValueId],
    ) -> Option<ValueId> {
        let (on_numbers, on_nans) =
            (relations - Relations::UNORDERED, relations.contains(Relations::UNORDERED));
        let holds = (on_numbers.is_empty() || on_numbers == !Relations::UNORDERED)
            .then_some(!on_numbers.is_empty())?;
        let otherwise = self.builder.splat(ty, holds.into());
        if holds == on_nans {
            return Some(otherwise);
        }
        let are_nans =
            [args[0], args[1]].map(|arg| self.op(Op::IsFpClass(Classes::NAN), ty, &[arg]));
        let unordered = self.op(OR, ty, &are_nans);
        Some(if on_nans { unordered } else { self.op(XOR, ty, &[unordered, otherwise]) })
    }

    fn masked(&mut self, x: ValueId, mask: u64) -> ValueId {
        let int = self.builder.type_of(x).as_int();
        let operands = [self.op(Op::Bitcast, int, &[x]), self.builder.splat(int, mask)];
        self.op(AND, int, &operands)
    }

    /// `minnum` or `maxnum`, with the zeros in order and, where it must be, a NaN passed on.
    fn ordered(&mut self, op: MathOp, ty: Type, args: &[ValueId]) -> ValueId {
        let is_min = matches!(op, MathOp::Minimum | MathOp::MinimumNum);
        let (plain, merge) = if is_min { (MathOp::MinNum, OR) } else { (MathOp::MaxNum, AND) };
        let bits = [args[0], args[1]].map(|arg| self.op(Op::Bitcast, ty.as_int(), &[arg]));
        let merged = self.op(merge, ty.as_int(), &bits);
        let zero = self.builder.splat(ty.as_int(), 0);
        let either = self.op(OR, ty.as_int(), &bits);
        let magnitudes = self.builder.splat(ty.as_int(), ty.scalar.sign_bit() - 1);
        let magnitudes = self.op(AND, ty.as_int(), &[either, magnitudes]);
        let choice = [
            self.op(Op::ICmp(IntPredicate::Eq), ty.as_bool(), &[magnitudes, zero]),
            self.op(Op::Bitcast, ty, &[merged]),
            self.op(Op::Math(plain), ty, args),
        ];
        let number = self.op(Op::Select, ty, &choice);
        if matches!(op, MathOp::MinimumNum | MathOp::MaximumNum) {
            return number;
        }
        let unordered = self.op(Op::FCmp(Relations::UNORDERED), ty.as_bool(), args);
        let nan = self.op(Op::Math(MathOp::FAdd), ty, args);
        self.op(Op::Select, ty, &[unordered, nan, number])
    }

    /// A shader must never convert what does not fit, so such an operand is replaced first.
    fn saturated(&mut self, conversion: ToIntOp, ty: Type, x: ValueId) -> Option<ValueId> {
        let (from, is_signed) = (self.builder.type_of(x), conversion == ToIntOp::FpToSi);
        let (float, digits) = (from.format()?, ty.scalar.width() - u32::from(is_signed));
        let end = 2f64.powi(digits as i32);
        let [low, high, zero] = [if is_signed { -end } else { 0.0 }, end, 0.0]
            .map(|bound| self.builder.splat(from, float.nearest(bound)));
        let mut test = |relations, bound| self.op(Op::FCmp(relations), ty.as_bool(), &[x, bound]);
        let tests = [
            test(Relations::GREATER, low),
            test(Relations::LESS, high),
            test(Relations::LESS | Relations::EQUAL, low),
            test(Relations::GREATER | Relations::EQUAL, high),
        ];
        let fits = self.op(AND, ty.as_bool(), &tests[..2]);
        let operand = self.op(Op::Select, from, &[fits, x, zero]);
        let converted = self.op(Op::ToInt(conversion), ty, &[operand]);
        let most = u64::MAX >> (64 - digits);
        let [least, most] =
            [!most & ty.scalar.mask(), most].map(|bits| self.builder.splat(ty, bits));
        let above_least = self.op(Op::Select, ty, &[tests[2], least, converted]);
        Some(self.op(Op::Select, ty, &[tests[3], most, above_least]))
    }
}
