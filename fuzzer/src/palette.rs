//! The mix that a run of programs is drawn from. Leaving most things out of each mix packs the rest
//! close enough together to interact. Every weight and rate of the generator is here.

use arbitrary::{Arbitrary, Result, Unstructured};
use canonball_ir::{DenormalMode, Denormals, Environment, Flags, Float, MathOp, SignOp};

pub(crate) const MAX_PARAMS: usize = 4;

/// A way to make a float.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Recipe {
    Math(MathOp),
    Sign(SignOp),
    Convert,
    Select,
    Branch,
    FromBits,
    MoveLanes,
}

const RECIPES: [(Recipe, usize); 16] = [
    (Recipe::Math(MathOp::Canonicalize), 4),
    (Recipe::Math(MathOp::FAdd), 2),
    (Recipe::Math(MathOp::FSub), 2),
    (Recipe::Math(MathOp::FMul), 2),
    (Recipe::Math(MathOp::FDiv), 2),
    (Recipe::Math(MathOp::Fma), 1),
    (Recipe::Math(MathOp::MinNum), 1),
    (Recipe::Math(MathOp::MaxNum), 1),
    (Recipe::Sign(SignOp::FNeg), 2),
    (Recipe::Sign(SignOp::FAbs), 2),
    (Recipe::Sign(SignOp::CopySign), 2),
    (Recipe::Convert, 2),
    (Recipe::Select, 4),
    (Recipe::Branch, 1),
    (Recipe::FromBits, 1),
    (Recipe::MoveLanes, 1),
];

/// reassoc and afn are missing because nothing that depends on them can be judged.
pub(crate) const FLAGS: [Flags; 11] = [
    Flags::NNAN,
    Flags::NNAN,
    Flags::NINF,
    Flags::NINF,
    Flags::NSZ,
    Flags::NSZ,
    Flags::NSZ,
    Flags::NNAN.union(Flags::NSZ),
    Flags::NNAN.union(Flags::NINF).union(Flags::NSZ),
    Flags::ARCP,
    Flags::CONTRACT,
];

#[derive(Clone, Debug)]
pub struct Palette {
    /// Repeated by weight, like the other lists.
    pub(crate) recipes: Vec<Recipe>,
    pub(crate) floats: Vec<Float>,
    pub(crate) lanes: &'static [u8],
    /// Of instructions that carry flags.
    pub(crate) flag_percent: u8,
    /// Of new operands that are constants, not arguments.
    pub(crate) constant_percent: u8,
    /// Of float arguments that carry `nofpclass`.
    pub(crate) nofpclass_percent: u8,
}

impl Arbitrary<'_> for Palette {
    fn arbitrary(u: &mut Unstructured) -> Result<Self> {
        let mut recipes = Vec::new();
        for (recipe, weight) in RECIPES {
            if u.arbitrary()? {
                recipes.extend(std::iter::repeat_n(recipe, weight));
            }
        }
        recipes.push(u.choose(&RECIPES)?.0);
        let main = *u.choose(&[Float::Single, Float::Single, Float::Double, Float::Half])?;
        Ok(Self {
            recipes,
            floats: vec![main, main, main, *u.choose(&Float::ALL)?],
            lanes: u.choose(&[&[1][..], &[1], &[1], &[1, 2], &[2, 3, 4]])?,
            flag_percent: *u.choose(&[0, 0, 15, 50])?,
            constant_percent: *u.choose(&[20, 40, 40, 60, 60, 100])?,
            nofpclass_percent: *u.choose(&[0, 0, 0, 30])?,
        })
    }
}

/// Mostly 1 to 8 instructions, and now and then up to 30.
pub(crate) fn size(u: &mut Unstructured) -> Result<usize> {
    let most = *u.choose(&[2, 3, 4, 4, 5, 5, 6, 6, 8, 8, 8, 12, 12, 30])?;
    u.int_in_range(most / 2..=most)
}

pub(crate) fn environment(u: &mut Unstructured) -> Result<Environment> {
    use DenormalMode::*;
    let denormals = |u: &mut Unstructured| {
        let mut mode = || u.choose(&[Ieee, PreserveSign, PositiveZero, Dynamic]).copied();
        let (output, input) = (mode()?, mode()?);
        Ok(match u.int_in_range(0..=9)? {
            0..4 => Denormals::IEEE,
            4..7 => Denormals::PRESERVE_SIGN,
            7..9 => Denormals::both(input),
            _ => Denormals { output, input },
        })
    };
    let general = Environment::uniform(denormals(u)?);
    Ok(if u.ratio(1, 8)? { general.with(Float::Single, denormals(u)?) } else { general })
}
