//! What passes between stages.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::spirv;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    LlvmIr,
    Spirv,
    Ptx,
    /// Machine code, which can be run but not read back.
    Object,
}

impl Format {
    pub const fn extension(self) -> &'static str {
        match self {
            Self::LlvmIr => "ll",
            Self::Spirv => "spv",
            Self::Ptx => "ptx",
            Self::Object => "o",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LlvmIr => "LLVM IR",
            Self::Spirv => "SPIR-V",
            Self::Ptx => "PTX",
            Self::Object => "machine code",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "format", content = "content", rename_all = "kebab-case")]
pub enum Artifact {
    LlvmIr(String),
    Spirv(#[serde(serialize_with = "encode", deserialize_with = "decode")] Vec<u8>),
    Ptx(String),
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
        let text = || String::from_utf8_lossy(&bytes).into_owned();
        match format {
            Format::LlvmIr => Self::LlvmIr(text()),
            Format::Ptx => Self::Ptx(text()),
            Format::Spirv => Self::Spirv(bytes),
            Format::Object => Self::Object(bytes),
        }
    }

    pub const fn format(&self) -> Format {
        match self {
            Self::LlvmIr(_) => Format::LlvmIr,
            Self::Spirv(_) => Format::Spirv,
            Self::Ptx(_) => Format::Ptx,
            Self::Object(_) => Format::Object,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::LlvmIr(text) | Self::Ptx(text) => text.as_bytes(),
            Self::Spirv(bytes) | Self::Object(bytes) => bytes,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::LlvmIr(text) | Self::Ptx(text) => Some(text),
            Self::Spirv(_) | Self::Object(_) => None,
        }
    }

    /// The artifact for people to read, if it has such a form.
    pub fn listing(&self) -> Option<String> {
        match self {
            Self::Spirv(bytes) => spirv::disassemble(bytes),
            _ => self.text().map(str::to_owned),
        }
    }
}
