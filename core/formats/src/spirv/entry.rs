//! The entry points of a written module. Each carries the modes of its programs, and serves the row of
//! [`Cells`] that its invocation's x names. A kernel is given a pointer to the cells, and a shader has
//! a buffer for each view of them.

use std::collections::BTreeMap;

use canonball_ir::{Dialect, Environment, Float, Program, Scalar, Type};
use foldhash::HashMap;
use itertools::Itertools;
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op as Opcode, SelectionControl,
    StorageClass, Word,
};

use super::{
    assembler::{Assembler, Section, width_of},
    binary::{Binary, string_words},
    modes::{execution_modes, fast_math_bits},
};
use crate::{Cells, entry_point};

const WORD: Type = Type::int(32);
const WORKGROUP: [Word; 3] = [Cells::WORKGROUP as Word, 1, 1];

/// What the functions need of an entry point, besides the modes of their programs.
#[derive(Default)]
pub(super) struct Needs {
    /// The global variables that they use.
    pub(super) variables: Vec<Word>,
    /// For a kernel, that it lacks ContractionOff.
    pub(super) contraction: bool,
}

/// `functions` are the ids of the `programs`.
pub(super) fn write_all(
    assembler: &mut Assembler,
    programs: &[&Program],
    functions: &[Word],
    needs: &Needs,
) {
    let index = if assembler.dialect == Dialect::Kernel { Type::int(64) } else { WORD };
    let invocation = assembler.ty(index.with_lanes(3));
    let invocation = assembler.variable(StorageClass::Input, invocation);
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
    let callee = |(position, (&program, &function))| Callee { position, program, function };
    let callees = programs.iter().zip(functions).enumerate().map(callee);
    let environments = programs.iter().map(|program| program.environment()).unique();
    for (number, environment) in environments.enumerate() {
        let entry = writer.start();
        let own = callees.clone().filter(|callee| callee.program.environment() == environment);
        writer.body(&own.collect_vec());
        let stem = entry_point(writer.assembler.dialect);
        let name = if number == 0 { stem.to_owned() } else { format!("{stem}{number}") };
        writer.finish(entry, &name, environment, needs);
    }
}

/// The shader, with each workgroup serving one row in place of each invocation. A compiler then knows that
/// all the invocations of a wave have the same inputs.
pub fn with_uniform_inputs(shader: &[u8]) -> Vec<u8> {
    let Ok(Binary { mut words, starts }) = Binary::parse(shader) else { return shader.to_vec() };
    let wanted = [
        4 << 16 | Opcode::Decorate as Word,
        Decoration::BuiltIn as Word,
        BuiltIn::GlobalInvocationId as Word,
    ];
    for start in starts {
        if let [first, _, kind, built_in, ..] = &mut words[start..]
            && [*first, *kind, *built_in] == wanted
        {
            *built_in = BuiltIn::WorkgroupId as Word;
        }
    }
    words.into_iter().flat_map(Word::to_le_bytes).collect()
}

/// A cell of the row, and the view that it is seen in.
type Place = (usize, usize);

struct Callee<'p> {
    position: usize,
    program: &'p Program,
    function: Word,
}

impl Callee<'_> {
    fn arguments(&self, cells: Cells) -> impl Iterator<Item = Place> {
        let lanes = |ty: Type| std::iter::repeat_n(Cells::view(ty.scalar), ty.lane_count());
        cells.arguments().zip(self.program.param_types().flat_map(lanes))
    }

    fn result(&self, cells: Cells) -> impl Iterator<Item = Place> {
        let ty = self.program.result_type();
        cells.result().zip(std::iter::repeat_n(Cells::view(ty.scalar), ty.lane_count()))
    }
}

const fn type_of_view(view: usize) -> Type {
    Type { scalar: Cells::VIEWS[view], lanes: 1 }
}

struct EntryWriter<'w> {
    assembler: &'w mut Assembler,
    cells: Cells,
    index: Type,
    invocation: Word,
    buffers: HashMap<usize, Word>,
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
        let label = assembler.id();
        assembler.code(Opcode::Label, &[label]);
        entry
    }

    fn find_row(&mut self) {
        let assembler = &mut *self.assembler;
        let [index, triple] = [self.index, self.index.with_lanes(3)].map(|ty| assembler.ty(ty));
        let place = assembler.result(Opcode::Load, triple, &[self.invocation]);
        let operands = [
            assembler.result(Opcode::CompositeExtract, index, &[place, 0]),
            assembler.splat(self.index, self.cells.per_row() as u64),
        ];
        (self.row, self.interface) =
            (assembler.result(Opcode::IMul, index, &operands), vec![self.invocation]);
    }

    fn body(&mut self, callees: &[Callee]) {
        let cells = self.cells;
        // A program that is alone needs no choosing, and its reproducer is the plainer for that.
        let shared =
            callees.iter().filter(|_| callees.len() > 1).flat_map(|callee| callee.result(cells));
        let mut declare = |(cell, view): Place| {
            let ty = self.assembler.ty(type_of_view(view));
            ((cell, view), self.assembler.variable(StorageClass::Function, ty))
        };
        let variables: BTreeMap<Place, Word> = shared.unique().map(&mut declare).collect();
        self.find_row();
        let arguments = callees.iter().flat_map(|callee| callee.arguments(cells)).unique();
        let arguments: BTreeMap<Place, Word> =
            arguments.map(|place| (place, self.load(place))).collect();
        if let [callee] = callees {
            let lanes = self.call(callee, &arguments);
            return callee
                .result(cells)
                .zip(lanes)
                .for_each(|(place, lane)| self.store(place, lane));
        }

        // What no program writes goes back as it was.
        for (&place, &variable) in &variables {
            let filling = self.load(place);
            self.assembler.code(Opcode::Store, &[variable, filling]);
        }
        let selector = self.load((0, Cells::view(WORD.scalar)));
        for callee in callees {
            self.if_equal(
                selector,
                Cells::selector(callee.position, callee.program.result_type().scalar),
                |writer| {
                    for (place, lane) in callee.result(cells).zip(writer.call(callee, &arguments)) {
                        writer.assembler.code(Opcode::Store, &[variables[&place], lane]);
                    }
                },
            );
        }
        let (word, mask) = (self.assembler.ty(WORD), self.assembler.splat(WORD, Cells::VIEW_MASK));
        let chosen_view = self.assembler.result(Opcode::BitwiseAnd, word, &[selector, mask]);
        for view in variables.keys().map(|&(_, view)| view).unique() {
            self.if_equal(chosen_view, view as u64, |writer| {
                for (&place, &variable) in variables.iter().filter(|((_, own), _)| *own == view) {
                    let ty = writer.assembler.ty(type_of_view(view));
                    let lane = writer.assembler.result(Opcode::Load, ty, &[variable]);
                    writer.store(place, lane);
                }
            });
        }
    }

    fn if_equal(&mut self, word: Word, bits: u64, then: impl FnOnce(&mut Self)) {
        let assembler = &mut *self.assembler;
        let (bool, constant, [taken, merge]) = (
            assembler.ty(Type::BOOL),
            assembler.splat(WORD, bits),
            [(); 2].map(|()| assembler.id()),
        );
        let condition = assembler.result(Opcode::IEqual, bool, &[word, constant]);
        if assembler.dialect == Dialect::Shader {
            assembler.code(Opcode::SelectionMerge, &[merge, SelectionControl::DONT_FLATTEN.bits()]);
        }
        assembler.code(Opcode::BranchConditional, &[condition, taken, merge]);
        assembler.code(Opcode::Label, &[taken]);
        then(self);
        self.assembler.code(Opcode::Branch, &[merge]);
        self.assembler.code(Opcode::Label, &[merge]);
    }

    /// Returns the lanes of the result, in their view.
    fn call(&mut self, callee: &Callee, arguments: &BTreeMap<Place, Word>) -> Vec<Word> {
        let (mut places, mut operands) = (callee.arguments(self.cells), vec![callee.function]);
        for ty in callee.program.param_types() {
            let lanes = places
                .by_ref()
                .take(ty.lane_count())
                .map(|place| self.out_of_view(arguments[&place], ty.scalar))
                .collect_vec();
            let whole = self.assembler.ty(ty);
            operands.push(if ty.is_vector() {
                self.assembler.result(Opcode::CompositeConstruct, whole, &lanes)
            } else {
                lanes[0]
            });
        }
        let ty = callee.program.result_type();
        let [whole, scalar] = [ty, ty.with_lanes(1)].map(|ty| self.assembler.ty(ty));
        let result = self.assembler.result(Opcode::FunctionCall, whole, &operands);
        let lane = |lane: u8| {
            let value = if ty.is_vector() {
                self.assembler.result(Opcode::CompositeExtract, scalar, &[result, lane.into()])
            } else {
                result
            };
            self.in_view(value, ty.scalar)
        };
        (0..ty.lanes).map(lane).collect()
    }

    fn out_of_view(&mut self, value: Word, scalar: Scalar) -> Word {
        let (ty, zero) =
            (self.assembler.ty(Type { scalar, lanes: 1 }), self.assembler.splat(WORD, 0));
        match scalar {
            _ if Cells::VIEWS.contains(&scalar) => value,
            Scalar::BOOL => self.assembler.result(Opcode::INotEqual, ty, &[value, zero]),
            _ => self.assembler.result(Opcode::UConvert, ty, &[value]),
        }
    }

    fn in_view(&mut self, value: Word, scalar: Scalar) -> Word {
        let (word, assembler) = (self.assembler.ty(WORD), &mut *self.assembler);
        match scalar {
            _ if Cells::VIEWS.contains(&scalar) => value,
            Scalar::BOOL => {
                let operands = [value, assembler.splat(WORD, 1), assembler.splat(WORD, 0)];
                assembler.result(Opcode::Select, word, &operands)
            }
            _ => assembler.result(Opcode::UConvert, word, &[value]),
        }
    }

    fn load(&mut self, place: Place) -> Word {
        let (address, ty) = (self.address(place), self.assembler.ty(type_of_view(place.1)));
        self.assembler.result(Opcode::Load, ty, &[address])
    }

    fn store(&mut self, place: Place, value: Word) {
        let address = self.address(place);
        self.assembler.code(Opcode::Store, &[address, value]);
    }

    fn address(&mut self, (cell, view): Place) -> Word {
        let buffer = (self.assembler.dialect == Dialect::Shader).then(|| self.buffer(view));
        let assembler = &mut *self.assembler;
        let (index, ty) = (assembler.ty(self.index), assembler.ty(type_of_view(view)));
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
    fn buffer(&mut self, binding: usize) -> Word {
        let (assembler, view) = (&mut *self.assembler, Cells::VIEWS[binding]);
        let buffer = *self.buffers.entry(binding).or_insert_with(|| {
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
            let buffer = assembler.variable(StorageClass::StorageBuffer, block);
            assembler.decorate(array, Decoration::ArrayStride, &[8]);
            assembler.decorate(block, Decoration::Block, &[]);
            assembler.decorate(buffer, Decoration::DescriptorSet, &[0]);
            assembler.decorate(buffer, Decoration::Binding, &[binding as Word]);
            buffer
        });
        self.interface.push(buffer);
        buffer
    }

    fn finish(&mut self, entry: Word, name: &str, environment: Environment, needs: &Needs) {
        let assembler = &mut *self.assembler;
        assembler.code(Opcode::Return, &[]);
        assembler.code(Opcode::FunctionEnd, &[]);
        let (model, mode, operands) = match assembler.dialect {
            Dialect::Kernel => (ExecutionModel::Kernel, ExecutionMode::ContractionOff, &[][..]),
            _ => (ExecutionModel::GLCompute, ExecutionMode::LocalSize, &WORKGROUP[..]),
        };
        let interface =
            self.interface.iter().chain(&needs.variables).copied().unique().collect_vec();
        assembler.emit(
            Section::EntryPoints,
            Opcode::EntryPoint,
            &[&[model as Word, entry], &string_words(name), &interface],
        );
        if !needs.contraction {
            let operands = [&[entry, mode as Word], operands];
            assembler.emit(Section::ExecutionModes, Opcode::ExecutionMode, &operands);
        }

        for float in Float::IEEE {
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
                    &[&[entry, mode as Word, width_of(float)]],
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
