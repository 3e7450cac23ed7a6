//! What a script needs to run a module on a device: a host program, and how to build and start it.

use askama::Template;
use canonball_formats::{Cells, entry_point};
use canonball_ir::{Literal, Type};
use canonball_route::Api;

use super::{materials::ReproducerFile, shell::shell_words};
use crate::Finding;

#[derive(Template)]
#[template(path = "host.c", escape = "none")]
struct Host<'a> {
    api: Api,
    file: &'a str,
    entry_point: &'a str,
    rows: usize,
    /// The selector, and then the arguments.
    arguments: Vec<u64>,
    mask: u64,
    /// For each lane, the ends of its ranges.
    permitted: Vec<Vec<(&'a str, &'a str)>>,
}

/// `host.c`, the command that builds it, and the one that runs it on `file`.
pub(super) fn write(
    finding: &Finding,
    api: Api,
    file: &str,
    input: &[Literal],
    result: Type,
) -> (ReproducerFile, [String; 2]) {
    let ranges = |lane| match &finding.witness {
        Some(witness) => (witness.permitted.iter())
            .filter(|range| range.lane.unwrap_or(0) == lane)
            .map(|range| range.bits.split_once("..=").unwrap_or((&range.bits, &range.bits)))
            .collect(),
        None => vec![("0", "MASK")],
    };
    let host = Host {
        api,
        file,
        entry_point: entry_point(api.dialect()),
        rows: Cells::WORKGROUP,
        arguments: [Cells::selector(0, result.scalar)]
            .into_iter()
            .chain(input.iter().flat_map(Literal::bits))
            .collect(),
        mask: result.scalar.mask(),
        permitted: (0..result.lane_count()).map(ranges).collect(),
    };
    let (step, environment) = (finding.route.last_step(), finding.route.last_step().environment());
    let device = shell_words([step.device().unwrap_or_default()]);
    let start = ["env"]
        .into_iter()
        .filter(|_| !environment.is_empty())
        .chain(environment.iter().map(String::as_str));
    let commands = [
        format!(
            "\"${{CC:-cc}}\" host.c ${{LDFLAGS:-}} -l:{} -o host || exit 125\ndevice={device}",
            api.row().library
        ),
        format!("{} \"${{DEVICE-$device}}\"", shell_words(start.chain(["./host"]))),
    ];
    (ReproducerFile::new("host.c", host.to_string()), commands)
}
