//! The fuzzing loop, on LibAFL.
//!
//! LibAFL runs one input at a time, and a tool start costs as much as a few hundred programs. So
//! a fuzzer makes whole batches, has the target run each once, and then replays each program
//! with its result through LibAFL's executor, observer, feedback, corpus and scheduler.

mod batch;
mod executor;
mod input;

use std::sync::Arc;

use canonball_ir::{InstructionSet, Program};
use executor::Replay;
use foldhash::HashSet;
use input::{ProgramInput, State};
use libafl::{
    Error, Evaluator, HasScheduler, StdFuzzer,
    corpus::{Corpus, InMemoryCorpus},
    events::NopEventManager,
    feedbacks::ListFeedback,
    fuzzer::NopInputFilter,
    inputs::BytesInputConverter,
    schedulers::{RandScheduler, Scheduler},
    state::{HasCorpus, StdState},
};
use libafl_bolts::rands::StdRand;

use crate::Focus;

/// LibAFL evicts nothing, so past this size the oldest entries go.
pub const MAX_CORPUS: usize = 8192;
/// The most lanes in all the instructions of a corpus entry. Vectors cost more to judge, and
/// mutation makes them again anyway.
const MAX_ENTRY_LANES: usize = 16;
/// The mutants made for each new entry. When nothing new turns up, generating finds more than mutating.
const MUTANTS_PER_ENTRY: usize = 24;

/// What a fuzzer's programs are made from.
#[derive(Clone)]
pub struct Aim {
    pub language: InstructionSet,
    pub focus: Focus,
    /// Whether some of its functions have a loop.
    pub has_loops: bool,
    /// Users' own functions, which are mutated for as long as the fuzzer runs.
    pub seeds: Arc<[Arc<Program>]>,
}

impl Aim {
    pub fn at(language: InstructionSet) -> Self {
        Self { language, focus: Focus::default(), has_loops: false, seeds: Arc::default() }
    }
}

/// Whether a program is worth sending.
pub type Accepts<'a> = &'a dyn Fn(&Program) -> bool;

/// A program that was run.
#[derive(Clone, Debug)]
pub struct Observation {
    pub program: Arc<Program>,
    /// The feature for how the tools rewrote it. If that is new, the program joins the corpus.
    pub rewrite: Option<u32>,
    /// Features for the values and freedoms that it met. A new one only shows that the route is still
    /// worth its time, since mutants of such programs find less than generated ones do.
    pub encounters: Vec<u32>,
}

/// What was new in a batch of observations.
#[derive(Default)]
pub struct Feedback {
    /// Those that joined the corpus.
    pub admitted: Vec<Observation>,
    /// The number of programs that had any new feature.
    pub behaviours: u64,
}

type LibaflFuzzer =
    StdFuzzer<RandScheduler<State>, ListFeedback<u32>, BytesInputConverter, NopInputFilter, ()>;

/// One corpus and its feedback. LibAFL's state stays on the thread that made it.
pub struct Fuzzer {
    aim: Aim,
    /// To be run as they are, before any other; the next one last.
    waiting: Vec<Arc<Program>>,
    /// How many mutants of the corpus are still to be made.
    mutants_due: usize,
    encountered: HashSet<u32>,
    state: State,
    libafl: LibaflFuzzer,
    executor: Replay,
}

impl Fuzzer {
    /// Starts from an empty corpus. The same seed and observations give the same programs.
    pub fn new(aim: Aim, seed: u64) -> Result<Self, Error> {
        let executor = Replay::new();
        let mut novelty = ListFeedback::new(&executor.observers.0);
        let (corpus, solutions) = (InMemoryCorpus::new(), InMemoryCorpus::new());
        let state =
            StdState::new(StdRand::with_seed(seed), corpus, solutions, &mut novelty, &mut ())?;
        let libafl = StdFuzzer::new(RandScheduler::new(), novelty, ());
        Ok(Self {
            aim,
            waiting: Vec::new(),
            mutants_due: 0,
            encountered: HashSet::default(),
            state,
            libafl,
            executor,
        })
    }

    /// Puts these first in the next batches.
    pub fn enqueue(&mut self, programs: impl DoubleEndedIterator<Item = Arc<Program>>) {
        self.waiting.extend(programs.rev());
    }

    /// Takes the results of programs, from this fuzzer or from another.
    pub fn learn(&mut self, observations: Vec<Observation>) -> Result<Feedback, Error> {
        let Self { state, libafl, executor, encountered, .. } = self;
        Scheduler::<ProgramInput, _>::set_current_scheduled(libafl.scheduler_mut(), state, None)?;
        let mut feedback = Feedback::default();
        for observation in observations {
            let (known, program) = (encountered.len(), &observation.program);
            encountered.extend(&observation.encounters);
            let lanes: usize =
                program.insts().map(|(id, _)| program.type_of(id).lane_count()).sum();
            executor.features = observation
                .rewrite
                .into_iter()
                .filter(|_| lanes <= MAX_ENTRY_LANES && program.text().is_none())
                .collect();
            let input = ProgramInput(program.clone());
            let is_admitted = libafl
                .evaluate_input(state, executor, &mut NopEventManager::new(), &input)?
                .1
                .is_some();
            feedback.behaviours += u64::from(is_admitted || encountered.len() > known);
            feedback.admitted.extend(is_admitted.then_some(observation));
        }
        let corpus = state.corpus_mut();
        while let Some(oldest) = corpus.first().filter(|_| corpus.count() > MAX_CORPUS) {
            corpus.remove(oldest)?;
        }
        self.mutants_due += feedback.admitted.len() * MUTANTS_PER_ENTRY;
        Ok(feedback)
    }
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::read_program;

    use super::*;

    fn count(program: &Program, name: &str) -> u32 {
        program.insts().filter(|(_, inst)| inst.op.name() == name).count() as u32
    }

    /// On a target that takes no vectors, and may reward each further select.
    fn climb(aim: Aim, seed: u64, feedback: bool) -> Vec<Program> {
        let is_scalar =
            |program: &Program| program.values().all(|(_, value)| !value.ty.is_vector());
        let (mut fuzzer, mut seen) = (Fuzzer::new(aim, seed).unwrap(), Vec::new());
        for _ in 0..20 {
            let batch = fuzzer.make_batch(200, &is_scalar).unwrap();
            let observe = |program: &Program| Observation {
                program: program.clone().into(),
                rewrite: Some(count(program, "select") << 8 | program.instruction_count() as u32)
                    .filter(|_| feedback && count(program, "select") > 1),
                encounters: Vec::new(),
            };
            fuzzer.learn(batch.iter().map(observe).collect()).unwrap();
            seen.extend(batch);
        }
        assert!(seen.len() == 4000 && seen.iter().all(is_scalar));
        seen
    }

    #[test]
    fn a_seed_replays() {
        let programs = |seed| climb(Aim::at(InstructionSet::LLVM), seed, true);
        assert!(programs(1) == programs(1) && programs(1) != programs(2));
    }

    #[test]
    fn feedback_steers_the_search() {
        let rich = |feedback| {
            let programs = climb(Aim::at(InstructionSet::LLVM), 3, feedback);
            programs.iter().filter(|program| count(program, "select") >= 3).count()
        };
        assert!(rich(true) > 3 * rich(false));
    }

    #[test]
    fn any_operation_can_be_the_focus() {
        for op in Focus::operations() {
            let aim = Aim { focus: op.name().parse().unwrap(), ..Aim::at(InstructionSet::LLVM) };
            let batch = Fuzzer::new(aim, 1).unwrap().make_batch(100, &|_| true).unwrap();
            assert!(
                batch.len() == 100 && batch.iter().all(|program| count(program, op.name()) > 0),
                "{op:?}"
            );
        }
    }

    #[test]
    fn a_seed_is_mutated_though_nothing_generates_its_like() {
        let text = "define i7 @f0(i7 %x) { %a = urem i7 %x, 5\n %r = mul i7 %a, %x\n ret i7 %r }";
        let seed = read_program(text).unwrap();
        let programs =
            climb(Aim { seeds: [seed.into()].into(), ..Aim::at(InstructionSet::LLVM) }, 1, false);
        let mutants: foldhash::HashSet<_> =
            programs.iter().filter(|program| count(program, "urem") > 0).collect();
        assert!(mutants.len() > 100, "{}", mutants.len());
    }
}
