//! Favours the corpus entries whose feature is rare, and that have had few mutants.
//!
//! LibAFL's weighted schedulers build a table for the whole corpus, and here each execution changes the
//! weights. A tournament among a few entries needs no table.

use libafl::{
    Error, HasMetadata,
    corpus::{Corpus, CorpusId, Testcase},
    random_corpus_id,
    schedulers::Scheduler,
    state::{HasCorpus, HasRand},
};
use libafl_bolts::rands::Rand;

use super::{
    feedback::{Hits, Novelty},
    input::{ProgramInput, State},
};

/// Past this, each new entry replaces one that has had its share.
const MAX_CORPUS: usize = 4096;
const CONTESTANTS: usize = 24;

pub(super) struct RarityScheduler;

/// The least is mutated first, and the greatest is evicted first.
fn staleness(testcase: &Testcase<ProgramInput>, Hits(hits): &Hits) -> usize {
    let size = testcase.input().as_ref().map_or(0, |input| input.0.instruction_count());
    // Mutants that diverge mostly show one bug over and over.
    let attention = 1 + testcase.scheduled_count() + 4 * testcase.objectives_found();
    let attention = match testcase.metadata::<Novelty>().map(|own| hits.get(&own.feature)) {
        Ok(Some(hit)) if hit.fewest_instructions == size => {
            2 * (attention + 2 * hit.count.isqrt() as usize)
        }
        // A smaller program has its feature.
        Ok(_) => return usize::MAX,
        // It is a finding, and its neighbours are the likeliest to be wrong too.
        Err(_) => attention / 4,
    };
    attention * size.max(2).pow(2)
}

fn contestants(state: &mut State) -> Result<Vec<(usize, CorpusId)>, Error> {
    let contestant = |_| {
        let id = random_corpus_id!(state.corpus(), state.rand_mut());
        Ok((staleness(&state.corpus().get(id)?.borrow(), state.metadata()?), id))
    };
    (0..CONTESTANTS).map(contestant).collect()
}

impl Scheduler<ProgramInput, State> for RarityScheduler {
    fn on_add(&mut self, state: &mut State, id: CorpusId) -> Result<(), Error> {
        let parent = *state.corpus().current();
        state.corpus().get(id)?.borrow_mut().set_parent_id_optional(parent);
        if state.corpus().count() > MAX_CORPUS
            && let Some((_, spent)) =
                contestants(state)?.into_iter().filter(|one| one.1 != id).max()
        {
            state.corpus_mut().remove(spent)?;
        }
        Ok(())
    }

    fn next(&mut self, state: &mut State) -> Result<CorpusId, Error> {
        if state.corpus().is_empty() {
            return Err(Error::empty("the corpus has nothing to mutate"));
        }
        let (_, id) = contestants(state)?.into_iter().min().expect("there are some");
        self.set_current_scheduled(state, Some(id))?;
        let mut testcase = state.corpus().get(id)?.borrow_mut();
        let mutants = testcase.scheduled_count();
        testcase.set_scheduled_count(mutants + 1);
        Ok(id)
    }

    fn set_current_scheduled(
        &mut self,
        state: &mut State,
        id: Option<CorpusId>,
    ) -> Result<(), Error> {
        *state.corpus_mut().current_mut() = id;
        Ok(())
    }
}
