//! The AMD assembly that gives a finding's bits, as its report shows it.

use canonball_amdgpu::{Launch, Listing, Shown};
use canonball_findings::{Outputs, Symptom};
use canonball_formats::Artifact;
use canonball_oracle::Inputs;

use super::materials::Materials;

/// Of the ways in which the code was compiled and run, the first that gives the observed bits.
pub(super) fn at_fault<'a>(materials: &Materials<'a>) -> Option<Shown<'a>> {
    let (evidence, case) = (materials.evidence, &materials.case);
    let Symptom::WrongBits { observed } = &evidence.divergence.symptom else { return None };
    let names = [evidence.wording.function(0)];
    let given = Outputs::new(&evidence.divergence.route, &case.contracts, &evidence.stages, &names)
        .last(0, &case.program)
        .ok()?;
    let Some(Artifact::Amdgpu(text)) = &evidence.stages.last()?.output else { return None };
    let (listing, inputs) = (Listing::read(text), Inputs::single(&case.diagnosis.input));
    let launches = listing.launches(&names[0], 0, &given.program).ok()?;
    let gives_them = |launch: &Launch| {
        launch.results(&inputs, 0).into_iter().flatten().any(|bits| bits.to_string() == *observed)
    };
    let number = launches.iter().position(gives_them)?;
    listing.shown(&names[0], number, &launches[number])
}
