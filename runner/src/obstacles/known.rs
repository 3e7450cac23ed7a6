//! The obstacles of one route, and when each is tried again.

use std::{cell::LazyCell, collections::BTreeSet, sync::Arc};

use canonball_findings::{Failure, FailureKind, Note, NoteKind};
use canonball_ir::{Dialect, Environment, Program};

use super::features::{self, Feature};
use crate::{Pipeline, mix};

/// The turns before the first retrial of a crash or a hang, and of a refusal. Each further one waits twice as long.
const FIRST_PAUSES: [u64; 2] = [2, 16];
const LONGEST_PAUSE: u64 = 1024;

#[derive(Clone, Default)]
pub struct Obstacles {
    entries: Vec<Entry>,
    turn: u64,
}

#[derive(Clone)]
struct Entry {
    obstacle: Arc<Obstacle>,
    /// Other draws of `mix` may take it, so it only says what to leave out of a batch that has failed.
    is_hint: bool,
    /// The turn of its next retrial, and the turns that it has waited for that.
    due: u64,
    pause: u64,
}

/// A step fails on every program that has all these features.
pub struct Obstacle {
    pub step: usize,
    features: BTreeSet<Feature>,
    /// The features, in words.
    pub subject: String,
    pub witness: Program,
    pub failure: Failure,
}

impl Obstacle {
    /// For all the features of a small program.
    pub(crate) fn of(step: usize, witness: Program, failure: Failure) -> Self {
        let (features, subject) = (features::of(&witness), witness.expression());
        Self { step, features, subject, witness, failure }
    }

    /// For a `witness` that has been reduced. If that left it in the plain mode, it needs none.
    pub fn of_reduced(step: usize, witness: Program, failure: Failure, dialect: Dialect) -> Self {
        let needs_a_mode = witness.environment() != Environment::plain(dialect);
        let mut obstacle = Self::of(step, witness, failure);
        obstacle.features.retain(|feature| needs_a_mode || !matches!(feature, Feature::Mode(_)));
        obstacle
    }

    /// With just that `feature`, if there is one.
    pub(crate) fn narrowed(self, feature: Option<Feature>) -> Self {
        match feature {
            Some(feature) => {
                Self { features: [feature].into(), subject: feature.to_string(), ..self }
            }
            None => self,
        }
    }

    pub fn note(&self, pipeline: &Pipeline) -> Note {
        let is_refused = self.failure.kind == FailureKind::Refusal;
        let kind = if is_refused { NoteKind::Unsupported } else { NoteKind::Withheld };
        pipeline.note(kind, self.step, self.subject.clone(), self.failure.message.clone())
    }
}

impl Obstacles {
    pub(crate) const fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn has_hints(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_hint)
    }

    pub fn accepts(&self, program: &Program) -> bool {
        self.failure_of(program).is_none()
    }

    /// How a step is known to fail on the program, which is then not sent.
    pub fn failure_of(&self, program: &Program) -> Option<FailureKind> {
        self.find(program, |entry| !entry.is_hint)
    }

    /// Whether the program has all the features of some obstacle, even of one that is only a hint.
    pub(crate) fn explain(&self, program: &Program) -> bool {
        self.find(program, |_| true).is_some()
    }

    /// For a program as `step` is given it, once that has failed on its batch.
    pub(crate) fn failure_at(&self, step: usize, program: &Program) -> Option<FailureKind> {
        self.find(program, |entry| entry.obstacle.step == step)
    }

    /// Says whether it is new.
    pub fn avoid(&mut self, obstacle: Arc<Obstacle>, pipeline: &Pipeline) -> bool {
        let kind = obstacle.failure.kind;
        let is_hint = kind == FailureKind::Crash && mix::is_on(&pipeline.route);
        let is_new = self
            .find(&obstacle.witness, |known| {
                known.obstacle.step == obstacle.step && known.is_hint <= is_hint
            })
            .is_none();
        let pause = FIRST_PAUSES[usize::from(kind == FailureKind::Refusal)];
        self.entries.extend(is_new.then(|| Entry {
            obstacle,
            is_hint,
            due: self.turn + pause,
            pause,
        }));
        is_new
    }

    /// Counts a turn, and gives the obstacle that has waited longest for its retrial, if any is due.
    pub fn next_retrial(&mut self) -> Option<Arc<Obstacle>> {
        self.turn += 1;
        let due = self.entries.iter_mut().filter(|entry| !entry.is_hint && entry.due <= self.turn);
        let entry = due.min_by_key(|entry| entry.due)?;
        entry.pause = LONGEST_PAUSE.min(entry.pause * 2);
        entry.due = self.turn + entry.pause;
        Some(entry.obstacle.clone())
    }

    pub fn lift(&mut self, obstacle: &Arc<Obstacle>) {
        self.entries.retain(|entry| !Arc::ptr_eq(&entry.obstacle, obstacle));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Obstacle>> {
        self.entries.iter().map(|entry| &entry.obstacle)
    }

    fn find(&self, program: &Program, counts: impl Fn(&&Entry) -> bool) -> Option<FailureKind> {
        let features = LazyCell::new(|| features::of(program));
        let mut obstacles = self.entries.iter().filter(counts).map(|entry| &entry.obstacle);
        obstacles.find(|known| known.features.is_subset(&features)).map(|known| known.failure.kind)
    }
}
