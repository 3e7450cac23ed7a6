//! The programs that stages and executors start, one row for each.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

/// It is stored by its file's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter)]
#[serde(from = "String", into = "String")]
pub enum Binary {
    Opt,
    Llc,
    LlvmSpirv,
    LlvmAs,
    LlvmDis,
    LlvmLink,
    SpirvOpt,
    SpirvAs,
    SpirvCross,
    Glslang,
    Naga,
    Ptxas,
    /// It is a driver, and no program. A reproducer builds one that calls it.
    Radv,
    Cc,
    Clang,
    Lld,
    QemuAArch64,
    QemuArm,
    QemuRiscV64,
    QemuX86_64,
    /// That of a stage which `canonball.toml` declares.
    #[strum(disabled)]
    Other(String),
}

impl Binary {
    /// The file's name, and what provides it.
    fn row(&self) -> (&str, &'static str) {
        const LLVM: &str = "LLVM (Debian: llvm-22)";
        const SPIRV_TOOLS: &str = "SPIRV-Tools (Debian: spirv-tools)";
        const QEMU: &str = "QEMU (Debian: qemu-user)";
        match self {
            Self::Opt => ("opt", LLVM),
            Self::Llc => ("llc", LLVM),
            Self::LlvmSpirv => {
                ("llvm-spirv", "the SPIR-V translator (Debian: llvm-spirv-15 and llvm-15)")
            }
            Self::LlvmAs => ("llvm-as", LLVM),
            Self::LlvmDis => ("llvm-dis", LLVM),
            Self::LlvmLink => ("llvm-link", LLVM),
            Self::SpirvOpt => ("spirv-opt", SPIRV_TOOLS),
            Self::SpirvAs => ("spirv-as", SPIRV_TOOLS),
            Self::SpirvCross => ("spirv-cross", "SPIRV-Cross (Debian: spirv-cross)"),
            // glslang had only this name until release 12.3, and has it still.
            Self::Glslang => ("glslangValidator", "glslang (Debian: glslang-tools)"),
            Self::Naga => ("naga", "naga (cargo install naga-cli)"),
            Self::Ptxas => ("ptxas", "the CUDA toolkit"),
            Self::Radv => (
                "radv",
                "Mesa's RADV and the Vulkan loader (Debian: mesa-vulkan-drivers and libvulkan1)",
            ),
            Self::Cc => ("cc", "a C compiler (Debian: gcc and libc6-dev)"),
            Self::Clang => ("clang", "Clang (Debian: clang-22)"),
            Self::QemuX86_64 => ("qemu-x86_64", QEMU),
            Self::Lld => ("ld.lld", "LLVM's linker (Debian: lld-22)"),
            Self::QemuAArch64 => ("qemu-aarch64", QEMU),
            Self::QemuArm => ("qemu-arm", QEMU),
            Self::QemuRiscV64 => ("qemu-riscv64", QEMU),
            Self::Other(name) => (name, "it"),
        }
    }

    pub fn file_name(&self) -> &str {
        self.row().0
    }

    /// The environment variable that names its build to a reproducer's script, such as `SPIRV_OPT`.
    pub fn variable(&self) -> String {
        self.file_name().to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }

    /// What to do if it is missing.
    pub fn remedy(&self) -> String {
        format!("install {}, or add its prefix to CANONBALL_TOOLCHAINS", self.row().1)
    }

    /// Whether its version is that of the LLVM which it is built on.
    pub fn is_llvms(&self) -> bool {
        matches!(self, Self::Opt | Self::Llc) || self.file_name().starts_with("llvm-")
    }
}

impl From<String> for Binary {
    fn from(name: String) -> Self {
        Self::iter().find(|known| known.file_name() == name).unwrap_or(Self::Other(name))
    }
}

impl From<Binary> for String {
    fn from(binary: Binary) -> Self {
        binary.file_name().to_owned()
    }
}

/// The name that people know it by.
impl fmt::Display for Binary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Glslang { "glslang" } else { self.file_name() })
    }
}
