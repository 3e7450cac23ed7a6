//! What the file for each API provides: descriptions of its devices, and one of them opened.

use std::fmt;

use anyhow::Result;
use canonball_formats::Format;
use canonball_ir::{Float, Scalar};
use canonball_oracle::Declared;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// What a driver says of a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    /// With its version somewhere in it.
    pub driver: String,
    pub is_gpu: bool,
    /// Its maker's PCI id.
    pub(crate) vendor: u32,
    /// What tells a GPU from others of the same name, such as `sm_86` or `10de:2236`.
    pub(crate) chip: Option<String>,
    /// The same card has the same one in every API and every process.
    pub address: Option<PciAddress>,
    /// Whether only one process at a time can open it.
    pub(crate) is_exclusive: bool,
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

pub(crate) const NVIDIA: u32 = 0x10de;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PciAddress {
    pub(super) domain: u32,
    pub(super) bus: u32,
    pub(super) device: u32,
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}", self.domain, self.bus, self.device)
    }
}

impl Description {
    /// Its name with its chip, and without the versions that some drivers put in parentheses.
    pub fn kind(&self) -> String {
        let (name, details) = self.name.split_once(" (").unwrap_or((&self.name, ""));
        let details = details.split([',', '(', ')']).map(str::trim).filter(|one| !one.is_empty());
        let (name, lasting) =
            (name.trim(), details.take_while(|one| !one.contains('.')).join(", "));
        match &self.chip {
            _ if !lasting.is_empty() => format!("{name} ({lasting})"),
            Some(chip) => format!("{name} [{chip}]"),
            None => name.to_owned(),
        }
    }

    /// Its position among `all`, which was `ordinal` in another process. A card can have moved, and
    /// another driver can have the same card.
    pub(crate) fn position_in(
        &self,
        all: &[Self],
        ordinal: usize,
        is_its_driver: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        let is_it = |other: &Self| other.address == self.address && is_its_driver(&other.driver);
        let unmoved = all.get(ordinal).is_some_and(is_it).then_some(ordinal);
        unmoved.or_else(|| self.address.and(all.iter().position(is_it)))
    }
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

#[cfg(test)]
impl Description {
    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            driver: String::new(),
            is_gpu: true,
            vendor: 0,
            chip: None,
            address: None,
            is_exclusive: false,
            lacks: Vec::new(),
            declared: Declared::empty(),
            denormal_independence: Independence::All,
            rounding_independence: Independence::All,
            takes_spirv: true,
            compute_capability: None,
            radv_family: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_has_the_chip_and_no_version() {
        for (name, chip, kind) in [
            ("llvmpipe (LLVM 15.0.6, 256 bits)", None, "llvmpipe"),
            ("NVIDIA A10", Some("sm_86"), "NVIDIA A10 [sm_86]"),
            ("Intel(R) Graphics (ADL GT2)", Some("8086:46a6"), "Intel(R) Graphics (ADL GT2)"),
            ("Radeon (RADV NAVI21 (LLVM 15.0.6))", Some("1002:73bf"), "Radeon (RADV NAVI21)"),
            ("Radeon (radeonsi, navi21, LLVM 15.0.6, DRM 3.49)", None, "Radeon (radeonsi, navi21)"),
        ] {
            let description =
                Description { chip: chip.map(Into::into), ..Description::named(name) };
            assert_eq!(description.kind(), kind);
        }
    }
}
