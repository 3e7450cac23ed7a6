//! Which of a function's wrong results are worth showing.

use std::cmp::Reverse;

use canonball_findings::{Diagnosis, Impact};
use canonball_inputs::obscurity;
use canonball_ir::{Classes, Dialect, Literal, Program};
use itertools::Itertools;

const MOST_KINDS: usize = 6;

/// The classes of special value in an input, each with both its signs.
fn specials(input: &[Literal]) -> Classes {
    let lanes = input.iter().filter_map(|value| Some((value.ty.format()?, value.bits())));
    let present: Classes =
        lanes.flat_map(|(float, lanes)| lanes.map(move |bits| float.classify(bits))).collect();
    [Classes::NAN, Classes::INFINITY, Classes::ZERO, Classes::SUBNORMAL]
        .into_iter()
        .filter(|class| class.intersects(present))
        .collect()
}

/// The most severe and plainest first. Two are of one kind if they break the same guarantee, and the special
/// values in the input of one are all in the other's.
pub(super) fn of_each_kind<'d>(
    diagnoses: impl Iterator<Item = &'d Diagnosis>,
    program: &Program,
    dialect: Dialect,
) -> Vec<&'d Diagnosis> {
    let rank = |seen: &&Diagnosis| {
        (
            Reverse(seen.verdict()),
            Impact::of(program, dialect, seen).order(),
            obscurity(&seen.input),
        )
    };
    let mut kinds: Vec<&Diagnosis> = Vec::new();
    for seen in diagnoses.sorted_by_cached_key(rank) {
        let is_like = |known: &&Diagnosis| {
            let (old, new) = (specials(&known.input), specials(&seen.input));
            known.fault() == seen.fault() && (old.contains(new) || new.contains(old))
        };
        kinds.extend((kinds.len() < MOST_KINDS && !kinds.iter().any(is_like)).then_some(seen));
    }
    kinds
}
