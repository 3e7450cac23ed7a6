//! A finding: what its evidence proves, in the words that reports, pages and the API all use.

use canonball_formats::{function_name, llvm};
use canonball_oracle::Verdict;
use serde::{Deserialize, Serialize};

use crate::{
    Account, Divergence, Evidence, Party, Rejection, Role, Route, Run, Witness,
    divergence::MAX_INSTRUCTIONS,
};

pub const PROPOSAL_NOTICE: &str = "The lowering is an upstream proposal and not shipped code. \
    Canonball applies it itself, so this finding is not for an upstream tracker.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// What happened, in one sentence. Code is between backticks.
    pub summary: String,
    pub route: Route,
    /// `culprit` and `exposer` in one line.
    pub blame: String,
    /// The stage that miscompiled, failed or weakened the guarantee.
    pub culprit: Party,
    pub exposer: Option<Party>,
    /// Whether the culprit is a lowering that has only been proposed.
    pub proposal: bool,
    pub signature: String,
    pub instructions: usize,
    /// In LLVM's syntax, whatever the contract.
    pub program: String,
    /// `None` for a crash or a timeout.
    pub witness: Option<Witness>,
}

impl Finding {
    /// Judges and blames from the artifacts alone, whatever their sender concluded.
    pub fn derive(evidence: &Evidence) -> Result<Self, Rejection> {
        let (program, input) = evidence.divergence.verify()?;
        evidence.check_shape()?;
        let Divergence { route, contract, symptom, .. } = &evidence.divergence;
        let run = Run {
            route,
            stages: &evidence.stages,
            function: &function_name(0),
            source: &program,
            contract_of: &|dialect| evidence.contract_of(dialect),
            contract: *contract,
            max_instructions: MAX_INSTRUCTIONS,
        };
        let account = run.account(&input, symptom)?;
        let role = evidence.stages.get(account.culprit.step).map(|stage| stage.role);
        let blame = account.blame();
        let Account { verdict, summary, signature, culprit, exposer, witness } = account;
        Ok(Self {
            verdict,
            summary,
            route: route.clone(),
            blame,
            proposal: role == Some(Role::Proposal),
            culprit,
            exposer,
            signature,
            instructions: program.instruction_count(),
            program: llvm::write_program(&program),
            witness,
        })
    }
}
