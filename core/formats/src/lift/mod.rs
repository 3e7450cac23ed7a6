//! From a [`Draft`] to a [`Program`], for every format: calls are inlined, and what goes through
//! memory becomes values and phis.

mod control;
mod draft;
mod evaluate;
mod memory;
mod state;

use std::{collections::BTreeSet, hash::Hash};

use canonball_ir::{Builder, Def, Program, Promise, Terminator, Type, Value, ValueId};
use control::Edge;
pub(crate) use draft::{Block, Buffer, Draft, Exit, Expr, Param, Passing, Statement};
use foldhash::HashMap;
use itertools::Itertools;
pub use state::SourceItem;
use state::{Address, Lifter, Meaning, Memory};

use crate::{Unreadable, unreadable::Result};

pub struct Lifted {
    pub program: Program,
    /// What the file says, in the order that it runs.
    pub steps: Vec<SourceItem>,
    /// Where the file names each of the last arguments. Those before lie in buffers.
    pub argument_names: Vec<Option<usize>>,
    /// For a result that is stored in a buffer: the position of that, and the offset in it.
    pub(crate) stored_at: Option<(usize, u64)>,
}

/// `read` gives the functions that `top` calls. A result that is stored is read as `stored_as`,
/// since memory has no types, and an optimizer may store a float as the integer it came from.
pub(crate) fn lift<N: Copy + Eq + Hash>(
    top: &Draft<N>,
    stored_as: Option<Type>,
    read: &dyn Fn(N) -> Result<Draft<N>>,
) -> Result<Lifted> {
    let lifter = Lifter {
        read,
        callees: HashMap::default(),
        calls: Vec::new(),
        top,
        builder: Builder::new(top.environment),
        memory: Memory::new(),
        slot_sizes: Vec::new(),
        variables: HashMap::default(),
        first_own_slot: 0,
        written: BTreeSet::new(),
        reinterpreted: HashMap::default(),
        steps: Vec::new(),
        work: 0,
    };
    lifter.program(stored_as).map_err(|error| error.at(top.at))
}

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    fn program(mut self, stored_as: Option<Type>) -> Result<Lifted> {
        let (arguments, members) = self.arguments()?;
        let returns = self.body(self.top, arguments)?;
        let stored =
            self.top.result.is_none().then(|| self.stored_result(stored_as)).transpose()?;
        for (Edge { block, memory }, returned) in returns {
            self.builder.resume(block);
            self.memory = memory;
            let value = match stored {
                Some((address, ty)) => self.load(address, ty)?,
                None => self.number(&returned)?,
            };
            self.builder.terminate(block, Terminator::Return(value));
        }
        self.builder.set_result_promise(self.top.result_promise);
        let result = self.top.result.or(stored.map(|(_, ty)| ty)).expect("it returns or stores");
        let (mut program, mut renamed) = self.builder.finish_renaming(result)?;

        // The member of a buffer that takes the result is no argument, unless it is also read.
        let overwritten = stored.and_then(|(address, _)| members.get(&address));
        if let Some(unread) =
            overwritten.and_then(|id| renamed[id.index()]).filter(|&id| !program.is_used(id))
        {
            let ids = program.values().map(|(id, _)| id).collect_vec();
            let moved =
                |id: ValueId| (id != unread).then(|| ids[id.index() - usize::from(id > unread)]);
            renamed.iter_mut().for_each(|id| *id = id.and_then(moved));
            program = program.rewrite(|builder, id, value| match id == unread {
                true => builder.splat(value.ty, 0),
                false => builder.push(value),
            })?;
        }
        let mut steps = self.steps;
        steps
            .iter_mut()
            .for_each(|step| step.value = step.value.and_then(|id| renamed[id.index()]));
        let numbers =
            self.top.params.iter().filter(|param| !matches!(param.passing, Passing::Pointer));
        let argument_names = numbers.map(|param| param.at).collect();
        let stored_at = stored.and_then(|(address, _)| {
            let holds = |buffer: &Buffer<N>| self.variables[&buffer.name].slot == address.slot;
            Some((self.top.buffers.iter().position(holds)?, address.offset))
        });
        Ok(Lifted { program, steps, argument_names, stored_at })
    }

    /// What the function is called with, and the arguments that lie in its buffers.
    fn arguments(&mut self) -> Result<(Vec<Meaning>, HashMap<Address, ValueId>)> {
        let (top, mut members) = (self.top, HashMap::default());
        let stores_result = top.result.is_none()
            && matches!(top.params.first(), Some(Param { passing: Passing::Pointer, .. }));
        let mut arguments =
            Vec::from_iter(stores_result.then(|| Meaning::Pointer(self.slot(u64::MAX))));
        for buffer in &top.buffers {
            let start = self.slot(buffer.size);
            self.variables.insert(buffer.name, start);
            for &(offset, ty) in &buffer.members {
                let (address, param) = (Address { offset, ..start }, self.param(ty, Promise::NONE));
                self.memory.insert(address, Meaning::Number(param));
                members.insert(address, param);
            }
        }
        self.first_own_slot = self.slot_sizes.len();

        for &Param { passing, .. } in &top.params[arguments.len()..] {
            arguments.push(match passing {
                Passing::Value(ty, promise) => Meaning::Number(self.param(ty, promise)),
                Passing::Reference(ty) => {
                    let (address, param) = (self.slot(u64::MAX), self.param(ty, Promise::NONE));
                    self.memory.insert(address, Meaning::Number(param));
                    Meaning::Pointer(address)
                }
                Passing::Pointer => return Err(Unreadable::outside("a pointer argument")),
            });
        }
        Ok((arguments, members))
    }

    fn param(&mut self, ty: Type, promise: Promise) -> ValueId {
        self.builder.push(Value { ty, def: Def::Param(promise) })
    }

    /// Where the result of a function that returns none lies.
    fn stored_result(&self, stored_as: Option<Type>) -> Result<(Address, Type)> {
        let first = self.written.first().copied();
        match (first, stored_as) {
            (Some((address, _)), Some(ty)) if !self.top.buffers.is_empty() => Ok((address, ty)),
            (_, Some(ty)) if self.top.buffers.is_empty() && self.first_own_slot == 1 => {
                Ok((Address { slot: 0, offset: 0 }, ty))
            }
            // What a stage makes of it is looked for at the start.
            (Some((address, _)), None) if self.top.buffers.is_empty() && address.offset != 0 => {
                Err(Unreadable::outside("a result that is stored at an offset"))
            }
            (Some(only), None) if self.written.len() == 1 => Ok(only),
            (Some(_), _) => Err(Unreadable::outside("a function with several results")),
            (None, _) => Err(Unreadable::outside("a function without a number as its result")),
        }
    }
}
