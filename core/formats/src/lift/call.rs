//! Calls: of the module's own functions, which are inlined, and of unknown ones.

use std::{hash::Hash, rc::Rc};

use canonball_ir::{
    Area, Denormals, Float, Holder, IntOp, IntPredicate, Literal, Op, Terminator, Type, ValueId,
};
use itertools::Itertools;

use super::{Draft, Lifter, Meaning, Param, Passing};
use crate::{Unreadable, cursor::MAX_NESTING, unreadable::Result};

const COUNT: Type = Type::int(32);

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    /// Of the arguments, only the one that is this program's result is kept.
    pub(super) fn observe(&mut self, callee: &str, arguments: &[ValueId]) -> Result<()> {
        let area = |position| Area { holder: Holder::CallArguments, position, name: callee.into() };
        let all_calls = Area { holder: Holder::Calls, ..area(0) };
        if let Some(survey) = &mut self.survey {
            survey.call(all_calls, COUNT, false);
            for (position, &value) in arguments.iter().enumerate() {
                survey.call(area(position), self.builder.type_of(value), false);
            }
            return Ok(());
        }
        let Some((output, _)) = self.plan.output.clone() else { return Ok(()) };
        if output.area == all_calls {
            return self.count_call(&all_calls, 1).map(drop);
        }
        let Some(&given) = arguments
            .get(output.area.position)
            .filter(|_| output.area == area(output.area.position))
        else {
            return Ok(());
        };
        let (calls, address) =
            (self.count_call(&output.area, 1)?, self.shared[&output.area].plus(output.offset));
        let before = self.load(address, self.builder.type_of(given))?;
        let is_this_call = self.equals(calls, output.offset / Area::CALL_BYTES);
        let kept = self.choose(is_this_call, given, before);
        self.store(address, Meaning::Number(kept))
    }

    pub(super) fn supply(&mut self, callee: &str, ty: Type, is_pure: bool) -> Result<ValueId> {
        let area = Area { holder: Holder::CallResults, position: 0, name: callee.into() };
        if let Some(survey) = &mut self.survey {
            survey.call(area, ty, is_pure);
            return Ok(self.builder.param(ty));
        }
        let start = *self
            .shared
            .get(&area)
            .ok_or_else(|| Unreadable::outside("a call that the source lacks"))?;
        let (calls, count) = (
            self.count_call(&area, u64::from(!is_pure))?,
            self.plan.inputs_in(&area).count() as u64,
        );
        let limit = self.builder.splat(COUNT, count);
        let is_supplied =
            self.builder.inst(Op::ICmp(IntPredicate::Ult), Type::BOOL, &[calls, limit]);
        self.require(is_supplied)?;
        let mut value = self.load(start, ty)?;
        for call in 1..count {
            let own = self.load(start.plus(call * Area::CALL_BYTES), ty)?;
            let is_this_call = self.equals(calls, call);
            value = self.choose(is_this_call, own, value);
        }
        Ok(value)
    }

    /// Gives the number of calls before this one, which a cell after those of the `area` counts.
    fn count_call(&mut self, area: &Area, step: u64) -> Result<ValueId> {
        let counter = self.call_counter(area);
        let operands = [self.load(counter, COUNT)?, self.builder.splat(COUNT, step)];
        let more = self.builder.inst(Op::Int(IntOp::Add), COUNT, &operands);
        self.store(counter, Meaning::Number(more)).map(|()| operands[0])
    }

    /// Before any call, an argument that is a result counts as zero.
    pub(super) fn start_calls(&mut self, area: &Area) {
        let zeros = self.plan.output.iter().filter(|(place, _)| place.area == *area);
        let zeros = zeros.map(|(place, ty)| (self.shared[area].plus(place.offset), *ty));
        for (address, ty) in zeros.chain([(self.call_counter(area), COUNT)]).collect_vec() {
            self.memory
                .insert(address, Meaning::Number(self.builder.constant(Literal::splat(ty, 0))));
        }
    }

    fn call_counter(&self, area: &Area) -> super::Address {
        self.shared[area].plus(if area.holder == Holder::Calls { 0 } else { 1 << 20 })
    }

    pub(super) fn call(&mut self, name: N, arguments: Vec<Meaning>) -> Result<Meaning> {
        if self.calls.contains(&name) {
            return Err(Unreadable::outside("recursion"));
        }
        if self.calls.len() >= MAX_NESTING {
            return Err(Unreadable::outside(format!(
                "calls that nest more than {MAX_NESTING} deep"
            )));
        }
        let callee = self.callee(name)?;
        if callee.params.len() != arguments.len() {
            return Err(Unreadable::outside("a call that does not match its function"));
        }
        let mut passed = Vec::with_capacity(arguments.len());
        for (&Param { passing, .. }, argument) in callee.params.iter().zip(arguments) {
            passed.push(match (passing, &argument) {
                (Passing::Value(ty, promise), &Meaning::Number(id))
                    if self.builder.type_of(id) == ty =>
                {
                    self.promised(promise, argument)?
                }
                (
                    Passing::Pointer | Passing::Reference(_),
                    Meaning::Pointer(_) | Meaning::Indexed(_),
                ) => argument,
                _ => return Err(Unreadable::outside("a call that does not match its function")),
            });
        }

        let (callers_slots, cuts) = (self.slots.len(), self.cuts);
        self.calls.push(name);
        let (mut edges, mut results): (Vec<_>, Vec<_>) =
            self.body(&callee, passed)?.into_iter().unzip();
        self.calls.pop();
        let outlives = |slot: usize| slot < callers_slots || self.slots[slot].area.is_some();
        edges.iter_mut().for_each(|edge| edge.memory.retain(|address, _| outlives(address.slot)));

        let result = match &mut edges[..] {
            [] if self.cuts > cuts => return Err(self.abandon()),
            [] => return Err(Unreadable::outside("a call that never returns")),
            [only] if only.block == self.builder.current_block() => {
                self.memory = std::mem::take(&mut only.memory);
                results.remove(0)
            }
            _ => {
                let arms = edges
                    .iter()
                    .map(|edge| edge.block)
                    .zip(results.into_iter().map(Some))
                    .collect_vec();
                let after = self.join(edges)?;
                arms.iter().for_each(|arm| self.builder.terminate(arm.0, Terminator::Jump(after)));
                self.merge(arms)?
            }
        };
        self.promised(callee.result_promise, result)
    }

    fn callee(&mut self, name: N) -> Result<Rc<Draft<N>>> {
        if let Some(known) = self.callees.get(&name) {
            return Ok(known.clone());
        }
        let callee = Rc::new((self.read)(name)?);
        self.spend(callee.blocks.iter().map(|block| block.statements.len()).sum())?;
        if callee.rounding_change.is_some() || self.top.rounding_change.is_some() {
            return Err(Unreadable::outside("a call beside a change of the rounding mode"));
        }
        // A function that leaves the mode to run time runs in its caller's.
        let fits = |float| {
            [self.top.environment.of(float), Denormals::DYNAMIC]
                .contains(&callee.environment.of(float))
        };
        if !Float::IEEE.into_iter().all(fits) {
            return Err(Unreadable::outside("a call of a function in another denormal mode"));
        }
        self.callees.insert(name, callee.clone());
        Ok(callee)
    }
}
