//! The server's jobs, one at a time, and the inspections between them.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use canonball_findings::{
    DeviceResults, Divergence, Evidence, Results, Run, Specimen, Symptom, Table,
};
use canonball_formats::llvm::write_program;
use canonball_fuzzer::{Archive, Divergent, Minimizer, sample};
use canonball_inputs::inputs_for;
use canonball_inspect::{Matrix, Progress};
use canonball_ir::{Dialect, Environment, Flags, InstructionSet, Program};
use canonball_oracle::Inputs;
use canonball_protocol::{Job, JobResult, Profile, Task, Upload};
use canonball_route::Route;
use canonball_runner::{
    Batch, Interrupted, Obstacles, Pipeline, Start, Toolchains, Trial, Workbench, scratch_folder,
};
use itertools::Itertools;

use super::{Agent, connection::Connection, inventory::Inventory};

/// While there is nothing to do, the wait before asking again grows from the one to the other.
const POLLS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(10)];
const ROUND_PROGRAMS: usize = 128;
const ROUND_INPUTS: usize = 48;

pub(super) fn run(agent: &Agent, connection: &Connection, inventory: &Inventory) -> Result<()> {
    let (mut toolchains, mut poll) = (Toolchains::discover(&agent.settings)?, POLLS[0]);
    while agent.await_room() {
        if inventory.is_due() {
            match inventory.inspect() {
                Err(_) if !agent.has_room() => continue,
                inspected => toolchains = inspected?,
            }
            connection.describe(|profile| {
                let Profile { campaigns, refusals, .. } = profile.clone();
                *profile = Profile { campaigns, refusals, ..inventory.profile() }
            });
        }
        let Some(Job { lease, task }) = connection.claim() else {
            agent.drain.wait(poll.mul_f32(0.5 + fastrand::f32()));
            poll = (poll * 2).min(POLLS[1]);
            continue;
        };
        let done = Workbench::new(&agent.settings).and_then(|bench| {
            JobRunner { connection, toolchains: &toolchains, bench: &bench }.run(task)
        });
        let result =
            done.unwrap_or_else(|error| match error.is::<Interrupted>() || !agent.has_room() {
                true => JobResult::Released,
                false => JobResult::Failed { error: format!("{error:#}") },
            });
        connection.complete(lease, result)?;
        poll = POLLS[0];
    }
    Ok(())
}

struct JobRunner<'a> {
    connection: &'a Connection<'a>,
    toolchains: &'a Toolchains,
    bench: &'a Workbench,
}

impl JobRunner<'_> {
    fn run(&self, task: Task) -> Result<JobResult> {
        match task {
            Task::Minimize { divergence } => self.minimize(&divergence),
            Task::Retest { evidence, route } => self.retest(&evidence, &route),
            Task::Matrix { table } => self.measure(table),
            Task::Draw { seed } => Ok(JobResult::Drawn { specimens: draw(seed) }),
            Task::Compare { route, specimens } => self.compare(&route, &specimens),
            Task::Unknown => bail!("this worker is too old for the job"),
        }
    }

    fn pipeline(&self, route: &Route, start: &Start) -> Result<Pipeline> {
        self.connection.agent.allowance().check(route)?;
        Pipeline::unchecked(route, start, self.toolchains)
    }

    fn retest(&self, evidence: &Evidence, route: &Route) -> Result<JobResult> {
        self.connection.agent.allowance().check(route)?;
        ensure!(evidence.wording.is_plain(), "a worker runs only programs that it wrote itself");
        Ok(JobResult::Retested {
            status: Trial::new(&evidence.check()?, route, self.toolchains, self.bench)?.status,
        })
    }

    fn minimize(&self, divergence: &Divergence) -> Result<JobResult> {
        let dismissed =
            |reason: &dyn ToString| Ok(JobResult::Dismissed { reason: reason.to_string() });
        let start = &Start::under(divergence.contract);
        let pipeline = &self.pipeline(&divergence.route, start)?;
        let (program, input) = match divergence.verify() {
            Ok((program, input, _)) if pipeline.can_carry(&program) => (program, input),
            Ok(_) => return dismissed(&"a step of the route does not support the program"),
            Err(rejection) => return dismissed(&rejection),
        };
        // A tool's message can differ, since it names a function that had another number.
        let seen = self
            .bench
            .judge_one(pipeline, &program, &Inputs::single(&input))?
            .1
            .diagnoses
            .into_iter();
        let Some(diagnosis) = seen.find_or_first(|again| Symptom::of(again) == divergence.symptom)
        else {
            return dismissed(&"it does not go wrong when it is run alone");
        };
        let minimizer = Minimizer {
            pipeline,
            control: &self.pipeline(divergence.campaign_route(), start)?,
            obstacles: &Obstacles::default(),
            toolchains: self.toolchains,
            baseline: None,
            bench: self.bench,
            archive: &Archive::default(),
        };
        match minimizer.minimize_one(Divergent { program, diagnosis })?.outcome {
            Ok(case) => Ok(JobResult::Reduced { evidence: Evidence::of(&case).into() }),
            Err(dismissal) => dismissed(&dismissal),
        }
    }

    fn measure(&self, table: Table) -> Result<JobResult> {
        struct Unwatched;
        impl Progress for Unwatched {
            fn expect(&self, _: u64, _: usize) {}
            fn advance(&self, _: u64) {}
        }
        let scratch = scratch_folder(&self.toolchains.settings)?;
        let cells = Matrix {
            toolchains: self.toolchains,
            folder: scratch.path().to_owned(),
            is_folder_kept: false,
            routes: Vec::new(),
            lowerings: Vec::new(),
            self_tests: Default::default(),
        }
        .measure(table, &Unwatched)?;
        if cells.is_empty() {
            let reason = "this worker has the tools and devices for none of the table's cells";
            return Ok(JobResult::Dismissed { reason: reason.into() });
        }
        self.connection.upload_all(cells, |cells| Upload { cells, ..Upload::default() })?;
        Ok(JobResult::Measured)
    }

    fn compare(&self, route: &Route, specimens: &[Specimen]) -> Result<JobResult> {
        let pipeline = &self.pipeline(route, &Start::of(Dialect::Llvm))?;
        let read: Vec<_> = specimens.iter().map(Specimen::read).try_collect()?;
        let inputs_of = |member: usize| {
            let (last, others) = read[member].1.split_last().expect("a specimen has an input");
            others.iter().rfold(Inputs::single(last), |all, input| all.preceded_by(input))
        };
        let batch = Batch::written(pipeline, read.iter().map(|(program, _)| program));
        let batch = batch.on(&inputs_of).only(|member| pipeline.can_carry(&read[member].0));
        let results_of = |run: Run| {
            let (Results::Columns(columns), Ok(output)) = (&run.results, &run.output) else {
                return None;
            };
            let (column, has_stages) = (columns.first()?, run.outputs.passed_on() > 0);
            Some(DeviceResults {
                emitted: has_stages.then(|| (write_program(&output.program), output.contract)),
                contract: Some(pipeline.contract()),
                results: (0..column.rows()).map(|row| column.outcome(row).to_string()).collect(),
            })
        };
        let mut failure = None;
        let readings = self.bench.run(&batch, |_, run| {
            if let Results::Failed(_, how) = &run.results {
                failure.get_or_insert_with(|| how.message.clone());
            }
            Ok(results_of(run))
        })?;
        let readings = readings.into_iter().map(Option::flatten).collect_vec();
        ensure!(
            readings.iter().any(Option::is_some),
            "no program gave a result: {}",
            failure.as_deref().unwrap_or("the device supports none of them")
        );
        Ok(JobResult::Compared { readings })
    }
}

/// Small, scalar and without modes or flags, so that every device runs them and a difference has one cause.
fn draw(seed: u32) -> Vec<Specimen> {
    let is_plain = |program: &Program| {
        program.environment() == Environment::IEEE
            && !program.params().is_empty()
            && program.insts().all(|(_, inst)| inst.flags == Flags::empty())
            && program.values().all(|(_, value)| !value.ty.is_vector())
    };
    let specimen = |program: Program| {
        let inputs = inputs_for(&program, ROUND_INPUTS, seed.into());
        Specimen::new(&program, (0..inputs.rows()).map(|row| inputs.row(row)))
    };
    // Only a single instruction can go into the table of portability, and few are drawn by chance.
    let of_size = |size| {
        let all = sample(InstructionSet::LLVM, seed.into()).filter(is_plain);
        all.filter(move |program| program.instruction_count() == size)
            .unique()
            .take(ROUND_PROGRAMS / 2)
    };
    of_size(1).chain(of_size(2)).map(specimen).collect()
}
