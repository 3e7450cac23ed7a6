//! The filters whose values can be listed and counted.

use std::collections::BTreeMap;

use canonball_findings::{Severity, Status, read_program};
use canonball_ir::{DenormalMode, Float, Op, Program, Scalar};
use canonball_oracle::Verdict;
use canonball_report::Finding;
use canonball_route::Release;
use itertools::Itertools;
use serde::Serialize;
use strum::VariantArray;

use super::{
    text::searchable,
    triage::{Triage, TriageStatus},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Facet {
    Severity,
    Status,
    Verdict,
    Tool,
    Pass,
    Version,
    Newest,
    Device,
    Operation,
    Type,
    Mode,
    Assignee,
    Muted,
    Proposal,
}

/// For each filter and each of its values, how many findings would match with that value chosen.
pub(crate) type FacetCounts = BTreeMap<Facet, BTreeMap<String, usize>>;

fn names(all: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    all.into_iter().map(|one| one.to_string()).collect()
}

impl Facet {
    /// `None` if the values are not a fixed set.
    pub(super) fn possible_values(self) -> Option<Vec<String>> {
        Some(match self {
            Self::Severity => names(Severity::VARIANTS),
            Self::Status => names(TriageStatus::VARIANTS),
            Self::Verdict => {
                // A tool that refuses what an older version accepted has a finding too.
                let filed = Verdict::VARIANTS.iter().filter(|verdict| verdict.is_fileable());
                names(filed.chain([&Verdict::Unsupported]))
            }
            Self::Newest => names(["fails", "passes"]),
            Self::Operation => names(Op::all().map(Op::name).sorted().dedup()),
            Self::Type => {
                [names(Float::ALL.map(Scalar::Float)), names(["integer", "vector"])].concat()
            }
            Self::Mode => names(DenormalMode::VARIANTS),
            Self::Muted | Self::Proposal => names(["yes", "no"]),
            Self::Tool | Self::Pass | Self::Version | Self::Device | Self::Assignee => return None,
        })
    }

    /// How a value is stored, such as `tool=opt`.
    pub(crate) fn key(self, value: &str) -> String {
        format!("{self}={value}")
    }

    pub(crate) fn split_key(key: &str) -> Option<(Self, &str)> {
        let (facet, value) = key.split_once('=')?;
        Some((facet.parse().ok()?, value))
    }
}

/// The values are in lower case, and without commas, since those separate the values in a query.
pub(super) fn values_of(
    finding: &Finding,
    triage: &Triage,
) -> impl Iterator<Item = (Facet, String)> {
    let (route, executor) = (&finding.route, finding.route.last_step());
    let failures = finding.history.iter().flat_map(|history| {
        let failed = history.attempts.iter().filter(|attempt| attempt.status == Status::Failing);
        failed.map(|attempt| Release {
            subject: history.subject.clone(),
            version: attempt.version.clone(),
        })
    });
    let failures = failures.chain(finding.releases()).collect_vec();
    let seen_on = executor.device().unwrap_or(executor.tool.name());
    let passes = finding.exposer.iter().chain([&finding.culprit]).flat_map(|blamed| &blamed.pass);
    let yes_or_no = |is_so: bool| names([if is_so { "yes" } else { "no" }]);
    let own = [
        (Facet::Severity, names([finding.severity])),
        (Facet::Proposal, yes_or_no(finding.proposal)),
        (Facet::Status, names([triage.status])),
        (Facet::Verdict, names([finding.verdict])),
        (Facet::Tool, names(finding.blamed_steps().map(|step| &route.step(step).tool))),
        (Facet::Pass, names(passes)),
        (Facet::Version, names(failures.iter().map(|release| &release.version))),
        (Facet::Newest, names([if finding.fix().is_some() { "passes" } else { "fails" }])),
        (
            Facet::Device,
            names(
                failures
                    .iter()
                    .filter_map(|release| release.subject.device.as_deref())
                    .chain([seen_on]),
            ),
        ),
        (Facet::Assignee, names(&triage.assignee)),
        (Facet::Muted, yes_or_no(triage.muted.is_some())),
    ];
    let all = own.into_iter().chain(
        read_program(&finding.program).into_iter().flat_map(|program| program_values(&program)),
    );
    all.flat_map(|(facet, values)| {
        values.into_iter().map(move |value| (facet, searchable(&value).replace(',', "")))
    })
}

fn program_values(program: &Program) -> [(Facet, Vec<String>); 3] {
    let types = program.values().flat_map(|(_, value)| {
        let scalar = match value.ty.scalar {
            Scalar::BOOL => None,
            Scalar::Int(_) => Some("integer".into()),
            float @ Scalar::Float(_) => Some(float.to_string()),
        };
        scalar.into_iter().chain(value.ty.is_vector().then(|| "vector".into()))
    });
    let modes = program.formats().map(|float| program.environment().of(float));
    [
        (Facet::Operation, names(program.insts().map(|(_, inst)| inst.op.name()))),
        (Facet::Type, types.collect()),
        (Facet::Mode, names(modes.flat_map(|modes| [modes.input, modes.output]))),
    ]
}
