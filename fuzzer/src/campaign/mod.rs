//! The LibAFL campaign.
//!
//! LibAFL runs one input at a time, and a tool start costs as much as a few hundred programs. So
//! the one stage makes a whole batch, has the target run it once, and then replays each program
//! with its result through LibAFL's executor, observers, feedbacks, corpus and scheduler.

mod executor;
mod input;
mod stage;

use canonball_ir::Program;
use executor::BatchExecutor;
use input::ProgramInput;
use libafl::{
    Error, StdFuzzer,
    corpus::{Corpus, InMemoryCorpus},
    events::NopEventManager,
    feedbacks::ListFeedback,
    fuzzer::NopInputFilter,
    inputs::BytesInputConverter,
    schedulers::RandScheduler,
    stages::Stage,
    state::{HasCorpus, HasSolutions, StdState},
};
use libafl_bolts::rands::StdRand;
use stage::BatchStage;

use crate::Language;

/// A route, as the campaign sees it.
pub trait Target {
    fn language(&self) -> Language;

    /// Whether the program is worth sending.
    fn accepts(&self, program: &Program) -> bool;

    /// One observation for each program, or `None` to abandon the batch.
    fn run(&mut self, programs: &[Program]) -> Option<Vec<Observation>>;
}

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// A program with a feature that none had before joins the corpus.
    pub coverage: Vec<u64>,
    /// A program with a symptom that none had before is a solution.
    pub symptoms: Vec<u64>,
}

type State =
    StdState<InMemoryCorpus<ProgramInput>, ProgramInput, StdRand, InMemoryCorpus<ProgramInput>>;
type Fuzzer = StdFuzzer<
    RandScheduler<State>,
    ListFeedback<u64>,
    BytesInputConverter,
    NopInputFilter,
    ListFeedback<u64>,
>;

/// One corpus and its feedback. LibAFL's state stays on the thread that made it.
pub struct Campaign {
    state: State,
    fuzzer: Fuzzer,
    observers: executor::Observers,
}

impl Campaign {
    /// Starts from an empty corpus. The same seed and observations give the same programs.
    pub fn new(seed: u64) -> Result<Self, Error> {
        let observers = executor::observers();
        let mut feedback = ListFeedback::new(&observers.0);
        let mut objective = ListFeedback::new(&observers.1.0);
        let (corpus, solutions) = (InMemoryCorpus::new(), InMemoryCorpus::new());
        let random = StdRand::with_seed(seed);
        let state = StdState::new(random, corpus, solutions, &mut feedback, &mut objective)?;
        let fuzzer = StdFuzzer::new(RandScheduler::new(), feedback, objective);
        Ok(Self { state, fuzzer, observers })
    }

    /// Runs a batch of up to `size` programs, and hands over its solutions.
    pub fn run_batch(
        &mut self,
        target: &mut dyn Target,
        size: usize,
    ) -> Result<Vec<Program>, Error> {
        let mut executor = BatchExecutor::new(target, &mut self.observers);
        let (fuzzer, state) = (&mut self.fuzzer, &mut self.state);
        BatchStage { size }.perform(fuzzer, &mut executor, state, &mut NopEventManager::new())?;

        let solutions = self.state.solutions_mut();
        let mut programs = Vec::new();
        while let Some(id) = solutions.first() {
            programs.extend(solutions.remove(id)?.input_mut().take().map(|input| input.0));
        }
        Ok(programs)
    }

    pub fn corpus_size(&self) -> usize {
        self.state.corpus().count()
    }
}

#[cfg(test)]
mod tests {
    use canonball_ir::Op;

    use super::*;

    /// Rewards each further select, and takes no vectors.
    #[derive(Default)]
    struct Ladder {
        feedback: bool,
        seen: Vec<Program>,
    }

    fn selects(program: &Program) -> u64 {
        program.insts().filter(|(_, inst)| inst.op == Op::Select).count() as u64
    }

    impl Target for Ladder {
        fn language(&self) -> Language {
            Language::LLVM
        }

        fn accepts(&self, program: &Program) -> bool {
            program.values().all(|(_, value)| !value.ty.is_vector())
        }

        fn run(&mut self, programs: &[Program]) -> Option<Vec<Observation>> {
            self.seen.extend_from_slice(programs);
            let observe = |program: &Program| Observation {
                coverage: [selects(program)].into_iter().filter(|_| self.feedback).collect(),
                symptoms: [7].into_iter().filter(|_| selects(program) == 1).collect(),
            };
            Some(programs.iter().map(observe).collect())
        }
    }

    fn climb(seed: u64, feedback: bool) -> (Vec<Program>, Vec<Program>) {
        let (mut campaign, mut ladder) =
            (Campaign::new(seed).unwrap(), Ladder { feedback, seen: vec![] });
        let solutions =
            (0..20).flat_map(|_| campaign.run_batch(&mut ladder, 200).unwrap()).collect();
        assert_eq!(campaign.corpus_size() > 0, feedback);
        assert!(ladder.seen.iter().all(|program| ladder.accepts(program)));
        (ladder.seen, solutions)
    }

    #[test]
    fn a_seed_replays_and_a_symptom_is_a_solution_once() {
        let (programs, solutions) = climb(1, true);
        assert_eq!(programs.len(), 4000);
        assert_eq!(solutions.iter().map(selects).collect::<Vec<_>>(), [1]);
        assert!(climb(1, true).0 == programs);
        assert!(climb(2, true).0 != programs);
    }

    #[test]
    fn feedback_steers_the_search() {
        let rich = |feedback| climb(3, feedback).0.iter().filter(|p| selects(p) >= 4).count();
        assert!(rich(true) > 3 * rich(false));
    }
}
