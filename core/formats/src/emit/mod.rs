//! Translates a program from LLVM IR to a kernel, a shader or PTX. No installed tool makes a shader
//! of LLVM IR, and none takes `canonicalize` to SPIR-V.
//!
//! An operation becomes the target's own where there is one, even if that promises less, since those
//! are what a driver is tested on. The result is judged under its own contract.

mod emitter;

use canonball_ir::{
    Builder, Def, Denormals, Dialect, Environment, Float, Literal, MathOp, Op, Program, Value,
};
use emitter::Emitter;

use crate::{expand, expresses};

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
