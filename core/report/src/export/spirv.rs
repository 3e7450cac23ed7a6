//! The forms of a finding whose culprit reads SPIR-V.

use canonball_formats::{Artifact, Cells, Format};
use canonball_ir::Literal;
use canonball_oracle::Outcome;
use canonball_route::Api;
use itertools::Itertools;

use super::{
    materials::{Materials, commented},
    requirements::{FLOAT_CONTROLS, FLOAT_CONTROLS2, Requirement, requirements},
};

/// The culprit's input as text, under the commands that assemble it and show the fault.
pub(super) fn assembly(materials: &Materials) -> Option<String> {
    let (file, module) = materials
        .named(materials.finding.culprit.step)
        .filter(|(_, given)| given.format() == Format::Spirv)?;
    // The second word of a module holds its version.
    let [minor, major] = [5, 6].map(|at| module.bytes().get(at));
    let assemble = format!("spirv-as --target-env spv{}.{} test.spvasm -o {file}", major?, minor?);
    let commands =
        [assemble].into_iter().chain(materials.commands().lines().map(str::to_owned)).collect_vec();
    Some(
        [commented(";", &materials.explanation()), commented("; $", &commands), module.listing()?]
            .join("\n"),
    )
}

/// The runner cannot bind one buffer several times, so each view gets a copy of the cells. Results
/// are compared as integers, since a comparison of floats equates both zeros and no NaNs.
pub(super) fn vkrunner(materials: &Materials) -> Option<String> {
    let Materials { finding, case, .. } = materials;
    let (program, input) = (&case.program, &case.diagnosis.input);
    let witness =
        finding.witness.as_ref().filter(|_| finding.route.executor().api() == Some(Api::Vulkan))?;
    let listing = materials.given(finding.route.stages.len()).and_then(Artifact::listing)?;
    let (cells, result) = (Cells::of([program]), program.result_type());
    let Ok(Outcome::Value(observed)) = Outcome::parse(&witness.observed.bits, result) else {
        return None;
    };

    let features = requirements(&listing).into_iter().map(|Requirement { name, structure }| match structure {
        FLOAT_CONTROLS => format!("# The device must have {name}, which vkrunner cannot ask for.\n"),
        FLOAT_CONTROLS2 => format!(
            "VK_KHR_shader_float_controls2\n\
             # A vkrunner that does not know this feature skips the test. Lavapipe runs it without.\n{name}\n"
        ),
        _ => name + "\n",
    });
    let features = features.collect::<String>();
    let row = [Cells::selector(0, result.scalar)]
        .into_iter()
        .chain(input.iter().flat_map(Literal::bits))
        .pad_using(cells.per_row(), |_| 0);
    let row = row.map(|cell| format!("{cell:#x}")).join(" ");
    let buffers = (0..Cells::VIEWS.len()).map(|view| {
        format!(
            "ssbo {view} {}\nssbo {view} subdata uint64_t 0 {row}\n",
            8 * cells.per_row() * Cells::WORKGROUP
        )
    });

    let (view, permitted) = (Cells::view(result.scalar), materials.permitted_ranges());
    let integer = match Cells::VIEWS[view].width() {
        16 => "uint16_t",
        32 => "uint",
        _ => "uint64_t",
    };
    let probes =
        cells.result().zip(&observed.lanes).enumerate().flat_map(|(lane, (cell, seen))| {
            let comparisons = match &permitted[lane][..] {
                [only] if only.first == only.last => vec![("==", only.first)],
                [only] if only.step == 1 => vec![(">=", only.first), ("<=", only.last)],
                ranges => seen
                    .bits()
                    .filter(|bits| {
                        !ranges.iter().any(|range| (range.first..=range.last).contains(bits))
                    })
                    .map(|bits| ("!=", bits))
                    .into_iter()
                    .collect(),
            };
            comparisons.into_iter().map(move |(relation, bits)| {
                format!("probe ssbo {integer} {view} {} {relation} {bits:#x}\n", 8 * cell)
            })
        });
    let probes = Some(probes.collect::<String>()).filter(|probes| !probes.is_empty())?;
    Some(format!(
        "{}\n[require]\nvulkan 1.2\n{features}\n[compute shader spirv]\n{}\n\n[test]\n{}compute 1 1 1\n{probes}",
        commented("#", &materials.explanation()),
        listing.trim_end(),
        buffers.format("")
    ))
}
