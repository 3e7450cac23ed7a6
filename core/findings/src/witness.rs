//! The input, the permitted bits and the observed bits of a finding, ready to show.

use canonball_ir::{Lane, Literal, Program, Type};
use canonball_oracle::{Guarantee, Outcome, Permitted, PermittedRange, Standing};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    pub guarantee: Guarantee,
    /// The guarantee in words, with its source.
    pub rule: String,
    pub input: Vec<Shown>,
    pub permitted: Vec<PermittedBits>,
    pub observed: Shown,
    /// `model`, or the executor whose device gave the bits.
    pub seen_on: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shown {
    pub name: String,
    pub bits: String,
    /// Such as `negative subnormal, -1e-45`.
    pub meaning: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PermittedBits {
    /// `None` for a scalar.
    pub lane: Option<usize>,
    /// One pattern, or `first..=last`.
    pub bits: String,
    pub meaning: String,
    /// The rules that allow it. The reference result needs none.
    pub because: Vec<String>,
    pub disputed: bool,
}

impl Witness {
    pub(crate) fn new(
        guarantee: Guarantee,
        input: &[Literal],
        permitted: &Permitted,
        observed: &Outcome,
        seen_on: &str,
    ) -> Self {
        let result = permitted.ty();
        let show = |name: String, value: &Literal| Shown {
            name,
            bits: value.to_string(),
            meaning: meaning(value),
        };
        let lanes = (0..result.lane_count()).flat_map(|lane| {
            permitted.ranges(lane).into_iter().map(move |range| permitted_bits(result, lane, range))
        });
        Self {
            guarantee,
            rule: guarantee.rule().to_owned(),
            input: input
                .iter()
                .enumerate()
                .map(|(n, value)| show(Program::param_name(n), value))
                .collect(),
            permitted: lanes.collect(),
            observed: match observed {
                Outcome::Value(value) => show("result".into(), value),
                Outcome::UndefinedBehaviour => Shown {
                    name: "result".into(),
                    bits: observed.to_string(),
                    meaning: "no value".into(),
                },
            },
            seen_on: seen_on.to_owned(),
        }
    }
}

fn permitted_bits(result: Type, lane: usize, range: PermittedRange) -> PermittedBits {
    let [first, last] =
        [range.first, range.last].map(|bits| Literal::splat(result.with_lanes(1), bits));
    let ends = |show: fn(&Literal) -> String, between| {
        [&first, &last].map(show).iter().dedup().join(between)
    };
    PermittedBits {
        lane: result.is_vector().then_some(lane),
        bits: ends(Literal::to_string, "..="),
        meaning: if range.last - range.first == result.scalar.mask() {
            "anything".into()
        } else {
            ends(meaning, " to ")
        },
        because: range.ruling.freedoms.iter().map(|freedom| freedom.rule().to_owned()).collect(),
        disputed: range.ruling.standing == Standing::Disputed,
    }
}

fn meaning(value: &Literal) -> String {
    let lane = |lane: &Lane| match (lane.bits(), value.ty.format()) {
        (None, _) => "no value".to_owned(),
        (Some(bits), None) if value.ty.scalar.width() == 1 => (bits == 1).to_string(),
        (Some(bits), None) => value.ty.scalar.signed(bits).to_string(),
        (Some(bits), Some(float)) => {
            let class = float.classify(bits).describe();
            let has_digits = (1..float.infinity()).contains(&float.magnitude(bits));
            if has_digits { format!("{class}, {}", float.decimal(bits)) } else { class }
        }
    };
    value.lanes.iter().map(lane).join("; ")
}
