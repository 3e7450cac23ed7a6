//! What a finding's program computes with, and what it was compiled for.

use canonball_findings::read_program;
use canonball_ir::{DenormalMode, Scalar};
use canonball_report::Finding;
use canonball_route::{Executor, Route, Step, Tool, flag_value};
use itertools::Itertools;

#[derive(Default)]
pub(crate) struct Traits {
    pub(crate) operations: Vec<&'static str>,
    pub(crate) types: Vec<String>,
    pub(crate) modes: Vec<DenormalMode>,
    pub(crate) target: String,
}

impl Traits {
    pub(crate) fn of(finding: &Finding) -> Self {
        let target = target(&finding.route);
        let Ok(program) = read_program(&finding.program) else {
            return Self { target, ..Self::default() };
        };
        let types = program.values().flat_map(|(_, value)| {
            let scalar = match value.ty.scalar {
                Scalar::BOOL => None,
                Scalar::Int(_) => Some("integer".into()),
                float @ Scalar::Float(_) => Some(float.to_string()),
            };
            scalar.into_iter().chain(value.ty.is_vector().then(|| "vector".into()))
        });
        let modes = program.formats().map(|float| program.environment().of(float));
        Self {
            operations: program.insts().map(|(_, inst)| inst.op.name()).collect(),
            types: types.sorted().dedup().collect(),
            modes: modes.flat_map(|modes| [modes.input, modes.output]).unique().collect(),
            target,
        }
    }
}

/// The last device, chip or architecture that the route names.
fn target(route: &Route) -> String {
    let named = |step: &Step| {
        let architecture = step.triple().and_then(|triple| triple.split('-').next());
        let names = [step.device(), architecture, flag_value(&step.flags, "mcpu")];
        match (&step.tool, names.into_iter().flatten().join(" ")) {
            (Tool::Radv, _) => Some(step.arguments().concat()),
            (_, names) => Some(names).filter(|names| !names.is_empty()),
        }
    };
    let is_native = |step: &Step| matches!(step.tool, Tool::Llc | Tool::Executor(Executor::Cpu));
    let unnamed = if route.steps().any(is_native) { "the host's processor" } else { "any target" };
    route.steps().filter_map(named).last().unwrap_or_else(|| unnamed.into())
}
