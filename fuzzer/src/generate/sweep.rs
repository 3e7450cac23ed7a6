//! A sweep is a swarm configuration for tiny programs, in which a rare operation or type has the same chance
//! as a common one. A slow route would otherwise take minutes to be sent some single instructions.

use arbitrary::{Result, Unstructured};
use canonball_ir::{Classes, Dialect, Float, MathOp, Op, Relations, SignOp, ToIntOp};
use strum::VariantArray;

use super::{
    Swarm,
    swarm::{Recipe, operations},
};

pub(super) const SIZES: [usize; 6] = [1, 2, 2, 2, 2, 3];
const LANES: [u8; 11] = [1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4];

/// Those that are no recipe of one instruction.
const OTHER_OPERATIONS: [Op; 11] = [
    Op::Math(MathOp::FpExt),
    Op::Math(MathOp::FpTrunc),
    Op::Math(MathOp::FpTrunc),
    Op::Math(MathOp::SiToFp),
    Op::Math(MathOp::UiToFp),
    Op::ToInt(ToIntOp::FpToSi),
    Op::ToInt(ToIntOp::FpToUi),
    Op::ToInt(ToIntOp::FrexpExponent),
    Op::FCmp(Relations::LESS),
    Op::IsFpClass(Classes::NAN),
    Op::Select,
];

impl Swarm {
    pub(super) fn into_sweep(self) -> Self {
        let dialect = self.language.dialect();
        let signs = SignOp::VARIANTS.iter().copied().map(Recipe::Sign);
        let recipes = operations(self.language).map(Recipe::Math).chain(signs);
        let others = [Recipe::Convert, Recipe::Convert, Recipe::FromInteger, Recipe::Select];
        Self {
            recipes: recipes.filter(|recipe| recipe.exists_in(dialect)).chain(others).collect(),
            floats: Float::IEEE.into_iter().chain(self.floats.first().copied()).collect(),
            lanes: LANES.into_iter().chain((dialect == Dialect::Llvm).then_some(8)).collect(),
            conversion_percent: 90,
            flag_percent: 0,
            constant_percent: self.constant_percent.min(40),
            is_sweep: true,
            ..self
        }
    }

    /// For one program to be built around.
    pub(super) fn any_operation(&self, u: &mut Unstructured) -> Result<Op> {
        u.choose(&self.operations().chain(OTHER_OPERATIONS).collect::<Vec<_>>()).copied()
    }
}
