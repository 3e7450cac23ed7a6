//! A user's functions, instruction for instruction, in a module whose entry point runs them on many inputs.
//!
//! The module's own entry points go, and its buffers and built-ins become variables of each invocation,
//! which a [caller](super::caller) fills.

use canonball_ir::{Dialect, Type};
use foldhash::HashSet;
use itertools::Itertools;
use rspirv::spirv::{Decoration, Op as Opcode, StorageClass, Word};

use super::{
    Module,
    assembler::{Assembler, FLOAT_CONTROLS2, Section},
    binary::{Instruction, string},
    caller,
    entry::{self, Needs},
    types::Shape,
};
use crate::{Named, caller_name};

impl Module {
    /// Each of the `functions` has been lifted, and has no obstacle.
    pub(crate) fn with_entry_point(&self, functions: &[Named]) -> Vec<u8> {
        let ids = functions.iter().map(|(name, _)| self.by_name[name]).collect_vec();
        let kept = self.reached_by(ids.iter().copied());
        let mut needs = Needs {
            variables: self.variables_in(&kept),
            contraction: ids
                .iter()
                .all(|&id| self.modes_of(id).is_ok_and(|modes| modes.contraction)),
        };
        let mut assembler = self.part(&kept, &needs.variables);
        let call = |(index, callee): (usize, &Named)| {
            caller::write(&mut assembler, self, callee, &caller_name(index), &mut needs.variables)
        };
        let callers = functions.iter().enumerate().map(call).collect_vec();
        let programs = functions.iter().map(|(_, program)| *program).collect_vec();
        entry::write_all(&mut assembler, &programs, &callers, &needs);
        assembler.finish()
    }

    pub(super) fn reached_by(&self, functions: impl IntoIterator<Item = Word>) -> HashSet<Word> {
        let (mut pending, mut reached) = (Vec::from_iter(functions), HashSet::default());
        while let Some(id) = pending.pop() {
            if let Some(function) = self.functions.get(&id).filter(|_| reached.insert(id)) {
                pending.extend(&function.callees);
            }
        }
        reached
    }

    /// The global ones that the `functions` point to.
    pub(super) fn variables_in(&self, functions: &HashSet<Word>) -> Vec<Word> {
        let instructions = functions.iter().flat_map(|id| self.functions[id].instructions.clone());
        let operands = instructions.flat_map(|at| {
            let Instruction { opcode, operands, .. } = self.binary.instruction(at);
            // Elsewhere an operand may be a literal.
            match opcode {
                Some(Opcode::Load | Opcode::Store) => &operands[..operands.len().min(1)],
                Some(Opcode::ExtInst) => operands.get(2..).unwrap_or_default(),
                Some(Opcode::AccessChain | Opcode::InBoundsAccessChain | Opcode::FunctionCall)
                | Some(Opcode::Bitcast | Opcode::CopyObject | Opcode::PtrCastToGeneric) => operands,
                _ => &[],
            }
        });
        operands.copied().filter(|id| self.globals.contains_key(id)).sorted().dedup().collect()
    }

    /// Where a pointer of this class points, once no memory is shared with the host.
    pub(super) fn own_class(&self, class: StorageClass) -> StorageClass {
        use StorageClass::*;
        match (self.dialect, class) {
            (Dialect::Kernel, CrossWorkgroup | Workgroup) => Function,
            (Dialect::Shader, StorageBuffer | Uniform | PushConstant | Input | Output) => Private,
            _ => class,
        }
    }

    /// With no entry point, and of the functions and global variables only these.
    fn part(&self, functions: &HashSet<Word>, variables: &[Word]) -> Assembler {
        use Opcode::*;
        let (words, all) = (&self.binary.words, 0..self.binary.starts.len());
        let mut assembler = Assembler::after(self.dialect, words[1], words[3]);
        let mut instructions = all.map(|at| self.binary.instruction(at)).collect_vec();
        let (mut is_kept, mut dropped) = (true, HashSet::default());
        instructions.retain(|&Instruction { opcode, id, .. }| {
            is_kept = if opcode == Some(Function) { functions.contains(&id) } else { is_kept };
            let stays = is_kept && (!self.globals.contains_key(&id) || variables.contains(&id));
            dropped.extend((!stays).then_some(id));
            stays
        });
        let first_function = instructions.iter().position(|own| own.opcode == Some(Function));
        let (declarations, code) =
            instructions.split_at(first_function.unwrap_or(instructions.len()));
        // A number's type must be declared only once, and an array's length needs one.
        let (numbers, others): (Vec<&Instruction>, Vec<_>) = declarations.iter().partition(|own| {
            matches!(own.opcode, Some(TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector))
        });
        for &declaration in numbers.into_iter().chain(others) {
            self.declare_in(&mut assembler, declaration, &dropped);
        }
        code.iter()
            .for_each(|own| assembler.copy(Section::Functions, self.binary.words_of(own.at)));
        assembler
    }

    fn declare_in(&self, assembler: &mut Assembler, own: Instruction, dropped: &HashSet<Word>) {
        use Opcode::*;
        let section = match (own.opcode, own.operands) {
            (Some(EntryPoint | ExecutionMode | ExecutionModeId | ModuleProcessed), _) => return,
            (Some(Extension), name) if string(name) == FLOAT_CONTROLS2 => return,
            (Some(Name | Decorate | DecorateId | DecorateString), [id, ..])
                if dropped.contains(id) =>
            {
                return;
            }
            (Some(Name), [id, ..]) if self.entry_points.contains(id) => return,
            (Some(Decorate), &[_, kind, ..]) | (Some(MemberDecorate), &[_, _, kind, ..])
                if is_about_the_host(kind) =>
            {
                return;
            }
            (Some(TypePointer), &[class, pointee]) => {
                let class =
                    StorageClass::from_u32(class).map_or(class, |c| self.own_class(c) as Word);
                return assembler.adopt(TypePointer, own.id, &[class, pointee]);
            }
            (Some(TypeRuntimeArray), &[element]) => {
                let length = assembler.splat(Type::int(32), self.types.followed_length(element));
                return assembler.adopt(TypeArray, own.id, &[element, length]);
            }
            (Some(Variable), [_, initial @ ..])
                if let Some(&Shape::Pointer(class, _)) = self.types.shape(own.ty) =>
            {
                let start = [own.ty, own.id, self.own_class(class) as Word];
                return assembler.emit(Section::Globals, Variable, &[&start, initial]);
            }
            (Some(opcode @ (TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector)), operands)
            | (Some(opcode @ TypeFunction), operands) => {
                return assembler.adopt(opcode, own.id, operands);
            }
            (Some(Capability | Extension | ExtInstImport | MemoryModel), _) => Section::Preamble,
            (Some(String | Source | SourceContinued | SourceExtension), _) => Section::Sources,
            (Some(Name | MemberName), _) => Section::Names,
            (Some(Decorate | DecorateId | DecorateString | DecorationGroup | GroupDecorate), _)
            | (Some(MemberDecorate | MemberDecorateString | GroupMemberDecorate), _) => {
                Section::Decorations
            }
            _ => Section::Globals,
        };
        assembler.copy(section, self.binary.words_of(own.at));
    }
}

/// Whether the decoration says how memory is laid out, bound or shared.
fn is_about_the_host(decoration: Word) -> bool {
    use Decoration::*;
    matches!(
        Decoration::from_u32(decoration),
        Some(Block | BufferBlock | Offset | ArrayStride | MatrixStride | RowMajor | ColMajor)
            | Some(Binding | DescriptorSet | BuiltIn | Location | Component | Index | Invariant)
            | Some(NonWritable | NonReadable | Restrict | Aliased | Coherent | Volatile)
            | Some(Flat | NoPerspective | Centroid | Sample | Patch)
    )
}
