//! What passes between stages, and reading it back whatever its format.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use canonball_ir::{Op, Program, Type};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Unreadable, function_name, llvm, spirv};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    LlvmIr,
    Spirv,
    /// Machine code, which can be run but not read back.
    Object,
}

impl Format {
    pub const fn extension(self) -> &'static str {
        match self {
            Self::LlvmIr => "ll",
            Self::Spirv => "spv",
            Self::Object => "o",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LlvmIr => "LLVM IR",
            Self::Spirv => "SPIR-V",
            Self::Object => "machine code",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "format", content = "content", rename_all = "kebab-case")]
pub enum Artifact {
    LlvmIr(String),
    Spirv(#[serde(serialize_with = "encode", deserialize_with = "decode")] Vec<u8>),
    Object(#[serde(serialize_with = "encode", deserialize_with = "decode")] Vec<u8>),
}

fn encode<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn decode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}

impl Artifact {
    pub fn new(format: Format, bytes: Vec<u8>) -> Self {
        match format {
            Format::LlvmIr => Self::LlvmIr(String::from_utf8_lossy(&bytes).into_owned()),
            Format::Spirv => Self::Spirv(bytes),
            Format::Object => Self::Object(bytes),
        }
    }

    pub const fn format(&self) -> Format {
        match self {
            Self::LlvmIr(_) => Format::LlvmIr,
            Self::Spirv(_) => Format::Spirv,
            Self::Object(_) => Format::Object,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::LlvmIr(text) => text.as_bytes(),
            Self::Spirv(bytes) | Self::Object(bytes) => bytes,
        }
    }

    /// The artifact for people to read, if it has such a form.
    pub fn listing(&self) -> Option<String> {
        match self {
            Self::LlvmIr(text) => Some(text.clone()),
            Self::Spirv(bytes) => spirv::disassemble(bytes),
            Self::Object(_) => None,
        }
    }

    /// Indexes the functions. Each is lifted only when it is asked for.
    pub fn open(&self) -> Module<'_> {
        Module(match self {
            Self::LlvmIr(text) => Ok(Reader::Llvm(llvm::Module::index(text))),
            Self::Spirv(bytes) => spirv::Module::index(bytes).map(Reader::Spirv),
            Self::Object(_) => Err(Unreadable::new("machine code")),
        })
    }
}

pub struct Module<'a>(Result<Reader<'a>, Unreadable>);

enum Reader<'a> {
    Llvm(llvm::Module<'a>),
    Spirv(spirv::Module),
}

impl Module<'_> {
    /// Lifts program `index`. What a kernel stores through its first argument is its result.
    pub fn program(&self, index: usize) -> Result<Program, Unreadable> {
        match self.0.as_ref().map_err(Clone::clone)? {
            Reader::Llvm(module) => module.function(&function_name(index)),
            Reader::Spirv(module) => module.function(&function_name(index)),
        }
    }

    /// Lifts what a stage made of `source`, so that the two take and give the same types.
    pub fn counterpart(&self, index: usize, source: &Program) -> Result<Program, Unreadable> {
        let program = self.program(index)?;
        let types = |program: &Program| program.params().iter().map(|p| p.ty).collect::<Vec<_>>();
        if types(&program) != types(source) {
            return Err(Unreadable::new("a changed signature"));
        }
        with_result(program, source.result_type())
    }
}

/// Memory has no types, so an optimizer may store a kernel's float as the integer it came from.
fn with_result(program: Program, result: Type) -> Result<Program, Unreadable> {
    if program.result_type() == result {
        return Ok(program);
    }
    Ok(program.rewrite_with_result(
        |builder, _, value| builder.push(value),
        |builder, stored| builder.inst(Op::Bitcast, result, &[stored]),
    )?)
}
