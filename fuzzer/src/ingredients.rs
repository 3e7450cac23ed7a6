//! Whether a known bug can be why a program goes wrong, told before the program is reduced.

use std::collections::BTreeSet;

use canonball_ir::{Classes, DenormalMode, Flags, Op, Program, Scalar};

/// What a reduced program has only if its bug needs it.
pub(crate) const NEEDS: [fn(&Program) -> bool; 6] = [
    Program::flushes,
    |program| {
        let mut modes = program.formats().map(|float| program.environment().of(float));
        modes.any(|own| [own.input, own.output].contains(&DenormalMode::PositiveZero))
    },
    |program| program.values().any(|(_, value)| value.ty.is_vector()),
    |program| program.formats().any(|float| float.width() < 32),
    Program::has_a_constant_operation,
    Program::has_loop,
];

type Name = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ingredient {
    Operation(Name),
    /// The first has the second's result for an operand.
    Pair(Name, Name),
    Flag(Flags, Name),
    /// By its position in [`NEEDS`].
    Need(usize),
    /// One that is not the usual `i32`.
    Integer(u8),
    Constant,
    /// A subnormal, an infinity or a NaN.
    SpecialConstant(Classes),
}

/// What a program is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ingredients(BTreeSet<Ingredient>);

impl Ingredients {
    pub fn of(program: &Program) -> Self {
        use Ingredient::*;
        let name = |op: Op| op.plainer().unwrap_or(op).name();
        let mut all: BTreeSet<_> =
            (0..NEEDS.len()).filter(|&at| NEEDS[at](program)).map(Need).collect();
        for (_, inst) in program.insts() {
            let (own, operands) =
                (name(inst.op), inst.args.iter().filter_map(|&arg| program.inst(arg)));
            all.insert(Operation(own));
            all.extend(operands.map(|operand| Pair(own, name(operand.op))));
            all.extend(inst.flags.iter().map(|flag| Flag(flag, own)));
        }
        for (_, value) in program.values() {
            if let Scalar::Int(width) = value.ty.scalar
                && width != 32
            {
                all.insert(Integer(width));
            }
        }
        for (_, literal) in program.constants() {
            let classify = |bits| Some(literal.ty.format()?.classify(bits));
            let classes: Classes = literal.bits().filter_map(classify).collect();
            let special = [Classes::SUBNORMAL, Classes::INFINITY, Classes::NAN];
            all.insert(Constant);
            all.extend(
                special.into_iter().filter(|&own| classes.intersects(own)).map(SpecialConstant),
            );
        }
        Self(all)
    }

    /// What a program must have to show the bug that `seen` showed, and that it was `reduced` for. Reduction
    /// can also put one operation in another's place, and then there are two answers.
    pub fn of_bug(seen: &Program, reduced: &Program, is_failure: bool) -> Vec<Self> {
        let (mut as_seen, mut needed) = (Self::of(seen), Self::of(reduced));
        // A constant folder that ignores the denormal mode does so for every operation.
        if !is_failure
            && reduced.flushes()
            && reduced.params().is_empty()
            && reduced.text().is_none()
        {
            needed.0.retain(|one| matches!(one, Ingredient::Need(_)));
        }
        if as_seen.include(&needed) {
            return vec![needed];
        }
        as_seen.0.retain(|one| {
            matches!(one, Ingredient::Operation(_) | Ingredient::Pair(..)) || needed.0.contains(one)
        });
        vec![needed, as_seen]
    }

    pub fn include(&self, other: &Self) -> bool {
        self.0.is_superset(&other.0)
    }
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::read_program;

    use super::*;

    fn ldexp(x: &str, width: u8) -> Ingredients {
        let call = format!("call float @llvm.ldexp.f32.i{width}(float {x}, i{width} %n)");
        let text =
            format!("define float @f0(float %x, i{width} %n) {{ %r = {call}\n ret float %r }}");
        Ingredients::of(&read_program(&text).unwrap().without_unused_params())
    }

    #[test]
    fn a_bug_that_needs_an_odd_integer_or_constant_explains_no_program_without_one() {
        assert!(
            ldexp("%x", 64).include(&ldexp("%x", 32)) && !ldexp("%x", 32).include(&ldexp("%x", 64))
        );
        let [normal, subnormal] = ["2.0", "0x36A0000000000000"].map(|x| ldexp(x, 32));
        assert!(subnormal.include(&normal) && !normal.include(&subnormal));
        assert!(!ldexp("%x", 32).include(&normal));
    }
}
