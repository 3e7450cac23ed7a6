//! A stage for tests only: the compiler of a GPU whose min, max and clamp do not flush. Under
//! DenormFlushToZero it appends `+ -0.0` to each, unless its analysis finds that no operand can be
//! subnormal.
//!
//! `flushless_gpu TRUSTED INPUT -o OUTPUT` plants a fault in that analysis if `TRUSTED` is `select`,
//! `phi` or `load`.

use std::{env, fs};

use canonball_formats::{Artifact, llvm::Style, write_module};
use canonball_fuzzer::Strict;
use canonball_ir::{
    Builder, Def, Dialect, Flags, IntOp, IntPredicate, MathOp, Op, Program, ValueId,
};

fn main() {
    let arguments: Vec<_> = env::args().collect();
    let [_, trusted, input, _, output] = &arguments[..] else { return };
    let artifact = Artifact::Spirv(fs::read(input).unwrap());
    let module = artifact.open().unwrap();
    let compile = |(name, _): (&str, usize)| {
        Some((name.to_owned(), compile(&module.program(name).ok()?, trusted)))
    };
    let programs: Vec<_> = module
        .functions()
        .into_iter()
        .filter(|(name, _)| !name.starts_with("main"))
        .filter_map(compile)
        .collect();
    let named: Vec<_> = programs.iter().map(|(name, program)| (name.clone(), program)).collect();
    fs::write(output, write_module(&named, Dialect::Shader, Style::STORED).bytes()).unwrap();
}

fn compile(program: &Program, trusted: &str) -> Program {
    use MathOp::*;
    let compiled = program.rewrite(|builder, _, value| {
        let (ty, def) = (value.ty, value.def.clone());
        let mut result = builder.push(value);
        let flushing = ty.format().filter(|&float| program.environment().of(float).flushes());
        let (Def::Inst(inst), Some(float)) = (def, flushing) else { return result };
        if !matches!(inst.op, Op::Math(FMin | FMax | MinNum | MaxNum | FClamp | NClamp)) {
            return result;
        }
        // Where the contract's operation gives the zero that an operand flushes to, this GPU's gives the operand.
        for &operand in &inst.args {
            let int = ty.as_int();
            let [bits, result_bits] =
                [operand, result].map(|value| builder.inst(Op::Bitcast, int, &[value]));
            let zero = builder.splat(int, 0);
            let tests = [
                (float.sign_bit(), result_bits),
                (float.infinity(), zero),
                (float.sign_bit() - 1, zero),
            ]
            .map(|(mask, expected)| {
                let operands = [bits, builder.splat(int, mask)];
                let operands = [builder.inst(Op::Int(IntOp::And), int, &operands), expected];
                builder.inst(Op::ICmp(IntPredicate::Eq), ty.as_bool(), &operands)
            });
            let is_subnormal = builder.inst(Op::Int(IntOp::Xor), ty.as_bool(), &tests[1..]);
            let leaks = builder.inst(Op::Int(IntOp::And), ty.as_bool(), &[tests[0], is_subnormal]);
            result = builder.inst(Op::Select, ty, &[leaks, operand, result]);
        }
        if inst.args.iter().all(|&operand| is_flushed(builder, operand, trusted)) {
            return result;
        }
        let negative_zero = builder.splat(ty, float.sign_bit());
        Strict { builder, dialect: Dialect::Shader }.math(FAdd, &[result, negative_zero])
    });
    compiled.unwrap()
}

fn is_flushed(builder: &Builder, id: ValueId, trusted: &str) -> bool {
    let value = builder.value(id);
    match &value.def {
        Def::Param(_) => trusted == "load",
        Def::Const(literal) => !literal
            .bits()
            .any(|bits| value.ty.format().is_some_and(|float| float.is_subnormal(bits))),
        Def::Inst(inst) => match inst.op {
            Op::Math(MathOp::FAdd | MathOp::FSub | MathOp::FMul) => {
                inst.flags.contains(Flags::PRECISE)
            }
            Op::Select => {
                trusted == "select"
                    || inst.args[1..].iter().all(|&arm| is_flushed(builder, arm, trusted))
            }
            Op::Phi => {
                trusted == "phi" || inst.args.iter().all(|&arm| is_flushed(builder, arm, trusted))
            }
            _ => false,
        },
    }
}
