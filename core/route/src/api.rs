//! The APIs through which a device's driver is given a module, one row for each.

use canonball_formats::Format;
use canonball_ir::Dialect;
use serde::{Deserialize, Serialize};

/// Each is an executor of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Api {
    Vulkan,
    OpenCl,
    Cuda,
}

pub struct Row {
    pub dialect: Dialect,
    /// What its drivers load, the usual one first.
    pub formats: &'static [Format],
    /// The shared library that a program links with.
    pub library: &'static str,
    /// What `llc` compiles for if it comes just before the driver, and names no triple.
    pub triple: Option<&'static str>,
    /// Roughly the CPU time that a driver takes for a module and for each program in it, in tenths of
    /// a millisecond.
    pub effort: (u64, u64),
    /// What to do if there is no driver.
    pub remedy: &'static str,
}

impl Api {
    pub const fn row(self) -> Row {
        match self {
            Self::Vulkan => Row {
                dialect: Dialect::Shader,
                formats: &[Format::Spirv],
                library: "libvulkan.so.1",
                triple: None,
                effort: (300, 30),
                remedy: "install a driver and the loader (Debian: mesa-vulkan-drivers and libvulkan1), \
                         or add its prefix to CANONBALL_TOOLCHAINS",
            },
            Self::OpenCl => Row {
                dialect: Dialect::Kernel,
                formats: &[Format::Spirv],
                library: "libOpenCL.so.1",
                triple: Some("spirv64-unknown-unknown"),
                effort: (3000, 60),
                remedy: "install a driver and the loader (Debian: pocl-opencl-icd), \
                         or add its prefix to CANONBALL_TOOLCHAINS",
            },
            Self::Cuda => Row {
                dialect: Dialect::Ptx,
                formats: &[Format::Ptx, Format::Cubin],
                library: "libcuda.so.1",
                triple: Some("nvptx64-nvidia-cuda"),
                effort: (300, 30),
                remedy: "install NVIDIA's driver",
            },
        }
    }

    pub const fn dialect(self) -> Dialect {
        self.row().dialect
    }
}
