//! What happened to one program on one route, and who is to blame, in a sentence.

use canonball_formats::Artifact;
use canonball_ir::{Dialect, Lane, Literal, Program};
use canonball_oracle::{Contract, Outcome, Permitted, Verdict};

use crate::{
    Acquittal, Chain, Charge, Link, Party, Rejection, Role, Route, StageRecord, Symptom, Witness,
    divergence::require_small,
    party::Place,
    signature::{self, Given},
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
    /// The culprit's input and its contract, if that can be read.
    pub given: Option<(Program, Contract)>,
    /// Its output, likewise.
    pub made: Option<Program>,
}

impl Account {
    pub fn blamed_steps(&self) -> impl Iterator<Item = usize> {
        self.culprit.steps_with(self.exposer.as_ref())
    }

    pub fn blame(&self) -> String {
        match &self.exposer {
            Some(exposer) => format!("weakened by {}, exposed by {exposer}", self.culprit),
            None => self.culprit.to_string(),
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
        let culprit = Party::at(self, Place::of(step));
        let (name, expression) = (culprit.short_name(route), program.expression());
        let (verdict, summary) = match message.map(|message| message.replace('`', "'")) {
            Some(message) => {
                (Verdict::Crash, format!("{name} dies on `{expression}` with `{message}`"))
            }
            None => (Verdict::Timeout, format!("{name} does not finish on `{expression}`")),
        };
        let signature = signature::of_failure(self, verdict, &culprit, message);
        let given = self.links(false).ok().map(|(mut links, _)| {
            links.pop().map_or_else(
                || (program.clone(), self.contract),
                |link| (link.program, link.contract),
            )
        });
        Account {
            verdict,
            summary,
            signature,
            culprit,
            exposer: None,
            witness: None,
            given,
            made: None,
        }
    }

    fn wrong_bits(&self, input: &[Literal], observed: &Outcome) -> Result<Account, Rejection> {
        let Self { route, source, contract, .. } = *self;
        let permitted = Permitted::of(source, contract, input);
        let investigate = |by_pass| {
            let (links, mut places) = self.links(by_pass)?;
            let chain = Chain { source, contract, links: &links, runner: route.runner() };
            let charge = chain.charge(input, observed, &permitted).map_err(Rejection::Acquitted)?;
            let is_compiler = |stage: &StageRecord| {
                stage.output.as_ref().is_some_and(|output| output.format().is_final())
            };
            places.push(Place::of(
                self.stages.iter().position(is_compiler).unwrap_or(route.stages.len()),
            ));
            Ok::<_, Rejection>(Inquest { charge, links, places })
        };
        // Passes sharpen the blame among stages, and never overturn it.
        let by_stage = investigate(false)?;
        let by_pass = investigate(true).ok().filter(|by_pass| by_pass.steps() == by_stage.steps());
        let Inquest { charge, links, places } = by_pass.unwrap_or(by_stage);
        // The library counts on IEEE 754's gradual underflow (C17, F.1), whatever its caller was
        // compiled for. glibc's `frexp` scales a subnormal by a multiplication, which flushes it.
        let mut outputs = self.stages.iter().filter_map(|stage| stage.output.as_ref());
        if charge.culprit == links.len() && source.flushes() && outputs.any(Artifact::calls_c_maths)
        {
            return Err(Rejection::Acquitted(Acquittal::Library));
        }

        let before =
            |at: usize| at.checked_sub(1).map_or(source, |previous| &links[previous].program);
        let after = |at: usize| links.get(at).map(|link| &link.program);
        let party = |at: usize| Party::at(self, places[at]);
        let (given, made) = (before(charge.culprit), after(charge.culprit));
        let mode = signature::dropped_mode(given, made);
        let is_unwritten =
            matches!(observed, Outcome::Value(value) if value.lanes.contains(&Lane::Undef));
        let deed = |at: usize| {
            let (name, old) = (party(at).short_name(route), before(at).expression());
            match after(at).map(Program::expression) {
                _ if charge.dropped_mode && at == charge.culprit => {
                    format!("{name} drops {mode}")
                }
                Some(new) if new == old => format!("{name} keeps `{old}` under weaker rules"),
                Some(new) => format!("{name} turns `{old}` into `{new}`"),
                None if is_unwritten => format!("{name} never writes the result of `{old}`"),
                None => format!("{name} compiles `{old}` to code that gives `{observed}`"),
            }
        };
        let deeds = match charge.exposer {
            Some(exposer) => format!("{}, then {}", deed(charge.culprit), deed(exposer)),
            None => deed(charge.culprit),
        };

        let (culprit, exposer) = (party(charge.culprit), charge.exposer.map(party));
        let given_under = charge.culprit.checked_sub(1).map_or(contract, |at| links[at].contract);
        let signature = signature::of_wrong_bits(
            self,
            charge,
            &culprit,
            exposer.as_ref(),
            &Given { program: given, contract: given_under, input },
            made,
        );
        // Those who come after `emit` answer to what it wrote.
        let emitted = links[..charge.culprit].iter().rfind(|link| link.role == Role::Emit);
        let permitted =
            emitted.map_or(permitted, |link| Permitted::of(&link.program, link.contract, input));
        let seen_on = &route.executor.tool;
        Ok(Account {
            verdict: charge.verdict(),
            summary: format!("{deeds}, which {}", charge.guarantee.consequence()),
            signature,
            witness: Some(Witness::new(charge.guarantee, input, &permitted, observed, seen_on)),
            culprit,
            exposer,
            given: Some((given.clone(), given_under)),
            made: made.cloned(),
        })
    }

    /// Each readable artifact as a program; with `by_pass`, each pass's too, before its stage's.
    fn links(&self, by_pass: bool) -> Result<(Vec<Link>, Vec<Place<'_>>), Rejection> {
        let mut outputs: Vec<(Place, Role, &Artifact)> = Vec::new();
        for (step, stage) in self.stages.iter().enumerate() {
            let passes =
                stage.passes.iter().filter(|_| by_pass).map(|p| (Some(p.name.as_str()), &p.output));
            let own = stage
                .output
                .iter()
                .filter(|output| !output.format().is_final())
                .map(|output| (None, output));
            outputs.extend(
                passes
                    .chain(own)
                    .map(|(pass, output)| (Place { pass, ..Place::of(step) }, stage.role, output)),
            );
        }
        let read = |output: &Artifact| {
            let module = output.open()?;
            Ok((
                module.counterpart(self.function, self.source)?,
                (self.contract_of)(module.dialect()),
            ))
        };
        let links = Link::all(outputs.iter().map(|&(_, role, output)| (role, read(output))))?;
        links.iter().try_for_each(|link| require_small(&link.program, self.max_instructions))?;
        let place = |link: &Link| match &outputs[link.outputs.clone()] {
            [(first, ..), .., (last, ..)] => Place {
                through: Some(last.step).filter(|&last| last > first.step),
                ..Place::of(first.step)
            },
            alone => alone[0].0,
        };
        let places = links.iter().map(place).collect();
        Ok((links, places))
    }
}
