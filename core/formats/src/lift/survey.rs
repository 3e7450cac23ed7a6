//! Which memory and calls a function shares with its caller, and so what its programs take and give.

use std::collections::{BTreeMap, BTreeSet};

use canonball_ir::{Area, Holder, MAX_LANES, Place, Program, Type};
use itertools::Itertools;

use super::{Draft, Passing};
use crate::{Unreadable, unreadable::Result};

/// Of one function.
const MAX_RESULTS: usize = 64;

/// What one program of a function takes besides the arguments that are values, and what it gives.
#[derive(Clone, Default)]
pub(super) struct Plan {
    pub(super) inputs: Vec<(Place, Type)>,
    /// `None` for the number that the function returns.
    pub(super) output: Option<(Place, Type)>,
    /// Whether the program must remember all this. If not, the function returns its only result, or stores
    /// it through its first argument or in a shader's buffer.
    pub(super) is_remembered: bool,
    pub(super) is_external: bool,
}

#[derive(Default)]
struct Use {
    /// The first float that is accessed, or else the first integer.
    element: Option<Type>,
    end: u64,
    /// Of the whole variable.
    size: u64,
    is_read: bool,
    is_indexed: bool,
    written: BTreeSet<(u64, Type)>,
}

#[derive(Default)]
pub(super) struct Survey {
    uses: BTreeMap<Area, Use>,
    /// Whether no caller could run it as it is read, for another reason than its uses.
    pub(super) needs_the_model: bool,
    /// The type of each number in a struct that the function returns.
    pub(super) fields: Vec<(u64, Type)>,
}

pub(super) const fn size_of(ty: Type) -> u64 {
    ty.width().div_ceil(8) as u64
}

impl Plan {
    /// For what a tool made of `source`, if that remembers its interface.
    pub(super) fn remembered_by(source: &Program) -> Option<Self> {
        let interface = source.interface()?;
        let inputs = interface.inputs.iter().cloned().zip(source.param_types());
        Some(Self {
            inputs: inputs.filter(|(place, _)| place.area.holder != Holder::Argument).collect(),
            output: Some((interface.output.clone(), source.result_type())),
            is_remembered: true,
            is_external: interface.is_external,
        })
    }

    /// Arguments and buffers are known by their positions, which shift if a tool drops one.
    pub(super) fn fitting<N>(&self, draft: &Draft<N>) -> Result<&Self> {
        let in_buffers =
            self.inputs.iter().filter(|(place, _)| place.area.holder == Holder::Buffer);
        let is_member = |(place, ty): &(Place, Type)| {
            draft
                .buffers
                .get(place.area.position)
                .is_some_and(|own| own.members.contains(&(place.offset, *ty)))
        };
        let is_pointer = |(place, _): &(Place, Type)| {
            let passing = draft.params.get(place.area.position).map(|param| param.passing);
            place.area.holder != Holder::Pointee || matches!(passing, Some(Passing::Pointer))
        };
        let count = in_buffers.clone().map(|(place, _)| place.area.position).dedup().count();
        let fits = in_buffers.clone().all(is_member)
            && count == draft.buffers.iter().filter(|own| !own.members.is_empty()).count()
            && self.inputs.iter().chain(&self.output).all(is_pointer);
        fits.then_some(self).ok_or_else(|| Unreadable::outside("a changed signature"))
    }

    pub(super) fn inputs_in(&self, area: &Area) -> impl Iterator<Item = &(Place, Type)> {
        self.inputs.iter().filter(move |(place, _)| place.area == *area)
    }

    pub(super) fn size_of(&self, area: &Area) -> u64 {
        let own = self.inputs.iter().chain(&self.output).filter(|(place, _)| place.area == *area);
        match area.holder {
            Holder::Pointee | Holder::Global => {
                own.map(|(place, ty)| place.offset.saturating_add(size_of(*ty))).max().unwrap_or(0)
            }
            _ => u64::MAX,
        }
    }
}

impl Survey {
    pub(super) fn access(
        &mut self,
        (area, size): (&Area, u64),
        offset: u64,
        ty: Type,
        [is_read, writes, is_indexed]: [bool; 3],
    ) {
        let known = self.uses.entry(area.clone()).or_default();
        known.element = known.element.filter(|own| own.is_float() || !ty.is_float()).or(Some(ty));
        known.end = known.end.max(offset.saturating_add(size_of(ty)));
        known.size = size;
        known.is_read |= is_read;
        known.is_indexed |= is_indexed;
        known.written.extend(writes.then_some((offset, ty)));
    }

    /// No path has more calls than were lifted.
    pub(super) fn call(&mut self, area: Area, ty: Type, is_pure: bool) {
        let known = self.uses.entry(area).or_default();
        known.element = Some(ty);
        known.end = if is_pure { known.end.max(1) } else { known.end + 1 };
    }

    /// Whether the function only takes numbers and returns one.
    pub(super) fn is_plain<N>(&self, draft: &Draft<N>) -> bool {
        self.uses.is_empty()
            && !self.needs_the_model
            && draft.result.is_some()
            && draft.buffers.is_empty()
            && !draft.takes_pointers()
    }

    /// One for each result, and if they are asked for, for what must stay as it is.
    pub(super) fn plans<N>(&self, draft: &Draft<N>, with_effects: bool) -> Result<Vec<Plan>> {
        let (mut inputs, mut outputs, mut is_long) = (Vec::new(), Vec::new(), false);
        let mut effects = Vec::new();
        let returned =
            draft.result.map(|ty| (0, ty)).into_iter().chain(self.fields.iter().copied());
        outputs.extend(returned.map(|(field, ty)| (Area::at(Holder::Result, 0).place(field), ty)));
        for (position, buffer) in draft.buffers.iter().enumerate() {
            let (area, unused) = (Area::at(Holder::Buffer, position), Use::default());
            let Use { end, is_indexed, written, .. } = self.uses.get(&area).unwrap_or(&unused);
            let goes_past = buffer
                .members
                .get(buffer.fewest)
                .is_some_and(|(next, _)| *is_indexed || end > next);
            let members =
                &buffer.members[..if goes_past { buffer.members.len() } else { buffer.fewest }];
            let is_written = |&&(start, ty): &&(u64, Type)| {
                written
                    .iter()
                    .any(|(offset, _)| *is_indexed || (start..start + size_of(ty)).contains(offset))
            };
            let placed = |&(offset, ty): &(u64, Type)| (area.clone().place(offset), ty);
            inputs.extend(members.iter().map(placed));
            outputs.extend(
                members.iter().filter(is_written).map(placed).filter(|_| draft.result.is_none()),
            );
            is_long |= goes_past || *is_indexed && !written.is_empty();
        }
        for (area, known) in self.uses.iter().filter(|(area, _)| area.holder != Holder::Buffer) {
            let element = known.element.expect("a use has a type");
            let calls = (0..known.end.min(MAX_LANES as u64))
                .map(|call| (area.clone().place(call * Area::CALL_BYTES), element));
            match area.holder {
                Holder::CallResults => inputs.extend(calls),
                Holder::CallArguments => outputs.extend(calls),
                Holder::Calls => effects.push((area.clone().place(0), element)),
                _ => {
                    let whole = (area.clone().place(0), known.contents(element)?);
                    let is_dead = area.holder == Holder::Pointee
                        && draft.memory.dead_on_return.contains(&area.position);
                    let list = if known.written.is_empty() { &mut effects } else { &mut outputs };
                    list.extend((!is_dead).then(|| whole.clone()));
                    inputs.push(whole);
                }
            }
        }

        if let Some(plan) = self
            .plainest_plan(draft, &inputs)
            .filter(|_| outputs.len() == 1 && !is_long && !self.needs_the_model)
        {
            return Ok(vec![plan]);
        }
        // Without a result, there is no arithmetic to judge.
        if with_effects && !outputs.is_empty() {
            outputs.extend(effects.into_iter().take(MAX_RESULTS));
        }
        match outputs.len() {
            0 => Err(Unreadable::outside("a function without a number as its result")),
            1..=MAX_RESULTS => {
                let plan = |output| Plan {
                    inputs: inputs.clone(),
                    output: Some(output),
                    is_remembered: true,
                    is_external: self.needs_the_model
                        || self.uses.keys().any(|area| area.holder >= Holder::Global),
                };
                Ok(outputs.into_iter().map(plan).collect())
            }
            _ => {
                Err(Unreadable::outside(format!("a function with more than {MAX_RESULTS} results")))
            }
        }
    }

    /// For a function with one result, if it need not be remembered.
    fn plainest_plan<N>(&self, draft: &Draft<N>, inputs: &[(Place, Type)]) -> Option<Plan> {
        let has_members = |area: &Area| {
            area.holder != Holder::Buffer || !draft.buffers[area.position].members.is_empty()
        };
        let stores = self.uses.iter().filter(|(area, _)| has_members(area));
        let stores = stores.flat_map(|(area, known)| {
            known.written.iter().map(move |&(at, ty)| (area.clone().place(at), ty))
        });
        let output = if draft.result.is_some() { None } else { Some(stores.exactly_one().ok()?) };
        let first_argument = Area::at(Holder::Pointee, 0);
        if draft.stores_through_its_first_argument()
            && let Ok((area, known)) = self.uses.iter().exactly_one()
        {
            let is_result = *area == first_argument
                && !known.is_read
                && !known.is_indexed
                && output.as_ref()?.0.offset == 0;
            return is_result.then(|| Plan { output, ..Plan::default() });
        }
        let has_only_buffers =
            !draft.takes_pointers() && self.uses.keys().all(|area| area.holder == Holder::Buffer);
        has_only_buffers.then(|| Plan { inputs: inputs.into(), output, ..Plan::default() })
    }
}

impl Use {
    /// What a pointer's memory is taken to hold: as many numbers as are accessed, up to a vector's lanes.
    fn contents(&self, element: Type) -> Result<Type> {
        if !self.is_indexed && self.end == size_of(element) {
            return Ok(element);
        }
        let lane = element.with_lanes(1);
        if !lane.width().is_multiple_of(8) {
            return Err(Unreadable::outside("an array of values of odd size"));
        }
        let lanes = if self.is_indexed {
            self.size / size_of(lane)
        } else {
            self.end.div_ceil(size_of(lane))
        };
        Ok(lane.with_lanes(lanes.clamp(1, MAX_LANES as u64) as u8))
    }
}

impl<N> Draft<N> {
    fn takes_pointers(&self) -> bool {
        self.params.iter().any(|param| matches!(param.passing, Passing::Pointer))
    }

    /// As a kernel that Canonball writes does.
    pub(super) fn stores_through_its_first_argument(&self) -> bool {
        let pointers =
            self.params.iter().positions(|param| matches!(param.passing, Passing::Pointer));
        self.result.is_none() && pointers.eq([0])
    }
}
