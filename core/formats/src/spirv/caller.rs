//! The function between an entry point and a function of the user's. It takes the program's arguments
//! as values, puts each where the user's function looks for it, and returns the result.

use canonball_ir::{Dialect, Holder, Literal, Type};
use itertools::Itertools;
use rspirv::spirv::{Decoration, Op as Opcode, StorageClass, Word};

use super::{
    Module,
    assembler::Assembler,
    types::{STRIDE, Shape},
    write::start_function,
};
use crate::{
    Lifted, Named,
    lift::{Passing, Wanted},
};

/// A number in memory.
#[derive(Clone)]
struct Place {
    variable: Word,
    class: StorageClass,
    path: Vec<Word>,
    /// The id of its type.
    ty: Word,
}

struct Caller<'a> {
    assembler: &'a mut Assembler,
    module: &'a Module,
}

/// Gives its id. The global variables that it makes join the `variables`.
pub(super) fn write(
    assembler: &mut Assembler,
    module: &Module,
    (callee, program): &Named,
    name: &str,
    variables: &mut Vec<Word>,
) -> Word {
    let id = module.by_name[callee];
    let lifted = module.lift_function(callee, Wanted::Counterpart(program));
    let (draft, lifted) = module.draft(id).ok().zip(lifted.ok()).expect("it was lifted before");
    let (Lifted { inputs, output, .. }, result_type) = (&lifted[0], program.result_type());

    let (function, signature) = start_function(assembler, name, program);
    let given = signature[1..]
        .iter()
        .map(|&ty| (assembler.result(Opcode::FunctionParameter, ty, &[]), ty))
        .collect_vec();
    let label = assembler.id();
    assembler.code(Opcode::Label, &[label]);
    let mut caller = Caller { assembler, module };
    let declared = |at: Option<usize>| module.binary.instruction(at.unwrap_or(draft.at)).ty;
    // Variables come first in a function.
    let pointed_to = (draft.params.iter())
        .map(|param| caller.variable_for(declared(param.at), param.passing, result_type, variables))
        .collect_vec();

    let buffers = draft.buffers.iter().map(|buffer| caller.places(buffer.name)).collect_vec();
    let member = |place: &canonball_ir::Place| {
        (place.area.holder == Holder::Buffer)
            .then(|| &buffers[place.area.position][(place.offset / STRIDE) as usize])
    };
    let mut given = given.into_iter();
    inputs.iter().filter_map(member).for_each(|place| caller.store(place, given.next()));
    // As the reader takes it, this is the first invocation.
    for variable in module.variables_in(&module.reached_by([id])) {
        if module.decoration(variable, Decoration::BuiltIn).is_some() {
            caller.places(variable).iter().for_each(|place| caller.store(place, None));
        }
    }

    let mut operands = vec![id];
    for (param, place) in draft.params.iter().zip(&pointed_to) {
        operands.push(match place {
            None => {
                caller.cast(given.next().expect("each value is an argument"), declared(param.at))
            }
            Some(place) => {
                if let Passing::Reference(_) = param.passing {
                    caller.store(place, given.next());
                }
                caller.pointer_as(place, declared(param.at))
            }
        });
    }
    let returned = caller.assembler.result(Opcode::FunctionCall, declared(None), &operands);
    let result = match (output, pointed_to.first()) {
        (Some(output), _) if let Some(place) = member(output) => {
            caller.load(place, output.offset % STRIDE, result_type)
        }
        (Some(output), Some(Some(place))) if output.area.holder == Holder::Pointee => {
            caller.load(place, 0, result_type)
        }
        _ => (returned, declared(None)),
    };
    let result = caller.cast(result, signature[0]);
    assembler.code(Opcode::ReturnValue, &[result]);
    assembler.code(Opcode::FunctionEnd, &[]);
    function
}

impl Caller<'_> {
    /// Those of a global variable.
    fn places(&self, variable: Word) -> Vec<Place> {
        let types = &self.module.types;
        let paths = types.pointee(self.module.globals[&variable]).map(|ty| types.paths(ty));
        let place = |(path, ty)| Place { variable, class: StorageClass::Private, path, ty };
        paths.into_iter().flatten().map(place).collect()
    }

    /// The first number of a new variable for an argument of the type `pointer`, if that is a pointer's.
    fn variable_for(
        &mut self,
        pointer: Word,
        passing: Passing,
        result: Type,
        globals: &mut Vec<Word>,
    ) -> Option<Place> {
        let &Shape::Pointer(class, pointee) = self.module.types.shape(pointer)? else {
            return None;
        };
        // A kernel may cast its pointer, which then says nothing of the result's size.
        let (class, whole, (path, ty)) = match (self.module.dialect, passing) {
            (Dialect::Kernel, Passing::Pointer) => {
                let ty = self.assembler.ty(result);
                (StorageClass::Function, ty, (Vec::new(), ty))
            }
            _ => {
                let first = self.module.types.paths(pointee).into_iter().next()?;
                (self.module.own_class(class), pointee, first)
            }
        };
        let variable = self.assembler.variable(class, whole);
        globals.extend((class != StorageClass::Function).then_some(variable));
        Some(Place { variable, class, path, ty })
    }

    /// The variable that the `place` is in, as an argument of the type `pointer`.
    fn pointer_as(&mut self, place: &Place, pointer: Word) -> Word {
        if self.module.dialect == Dialect::Shader {
            return place.variable;
        }
        let own = match self.module.types.shape(pointer) {
            Some(Shape::Pointer(StorageClass::Generic, _)) => {
                let ty = self.assembler.pointer(StorageClass::Generic, place.ty);
                (self.assembler.result(Opcode::PtrCastToGeneric, ty, &[place.variable]), ty)
            }
            _ => (place.variable, self.assembler.pointer(place.class, place.ty)),
        };
        self.cast(own, pointer)
    }

    /// The user's integers may be signed, and Canonball's are not.
    fn cast(&mut self, (value, from): (Word, Word), to: Word) -> Word {
        if from == to { value } else { self.assembler.result(Opcode::Bitcast, to, &[value]) }
    }

    fn address(&mut self, Place { variable, class, path, ty }: &Place) -> Word {
        if path.is_empty() {
            return *variable;
        }
        let mut operands = vec![*variable];
        operands
            .extend(path.iter().map(|&index| self.assembler.splat(Type::int(32), index.into())));
        let pointer = self.assembler.pointer(*class, *ty);
        self.assembler.result(Opcode::AccessChain, pointer, &operands)
    }

    /// A value with the id of its type, or else zero.
    fn store(&mut self, place: &Place, value: Option<(Word, Word)>) {
        let zero = |assembler: &mut Assembler| {
            let ty = self.module.types.number(place.ty).expect("a place holds a number");
            (assembler.constant(&Literal::splat(ty, 0)), assembler.ty(ty))
        };
        let value = value.unwrap_or_else(|| zero(self.assembler));
        let operands = [self.address(place), self.cast(value, place.ty)];
        self.assembler.code(Opcode::Store, &operands);
    }

    /// What lies at this offset of the `place`, which is one lane if `wanted` is no vector.
    fn load(&mut self, place: &Place, offset: u64, wanted: Type) -> (Word, Word) {
        let address = self.address(place);
        let whole = (self.assembler.result(Opcode::Load, place.ty, &[address]), place.ty);
        let Some(vector) = self.module.types.number(place.ty).filter(|ty| ty.lanes > wanted.lanes)
        else {
            return whole;
        };
        let [vector, scalar] = [vector, wanted].map(|ty| self.assembler.ty(ty));
        let operands = [self.cast(whole, vector), offset as Word * 8 / wanted.width()];
        (self.assembler.result(Opcode::CompositeExtract, scalar, &operands), scalar)
    }
}
