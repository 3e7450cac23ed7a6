//! Values as sign, exponent and mantissa, with the bits that differ marked.

use std::collections::HashSet;

use canonball_findings::{Rejection, read_program};
use canonball_ir::{Literal, Program, Scalar, Type};
use canonball_oracle::Verdict;
use canonball_report::{PermittedBits, Shown, Witness};
use itertools::Itertools;

use crate::store::{DeviceResult, Disagreement};

/// The rows of one lane of the result, or of the arguments.
pub(crate) struct LaneRows {
    pub(crate) heading: Option<String>,
    pub(crate) rows: Vec<Row>,
}

#[derive(Default)]
pub(crate) struct Row {
    pub(crate) label: String,
    pub(crate) is_wrong: bool,
    /// None for poison, one for a value, and two for the ends of a range.
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) meaning: String,
    pub(crate) notes: Vec<String>,
}

pub(crate) struct Pattern {
    pub(crate) hex: String,
    pub(crate) fields: Vec<Field>,
}

pub(crate) struct Field {
    pub(crate) name: &'static str,
    /// Digits, and whether they differ.
    pub(crate) runs: Vec<(String, bool)>,
}

fn pattern(scalar: Scalar, bits: u64, other: Option<u64>) -> Pattern {
    let (width, differing) = (scalar.width(), other.map_or(0, |other| other ^ bits));
    let spans = match scalar.format().map(|float| float.mantissa_width()) {
        Some(mantissa) => vec![
            ("sign", width - 1..width),
            ("exponent", mantissa..width - 1),
            ("mantissa", 0..mantissa),
        ],
        None => vec![("integer", 0..width)],
    };
    let field = |(name, positions): (_, std::ops::Range<u32>)| {
        let runs = positions.rev().chunk_by(|at| differing >> at & 1 == 1);
        Field {
            name,
            runs: runs
                .into_iter()
                .map(|(differs, run)| (run.map(|at| bits >> at & 1).join(""), differs))
                .collect(),
        }
    };
    Pattern {
        hex: Literal::splat(Type { scalar, lanes: 1 }, bits).to_string(),
        fields: spans.into_iter().map(field).collect(),
    }
}

/// `None` where there is poison or undefined behaviour.
fn lane_bits(text: &str, ty: Type, lane: usize) -> Option<u64> {
    Literal::parse(text, ty).ok()?.lanes.get(lane)?.bits()
}

fn lane_meaning(shown: &Shown, lane: usize) -> String {
    shown.meaning.split("; ").nth(lane).unwrap_or(&shown.meaning).to_owned()
}

fn arguments(input: &[Literal]) -> LaneRows {
    let rows = Shown::arguments(input).into_iter().zip(input).flat_map(|(shown, value)| {
        value.bits().enumerate().map(move |(lane, bits)| Row {
            label: format!(
                "Input {}{}",
                shown.name,
                if value.ty.is_vector() { format!("[{lane}]") } else { String::new() }
            ),
            patterns: vec![pattern(value.ty.scalar, bits, None)],
            meaning: lane_meaning(&shown, lane),
            ..Row::default()
        })
    });
    LaneRows { heading: None, rows: rows.collect() }
}

fn with_arguments(
    input: &[Literal],
    ty: Type,
    rows_of: impl Fn(usize) -> Vec<Row>,
) -> Vec<LaneRows> {
    let lanes = (0..ty.lane_count()).map(|lane| LaneRows {
        heading: ty.is_vector().then(|| format!("Lane {lane}")),
        rows: rows_of(lane),
    });
    [arguments(input)].into_iter().chain(lanes).collect()
}

fn ends(range: &PermittedBits, ty: Type) -> Vec<u64> {
    range.bits.split("..=").filter_map(|end| lane_bits(end, ty.with_lanes(1), 0)).collect()
}

fn of_lane(permitted: &[PermittedBits], lane: usize) -> impl Iterator<Item = &PermittedBits> {
    permitted.iter().filter(move |range| range.lane.unwrap_or(0) == lane)
}

/// The best justified comes first, and is the reference result if it needs no rule's excuse.
fn permitted_rows(permitted: &[PermittedBits], ty: Type, lane: usize) -> Vec<Row> {
    let mut stated = HashSet::new();
    let rows = of_lane(permitted, lane).enumerate().map(|(at, range)| Row {
        label: match range.disputed {
            true => "Disputed",
            false if at == 0 && range.because.is_empty() => "Reference",
            false => "Permitted",
        }
        .into(),
        patterns: ends(range, ty).iter().map(|&end| pattern(ty.scalar, end, None)).collect(),
        meaning: range.meaning.clone(),
        notes: range.because.iter().filter(|&why| stated.insert(why)).cloned().collect(),
        is_wrong: false,
    });
    rows.collect()
}

/// The observed value follows the reference, and both have the bits marked in which they differ.
pub(crate) fn of_witness(witness: &Witness, input: &[Literal], ty: Type) -> Vec<LaneRows> {
    with_arguments(input, ty, |lane| {
        let observed = lane_bits(&witness.observed.bits, ty, lane);
        let ranges = of_lane(&witness.permitted, lane).map(|range| ends(range, ty)).collect_vec();
        let has_it = |ends: &Vec<u64>| (ends.first()..=ends.last()).contains(&observed.as_ref());
        let is_wrong = !ty.is_vector() || !ranges.iter().any(has_it);
        let reference = ranges.first().and_then(|ends| ends.first().copied()).filter(|_| is_wrong);
        let mut rows = permitted_rows(&witness.permitted, ty, lane);
        if let Some(bits) = reference {
            rows[0].patterns[0] = pattern(ty.scalar, bits, observed);
        }
        let observed = Row {
            label: format!("Observed on {}", witness.seen_on),
            is_wrong,
            patterns: observed.iter().map(|&bits| pattern(ty.scalar, bits, reference)).collect(),
            meaning: if observed.is_some() {
                lane_meaning(&witness.observed, lane)
            } else {
                format!("no value: {}", witness.observed.bits)
            },
            notes: Vec::new(),
        };
        rows.insert(rows.len().min(1), observed);
        rows
    })
}

/// Marks the bits that differ from the first device that gave the reference result, or else from the first device.
pub(crate) fn of_disagreement(
    Disagreement { program, input, permitted, results, .. }: &Disagreement,
) -> Result<Vec<LaneRows>, Rejection> {
    let program: Program = read_program(program)?;
    let input: Vec<_> = input
        .iter()
        .zip(program.params())
        .map(|(text, param)| Literal::parse(text, param.ty))
        .try_collect()?;
    let (ty, baseline) = (
        program.result_type(),
        results.iter().min_by_key(|result| result.ruled.verdict != Verdict::Agree),
    );
    Ok(with_arguments(&input, ty, |lane| {
        let bits = |result: &DeviceResult| lane_bits(&result.ruled.bits, ty, lane);
        let row = |result: &DeviceResult| Row {
            label: result.device.clone(),
            is_wrong: result.ruled.verdict.is_fileable(),
            patterns: bits(result)
                .iter()
                .map(|&own| pattern(ty.scalar, own, baseline.and_then(bits)))
                .collect(),
            meaning: result.meaning.clone(),
            notes: [result.ruled.verdict.to_string()]
                .into_iter()
                .chain(result.ruled.freedoms.clone())
                .collect(),
        };
        permitted_rows(permitted, ty, lane).into_iter().chain(results.iter().map(row)).collect()
    }))
}
