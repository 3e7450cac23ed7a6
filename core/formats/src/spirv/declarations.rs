//! The declarations that a reader needs beside a function, to know what it means.

use foldhash::HashSet;
use rspirv::spirv::{Decoration, ExecutionMode, Op as Opcode, Word};

use super::{Module, binary::Instruction};

impl Module {
    /// The numbers of the extensions, modes, decorations and constants that bear on the `function`.
    pub(super) fn bearing_on(&self, function: Word) -> Vec<usize> {
        use Opcode::*;
        let instruction = |at| self.binary.instruction(at);
        let reached = self.reached_by([function]);
        let code = reached.iter().flat_map(|id| self.functions[id].instructions.clone());
        // Another literal that equals some constant's id costs only a needless line.
        let mut used: HashSet<Word> = (code.map(instruction))
            .filter(|own| own.opcode != Some(Function))
            .flat_map(|own| {
                let literals = if own.opcode == Some(ExtInst) { 2 } else { 0 };
                own.operands.iter().copied().skip(literals).chain([own.id])
            })
            .collect();
        let is_caller = |entry: &&Word| self.reached_by([**entry]).contains(&function);
        let callers: Vec<_> = self.entry_points.iter().filter(is_caller).collect();

        // Backwards, since a constant is made of earlier ones.
        let bears = |&at: &usize| {
            let Instruction { opcode, id, operands, .. } = instruction(at);
            match (opcode, operands) {
                (Some(Extension), _) => true,
                (Some(Opcode::ExecutionMode | ExecutionModeId), [entry, mode, ..]) => {
                    callers.contains(&entry) && is_about_floats(*mode)
                }
                (Some(Decorate), [id, kind, ..]) => used.contains(id) && is_about_arithmetic(*kind),
                (Some(ConstantComposite), _) if used.contains(&id) => {
                    used.extend(operands);
                    true
                }
                (Some(Constant | ConstantNull), _) => used.contains(&id),
                _ => false,
            }
        };
        let mut all: Vec<_> = (0..self.binary.starts.len()).rev().filter(bears).collect();
        all.reverse();
        all
    }
}

fn is_about_floats(mode: Word) -> bool {
    use ExecutionMode::*;
    matches!(
        ExecutionMode::from_u32(mode),
        Some(DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | FPFastMathDefault)
            | Some(RoundingModeRTE | RoundingModeRTZ | ContractionOff)
    )
}

fn is_about_arithmetic(decoration: Word) -> bool {
    use Decoration::*;
    matches!(
        Decoration::from_u32(decoration),
        Some(NoContraction | FPFastMathMode | FPRoundingMode | SaturatedConversion)
            | Some(NoSignedWrap | NoUnsignedWrap | RelaxedPrecision)
    )
}
