//! What tells a tool's wrong code from its right code.
//!
//! What a fix will write is not known. So the sign is the vaguest that tells all the code that is known
//! to be wrong from all that is known to be right.

use std::cmp::Reverse;

use canonball_formats::Format;
use itertools::Itertools;

use super::pattern::{Pattern, candidates, read};

/// The search takes time by the square of this, and a reduced program has far fewer.
const MOST_INSTRUCTIONS: usize = 256;

/// How the wrong code is known.
pub(super) enum Sign {
    /// It has one of these, and no right code does.
    Has(Vec<Pattern>),
    /// It has one of these, but that may not be why it is wrong.
    HasByChance(Vec<Pattern>),
    /// It lacks this, and all right code has it.
    Lacks(Pattern),
}

impl Sign {
    /// `None` if nothing tells them apart.
    pub(super) fn between(wrong: &[String], right: &[String], format: Format) -> Option<Self> {
        let read = |all: &[String]| all.iter().map(|code| read(code, format)).collect_vec();
        let (wrong, right) = (read(wrong), read(right));
        if wrong.iter().chain(&right).any(|code| code.len() > MOST_INSTRUCTIONS) {
            return None;
        }
        let lacked = || {
            let mut in_all = candidates(right.first()?, format)
                .filter(|pattern| right.iter().all(|code| pattern.is_in(code)));
            in_all
                .find(|pattern| pattern.computes() && !wrong.iter().any(|code| pattern.is_in(code)))
        };
        match covering(&wrong, &right, format) {
            // Releases move data in different ways, whether or not they are right.
            Some(has)
                if has.iter().any(|one| !one.computes())
                    && wrong[0].iter().any(Pattern::computes) =>
            {
                Some(lacked().map_or(Self::HasByChance(has), Self::Lacks))
            }
            Some(has) if right.is_empty() => Some(Self::HasByChance(has)),
            Some(has) => Some(Self::Has(has)),
            None => lacked().map(Self::Lacks),
        }
    }
}

/// A few patterns, so that each `wrong` code has one and no `right` code has any.
fn covering(
    wrong: &[Vec<Pattern>],
    right: &[Vec<Pattern>],
    format: Format,
) -> Option<Vec<Pattern>> {
    let (mut chosen, mut uncovered) = (Vec::new(), wrong.iter().collect_vec());
    while let Some(code) = uncovered.first() {
        let distinctive = candidates(code, format)
            .filter(|pattern| !right.iter().any(|code| pattern.is_in(code)));
        let best = distinctive.min_by_key(|pattern| {
            let covered = uncovered.iter().filter(|code| pattern.is_in(code)).count();
            (!pattern.computes(), Reverse(covered))
        })?;
        // With nothing to tell it from, the bare opcode would match much that a fix might write.
        let covers_as_much = |sharper: &Pattern| {
            right.is_empty() && uncovered.iter().all(|code| sharper.is_in(code) == best.is_in(code))
        };
        let best = best.with_operands(code).filter(covers_as_much).unwrap_or(best);
        uncovered.retain(|code| !best.is_in(code));
        chosen.push(best);
    }
    Some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_keeps_the_operands_that_all_wrong_code_has() {
        let guess =
            |wrong: [&str; 2]| match Sign::between(&wrong.map(String::from), &[], Format::Object) {
                Some(Sign::HasByChance(all)) => all.iter().map(Pattern::for_file_check).join(" "),
                _ => String::new(),
            };
        assert_eq!(
            guess(["fcvtzs h0, h0", "fcvtzs h1, h0"]),
            "fcvtzs{{.*}}h{{[0-9]+}}{{.*}}h{{[0-9]+}}"
        );
        assert_eq!(guess(["fcvtzs h0, h0", "fcvtzs w8, s0"]), "fcvtzs");
    }
}
