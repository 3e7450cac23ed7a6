//! The LibAFL campaign.
//!
//! LibAFL runs one input at a time, and a tool start costs as much as a few hundred programs. So
//! a campaign makes whole batches, has the target run each once, and then replays each program
//! with its result through LibAFL's executor, observer, feedback, corpus and scheduler.

mod batch;
mod executor;
mod input;

use std::sync::Arc;

use canonball_ir::Program;
use executor::Replay;
use foldhash::HashSet;
use input::ProgramInput;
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

use crate::{Focus, Language};

/// LibAFL evicts nothing, so past this size the oldest entries go.
pub const MAX_CORPUS: usize = 8192;
/// Of all its results together. Vectors cost more to judge, and mutants bring them back.
const MAX_ENTRY_LANES: usize = 16;
/// What each new entry earns. Where nothing new turns up, new programs do better than more mutants.
const MUTANTS_PER_ENTRY: usize = 24;

/// What a campaign's programs are made from.
#[derive(Clone)]
pub struct Aim {
    pub language: Language,
    pub focus: Focus,
    /// Users' own functions, which are mutated for as long as the campaign runs.
    pub seeds: Arc<[Arc<Program>]>,
}

impl Aim {
    pub fn at(language: Language) -> Self {
        Self { language, focus: Focus::default(), seeds: Arc::default() }
    }
}

/// Whether a program is worth sending.
pub type Accepts<'a> = &'a dyn Fn(&Program) -> bool;

/// A program that was run.
#[derive(Clone, Debug)]
pub struct Observation {
    pub program: Arc<Program>,
    /// A new one makes it worth mutating.
    pub rewrite: Option<u32>,
    /// A new one only shows that the route is still worth its time. Mutants of such programs find less
    /// than generated ones do.
    pub encounters: Vec<u32>,
}

#[derive(Default)]
pub struct Lesson {
    /// Those that joined the corpus.
    pub admitted: Vec<Observation>,
    /// The programs that had any new feature.
    pub behaviours: u64,
}

type State =
    StdState<InMemoryCorpus<ProgramInput>, ProgramInput, StdRand, InMemoryCorpus<ProgramInput>>;
type Fuzzer =
    StdFuzzer<RandScheduler<State>, ListFeedback<u32>, BytesInputConverter, NopInputFilter, ()>;

/// One corpus and its feedback. LibAFL's state stays on the thread that made it.
pub struct Campaign {
    aim: Aim,
    /// To be run as they are, before any other; the next one last.
    waiting: Vec<Arc<Program>>,
    /// That the corpus has earned and not yet had.
    mutants_due: usize,
    encountered: HashSet<u32>,
    state: State,
    fuzzer: Fuzzer,
    executor: Replay,
}

impl Campaign {
    /// Starts from an empty corpus. The same seed and observations give the same programs.
    pub fn new(aim: Aim, seed: u64) -> Result<Self, Error> {
        let executor = Replay::new();
        let mut feedback = ListFeedback::new(&executor.observers.0);
        let (corpus, solutions) = (InMemoryCorpus::new(), InMemoryCorpus::new());
        let state =
            StdState::new(StdRand::with_seed(seed), corpus, solutions, &mut feedback, &mut ())?;
        let fuzzer = StdFuzzer::new(RandScheduler::new(), feedback, ());
        Ok(Self {
            aim,
            waiting: Vec::new(),
            mutants_due: 0,
            encountered: HashSet::default(),
            state,
            fuzzer,
            executor,
        })
    }

    /// Has these run before any other.
    pub fn enqueue(&mut self, programs: impl DoubleEndedIterator<Item = Arc<Program>>) {
        self.waiting.extend(programs.rev());
    }

    /// Takes what came of programs, here or in another campaign.
    pub fn learn(&mut self, observations: Vec<Observation>) -> Result<Lesson, Error> {
        let Self { state, fuzzer, executor, encountered, .. } = self;
        Scheduler::<ProgramInput, _>::set_current_scheduled(fuzzer.scheduler_mut(), state, None)?;
        let mut lesson = Lesson::default();
        for observation in observations {
            let (known, program) = (encountered.len(), &observation.program);
            encountered.extend(&observation.encounters);
            let lanes: usize =
                program.insts().map(|(id, _)| program.type_of(id).lane_count()).sum();
            executor.features =
                observation.rewrite.into_iter().filter(|_| lanes <= MAX_ENTRY_LANES).collect();
            let input = ProgramInput(program.clone());
            let is_admitted = fuzzer
                .evaluate_input(state, executor, &mut NopEventManager::new(), &input)?
                .1
                .is_some();
            lesson.behaviours += u64::from(is_admitted || encountered.len() > known);
            lesson.admitted.extend(is_admitted.then_some(observation));
        }
        let corpus = state.corpus_mut();
        while let Some(oldest) = corpus.first().filter(|_| corpus.count() > MAX_CORPUS) {
            corpus.remove(oldest)?;
        }
        self.mutants_due += lesson.admitted.len() * MUTANTS_PER_ENTRY;
        Ok(lesson)
    }
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::read_program;
    use canonball_ir::Op;

    use super::*;

    fn count(program: &Program, name: &str) -> u32 {
        program.insts().filter(|(_, inst)| inst.op.name() == name).count() as u32
    }

    /// On a target that takes no vectors, and may reward each further select.
    fn climb(aim: Aim, seed: u64, feedback: bool) -> Vec<Program> {
        let is_scalar =
            |program: &Program| program.values().all(|(_, value)| !value.ty.is_vector());
        let (mut campaign, mut seen) = (Campaign::new(aim, seed).unwrap(), Vec::new());
        for _ in 0..20 {
            let batch = campaign.make_batch(200, &is_scalar).unwrap();
            let observe = |program: &Program| Observation {
                program: program.clone().into(),
                rewrite: Some(count(program, "select") << 8 | program.instruction_count() as u32)
                    .filter(|_| feedback && count(program, "select") > 1),
                encounters: Vec::new(),
            };
            campaign.learn(batch.iter().map(observe).collect()).unwrap();
            seen.extend(batch);
        }
        assert!(seen.len() == 4000 && seen.iter().all(is_scalar));
        seen
    }

    #[test]
    fn a_seed_replays() {
        let programs = |seed| climb(Aim::at(Language::LLVM), seed, true);
        assert!(programs(1) == programs(1) && programs(1) != programs(2));
    }

    #[test]
    fn feedback_steers_the_search() {
        let rich = |feedback| {
            let programs = climb(Aim::at(Language::LLVM), 3, feedback);
            programs.iter().filter(|program| count(program, "select") >= 3).count()
        };
        assert!(rich(true) > 3 * rich(false));
    }

    #[test]
    fn any_operation_can_be_the_focus() {
        for op in Op::all() {
            let aim = Aim { focus: op.name().parse().unwrap(), ..Aim::at(Language::LLVM) };
            let batch = Campaign::new(aim, 1).unwrap().make_batch(100, &|_| true).unwrap();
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
            climb(Aim { seeds: [seed.into()].into(), ..Aim::at(Language::LLVM) }, 1, false);
        let mutants: foldhash::HashSet<_> =
            programs.iter().filter(|program| count(program, "urem") > 0).collect();
        assert!(mutants.len() > 100, "{}", mutants.len());
    }
}
