//! Translates a program from LLVM IR to a kernel, a shader or PTX. No installed tool makes a shader
//! of LLVM IR, and none takes `canonicalize` to SPIR-V.
//!
//! An operation becomes the target's own where there is one, even if that promises less, since those
//! are what a driver is tested on. The result is judged under its own contract.

mod expansions;

use canonball_ir::{
    Builder, Def, Denormals, Dialect, Environment, Flags, Float, Literal, MathOp, Op, Program,
    ToIntOp, Type, Value, ValueId,
};

use crate::{expand, expresses, ptx, spirv};

/// `source` in `dialect` and `environment`, unless it has something that cannot be said there.
pub fn emit(source: &Program, dialect: Dialect, environment: Environment) -> Option<Program> {
    let modes = source.environment();
    let without_canonicalize =
        source.rewrite(|builder, _, value| match (&value.def, value.ty.format()) {
            (Def::Inst(inst), Some(float)) if inst.op == Op::Math(MathOp::Canonicalize) => {
                expand::canonicalize_by_class(builder, inst.args[0], float, modes.of(float))
            }
            _ => builder.push(value),
        });
    let translate = |builder: &mut Builder, _, value: Value| {
        let ty = value.ty;
        match value.def {
            Def::Param(_) => builder.param(ty),
            // Any bits will do for poison and undef.
            Def::Const(literal) => builder.constant(Literal::from_bits(
                ty,
                literal.lanes.iter().map(|lane| lane.bits().unwrap_or(0)),
            )),
            Def::Inst(inst) => {
                let flushes = modes.of(Float::Single) == Denormals::PRESERVE_SIGN;
                Emitter { builder, dialect, flushes }.flagged(inst.op, inst.flags, ty, &inst.args)
            }
        }
    };
    let emitted = without_canonicalize.ok()?.rewrite(translate).ok()?;
    let emitted = emitted.without_result_promise().with_environment(environment);
    expresses(&emitted, dialect).then_some(emitted)
}

struct Emitter<'b> {
    builder: &'b mut Builder,
    dialect: Dialect,
    /// Whether the source flushes float, which PTX says on each instruction.
    flushes: bool,
}

impl Emitter<'_> {
    fn op(&mut self, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        self.flagged(op, Flags::empty(), ty, args)
    }

    /// What has neither a spelling nor an expansion is left in, and fails the program in the end.
    fn flagged(&mut self, op: Op, flags: Flags, ty: Type, args: &[ValueId]) -> ValueId {
        let ends = [args[0], args[args.len() - 1]].map(|arg| self.builder.type_of(arg));
        let own = self.own_flags(op, flags, ends[0], ty);
        let spelled = own.into_iter().find(|&flags| match self.dialect {
            Dialect::Ptx => ptx::has(op, flags, ends[0], ty),
            dialect => spirv::has(op, flags, ends, ty, dialect),
        });
        let expanded = spelled.is_none().then(|| self.expand(op, flags, ty, args)).flatten();
        expanded.unwrap_or_else(|| self.builder.flagged(op, spelled.unwrap_or(flags), ty, args))
    }

    /// The strictest ways to flag the operation, the best first. Dropping LLVM's flags is always right.
    fn own_flags(&self, op: Op, flags: Flags, from: Type, to: Type) -> Vec<Flags> {
        let is_conversion = matches!(op, Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi));
        let computes = matches!(op, Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_));
        let kept = flags & (Flags::SAT | Flags::ROUNDING);
        match self.dialect {
            Dialect::Ptx if flags.contains(Flags::NVVM) => {
                vec![flags - Flags::NVVM - Flags::FAST_MATH]
            }
            Dialect::Ptx => {
                let has_single = [from, to].iter().any(|ty| ty.format() == Some(Float::Single));
                let flush =
                    Flags::FTZ.when(self.flushes && has_single && !matches!(op, Op::Sign(_)));
                let rounding = if is_conversion { Flags::RZ } else { Flags::RN };
                [rounding | flush, rounding, flush, Flags::empty()].map(|own| own | kept).to_vec()
            }
            Dialect::Kernel if op == Op::Math(MathOp::FRem) => vec![Flags::OPENCL],
            Dialect::Shader => vec![kept | Flags::PRECISE.when(computes), kept],
            Dialect::Kernel | Dialect::Llvm => vec![kept],
        }
    }
}
