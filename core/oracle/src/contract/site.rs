//! An instruction, as a contract sees it.

use canonball_ir::{
    Def, Environment, Flags, Float, Identities, Inst, Op, Program, Scalar, Type, ValueId,
};
use itertools::Itertools;

/// All that the rules need to know of an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    /// The lanes of the first operand, of the last one and of the result.
    pub(crate) from: Scalar,
    pub(crate) last: Scalar,
    pub(crate) to: Scalar,
    /// Whether no identity of real numbers could remove it.
    pub(crate) is_irreducible: bool,
}

impl Site {
    pub(crate) fn of(program: &Program, inst: &Inst, ty: Type) -> Self {
        let [from, last] = [0, inst.args.len() - 1].map(|at| program.type_of(inst.args[at]).scalar);
        Self {
            op: inst.op,
            flags: inst.flags,
            from,
            last,
            to: ty.scalar,
            is_irreducible: is_irreducible(program, inst),
        }
    }

    pub(crate) const fn uniform(op: Op, flags: Flags, scalar: Scalar) -> Self {
        Self { op, flags, from: scalar, last: scalar, to: scalar, is_irreducible: false }
    }

    /// The load of an argument, or the store of a result. A function that is yet to be linked has
    /// neither: a tool must keep its meaning for a caller with the strictest flags.
    pub(crate) const fn transfer(scalar: Scalar, environment: Environment) -> Self {
        Self::uniform(Op::Phi, Flags::EXPLICIT.when(environment.is_unlinked), scalar)
    }

    /// The formats of the operands and of the result. Where one side is no float, the other's.
    pub(crate) fn formats(self) -> Option<[Float; 2]> {
        let [from, to] = [self.from, self.to].map(Scalar::format);
        Some([from.or(to)?, to.or(from)?])
    }

    /// Whether it only moves or tests bits.
    pub(crate) const fn is_move(self) -> bool {
        !self.op.row().computes_on_floats
    }
}

/// It is the only instruction, so it has nothing to cancel against, and no operand can be neutral.
fn is_irreducible(program: &Program, inst: &Inst) -> bool {
    let is_never_neutral = |&arg: &ValueId| match &program.value(arg).def {
        // Without infinities, the largest number is neutral in a minimum.
        Def::Const(literal) => {
            let is_inside = |float: Float| {
                literal.bits().all(|bits| float.magnitude(bits) < float.infinity() - 1)
            };
            inst.op.row().identities == Identities::Never
                && literal.is_defined()
                && literal.ty.format().is_some_and(is_inside)
        }
        Def::Param(_) | Def::Inst(_) => true,
    };
    program.insts().nth(1).is_none()
        && inst.args.iter().any(|arg| arg.index() < program.params().len())
        && inst.args.iter().all(is_never_neutral)
        && inst.args.iter().all_unique()
}
