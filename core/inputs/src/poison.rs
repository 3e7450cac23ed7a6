//! Inputs in which an argument is poison, as LangRef allows of any that lacks `noundef`.

use canonball_ir::{Def, Lane, Program, Type, ValueId};
use canonball_oracle::{Column, Inputs};
use fastrand::Rng;
use itertools::{Itertools, iproduct};

/// The `inputs`, and then at most so many copies of their rows, each with poison in one argument that is not
/// among the `noundef` ones.
pub fn with_poison(program: &Program, noundef: &[ValueId], inputs: Inputs, most: usize) -> Inputs {
    // A pointer, a callee or a remembered text may promise more of a value than is known here.
    let is_plain = program.interface().is_none() && program.text().is_none();
    let params = program.values().take(program.params().len()).filter(|_| is_plain);
    let open = params.positions(|(id, param)| {
        !noundef.contains(&id) && matches!(param.def, Def::Param(promise) if !promise.defined)
    });
    // With no other lane beside it, every copy would be the same.
    let most =
        if program.param_types().map(Type::lane_count).sum::<usize>() == 1 { 1 } else { most };
    let mut random = Rng::with_seed(0);
    let copies = random.choose_multiple(iproduct!(open.collect_vec(), 0..inputs.rows()), most);
    if copies.is_empty() {
        return inputs;
    }
    let copy = |(argument, column): (usize, &Column)| {
        let lanes = column.lanes().enumerate().cartesian_product(&copies);
        let cell = |((lane, bits), &(poisoned, row)): ((usize, &[u64]), &(usize, usize))| {
            // Every other copy of a vector keeps all its lanes but one.
            let is_hit = row % 2 == 0 || lane == row / 2 % column.ty().lane_count();
            if argument == poisoned && is_hit { Lane::Poison } else { Lane::Bits(bits[row]) }
        };
        Column::of_lanes(column.ty(), lanes.map(cell))
    };
    inputs.followed_by(&Inputs::new(inputs.columns().iter().enumerate().map(copy).collect()))
}
