//! Where the sources on AMD's hardware disagree or give only a bound, a run must choose. One way to
//! make all its choices is a *reading*.

/// A question that the sources leave open. Each is cited where it is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    NanOperand,
    NanSign,
    NanQuieting,
    Estimate,
    /// It has too many answers to try, so only the ends and the middle are.
    DoubleEstimate,
    Tininess,
    Flush,
    ZeroSign,
    RoundingField,
    DoubleRounding,
    OutputModifier,
    OtherHalf,
    Packing,
    Tie,
}

struct Choice {
    doubt: Doubt,
    subject: u64,
    answer: usize,
    answers: usize,
}

/// It starts as the likeliest one, in which every answer is the first.
#[derive(Default)]
pub(crate) struct Reading {
    choices: Vec<Choice>,
    /// The run met something that no source describes.
    pub(crate) is_open: bool,
}

impl Reading {
    /// One of so many `answers`. Hardware is consistent, so one doubt about one `subject` always
    /// gets the same.
    pub(crate) fn choose(&mut self, doubt: Doubt, subject: u64, answers: usize) -> usize {
        let is_asked =
            |made: &&Choice| (made.doubt, made.subject, made.answers) == (doubt, subject, answers);
        self.choices.iter().find(is_asked).map(|made| made.answer).unwrap_or_else(|| {
            self.choices.push(Choice { doubt, subject, answer: 0, answers });
            0
        })
    }

    pub(crate) fn either(&mut self, doubt: Doubt, subject: u64, answers: [u64; 2]) -> u64 {
        if answers[0] == answers[1] { answers[0] } else { answers[self.choose(doubt, subject, 2)] }
    }

    pub(crate) fn has_met(&self, doubt: Doubt) -> bool {
        self.choices.iter().any(|made| made.doubt == doubt)
    }

    pub(crate) fn restart(&mut self) {
        self.choices.clear();
        self.is_open = false;
    }

    /// After a run, becomes the next reading that could give another result. False if there is none.
    pub(crate) fn advance(&mut self) -> bool {
        while let Some(last) = self.choices.last_mut() {
            last.answer += 1;
            if last.answer < last.answers {
                return true;
            }
            self.choices.pop();
        }
        false
    }
}
