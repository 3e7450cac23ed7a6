//! What the file for each API provides: descriptions of its devices, and one of them opened.

use anyhow::Result;
use canonball_formats::Format;
use canonball_ir::{Float, Scalar};
use canonball_oracle::Declared;
use serde::{Deserialize, Serialize};

/// What a driver says of a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    /// With its version somewhere in it.
    pub driver: String,
    pub is_gpu: bool,
    pub(crate) lacks: Vec<Scalar>,
    /// For OpenCL, only whether each width has subnormals.
    pub(crate) declared: Declared,
    pub(crate) denormal_independence: Independence,
    pub(crate) rounding_independence: Independence,
    pub(crate) takes_spirv: bool,
    /// As in `sm_90`.
    pub(crate) compute_capability: Option<u32>,
    /// The chip, as Mesa names it, if the driver is RADV and shows what it compiles.
    pub(crate) radv_family: Option<String>,
}

/// What a driver shows of a module that it has compiled. Only RADV is asked.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Compiled {
    pub(crate) nir: String,
    pub(crate) assembly: String,
}

/// `VkShaderFloatControlsIndependence`: which widths may have a mode of their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Independence {
    All,
    OnlySingle,
    None,
}

impl Independence {
    /// The widths whose mode must be that of `float`.
    pub(crate) fn ties(self, float: Float) -> impl Iterator<Item = Float> {
        Float::IEEE.into_iter().filter(move |&other| match self {
            Self::All => other == float,
            Self::OnlySingle => (other == Float::Single) == (float == Float::Single),
            Self::None => true,
        })
    }
}

/// An open device. Nothing needs to be released but what one module or one run takes.
pub(super) trait Open {
    fn load(&mut self, module: &[u8], format: Format, entry_point: &str) -> Result<()>;

    /// Of the module that was loaded last.
    fn compiled(&self) -> Result<Compiled> {
        Ok(Compiled::default())
    }
    /// `rows` is a multiple of [`Cells::WORKGROUP`](canonball_formats::Cells::WORKGROUP).
    fn run(&mut self, cells: &mut [u8], rows: usize) -> Result<()>;
}
