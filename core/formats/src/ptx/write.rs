//! Writes programs as device functions, with a register for each lane of each value.

use std::fmt::Write;

use canonball_ir::{
    BlockId, Controls, Def, Flags, Float, Inst, IntOp, Op, Program, Promise, Scalar, SignOp,
    Terminator, ToIntOp, Type, ValueId,
};
use itertools::Itertools;

use super::{
    kernel::kernel_for,
    parameter::in_memory,
    spelling::{bits_name, is_16_bit_float, opcode, type_name},
};
use crate::{Named, language::LlvmInstruction};

/// Each instruction says whether it flushes, so any denormal mode will do.
pub(super) fn expresses(program: &Program) -> bool {
    let has_value = |(id, value): (ValueId, &canonball_ir::Value)| {
        matches!(value.ty.scalar.width(), 1 | 16 | 32 | 64)
            && match &value.def {
                Def::Param(promise) => *promise == Promise::NONE,
                Def::Const(literal) => literal.is_defined(),
                Def::Inst(inst) => lane_opcode(program, id, inst).is_some(),
            }
    };
    Float::IEEE.into_iter().all(|float| program.environment().controls(float) == Controls::NONE)
        && !program.formats().contains(&Float::BFloat)
        && program.interface().is_none()
        && program.result_promise() == Promise::NONE
        && program.values().all(has_value)
}

/// The strictest modifiers with which one instruction for each lane does what `instruction` does.
pub(super) fn translate(instruction: LlvmInstruction) -> Option<Flags> {
    let LlvmInstruction { op, flags, ends: [from, _], result: to, flushes } = instruction;
    let only_moves =
        matches!(op, Op::Phi | Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_));
    let exists = |&flags: &Flags| {
        only_moves && flags.is_empty() || opcode(op, flags, from.scalar, to.scalar).is_some()
    };
    if flags.contains(Flags::NVVM) {
        return Some(flags - Flags::NVVM - Flags::FAST_MATH).filter(exists);
    }
    let has_single = [from, to].iter().any(|ty| ty.format() == Some(Float::Single));
    let flush = Flags::FTZ.when(flushes && has_single && !matches!(op, Op::Sign(_)));
    let truncates = matches!(op, Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi));
    let rounding = if truncates { Flags::RZ } else { Flags::RN };
    let choices = [rounding | flush, rounding, flush, Flags::empty()];
    choices.into_iter().map(|own| own | instruction.required_flags()).find(exists)
}

fn lane_opcode(program: &Program, id: ValueId, inst: &Inst) -> Option<String> {
    let (from, to) = (program.type_of(inst.args[0]).scalar, program.type_of(id).scalar);
    match inst.op {
        Op::Phi | Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
            inst.flags.is_empty().then(|| format!("mov.{}", bits_name(to)))
        }
        // The amount is a word whatever is shifted, so only a constant can be passed as it is.
        Op::Int(IntOp::Shl | IntOp::LShr | IntOp::AShr) => match &program.value(inst.args[1]).def {
            Def::Const(amount) if amount.bits().all(|places| places < to.width().into()) => {
                opcode(inst.op, inst.flags, from, to)
            }
            _ => None,
        },
        _ => opcode(inst.op, inst.flags, from, to),
    }
}

pub(crate) fn write_module(programs: &[Named]) -> String {
    let mut writer = Writer { text: String::new() };
    programs.iter().for_each(|(name, program)| writer.function(name, program));
    // PTX ISA 9.7.3.11 and 9.7.4.7: only these need a newer card than the first with half.
    let needs_ampere = |line: &str| {
        ["\tmin.", "\tmax."].iter().any(|start| line.starts_with(start))
            && [".NaN", ".f16"].iter().any(|modifier| line.contains(modifier))
    };
    let target = if writer.text.lines().any(needs_ampere) { 80 } else { 53 };
    let module = format!(".version 7.0\n.target sm_{target}\n.address_size 64\n{}", writer.text);
    let kernel = kernel_for(&module, programs).expect("each function has just been written");
    module + &kernel
}

/// A scalar is passed in at least a word, and the rest as bytes, as `llc` does.
fn parameter(name: &str, ty: Type) -> String {
    let bytes = (in_memory(ty).width() / 8).next_power_of_two();
    match ty.scalar {
        _ if ty.is_vector() || is_16_bit_float(ty.scalar) => {
            format!(".param .align {bytes} .b8 {name}[{bytes}]")
        }
        Scalar::Int(width) => format!(".param .b{} {name}", width.max(32)),
        float @ Scalar::Float(_) => format!(".param .{} {name}", type_name(float, 'b')),
    }
}

/// The modifier for one lane in memory, and its offset.
fn lane_in_memory(ty: Type, lane: usize) -> (String, usize) {
    let scalar = in_memory(ty).scalar;
    let name = if scalar.width() > 16 { type_name(scalar, 'u') } else { bits_name(scalar) };
    (name, lane * scalar.width() as usize / 8)
}

fn register(program: &Program, id: ValueId, lane: usize) -> String {
    format!("%v{}_{}", id.index(), lane % program.type_of(id).lane_count())
}

struct Writer {
    text: String,
}

impl Writer {
    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "\t{line};").expect("a string takes any text");
    }

    fn function(&mut self, name: &str, program: &Program) {
        let params =
            program.param_types().enumerate().map(|(n, ty)| parameter(&format!("a{n}"), ty));
        self.text += &format!(
            "\n.func ({}) {name}({})\n{{\n",
            parameter("result", program.result_type()),
            params.format(", ")
        );
        self.line(".reg .u16 %byte");
        for (id, value) in program.values() {
            let lanes = (0..value.ty.lane_count()).map(|lane| register(program, id, lane));
            self.line(format_args!(
                ".reg .{} {}",
                type_name(value.ty.scalar, 'u'),
                lanes.format(", ")
            ));
        }
        for (id, value) in program.values() {
            (0..value.ty.lane_count()).for_each(|lane| self.leaf(program, id, lane));
        }
        let mut insts = program.insts().peekable();
        for (block, terminator) in program.blocks() {
            if block != BlockId::ENTRY {
                self.text += &format!("$b{}:\n", block.index());
            }
            while let Some((id, inst)) = insts.next_if(|(_, inst)| inst.block == block) {
                (0..program.type_of(id).lane_count())
                    .for_each(|lane| self.instruction(program, id, inst, lane));
            }
            self.exit(program, block, terminator);
        }
        self.text += "}\n";
    }

    /// Fills the register of an argument or a constant.
    fn leaf(&mut self, program: &Program, id: ValueId, lane: usize) {
        let (target, ty) = (register(program, id, lane), program.type_of(id));
        let (kind, offset) = lane_in_memory(ty, lane);
        match &program.value(id).def {
            Def::Param(_) if ty.scalar == Scalar::BOOL => {
                self.line(format_args!("ld.param.u8 %byte, [a{}+{offset}]", id.index()));
                self.line(format_args!("setp.ne.u16 {target}, %byte, 0"));
            }
            Def::Param(_) => {
                self.line(format_args!("ld.param.{kind} {target}, [a{}+{offset}]", id.index()))
            }
            Def::Const(literal) => {
                let bits = literal.lanes[lane].bits().unwrap_or(0);
                self.line(format_args!("mov.{} {target}, {bits:#x}", bits_name(ty.scalar)));
            }
            Def::Inst(_) => {}
        }
    }

    fn instruction(&mut self, program: &Program, id: ValueId, inst: &Inst, lane: usize) {
        let mut operands = inst.args.iter().map(|&arg| register(program, arg, lane)).collect_vec();
        match inst.op {
            Op::Phi => return,
            Op::Select => operands.rotate_left(1),
            Op::Sign(SignOp::CopySign) => operands.reverse(),
            Op::Int(IntOp::Shl | IntOp::LShr | IntOp::AShr) => {
                if let Def::Const(amount) = &program.value(inst.args[1]).def {
                    operands[1] = amount.lanes[lane].bits().unwrap_or(0).to_string();
                }
            }
            Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
                let (arg, lane) = inst
                    .op
                    .lane_source(lane, program.type_of(inst.args[0]).lane_count())
                    .unwrap_or((0, 0));
                operands = vec![register(program, inst.args[arg], lane)];
            }
            _ => {}
        }
        let opcode = lane_opcode(program, id, inst).expect("PTX expresses it");
        self.line(format_args!(
            "{opcode} {}, {}",
            register(program, id, lane),
            operands.join(", ")
        ));
    }

    fn exit(&mut self, program: &Program, block: BlockId, terminator: Terminator) {
        // No path passes a block twice, so a phi's register can be filled ahead of the branch.
        for (phi, operand) in program.phi_operands_from(block) {
            let ty = program.type_of(phi);
            for lane in 0..ty.lane_count() {
                let [target, source] = [phi, operand].map(|id| register(program, id, lane));
                self.line(format_args!("mov.{} {target}, {source}", bits_name(ty.scalar)));
            }
        }
        match terminator {
            Terminator::Return(value) => {
                let ty = program.result_type();
                for lane in 0..ty.lane_count() {
                    let (mut source, (kind, offset)) =
                        (register(program, value, lane), lane_in_memory(ty, lane));
                    if ty.scalar == Scalar::BOOL {
                        self.line(format_args!("selp.u16 %byte, 1, 0, {source}"));
                        source = "%byte".to_owned();
                    }
                    self.line(format_args!("st.param.{kind} [result+{offset}], {source}"));
                }
                self.line("ret");
            }
            Terminator::Jump(target) => self.line(format_args!("bra $b{}", target.index())),
            Terminator::Branch { condition, then, otherwise } => {
                self.line(format_args!(
                    "@{} bra $b{}",
                    register(program, condition, 0),
                    then.index()
                ));
                self.line(format_args!("bra $b{}", otherwise.index()));
            }
            Terminator::Unreachable => self.line("trap"),
        }
    }
}
