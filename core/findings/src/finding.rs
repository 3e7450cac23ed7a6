//! A finding: what its evidence proves, in the words that reports, pages and the API all use.

use std::fmt;

use canonball_formats::llvm;
use canonball_ir::{Literal, Program};
use canonball_oracle::{Outcome, Permitted, Verdict};
use serde::{Deserialize, Serialize};

use crate::{
    Chain, Charge, Divergence, Evidence, Link, Rejection, Role, Route, Symptom, Witness,
    evidence::Place, route::is_plain_name, signature,
};

pub const PROPOSAL_NOTICE: &str = "The lowering is an upstream proposal and not shipped code. \
    Canonball applies it itself, so this finding is not for an upstream tracker.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// What happened, in one sentence. Code is between backticks.
    pub summary: String,
    pub route: Route,
    /// `culprit` and `exposer` in one line.
    pub blame: String,
    /// The stage that miscompiled, failed or weakened the guarantee.
    pub culprit: Party,
    pub exposer: Option<Party>,
    /// Whether the culprit is a lowering that has only been proposed.
    pub proposal: bool,
    pub signature: String,
    pub instructions: usize,
    /// LLVM IR.
    pub program: String,
    /// `None` for a crash or a timeout.
    pub witness: Option<Witness>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    /// Counts the route's steps from 0.
    pub step: usize,
    /// That step as the route writes it, or the compiler that an executor ran.
    pub stage: String,
    pub pass: Option<String>,
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pass.iter().try_for_each(|pass| write!(f, "{pass} in "))?;
        f.write_str(&self.stage)
    }
}

impl Party {
    fn at(evidence: &Evidence, Place { step, pass }: Place) -> Self {
        let route = &evidence.divergence.route;
        let compiler = evidence.stages.get(step).and_then(|stage| stage.commands.first());
        let stage = match compiler.filter(|_| step == route.stages.len()) {
            Some(run) => format!("{}'s own {}@{}", route.executor, run.tool, run.version),
            None => route.step(step).to_string(),
        };
        Self { step, stage, pass: pass.map(str::to_owned) }
    }

    /// As the subject of a sentence.
    fn short_name(&self, route: &Route) -> String {
        let step = route.step(self.step);
        match (&self.pass, &step.flags[..]) {
            (Some(pass), _) => pass.clone(),
            // One plain word, such as a lowering's name, is part of what the stage is.
            (None, [flag]) if is_plain_name(flag.trim_start_matches('-')) => {
                step.without_version().to_string()
            }
            (None, _) => step.tool.clone(),
        }
    }
}

/// What differs between kinds of finding.
struct Account {
    verdict: Verdict,
    summary: String,
    signature: String,
    culprit: Party,
    exposer: Option<Party>,
    witness: Option<Witness>,
}

impl Finding {
    /// Judges and blames from the artifacts alone, whatever their sender concluded.
    pub fn derive(evidence: &Evidence) -> Result<Self, Rejection> {
        let (program, input) = evidence.divergence.verify()?;
        evidence.check_shape()?;
        let Divergence { route, symptom, .. } = &evidence.divergence;
        let account = match symptom {
            Symptom::WrongBits { observed } => {
                let observed = Outcome::parse(observed, program.result_type())?;
                wrong_bits(evidence, &program, &input, &observed)?
            }
            Symptom::Crash { step, message } => failure(evidence, &program, *step, Some(message)),
            Symptom::Timeout { step } => failure(evidence, &program, *step, None),
        };
        let Account { verdict, summary, signature, culprit, exposer, witness } = account;
        let role = evidence.stages.get(culprit.step).map(|stage| stage.role);
        Ok(Self {
            verdict,
            summary,
            route: route.clone(),
            blame: match &exposer {
                Some(exposer) => format!("weakened by {culprit}, exposed by {exposer}"),
                None => culprit.to_string(),
            },
            proposal: role == Some(Role::Proposal),
            culprit,
            exposer,
            signature,
            instructions: program.instruction_count(),
            program: llvm::write_program(&program),
            witness,
        })
    }
}

/// A crash, which has a `message`, or a timeout.
fn failure(evidence: &Evidence, program: &Program, step: usize, message: Option<&str>) -> Account {
    let route = &evidence.divergence.route;
    let culprit = Party::at(evidence, Place { step, pass: None });
    let (name, expression) = (culprit.short_name(route), program.expression());
    let (verdict, summary, what) = match message {
        Some(message) => {
            let summary =
                format!("{name} dies on `{expression}` with `{}`", message.replace('`', "'"));
            (Verdict::Crash, summary, message.to_owned())
        }
        None => {
            let operations = signature::operations(program).join(" ");
            (Verdict::Timeout, format!("{name} does not finish on `{expression}`"), operations)
        }
    };
    let signature = signature::of_failure(route, verdict, &culprit, &what);
    Account { verdict, summary, signature, culprit, exposer: None, witness: None }
}

/// A charge, with the links that its numbers refer to.
struct Inquest<'e> {
    charge: Charge,
    links: Vec<Link>,
    places: Vec<Place<'e>>,
}

impl Inquest<'_> {
    fn steps(&self) -> (usize, Option<usize>) {
        (self.places[self.charge.culprit].step, self.charge.exposer.map(|at| self.places[at].step))
    }
}

fn wrong_bits(
    evidence: &Evidence,
    source: &Program,
    input: &[Literal],
    observed: &Outcome,
) -> Result<Account, Rejection> {
    let (route, contract) = (&evidence.divergence.route, evidence.divergence.contract);
    let permitted = Permitted::of(source, contract, input);
    let investigate = |by_pass| {
        let (links, mut places) = evidence.links(source, by_pass)?;
        let chain = Chain { source, contract, links: &links, on_device: !route.is_modelled() };
        let charge = chain.charge(input, observed, &permitted)?;
        places.push(Place { step: evidence.stages.len().saturating_sub(1), pass: None });
        Ok::<_, Rejection>(Inquest { charge, links, places })
    };
    // Passes sharpen the blame among stages, and never overturn it.
    let by_stage = investigate(false)?;
    let by_pass = investigate(true).ok().filter(|by_pass| by_pass.steps() == by_stage.steps());
    let Inquest { charge, links, places } = by_pass.unwrap_or(by_stage);

    let before = |at: usize| at.checked_sub(1).map_or(source, |previous| links[previous].program());
    let after = |at: usize| links.get(at).map(Link::program);
    let party = |at: usize| Party::at(evidence, places[at]);
    let deed = |at: usize| {
        let (name, old) = (party(at).short_name(route), before(at).expression());
        match after(at).map(Program::expression) {
            _ if charge.dropped_mode && at == charge.culprit => {
                format!("{name} drops the denormal mode")
            }
            Some(new) if new == old => format!("{name} keeps `{old}` under weaker rules"),
            Some(new) => format!("{name} turns `{old}` into `{new}`"),
            None => format!("{name} compiles `{old}` to code that gives `{observed}`"),
        }
    };
    let deeds = match charge.exposer {
        Some(exposer) => format!("{}, then {}", deed(charge.culprit), deed(exposer)),
        None => deed(charge.culprit),
    };

    let (culprit, exposer) = (party(charge.culprit), charge.exposer.map(party));
    let (given, made) = (before(charge.culprit), after(charge.culprit));
    let signature =
        signature::of_wrong_bits(route, charge, &culprit, exposer.as_ref(), given, made);
    let seen_on = &route.executor.tool;
    Ok(Account {
        verdict: charge.verdict(),
        summary: format!("{deeds}, which {}", charge.guarantee.consequence()),
        signature,
        witness: Some(Witness::new(charge.guarantee, input, &permitted, observed, seen_on)),
        culprit,
        exposer,
    })
}
