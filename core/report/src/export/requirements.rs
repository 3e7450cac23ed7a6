//! What a Vulkan device must have before it may be given a shader. Drivers accept more, and then owe nothing.

use itertools::Itertools;

pub(super) struct Requirement {
    /// The member of one of Vulkan's structures, such as `shaderFloat16`.
    pub(super) name: String,
    /// What `host.c` calls that structure.
    pub(super) structure: &'static str,
}

pub(super) const FLOAT_CONTROLS: &str = "controls";
pub(super) const FLOAT_CONTROLS2: &str = "controls2";

/// For each capability, its feature and the structure of that.
const FEATURES: [(&str, &str, &str); 8] = [
    ("Float16", "shaderFloat16", "features12"),
    ("Float64", "shaderFloat64", "features.features"),
    ("Int8", "shaderInt8", "features12"),
    ("Int16", "shaderInt16", "features.features"),
    ("Int64", "shaderInt64", "features.features"),
    ("StorageBuffer8BitAccess", "storageBuffer8BitAccess", "features12"),
    ("StorageBuffer16BitAccess", "storageBuffer16BitAccess", "features11"),
    ("FloatControls2", "shaderFloatControls2", FLOAT_CONTROLS2),
];

/// The execution modes that have a property for each width.
const MODES: [&str; 5] = [
    "SignedZeroInfNanPreserve",
    "DenormPreserve",
    "DenormFlushToZero",
    "RoundingModeRTE",
    "RoundingModeRTZ",
];

/// `listing` is SPIR-V assembly.
pub(super) fn requirements(listing: &str) -> Vec<Requirement> {
    let of_line = |line: &str| match line.split(' ').collect_vec()[..] {
        ["OpCapability", capability] => {
            let (_, name, structure) = FEATURES.into_iter().find(|known| known.0 == capability)?;
            Some(Requirement { name: name.into(), structure })
        }
        ["OpExecutionMode", _, mode, width @ ("16" | "32" | "64")] if MODES.contains(&mode) => {
            Some(Requirement {
                name: format!("shader{mode}Float{width}"),
                structure: FLOAT_CONTROLS,
            })
        }
        _ => None,
    };
    listing.lines().filter_map(of_line).unique_by(|one| one.name.clone()).collect()
}
