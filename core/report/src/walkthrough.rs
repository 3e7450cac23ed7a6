//! A finding's program step by step: line by line, and stage by stage.

use canonball_findings::{Evidence, Rejection};
use canonball_formats::{Artifact, Document, Lifted, function_name, llvm};
use canonball_oracle::{Choices, Inputs, execute};

use crate::Shown;

/// Each line of the function, with the value that the reference execution gives it on the input.
pub fn annotated_lines(evidence: &Evidence) -> Result<Vec<(String, Option<Shown>)>, Rejection> {
    let (text, (_, input)) = (&evidence.divergence.program, evidence.divergence.read()?);
    let document = Document::new(Artifact::LlvmIr(text.clone()), None);
    let Lifted { program, steps, .. } = document.open()?.lift(&function_name(0))?;
    let contract = evidence.divergence.contract;
    let [run, open] = [Choices::REFERENCE, Choices::OPEN]
        .map(|choices| execute(&program, contract, choices, &Inputs::single(&input)));
    let value_on = |line: usize| {
        let step = steps.iter().find(|step| {
            document.position(step.at).is_some_and(|position| position.line == line)
        })?;
        let value =
            step.value.filter(|&id| program.inst(id).is_some() && run.reaches(step.block, 0))?;
        Some(Shown::computed(&open.value(value).literal(0), contract))
    };
    let function = text.lines().take_while(|line| !line.is_empty());
    Ok(function.zip(1..).map(|(line, number)| (line.to_owned(), value_on(number))).collect())
}

/// What each stage wrote, in LLVM's syntax, where that can be read back.
pub fn read_back(evidence: &Evidence) -> Result<Vec<Option<String>>, Rejection> {
    let (source, _) = evidence.divergence.read()?;
    let read = |output: &Artifact| {
        output.open().ok()?.counterpart(&evidence.wording.function(0), &source).ok()
    };
    Ok(evidence
        .stages
        .iter()
        .map(|stage| Some(llvm::write_program(&read(stage.output.as_ref()?)?)))
        .collect())
}
