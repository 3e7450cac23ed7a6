//! What happened to one program on one route, and who is to blame, in a sentence.

use std::fmt;

use canonball_formats::Format;
use canonball_ir::{Dialect, Literal, Program};
use canonball_oracle::{Contract, Outcome, Permitted, Verdict};
use serde::{Deserialize, Serialize};

use crate::{
    Chain, Charge, Link, Rejection, Route, StageRecord, Symptom, Witness,
    divergence::require_small, route::is_plain_name, signature,
};

/// A program that went down a route alone, and what each stage made of it.
pub struct Run<'a> {
    pub route: &'a Route,
    pub stages: &'a [StageRecord],
    /// Its name in the stages' outputs.
    pub function: &'a str,
    pub source: &'a Program,
    pub contract: Contract,
    /// For the stages' outputs.
    pub contract_of: &'a dyn Fn(Dialect) -> Contract,
    /// Of each output.
    pub max_instructions: usize,
}

pub struct Account {
    pub verdict: Verdict,
    pub summary: String,
    pub signature: String,
    pub culprit: Party,
    pub exposer: Option<Party>,
    /// `None` for a crash or a timeout.
    pub witness: Option<Witness>,
}

impl Account {
    pub fn blame(&self) -> String {
        match &self.exposer {
            Some(exposer) => format!("weakened by {}, exposed by {exposer}", self.culprit),
            None => self.culprit.to_string(),
        }
    }
}

/// Where on a route a link was made.
#[derive(Clone, Copy)]
struct Place<'r> {
    step: usize,
    pass: Option<&'r str>,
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
    fn at(run: &Run, Place { step, pass }: Place) -> Self {
        let route = run.route;
        let compiler = run.stages.get(step).and_then(|stage| stage.commands.first());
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

impl Run<'_> {
    /// Wrong bits must be ones that the source forbids.
    pub fn account(&self, input: &[Literal], symptom: &Symptom) -> Result<Account, Rejection> {
        match symptom {
            Symptom::WrongBits { observed } => {
                self.wrong_bits(input, &Outcome::parse(observed, self.source.result_type())?)
            }
            Symptom::Crash { step, message } => Ok(self.failure(*step, Some(message))),
            Symptom::Timeout { step } => Ok(self.failure(*step, None)),
        }
    }

    /// A crash, which has a `message`, or a timeout.
    fn failure(&self, step: usize, message: Option<&str>) -> Account {
        let (route, program) = (self.route, self.source);
        let culprit = Party::at(self, Place { step, pass: None });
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

    fn wrong_bits(&self, input: &[Literal], observed: &Outcome) -> Result<Account, Rejection> {
        let Self { route, source, contract, .. } = *self;
        let permitted = Permitted::of(source, contract, input);
        let investigate = |by_pass| {
            let (links, mut places) = self.links(by_pass)?;
            let chain = Chain { source, contract, links: &links, on_device: !route.is_modelled() };
            let charge = chain.charge(input, observed, &permitted)?;
            places.push(Place { step: self.stages.len().saturating_sub(1), pass: None });
            Ok::<_, Rejection>(Inquest { charge, links, places })
        };
        // Passes sharpen the blame among stages, and never overturn it.
        let by_stage = investigate(false)?;
        let by_pass = investigate(true).ok().filter(|by_pass| by_pass.steps() == by_stage.steps());
        let Inquest { charge, links, places } = by_pass.unwrap_or(by_stage);

        let before =
            |at: usize| at.checked_sub(1).map_or(source, |previous| links[previous].program());
        let after = |at: usize| links.get(at).map(Link::program);
        let party = |at: usize| Party::at(self, places[at]);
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

    /// Each readable artifact as a program; with `by_pass`, each pass's too, before its stage's.
    fn links(&self, by_pass: bool) -> Result<(Vec<Link>, Vec<Place<'_>>), Rejection> {
        let (mut links, mut places) = (Vec::new(), Vec::new());
        for (step, stage) in self.stages.iter().enumerate() {
            let passes =
                stage.passes.iter().filter(|_| by_pass).map(|p| (Some(p.name.as_str()), &p.output));
            let outputs = passes.chain(stage.output.iter().map(|output| (None, output)));
            for (pass, output) in outputs.filter(|(_, output)| output.format() != Format::Object) {
                let module = output.open()?;
                let program = require_small(
                    module.counterpart(self.function, self.source)?,
                    self.max_instructions,
                )?;
                links.push(Link::new(program, (self.contract_of)(module.dialect()), stage.role));
                places.push(Place { step, pass });
            }
        }
        Ok((links, places))
    }
}
