//! The words of a module, cut into instructions. An opcode that is unknown here costs only the
//! function that uses it.

use rspirv::{
    grammar::{INSTRUCTION_TABLE, OperandKind},
    spirv::{MAGIC_NUMBER, Op as Opcode, SourceLanguage, Word},
};

use crate::{Unreadable, unreadable::Result};

const HEADER_WORDS: usize = 5;

pub(super) struct Binary {
    pub(super) words: Vec<Word>,
    /// The first word of each instruction.
    pub(super) starts: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Instruction<'b> {
    /// Its number in the module.
    pub(super) at: usize,
    /// `None` if it is newer than this reader.
    pub(super) opcode: Option<Opcode>,
    /// 0, which is no id, where it has none.
    pub(super) ty: Word,
    pub(super) id: Word,
    pub(super) operands: &'b [Word],
}

/// A tool refuses a module that names a newer source language than it knows, such as WGSL.
pub fn without_source_language(module: Vec<u8>) -> Vec<u8> {
    let Ok(Binary { mut words, starts }) = Binary::parse(&module) else { return module };
    for start in starts {
        if words[start] & 0xffff == Opcode::Source as Word && words[start] >> 16 > 1 {
            words[start + 1] = SourceLanguage::Unknown as Word;
        }
    }
    words.into_iter().flat_map(Word::to_le_bytes).collect()
}

impl Binary {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let (chunks, rest) = bytes.as_chunks();
        let words: Vec<Word> = match chunks.first() {
            Some(&first) if first == MAGIC_NUMBER.to_le_bytes() => {
                chunks.iter().copied().map(Word::from_le_bytes).collect()
            }
            Some(&first) if first == MAGIC_NUMBER.to_be_bytes() => {
                chunks.iter().copied().map(Word::from_be_bytes).collect()
            }
            _ => {
                return Err(Unreadable::malformed(
                    "this is no SPIR-V: byte 0 is not its magic number",
                ));
            }
        };
        let (mut starts, mut next) = (Vec::new(), HEADER_WORDS);
        while let Some(length @ 1..) = words.get(next).map(|word| *word as usize >> 16) {
            starts.push(next);
            next += length;
        }
        if next != words.len() || !rest.is_empty() {
            let byte =
                4 * if next < words.len() { next } else { starts.last().copied().unwrap_or(0) };
            return Err(Unreadable::malformed(format!(
                "the module is cut short or broken at byte {byte}"
            )));
        }
        Ok(Self { words, starts })
    }

    /// All of an instruction.
    pub(super) fn words_of(&self, at: usize) -> &[Word] {
        let start = self.starts[at];
        &self.words[start..][..self.words[start] as usize >> 16]
    }

    pub(super) fn instruction(&self, at: usize) -> Instruction<'_> {
        let words = self.words_of(at);
        let (first, mut operands) = (words[0], &words[1..]);
        let opcode = Opcode::from_u32(first & 0xffff);
        let grammar = opcode.map_or(&[][..], grammar_of);
        let [ty, id] = [OperandKind::IdResultType, OperandKind::IdResult].map(|kind| {
            let has_it = grammar.iter().take(2).any(|operand| operand.kind == kind);
            has_it.then(|| operands.split_off_first()).flatten().copied().unwrap_or(0)
        });
        Instruction { at, opcode, ty, id, operands }
    }
}

/// rspirv searches its table from the top, and this is asked for every instruction.
fn grammar_of(opcode: Opcode) -> &'static [rspirv::grammar::LogicalOperand] {
    type Table = foldhash::HashMap<Opcode, &'static [rspirv::grammar::LogicalOperand]>;
    static TABLE: std::sync::LazyLock<Table> = std::sync::LazyLock::new(|| {
        INSTRUCTION_TABLE.iter().map(|known| (known.opcode, known.operands)).collect()
    });
    TABLE.get(&opcode).copied().unwrap_or_default()
}

impl Instruction<'_> {
    pub(super) fn name(self) -> String {
        self.opcode.map_or_else(|| "an unknown opcode".to_owned(), |opcode| format!("Op{opcode:?}"))
    }

    pub(super) fn outside(self) -> Unreadable {
        Unreadable::outside(self.name()).at(self.at)
    }
}

/// A literal string, up to its first zero byte.
pub(super) fn string(words: &[Word]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(super) fn string_words(text: &str) -> Vec<Word> {
    let padded = [text.as_bytes(), &[0; 4]].concat();
    padded.as_chunks().0.iter().copied().map(Word::from_le_bytes).collect()
}
