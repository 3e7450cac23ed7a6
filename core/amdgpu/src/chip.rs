//! The generations of AMD's GPUs, and all that the model knows to differ between them.

use canonball_ir::{Float, MathOp, Op, Program};

/// What a 16-bit result leaves in the other half of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OtherHalf {
    Zeroed,
    /// The instructions that gfx8 had still zero it, except those that gained `op_sel`.
    ZeroedByOlderOpcodes,
    Kept,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Generation {
    pub name: &'static str,
    /// The starts of its chips' names: LLVM's processors, and then Mesa's families.
    chips: &'static [&'static str],
    /// LLVM, `GCNSubtarget::zeroesHigh16BitsOfDest`.
    pub(crate) other_half: OtherHalf,
    /// LLVM's `supportsMinMaxDenormModes`, and ACO's multiplication by 1.0 before gfx9.
    pub(crate) min_max_flushes: bool,
    /// Without them, NaNs are always quieted and always clamp to 0 (RDNA4 guide, "Mode register").
    pub(crate) has_ieee_and_clamp_bits: bool,
    /// Whether AMD has published what such a card gives for zeros in `med3` and `clamp`.
    pub(crate) is_measured: bool,
    /// In a short encoding, a register from 128 up is the high half of a lower one (RDNA3 guide,
    /// "16-bit Math and VGPRs").
    pub(crate) has_true16: bool,
    has_half_med3: bool,
    has_fma_legacy: bool,
}

const GFX8: Generation = Generation {
    name: "gfx8",
    chips: &["gfx80", "gfx81", "tonga", "fiji", "polaris", "vegam", "carrizo", "iceland", "stoney"],
    other_half: OtherHalf::Zeroed,
    min_max_flushes: false,
    has_ieee_and_clamp_bits: true,
    is_measured: false,
    has_true16: false,
    has_half_med3: false,
    has_fma_legacy: false,
};

const GFX9: Generation = Generation {
    name: "gfx9",
    chips: &[
        "gfx9",
        "vega1",
        "vega2",
        "raven",
        "renoir",
        "arcturus",
        "aldebaran",
        "mi100",
        "mi200",
    ],
    other_half: OtherHalf::ZeroedByOlderOpcodes,
    min_max_flushes: true,
    has_half_med3: true,
    ..GFX8
};

const GFX10: Generation = Generation {
    name: "gfx10.1",
    chips: &["gfx101", "navi1"],
    other_half: OtherHalf::Kept,
    is_measured: true,
    ..GFX9
};

const GFX10_3: Generation = Generation {
    name: "gfx10.3",
    chips: &["gfx103", "navi2", "vangogh", "rembrandt", "raphael"],
    has_fma_legacy: true,
    ..GFX10
};

const GFX11: Generation = Generation {
    name: "gfx11",
    chips: &["gfx110", "gfx115", "navi3", "phoenix", "strix"],
    has_true16: true,
    ..GFX10_3
};

const GFX12: Generation = Generation {
    name: "gfx12",
    chips: &["gfx120", "navi4"],
    has_ieee_and_clamp_bits: false,
    ..GFX11
};

impl Generation {
    pub const ALL: [&Self; 6] = [&GFX8, &GFX9, &GFX10, &GFX10_3, &GFX11, &GFX12];

    /// `chip` is one of LLVM's processors or of Mesa's families, in any letter case.
    pub fn of(chip: &str) -> Option<&'static Self> {
        let chip = chip.to_ascii_lowercase();
        Self::ALL.into_iter().find(|known| known.chips.iter().any(|start| chip.starts_with(start)))
    }

    /// Why `llc` cannot be asked to compile the program for it, if so.
    pub fn lack_for(&self, program: &Program) -> Option<String> {
        let lacking = program.insts().find(|(id, inst)| match inst.op {
            Op::Math(MathOp::FMed3) => {
                !self.has_half_med3 && program.type_of(*id).format() == Some(Float::Half)
            }
            Op::Math(MathOp::FmaLegacy) => !self.has_fma_legacy,
            _ => false,
        });
        lacking.map(|(id, inst)| {
            format!("{} has no {} on {}", self.name, inst.op.name(), program.type_of(id))
        })
    }

    /// Why a function with this `attribute` of LLVM's would not run as the model runs it, if so.
    pub fn conflict_with(&self, attribute: &str) -> Option<String> {
        let (name, value) = attribute.split_once('=')?;
        match [name, value].map(|word| word.trim().trim_matches('"')) {
            ["amdgpu-ieee" | "amdgpu-dx10-clamp", "false"] => {
                Some(format!("the model does not run a function with {attribute}"))
            }
            ["target-cpu", chip] if Self::of(chip) != Some(self) => {
                Some(format!("it has {attribute}; give llc the same -mcpu"))
            }
            _ => None,
        }
    }
}
