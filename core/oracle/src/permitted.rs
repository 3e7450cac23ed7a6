//! Everything that a program may return for one input, and where a result stands against that.

use std::{cell::LazyCell, fmt};

use canonball_ir::{Lane, Literal, LiteralError, Program, Type, Value};
use itertools::Itertools;
use smallvec::SmallVec;

use crate::{
    Contract, Freedom, Freedoms, Guarantee, Specs,
    contract::Allowed,
    freedom::{is_disputed, is_unbounded, lightest, weight},
    sets::{self, AsIf, Member, Set},
};

/// What one run gave. Only the model can see poison and undefined behaviour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Value(Literal),
    UndefinedBehaviour,
}

const UNDEFINED_BEHAVIOUR: &str = "undefined behaviour";

impl Outcome {
    /// Reads what `Display` writes.
    pub fn parse(text: &str, ty: Type) -> Result<Self, LiteralError> {
        match text {
            UNDEFINED_BEHAVIOUR => Ok(Self::UndefinedBehaviour),
            _ => Literal::parse(text, ty).map(Self::Value),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(literal) => literal.fmt(f),
            Self::UndefinedBehaviour => f.write_str(UNDEFINED_BEHAVIOUR),
        }
    }
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    Agree,
    Legal,
    Unjudged,
    /// Inside the lenient reading only.
    Disputed,
    /// Outside both readings.
    Forbidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ruling {
    pub standing: Standing,
    /// The freedoms that the result needs.
    pub freedoms: Freedoms,
}

impl Ruling {
    fn of(allowed: Allowed) -> Self {
        let standing = match allowed {
            None => Standing::Forbidden,
            Some(freedoms) if is_disputed(freedoms) => Standing::Disputed,
            Some(freedoms) if is_unbounded(freedoms) => Standing::Unjudged,
            Some(freedoms) if freedoms.is_empty() => Standing::Agree,
            Some(_) => Standing::Legal,
        };
        Self { standing, freedoms: allowed.unwrap_or_default() }
    }

    /// The ruling on both results together.
    pub fn and(self, other: Self) -> Self {
        Self {
            standing: self.standing.max(other.standing),
            freedoms: self.freedoms | other.freedoms,
        }
    }

    /// Whether all that keeps it from being legal is that a rewrite has no bound on this input.
    pub(crate) fn is_unbounded_rewrite(self) -> bool {
        // A branch on its result may be undefined behaviour.
        let unbounded = (self.freedoms & Freedom::UNBOUNDED) - Freedom::UndefinedBehaviour;
        self.standing == Standing::Unjudged && unbounded == Freedom::UnboundedRewrite
    }

    pub fn is_forbidden(self) -> bool {
        self.standing == Standing::Forbidden
    }
}

/// Bit patterns from `first` to `last`, inclusive, that one lane may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PermittedRange {
    pub first: u64,
    pub last: u64,
    /// From one pattern to the next.
    pub step: u64,
    pub ruling: Ruling,
}

#[derive(Clone, Debug)]
pub struct Permitted {
    ty: Type,
    lanes: Vec<Set>,
    undefined: Allowed,
    specs: Specs,
}

/// Why a lane that is poison in an open evaluation may be anything.
fn spread(open: &Set) -> Allowed {
    Some((open.poison? - Freedom::Poison) | Freedom::UndefinedValue)
}

impl Permitted {
    /// `input` has one value of the right type for each argument.
    pub fn of(program: &Program, contract: Contract, input: &[Literal]) -> Self {
        let sets::Evaluation { mut result, undefined, values } =
            sets::evaluate(program, contract, input, None);
        let ty = program.result_type();
        // Poison is how LLVM writes the undefined value of a contract that has no poison, so it
        // may stand for whatever is computed from one.
        let why_undefined = |set: &Set| {
            let reasons = set.examined().map(|member| member.freedoms);
            lightest(reasons.filter(|why| why.contains(Freedom::UndefinedValue)))
        };
        if !contract.has_poison() && values.iter().flatten().any(|set| why_undefined(set).is_some())
        {
            // A member keeps only its cheapest reason, which may not be the undefined value.
            let open =
                LazyCell::new(|| sets::evaluate(program, contract, input, Some(AsIf::Open)).result);
            for (lane, set) in result.iter_mut().enumerate() {
                set.poison = why_undefined(set).or_else(|| spread(&open[lane]));
            }
        }
        Self { ty, lanes: result, undefined, specs: contract.specs(program) }
    }

    /// For a contract without poison: it permits the same bits, but does not work out what an undefined value
    /// can lead to. That is most of the work in a shader.
    pub(crate) fn without_following_undefined(
        program: &Program,
        contract: Contract,
        input: &[Literal],
    ) -> Self {
        let sets::Evaluation { mut result, undefined, .. } =
            sets::evaluate(program, contract, input, Some(AsIf::Open));
        result.iter_mut().for_each(|set| set.poison = spread(set));
        Self { ty: program.result_type(), lanes: result, undefined, specs: contract.specs(program) }
    }

    /// What each value of the program may be, in their order.
    pub fn of_each_value(program: &Program, contract: Contract, input: &[Literal]) -> Vec<Self> {
        let (values, specs) =
            (sets::evaluate(program, contract, input, None).values, contract.specs(program));
        let permitted = |((_, value), lanes): ((_, &Value), SmallVec<_>)| Self {
            ty: value.ty,
            lanes: lanes.into_vec(),
            undefined: None,
            specs,
        };
        program.values().zip(values).map(permitted).collect()
    }

    pub(crate) const fn specs(&self) -> Specs {
        self.specs
    }

    /// The rule of each freedom that `ruling` takes, from the documents that bear on this program.
    pub fn reasons(&self, ruling: Ruling) -> Vec<String> {
        ruling.freedoms.iter().map(|freedom| freedom.cited(self.specs)).collect()
    }

    /// The rule that decides a `ruling` that is not forbidden.
    pub fn rule(&self, ruling: Ruling) -> String {
        let deciding = match ruling.standing {
            Standing::Agree | Standing::Forbidden => {
                return Guarantee::Value.text().cited(self.specs);
            }
            Standing::Legal => Freedoms::all(),
            Standing::Unjudged => Freedom::UNBOUNDED,
            Standing::Disputed => Freedom::DISPUTED,
        };
        self.reasons(Ruling { freedoms: ruling.freedoms & deciding, ..ruling }).join("; ")
    }

    pub const fn ty(&self) -> Type {
        self.ty
    }

    pub fn judge(&self, observed: &Outcome) -> Ruling {
        let ruling = match observed {
            Outcome::UndefinedBehaviour => Ruling::of(None),
            Outcome::Value(literal) => (self.lanes.iter().zip(&literal.lanes))
                .map(|(set, &lane)| self.judge_lane(set, lane))
                .fold(Ruling::default(), Ruling::and),
        };
        match self.undefined {
            Some(freedoms) if ruling.standing > Standing::Legal => {
                let standing = Ruling::of(Some(freedoms)).standing.max(Standing::Unjudged);
                if standing <= ruling.standing { Ruling { standing, freedoms } } else { ruling }
            }
            _ => ruling,
        }
    }

    /// Whether a wrong result could show, as one of two that have alternating bits and so lie far apart.
    pub fn binds(&self) -> bool {
        let mask = self.ty.scalar.mask();
        [mask / 3, mask - mask / 3].into_iter().any(|bits| {
            self.judge(&Outcome::Value(Literal::splat(self.ty, bits))).standing
                >= Standing::Disputed
        })
    }

    pub(crate) fn lane(&self, lane: usize) -> &Set {
        &self.lanes[lane]
    }

    pub(crate) fn first_forbidden_lane(&self, observed: &Outcome) -> Option<(usize, Lane)> {
        let Outcome::Value(literal) = observed else { return None };
        self.forbidden_lanes(literal).next().map(|lane| (lane, literal.lanes[lane]))
    }

    pub fn forbidden_lanes(&self, observed: &Literal) -> impl Iterator<Item = usize> {
        let lanes = self.lanes.iter().zip(&observed.lanes);
        lanes.positions(|(set, &lane)| self.judge_lane(set, lane).is_forbidden())
    }

    /// Whether `source` forbids every result of this program, under the lenient reading of both. That a
    /// compiler may rearrange its operations is left out, since no rearranging is bound to mend them.
    pub fn is_forbidden_by(&self, source: &Self) -> bool {
        let is_as_written = |why: Freedoms| why.is_disjoint(Freedom::REWRITTEN);
        let disjoint = |(own, allowed): (&Set, &Set)| {
            let overlaps = |own: Member| {
                allowed.examined().any(|m| m.first <= own.last && own.first <= m.last)
            };
            let mut results =
                own.examined().filter(|member| is_as_written(member.freedoms)).peekable();
            let poison = own.poison.filter(|&why| is_as_written(why));
            allowed.poison.is_none()
                && !poison.is_some_and(is_unbounded)
                && (results.peek().is_some() || poison.is_some())
                && !results.any(overlaps)
        };
        source.undefined.is_none() && self.lanes.iter().zip(&source.lanes).any(disjoint)
    }

    /// What one lane may be, best justified first, without ranges that another covers.
    pub fn ranges(&self, lane: usize) -> Vec<PermittedRange> {
        let set = &self.lanes[lane];
        let anything = set.poison.into_iter().chain(self.undefined);
        let anything = anything.map(|why| Member::range(0, self.ty.scalar.mask(), why));
        let mut all: Vec<_> = set.examined().chain(anything).collect();
        all.sort_by_key(|member| (weight(member.freedoms), member.first, u64::MAX - member.last));
        let mut ranges: Vec<PermittedRange> = Vec::new();
        for Member { first, last, freedoms, fixed_low_bits, .. } in all {
            let covers = |known: &PermittedRange| known.first <= first && last <= known.last;
            if !ranges.iter().filter(|known| known.step == 1).any(covers) {
                let (step, ruling) = (1 << fixed_low_bits, Ruling::of(Some(freedoms)));
                ranges.push(PermittedRange { first, last, step, ruling });
            }
        }
        ranges
    }

    fn judge_lane(&self, set: &Set, lane: Lane) -> Ruling {
        let as_member = match lane {
            Lane::Bits(bits) => set.find(bits),
            // Memory that was never written holds some bits, which is right where any are.
            Lane::Undef => {
                let is_anything = |m: &Member| m.last - m.first == self.ty.scalar.mask();
                lightest(set.examined().filter(is_anything).map(|member| member.freedoms))
            }
            Lane::Poison => None,
        };
        Ruling::of(lightest(as_member.into_iter().chain(set.poison)))
    }
}
