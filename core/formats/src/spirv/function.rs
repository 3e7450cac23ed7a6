//! Reads a function: its arguments, its blocks, and what it does with memory.

use canonball_ir::{Dialect, Flags, Holder, IntPredicate, Invalid, MAX_VALUES, Op, Promise, Type};
use foldhash::HashMap;
use rspirv::spirv::{BuiltIn, Decoration, Op as Opcode, StorageClass, Word};

use super::{Module, binary::Instruction, modes::Modes, types::Shape};
use crate::{
    Lifted, Unreadable,
    lift::{self, Block, Buffer, Draft, Exit, Expr, Param, Passing, Statement, Wanted},
    unreadable::Result,
};

pub(super) type Value = Expr<Word>;

pub(super) struct Reader<'m> {
    pub(super) module: &'m Module,
    pub(super) modes: Modes,
    /// The type of each result in the function.
    locals: HashMap<Word, Word>,
    buffers: Vec<Buffer<Word>>,
}

impl Module {
    pub(super) fn lift_function(&self, name: &str, wanted: Wanted) -> Result<Vec<Lifted>> {
        let &id =
            self.by_name.get(name).ok_or_else(|| Unreadable::outside("a missing function"))?;
        let (modes, mut top) = (self.modes_of(id)?, self.draft(id)?);
        // A function may use private variables, once it has written to them.
        for name in self.variables_in(&self.reached_by([id])) {
            if let Some(&Shape::Pointer(StorageClass::Private, pointee)) =
                self.types.shape(self.globals[&name])
            {
                top.buffers.push(Buffer {
                    name,
                    size: self.types.size(pointee),
                    members: Vec::new(),
                    fewest: 0,
                });
            }
        }
        let all = lift::lift(&top, wanted, &|callee| read(self, callee, modes))?;
        // Composites are not laid out as they are on a device.
        match all[0].program.interface().is_some_and(|own| own.has(Holder::Pointee))
            && self.dialect == Dialect::Shader
        {
            true => Err(Unreadable::outside("an aggregate argument").at(top.at)),
            false => Ok(all),
        }
    }

    /// With the buffers of the functions that it calls.
    pub(super) fn draft(&self, id: Word) -> Result<Draft<Word>> {
        let modes = self.modes_of(id)?;
        let mut top = read(self, id, modes)?;
        let reached = self.reached_by([id]).into_iter().filter(|&callee| callee != id);
        let users = reached
            .filter(|&callee| !self.variables_in(&[callee].into_iter().collect()).is_empty());
        top.buffers.extend(
            users.filter_map(|callee| read(self, callee, modes).ok()).flat_map(|own| own.buffers),
        );
        // A tool may renumber ids, but not these.
        let places = [Decoration::DescriptorSet, Decoration::Binding, Decoration::Location];
        top.buffers.sort_by_key(|buffer| {
            (places.map(|kind| self.decoration(buffer.name, kind)), buffer.name)
        });
        top.buffers.dedup_by_key(|buffer| buffer.name);
        Ok(top)
    }
}

fn read(module: &Module, id: Word, modes: Modes) -> Result<Draft<Word>> {
    let function = module
        .functions
        .get(&id)
        .ok_or_else(|| Unreadable::outside("a call of an imported function"))?;
    let at = function.instructions.start;
    if function.instructions.len() > 4 * MAX_VALUES {
        return Err(Unreadable::from(Invalid::TooLarge).at(at));
    }
    let instructions = function.instructions.clone().map(|at| module.binary.instruction(at));
    let locals = instructions.clone().map(|instruction| (instruction.id, instruction.ty)).collect();
    let mut reader = Reader { module, modes, locals, buffers: Vec::new() };

    let (mut params, mut blocks) = (Vec::new(), Vec::<Block<Word>>::new());
    for instruction @ Instruction { at, id, .. } in instructions.skip(1) {
        match (instruction.opcode, blocks.last_mut()) {
            (Some(Opcode::FunctionParameter), None) => {
                params.push(Param { name: id, at: Some(at), passing: reader.passing(instruction)? })
            }
            (Some(Opcode::Label), _) => blocks.push(Block::new(id, Some(at))),
            (Some(Opcode::Line | Opcode::NoLine), _) => {}
            (_, Some(block)) => reader.add(instruction, block).map_err(|error| error.at(at))?,
            (_, None) => return Err(Unreadable::malformed("an instruction is in no block").at(at)),
        }
    }
    if let Some(open) = blocks.iter().find(|block| block.exit_at == 0) {
        return Err(Unreadable::malformed("a block has no branch or return")
            .at(open.label_at.unwrap_or(at)));
    }
    let (result, buffers) = (module.types.number(module.binary.instruction(at).ty), reader.buffers);
    let mut ids = reader.locals.into_keys().chain(buffers.iter().map(|buffer| buffer.name));
    if ids.any(|id| module.decoration(id, Decoration::RelaxedPrecision).is_some())
        || module.has_relaxed_members && !buffers.is_empty()
    {
        return Err(Unreadable::outside("the decoration RelaxedPrecision").at(at));
    }
    Ok(Draft { buffers, blocks, ..Draft::new(at, modes.environment, params, result) })
}

impl Reader<'_> {
    fn passing(&self, param: Instruction) -> Result<Passing> {
        let types = &self.module.types;
        match types.shape(param.ty) {
            Some(Shape::Number(ty)) => Ok(Passing::Value(*ty, Promise::NONE)),
            Some(Shape::Pointer(StorageClass::Function, pointee))
                if self.module.dialect == Dialect::Shader =>
            {
                Ok(types.number(*pointee).map_or(Passing::Pointer, Passing::Reference))
            }
            Some(Shape::Pointer(..)) => Ok(Passing::Pointer),
            _ => Err(Unreadable::outside("an argument that is no number").at(param.at)),
        }
    }

    /// The id of a value's type.
    fn type_id(&self, id: Word) -> Word {
        self.locals.get(&id).or(self.module.globals.get(&id)).copied().unwrap_or(0)
    }

    pub(super) fn value(&mut self, id: Word) -> Result<Value> {
        let types = &self.module.types;
        match (types.constants.get(&id), self.locals.get(&id), self.module.globals.get(&id)) {
            (Some(literal), ..) => Ok(Expr::Const(literal.clone())),
            (_, Some(&ty), _) => Ok(Expr::Named(id, types.number(ty))),
            (_, _, Some(&ty)) => self.global(id, ty),
            _ => Err(Unreadable::outside("an operand that is no number")),
        }
    }

    pub(super) fn values(&mut self, ids: &[Word]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// A buffer's members are arguments, and the invocation is the first.
    fn global(&mut self, name: Word, pointer: Word) -> Result<Value> {
        use StorageClass::*;
        let types = &self.module.types;
        let Some(&Shape::Pointer(class, pointee)) = types.shape(pointer) else {
            return Err(Unreadable::outside("a global variable"));
        };
        let (size, members) = (types.size(pointee), types.members(pointee));
        let builtin =
            self.module.annotations(name).find_map(|decoration| match decoration.operands {
                &[_, kind, builtin] if kind == Decoration::BuiltIn as Word => {
                    BuiltIn::from_u32(builtin)
                }
                _ => None,
            });
        match (builtin, class, &members[..]) {
            (
                Some(
                    BuiltIn::GlobalInvocationId
                    | BuiltIn::LocalInvocationId
                    | BuiltIn::LocalInvocationIndex
                    | BuiltIn::WorkgroupId,
                ),
                _,
                &[(_, ty)],
            ) => Ok(Expr::Slot(size, Some(Expr::splat(ty, 0).into()))),
            (None, Private, _) => Ok(Expr::Global(name)),
            (None, StorageBuffer | Uniform | PushConstant | Input | Output, [_, ..]) => {
                if self.buffers.iter().all(|known| known.name != name) {
                    self.buffers.push(Buffer {
                        name,
                        size,
                        members,
                        fewest: types.fewest_members(pointee),
                    });
                }
                Ok(Expr::Global(name))
            }
            _ => Err(Unreadable::outside("a global variable")),
        }
    }

    fn add(&mut self, instruction: Instruction, block: &mut Block<Word>) -> Result<()> {
        let Instruction { at, id, operands, .. } = instruction;
        block.exit = match (instruction.opcode.ok_or_else(|| instruction.outside())?, operands) {
            (Opcode::SelectionMerge | Opcode::LoopMerge | Opcode::Nop | Opcode::Undef, _) => {
                return Ok(());
            }
            (Opcode::Return, _) => Exit::Return(Expr::nothing()),
            (Opcode::ReturnValue, &[value]) => Exit::Return(self.value(value)?),
            (Opcode::Unreachable, _) => Exit::Unreachable,
            (Opcode::Branch, &[target]) => Exit::Jump(target),
            (Opcode::BranchConditional, &[condition, then, otherwise, ..]) => {
                Exit::Branch(vec![(self.value(condition)?, then)], otherwise)
            }
            (Opcode::Switch, &[_, otherwise]) => Exit::Jump(otherwise),
            (Opcode::Switch, [selector, otherwise, cases @ ..]) => {
                let selector = self.value(*selector)?;
                let ty = selector
                    .ty()
                    .filter(|ty| ty.width() <= 32)
                    .ok_or_else(|| instruction.outside())?;
                let case = |&[bits, target]: &[Word; 2]| {
                    (selector.clone().compared(IntPredicate::Eq, ty, bits.into()), target)
                };
                Exit::Branch(cases.as_chunks().0.iter().map(case).collect(), *otherwise)
            }
            _ => {
                let expr = self.expression(instruction)?;
                block.statements.push(Statement { at, name: Some(id).filter(|&id| id != 0), expr });
                return Ok(());
            }
        };
        block.exit_at = at;
        Ok(())
    }

    /// For an instruction that does not end its block. Memory and calls are handled here.
    fn expression(&mut self, instruction: Instruction) -> Result<Value> {
        let types = &self.module.types;
        let is_pointer = types.pointee(instruction.ty).is_some();
        Ok(match (instruction.opcode.ok_or_else(|| instruction.outside())?, instruction.operands) {
            (Opcode::Variable, [_, initial @ ..]) => {
                let size = types.pointee(instruction.ty).map_or(0, |pointee| types.size(pointee));
                let initial = initial.first().map(|&id| self.value(id)).transpose()?;
                Expr::Slot(size, initial.map(Box::new))
            }
            (Opcode::Load, &[pointer, ..]) if is_pointer => {
                Expr::Load(self.value(pointer)?.into(), None)
            }
            (Opcode::Load, &[pointer, ..]) => {
                let ty = types
                    .number(instruction.ty)
                    .ok_or_else(|| Unreadable::outside("an aggregate in memory"))?;
                let loaded = Expr::Load(self.value(pointer)?.into(), Some(ty));
                self.copied(instruction, ty, loaded)?
            }
            (Opcode::Store, &[pointer, value, ..]) => {
                self.value(pointer)?.store(self.value(value)?)
            }
            (Opcode::AccessChain | Opcode::InBoundsAccessChain, [base, indices @ ..]) => {
                self.chain(*base, indices)?
            }
            // Elsewhere it may point into a composite, which is not laid out as it is on a device.
            (Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain, &[base, index])
                if let Some(&Shape::Pointer(StorageClass::CrossWorkgroup, pointee)) =
                    types.shape(instruction.ty)
                    && let Some(ty) = types.number(pointee) =>
            {
                let size = u64::from(ty.width().div_ceil(8).next_power_of_two());
                Expr::Offset(self.value(base)?.into(), self.value(index)?.into(), size)
            }
            (Opcode::ArrayLength, &[block, field])
                if let Some(Shape::Record(fields)) =
                    types.pointee(self.type_id(block)).and_then(|ty| types.shape(ty))
                    && let Some(&Shape::Array(_, length)) =
                        fields.get(field as usize).and_then(|&ty| types.shape(ty)) =>
            {
                Expr::splat(Type::int(32), length)
            }
            (
                Opcode::Bitcast
                | Opcode::CopyObject
                | Opcode::PtrCastToGeneric
                | Opcode::GenericCastToPtr,
                &[pointer],
            ) if is_pointer => {
                // Composites are not laid out as they are on a device, so none may be seen as another type.
                let is_plain =
                    |ty| types.pointee(ty).and_then(|pointee| types.number(pointee)).is_some();
                if !(is_plain(instruction.ty) && is_plain(self.type_id(pointer))) {
                    return Err(Unreadable::outside("a cast of a pointer to an aggregate"));
                }
                self.value(pointer)?
            }
            (Opcode::LifetimeStart | Opcode::LifetimeStop, &[pointer, _]) => {
                Expr::Clear(self.value(pointer)?.into())
            }
            (Opcode::FunctionCall, [callee, arguments @ ..]) => {
                let call = Expr::Call(*callee, self.values(arguments)?);
                match types.number(instruction.ty) {
                    Some(ty) => self.copied(instruction, ty, call)?,
                    None => call,
                }
            }
            _ => self.computation(instruction)?,
        })
    }

    /// Under float_controls2 a load or a call has flags of its own, whatever is around it.
    fn copied(&self, instruction: Instruction, ty: Type, value: Value) -> Result<Value> {
        let default =
            ty.format().and_then(|float| self.modes.environment.controls(float).default_flags);
        let flags = self.flags(instruction)?.when(ty.is_float());
        let is_loose = (flags | default.unwrap_or_default()).intersects(Flags::VALUE);
        Ok(if is_loose { Expr::Apply(Op::Bitcast, flags, ty, vec![value]) } else { value })
    }

    fn chain(&mut self, base: Word, indices: &[Word]) -> Result<Value> {
        let types = &self.module.types;
        let unknown = || Unreadable::outside("a pointer into a type outside the subset");
        let (mut pointer, mut within) =
            (self.value(base)?, types.pointee(self.type_id(base)).unwrap_or(0));
        let is_hosts = matches!(
            types.shape(self.type_id(base)),
            Some(Shape::Pointer(StorageClass::CrossWorkgroup, _))
        );
        for &index in indices {
            let offset = |reader: &mut Self, pointer: Value, size, length| {
                let index = reader.value(index)?;
                let ty = index.ty().filter(|ty| length <= ty.scalar.mask()).ok_or_else(unknown)?;
                let is_inside =
                    Expr::Require(index.clone().compared(IntPredicate::Ult, ty, length).into());
                Result::<_>::Ok(Expr::Offset(pointer.into(), index.into(), size).after(is_inside))
            };
            (pointer, within) = match types.shape(within).ok_or_else(unknown)? {
                Shape::Record(_) | Shape::Array(..) if is_hosts => return Err(unknown()),
                Shape::Record(fields) => {
                    let field = types.bits(index).map(|n| n as usize);
                    let field = field.filter(|&field| field < fields.len()).ok_or_else(unknown)?;
                    (
                        pointer.plus_bytes(fields[..field].iter().map(|&ty| types.size(ty)).sum()),
                        fields[field],
                    )
                }
                Shape::Array(element, length) => {
                    (offset(self, pointer, types.size(*element), *length)?, *element)
                }
                Shape::Number(ty) if ty.scalar.width() >= 8 => {
                    (offset(self, pointer, (ty.scalar.width() / 8).into(), ty.lanes.into())?, 0)
                }
                _ => return Err(unknown()),
            };
        }
        Ok(pointer)
    }
}
