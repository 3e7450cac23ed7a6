//! How a script gets a result from code that its route never ran: it folds LLVM IR, and runs a shader.
//!
//! Either way can be blind to a fault, or have one of its own. So the script believes a right result only
//! if the recorded output gives a wrong one, and a wrong result only if the source gives a right one.

use canonball_findings::{Written, WrongBits, instructions};
use canonball_formats::{
    Artifact,
    llvm::{Form, write_literal},
};
use canonball_ir::{Flags, Literal, Program};
use canonball_oracle::{Choices, Freedom, Inputs, Outcome, Permitted, execute};
use itertools::Itertools;

use super::{materials::Materials, shell::shell_words};

pub(super) enum Evaluation {
    Fold(Fold),
    /// With the command that builds the host program.
    Vulkan {
        build: String,
    },
}

pub(super) struct Fold {
    /// The variable that holds `opt`.
    pub(super) opt: String,
    /// A program for `sed -E` that puts the input in place of the arguments.
    pub(super) substitution: String,
    pub(super) ty: String,
    pub(super) expected: String,
    pub(super) observed: String,
    /// Folding takes no notice of flags. If the fault lies in nothing else, it is gone once they are.
    pub(super) lies_in_flags: bool,
}

impl Fold {
    /// `None` unless the function has the arguments and the result that Canonball gave it.
    pub(super) fn new(materials: &Materials, opt: String) -> Option<Self> {
        let (case, input) = (&materials.case, &materials.case.diagnosis.input);
        let WrongBits { observed: outcome @ Outcome::Value(observed), reference, .. } =
            case.diagnosis.wrong_bits()?
        else {
            return None;
        };
        if case.form != Form::Function || case.wording.is_verbatim() {
            return None;
        }
        let run = execute(
            &reference.program,
            reference.contract,
            Choices::REFERENCE,
            &Inputs::single(input),
        );
        let edit = |(index, value): (usize, &Literal)| {
            format!(
                "s/%{}([^.[:alnum:]_]|$)/{}\\1/g",
                Program::param_name(index),
                write_literal(value)
            )
        };
        let lies_in_flags = case.diagnosis.culprit.made_program().is_some_and(|made| {
            let freedoms = Permitted::of(made, reference.contract, input).judge(outcome).freedoms;
            made.carries(Flags::FAST_MATH)
                && !made.flushes()
                && !freedoms.contains(Freedom::NanChoice)
        });
        Some(Self {
            opt,
            substitution: input.iter().enumerate().map(edit).join("; "),
            ty: observed.ty.to_string(),
            expected: write_literal(&run.result().literal(0)).to_string(),
            observed: write_literal(observed).to_string(),
            lies_in_flags,
        })
    }
}

/// A few short codes of other versions, each on one line and quoted for the shell, and whether it is right.
/// Disassemblers differ too much for SPIR-V to be compared so.
pub(super) fn judged<'w>(
    written: impl DoubleEndedIterator<Item = &'w Written>,
    wrong: &Artifact,
) -> Vec<(String, bool)> {
    const MOST: usize = 8;
    const MOST_BYTES: usize = 2000;
    let Some(wrong) = wrong.text().map(|text| instructions(text, wrong.format())) else {
        return Vec::new();
    };
    let quoted = |one: &Written| {
        let line = one.code.lines().filter(|line| !line.ends_with(':')).join(" ");
        (shell_words([&*line]), one.is_right)
    };
    // The same instructions can be right with other attributes.
    let telling = written.rev().filter(|one| one.code.len() <= MOST_BYTES && one.code != wrong);
    telling.take(MOST).map(quoted).collect()
}
