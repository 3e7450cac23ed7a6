//! Writes programs as functions of a kernel or shader module.

use canonball_ir::{
    Controls, Def, Dialect, Environment, Flags, Float, Inst, IntOp, Lane, MathOp, Op, Program,
    Promise, Scalar, SignOp, Terminator, ToIntOp, Type, ValueId,
};
use itertools::Itertools;
use rspirv::spirv::{
    Capability, Decoration, FunctionControl, GlslStd450Op, LinkageType, Op as Opcode,
    OpenclStd100Op, StorageClass, Word,
};

use super::{
    assembler::{Assembler, Section},
    binary::string_words,
    entry,
    modes::{MARKS, execution_modes, fast_math_bits},
    opcodes::{self, Spelled},
};
use crate::{Named, language::LlvmInstruction};

pub(super) fn has_modes(environment: Environment, dialect: Dialect) -> bool {
    let can_declare = |float| {
        let controls = environment.controls(float);
        execution_modes(environment.of(float), controls).is_some()
            && (dialect != Dialect::Kernel || controls == Controls::NONE)
            && !(controls.preserves_specials && environment.has_default_flags())
            && !controls.default_flags.is_some_and(|flags| flags.contains(Flags::AFN))
    };
    !environment.is_unlinked && Float::IEEE.into_iter().all(can_declare)
}

pub(super) fn has_operations(program: &Program, dialect: Dialect) -> bool {
    let (environment, is_kernel) = (program.environment(), dialect == Dialect::Kernel);
    let has_value = |(id, value): (ValueId, &canonball_ir::Value)| {
        let has_type = matches!(value.ty.scalar.width(), 1 | 8 | 16 | 32 | 64)
            && value.ty.format() != Some(Float::BFloat)
            && (value.ty.lanes <= 4 || is_kernel && matches!(value.ty.lanes, 8 | 16));
        has_type
            && match &value.def {
                Def::Param(promise) => *promise == Promise::NONE,
                Def::Const(literal) => !literal.lanes.contains(&Lane::Poison),
                Def::Inst(inst) => {
                    spell(program, id, inst, dialect).is_some()
                        && decorations(inst.op, inst.flags, environment, dialect)
                            .contains(inst.flags)
                        && inst.flags.intersects(Flags::FAST_MATH)
                            <= (is_kernel || inst.flags.contains(Flags::EXPLICIT))
                }
            }
    };
    // A shader's branches must nest, which a single one does.
    let branches =
        program.blocks().filter(|(_, end)| matches!(end, Terminator::Branch { .. })).count();
    (is_kernel || branches <= 1)
        && program.interface().is_none()
        && program.result_promise() == Promise::NONE
        && program.values().all(has_value)
}

/// The strictest decorations with which one instruction does what `instruction` does, in a module
/// without FPFastMathDefault.
pub(super) fn translate(instruction: LlvmInstruction, dialect: Dialect) -> Option<Flags> {
    let (LlvmInstruction { op, ends, result, .. }, kept) =
        (instruction, instruction.required_flags());
    let choices: &[Flags] = match dialect {
        Dialect::Shader => &[kept | Flags::PRECISE.when(op.row().computes_on_floats), kept],
        _ if op == Op::Math(MathOp::FRem) => &[Flags::OPENCL],
        _ => &[kept],
    };
    choices.iter().copied().find(|&flags| {
        opcodes::spell(op, flags, ends, result, dialect).is_some()
            && decorations(op, flags, Environment::IEEE, dialect).contains(flags)
    })
}

fn spell(program: &Program, id: ValueId, inst: &Inst, dialect: Dialect) -> Option<Spelled> {
    let ends = [0, inst.args.len() - 1].map(|at| program.type_of(inst.args[at]));
    opcodes::spell(inst.op, inst.flags, ends, program.type_of(id), dialect)
}

/// The flags that the instruction can be decorated with.
fn decorations(op: Op, flags: Flags, environment: Environment, dialect: Dialect) -> Flags {
    use MathOp::*;
    let is_exact_remainder = op == Op::Math(FRem) && flags.contains(Flags::OPENCL);
    match (op, dialect) {
        (Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl), _) => Flags::NSW | Flags::NUW,
        (_, Dialect::Kernel) if is_exact_remainder => Flags::OPENCL,
        (Op::Math(FAdd | FSub | FMul | FDiv | FRem | FMod), Dialect::Kernel) => {
            Flags::VALUE | Flags::ARCP
        }
        (Op::Math(FpTrunc | SiToFp | UiToFp), Dialect::Kernel) => Flags::ROUNDING,
        (Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi), Dialect::Kernel) => {
            Flags::ROUNDING | Flags::SAT
        }
        (
            Op::Math(_)
            | Op::Formula(_)
            | Op::Sign(SignOp::FNeg | SignOp::FAbs)
            | Op::ToInt(_)
            | Op::FCmp(_)
            | Op::IsFpClass(_)
            | Op::Select,
            Dialect::Shader,
        ) => {
            let may_be_precise =
                !flags.contains(Flags::EXPLICIT) && !environment.has_default_flags();
            if may_be_precise {
                Flags::PRECISE
            } else {
                Flags::EXPLICIT | (Flags::FAST_MATH - Flags::AFN)
            }
        }
        _ => Flags::empty(),
    }
}

/// For each environment among the programs there is an entry point that runs those with it.
pub(crate) fn write_module(programs: &[Named], dialect: Dialect) -> Vec<u8> {
    let mut assembler = Assembler::new(dialect);
    let functions = (programs.iter())
        .map(|(name, program)| {
            FunctionWriter { assembler: &mut assembler, program, ids: Vec::new() }.write(name)
        })
        .collect_vec();
    let programs = programs.iter().map(|(_, program)| *program).collect_vec();
    entry::write_all(&mut assembler, &programs, &functions, &entry::Needs::default());
    assembler.finish()
}

/// Gives its id, and the ids of the types of its result and its arguments.
pub(super) fn start_function(
    assembler: &mut Assembler,
    name: &str,
    program: &Program,
) -> (Word, Vec<Word>) {
    let signature = program.signature().map(|ty| assembler.ty(ty)).collect_vec();
    let ty = assembler.declare(Opcode::TypeFunction, None, &signature);
    let control = FunctionControl::DONT_INLINE.bits();
    let function = assembler.result(Opcode::Function, signature[0], &[control, ty]);
    assembler.emit(Section::Names, Opcode::Name, &[&[function], &string_words(name)]);
    // Exported, so that it is still there after an optimizer has inlined it.
    if assembler.dialect == Dialect::Kernel {
        assembler.require(Capability::Linkage);
        let linkage = [string_words(name), vec![LinkageType::Export as Word]].concat();
        assembler.decorate(function, Decoration::LinkageAttributes, &linkage);
    }
    (function, signature)
}

struct FunctionWriter<'w> {
    assembler: &'w mut Assembler,
    program: &'w Program,
    ids: Vec<Word>,
}

impl FunctionWriter<'_> {
    fn write(mut self, name: &str) -> Word {
        let (program, assembler) = (self.program, &mut *self.assembler);
        let (function, signature) = start_function(assembler, name, program);
        self.ids = (program.values())
            .map(|(id, value)| match &value.def {
                Def::Param(_) => {
                    assembler.result(Opcode::FunctionParameter, signature[id.index() + 1], &[])
                }
                Def::Const(literal) => assembler.constant(literal),
                Def::Inst(_) => assembler.id(),
            })
            .collect();
        self.blocks();
        self.assembler.code(Opcode::FunctionEnd, &[]);
        function
    }

    fn blocks(&mut self) {
        let program = self.program;
        let labels = (0..=program.blocks().len()).map(|_| self.assembler.id()).collect_vec();
        // Where the arms never meet, they merge in a further block that nothing reaches.
        let join = program.blocks().position(|(block, _)| program.predecessors(block).count() > 1);
        let (merge, mut is_structured) = (labels[join.unwrap_or(labels.len() - 1)], false);
        let mut variables = Vec::new();
        let mut insts = program.insts().peekable();
        for (block, terminator) in program.blocks() {
            self.assembler.code(Opcode::Label, &[labels[block.index()]]);
            if block.index() == 0 {
                variables = program.values().map(|(id, _)| self.second_result(id)).collect();
            }
            while let Some((id, inst)) = insts.next_if(|(_, inst)| inst.block == block) {
                self.instruction(id, inst, &labels, variables[id.index()]);
            }
            match terminator {
                Terminator::Return(value) => {
                    self.assembler.code(Opcode::ReturnValue, &[self.ids[value.index()]])
                }
                Terminator::Jump(target) => {
                    self.assembler.code(Opcode::Branch, &[labels[target.index()]])
                }
                Terminator::Branch { condition, then, otherwise } => {
                    is_structured = self.assembler.dialect == Dialect::Shader;
                    if is_structured {
                        self.assembler.code(Opcode::SelectionMerge, &[merge, 0]);
                    }
                    let operands = [
                        self.ids[condition.index()],
                        labels[then.index()],
                        labels[otherwise.index()],
                    ];
                    self.assembler.code(Opcode::BranchConditional, &operands);
                }
                Terminator::Unreachable => self.assembler.code(Opcode::Unreachable, &[]),
            }
        }
        if is_structured && join.is_none() {
            self.assembler.code(Opcode::Label, &[merge]);
            self.assembler.code(Opcode::Unreachable, &[]);
        }
    }

    /// The variable through which an OpenCL function gives its second result, if it has one.
    fn second_result(&mut self, id: ValueId) -> Option<Word> {
        use OpenclStd100Op::{fract, frexp, remquo};
        let inst = self.program.inst(id)?;
        let from = self.program.type_of(inst.args[0]);
        let ty = match spell(self.program, id, inst, self.assembler.dialect)? {
            Spelled::OpenCl(fract) => from,
            Spelled::OpenCl(frexp | remquo) => from.with_scalar(Scalar::Int(32)),
            _ => return None,
        };
        let ty = self.assembler.ty(ty);
        Some(self.assembler.variable(StorageClass::Function, ty))
    }

    fn instruction(&mut self, id: ValueId, inst: &Inst, labels: &[Word], variable: Option<Word>) {
        let (program, assembler) = (self.program, &mut *self.assembler);
        let (result, ty, from) =
            (self.ids[id.index()], program.type_of(id), program.type_of(inst.args[0]));
        let mut operands =
            inst.args.iter().map(|arg| self.ids[arg.index()]).chain(variable).collect_vec();
        match inst.op {
            Op::Phi => {
                let from = program.predecessors(inst.block).map(|block| labels[block.index()]);
                operands = operands.into_iter().interleave(from).collect();
            }
            Op::ExtractLane(lane) => operands.push(lane.into()),
            Op::InsertLane(lane) => operands = vec![operands[1], operands[0], lane.into()],
            Op::Shuffle(mask) => operands.extend(
                mask[..ty.lane_count()].iter().map(|lane| lane.map_or(Word::MAX, Word::from)),
            ),
            _ => {}
        }

        let spelled =
            spell(program, id, inst, assembler.dialect).expect("the dialect expresses it");
        let (set, own_type) = (assembler.instruction_set, assembler.ty(ty));
        let (opcode, prefix) = match spelled {
            Spelled::Core(opcode) => (opcode, vec![]),
            Spelled::Glsl(known) => (Opcode::ExtInst, vec![set, known as Word]),
            Spelled::OpenCl(known) => (Opcode::ExtInst, vec![set, known as Word]),
        };
        let operands = [prefix, operands].concat();
        let decorated = match (spelled, variable) {
            (Spelled::Glsl(GlslStd450Op::FrexpStruct), _) => {
                let fields =
                    [from, from.with_scalar(Scalar::Int(32))].map(|ty: Type| assembler.ty(ty));
                let record = assembler.declare(Opcode::TypeStruct, None, &fields);
                let pair = assembler.result(opcode, record, &operands);
                assembler.code(
                    Opcode::CompositeExtract,
                    &[own_type, result, pair, (!ty.is_float()).into()],
                );
                pair
            }
            (_, Some(variable)) if !ty.is_float() => {
                let float = assembler.ty(from);
                let call = assembler.result(opcode, float, &operands);
                assembler.code(Opcode::Load, &[own_type, result, variable]);
                call
            }
            _ => {
                assembler.emit(Section::Functions, opcode, &[&[own_type, result], &operands]);
                result
            }
        };
        decorate(assembler, decorated, inst.flags);
    }
}

fn decorate(assembler: &mut Assembler, id: Word, flags: Flags) {
    for (decoration, _) in MARKS.into_iter().filter(|mark| flags.contains(mark.1)) {
        assembler.decorate(id, decoration, &[]);
    }
    if let Some(rounding) = flags.rounding() {
        assembler.decorate(id, Decoration::FPRoundingMode, &[rounding as Word]);
    }
    if flags.intersects(Flags::FAST_MATH | Flags::EXPLICIT) {
        assembler.decorate(id, Decoration::FPFastMathMode, &[fast_math_bits(flags)]);
    }
    if flags.contains(Flags::EXPLICIT) {
        assembler.require(Capability::FloatControls2);
    }
}
