//! LibAFL's parts, put together.

use std::{mem::take, sync::Arc};

use anyhow::Result;
use canonball_ir::Program;
use libafl::{
    ExecutionProcessor, HasScheduler, StdFuzzer,
    corpus::{Corpus, InMemoryCorpus, Testcase},
    events::{Event, EventReceiver},
    feedback_and_fast,
    feedbacks::{ConstFeedback, FastAndFeedback},
    fuzzer::NopInputFilter,
    inputs::BytesInputConverter,
    schedulers::Scheduler,
    stages::StagesTuple,
    state::{HasCorpus, StdState},
};
use libafl_bolts::{rands::StdRand, tuples::tuple_list};

use super::{
    Aim, Commons,
    batch::BatchMaker,
    events::ThreadManager,
    feedback::NewBehaviour,
    input::{ProgramInput, State},
    objective::{Diverges, take_solutions},
    observer::Observers,
    scheduler::RarityScheduler,
    stage::{BatchExecutor, BatchStage},
};
use crate::{Divergent, ShapeCounts};

type Feedback = FastAndFeedback<ConstFeedback, NewBehaviour>;

/// One thread's search of one route. LibAFL's state cannot leave the thread that made it.
pub struct Fuzzer {
    is_blind: bool,
    state: State,
    libafl: StdFuzzer<RarityScheduler, Feedback, BytesInputConverter, NopInputFilter, Diverges>,
    manager: ThreadManager,
    maker: BatchMaker,
    admitted: Vec<Arc<Program>>,
}

/// What a fuzzer has gained since it was last asked.
pub struct Gains {
    /// The programs that joined the corpus.
    pub admitted: Vec<Arc<Program>>,
    /// Once for each program and fault.
    pub divergences: Vec<Divergent>,
    pub new_shapes: ShapeCounts,
}

impl Fuzzer {
    /// Starts from an empty corpus. The same seed and observations give the same programs.
    pub fn new(aim: Aim, commons: Arc<Commons>, seed: u64) -> Result<Self> {
        let is_blind = aim.is_blind;
        let mut feedback = feedback_and_fast!(ConstFeedback::new(!is_blind), NewBehaviour);
        let (random, corpus, solutions) =
            (StdRand::with_seed(seed), InMemoryCorpus::new(), InMemoryCorpus::new());
        let mut state = StdState::new(random, corpus, solutions, &mut feedback, &mut Diverges)?;
        Ok(Self {
            is_blind,
            libafl: StdFuzzer::new(RarityScheduler, feedback, Diverges),
            manager: ThreadManager::new(commons.clone()),
            maker: BatchMaker::new(aim, commons, &mut state)?,
            state,
            admitted: Vec::new(),
        })
    }

    /// Puts these first in the next batches.
    pub fn enqueue(&mut self, programs: impl DoubleEndedIterator<Item = Arc<Program>>) {
        self.maker.waiting.extend(programs.rev());
    }

    /// Has a reduced finding mutated too, since a mistake in one fold is often made in its neighbours.
    pub fn add_finding(&mut self, Divergent { program, diagnosis }: &Divergent) -> Result<()> {
        // Each further crash would cost a search for it in its batch.
        if !self.is_blind && program.text().is_none() && diagnosis.failure().is_none() {
            let id =
                self.state.corpus_mut().add(Testcase::new(ProgramInput(program.clone().into())))?;
            self.libafl.scheduler_mut().on_add(&mut self.state, id)?;
        }
        Ok(())
    }

    /// Runs a batch of each of the `sizes`, up to the first that is 0, of programs that the target `accepts`.
    #[expect(private_bounds, reason = "only the tests have another executor")]
    pub fn fuzz(
        &mut self,
        executor: &mut impl BatchExecutor,
        sizes: impl IntoIterator<Item = usize>,
        accepts: &dyn Fn(&Program) -> bool,
    ) -> Result<()> {
        self.import()?;
        let Self { state, libafl, manager, maker, .. } = self;
        let (sizes, admitted) = (&mut sizes.into_iter(), take(&mut self.admitted));
        let mut stages = tuple_list!(BatchStage { maker, sizes, accepts, admitted, failure: None });
        let performed = stages.perform_all(libafl, executor, state, manager);
        let (stage, ()) = stages;
        self.admitted = stage.admitted;
        stage.failure.map_or_else(|| Ok(performed?), Err)
    }

    /// Takes in what the route's other fuzzers have found.
    fn import(&mut self) -> Result<()> {
        let Self { state, libafl, manager, .. } = self;
        libafl.scheduler_mut().set_current_scheduled(state, None)?;
        while let Some((event, _)) = manager.try_receive(state)? {
            if let Event::NewTestcase { input, observers_buf: Some(bytes), exit_kind, .. } =
                event.event()
            {
                let observers: Observers = postcard::from_bytes(bytes)?;
                libafl.evaluate_execution(state, manager, input, &observers, exit_kind, false)?;
            }
        }
        Ok(())
    }

    pub fn take_gains(&mut self) -> Result<Gains> {
        Ok(Gains {
            admitted: take(&mut self.admitted),
            divergences: take_solutions(&mut self.state)?,
            new_shapes: take(&mut self.maker.new_shapes),
        })
    }

    /// The oldest first, with all that the other fuzzers have found.
    pub fn corpus(&mut self) -> Result<Vec<Arc<Program>>> {
        self.import()?;
        let corpus = self.state.corpus();
        corpus.ids().map(|id| Ok(corpus.cloned_input_for_id(id)?.0)).collect()
    }
}
