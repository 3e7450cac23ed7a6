//! Gathers the code that is known to be wrong and to be right, and finds what tells them apart.

use canonball_findings::{ConfirmedCase, WrongBits, instructions};
use canonball_formats::{Format, llvm};
use canonball_ir::{Def, Flags, Program};
use canonball_oracle::Permitted;
use itertools::Itertools;

use super::{pattern::Pattern, sign::Sign};

/// Of those that are right, and of those that are wrong.
const MOST_VERSIONS: usize = 12;

/// What is wrong in the output of the last blamed step.
pub(super) struct Offender {
    pub(super) step: usize,
    pub(super) sign: Sign,
}

impl Offender {
    pub(super) fn of(case: &ConfirmedCase) -> Option<Self> {
        let (wrong_bits, step) =
            (case.diagnosis.wrong_bits()?, case.diagnosis.blamed_steps().last()?);
        let output = case.stages.get(step)?.output.as_ref()?;
        let format = output.format();
        let listing = output.listing().or_else(|| case.follow_up.listing.clone())?;
        let known = |is_right: bool| {
            let written = case.follow_up.written.iter().filter(move |one| one.is_right == is_right);
            written.map(|one| one.code.clone()).take(MOST_VERSIONS)
        };
        let wrong = [instructions(&listing, format)].into_iter().chain(known(false)).collect_vec();
        // To leave the code as it was would be right.
        let given = case.given_to(step).filter(|given| given.format() == format);
        let given = given.and_then(|given| Some(instructions(&given.listing()?, format)));
        let right = known(true).chain(given).collect_vec();

        let repairs = (format == Format::LlvmIr).then(|| repairs(case, wrong_bits, &wrong[0]));
        let with_repairs = [right.clone(), repairs.unwrap_or_default()].concat();
        let sign = match Sign::between(&wrong, &with_repairs, format) {
            Some(sign) if matches!(sign, Sign::Has(_)) || with_repairs == right => sign,
            _ => match Sign::between(&wrong, &right, format)? {
                Sign::Has(patterns) => Sign::HasByChance(patterns),
                sign => sign,
            },
        };
        Some(Self { step, sign })
    }

    /// Those whose presence shows the fault.
    pub(super) fn certain_patterns(&self) -> &[Pattern] {
        match &self.sign {
            Sign::Has(patterns) => patterns,
            Sign::HasByChance(_) | Sign::Lacks(_) => &[],
        }
    }
}

/// The culprit's output with one flag less, wherever that mends it. A test must then look for the flag.
fn repairs(
    case: &ConfirmedCase,
    WrongBits { observed, reference, .. }: &WrongBits,
    code: &str,
) -> Vec<String> {
    let Some(made) = case.diagnosis.culprit.made_program() else { return Vec::new() };
    let without = |site, flag: Flags| {
        made.rewrite(|builder, id, mut value| {
            if let Def::Inst(inst) = &mut value.def {
                inst.flags -= flag.when(id == site);
            }
            builder.push(value)
        })
    };
    let is_mended = |program: &Program| {
        Permitted::of(program, reference.contract, &case.diagnosis.input)
            .judge(observed)
            .is_forbidden()
    };
    let sites = made.insts().flat_map(|(id, inst)| {
        (inst.flags & (Flags::FAST_MATH | Flags::INTEGER)).iter().map(move |flag| (id, flag))
    });
    let mended =
        sites.filter_map(|(id, flag)| Some((flag, without(id, flag).ok().filter(is_mended)?)));
    // The first has the pass's own names for values, and the second keeps the flag elsewhere.
    let both = |(flag, program): (Flags, Program)| {
        [
            code.split(' ').filter(|word| Flags::from_word(word) != Some(flag)).join(" "),
            instructions(&llvm::write_program(&program), Format::LlvmIr),
        ]
    };
    mended.flat_map(both).filter(|repair| repair != code).collect()
}
