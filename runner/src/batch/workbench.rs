//! One thread's scratch folder and child processes, and the way of a batch through a route's stages.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

use anyhow::Result;
use canonball_findings::{Depth, Failure, FailureKind, Judgement, Run, judge};
use canonball_formats::{Artifact, kernel_for_callable, kernel_in};
use canonball_ir::Program;
use canonball_oracle::Inputs;
use canonball_route::{Api, Tool};
use itertools::Itertools;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Batch, LeftOut, Runs, SubBatch, Worklist, runs::Children, worklist::Group};
use crate::{
    Device, Pipeline, Settings,
    executor::{Harnesses, Image, Platform, Runnable},
    process::{Shell, ToolResult},
    session::Session,
};

pub struct Workbench {
    pub(crate) shell: Shell,
    children: Children,
    harnesses: Harnesses,
    sessions: Mutex<Vec<Arc<Mutex<Session>>>>,
    helper: OnceLock<ThreadPool>,
    effort: AtomicU64,
    /// When a tool last failed in a way that did not depend on its input.
    pub(crate) last_flake: Mutex<Option<Instant>>,
    settings: Settings,
}

impl Workbench {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            shell: Shell::new(settings)?,
            children: Children::new(settings),
            harnesses: Harnesses::default(),
            sessions: Mutex::default(),
            helper: OnceLock::new(),
            effort: AtomicU64::new(0),
            last_flake: Mutex::default(),
            settings: settings.clone(),
        })
    }

    /// Runs both at once. Only `aside` may compile.
    pub fn overlap<A: Send, B>(
        &self,
        aside: impl FnOnce() -> Result<A> + Send,
        here: impl FnOnce() -> Result<B>,
    ) -> Result<(A, B)> {
        let helper = self.helper.get_or_init(|| {
            ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started")
        });
        let mut answer = None;
        let own = helper.in_place_scope(|scope| {
            scope.spawn(|_| answer = Some(aside()));
            here()
        });
        Ok((answer.expect("the scope waits for it")?, own?))
    }

    /// The sum of [`Pipeline::effort`] over all that has been built here.
    pub fn effort(&self) -> u64 {
        self.effort.load(Ordering::Relaxed)
    }

    /// Whether any tool has been stopped for taking too long.
    pub fn has_timed_out(&self) -> bool {
        self.shell.has_timed_out()
    }

    /// How often a driver has failed and been started again since this was last asked.
    pub fn take_restarts(&self) -> u64 {
        self.sessions
            .lock()
            .iter()
            .map(|session| std::mem::take(&mut session.lock().restarts))
            .sum()
    }

    /// Gives `each` the run of every member that is sent, with its position, and collects the answers.
    pub fn run<T>(
        &self,
        batch: &Batch,
        mut each: impl FnMut(usize, Run) -> Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut answers = batch.programs.iter().map(|_| None).collect_vec();
        self.compile(batch, |sub_batch, _| {
            let runs = self.runs(batch.pipeline, &sub_batch);
            for (index, &member) in sub_batch.members.iter().enumerate() {
                let run = runs.of(index, batch.programs[member], || batch.inputs(member))?;
                answers[member] = Some(each(member, run)?);
            }
            Ok(())
        })?;
        Ok(answers)
    }

    /// Sends the batch through the stages, and gives `each` every sub-batch as it comes out, with what is
    /// still to be sent.
    pub fn compile(
        &self,
        batch: &Batch,
        mut each: impl FnMut(SubBatch, &mut Worklist) -> Result<()>,
    ) -> Result<LeftOut> {
        let modes = |member: usize| {
            batch
                .pipeline
                .modes_of_entry_point(batch.programs[member])
                .filter(|_| batch.is_divisible())
        };
        let most = batch.pipeline.most_together();
        let mut worklist = Worklist::new(batch.groups());
        while let Some(mut group) = worklist.pop_some(|a, b| modes(a) == modes(b), most) {
            let sub_batch = self.build(batch, &group)?;
            let unwritten = group
                .members
                .extract_if(.., |member| sub_batch.members.binary_search(member).is_err());
            worklist.left_out.refused.extend(unwritten);
            let Some((step, failure)) = &sub_batch.failure else {
                if group.last_step.is_none() && !sub_batch.members.is_empty() {
                    each(sub_batch, &mut worklist)?;
                } else {
                    worklist.clear(group.members);
                }
                continue;
            };
            let obstacles = batch.obstacles.filter(|obstacles| !obstacles.is_empty());
            let known = obstacles
                .map(|obstacles| sub_batch.known_to_fail(*step, obstacles))
                .unwrap_or_default();
            if !known.is_empty() {
                worklist.retry_without(group, &known);
            } else if group.members.len() > 1 && batch.is_divisible() {
                let named = sub_batch.members.iter().zip(&sub_batch.names);
                let suspects = named.filter(|(_, name)| failure.suspects.contains(name));
                let suspects = suspects.map(|(&member, _)| member).collect_vec();
                let route = &batch.pipeline.route;
                let is_nearly_done =
                    step + usize::from(route.executor().api().is_none()) >= route.stages.len();
                // Only a search that rejoins can be abandoned, as one for a hang may have to be.
                let rejoin = !is_nearly_done || failure.kind == FailureKind::Timeout;
                worklist.split(group, *step, &suspects, rejoin);
            } else {
                each(sub_batch, &mut worklist)?;
            }
        }
        Ok(worklist.left_out)
    }

    pub fn runs<'a>(&'a self, pipeline: &'a Pipeline, sub_batch: &'a SubBatch) -> Runs<'a> {
        Runs::new(pipeline, sub_batch, &self.children)
    }

    pub fn compile_alone(&self, batch: &Batch, member: usize) -> Result<SubBatch> {
        self.build(batch, &Group { members: vec![member], last_step: None })
    }

    /// How those `members` fail, if they do so by `last_step`.
    pub fn failure_of(
        &self,
        batch: &Batch,
        members: &[usize],
        last_step: usize,
    ) -> Result<Option<(usize, Failure)>> {
        Ok(self
            .build(batch, &Group { members: members.to_vec(), last_step: Some(last_step) })?
            .failure)
    }

    /// Runs a member with no other beside it, and looks for blame on every row.
    pub fn judge_alone(
        &self,
        batch: &Batch,
        member: usize,
        inputs: &Inputs,
    ) -> Result<(SubBatch, Judgement)> {
        let sub_batch = self.compile_alone(&batch.clone().on(&|_| inputs.clone()), member)?;
        let judgement = {
            let runs = self.runs(batch.pipeline, &sub_batch);
            judge(&runs.of(0, batch.programs[member], || inputs.clone())?, Depth::Rows(usize::MAX))
        };
        Ok((sub_batch, judgement))
    }

    pub fn judge_one(
        &self,
        pipeline: &Pipeline,
        program: &Program,
        inputs: &Inputs,
    ) -> Result<(SubBatch, Judgement)> {
        self.judge_alone(&Batch::written(pipeline, [program]), 0, inputs)
    }

    /// The sub-batch lacks the members that a stage of Canonball's own left out, unless there is just one.
    fn build(&self, batch: &Batch, group: &Group) -> Result<SubBatch> {
        let (pipeline, shell) = (batch.pipeline, &self.shell.in_haste(batch.is_hasty));
        self.effort.fetch_add(pipeline.effort(group.members.len()), Ordering::Relaxed);
        let mut sub_batch = SubBatch::start(batch, &group.members);
        let ends_on_cuda = pipeline.route.executor().api() == Some(Api::Cuda);
        for (step, stage) in pipeline.stages.iter().enumerate() {
            if group.last_step.is_some_and(|last| step > last) {
                return Ok(sub_batch);
            }
            let (sources, given) = (sub_batch.sources(batch), sub_batch.artifacts().next_back());
            let given = given.expect("there is the source");
            let output = match stage
                .run(given, &sources, batch.style, shell, |device| self.session(device))?
            {
                Ok((_, Some(kept))) if kept.is_empty() && group.members.len() == 1 => {
                    Err(Failure::refusal("it cannot write what it is given"))
                }
                Ok((Artifact::Ptx(module), _)) if ends_on_cuda && kernel_in(&module).is_none() => {
                    match kernel_for_callable(&module, sources) {
                        Ok((kernel, kept)) => {
                            sub_batch.keep(kept);
                            Ok(Artifact::Ptx(module + &kernel))
                        }
                        Err(instead) => Err(Failure::refusal(format!("its output has {instead}"))),
                    }
                }
                Ok((output, kept)) => {
                    kept.into_iter().for_each(|kept| sub_batch.keep(kept));
                    Ok(output)
                }
                Err(failure) => Err(failure),
            };
            match output {
                Ok(output) => sub_batch.record(stage, Some(output)),
                Err(failure) => {
                    sub_batch.record(stage, None);
                    sub_batch.failure = Some((step, failure));
                    return Ok(sub_batch);
                }
            }
        }
        let step = pipeline.route.stages.len();
        if batch.is_run
            && !sub_batch.members.is_empty()
            && group.last_step.is_none_or(|last| last >= step)
        {
            match self.make_runnable(batch, &sub_batch)? {
                Ok(runnable) => sub_batch.runnable = runnable,
                Err(failure) => sub_batch.failure = Some((step, failure)),
            }
        }
        Ok(sub_batch)
    }

    fn make_runnable(&self, batch: &Batch, sub_batch: &SubBatch) -> ToolResult<Option<Runnable>> {
        let SubBatch { members, names, .. } = sub_batch;
        let sources = members.iter().map(|&member| batch.programs[member]);
        let compiler = batch.pipeline.stages.last().and_then(|stage| stage.commands().last());
        Ok(match (&batch.pipeline.platform, compiler, &sub_batch.artifacts().collect_vec()[..]) {
            (Platform::Cpu(cpu), Some(llc), &[.., compiled, object]) => cpu
                .link(
                    names.iter().zip(sources),
                    [compiled, object],
                    llc,
                    &self.harnesses,
                    &self.shell,
                )?
                .map(Runnable::Library)
                .map(Some),
            (Platform::Driver(device), _, &[.., module]) => {
                let inputs = members.iter().map(|&member| batch.inputs(member)).collect();
                Image::new(self.session(device), module, &sources.collect_vec(), inputs)?
                    .map(Runnable::Image)
                    .map(Some)
            }
            _ => Ok(None),
        })
    }

    fn session(&self, device: &Device) -> Arc<Mutex<Session>> {
        let mut sessions = self.sessions.lock();
        let known = sessions.iter().find(|session| session.lock().is_for(device)).cloned();
        known.unwrap_or_else(|| {
            sessions.push_mut(Arc::new(Mutex::new(Session::new(device, &self.settings)))).clone()
        })
    }

    /// What that `step` makes of the program as assembly, if it is `llc`.
    pub fn assembly(
        &self,
        pipeline: &Pipeline,
        program: &Program,
        step: usize,
    ) -> Result<Option<String>> {
        if pipeline.route.step(step).tool != Tool::Llc {
            return Ok(None);
        }
        let batch = Batch::written(pipeline, [program]);
        let sub_batch = self.build(&batch, &Group { members: vec![0], last_step: Some(step) })?;
        self.assembly_of(pipeline, &sub_batch, step)
    }

    /// For a `step` that runs `llc`.
    pub(crate) fn assembly_of(
        &self,
        pipeline: &Pipeline,
        sub_batch: &SubBatch,
        step: usize,
    ) -> Result<Option<String>> {
        let (llc, Some(given)) =
            (&pipeline.stages[step].commands()[0], sub_batch.artifacts().nth(step))
        else {
            return Ok(None);
        };
        let written =
            llc.with(llc.invocation.writing_assembly()).run(given.bytes(), 1, &self.shell)?;
        Ok(written.ok().map(|text| String::from_utf8_lossy(&text).into_owned()))
    }

    /// What the drivers printed about the last module that each was given.
    pub fn driver_logs(&self) -> Result<String> {
        self.sessions.lock().iter().map(|session| session.lock().log()).collect()
    }
}
