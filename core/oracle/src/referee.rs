//! Judges columns of results, and computes an exact set only for the rows that no execution of the
//! source explains.

use std::cell::OnceCell;

use canonball_ir::Program;

use crate::{
    Choices, Column, Contract, Inputs, Permitted, Ruling,
    columns::column::{CHOSEN_NAN, POISON, UNDEFINED_BEHAVIOUR},
    execute,
};

const EXECUTIONS: [Choices; 4] =
    [Choices::STRICT[0], Choices::STRICT[1], Choices::STRICT[2], Choices::LENIENT];

/// One source program and its inputs. It remembers what it has computed from column to column.
pub struct Referee<'a> {
    program: &'a Program,
    contract: Contract,
    inputs: &'a Inputs,
    executions: [OnceCell<Column>; 4],
    sets: Vec<OnceCell<Box<Permitted>>>,
}

#[derive(Debug, Default)]
pub struct Judgement {
    /// On the rows that are not forbidden. Where an execution explains many, one stands for all.
    pub ruling: Ruling,
    pub forbidden_rows: Vec<usize>,
}

impl<'a> Referee<'a> {
    pub fn new(program: &'a Program, contract: Contract, inputs: &'a Inputs) -> Self {
        let sets = vec![OnceCell::new(); inputs.rows()];
        Self { program, contract, inputs, executions: Default::default(), sets }
    }

    pub fn permitted(&self, row: usize) -> &Permitted {
        let set = || Box::new(Permitted::of(self.program, self.contract, &self.inputs.row(row)));
        self.sets[row].get_or_init(set)
    }

    /// Stops after `limit` forbidden rows.
    pub fn judge(&self, observed: &Column, limit: usize) -> Judgement {
        let rows = self.inputs.rows();
        let rule_on = |row: usize| self.permitted(row).judge(&observed.outcome(row));
        let mut judgement = Judgement::default();
        let mut unexplained = vec![true; observed.bits.len()];
        for (&choices, cached) in EXECUTIONS.iter().zip(&self.executions) {
            let run = || execute(self.program, self.contract, choices, self.inputs).result();
            let is_reference = choices == Choices::REFERENCE;
            let sample = explain(cached.get_or_init(run), observed, is_reference, &mut unexplained);
            if let Some(ruling) = sample.map(|cell| rule_on(cell % rows)) {
                // Another lane of the sample may be at fault; it is found below.
                if !ruling.is_forbidden() {
                    judgement.ruling = judgement.ruling.and(ruling);
                }
            }
            if !unexplained.contains(&true) {
                return judgement;
            }
        }
        for row in (0..rows).filter(|&row| unexplained[row..].iter().step_by(rows).any(|&u| u)) {
            match rule_on(row) {
                ruling if ruling.is_forbidden() => judgement.forbidden_rows.push(row),
                ruling => judgement.ruling = judgement.ruling.and(ruling),
            }
            if judgement.forbidden_rows.len() >= limit {
                break;
            }
        }
        judgement
    }
}

/// Clears the cells that the `legal` execution accounts for. Returns one of them that is not simply
/// the reference.
fn explain(
    legal: &Column,
    observed: &Column,
    is_reference: bool,
    unexplained: &mut [bool],
) -> Option<usize> {
    let (sign, quiet, preferred) =
        legal.ty.format().map_or((0, 0, 0), |f| (f.sign_bit(), f.quiet_bit(), f.preferred_nan()));
    let mut sample = None;
    let cells = legal.bits.iter().zip(&legal.marks).zip(observed.bits.iter().zip(&observed.marks));
    for (cell, (((&bits, &mark), (&seen, &seen_mark)), open)) in cells.zip(unexplained).enumerate()
    {
        const NO_VALUE: u8 = POISON | UNDEFINED_BEHAVIOUR;
        let same =
            (mark & NO_VALUE == seen_mark & NO_VALUE) & ((bits == seen) | (mark & NO_VALUE != 0));
        let payload = seen & !sign;
        let other_nan = (mark & CHOSEN_NAN != 0)
            & ((payload == bits & !sign)
                | (payload == bits & !sign | quiet)
                | (payload == preferred));
        let explained = same
            | (mark & UNDEFINED_BEHAVIOUR != 0)
            | (mark & POISON != 0) & (seen_mark & UNDEFINED_BEHAVIOUR == 0)
            | other_nan & (seen_mark & NO_VALUE == 0);
        if *open & explained & !(same & is_reference) {
            sample = Some(cell);
        }
        *open &= !explained;
    }
    sample
}
