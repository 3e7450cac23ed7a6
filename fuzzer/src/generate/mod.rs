//! Turns random bytes into valid programs, and into mutants of programs.

mod compose;
mod flags;
mod focus;
mod fold;
mod idiom;
mod lanes;
mod leaves;
mod mutate;
mod setting;
mod shapes;
mod swarm;
mod sweep;

use arbitrary::{Result, Unstructured};
use canonball_ir::{Builder, InstructionSet, Program};
use compose::Composer;
pub use focus::Focus;
pub use idiom::{SignIdiom, Strict};
pub use mutate::MAX_MUTABLE_INSTRUCTIONS;
pub(crate) use mutate::Mutation;
pub(crate) use swarm::{Setting, Swarm};

pub(crate) fn generate(swarm: &Swarm, u: &mut Unstructured) -> Result<Program> {
    let mut builder = Builder::new(swarm::environment(swarm, u)?);
    // A loop's body is judged once for each trip.
    let size = match swarm::size(u)? {
        size if swarm.constant_percent == 100 => 1 + size % 3 / 2,
        _ if swarm.is_sweep => *u.choose(&sweep::SIZES)?,
        size if swarm.setting.is_some() => size.min(5),
        size => size,
    };
    let mut composer = Composer::new(&mut builder, u, swarm);
    let lanes = *composer.u.choose(&swarm.lanes)?;
    let float = composer.float_type(lanes)?;
    let ty = match composer.u.int_in_range(0..=9)? {
        0..6 => float,
        6..9 => float.as_bool(),
        _ if composer.percent(swarm.conversion_percent)? => composer.integer_type(lanes)?,
        _ => float.as_int(),
    };
    let result = match swarm.focus {
        Some(op) => composer.around(op, float, size)?,
        None if swarm.is_sweep => {
            let op = swarm.any_operation(composer.u)?;
            composer.around(op, float, size)?
        }
        None if swarm.folds => composer.fold(float.format().expect("it is a float"))?,
        None => composer.value(ty, size)?,
    };
    let program = builder.returning(result).expect("the composer only makes valid programs");
    let flagged = match swarm.has_one_flag {
        true => Mutation::ToggleFlag.apply(&program, &program, swarm, u)?,
        false => None,
    };
    let program = flagged.unwrap_or_else(|| program.without_unused_params());
    Ok(match swarm.setting {
        Some(setting) => setting::around(&program, setting, u)?.unwrap_or(program),
        None if swarm.constraints.is_empty() => program,
        None => flags::constrained(&program, swarm.constraints),
    })
}

/// Endless programs, each from a swarm configuration of its own, and the same for one seed.
pub fn sample(language: InstructionSet, seed: u64) -> impl Iterator<Item = Program> {
    let mut random = fastrand::Rng::with_seed(seed);
    let program = move || {
        let mut bytes = [0; 1024];
        random.fill(&mut bytes);
        let u = &mut Unstructured::new(&bytes);
        generate(&Swarm::draw(language, &Focus::default(), u).ok()?, u).ok()
    };
    std::iter::repeat_with(program).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_recipe_ends_when_the_bytes_run_out() {
        let bytes = &mut [0; 256];
        for seed in 0..3000 {
            fastrand::Rng::with_seed(seed).fill(bytes);
            let mut swarm = Swarm::draw(
                InstructionSet::LLVM,
                &Focus::default(),
                &mut Unstructured::new(&bytes[64..]),
            )
            .unwrap();
            let first = seed as usize % swarm.recipes.len();
            swarm.recipes.swap(0, first);
            let program =
                generate(&swarm, &mut Unstructured::new(&bytes[..seed as usize % 24])).unwrap();
            assert!(program.instruction_count() < 500, "seed {seed}");
        }
    }
}
