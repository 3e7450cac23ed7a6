//! What a campaign costs beside its tools, in time and in memory.

use std::{
    fs,
    hint::black_box,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use canonball_formats::llvm::write_program;
use canonball_fuzzer::sample;
use canonball_inputs::inputs_for;
use canonball_ir::InstructionSet;
use canonball_ir::{Dialect, Program};
use canonball_oracle::{Choices, Contract, Permitted, execute};
use itertools::Itertools;

use crate::{
    pinned::processors,
    run::{BINARY, canonball, costed, figure, lines, peak_megabytes, tool},
};

const INSTCOMBINE: &str = "opt(-passes=instcombine) | model";
const ROWS: usize = 256;

pub(crate) fn campaign(route: &str, programs: u64) -> Command {
    canonball(&[
        "fuzz",
        "--jobs=1",
        "--seed=1",
        "--route",
        route,
        &format!("--programs={programs}"),
    ])
}

fn programs(count: usize) -> Vec<Program> {
    sample(InstructionSet::Plain(Dialect::Llvm), 1).take(count).collect()
}

/// Prints a row, and returns the campaign's seconds.
pub(crate) fn over_its_tools(route: &str, count: u64) -> Result<f64> {
    // This fills the cache of probes for both.
    lines(&mut campaign(route, 1))?;
    let whole = figure(&mut campaign(route, count), "cpu_seconds")?;
    let search = lines(campaign(route, count).arg("--search-only"))?.pop().context("no summary")?;
    let [search, tools] =
        ["cpu_seconds", "tool_cpu_seconds"].map(|name| search[name].as_f64().unwrap_or(f64::NAN));
    println!(
        "| A campaign over its tools, on `{}` | {whole:.1} s and {tools:.1} s for {count} programs | {:.2}, and {:.2} for the search alone |",
        route.replace('|', "\\|"),
        whole / tools,
        search / tools
    );
    Ok(whole)
}

pub(crate) fn ratios() -> Result<()> {
    let [two, one] = [rate(2)?, rate(1)?];
    println!("| Figure | Measured | Ratio |\n|---|---|---|");
    for (route, count) in [(INSTCOMBINE, 400_000), ("cpu", 40_000), ("vulkan", 8_000)] {
        let whole = over_its_tools(route, count)?;
        if route == INSTCOMBINE {
            let (together, apart) = (count as f64 / whole, one_process_each()?);
            println!(
                "| Programs a CPU second, over one `opt` a program | {together:.0} and {apart:.1} | {:.0} |",
                together / apart
            );
        }
    }
    let [columns, rows] = evaluation();
    println!(
        "| Columns over the exact tier's scalar arithmetic | {columns:.1} ns and {rows:.0} ns an input | {:.0} |",
        rows / columns
    );
    println!(
        "| 2 jobs over 1 that is pinned | {two:.0} and {one:.0} programs a second | {:.2} |\n",
        two / one
    );
    Ok(())
}

/// Programs a CPU second, with nothing generated or judged.
fn one_process_each() -> Result<f64> {
    let opt = &tool("opt", "")?;
    let (folder, programs) = (tempfile::tempdir()?, programs(200));
    let run = |program: &Program| {
        fs::write(folder.path().join("one.ll"), write_program(program))?;
        Command::new(opt)
            .args(["-passes=instcombine<no-verify-fixpoint>", "-S", "one.ll"])
            .current_dir(&folder)
            .output()?;
        Ok(())
    };
    Ok(programs.len() as f64 / costed(|| programs.iter().try_for_each(run))?.1)
}

/// Nanoseconds for one program on one input.
fn evaluation() -> [f64; 2] {
    let contract = Contract::of(Dialect::Llvm);
    let work = programs(2000)
        .into_iter()
        .map(|program| (inputs_for(&program, ROWS, 0), program))
        .collect_vec();
    let rows = work
        .iter()
        .flat_map(|(inputs, program)| (0..inputs.rows()).map(move |row| (inputs.row(row), program)))
        .collect_vec();
    let time = |work: &dyn Fn()| {
        let started = Instant::now();
        work();
        started.elapsed().as_nanos() as f64 / rows.len() as f64
    };
    [
        time(&|| {
            work.iter().for_each(|(inputs, program)| {
                drop(black_box(execute(program, contract, Choices::REFERENCE, inputs).result()))
            })
        }),
        time(&|| {
            rows.iter().for_each(|(input, program)| {
                drop(black_box(Permitted::of(program, contract, input)))
            })
        }),
    ]
}

/// Programs a second of wall time, on as many processors as jobs.
fn rate(jobs: usize) -> Result<f64> {
    let chosen = processors()?.into_iter().take(jobs).join(",");
    let (mut command, started) = (Command::new("taskset"), Instant::now());
    command.args([
        "--cpu-list",
        &chosen,
        &BINARY,
        "fuzz",
        "--json",
        "--seed=1",
        "--route",
        INSTCOMBINE,
    ]);
    let programs = figure(
        command.args([format!("--jobs={jobs}"), format!("--programs={}", 120_000 * jobs)]),
        "programs",
    )?;
    Ok(programs / started.elapsed().as_secs_f64())
}

/// One campaign, whose peak so far is read when its progress first shows a tenth of its programs.
pub(crate) fn memory(tenth: u64) -> Result<()> {
    let mut running =
        campaign(INSTCOMBINE, 10 * tenth).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut peaks = Vec::new();
    for line in BufReader::new(running.stderr.take().context("it has a pipe")?).lines() {
        let programs =
            line?.split(' ').nth(2).and_then(|count| count.replace(',', "").parse::<u64>().ok());
        peaks.extend(
            programs
                .filter(|&programs| programs >= tenth)
                .and_then(|_| peak_megabytes(running.id())),
        );
    }
    ensure!(running.wait()?.code() == Some(1), "the campaign failed");
    let (early, late) = peaks.first().zip(peaks.last()).context("it showed no progress")?;
    println!(
        "Peak memory of one job: {early:.0} MB after {tenth} programs and {late:.0} MB after ten times as many, a ratio of {:.2}.\n",
        late / early
    );
    Ok(())
}

pub(crate) fn executors(routes: &[String]) -> Result<()> {
    let usual = ["cpu", "vulkan", "opencl"].map(str::to_owned);
    let routes = if routes.is_empty() { &usual } else { routes };
    let status = Command::new(&*BINARY)
        .arg("bench")
        .args(routes.iter().map(|route| format!("--route={route}")))
        .status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}
