//! The order of a function's blocks, and its loops.

use std::{cmp::Reverse, collections::BinaryHeap, hash::Hash};

use canonball_ir::{Invalid, MAX_BLOCKS};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{Draft, Exit, Expr};
use crate::{Unreadable, cursor::MAX_NESTING, unreadable::Result};

/// Blocks are known by their positions in the draft.
pub(super) struct Layout<N> {
    pub(super) positions: HashMap<N, usize>,
    /// The reachable blocks, with every edge but a loop's back edges pointing forwards, and otherwise in
    /// the file's order.
    pub(super) order: Vec<usize>,
    /// The blocks of each loop in that order, by its header.
    pub(super) loops: HashMap<usize, Vec<usize>>,
}

impl<N: Copy + Eq + Hash> Layout<N> {
    pub(super) fn of(draft: &Draft<N>) -> Result<Self> {
        let blocks = &draft.blocks;
        if let [only] = &blocks[..]
            && only.targets().next().is_none()
        {
            return Ok(Self {
                positions: HashMap::default(),
                order: vec![0],
                loops: HashMap::default(),
            });
        }
        if blocks.len() > MAX_BLOCKS {
            return Err(Invalid::TooLarge.into());
        }
        let positions: HashMap<N, usize> =
            blocks.iter().map(|block| block.label).zip(0..).collect();
        if positions.len() != blocks.len().max(1) {
            return Err(Unreadable::malformed("a function has no block, or two of one name"));
        }
        let mut targets = Vec::with_capacity(blocks.len());
        for block in blocks {
            let missing = || Unreadable::malformed("a branch names no block").at(block.exit_at);
            targets.push(
                block
                    .targets()
                    .map(|label| positions.get(&label).copied())
                    .collect::<Option<Vec<_>>>()
                    .ok_or_else(missing)?,
            );
        }

        let (forward, backward) = sorted_edges(&targets);
        let mut edges_in = vec![0; blocks.len()];
        forward.iter().flatten().for_each(|&to| edges_in[to] += 1);
        let (mut order, mut ready) = (Vec::new(), BinaryHeap::from([Reverse(0)]));
        while let Some(Reverse(position)) = ready.pop() {
            order.push(position);
            for &to in &forward[position] {
                edges_in[to] -= 1;
                ready.extend((edges_in[to] == 0).then_some(Reverse(to)));
            }
        }

        let sources = order
            .iter()
            .flat_map(|&from| targets[from].iter().map(move |&to| (to, from)))
            .into_group_map();
        let (mut loops, mut depths) = (HashMap::default(), vec![0; blocks.len()]);
        for (header, mut pending) in backward.into_iter().into_group_map().into_iter().sorted() {
            let outside = |what: &str| {
                Unreadable::outside(what).at(blocks[header].label_at.unwrap_or(draft.at))
            };
            let mut inside = HashSet::from_iter([header]);
            while let Some(position) = pending.pop() {
                if inside.insert(position) {
                    pending.extend(sources.get(&position).into_iter().flatten());
                }
            }
            if inside.contains(&0) {
                return Err(outside("a loop that is not entered at one header"));
            }
            inside.iter().for_each(|&position| depths[position] += 1);
            if inside.iter().any(|&position| depths[position] > MAX_NESTING) {
                return Err(outside(&format!("loops that nest more than {MAX_NESTING} deep")));
            }
            loops
                .insert(header, order.iter().copied().filter(|own| inside.contains(own)).collect());
        }
        Ok(Self { positions, order, loops })
    }

    /// The values that a loop defines and a block outside it uses. Which trip they come from depends on the
    /// way out, so they are merged as variables are.
    pub(super) fn escaping(&self, draft: &Draft<N>) -> Vec<N> {
        let mut innermost = HashMap::default();
        for blocks in self.loops.values().sorted_by_key(|blocks| Reverse(blocks.len())) {
            let inside = std::rc::Rc::new(blocks.iter().copied().collect::<HashSet<_>>());
            let defined = blocks
                .iter()
                .flat_map(|&at| &draft.blocks[at].statements)
                .filter_map(|own| own.name);
            innermost.extend(defined.map(|name| (name, inside.clone())));
        }
        let mut escaping = Vec::new();
        let mut used_in = |position: Option<&usize>, expr: &Expr<N>| {
            expr.visit(&mut |part| {
                let Expr::Named(name, _) = part else { return };
                let is_outside = innermost
                    .get(name)
                    .zip(position)
                    .is_some_and(|(inside, at)| !inside.contains(at));
                escaping.extend(is_outside.then_some(*name));
            })
        };
        for position in &self.order {
            let block = &draft.blocks[*position];
            block.statements.iter().for_each(|statement| used_in(Some(position), &statement.expr));
            block.phis().flatten().for_each(|(from, arm)| used_in(self.positions.get(from), arm));
            match &block.exit {
                Exit::Return(value) => used_in(Some(position), value),
                Exit::Branch(cases, _) => {
                    cases.iter().for_each(|case| used_in(Some(position), &case.0))
                }
                Exit::Jump(_) | Exit::Unreachable => {}
            }
        }
        escaping.into_iter().unique().collect()
    }
}

/// Of the blocks that the first reaches: the forward edges of each, and each back edge's target and source.
fn sorted_edges(targets: &[Vec<usize>]) -> (Vec<Vec<usize>>, Vec<(usize, usize)>) {
    let (mut forward, mut backward) = (vec![Vec::new(); targets.len()], Vec::new());
    let (mut is_seen, mut is_open) = (vec![false; targets.len()], vec![false; targets.len()]);
    let mut path = vec![(0, targets[0].iter())];
    (is_seen[0], is_open[0]) = (true, true);
    while let Some((from, untried)) = path.last_mut() {
        match untried.next() {
            Some(&to) if is_open[to] => backward.push((to, *from)),
            Some(&to) => {
                forward[*from].push(to);
                if !std::mem::replace(&mut is_seen[to], true) {
                    is_open[to] = true;
                    path.push((to, targets[to].iter()));
                }
            }
            None => {
                is_open[*from] = false;
                path.pop();
            }
        }
    }
    (forward, backward)
}
