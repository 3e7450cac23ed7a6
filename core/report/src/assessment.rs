//! What `check` and `eval` say of one function in a user's file.

use canonball_findings::{ConfirmedCase, Impact, Precondition, Severity};
use canonball_formats::Lifted;
use canonball_ir::Literal;
use canonball_oracle::{Choices, Freedom, Guarantee, Inputs, Outcome, Permitted, Verdict, execute};
use serde::Serialize;

use crate::{
    Definition, Line, PermittedBits, Shown, Source, Witness,
    culprit::blame,
    drift::drift,
    summary,
    witness::{definitions, rule, sentence},
};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Assessment {
    pub file: String,
    pub function: String,
    /// Of the function, or of what kept it from being read.
    pub line: Option<usize>,
    /// Which of a function's results this is about, unless it is the one that it returns.
    pub result: Option<String>,
    pub verdict: Verdict,
    /// What decided the verdict, with its source; or why there is no judgement.
    pub rule: String,
    /// How far fast math moved the example's result, if that is what makes it differ.
    pub drift: Option<String>,
    /// Whether the function is within the subset.
    pub read: bool,
    /// With the full version of each tool.
    pub route: Option<String>,
    /// For a verdict that is a finding, as are the next three. The function is not reduced, so it may
    /// have preconditions that its fault does not need.
    pub severity: Option<Severity>,
    pub preconditions: Option<Vec<String>>,
    pub summary: Option<String>,
    pub blame: Option<String>,
    /// What a tool that failed printed.
    #[serde(rename = "diagnosis")]
    pub printed: Option<String>,
    /// The newest earlier build of that tool which gets the function right, so that this is a regression.
    pub last_good: Option<String>,
    /// Why the device did not get the user's own text, if it did not.
    pub rewritten: Option<String>,
    /// The inputs that were judged.
    pub evaluations: u64,
    /// Those of them whose result differs from the reference, and has no bound.
    pub unjudged_evaluations: u64,
    /// Whether those were all that there are.
    pub exhaustive: bool,
    /// Whether inputs that need more of a loop or of a buffer than Canonball follows were left out.
    pub bounded: bool,
    /// Whether the baseline does not get it right either.
    pub in_baseline: bool,
    /// The known reproducers that it matches, if they account for all its faults.
    pub known: Vec<String>,
    /// Wrong results of other kinds than the example's.
    pub other_witnesses: Vec<Witness>,
    #[serde(flatten)]
    pub example: Option<Example>,
    /// Where several routes are compared: the same inputs for each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<Vec<Sample>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sample {
    pub input: Vec<String>,
    /// `None` if the route gave no bits.
    pub observed: Option<String>,
    pub verdict: Verdict,
}

impl Sample {
    pub fn new(input: &[Literal], observed: Option<String>, verdict: Verdict) -> Self {
        Self { input: input.iter().map(Literal::to_string).collect(), observed, verdict }
    }
}

/// An input that shows the verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub input: Vec<Shown>,
    pub permitted: Vec<PermittedBits>,
    /// The result that takes no freedom.
    pub reference: Shown,
    pub observed: Option<Shown>,
    #[serde(skip)]
    pub listing: Vec<Line>,
}

impl Assessment {
    /// Whether something was decided.
    pub const fn is_judged(&self) -> bool {
        self.is_fileable() || !matches!(self.verdict, Verdict::Unjudged | Verdict::Unsupported)
    }

    pub const fn is_fileable(&self) -> bool {
        self.verdict.is_fileable() || self.last_good.is_some()
    }

    /// Whether it fails a gate. A `strict` one also minds what is disputed.
    pub const fn fails(&self, strict: bool) -> bool {
        (self.is_fileable() || strict && matches!(self.verdict, Verdict::Disputed))
            && !self.in_baseline
            && self.known.is_empty()
    }

    /// Says how `observed` stands, or without it the reference, and keeps the input as the example.
    /// Forbidden bits are a miscompile by whatever gave them.
    pub fn explain(&mut self, source: Source, input: &[Literal], observed: Option<&Outcome>) {
        let Source { lifted: Lifted { program, .. }, contract, .. } = source;
        let permitted = Permitted::of(program, contract, input);
        let run = |choices| execute(program, contract, choices, &Inputs::single(input)).result();
        let reference = run(Choices::REFERENCE).outcome(0);
        let outcome = observed.unwrap_or(&reference);
        let ruling = permitted.judge(outcome);
        self.verdict = Verdict::of(ruling.standing).unwrap_or(Verdict::Miscompile);
        self.rule = sentence(&permitted.rule(ruling));
        if ruling.is_forbidden() {
            let broken = Guarantee::broken_by(outcome, &permitted, program, contract, input);
            self.rule = rule(
                broken,
                &permitted,
                &definitions(program, contract, None),
                Definition::of_rewrites(program, contract),
            );
            self.weigh(Some(Impact::new(program, contract.dialect(), input, Some(broken))));
        }
        let open = run(Choices::OPEN).literal(0);
        if let Outcome::Value(observed) = outcome
            && open.is_defined()
            && observed.is_defined()
            && self.verdict == Verdict::Legal
            && !ruling.freedoms.is_disjoint(Freedom::FAST_MATH)
        {
            self.drift = drift(program, contract, input, [&open, observed]);
        }
        self.example = Some(Example {
            input: Shown::arguments(input),
            permitted: PermittedBits::all(&permitted),
            reference: match reference {
                Outcome::Value(_) => Shown::computed(&open, contract),
                Outcome::UndefinedBehaviour => Shown::result(&reference),
            },
            observed: observed.map(Shown::result),
            listing: source.listing(input),
        });
    }

    /// For a function that has gone wrong alone.
    pub fn explain_case(&mut self, source: Source, case: &ConfirmedCase) {
        let ConfirmedCase { route, program, diagnosis, .. } = case;
        if let Some(wrong) = diagnosis.wrong_bits() {
            self.explain(source, &diagnosis.input, Some(&wrong.observed));
        }
        self.verdict = diagnosis.verdict();
        self.rule = match (Witness::of(diagnosis, route), self.verdict) {
            (Some(witness), _) => witness.rule,
            (None, Verdict::Unsupported) => {
                "A tool must still accept what an earlier build did.".into()
            }
            (None, _) => "A tool must finish on valid input.".into(),
        };
        self.weigh(Some(case.impact()));
        (self.blame, self.summary) = (Some(blame(case)), Some(summary(route, program, diagnosis)));
    }

    /// In place of what the bits alone would say.
    pub fn overrule(&mut self, verdict: Verdict, reason: &str) {
        (self.verdict, self.rule) = (verdict, sentence(reason));
        self.drift = None;
        self.weigh(None);
    }

    fn weigh(&mut self, impact: Option<Impact>) {
        self.severity = impact.as_ref().map(Impact::severity);
        self.preconditions =
            impact.map(|impact| impact.preconditions.iter().map(Precondition::to_string).collect());
    }
}
