//! Where a campaign's results go.

use std::sync::Arc;

use anyhow::Result;
use canonball_findings::{Cell, ConfirmedCase, Divergence, Note};
use canonball_fuzzer::Tally;
use canonball_ir::Program;
use canonball_route::Route;

use super::Target;

/// The methods that have a default matter only in a fleet.
pub trait Sink: Sync {
    /// For a divergence, as it was `seen`, that was reduced to the `case`.
    fn reduced(&self, seen: Divergence, case: &ConfirmedCase) -> Result<()>;

    fn note(&self, notes: Vec<Note>) -> Result<()>;

    /// For divergences whose reduction was cut short. Another worker may finish it.
    fn unreduced(&self, _seen: Vec<Divergence>) -> Result<()> {
        Ok(())
    }

    /// For cells that the campaign has gathered.
    fn tabulate(&self, _cells: Vec<Cell>) -> Result<()> {
        Ok(())
    }

    /// For each turn, with the programs that joined the corpus in it.
    fn record(
        &self,
        _target: &Target,
        _turn: &Tally,
        _divergences: usize,
        _admitted: &[Arc<Program>],
    ) {
    }

    /// What has joined the corpora of others who fuzz the route.
    fn peers_programs(&self, _route: &Route) -> Vec<Arc<Program>> {
        Vec::new()
    }
}
