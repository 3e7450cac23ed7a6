//! Integer operations on one lane, for the oracle and for the loop counters that a reader follows.
//! `None` is poison, or for a division a trap.

use crate::{Flags, IntOp, IntPredicate, Op, Resize, Scalar, Undefined};

/// Applies an integer `op` to operands of the type `from`. One with fewer ignores the rest.
#[inline(always)]
pub fn apply(op: Op, flags: Flags, from: Scalar, to: Scalar, [a, b, c]: [u64; 3]) -> Option<u64> {
    use IntOp::*;
    let (sa, sb) = (from.signed(a), from.signed(b));
    let unless = |flag, broken: bool| (!(broken && flags.contains(flag))).then_some(());
    // From the true result of the operands read as unsigned and as signed.
    let wrapping = |unsigned: u128, signed: i128| {
        let bits = unsigned as u64 & to.mask();
        unless(Flags::NUW, unsigned != u128::from(bits))?;
        unless(Flags::NSW, signed != i128::from(to.signed(bits)))?;
        Some(bits)
    };
    let (ua, ub, ia, ib) = (u128::from(a), u128::from(b), i128::from(sa), i128::from(sb));
    let shift = || (b < u64::from(from.width())).then_some(b as u32);
    let exact_shift = || unless(Flags::EXACT, a.trailing_zeros() < shift()?).and(shift());
    let (width, spare) = (from.width(), 64 - from.width());
    let divides = |rest: i128| unless(Flags::EXACT, rest != 0);
    let can_divide = || (!traps(op, from, a, b)).then_some(());
    let funnel = || (ua << width | ub, c % u64::from(width));
    let clamped = |sum: i128| sum.clamp(-i128::from(to.sign_bit()), (to.mask() >> 1).into()) as u64;
    let bits = match op {
        Op::Int(op) => match op {
            Add => wrapping(ua + ub, ia + ib)?,
            Sub => wrapping(ua.wrapping_sub(ub), ia - ib)?,
            Mul => wrapping(ua * ub, ia * ib)?,
            UDiv => can_divide().and_then(|()| divides((a % b).into())).map(|()| a / b)?,
            SDiv => can_divide().and_then(|()| divides(ia % ib)).map(|()| ia / ib)? as u64,
            URem => can_divide().map(|()| a % b)?,
            SRem => can_divide().map(|()| ia % ib)? as u64,
            Shl => wrapping(ua << shift()?, ia << shift()?)?,
            LShr => a >> exact_shift()?,
            AShr => (sa >> exact_shift()?) as u64,
            And => a & b,
            Or => unless(Flags::DISJOINT, a & b != 0).map(|()| a | b)?,
            Xor => a ^ b,
            SMin => sa.min(sb) as u64,
            SMax => sa.max(sb) as u64,
            UMin => a.min(b),
            UMax => a.max(b),
            Abs => unless(Flags::NSW, a == from.sign_bit()).map(|()| sa.unsigned_abs())?,
            CtLz => unless(Flags::NONZERO, a == 0).map(|()| a.leading_zeros() - spare)?.into(),
            CtTz => unless(Flags::NONZERO, a == 0).map(|()| a.trailing_zeros().min(width))?.into(),
            CtPop => a.count_ones().into(),
            BSwap => a.swap_bytes() >> spare,
            FShl => (funnel().0 << funnel().1 >> width) as u64,
            FShr => (funnel().0 >> funnel().1) as u64,
            UAddSat => (ua + ub).min(to.mask().into()) as u64,
            USubSat => a.saturating_sub(b),
            SAddSat => clamped(ia + ib),
            SSubSat => clamped(ia - ib),
        },
        Op::Resize(op) => match op {
            Resize::ZExt => unless(Flags::NNEG, sa < 0).map(|()| a)?,
            Resize::SExt => sa as u64,
            Resize::Trunc => wrapping(ua, ia)?,
        },
        Op::ICmp(predicate) => {
            unless(Flags::SAMESIGN, (sa < 0) != (sb < 0))?;
            u64::from(match predicate {
                IntPredicate::Eq => a == b,
                IntPredicate::Ne => a != b,
                IntPredicate::Ugt => a > b,
                IntPredicate::Uge => a >= b,
                IntPredicate::Ult => a < b,
                IntPredicate::Ule => a <= b,
                IntPredicate::Sgt => sa > sb,
                IntPredicate::Sge => sa >= sb,
                IntPredicate::Slt => sa < sb,
                IntPredicate::Sle => sa <= sb,
            })
        }
        _ => unreachable!("{} is no integer operation", op.name()),
    };
    Some(bits & to.mask())
}

/// Whether the behaviour is undefined when the first operand is `a` and the last is `b`.
/// LangRef, udiv and sdiv, says that it is for a division by zero and for one that overflows.
#[inline(always)]
pub const fn traps(op: Op, scalar: Scalar, a: u64, b: u64) -> bool {
    match op.row().undefined {
        Undefined::ZeroDivisor | Undefined::FalseOperand => b == 0,
        Undefined::ZeroDivisorOrOverflow => b == 0 || a == scalar.sign_bit() && b == scalar.mask(),
        Undefined::Nowhere | Undefined::LongShift => false,
    }
}

/// Whether some operands make the result poison.
pub fn can_poison(op: Op, flags: Flags) -> bool {
    !flags.is_empty() || op.row().undefined == Undefined::LongShift
}

/// A source lane's share of a bitcast's result lane, by a shift from `Type::overlaps`.
#[inline(always)]
pub const fn place(bits: u64, shift: i32, to: Scalar) -> u64 {
    (if shift >= 0 { bits << shift } else { bits >> -shift }) & to.mask()
}
