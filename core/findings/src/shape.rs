//! What the rest of Canonball takes for granted about records that a worker wrote.

use canonball_formats::Format;
use canonball_ir::Program;
use canonball_route::{Executor, is_plain_name};

use crate::{
    Invocation, Outputs, Rejection, Role, StageRecord,
    rejection::{require, require_small},
};

const MAX_PASSES: usize = 256;

/// For the `outputs` of just the `source`, whose way ended early if there is a `failed_step`.
pub(crate) fn check(
    outputs: &Outputs,
    source: &Program,
    failed_step: Option<usize>,
) -> Result<(), Rejection> {
    require(follows_the_route(outputs, failed_step), "the stage records do not match the route")?;
    require(has_fitting_roles(outputs), "a stage's role does not fit what it did")?;
    require(is_identifier(&outputs.names[0]), "the function's name is not plain")?;
    require_small(source, source)?;
    for StageRecord { commands, output, passes, .. } in outputs.stages {
        require(passes.len() <= MAX_PASSES, "a stage has more than 256 passes")?;
        let names_are_plain =
            commands.iter().all(is_plain) && passes.iter().all(|pass| is_plain_name(&pass.name));
        require(names_are_plain, "a tool, pass or file has a name that is not plain")?;
        for artifact in output.iter().chain(passes.iter().map(|pass| &pass.output)) {
            require(!artifact.text().is_some_and(|text| text.contains('\0')), "IR is not text")?;
        }
    }
    // A crash is judged without reading back what came before it.
    let mut read = outputs.read_back(0, source).flatten().filter(|_| failed_step.is_none());
    read.try_for_each(|output| require_small(&output.program, source))
}

/// An output for each stage, up to the one that failed or to what the executor takes.
fn follows_the_route(Outputs { route, stages, .. }: &Outputs, failed_step: Option<usize>) -> bool {
    let formats: Vec<_> = stages.iter().map(StageRecord::format).collect();
    let passed_on =
        formats.iter().take_while(|format| format.is_some_and(|format| !format.is_final())).count();
    let (rest, named) = (&formats[passed_on..], route.stages.len());
    // What is only run comes from the last stage, or from the executor's own compiler.
    let reaches_the_executor = match (route.executor(), rest) {
        (Executor::Model | Executor::Driver(_), []) => passed_on == named,
        (Executor::Model, [Some(Format::Amdgpu)]) => passed_on + 1 == named,
        (Executor::Cpu, [Some(Format::Object)])
        | (Executor::Driver(_), [Some(Format::OpenclC | Format::Cubin)]) => {
            [passed_on, passed_on + 1].contains(&named)
        }
        _ => false,
    };
    match failed_step.filter(|&step| !route.is_driver(step)) {
        Some(step) => passed_on == step && rest == [None],
        None => reaches_the_executor,
    }
}

fn has_fitting_roles(outputs: &Outputs) -> bool {
    let mut given = Format::of(outputs.contracts.source.dialect());
    outputs.stages.iter().all(|stage| {
        let written = stage.format().filter(|format| !format.is_final()).unwrap_or(given);
        let changes_contract = std::mem::replace(&mut given, written) != written;
        let is_own = stage.role >= Role::Proposal || stage.format() == Some(Format::OpenclC);
        stage.commands.is_empty() == is_own && (stage.role.translates() || !changes_contract)
    })
}

fn is_plain(
    Invocation { tool, version, flags, input, output, environment, .. }: &Invocation,
) -> bool {
    [tool.file_name(), version, input, output].into_iter().all(is_plain_name)
        && flags.iter().chain(environment).all(|word| !word.contains(char::is_control))
        && environment.iter().all(|setting| setting.contains('=') && !setting.starts_with('-'))
}

/// Whether a function's name can stand in a script and in C. SPIR-V may know it only as `%id`.
fn is_identifier(name: &str) -> bool {
    name.len() <= 1024 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.%".contains(c))
}
