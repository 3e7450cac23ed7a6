//! The module-level part: names, decorations, entry points and the functions that they reach.

use std::ops::Range;

use canonball_ir::Dialect;
use foldhash::HashMap;
use rspirv::spirv::{Capability, Decoration, FunctionControl, Op as Opcode, Word};

use super::{
    binary::{Binary, Instruction, string},
    modes::Modes,
    types::Types,
};
use crate::{Unreadable, unreadable::Result};

pub(super) struct Function {
    /// From OpFunction to before OpFunctionEnd.
    pub(super) instructions: Range<usize>,
    pub(super) callees: Vec<Word>,
    /// It only hands arguments to other functions, and stores what they give.
    pub(super) is_wrapper: bool,
}

pub(crate) struct Module {
    pub(crate) dialect: Dialect,
    pub(super) binary: Binary,
    pub(super) types: Types,
    pub(super) instruction_sets: HashMap<Word, String>,
    /// The type of each variable outside the functions.
    pub(super) globals: HashMap<Word, Word>,
    pub(super) functions: HashMap<Word, Function>,
    /// The numbers of the decorations and execution modes of each id.
    annotations: HashMap<Word, Vec<usize>>,
    /// An entry point's name comes before a linkage name, and that before a debug name.
    names: HashMap<Word, (u8, String)>,
    pub(super) by_name: HashMap<String, Word>,
    pub(super) entry_points: Vec<Word>,
    pub(super) has_relaxed_members: bool,
    /// Those of the entry points that reach each function.
    modes: HashMap<Word, Result<Modes>>,
}

impl Module {
    pub(crate) fn index(bytes: &[u8]) -> Result<Self> {
        let binary = Binary::parse(bytes)?;
        let mut module = Self {
            dialect: Dialect::Shader,
            binary: Binary { words: Vec::new(), starts: Vec::new() },
            types: Types::default(),
            instruction_sets: HashMap::default(),
            globals: HashMap::default(),
            functions: HashMap::default(),
            annotations: HashMap::default(),
            names: HashMap::default(),
            by_name: HashMap::default(),
            entry_points: Vec::new(),
            has_relaxed_members: false,
            modes: HashMap::default(),
        };
        let mut instructions = (0..binary.starts.len()).map(|at| binary.instruction(at));
        while let Some(instruction) = instructions.next() {
            match instruction.opcode {
                Some(Opcode::Function) => module.add_function(instruction, &mut instructions)?,
                _ => module.declare(instruction)?,
            }
        }
        module.binary = binary;
        if module.entry_points.iter().any(|entry| !module.functions.contains_key(entry)) {
            return Err(Unreadable::malformed("the module ends before its entry point's function"));
        }
        module.name_functions();
        module.spread_modes();
        Ok(module)
    }

    fn declare(&mut self, instruction: Instruction) -> Result<()> {
        let Instruction { at, opcode: Some(opcode), ty, id, operands } = instruction else {
            return Ok(());
        };
        let mut name = |id: Word, rank, words| {
            let known = self.names.entry(id).or_default();
            *known = std::mem::take(known).max((rank, string(words)));
        };
        match (opcode, operands) {
            (Opcode::Capability, &[capability]) if capability == Capability::Kernel as Word => {
                self.dialect = Dialect::Kernel
            }
            (Opcode::ExtInstImport, _) => drop(self.instruction_sets.insert(id, string(operands))),
            (Opcode::EntryPoint, [_, function, words @ ..]) => {
                self.entry_points.push(*function);
                name(*function, 3, words);
            }
            (Opcode::Decorate, [id, kind, words @ ..])
                if *kind == Decoration::LinkageAttributes as Word =>
            {
                name(*id, 2, words)
            }
            (Opcode::Name, [id, words @ ..]) => name(*id, 1, words),
            (
                Opcode::Decorate
                | Opcode::DecorateId
                | Opcode::ExecutionMode
                | Opcode::ExecutionModeId,
                [id, ..],
            ) => {
                self.annotations.entry(*id).or_default().push(at);
            }
            (Opcode::MemberDecorate, &[_, _, kind])
                if kind == Decoration::RelaxedPrecision as Word =>
            {
                self.has_relaxed_members = true
            }
            (Opcode::GroupDecorate, [_, targets @ ..]) => {
                targets.iter().for_each(|&id| self.annotations.entry(id).or_default().push(at));
            }
            (Opcode::Variable, _) => drop(self.globals.insert(id, ty)),
            _ => self.types.declare(instruction),
        }
        Ok(())
    }

    fn add_function<'b>(
        &mut self,
        first: Instruction,
        rest: &mut impl Iterator<Item = Instruction<'b>>,
    ) -> Result<()> {
        use Opcode::*;
        let (mut callees, mut computes, mut has_body) = (Vec::new(), false, false);
        for instruction in rest {
            match instruction.opcode {
                Some(FunctionEnd) => {
                    let is_wrapper = !computes && !callees.is_empty();
                    let function = self::Function {
                        instructions: first.at..instruction.at,
                        callees,
                        is_wrapper,
                    };
                    self.functions.extend(has_body.then_some((first.id, function)));
                    return Ok(());
                }
                Some(FunctionCall) => callees.extend(instruction.operands.first()),
                Some(Label) => has_body = true,
                Some(Undef) => self.types.declare(instruction),
                // One with source lines is the user's own, however little it does.
                Some(FunctionParameter | Variable | AccessChain | Load | Store | Return) => {}
                _ => computes = true,
            }
        }
        Err(Unreadable::malformed("the module ends inside this function").at(first.at))
    }

    /// glslang adds the types of the arguments to a name, and naga adds `_` to one that ends in a
    /// digit. A function without one is `%id`.
    fn name_functions(&mut self) {
        let mut ids: Vec<_> = self.functions.keys().copied().collect();
        ids.sort_by_key(|id| (std::cmp::Reverse(self.names.get(id).map(|name| name.0)), *id));
        for id in ids {
            let given =
                self.names.get(&id).and_then(|(_, name)| name.split('(').next()).unwrap_or("");
            let plain =
                given.strip_suffix('_').filter(|name| name.ends_with(|c: char| c.is_ascii_digit()));
            let given = plain.unwrap_or(given);
            // The translator gives a kernel's body the name of the entry point that calls it.
            let namesake = self.by_name.get(given).map(|other| &self.functions[other]);
            match namesake {
                Some(entry) if entry.is_wrapper && entry.callees == [id] => {
                    self.functions
                        .entry(self.by_name[given])
                        .and_modify(|entry| entry.is_wrapper = false);
                }
                None if !given.is_empty() => drop(self.by_name.insert(given.to_owned(), id)),
                _ => drop(self.by_name.insert(format!("%{id}"), id)),
            }
        }
    }

    fn spread_modes(&mut self) {
        let own = |&entry: &Word| {
            let mut modes =
                self.annotations(entry).filter(|mode| mode.opcode != Some(Opcode::Decorate));
            let add = |modes: Modes, mode: Instruction| {
                modes
                    .with(&mode.operands[1..], self.dialect, &self.types)
                    .map_err(|error| error.at(mode.at))
            };
            (entry, modes.try_fold(Modes::none(self.dialect), add))
        };
        let mut pending: Vec<_> = self.entry_points.iter().map(own).collect();
        while let Some((id, mut modes)) = pending.pop() {
            match self.modes.get(&id) {
                Some(known) if *known == modes || known.is_err() => continue,
                Some(_) => {
                    modes = Err(Unreadable::outside("a function that runs in two sets of modes"))
                }
                None => {}
            }
            let callees =
                self.functions.get(&id).into_iter().flat_map(|function| &function.callees);
            pending.extend(callees.map(|&callee| (callee, modes.clone())));
            self.modes.insert(id, modes);
        }
    }

    pub(super) fn annotations(&self, id: Word) -> impl Iterator<Item = Instruction<'_>> {
        self.annotations.get(&id).into_iter().flatten().map(|&at| self.binary.instruction(at))
    }

    /// Its operands, if `id` has one of that `kind`.
    pub(super) fn decoration(&self, id: Word, kind: Decoration) -> Option<&[Word]> {
        let mut decorations =
            self.annotations(id).filter(|note| note.opcode == Some(Opcode::Decorate));
        decorations.find_map(|decoration| decoration.operands.strip_prefix(&[id, kind as Word]))
    }

    pub(super) fn modes_of(&self, id: Word) -> Result<Modes> {
        let mut unlinked = Modes::none(self.dialect);
        unlinked.environment.is_unlinked = self.dialect == Dialect::Shader;
        let modes = self.modes.get(&id).cloned().unwrap_or(Ok(unlinked));
        modes.map_err(|error| error.at(self.functions[&id].instructions.start))
    }

    /// The module, with DontInline on the functions `names`, so that they are there to read back.
    pub(crate) fn without_inlining(&self, names: &[&str]) -> Vec<u8> {
        let mut words = self.binary.words.clone();
        let ids = names.iter().filter_map(|&name| self.by_name.get(name));
        for id in ids.filter(|id| !self.entry_points.contains(id)) {
            let first = self.functions[id].instructions.start;
            if let [control, _] = self.binary.instruction(first).operands {
                words[self.binary.starts[first] + 3] =
                    control & !FunctionControl::INLINE.bits() | FunctionControl::DONT_INLINE.bits();
            }
        }
        words.into_iter().flat_map(Word::to_le_bytes).collect()
    }
}
