//! A confirmed case in the form that is sent and stored. It holds no conclusions, only what they follow from.

use canonball_formats::{Wording, llvm::Form};
use canonball_oracle::Contract;
use serde::{Deserialize, Serialize};

use crate::{
    ConfirmedCase, Contracts, Divergence, FollowUp, Outputs, Rejection, StageRecord, Symptom,
    divergence::WORDED_FORMAT_VERSION, shape,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub divergence: Divergence,
    /// How the program was wrapped for the first stage.
    pub form: Form,
    #[serde(default, skip_serializing_if = "Wording::is_plain")]
    pub wording: Wording,
    /// Those of other dialects on the route, where more is known than the dialect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub later_contracts: Vec<Contract>,
    /// One for each stage that ran, and one for an executor that had to compile first.
    pub stages: Vec<StageRecord>,
    #[serde(rename = "dossier", default, skip_serializing_if = "FollowUp::is_empty")]
    pub follow_up: FollowUp,
}

impl Evidence {
    pub fn of(case: &ConfirmedCase) -> Self {
        let ConfirmedCase {
            route,
            contracts,
            program,
            form,
            wording,
            stages,
            diagnosis,
            follow_up,
        } = case;
        let mut divergence = Divergence::new(
            route,
            contracts.source,
            program,
            &diagnosis.input,
            Symptom::of(diagnosis),
        );
        if !wording.is_plain() {
            divergence.format_version = WORDED_FORMAT_VERSION;
        }
        Self {
            divergence,
            form: *form,
            wording: wording.clone(),
            later_contracts: contracts.later.clone(),
            stages: stages.clone(),
            follow_up: follow_up.clone(),
        }
    }

    /// Judges it afresh, whatever its sender concluded.
    pub fn check(&self) -> Result<ConfirmedCase, Rejection> {
        let Self { divergence, form, wording, later_contracts, stages, follow_up } = self;
        let (program, input, results) = divergence.verify()?;
        let contracts = Contracts { source: divergence.contract, later: later_contracts.clone() };
        let names = [wording.function(0)];
        let outputs = Outputs::new(&divergence.route, &contracts, stages, &names);
        shape::check(&outputs, &program, divergence.symptom.failed_step())?;
        follow_up.check_shape()?;
        let case = ConfirmedCase::new(&outputs, &program, &input, results, *form, wording)?;
        Ok(ConfirmedCase { follow_up: follow_up.clone(), ..case })
    }
}
