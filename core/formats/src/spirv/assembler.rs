//! The sections of a module that is being written, with each type and constant declared once.

use std::collections::BTreeSet;

use canonball_ir::{Dialect, Float, Lane, Literal, Scalar, Type};
use foldhash::HashMap;
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, MAGIC_NUMBER, MemoryModel, Op as Opcode, StorageClass,
    Word,
};

use super::binary::string_words;

/// The newest that OpenCL's runtimes take, and the first with a scalar condition for a vector.
const VERSION: Word = 0x0001_0400;

/// It is declared wherever its capability is.
pub(super) const FLOAT_CONTROLS2: &str = "SPV_KHR_float_controls2";

/// Types and execution modes name a format by its width alone, which means one of IEEE 754's.
pub(super) const fn width_of(float: Float) -> Word {
    match float {
        Float::Half | Float::Single | Float::Double => float.width(),
        Float::BFloat => panic!("no SPIR-V dialect expresses bfloat"),
    }
}

/// In the order of a module.
#[derive(Clone, Copy)]
pub(super) enum Section {
    /// Extensions, instruction sets and the memory model.
    Preamble,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Decorations,
    Globals,
    Functions,
}

pub(super) struct Assembler {
    pub(super) dialect: Dialect,
    /// GLSL.std.450 or OpenCL.std.
    pub(super) instruction_set: Word,
    capabilities: BTreeSet<Word>,
    version: Word,
    sections: [Vec<Word>; 8],
    declared: HashMap<Vec<Word>, Word>,
    last_id: Word,
}

fn encode(words: &mut Vec<Word>, opcode: Opcode, operands: &[&[Word]]) {
    let length: usize = operands.iter().map(|part| part.len()).sum();
    words.push((length as Word + 1) << 16 | opcode as Word);
    operands.iter().for_each(|part| words.extend(*part));
}

impl Assembler {
    pub(super) fn new(dialect: Dialect) -> Self {
        let (capabilities, set, model) = match dialect {
            Dialect::Kernel => (
                &[Capability::Kernel, Capability::Addresses][..],
                "OpenCL.std",
                [AddressingModel::Physical64 as Word, MemoryModel::OpenCL as Word],
            ),
            _ => (
                &[Capability::Shader][..],
                "GLSL.std.450",
                [AddressingModel::Logical as Word, MemoryModel::GLSL450 as Word],
            ),
        };
        let mut assembler = Self::after(dialect, VERSION, 1);
        assembler.instruction_set = assembler.id();
        capabilities.iter().for_each(|&capability| assembler.require(capability));
        let import = [&[assembler.instruction_set], &string_words(set)[..]];
        assembler.emit(Section::Preamble, Opcode::ExtInstImport, &import);
        assembler.emit(Section::Preamble, Opcode::MemoryModel, &[&model]);
        assembler
    }

    /// An empty one, for the instructions of a module with this version and this bound on its ids.
    pub(super) fn after(dialect: Dialect, version: Word, bound: Word) -> Self {
        Self {
            dialect,
            instruction_set: 0,
            capabilities: BTreeSet::new(),
            version: version.max(VERSION),
            sections: Default::default(),
            declared: HashMap::default(),
            last_id: bound.saturating_sub(1),
        }
    }

    /// Takes an instruction of another module.
    pub(super) fn copy(&mut self, section: Section, words: &[Word]) {
        match *words {
            [first, capability] if first & 0xffff == Opcode::Capability as Word => {
                self.capabilities.insert(capability);
            }
            _ => self.sections[section as usize].extend(words),
        }
    }

    /// Declares a type with the id that another module gave it.
    pub(super) fn adopt(&mut self, opcode: Opcode, id: Word, operands: &[Word]) {
        self.emit(Section::Globals, opcode, &[&[id], operands]);
        self.declared.entry([&[opcode as Word], operands].concat()).or_insert(id);
    }

    pub(super) const fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability as Word);
    }

    pub(super) fn emit(&mut self, section: Section, opcode: Opcode, operands: &[&[Word]]) {
        encode(&mut self.sections[section as usize], opcode, operands);
    }

    /// An instruction of a function, without a result.
    pub(super) fn code(&mut self, opcode: Opcode, operands: &[Word]) {
        self.emit(Section::Functions, opcode, &[operands]);
    }

    /// An instruction of a function, with a result of the type `ty`.
    pub(super) fn result(&mut self, opcode: Opcode, ty: Word, operands: &[Word]) -> Word {
        let id = self.id();
        self.emit(Section::Functions, opcode, &[&[ty, id], operands]);
        id
    }

    pub(super) fn decorate(&mut self, id: Word, decoration: Decoration, operands: &[Word]) {
        self.emit(Section::Decorations, Opcode::Decorate, &[&[id, decoration as Word], operands]);
    }

    /// A type, or with a `ty` a constant.
    pub(super) fn declare(&mut self, opcode: Opcode, ty: Option<Word>, operands: &[Word]) -> Word {
        let key = [&[opcode as Word], ty.as_slice(), operands].concat();
        if let Some(&known) = self.declared.get(&key) {
            return known;
        }
        let id = self.id();
        self.emit(Section::Globals, opcode, &[ty.as_slice(), &[id], operands]);
        self.declared.insert(key, id);
        id
    }

    pub(super) fn ty(&mut self, ty: Type) -> Word {
        if ty.is_vector() {
            self.capabilities.extend((ty.lanes > 4).then_some(Capability::Vector16 as Word));
            let lane = self.ty(ty.with_lanes(1));
            return self.declare(Opcode::TypeVector, None, &[lane, ty.lanes.into()]);
        }
        let capability = match ty.scalar {
            Scalar::Float(Float::Half) => Some(Capability::Float16),
            Scalar::Float(Float::Double) => Some(Capability::Float64),
            Scalar::Int(8) => Some(Capability::Int8),
            Scalar::Int(16) => Some(Capability::Int16),
            Scalar::Int(64) => Some(Capability::Int64),
            Scalar::Float(Float::Single | Float::BFloat) | Scalar::Int(_) => None,
        };
        capability.into_iter().for_each(|capability| self.require(capability));
        match ty.scalar {
            Scalar::BOOL => self.declare(Opcode::TypeBool, None, &[]),
            Scalar::Int(width) => self.declare(Opcode::TypeInt, None, &[width.into(), 0]),
            Scalar::Float(float) => self.declare(Opcode::TypeFloat, None, &[width_of(float)]),
        }
    }

    pub(super) fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.declare(Opcode::TypePointer, None, &[class as Word, pointee])
    }

    /// In the present function if that is its `class`, and otherwise global.
    pub(super) fn variable(&mut self, class: StorageClass, ty: Word) -> Word {
        let (pointer, id) = (self.pointer(class, ty), self.id());
        let section =
            if class == StorageClass::Function { Section::Functions } else { Section::Globals };
        self.emit(section, Opcode::Variable, &[&[pointer, id, class as Word]]);
        id
    }

    pub(super) fn constant(&mut self, literal: &Literal) -> Word {
        let ty = Some(self.ty(literal.ty));
        match (&literal.lanes[..], literal.ty.scalar) {
            (&[Lane::Bits(0)], Scalar::BOOL) => self.declare(Opcode::ConstantFalse, ty, &[]),
            (&[Lane::Bits(_)], Scalar::BOOL) => self.declare(Opcode::ConstantTrue, ty, &[]),
            (&[Lane::Bits(bits)], scalar) => {
                let words = [bits as Word, (bits >> 32) as Word];
                self.declare(Opcode::Constant, ty, &words[..scalar.width().div_ceil(32) as usize])
            }
            ([_], _) => self.declare(Opcode::Undef, ty, &[]),
            (lanes, _) => {
                let lanes = lanes
                    .iter()
                    .map(|&lane| self.constant(&Literal::filled(literal.ty.with_lanes(1), lane)));
                let lanes: Vec<_> = lanes.collect();
                self.declare(Opcode::ConstantComposite, ty, &lanes)
            }
        }
    }

    pub(super) fn splat(&mut self, ty: Type, bits: u64) -> Word {
        self.constant(&Literal::splat(ty, bits))
    }

    pub(super) fn finish(self) -> Vec<u8> {
        let mut words = vec![MAGIC_NUMBER, self.version, 0, self.last_id + 1, 0];
        self.capabilities
            .iter()
            .for_each(|&capability| encode(&mut words, Opcode::Capability, &[&[capability]]));
        if self.capabilities.contains(&(Capability::FloatControls2 as Word)) {
            encode(&mut words, Opcode::Extension, &[&string_words(FLOAT_CONTROLS2)]);
        }
        self.sections.iter().for_each(|section| words.extend(section));
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
