//! AMD assembly is run by a model of the hardware, which has several readings where its sources leave
//! something open. Its bits are held against a compiler only if every reading gives forbidden ones.

use canonball_amdgpu::Launch;
use canonball_oracle::{Freedom, Outcome, Permitted, Ruling, Standing};

use crate::run::Run;

/// On a row where some reading is permitted, though the likeliest is not, or where they cannot be listed.
pub(crate) fn open_ruling() -> Ruling {
    Ruling { standing: Standing::Unjudged, freedoms: Freedom::OpenHardware.into() }
}

/// The result to show for that `row`, if `permitted` forbids every reading's.
pub(crate) fn certainly_wrong(
    run: &Run,
    launch: &Launch,
    row: usize,
    permitted: &Permitted,
) -> Option<Outcome> {
    let mut results: Vec<_> =
        launch.results(&run.inputs, row)?.into_iter().map(Outcome::Value).collect();
    if !results.iter().all(|result| permitted.judge(result).is_forbidden()) {
        return None;
    }
    // The compiler is blamed only if what it was given forbids them all too.
    let given = run.output.as_ref().ok().filter(|_| results.len() > 1);
    let given =
        given.map(|given| Permitted::of(&given.program, given.contract, &run.inputs.row(row)));
    let excused = given
        .and_then(|given| results.iter().position(|result| !given.judge(result).is_forbidden()));
    Some(results.swap_remove(excused.unwrap_or(0)))
}
