//! What passes between stages, with one row for each format.

use base64::prelude::{BASE64_STANDARD, Engine};
use canonball_ir::Dialect;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{language::Language, llvm::Llvm, ptx::Ptx, spirv::Spirv};

macro_rules! formats {
    ($(
        $format:ident($content:ty), $name:tt, $extension:literal, final: $is_final:literal
        $(, $language:ident for $($dialect:ident)|+)?;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
        #[serde(rename_all = "kebab-case")]
        pub enum Format {
            $(#[strum(to_string = $name)] $format,)*
        }

        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(tag = "format", content = "content", rename_all = "kebab-case")]
        pub enum Artifact {
            $($format(#[serde(serialize_with = "encode", deserialize_with = "decode")] $content),)*
        }

        impl Format {
            pub const fn of(dialect: Dialect) -> Self {
                match dialect {
                    $($($(Dialect::$dialect)|+ => Self::$format,)?)*
                }
            }

            pub const fn extension(self) -> &'static str {
                match self {
                    $(Self::$format => $extension,)*
                }
            }

            /// Whether it is only ever run, and goes to no further stage.
            pub const fn is_final(self) -> bool {
                match self {
                    $(Self::$format => $is_final,)*
                }
            }

            pub(crate) const fn language(self) -> Option<&'static dyn Language> {
                match self {
                    $($(Self::$format => Some(&$language),)?)*
                    _ => None,
                }
            }
        }

        impl Artifact {
            pub fn new(format: Format, bytes: Vec<u8>) -> Self {
                match format {
                    $(Format::$format => Self::$format(Content::from_bytes(bytes)),)*
                }
            }

            pub const fn format(&self) -> Format {
                match self {
                    $(Self::$format(_) => Format::$format,)*
                }
            }

            fn content(&self) -> (&[u8], Option<&str>) {
                match self {
                    $(Self::$format(content) => (content.as_ref(), content.text()),)*
                }
            }
        }
    };
}

// The variant and its content, its name, its extension, whether it is final, and for a language
// that is read, its `Language` and its dialects.
formats! {
    LlvmIr(String),  "LLVM IR",      "ll",    final: false, Llvm for Llvm;
    Spirv(Vec<u8>),  "SPIR-V",       "spv",   final: false, Spirv for Kernel | Shader;
    Ptx(String),     "PTX",          "ptx",   final: false, Ptx for Ptx;
    Glsl(String),    "GLSL",         "comp",  final: false;
    OpenclC(String), "OpenCL C",     "cl",    final: true;
    Amdgpu(String),  "AMD assembly", "s",     final: true;
    Object(Vec<u8>), "machine code", "o",     final: true;
    Cubin(Vec<u8>),  "a cubin",      "cubin", final: true;
}

impl Format {
    /// Whether its functions can be read back as programs.
    pub const fn is_readable(self) -> bool {
        self.language().is_some()
    }
}

impl Artifact {
    pub fn bytes(&self) -> &[u8] {
        self.content().0
    }

    pub fn text(&self) -> Option<&str> {
        self.content().1
    }

    /// The artifact for people to read, if it has such a form.
    pub fn listing(&self) -> Option<String> {
        let disassembly = || self.format().language()?.disassemble(self.bytes());
        self.text().map(str::to_owned).or_else(disassembly)
    }
}

/// Text or binary. In JSON, binary is base64.
trait Content: AsRef<[u8]> + Sized {
    fn from_bytes(bytes: Vec<u8>) -> Self;
    fn from_json(string: String) -> Result<Self, base64::DecodeError>;
    fn text(&self) -> Option<&str>;
}

impl Content for String {
    fn from_bytes(bytes: Vec<u8>) -> Self {
        Self::from_utf8(bytes)
            .unwrap_or_else(|error| Self::from_utf8_lossy(error.as_bytes()).into())
    }

    fn from_json(string: String) -> Result<Self, base64::DecodeError> {
        Ok(string)
    }

    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl Content for Vec<u8> {
    fn from_bytes(bytes: Vec<u8>) -> Self {
        bytes
    }

    fn from_json(string: String) -> Result<Self, base64::DecodeError> {
        BASE64_STANDARD.decode(string)
    }

    fn text(&self) -> Option<&str> {
        None
    }
}

fn encode<S: Serializer>(content: &impl Content, serializer: S) -> Result<S::Ok, S::Error> {
    match content.text() {
        Some(text) => serializer.serialize_str(text),
        None => serializer.serialize_str(&BASE64_STANDARD.encode(content)),
    }
}

fn decode<'de, D: Deserializer<'de>, C: Content>(deserializer: D) -> Result<C, D::Error> {
    C::from_json(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
