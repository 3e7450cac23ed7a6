//! On an AMD card whose driver shows its assembly, the model runs that beside the card. The card is right
//! by definition, so a difference is a fault of the model.

use canonball_amdgpu::Launch;
use canonball_ir::Program;
use canonball_oracle::{Column, Inputs};
use itertools::Itertools;

/// Each run of the model goes past all the other programs of its module. The first rows have a value of each class.
const ROWS: usize = 32;

/// For one program.
#[derive(Default)]
pub struct ModelCheck {
    /// The results of the card for which the model's could be listed.
    pub compared: u64,
    pub differing: u64,
    /// The first of those, in words.
    pub example: Option<String>,
}

impl ModelCheck {
    pub(super) fn of(launch: &Launch, program: &Program, inputs: &Inputs, card: &Column) -> Self {
        let mut check = Self::default();
        for row in 0..ROWS.min(inputs.rows()) {
            let (Some(modelled), given) = (launch.results(inputs, row), card.literal(row)) else {
                continue;
            };
            check.compared += 1;
            if !modelled.contains(&given) {
                check.differing += 1;
                check.example.get_or_insert_with(|| {
                    let (input, modelled) = (inputs.row(row), modelled.iter().take(3).join(" or "));
                    format!("for `{}` on ({:.200}) the card gives {given}, and the model {modelled:.400}", program.expression(), input.iter().join(", "))
                });
            }
        }
        check
    }
}
