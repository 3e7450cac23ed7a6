//! Writes kernels as OpenCL C, for a device that takes no SPIR-V. It is never read back, so each
//! statement means no more than its instruction does: flags are left out, and nothing contracts.
//!
//! Integers are unsigned. A boolean is an `int` that is 0 or 1, in each lane of a vector too.

use std::fmt::Write;

use canonball_ir::{
    Classes, Def, Flags, Float, Inst, IntOp, IntPredicate, Literal, MathOp, Op, Program, Relations,
    Resize, Scalar, SignOp, Terminator, ToIntOp, Type, ValueId,
};
use itertools::Itertools;

use crate::{Cells, KERNEL_NAME, Named, library};

pub fn expresses(program: &Program) -> bool {
    program.insts().all(|(id, inst)| inst.op == Op::Phi || expression(program, id, inst).is_some())
}

/// Each program, which must be one that this [`expresses`], and a kernel that runs them on [`Cells`].
pub fn write_module(programs: &[Named]) -> String {
    let mut text = "#pragma OPENCL FP_CONTRACT OFF\n".to_owned();
    for float in Float::ALL {
        let extension = match float {
            Float::Half => "fp16",
            Float::Double => "fp64",
            Float::Single | Float::BFloat => continue,
        };
        if programs.iter().any(|(_, program)| program.formats().contains(&float)) {
            text += &format!("#pragma OPENCL EXTENSION cl_khr_{extension} : enable\n");
        }
    }
    text.extend(programs.iter().map(|(name, program)| function(name, program)));
    text + &kernel(programs)
}

fn name_of(ty: Type) -> String {
    let lane = match ty.scalar {
        Scalar::Float(_) => ty.scalar.to_string(),
        Scalar::BOOL => "int".to_owned(),
        Scalar::Int(_) => format!("u{}", signed(ty.with_lanes(1))),
    };
    if ty.is_vector() { format!("{lane}{}", ty.lanes) } else { lane }
}

/// The signed integer type of the same shape.
fn signed(ty: Type) -> String {
    let lane = match ty.scalar.width() {
        8 => "char",
        16 => "short",
        64 => "long",
        _ => "int",
    };
    if ty.is_vector() { format!("{lane}{}", ty.lanes) } else { lane.to_owned() }
}

/// A lane with the low bits of the integer `bits`.
fn from_bits(scalar: Scalar, bits: &str) -> String {
    let lane = Type { scalar, lanes: 1 };
    let cut = format!("({}){bits}", name_of(lane.as_int()));
    if lane.is_float() { format!("as_{}({cut})", name_of(lane)) } else { cut }
}

fn gathered(ty: Type, mut lanes: impl Iterator<Item = String>) -> String {
    if ty.is_vector() { format!("({})({})", name_of(ty), lanes.join(", ")) } else { lanes.join("") }
}

fn lane_of(value: &str, ty: Type, lane: usize) -> String {
    if ty.is_vector() { format!("{value}.s{lane:x}") } else { value.to_owned() }
}

fn constant(literal: &Literal) -> String {
    let bits = literal.lanes.iter().map(|lane| format!("{:#x}", lane.bits().unwrap_or(0)));
    gathered(literal.ty, bits.map(|bits| from_bits(literal.ty.scalar, &bits)))
}

fn variable(id: ValueId) -> String {
    format!("v{}", id.index())
}

fn function(name: &str, program: &Program) -> String {
    let declared = |id: ValueId| format!("{} {}", name_of(program.type_of(id)), variable(id));
    let params =
        program.values().take(program.params().len()).map(|(id, _)| declared(id)).join(", ");
    let params = if params.is_empty() { "void" } else { &params };
    let mut text = format!("\n{} {name}({params}) {{\n", name_of(program.result_type()));
    let mut line = |line: String| writeln!(text, "    {line};").expect("a string takes any text");
    for (id, value) in program.values() {
        match &value.def {
            Def::Param(_) => {}
            Def::Const(literal) => line(format!("{} = {}", declared(id), constant(literal))),
            Def::Inst(inst) => {
                line(declared(id));
                second_result(program, inst)
                    .into_iter()
                    .for_each(|ty| line(format!("{ty} w{}", id.index())));
            }
        }
    }
    for (block, terminator) in program.blocks() {
        if block.index() > 0 {
            line(format!("b{}:", block.index()));
        }
        for (id, inst) in
            program.insts().filter(|(_, inst)| inst.block == block && inst.op != Op::Phi)
        {
            let value = expression(program, id, inst).expect("OpenCL C expresses it");
            line(format!("{} = {value}", variable(id)));
        }
        // No path passes a block twice, so a phi can be assigned ahead of the branch.
        for (phi, operand) in program.phi_operands_from(block) {
            line(format!("{} = {}", variable(phi), variable(operand)));
        }
        line(match terminator {
            Terminator::Return(value) => format!("return {}", variable(value)),
            Terminator::Jump(target) => format!("goto b{}", target.index()),
            Terminator::Branch { condition, then, otherwise } => {
                format!(
                    "if ({}) goto b{}; else goto b{}",
                    variable(condition),
                    then.index(),
                    otherwise.index()
                )
            }
            Terminator::Unreachable => {
                format!("return {}", constant(&Literal::splat(program.result_type(), 0)))
            }
        });
    }
    text + "}\n"
}

/// The type of what a built-in gives through a pointer, if it does.
fn second_result(program: &Program, inst: &Inst) -> Option<String> {
    let from = program.type_of(inst.args[0]);
    match library::opencl_name(inst.op)? {
        "fract" => Some(name_of(from)),
        "frexp" | "remquo" => Some(name_of(from.as_bool())),
        _ => None,
    }
}

fn expression(program: &Program, id: ValueId, inst: &Inst) -> Option<String> {
    use MathOp::*;
    let (ty, from) = (program.type_of(id), program.type_of(inst.args[0]));
    let args = inst.args.iter().map(|&arg| variable(arg)).collect_vec();
    let (to, x, y) = (name_of(ty), &args[0], &args[args.len() - 1]);
    let as_signed = |value: &String| format!("as_{}({value})", signed(from));
    // A test gives 1 for a scalar, and for a lane all the bits of its operand's width.
    let truth = |test: String| format!("convert_{to}({test}) & 1");
    let rounding =
        inst.flags.rounding().map_or("", |mode| ["_rte", "_rtz", "_rtp", "_rtn"][mode as usize]);
    let saturation = if inst.flags.contains(Flags::SAT) { "_sat" } else { "" };
    let moved = |lane| {
        let (arg, lane) = inst.op.lane_source(lane, from.lane_count()).unwrap_or((0, 0));
        lane_of(&args[arg], program.type_of(inst.args[arg]), lane)
    };
    Some(match inst.op {
        Op::Math(FAdd) => format!("{x} + {y}"),
        Op::Math(FSub) => format!("{x} - {y}"),
        Op::Math(FMul) => format!("{x} * {y}"),
        Op::Math(FDiv) => format!("{x} / {y}"),
        Op::Sign(SignOp::FNeg) => format!("-{x}"),
        Op::Math(FpExt | FpTrunc | UiToFp) | Op::Resize(Resize::ZExt | Resize::Trunc) => {
            format!("convert_{to}{rounding}({x})")
        }
        Op::Math(SiToFp) | Op::Resize(Resize::SExt) => {
            format!("convert_{to}{rounding}({})", as_signed(x))
        }
        Op::ToInt(ToIntOp::FpToUi) => format!("convert_{to}{saturation}{rounding}({x})"),
        Op::ToInt(ToIntOp::FpToSi) => {
            format!("as_{to}(convert_{}{saturation}{rounding}({x}))", signed(ty))
        }
        Op::ToInt(ToIntOp::FrexpExponent | ToIntOp::RemQuo) => {
            let (name, id) = (library::opencl_name(inst.op)?, id.index());
            format!("({name}({}, &w{id}), as_{to}(w{id}))", args.join(", "))
        }
        Op::Math(Ldexp | PowI) => {
            format!("{}({x}, as_{}({y}))", library::opencl_name(inst.op)?, name_of(ty.as_bool()))
        }
        Op::Math(_) | Op::Sign(_) | Op::Formula(_) => {
            let name = library::opencl_c_name(inst.op)?;
            let pointer = second_result(program, inst).map(|_| format!("&w{}", id.index()));
            format!("{name}({})", args.iter().chain(&pointer).join(", "))
        }
        Op::FCmp(relations) => {
            let (is_negated, test) = match relations.contains(Relations::UNORDERED) {
                true => ("!", !relations),
                false => ("", relations),
            };
            let name = [
                "isequal",
                "isgreater",
                "isgreaterequal",
                "isless",
                "islessequal",
                "islessgreater",
                "isordered",
            ];
            truth(format!(
                "{is_negated}{}({x}, {y})",
                name[usize::from(test.bits()).checked_sub(1)?]
            ))
        }
        Op::IsFpClass(Classes::NAN) => truth(format!("isnan({x})")),
        Op::IsFpClass(Classes::INFINITY) => truth(format!("isinf({x})")),
        Op::IsFpClass(Classes::FINITE) => truth(format!("isfinite({x})")),
        Op::IsFpClass(Classes::NORMAL) => truth(format!("isnormal({x})")),
        Op::ICmp(predicate) => {
            use IntPredicate::*;
            let operator = match predicate {
                Eq => "==",
                Ne => "!=",
                Ugt | Sgt => ">",
                Uge | Sge => ">=",
                Ult | Slt => "<",
                Ule | Sle => "<=",
            };
            truth(match predicate {
                Sgt | Sge | Slt | Sle => format!("{} {operator} {}", as_signed(x), as_signed(y)),
                _ => format!("{x} {operator} {y}"),
            })
        }
        Op::Int(op) => {
            // C widens a narrow scalar to `int`, whose product could overflow.
            let wide = if ty.is_vector() || ty.width() > 16 { "" } else { "(uint)" };
            let unsigned = |operator| format!("{wide}{x} {operator} {y}");
            let with_sign =
                |operator| format!("convert_{to}({} {operator} {})", as_signed(x), as_signed(y));
            let call =
                |name| format!("convert_{to}({name}({}))", args.iter().map(as_signed).join(", "));
            match op {
                IntOp::Add => unsigned("+"),
                IntOp::Sub => unsigned("-"),
                IntOp::Mul => unsigned("*"),
                IntOp::UDiv => unsigned("/"),
                IntOp::URem => unsigned("%"),
                IntOp::And => unsigned("&"),
                IntOp::Or => unsigned("|"),
                IntOp::Xor => unsigned("^"),
                IntOp::Shl => unsigned("<<"),
                IntOp::LShr => unsigned(">>"),
                IntOp::AShr => with_sign(">>"),
                IntOp::SDiv => with_sign("/"),
                IntOp::SRem => with_sign("%"),
                IntOp::UMin => format!("min({x}, {y})"),
                IntOp::UMax => format!("max({x}, {y})"),
                IntOp::SMin => call("min"),
                IntOp::SMax => call("max"),
                IntOp::Abs => call("abs"),
                _ => return None,
            }
        }
        Op::Bitcast => format!("as_{to}({x})"),
        Op::Select if from.is_vector() => {
            format!("select({y}, {}, -convert_{}({x}))", args[1], signed(ty))
        }
        Op::Select => format!("{x} ? {} : {y}", args[1]),
        Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
            gathered(ty, (0..ty.lane_count()).map(moved))
        }
        // No input that fails it is run.
        Op::Within => x.clone(),
        Op::IsFpClass(_) | Op::Phi | Op::Freeze | Op::Assume => return None,
    })
}

fn kernel(programs: &[Named]) -> String {
    let cells = Cells::of(programs.iter().map(|(_, program)| *program));
    let mut text = format!(
        "\nkernel void {KERNEL_NAME}(global ulong *cells) {{\n    global ulong *row = cells + get_global_id(0) * {};\n",
        cells.per_row()
    );
    for (index, (name, program)) in programs.iter().enumerate() {
        let (mut arguments, ty) = (cells.arguments(), program.result_type());
        let argument = |ty: Type| {
            let lanes = arguments.by_ref().take(ty.lane_count());
            gathered(ty, lanes.map(|cell| from_bits(ty.scalar, &format!("row[{cell}]"))))
        };
        let (selector, arguments) =
            (Cells::selector(index, ty.scalar), program.param_types().map(argument).join(", "));
        text += &format!(
            "    if (row[0] == {selector}) {{\n        {} result = {name}({arguments});\n",
            name_of(ty)
        );
        for (lane, cell) in cells.result().take(ty.lane_count()).enumerate() {
            let bits = name_of(ty.with_lanes(1).as_int());
            text += &format!("        row[{cell}] = as_{bits}({});\n", lane_of("result", ty, lane));
        }
        text += "        return;\n    }\n";
    }
    text + "}\n"
}
