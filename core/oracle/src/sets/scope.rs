//! Which instructions a rewrite may take in together.
//!
//! LangRef, "Rewrite-based flags": each must carry the flag. SPV_KHR_float_controls2, Issues, item 2: only
//! the one that consumes the others must. Instructions that lie between two flagged ones count as flagged,
//! since a compiler may first simplify them away.

use canonball_ir::{Def, Dialect, Flags, Identities, Inst, MathOp, Op, Program, SignOp, ValueId};
use itertools::Itertools;

use crate::{
    Contract,
    contract::{OpRules, Site},
};

/// Those that join instructions into one expression. `afn` is about a single call.
const JOINING: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT);
const EXCLUDING: Flags = Flags::NNAN.union(Flags::NINF);

/// A value together with all that it is computed from.
#[derive(Clone, Copy, Default)]
struct Ancestors {
    /// The flags under which a user may take in one of them.
    joining: Flags,
    /// Whether any of them gives poison for a NaN or an infinity.
    excludes_specials: bool,
    /// The multiplication that the value is, and whether it is negated.
    product: Option<(ValueId, bool)>,
}

impl Ancestors {
    fn and(self, other: Self) -> Self {
        Self {
            joining: self.joining | other.joining,
            excludes_specials: self.excludes_specials || other.excludes_specials,
            product: None,
        }
    }
}

pub(super) const fn has_identities(op: Op) -> bool {
    !matches!(op.row().identities, Identities::Never)
}

pub(super) fn can_fuse(inst: &Inst, rules: &OpRules) -> bool {
    matches!(inst.op, Op::Math(MathOp::FAdd | MathOp::FSub))
        && rules.flags.contains(Flags::CONTRACT)
}

pub(super) struct Scope<'p> {
    program: &'p Program,
    contract: Contract,
    /// The flags that every instruction counts as having, because a consumer in the program has them.
    imposed: Flags,
    /// For each value.
    ancestors: Vec<Ancestors>,
}

impl<'p> Scope<'p> {
    pub(super) fn of(program: &'p Program, contract: Contract) -> Self {
        let imposed = match contract.dialect() {
            Dialect::Shader => {
                contract.rewriting_flags(program) & (Flags::REASSOC | Flags::CONTRACT)
            }
            // Here CONTRACT stands for the lack of ContractionOff, which is only about multiplying and adding.
            Dialect::Kernel => contract.rewriting_flags(program) & Flags::REASSOC,
            Dialect::Llvm | Dialect::Ptx => Flags::empty(),
        };
        let ancestors = Vec::with_capacity(program.values().len());
        let mut scope = Self { program, contract, imposed, ancestors };
        for (id, _) in program.values() {
            scope.ancestors.push(scope.ancestors_and_self(id));
        }
        scope
    }

    /// Whether no rewrite looks into the value.
    pub(super) fn is_opaque(&self, id: ValueId) -> bool {
        self.ancestors[id.index()].joining.is_empty()
    }

    pub(super) fn rules_of(&self, id: ValueId) -> Option<OpRules> {
        let site = Site::of(self.program, self.program.inst(id)?, self.program.type_of(id));
        self.contract.rules(site, self.program.environment())
    }

    fn ancestors_and_self(&self, id: ValueId) -> Ancestors {
        let Some(inst) = self.program.inst(id) else { return Ancestors::default() };
        let flags = self.rules_of(id).map_or(Flags::empty(), |rules| rules.flags);
        let offered = match inst.op {
            Op::Math(MathOp::FDiv | MathOp::Rcp) => JOINING,
            op if has_identities(op) => JOINING - Flags::ARCP,
            op => Flags::REASSOC.when(op.row().computes_on_floats),
        };
        let own = Ancestors {
            joining: (flags | self.imposed) & offered,
            excludes_specials: flags.intersects(EXCLUDING),
            product: None,
        };
        let product = match inst.op {
            Op::Math(MathOp::FMul) => Some((id, false)),
            Op::Sign(SignOp::FNeg) => {
                self.ancestors[inst.args[0].index()].product.map(|(id, negated)| (id, !negated))
            }
            _ => None,
        };
        Ancestors { product, ..self.ancestors_of(inst).and(own) }
    }

    fn ancestors_of(&self, inst: &Inst) -> Ancestors {
        inst.args
            .iter()
            .map(|arg| self.ancestors[arg.index()])
            .fold(Ancestors::default(), Ancestors::and)
    }

    /// Whether a rewritten form of the value may give poison where it has a NaN or an infinity.
    pub(super) fn excludes_specials(&self, id: ValueId) -> bool {
        self.ancestors[id.index()].excludes_specials
    }

    /// The multiplication that a value is, or is the negation of.
    pub(super) fn product_behind(&self, id: ValueId) -> Option<(ValueId, &Inst, bool)> {
        let (product, negated) = self.ancestors[id.index()].product?;
        Some((product, self.program.inst(product)?, negated))
    }

    /// Whether `inst` can be rewritten in more ways than can be listed.
    pub(super) fn is_regrouped(&self, inst: &Inst, rules: &OpRules) -> bool {
        use MathOp::*;
        let offered = inst.args.iter().map(|&arg| match self.product_behind(arg) {
            // Fusing one product is among the ways that are listed.
            Some((id, product, _)) if can_fuse(inst, rules) => {
                (self.ancestors[id.index()].joining - Flags::CONTRACT)
                    | self.ancestors_of(product).joining
            }
            _ => self.ancestors[arg.index()].joining,
        });
        let useless = Flags::ARCP.when(!matches!(inst.op, Op::Math(FMul | FDiv | Rcp)))
            | Flags::CONTRACT.when(self.contract.has_poison() && !has_identities(inst.op));
        let is_alone = inst.op.row().identities == Identities::Alone
            && !matches!(inst.op, Op::Math(FAdd | FSub | FMul))
            && !self.has_unrelated_operands(inst);
        inst.op.row().computes_on_floats
            && (offered.collect::<Flags>().intersects(rules.flags - useless)
                || rules.flags.contains(Flags::REASSOC) && is_alone)
    }

    /// Whether no compiler can find that an operand is a constant, or equal to another.
    pub(super) fn has_unrelated_operands(&self, inst: &Inst) -> bool {
        let is_argument = |&arg: &ValueId| matches!(self.program.value(arg).def, Def::Param(_));
        inst.args.iter().all(is_argument) && inst.args.iter().all_unique()
    }
}
