//! The entry points of a written module. Each carries the modes of its programs, and calls them on
//! the row of [`Cells`] that its invocation's x names.
//!
//! A kernel is given a pointer to the cells. A shader cannot reinterpret memory, and its OpBitcast
//! need not keep a NaN, so it sees the one buffer at five bindings of set 0, one for each of
//! [`VIEWS`].

use canonball_ir::{Dialect, Environment, Float, Program, Scalar, Type};
use foldhash::HashMap;
use itertools::Itertools;
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op as Opcode, StorageClass,
    Word,
};

use super::{
    assembler::{Assembler, Section},
    binary::string_words,
    modes::{execution_modes, fast_math_bits},
};
use crate::{Cells, KERNEL_NAME};

const WORD: Type = Type::int(32);
const VIEWS: [Scalar; Cells::BINDINGS as usize] = [
    WORD.scalar,
    Scalar::Int(64),
    Scalar::Float(Float::Half),
    Scalar::Float(Float::Single),
    Scalar::Float(Float::Double),
];
const WORKGROUP: [Word; 3] = [Cells::WORKGROUP as Word, 1, 1];

/// `functions` are the ids of the `programs`.
pub(super) fn write_all(assembler: &mut Assembler, programs: &[&Program], functions: &[Word]) {
    let index = if assembler.dialect == Dialect::Kernel { Type::int(64) } else { WORD };
    let invocation = assembler.ty(index.with_lanes(3));
    let invocation = variable(assembler, StorageClass::Input, invocation);
    assembler.decorate(invocation, Decoration::BuiltIn, &[BuiltIn::GlobalInvocationId as Word]);
    let mut writer = EntryWriter {
        assembler,
        cells: Cells::of(programs.iter().copied()),
        index,
        invocation,
        buffers: HashMap::default(),
        interface: Vec::new(),
        pointer: 0,
        row: 0,
    };
    for (number, environment) in
        programs.iter().map(|program| program.environment()).unique().enumerate()
    {
        let entry = writer.start();
        for (position, program) in
            programs.iter().enumerate().filter(|(_, p)| p.environment() == environment)
        {
            writer.call(position, program, functions[position]);
        }
        let stem = if writer.assembler.dialect == Dialect::Kernel { KERNEL_NAME } else { "main" };
        let name = if number == 0 { stem.to_owned() } else { format!("{stem}{number}") };
        writer.finish(entry, &name, environment);
    }
}

fn variable(assembler: &mut Assembler, class: StorageClass, ty: Word) -> Word {
    let (pointer, id) = (assembler.pointer(class, ty), assembler.id());
    assembler.emit(Section::Globals, Opcode::Variable, &[&[pointer, id, class as Word]]);
    id
}

/// What a lane is kept as in its cell.
fn view_of(scalar: Scalar) -> Scalar {
    if VIEWS.contains(&scalar) { scalar } else { WORD.scalar }
}

struct EntryWriter<'w> {
    assembler: &'w mut Assembler,
    cells: Cells,
    index: Type,
    invocation: Word,
    buffers: HashMap<Scalar, Word>,
    /// Of the present entry point: the globals that it uses, a kernel's argument, and the index of
    /// its first cell.
    interface: Vec<Word>,
    pointer: Word,
    row: Word,
}

impl EntryWriter<'_> {
    fn start(&mut self) -> Word {
        let assembler = &mut *self.assembler;
        let (void, index) =
            (assembler.declare(Opcode::TypeVoid, None, &[]), assembler.ty(self.index));
        let param = (assembler.dialect == Dialect::Kernel)
            .then(|| assembler.pointer(StorageClass::CrossWorkgroup, index));
        let ty =
            assembler.declare(Opcode::TypeFunction, None, &[&[void], param.as_slice()].concat());
        let entry = assembler.result(Opcode::Function, void, &[0, ty]);
        self.pointer =
            param.map_or(0, |param| assembler.result(Opcode::FunctionParameter, param, &[]));
        let (label, triple) = (assembler.id(), assembler.ty(self.index.with_lanes(3)));
        assembler.code(Opcode::Label, &[label]);
        let place = assembler.result(Opcode::Load, triple, &[self.invocation]);
        let operands = [
            assembler.result(Opcode::CompositeExtract, index, &[place, 0]),
            assembler.splat(self.index, self.cells.per_row() as u64),
        ];
        (self.row, self.interface) =
            (assembler.result(Opcode::IMul, index, &operands), vec![self.invocation]);
        entry
    }

    fn call(&mut self, position: usize, program: &Program, function: Word) {
        let (mut cells, mut operands) = (self.cells.arguments(position), vec![function]);
        for param in program.params() {
            let lanes = cells
                .by_ref()
                .take(param.ty.lane_count())
                .map(|cell| self.load(cell, param.ty.scalar))
                .collect_vec();
            let ty = self.assembler.ty(param.ty);
            operands.push(if param.ty.is_vector() {
                self.assembler.result(Opcode::CompositeConstruct, ty, &lanes)
            } else {
                lanes[0]
            });
        }
        let ty = program.result_type();
        let [whole, scalar] = [ty, ty.with_lanes(1)].map(|ty| self.assembler.ty(ty));
        let result = self.assembler.result(Opcode::FunctionCall, whole, &operands);
        for (lane, cell) in (0..).zip(self.cells.result(position)) {
            let value = if ty.is_vector() {
                self.assembler.result(Opcode::CompositeExtract, scalar, &[result, lane])
            } else {
                result
            };
            self.store(cell, ty.scalar, value);
        }
    }

    fn load(&mut self, cell: usize, scalar: Scalar) -> Word {
        let (view, address) = (view_of(scalar), self.address(cell, view_of(scalar)));
        let assembler = &mut *self.assembler;
        let [stored, ty] = [view, scalar].map(|scalar| assembler.ty(Type { scalar, lanes: 1 }));
        let loaded = assembler.result(Opcode::Load, stored, &[address]);
        match scalar {
            _ if scalar == view => loaded,
            Scalar::BOOL => {
                let zero = assembler.splat(WORD, 0);
                assembler.result(Opcode::INotEqual, ty, &[loaded, zero])
            }
            _ => assembler.result(Opcode::UConvert, ty, &[loaded]),
        }
    }

    fn store(&mut self, cell: usize, scalar: Scalar, value: Word) {
        let address = self.address(cell, view_of(scalar));
        let (word, assembler) = (self.assembler.ty(WORD), &mut *self.assembler);
        let stored = match scalar {
            _ if scalar == view_of(scalar) => value,
            Scalar::BOOL => {
                let operands = [value, assembler.splat(WORD, 1), assembler.splat(WORD, 0)];
                assembler.result(Opcode::Select, word, &operands)
            }
            _ => assembler.result(Opcode::UConvert, word, &[value]),
        };
        assembler.code(Opcode::Store, &[address, stored]);
    }

    fn address(&mut self, cell: usize, view: Scalar) -> Word {
        let buffer = (self.assembler.dialect == Dialect::Shader).then(|| self.buffer(view));
        let assembler = &mut *self.assembler;
        let (index, ty) = (assembler.ty(self.index), assembler.ty(Type { scalar: view, lanes: 1 }));
        let column = assembler.splat(self.index, cell as u64);
        let cell = assembler.result(Opcode::IAdd, index, &[self.row, column]);
        if let Some(buffer) = buffer {
            let (pointer, zero) =
                (assembler.pointer(StorageClass::StorageBuffer, ty), assembler.splat(WORD, 0));
            return assembler.result(Opcode::AccessChain, pointer, &[buffer, zero, cell, zero]);
        }
        let [plain, typed] =
            [index, ty].map(|ty| assembler.pointer(StorageClass::CrossWorkgroup, ty));
        let address =
            assembler.result(Opcode::InBoundsPtrAccessChain, plain, &[self.pointer, cell]);
        if plain == typed { address } else { assembler.result(Opcode::Bitcast, typed, &[address]) }
    }

    /// An array of structs of 8 bytes, so that GLSL and WGSL can say the same.
    fn buffer(&mut self, view: Scalar) -> Word {
        let assembler = &mut *self.assembler;
        let buffer = *self.buffers.entry(view).or_insert_with(|| {
            if view.width() == 16 {
                assembler.require(Capability::StorageBuffer16BitAccess);
            }
            let fields = [Type { scalar: view, lanes: 1 }, WORD].map(|ty| assembler.ty(ty));
            let [cell, array, block] = [(); 3].map(|()| assembler.id());
            let fields = &fields[..if view.width() == 64 { 1 } else { 2 }];
            assembler.emit(Section::Globals, Opcode::TypeStruct, &[&[cell], fields]);
            assembler.emit(Section::Globals, Opcode::TypeRuntimeArray, &[&[array, cell]]);
            assembler.emit(Section::Globals, Opcode::TypeStruct, &[&[block, array]]);
            for (record, field) in
                [(block, 0), (cell, 0), (cell, 1)].into_iter().take(1 + fields.len())
            {
                assembler.emit(
                    Section::Decorations,
                    Opcode::MemberDecorate,
                    &[&[record, field, Decoration::Offset as Word, 4 * field]],
                );
            }
            let buffer = variable(assembler, StorageClass::StorageBuffer, block);
            let binding = VIEWS.iter().position(|&known| known == view).unwrap_or_default();
            assembler.decorate(array, Decoration::ArrayStride, &[8]);
            assembler.decorate(block, Decoration::Block, &[]);
            assembler.decorate(buffer, Decoration::DescriptorSet, &[0]);
            assembler.decorate(buffer, Decoration::Binding, &[binding as Word]);
            buffer
        });
        self.interface.push(buffer);
        buffer
    }

    fn finish(&mut self, entry: Word, name: &str, environment: Environment) {
        let assembler = &mut *self.assembler;
        assembler.code(Opcode::Return, &[]);
        assembler.code(Opcode::FunctionEnd, &[]);
        let (model, mode, operands) = match assembler.dialect {
            Dialect::Kernel => (ExecutionModel::Kernel, ExecutionMode::ContractionOff, &[][..]),
            _ => (ExecutionModel::GLCompute, ExecutionMode::LocalSize, &WORKGROUP[..]),
        };
        let interface = self.interface.iter().copied().unique().collect_vec();
        assembler.emit(
            Section::EntryPoints,
            Opcode::EntryPoint,
            &[&[model as Word, entry], &string_words(name), &interface],
        );
        assembler.emit(
            Section::ExecutionModes,
            Opcode::ExecutionMode,
            &[&[entry, mode as Word], operands],
        );

        for float in Float::ALL {
            let controls = environment.controls(float);
            for mode in execution_modes(environment.of(float), controls).unwrap_or_default() {
                // Each of these modes has a capability of its own name.
                format!("{mode:?}")
                    .parse()
                    .into_iter()
                    .for_each(|capability| assembler.require(capability));
                assembler.emit(
                    Section::ExecutionModes,
                    Opcode::ExecutionMode,
                    &[&[entry, mode as Word, float.width()]],
                );
            }
            if let Some(flags) = controls.default_flags {
                assembler.require(Capability::FloatControls2);
                let operands = [
                    assembler.ty(Type::float(float)),
                    assembler.splat(WORD, fast_math_bits(flags).into()),
                ];
                let mode = [entry, ExecutionMode::FPFastMathDefault as Word];
                assembler.emit(
                    Section::ExecutionModes,
                    Opcode::ExecutionModeId,
                    &[&mode, &operands],
                );
            }
        }
    }
}
