//! A module as text that `spirv-as` turns back into it, one instruction a line. Types, constants and
//! arguments have names, as they do in `spirv-dis`.
//!
//! rspirv's own text lacks the modules that have `OpExecutionModeId`, and garbles halves and NaNs.

use std::panic::catch_unwind;

use canonball_ir::{Float, Program, Scalar};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rspirv::{
    binary::{Consumer, Disassemble, ParseAction, parse_bytes},
    dr::{Instruction, ModuleHeader, Operand},
    grammar::{GLSL_STD_450_INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE},
    spirv::{Op as Opcode, Word},
};

/// rspirv panics on some malformed modules, such as one with a string that runs past its end.
pub(super) fn disassemble(file: &[u8]) -> Option<String> {
    let write = || {
        let mut module = Disassembly::default();
        parse_bytes(file, &mut module).ok()?;
        let lines = module.instructions.iter().map(|instruction| module.line(instruction) + "\n");
        Some(module.header.clone() + &lines.collect::<String>())
    };
    catch_unwind(write).ok()?
}

#[derive(Default)]
struct Disassembly {
    header: String,
    instructions: Vec<Instruction>,
    /// The position of the instruction that defines each id.
    definitions: HashMap<Word, usize>,
    names: HashMap<Word, String>,
    taken: HashSet<String>,
    /// Of the function that is being read.
    arguments: usize,
}

impl Consumer for Disassembly {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        let (major, minor) = header.version();
        self.header = format!("; SPIR-V\n; Version: {major}.{minor}\n");
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        if let Some((id, name)) = self.name_from(&instruction)
            && !self.names.contains_key(&id)
        {
            let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            while name.chars().all(|c| c.is_ascii_digit()) || !self.taken.insert(name.clone()) {
                name += &format!("_{id}");
            }
            self.names.insert(id, name);
        }
        self.definitions.extend(instruction.result_id.map(|id| (id, self.instructions.len())));
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

impl Disassembly {
    fn definition(&self, id: Word) -> Option<&Instruction> {
        self.instructions.get(*self.definitions.get(&id)?)
    }

    fn name(&self, id: Word) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn name_from(&mut self, instruction: &Instruction) -> Option<(Word, String)> {
        use Operand::*;
        let name = match (instruction.class.opcode, &instruction.operands[..]) {
            (Opcode::Name, [IdRef(id), LiteralString(name)]) => return Some((*id, name.clone())),
            (Opcode::ExtInstImport, [LiteralString(set)]) => set.split('.').next()?.to_lowercase(),
            (Opcode::TypeVoid, _) => "void".into(),
            (Opcode::TypeBool, _) => "bool".into(),
            (Opcode::TypeFloat, [LiteralBit32(width)]) => Float::ieee_binary(*width)?.name().into(),
            (Opcode::TypeInt, [LiteralBit32(width), LiteralBit32(signedness)]) => {
                let name =
                    ["char", "short", "int", "long"].get((width / 8).checked_ilog2()? as usize)?;
                if *signedness == 0 { format!("u{name}") } else { (*name).into() }
            }
            (Opcode::TypeVector, [IdRef(lane), LiteralBit32(count)]) => {
                format!("v{count}{}", self.name(*lane))
            }
            (Opcode::ConstantTrue, _) => "true".into(),
            (Opcode::ConstantFalse, _) => "false".into(),
            (Opcode::Constant, _) => {
                let value = self.constant(instruction)?.replace('-', "n");
                format!("{}_{}", self.name(instruction.result_type?), value.trim_end_matches(".0"))
            }
            (Opcode::Function, _) => {
                self.arguments = 0;
                return None;
            }
            (Opcode::FunctionParameter, _) => {
                let ty = self.definition(instruction.result_type?)?;
                (ty.class.opcode != Opcode::TypePointer).then_some(())?;
                self.arguments += 1;
                Program::param_name(self.arguments - 1)
            }
            _ => return None,
        };
        Some((instruction.result_id?, name))
    }

    fn constant(&self, instruction: &Instruction) -> Option<String> {
        use Operand::*;
        let bits = match instruction.operands[..] {
            [LiteralBit32(bits)] => bits.into(),
            [LiteralBit64(bits)] => bits,
            _ => return None,
        };
        match self.definition(instruction.result_type?)?.operands[..] {
            [LiteralBit32(width)] => Some(float_literal(Float::ieee_binary(width)?, bits)),
            [LiteralBit32(width @ 1..=64), LiteralBit32(1)] => {
                Some(Scalar::Int(width as u8).signed(bits).to_string())
            }
            _ => Some(bits.to_string()),
        }
    }

    fn extended_name(&self, instruction: &Instruction, number: u32) -> Option<&'static str> {
        let set = self.definition(instruction.operands.first()?.id_ref_any()?)?;
        let table = match set.operands.first()? {
            Operand::LiteralString(name) if name == "GLSL.std.450" => {
                &GLSL_STD_450_INSTRUCTION_TABLE
            }
            Operand::LiteralString(name) if name == "OpenCL.std" => {
                &OPENCL_STD_100_INSTRUCTION_TABLE
            }
            _ => return None,
        };
        Some(table.iter().find(|known| u32::from(known.opcode) == number)?.opname)
    }

    fn line(&self, instruction: &Instruction) -> String {
        let Instruction { class, result_type, result_id, operands } = instruction;
        let is_constant = matches!(class.opcode, Opcode::Constant | Opcode::SpecConstant);
        let operand = |operand: &Operand| match operand {
            _ if let Some(id) = operand.id_ref_any() => format!("%{}", self.name(id)),
            _ if is_constant && let Some(value) = self.constant(instruction) => value,
            Operand::LiteralExtInstInteger(number)
                if let Some(name) = self.extended_name(instruction, *number) =>
            {
                name.to_owned()
            }
            _ => operand.disassemble(),
        };
        let result = result_id.map(|id| format!("%{} =", self.name(id)));
        let ty = result_type.map(|id| format!("%{}", self.name(id)));
        let head = result.into_iter().chain([format!("Op{}", class.opname)]).chain(ty);
        head.chain(operands.iter().map(operand)).join(" ")
    }
}

/// The assembler takes a subnormal, an infinity or a NaN only in hexadecimal.
fn float_literal(float: Float, bits: u64) -> String {
    let (magnitude, width) = (float.magnitude(bits), float.mantissa_width());
    let (exponent, shift) = match magnitude {
        _ if magnitude >= float.infinity() => (float.bias() + 1, 0),
        _ if float.is_subnormal(bits) => {
            let shift = width - magnitude.ilog2();
            (1 - float.bias() - shift as i32, shift)
        }
        _ => return float.decimal(bits),
    };
    let sign = if float.is_negative(bits) { "-" } else { "" };
    let fraction = format!(".{:016x}", magnitude << shift << (64 - width));
    format!("{sign}0x1{}p{exponent:+}", fraction.trim_end_matches('0').trim_end_matches('.'))
}
