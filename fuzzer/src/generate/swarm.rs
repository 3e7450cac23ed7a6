//! Swarm testing: each run of programs is drawn from a configuration that leaves most features out,
//! so that the rest occur often enough to interact.

use arbitrary::{Result, Unstructured};
use canonball_ir::{
    Controls, DenormalMode, Denormals, Dialect, Environment, Flags, Float, FormulaOp,
    InstructionSet, MathOp, Op, Rounding, SignOp,
};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Focus;

pub(crate) const MAX_PARAMS: usize = 4;

/// A way to make a float.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Recipe {
    Math(MathOp),
    Sign(SignOp),
    Convert,
    /// To another width and back, with arithmetic between.
    RoundTrip,
    FromInteger,
    Select,
    Branch,
    FromBits,
    MoveLanes,
    SignIdiom,
    /// An operation whose other operand should change nothing, like `x * 1.0`.
    Identity,
    /// Scalar code for each lane of a vector.
    Lanewise,
    /// A bitcast from floats of another width, with more or fewer lanes.
    Reshape,
    /// `x - floor(x)`, perhaps with the guards that a library gives it.
    Fraction,
    /// To the range from 0 to 1, which a GPU has as a modifier.
    Clamp,
    Formula(FormulaOp),
    /// A value, with a test of it that `llvm.assume` promises.
    Assumed,
}

/// What a program of LLVM IR is put into.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Setting {
    /// A function that loads, stores and calls unknown ones, as LLVM's tests do.
    Effects,
    Loop,
}

/// With their weights. Each is in half of the swarm configurations.
const RECIPES: [(Recipe, usize); 17] = [
    (Recipe::Math(MathOp::Canonicalize), 2),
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
    (Recipe::Convert, 1),
    (Recipe::RoundTrip, 1),
    (Recipe::Select, 4),
    (Recipe::Branch, 1),
    (Recipe::FromBits, 1),
    (Recipe::MoveLanes, 1),
];

/// Each is in one swarm configuration of eight.
const fn rarer_operations(language: InstructionSet) -> &'static [MathOp] {
    use MathOp::*;
    match language {
        InstructionSet::LLVM | InstructionSet::Amdgcn => &[
            FRem, FMulAdd, Sqrt, Floor, Ceil, FTrunc, Round, RoundEven, Rint, Ldexp, Frexp,
            Minimum, Maximum, MinimumNum, MaximumNum,
        ],
        InstructionSet::Plain(Dialect::Kernel) => &[
            FRem, FMod, Remainder, FMulAdd, Sqrt, Floor, Ceil, FTrunc, Round, Rint, Fract, Ldexp,
            Frexp, FMin, FMax, NClamp, Sign,
        ],
        InstructionSet::Plain(Dialect::Shader) => &[
            FRem, FMod, FMulAdd, Sqrt, Floor, Ceil, FTrunc, Round, RoundEven, Fract, Ldexp, Frexp,
            FMin, FMax, FClamp, NClamp, Sign, Quantize,
        ],
        InstructionSet::Plain(Dialect::Ptx) | InstructionSet::Nvvm => {
            &[Sqrt, Rcp, Floor, Ceil, FTrunc, RoundEven, Minimum, Maximum, Saturate]
        }
    }
}

/// The mathematical functions. One swarm configuration in eight has three of them.
fn functions(language: InstructionSet) -> Vec<Recipe> {
    use {FormulaOp::*, MathOp::*};
    let (own, formulas): (&[MathOp], &[FormulaOp]) = match language {
        InstructionSet::LLVM => {
            (&[PowI, PowI, Exp10, Log10, Expm1, Log1p, Cbrt, Hypot, Erf, FDim, FRem], &[])
        }
        InstructionSet::Plain(Dialect::Kernel) => (
            &[PowI, Exp10, Log10, Expm1, Log1p, Cbrt, Hypot, Erf, FDim, Rsqrt, Step],
            &[Dot, Length, Mix, SmoothStep],
        ),
        InstructionSet::Plain(Dialect::Shader) => {
            (&[Rsqrt, Rsqrt, Step, Step], FormulaOp::VARIANTS)
        }
        // The back ends of GPUs have no library for them.
        _ => return Vec::new(),
    };
    let common = [Pow, Pow, Pow, Pow, Exp, Exp2, Exp2, Log, Log2, Sin, Cos, Tanh, Sqrt];
    let others = [Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Asinh, Acosh, Atanh];
    let formulas = formulas.iter().cycle().take(2 * formulas.len()).copied().map(Recipe::Formula);
    [&common, &common, &others[..], own]
        .concat()
        .into_iter()
        .map(Recipe::Math)
        .chain(formulas)
        .collect()
}

/// Each is in one swarm configuration of six, for AMD's GPUs.
const AMDGCN_RECIPES: [Recipe; 13] = [
    Recipe::Math(MathOp::FMed3),
    Recipe::Math(MathOp::FMed3),
    Recipe::Math(MathOp::Fract),
    Recipe::Math(MathOp::Rcp),
    Recipe::Math(MathOp::Rsqrt),
    Recipe::Math(MathOp::FMulLegacy),
    Recipe::Math(MathOp::FmaLegacy),
    Recipe::Math(MathOp::PackRtz),
    Recipe::Reshape,
    Recipe::Reshape,
    Recipe::Fraction,
    Recipe::Clamp,
    Recipe::Clamp,
];

/// Every operation of the language that gives a float and may round.
pub(super) fn operations(language: InstructionSet) -> impl Iterator<Item = MathOp> {
    let own = AMDGCN_RECIPES.into_iter().filter(move |_| language == InstructionSet::Amdgcn);
    let common =
        RECIPES.into_iter().map(|(recipe, _)| recipe).chain(own).filter_map(move |recipe| {
            match recipe {
                Recipe::Math(op) if recipe.exists_in(language.dialect()) => Some(op),
                _ => None,
            }
        });
    common.chain(rarer_operations(language).iter().copied())
}

impl Recipe {
    pub(super) const fn exists_in(self, dialect: Dialect) -> bool {
        !matches!(
            (self, dialect),
            (Self::Math(MathOp::Canonicalize), Dialect::Kernel | Dialect::Shader)
                | (Self::Math(MathOp::Fma) | Self::Sign(SignOp::CopySign), Dialect::Shader)
        )
    }
}

/// For a single instruction.
pub(crate) const FLAGS: [Flags; 14] = [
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
    Flags::REASSOC,
    Flags::REASSOC.union(Flags::NSZ),
    Flags::AFN,
];

/// For a whole program, as a compiler's options give them.
const FAST_MATH: [Flags; 8] = [
    Flags::FAST_MATH,
    Flags::FAST_MATH,
    Flags::FAST_MATH.difference(Flags::AFN),
    Flags::FAST_MATH.difference(Flags::AFN),
    Flags::REWRITING.difference(Flags::AFN).union(Flags::NSZ),
    Flags::REASSOC.union(Flags::NSZ),
    Flags::REASSOC,
    Flags::ARCP.union(Flags::CONTRACT),
];

/// What fast math rewrites.
const ALGEBRA: [MathOp; 7] = {
    use MathOp::*;
    [FAdd, FAdd, FSub, FSub, FMul, FMul, FDiv]
};

/// One swarm configuration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Swarm {
    pub(crate) language: InstructionSet,
    /// Repeated by weight, like the other lists.
    pub(crate) recipes: Vec<Recipe>,
    pub(crate) floats: Vec<Float>,
    pub(crate) lanes: Vec<u8>,
    /// The share of integers that come from a conversion, and not from a float's bits.
    pub(crate) conversion_percent: u8,
    /// The share of instructions that carry flags.
    pub(crate) flag_percent: u8,
    /// The flags that nearly every instruction has. A shader has them by having no decoration.
    pub(crate) fast_math: Flags,
    /// The share of new operands that are constants, not arguments.
    pub(crate) constant_percent: u8,
    /// The share of constants that are hard to compute with, and are not special values.
    pub(crate) awkward_percent: u8,
    /// The share of float constants that are numbers such as programmers write.
    pub(crate) everyday_percent: u8,
    /// The share of float arguments that a compiler can tell something about.
    pub(crate) known_class_percent: u8,
    /// The share of a shader's instructions that have NoContraction, which some tools
    /// take as a reason to do nothing.
    pub(crate) precise_percent: u8,
    /// Each program is one operation on constants.
    pub(crate) folds: bool,
    /// One instruction gets a flag when the program is done.
    pub(crate) has_one_flag: bool,
    /// The share of a vector constant's lanes that are undef or poison.
    pub(crate) unset_percent: u8,
    /// The flags that make each operation a constrained intrinsic, if it is to be one.
    pub(crate) constraints: Flags,
    pub(crate) setting: Option<Setting>,
    /// The operation that each program is built around.
    pub(crate) focus: Option<Op>,
    /// Its programs are tiny, and give a rare operation or type the same chance as a common one.
    pub(crate) is_sweep: bool,
}

impl Swarm {
    pub(crate) fn draw(
        language: InstructionSet,
        focus: &Focus,
        u: &mut Unstructured,
    ) -> Result<Self> {
        let mut recipes = vec![u.choose(&RECIPES)?.0];
        for (recipe, weight) in RECIPES {
            if u.arbitrary()? {
                recipes.extend(std::iter::repeat_n(recipe, weight));
            }
        }
        for &op in rarer_operations(language) {
            recipes
                .extend(std::iter::repeat_n(Recipe::Math(op), if u.ratio(1, 8)? { 2 } else { 0 }));
        }
        for idiom in [Recipe::SignIdiom, Recipe::Identity] {
            recipes.extend(u.ratio(1, 8)?.then_some(idiom));
        }
        recipes.extend(u.ratio(1, 32)?.then_some([Recipe::Lanewise; 4]).into_iter().flatten());
        for &recipe in AMDGCN_RECIPES.iter().filter(|_| language == InstructionSet::Amdgcn) {
            recipes.extend(u.ratio(1, 6)?.then_some(recipe));
        }
        let (is_llvm, is_plain_llvm) =
            (language.dialect() == Dialect::Llvm, language == InstructionSet::LLVM);
        let functions = if u.ratio(1, 8)? { functions(language) } else { Vec::new() };
        for _ in functions.iter().take(3) {
            recipes.extend([*u.choose(&functions)?; 4]);
        }
        recipes.extend(
            (is_llvm && u.ratio(1, 16)?).then_some([Recipe::Assumed; 3]).into_iter().flatten(),
        );
        let fast_math = match language.dialect() {
            Dialect::Shader => Flags::FAST_MATH.when(u.int_in_range(0..=3)? == 1),
            Dialect::Llvm | Dialect::Kernel if u.int_in_range(0..=7)? == 1 => {
                *u.choose(&FAST_MATH)?
            }
            _ => Flags::empty(),
        };
        if !fast_math.is_empty() {
            let algebra = ALGEBRA.into_iter().cycle().take(recipes.len().max(ALGEBRA.len()));
            recipes.extend(algebra.map(Recipe::Math));
        }
        let conversion_percent = *u.choose(&[0, 0, 0, 60])?;
        recipes.extend(std::iter::repeat_n(
            Recipe::FromInteger,
            if conversion_percent > 0 { 3 } else { 0 },
        ));
        recipes.retain(|recipe| recipe.exists_in(language.dialect()));
        recipes.extend(recipes.is_empty().then_some(Recipe::Select));
        let main = match is_llvm && u.ratio(1, 12)? {
            true => Float::BFloat,
            false => *u.choose(&[Float::Single, Float::Single, Float::Double, Float::Half])?,
        };
        let setting = match u.int_in_range(0..=47)? {
            _ if !is_plain_llvm => None,
            1 | 2 => Some(Setting::Effects),
            3 => Some(Setting::Loop),
            _ => None,
        };
        let rounding =
            if u.arbitrary()? { u.choose(&Rounding::ALL)?.flag() } else { Flags::empty() };
        let constraints = Flags::CONSTRAINED | rounding | Flags::TRAPPING.when(u.arbitrary()?);
        let is_strict = is_plain_llvm && setting.is_none() && u.int_in_range(0..=23)? == 1;
        let flag_percent = *u.choose(&[0, 0, 0, 0, 15, 50])?;
        let swarm = Self {
            language,
            conversion_percent,
            recipes,
            floats: match is_strict {
                // Back ends fail on most constrained operations on narrower ones, each in its own words.
                true => vec![Float::Single, Float::Single, Float::Double],
                false => vec![main, main, main, *u.choose(&Float::IEEE)?],
            },
            lanes: match u.int_in_range(0..=39)? {
                _ if setting == Some(Setting::Loop) => vec![1],
                0..27 => vec![1],
                27..33 => vec![1, 2],
                39 if matches!(language.dialect(), Dialect::Llvm | Dialect::Kernel) => {
                    vec![8, 8, 16]
                }
                _ => vec![2, 3, 4],
            },
            unset_percent: if is_llvm && u.ratio(1, 12)? { 30 } else { 0 },
            constraints: constraints.when(is_strict),
            setting,
            flag_percent,
            fast_math,
            everyday_percent: if fast_math.is_empty() { 0 } else { 97 },
            precise_percent: if fast_math.is_empty() { *u.choose(&[100, 100, 90])? } else { 0 },
            folds: setting.is_none() && fast_math.is_empty() && u.ratio(1, 8)?,
            has_one_flag: flag_percent == 0 && u.ratio(2, 5)?,
            // Constants alone leave nothing to regroup.
            constant_percent: *u.choose(
                &[20, 20, 20, 40, 40, 40, 40, 60, 60, 100]
                    [..if fast_math.is_empty() { 10 } else { 7 }],
            )?,
            awkward_percent: *u.choose(&[5, 5, 5, 60])?,
            known_class_percent: *u.choose(&[0, 0, 30, 70])?,
            focus: u.choose(&focus.0).ok().copied(),
            is_sweep: false,
        };
        let can_sweep = setting.is_none() && !is_strict && !swarm.folds && fast_math.is_empty();
        Ok(if can_sweep && u.int_in_range(0..=3)? == 1 { swarm.into_sweep() } else { swarm })
    }

    /// Those of its recipes that are one instruction.
    pub(super) fn operations(&self) -> impl Iterator<Item = Op> {
        self.recipes.iter().filter_map(|&recipe| match recipe {
            Recipe::Math(op) => Some(Op::Math(op)),
            Recipe::Sign(op) => Some(Op::Sign(op)),
            _ => None,
        })
    }
}

/// Of the integers that are converted from or to.
pub(super) const fn integer_widths(dialect: Dialect) -> &'static [u8] {
    match dialect {
        Dialect::Llvm => &[32, 32, 32, 64, 64, 16, 8, 8, 1],
        Dialect::Kernel => &[32, 32, 64, 16, 8],
        Dialect::Shader | Dialect::Ptx => &[32, 32, 64, 16],
    }
}

/// Mostly up to 4 instructions, as most bugs need, and now and then up to 50.
pub(crate) fn size(u: &mut Unstructured) -> Result<usize> {
    if u.ratio(2, 5)? {
        return u.choose(&[1, 2, 2, 2, 3, 3, 3, 4]).copied();
    }
    let most =
        if u.ratio(1, 64)? { 50 } else { *u.choose(&[2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 8, 12])? };
    u.int_in_range(most / 2..=most)
}

pub(crate) fn environment(swarm: &Swarm, u: &mut Unstructured) -> Result<Environment> {
    let language = swarm.language;
    let spirv_modes =
        [Denormals::DYNAMIC, Denormals::DYNAMIC, Denormals::IEEE, Denormals::PRESERVE_SIGN];
    match language.dialect() {
        Dialect::Llvm if language == InstructionSet::Amdgcn => amdgcn_environment(u),
        Dialect::Llvm => llvm_environment(u),
        Dialect::Kernel => Ok(Environment::uniform(*u.choose(&spirv_modes)?)),
        Dialect::Shader if !swarm.fast_math.is_empty() && u.ratio(3, 4)? => {
            Ok(Environment::plain(Dialect::Shader))
        }
        Dialect::Shader => {
            // Some tools leave a module alone once it declares any mode, so each is mostly absent.
            let rounding = *u.choose(&[
                None,
                None,
                None,
                None,
                Some(Rounding::Nearest),
                Some(Rounding::Nearest),
                Some(Rounding::TowardZero),
            ])?;
            let default_flags = *u.choose(&[
                None,
                None,
                None,
                None,
                Some(Flags::empty()),
                Some(Flags::empty()),
                Some(Flags::NSZ),
            ])?;
            let preserves_specials = default_flags.is_none() && u.ratio(3, 5)?;
            let (controls, plain) = (
                Controls { preserves_specials, rounding, default_flags },
                Environment::uniform(*u.choose(&spirv_modes)?),
            );
            // Many GPUs declare a denormal or rounding mode for one width only.
            let only = u.ratio(1, 4)?.then_some(*u.choose(&Float::IEEE)?);
            let in_format =
                |environment: Environment, float| match only.is_none_or(|only| only == float) {
                    true => environment.with_controls(float, controls),
                    false => environment
                        .with(float, Denormals::DYNAMIC)
                        .with_controls(float, Controls { rounding: None, ..controls }),
                };
            Ok(Float::IEEE.into_iter().fold(plain, in_format))
        }
        Dialect::Ptx => Ok(Environment::IEEE),
    }
}

/// The MODE register has a bit for inputs and one for outputs, for float and for the others. It cannot
/// flush to +0.
fn amdgcn_environment(u: &mut Unstructured) -> Result<Environment> {
    use DenormalMode::*;
    let denormals = |u: &mut Unstructured| {
        let mut mode = || u.choose(&[Ieee, Ieee, PreserveSign, PreserveSign, Dynamic]).copied();
        let mixed = Denormals { output: mode()?, input: mode()? };
        u.choose(&[Denormals::IEEE, Denormals::PRESERVE_SIGN, mixed]).copied()
    };
    let general = Environment::uniform(denormals(u)?);
    Ok(if u.ratio(1, 4)? { general.with(Float::Single, denormals(u)?) } else { general })
}

fn llvm_environment(u: &mut Unstructured) -> Result<Environment> {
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
