//! One pass over a function, from its arguments to its result.

use std::{collections::BTreeMap, hash::Hash};

use canonball_ir::{
    Area, Builder, Def, Holder, Interface, Invalid, Lane, Literal, Op, Place, Program, Promise,
    Terminator, Type, Value, ValueId,
};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Draft, Lifter, Meaning, Memory, Passing, RoundingChange, SourceItem,
    state::{Edge, Slot},
    survey::{Plan, Survey, size_of},
};
use crate::{Unreadable, unreadable::Result};

/// How often each loop may go round, where that depends on the input. A function that is then too large gets
/// the next bound.
const TRIPS: [usize; 3] = [16, 4, 2];

pub struct Lifted {
    pub program: Program,
    /// The arguments that must not be poison. A program's normal form forgets that.
    pub noundef: Vec<ValueId>,
    /// What the file says, in the order that it runs.
    pub steps: Vec<SourceItem>,
    /// Where the file names each argument, if it does.
    pub argument_names: Vec<Option<usize>>,
    /// Where the function finds each argument.
    pub inputs: Vec<Place>,
    /// Where it leaves the result, unless it returns just that.
    pub(crate) output: Option<Place>,
    /// Whether the function has more to it than the program's instructions can say.
    pub is_structured: bool,
}

pub(super) struct Pass<'r, N> {
    pub(super) top: &'r Draft<N>,
    pub(super) read: &'r dyn Fn(N) -> Result<Draft<N>>,
    pub(super) is_counterpart: bool,
}

/// An argument of the program: its place, and where the file names it.
type Argument = (Place, Option<usize>);

impl<N: Copy + Eq + Hash> Pass<'_, N> {
    /// The program itself if the function is plain, and otherwise what it shares.
    pub(super) fn surveyed(&self) -> Result<Result<Lifted, Survey>> {
        self.run(&Plan::default(), true, |mut lifter, arguments, returns| {
            let mut survey = lifter.survey.take().expect("it surveys");
            if survey.is_plain(self.top) {
                return lifter.finish(arguments, returns).map(Ok);
            }
            if let Some((_, Meaning::Tuple(fields))) = returns.first() {
                let typed = |(field, part)| {
                    Some((field, lifter.builder.type_of(lifter.number(part).ok()?)))
                };
                survey.fields = (0..).zip(fields.iter()).filter_map(typed).collect();
            }
            Ok(Err(survey))
        })
    }

    pub(super) fn planned(&self, plan: &Plan) -> Result<Lifted> {
        self.run(plan, false, Lifter::finish)
    }

    fn run<'p, T>(
        &'p self,
        plan: &'p Plan,
        surveys: bool,
        finish: impl Fn(Lifter<'p, N>, Vec<Argument>, Vec<(Edge, Meaning)>) -> Result<T>,
    ) -> Result<T> {
        for most_trips in TRIPS {
            let mut lifter = Lifter {
                read: self.read,
                callees: HashMap::default(),
                calls: Vec::new(),
                top: self.top,
                builder: Builder::new(self.top.environment),
                memory: Memory::new(),
                slots: vec![Slot { size: 0, area: None, is_constant: false }],
                read_only: Vec::new(),
                writes_nothing: false,
                variables: HashMap::default(),
                shared: BTreeMap::new(),
                survey: surveys.then(Survey::default),
                plan,
                is_counterpart: self.is_counterpart,
                most_trips,
                unrolls: false,
                constants: HashMap::default(),
                cuts: 0,
                is_abandoned: false,
                reinterpreted: HashMap::default(),
                noundef: Vec::new(),
                steps: Vec::new(),
                work: 0,
            };
            let (passed, arguments) = lifter.arguments();
            let returns = lifter.body(self.top, passed);
            let unrolls = lifter.unrolls;
            match returns.and_then(|returns| finish(lifter, arguments, returns)) {
                Err(error) if unrolls && error.construct == Invalid::TooLarge.to_string() => {}
                done => return done,
            }
        }
        Err(Invalid::TooLarge.into())
    }
}

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    /// What the function is called with, and the program's arguments: those in buffers, the function's own,
    /// and then those from globals and calls.
    fn arguments(&mut self) -> (Vec<Meaning>, Vec<Argument>) {
        let (top, plan, mut passed, mut arguments) = (self.top, self.plan, Vec::new(), Vec::new());
        for (position, buffer) in top.buffers.iter().enumerate() {
            let start = self.filled(Area::at(Holder::Buffer, position), None, &mut arguments);
            self.slots[start.slot].size = buffer.size;
            self.variables.insert(buffer.name, start);
        }
        for (position, param) in top.params.iter().enumerate() {
            let mut by_value = |builder: &mut Builder, ty, promise| {
                arguments.push((Area::at(Holder::Argument, position).place(0), param.at));
                Meaning::Number(builder.push(Value { ty, def: Def::Param(promise) }))
            };
            passed.push(match param.passing {
                Passing::Value(ty, promise) => {
                    let argument = by_value(&mut self.builder, ty, promise);
                    self.noundef.extend(self.number(&argument).ok().filter(|_| promise.defined));
                    argument
                }
                Passing::Reference(ty) => {
                    let address = self.slot(size_of(ty));
                    self.memory.insert(address, by_value(&mut self.builder, ty, Promise::NONE));
                    Meaning::Pointer(address)
                }
                Passing::Pointer => Meaning::Pointer(self.filled(
                    Area::at(Holder::Pointee, position),
                    param.at,
                    &mut arguments,
                )),
            });
        }
        let areas = plan.inputs.iter().chain(&plan.output).map(|(place, _)| &place.area);
        for area in areas.filter(|area| area.holder >= Holder::Global).unique() {
            self.filled(area.clone(), None, &mut arguments);
            if area.holder != Holder::Global {
                self.start_calls(area);
            }
        }
        (passed, arguments)
    }

    /// Shares the `area`, with an argument in each of its inputs.
    fn filled(
        &mut self,
        area: Area,
        name: Option<usize>,
        arguments: &mut Vec<Argument>,
    ) -> super::Address {
        let (start, plan) = (self.share(area.clone()), self.plan);
        for (place, ty) in plan.inputs_in(&area) {
            let (param, lane) = (self.builder.param(*ty), ty.with_lanes(1));
            arguments.push((place.clone(), name));
            // An array is accessed number by number, and would be taken apart anew each time.
            if ty.lanes > 4
                && lane.width().is_multiple_of(8)
                && matches!(area.holder, Holder::Pointee | Holder::Global)
            {
                for index in 0..ty.lanes {
                    let number = self.builder.inst(Op::ExtractLane(index), lane, &[param]);
                    self.memory.insert(
                        start.plus(u64::from(index) * size_of(lane)),
                        Meaning::Number(number),
                    );
                }
            } else {
                self.memory.insert(start.plus(place.offset), Meaning::Number(param));
            }
        }
        start
    }

    fn result(&mut self, returned: &Meaning, ty: Type) -> Result<ValueId> {
        match &self.plan.output {
            _ if self.top.rounding_change == Some(RoundingChange::Undeclared) => {
                Ok(self.builder.constant(Literal::filled(ty, Lane::Poison)))
            }
            Some((Place { area, offset }, _)) if area.holder != Holder::Result => {
                let start = self
                    .shared
                    .get(area)
                    .ok_or_else(|| Unreadable::outside("a changed signature"))?;
                self.load(start.plus(*offset), ty)
            }
            Some((place, _)) => {
                self.number(returned.field(place.offset as usize).unwrap_or(returned))
            }
            None => self.number(returned),
        }
    }

    fn finish(
        mut self,
        mut arguments: Vec<Argument>,
        returns: Vec<(Edge, Meaning)>,
    ) -> Result<Lifted> {
        let (Plan { output, is_remembered, .. }, top) = (self.plan, self.top);
        let ty = output.as_ref().map(|(_, ty)| *ty).or(top.result).expect("it returns or stores");
        let output = output.as_ref().map(|(place, _)| place.clone());
        let is_returned = output.as_ref().is_none_or(|place| place.area.holder == Holder::Result);
        for (Edge { block, memory }, returned) in returns {
            self.builder.resume(block);
            self.memory = memory;
            // A result that breaks its promise may make the behaviour undefined, whichever result this is.
            if !is_returned {
                self.promised(top.result_promise, returned.clone())?;
            }
            let value = self.result(&returned, ty)?;
            self.builder.terminate(block, Terminator::Return(value));
        }
        if is_returned && top.result.is_some() {
            self.builder.set_result_promise(top.result_promise);
        }
        let (mut program, mut renamed) = self.builder.finish_renaming(ty)?;

        // The member of a buffer that takes the only result is no argument, unless it is also read.
        let overwritten = arguments
            .iter()
            .position(|(place, _)| !is_remembered && Some(place) == output.as_ref());
        let overwritten = overwritten.and_then(|at| program.values().nth(at)).map(|(id, _)| id);
        if let Some(unread) = overwritten.filter(|&id| !program.is_used(id)) {
            let ids = program.values().map(|(id, _)| id).collect_vec();
            let moved =
                |id: ValueId| (id != unread).then(|| ids[id.index() - usize::from(id > unread)]);
            renamed.iter_mut().for_each(|id| *id = id.and_then(moved));
            arguments.remove(unread.index());
            program = program.rewrite(|builder, id, value| match id == unread {
                true => builder.splat(value.ty, 0),
                false => builder.push(value),
            })?;
        }
        let mut steps = self.steps;
        steps
            .iter_mut()
            .for_each(|step| step.value = step.value.and_then(|id| renamed[id.index()]));
        let (inputs, argument_names): (Vec<_>, _) = arguments.into_iter().unzip();
        let interface = output.clone().filter(|_| *is_remembered).map(|output| Interface {
            inputs: inputs.clone(),
            output,
            is_external: self.plan.is_external,
        });
        let is_structured = self.unrolls || *is_remembered || top.rounding_change.is_some();
        Ok(Lifted {
            program: program.with_interface(interface),
            steps,
            noundef: self.noundef.iter().filter_map(|id| renamed[id.index()]).collect(),
            argument_names,
            inputs,
            output,
            is_structured,
        })
    }
}
