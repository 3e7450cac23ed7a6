//! Judges columns of results, and computes an exact set only for the rows that no execution of the
//! source explains.

use std::{cell::OnceCell, cmp::Reverse};

use canonball_ir::{Dialect, Program};
use itertools::Itertools;

use crate::{
    Choices, Column, Contract, Drift, Freedom, Inputs, Permitted, Ruling, Standing,
    columns::{
        column::NO_VALUE,
        kernels::{self, SAME, UNEXPLAINED},
    },
    execute,
};

const EXECUTIONS: [Choices; 6] = [
    Choices::STRICT[0],
    Choices::STRICT[1],
    Choices::STRICT[2],
    Choices::OPEN,
    Choices::LENIENT,
    Choices::GPU,
];

/// One source program and its inputs. It remembers what it has computed from column to column.
pub struct Referee<'a> {
    program: &'a Program,
    contract: Contract,
    inputs: &'a Inputs,
    executions: [OnceCell<Column>; EXECUTIONS.len()],
    sets: Vec<OnceCell<Box<Permitted>>>,
    quick_sets: Vec<OnceCell<Box<Permitted>>>,
}

#[derive(Debug, Default)]
pub struct ColumnRuling {
    /// On the rows that are not forbidden. Where an execution explains many, one stands for all.
    pub ruling: Ruling,
    /// A row that stands as badly as `ruling` says.
    pub example: usize,
    pub forbidden_rows: Vec<usize>,
    /// The number of rows for which no sound set exists.
    pub unjudged_rows: usize,
}

impl ColumnRuling {
    fn include(&mut self, row: usize, mut ruling: Ruling) {
        self.unjudged_rows += usize::from(ruling.standing == Standing::Unjudged);
        // Nearly every rewrite changes what comes of an infinity. The other inputs say whether it is right.
        if ruling.is_unbounded_rewrite() {
            ruling.standing = Standing::Legal;
        }
        if ruling.standing > self.ruling.standing {
            self.example = row;
        }
        self.ruling = self.ruling.and(ruling);
    }
}

impl<'a> Referee<'a> {
    pub fn new(program: &'a Program, contract: Contract, inputs: &'a Inputs) -> Self {
        let sets = vec![OnceCell::new(); inputs.rows()];
        Self {
            program,
            contract,
            inputs,
            executions: Default::default(),
            quick_sets: if contract.has_poison() { Vec::new() } else { sets.clone() },
            sets,
        }
    }

    fn execution(&self, number: usize) -> &Column {
        let Self { program, contract, inputs, .. } = *self;
        self.executions[number]
            .get_or_init(|| execute(program, contract, EXECUTIONS[number], inputs).result())
    }

    /// The reference results, with poison wherever the source has no value.
    fn open_reference(&self) -> &Column {
        let choices = if self.contract.has_poison() { Choices::REFERENCE } else { Choices::OPEN };
        self.execution(EXECUTIONS.iter().position(|&known| known == choices).unwrap_or(0))
    }

    /// The number of rows that test nothing, since the source has no value in any lane.
    pub fn poison_rows(&self) -> usize {
        let (marks, rows) = (&self.open_reference().marks, self.inputs.rows());
        let mut lacking = vec![true; rows];
        for lane in marks.chunks(rows) {
            lacking.iter_mut().zip(lane).for_each(|(lacks, mark)| *lacks &= mark & NO_VALUE != 0);
        }
        lacking.into_iter().filter(|&lacks| lacks).count()
    }

    pub fn permitted(&self, row: usize) -> &Permitted {
        let set = || Box::new(Permitted::of(self.program, self.contract, &self.inputs.row(row)));
        self.sets[row].get_or_init(set)
    }

    /// Whether a wrong result could show on an input that has been judged, or on at most so many others. The ordinary ones come first.
    pub fn binds(&self, most: usize) -> bool {
        let rows = self.inputs.rows();
        let ordinary_first = (0..rows).step_by(8).rev().chain((0..rows).filter(|row| row % 8 != 0));
        let mut known = self.sets.iter().chain(&self.quick_sets).filter_map(OnceCell::get);
        known.any(|set| set.binds()) || ordinary_first.take(most).any(|row| self.quick(row).binds())
    }

    /// It permits the same bits, and in a shader for much less.
    fn quick(&self, row: usize) -> &Permitted {
        let Self { program, contract, inputs, .. } = self;
        if contract.has_poison() {
            return self.permitted(row);
        }
        self.quick_sets[row].get_or_init(|| {
            Box::new(Permitted::without_following_undefined(program, *contract, &inputs.row(row)))
        })
    }

    /// The row whose result fast math has moved furthest within its bounds.
    pub fn greatest_drift(&self, observed: &Column) -> Option<(Drift, usize)> {
        let results = [self.open_reference(), observed];
        let drifts = (0..self.inputs.rows())
            .filter_map(|row| Some((Drift::of(self.inputs, results, row)?, row)));
        drifts.sorted_by_key(|&(drift, _)| Reverse(drift)).find(|&(_, row)| {
            let ruling = self.permitted(row).judge(&observed.outcome(row));
            ruling.standing == Standing::Legal && !ruling.freedoms.is_disjoint(Freedom::FAST_MATH)
        })
    }

    /// Stops after `limit` forbidden rows.
    pub fn judge(&self, observed: &Column, limit: usize) -> ColumnRuling {
        self.judge_with(observed, limit, true)
    }

    /// Finds the same forbidden rows for less, since it does not ask which freedoms a strict execution took.
    pub fn screen(&self, observed: &Column, limit: usize) -> ColumnRuling {
        self.judge_with(observed, limit, false)
    }

    fn judge_with(&self, observed: &Column, limit: usize, names_freedoms: bool) -> ColumnRuling {
        let rows = self.inputs.rows();
        let rule_on = |row: usize| {
            let outcome = observed.outcome(row);
            let quick = self.sets[row].get().is_none().then(|| self.quick(row).judge(&outcome));
            // It takes a branch on an undefined value to be undefined behaviour and nothing else.
            let is_settled = |ruling: &Ruling| {
                ruling.standing < Standing::Disputed
                    && !ruling.freedoms.contains(Freedom::UndefinedBehaviour)
            };
            quick.filter(is_settled).unwrap_or_else(|| self.permitted(row).judge(&outcome))
        };
        let mut judgement = ColumnRuling::default();
        let mut unexplained = vec![true; observed.bits.len()];
        let is_shader = self.contract.dialect() == Dialect::Shader;
        for (number, &choices) in
            EXECUTIONS.iter().enumerate().filter(|(_, own)| is_shader || **own != Choices::GPU)
        {
            let is_reference = choices == Choices::REFERENCE;
            let sample = explain(self.execution(number), observed, is_reference, &mut unexplained);
            let sample = sample.filter(|_| names_freedoms || number >= Choices::STRICT.len());
            let sample = sample.map(|cell| (cell % rows, rule_on(cell % rows)));
            // Another lane of the sample may be at fault; it is found below.
            if let Some((row, ruling)) = sample.filter(|(_, ruling)| !ruling.is_forbidden()) {
                judgement.include(row, ruling);
            }
            if !unexplained.iter().fold(false, |any, &open| any | open) {
                return judgement;
            }
        }
        for row in (0..rows).filter(|&row| unexplained[row..].iter().step_by(rows).any(|&u| u)) {
            match rule_on(row) {
                ruling if ruling.is_forbidden() => judgement.forbidden_rows.push(row),
                ruling => judgement.include(row, ruling),
            }
            if judgement.forbidden_rows.len() >= limit {
                break;
            }
        }
        judgement
    }
}

/// Clears the cells that the `legal` execution accounts for. Returns the first of them that is not
/// simply the reference, since the first rows have the plainest inputs and are likely to be judged already.
fn explain(
    legal: &Column,
    observed: &Column,
    is_reference: bool,
    unexplained: &mut [bool],
) -> Option<usize> {
    let mut fits = vec![UNEXPLAINED; unexplained.len()];
    kernels::fit(legal, observed, &mut fits);
    for (open, fit) in unexplained.iter_mut().zip(&mut fits) {
        let is_news = *open & (*fit != UNEXPLAINED) & !(is_reference & (*fit == SAME));
        (*open, *fit) = (*open & (*fit == UNEXPLAINED), is_news.into());
    }
    fits.contains(&1).then(|| fits.iter().take_while(|&&is_news| is_news == 0).count())
}
