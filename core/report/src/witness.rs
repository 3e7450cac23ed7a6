//! The input, the permitted bits and the observed bits of a finding, ready to show.

use canonball_findings::{Diagnosis, Snapshot, WrongBits};
use canonball_ir::{Inst, Interface, Lane, Literal, Program};
use canonball_oracle::{Contract, Guarantee, Outcome, Permitted, PermittedRange, Standing};
use canonball_route::Route;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Definition;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Witness {
    #[schema(value_type = String)]
    pub guarantee: Guarantee,
    /// The guarantee in words, with its source.
    pub rule: String,
    /// Of the operations and modes that the fault involves.
    #[serde(default)]
    pub definitions: Vec<Definition>,
    pub input: Vec<Shown>,
    pub permitted: Vec<PermittedBits>,
    pub observed: Shown,
    /// `model`, or the executor whose device gave the bits.
    pub seen_on: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Shown {
    pub name: String,
    pub bits: String,
    /// Such as `negative subnormal, -1e-45`.
    pub meaning: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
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
    /// `None` for a crash or a timeout.
    pub fn of(diagnosis: &Diagnosis, route: &Route) -> Option<Self> {
        let WrongBits { observed, guarantee, reference, .. } = diagnosis.wrong_bits()?;
        let permitted = &Permitted::of(&reference.program, reference.contract, &diagnosis.input);
        // A report shows what the culprit was given, which may be in another language than the source.
        let forbids_it = |given: &&Snapshot| {
            Permitted::of(&given.program, given.contract, &diagnosis.input)
                .judge(observed)
                .is_forbidden()
        };
        let shown = diagnosis.culprit.given.as_ref().filter(forbids_it).unwrap_or(reference);
        let definitions =
            definitions(&shown.program, shown.contract, diagnosis.culprit.made_program());
        let (mut input, mut observed) =
            (Shown::arguments(&diagnosis.input), Shown::result(observed));
        let places = reference.program.interface().into_iter().flat_map(Interface::places);
        for (shown, place) in input.iter_mut().chain([&mut observed]).zip(places) {
            shown.meaning = format!("{}: {}", place.describe(), shown.meaning);
        }
        Some(Self {
            guarantee: *guarantee,
            rule: rule(
                *guarantee,
                permitted,
                &definitions,
                Definition::of_rewrites(&shown.program, shown.contract),
            ),
            definitions,
            input,
            permitted: PermittedBits::all(permitted),
            observed,
            seen_on: route.executor().name().to_owned(),
        })
    }
}

/// Of the `program`'s modes and its last few operations. If it has more, only those count that are not in what was `made` of it.
pub(crate) fn definitions(
    program: &Program,
    contract: Contract,
    made: Option<&Program>,
) -> Vec<Definition> {
    const MOST: usize = 4;
    let mut insts = program.insts().map(|(_, inst)| inst).collect_vec();
    if program.has_limits() {
        insts.retain(|inst| inst.op.row().computes_on_floats);
    }
    let is_gone =
        |old: &&Inst| made.is_some_and(|made| made.insts().all(|(_, new)| new.op != old.op));
    if insts.len() > MOST && insts.iter().any(is_gone) {
        insts.retain(is_gone);
    }
    let all = insts.iter().map(|inst| Definition::of(inst.op, inst.flags, contract.dialect()));
    let operations = all.unique_by(|definition| definition.operation.clone()).tail(MOST);
    operations
        .chain(Definition::of_modes(program, contract.dialect()))
        .chain(Definition::of_rewrites(program, contract))
        .collect()
}

/// A result that is simply wrong breaks no rule but those of its operations.
pub(crate) fn rule(
    guarantee: Guarantee,
    permitted: &Permitted,
    definitions: &[Definition],
    rewrites: Option<Definition>,
) -> String {
    let stated = |one: &Definition| format!("`{}` {}.", one.operation, one.rule);
    if guarantee != Guarantee::Value || definitions.is_empty() {
        // Whoever sees the flags will ask why they do not excuse it.
        let rewrites = rewrites.as_ref().filter(|_| guarantee == Guarantee::Rounding);
        return [sentence(&guarantee.rule(permitted))]
            .into_iter()
            .chain(rewrites.map(stated))
            .join(" ");
    }
    definitions.iter().map(stated).join(" ")
}

/// With a capital and a full stop.
pub(crate) fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at_checked(1).unwrap_or(("", clause));
    format!("{}{rest}.", first.to_ascii_uppercase())
}

impl Shown {
    pub(crate) fn new(name: String, value: &Literal) -> Self {
        Self { name, bits: value.to_string(), meaning: meaning(value) }
    }

    /// Where the contract has no poison, that stands for an undefined value, which has no bits of its own.
    pub(crate) fn computed(value: &Literal, contract: Contract) -> Self {
        let shown = Self::new("result".to_owned(), value);
        if contract.has_poison() {
            shown
        } else {
            Self { bits: shown.bits.replace("poison", "undefined"), ..shown }
        }
    }

    pub fn arguments(input: &[Literal]) -> Vec<Self> {
        input
            .iter()
            .enumerate()
            .map(|(n, value)| Self::new(Program::param_name(n), value))
            .collect()
    }

    pub fn result(observed: &Outcome) -> Self {
        let name = "result".to_owned();
        match observed {
            Outcome::Value(value) => Self::new(name, value),
            Outcome::UndefinedBehaviour => {
                Self { name, bits: observed.to_string(), meaning: "no value".into() }
            }
        }
    }
}

impl PermittedBits {
    pub fn all(permitted: &Permitted) -> Vec<Self> {
        let of_lane = |lane| {
            permitted
                .ranges(lane)
                .into_iter()
                .map(move |range| permitted_bits(permitted, lane, range))
        };
        (0..permitted.ty().lane_count()).flat_map(of_lane).collect()
    }
}

fn permitted_bits(permitted: &Permitted, lane: usize, range: PermittedRange) -> PermittedBits {
    let result = permitted.ty();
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
        } else if range.step > 1 {
            format!("{} in steps of {}", ends(meaning, " to "), range.step)
        } else {
            ends(meaning, " to ")
        },
        because: permitted.reasons(range.ruling),
        disputed: range.ruling.standing == Standing::Disputed,
    }
}

fn meaning(value: &Literal) -> String {
    let lane = |lane: &Lane| match (lane.bits(), value.ty.format()) {
        (None, _) if *lane == Lane::Undef => "never written".to_owned(),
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
