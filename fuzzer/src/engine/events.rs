//! The event manager between the threads that fuzz one route, and their monitor. LibAFL's own managers
//! are for one fuzzer alone, or for processes with a broker.

use std::{collections::VecDeque, sync::Arc};

use libafl::{
    Error,
    events::{
        Event, EventConfig, EventFirer, EventReceiver, EventWithStats, SendExiting,
        SimpleEventManager,
    },
    monitors::{Monitor, stats::ClientStatsManager},
};
use libafl_bolts::ClientId;
use parking_lot::Mutex;

use super::input::{ProgramInput, State};
use crate::coverage::SentShapes;

/// A thread that has fallen further behind misses the oldest.
const KEPT_EVENTS: usize = 1024;

/// What the fuzzers of one route share.
#[derive(Default)]
pub struct Commons {
    pub(super) shapes: SentShapes,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
    /// The latest, each with its sender.
    events: VecDeque<(ClientId, EventWithStats<ProgramInput>)>,
    posted: usize,
    clients: u32,
    corpus_size: u64,
}

impl Commons {
    /// That of the fuzzer which last added to its corpus. Each soon has what the others found.
    pub fn corpus_size(&self) -> u64 {
        self.board.lock().corpus_size
    }
}

struct CorpusGauge(Arc<Commons>);

impl Monitor for CorpusGauge {
    fn display(
        &mut self,
        stats: &mut ClientStatsManager,
        _: &str,
        client: ClientId,
    ) -> Result<(), Error> {
        self.0.board.lock().corpus_size = stats.client_stats_for(client)?.corpus_size();
        Ok(())
    }
}

pub(super) struct ThreadManager {
    id: ClientId,
    commons: Arc<Commons>,
    /// How many of the posted events it has seen.
    cursor: usize,
    monitored: SimpleEventManager<ProgramInput, CorpusGauge, State>,
}

impl ThreadManager {
    pub(super) fn new(commons: Arc<Commons>) -> Self {
        let mut board = commons.board.lock();
        board.clients += 1;
        let (id, monitored) =
            (ClientId(board.clients), SimpleEventManager::new(CorpusGauge(commons.clone())));
        drop(board);
        Self { id, commons, cursor: 0, monitored }
    }
}

impl EventFirer<ProgramInput, State> for ThreadManager {
    fn fire(
        &mut self,
        state: &mut State,
        event: EventWithStats<ProgramInput>,
    ) -> Result<(), Error> {
        if let Event::NewTestcase { .. } = event.event() {
            let board = &mut *self.commons.board.lock();
            board.events.push_back((self.id, event.clone()));
            board.events.drain(..board.events.len().saturating_sub(KEPT_EVENTS));
            board.posted += 1;
        }
        self.monitored.fire(state, event)
    }

    /// All have the same target, so a testcase comes with its observers and need not be run again.
    fn configuration(&self) -> EventConfig {
        EventConfig::from_name("route")
    }

    fn should_send(&self) -> bool {
        true
    }
}

impl EventReceiver<ProgramInput, State> for ThreadManager {
    fn try_receive(
        &mut self,
        _: &mut State,
    ) -> Result<Option<(EventWithStats<ProgramInput>, bool)>, Error> {
        let board = self.commons.board.lock();
        let oldest = board.posted - board.events.len();
        self.cursor = self.cursor.max(oldest);
        let mut unseen = board.events.range(self.cursor - oldest..).inspect(|_| self.cursor += 1);
        Ok(unseen.find(|(sender, _)| *sender != self.id).map(|(_, event)| (event.clone(), true)))
    }

    fn on_interesting(
        &mut self,
        _: &mut State,
        _: EventWithStats<ProgramInput>,
    ) -> Result<(), Error> {
        Ok(())
    }
}

impl SendExiting for ThreadManager {
    fn send_exiting(&mut self) -> Result<(), Error> {
        self.monitored.send_exiting()
    }

    fn on_shutdown(&mut self) -> Result<(), Error> {
        self.monitored.on_shutdown()
    }
}
