//! The module-level part: types, constants, decorations, entry points and their modes.

use canonball_ir::{
    Denormals, Environment, Flags, Float, Lane, Literal, MAX_LANES, Program, Scalar, Type,
};
use foldhash::{HashMap, HashSet};
use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{Decoration, ExecutionMode, ExecutionModel, FPFastMathMode, Op, Word},
};

use super::function;
use crate::Unreadable;

/// What an entry point's execution modes say.
#[derive(Clone, Copy)]
pub(super) struct Modes {
    pub(super) environment: Environment,
    pub(super) contraction: bool,
}

#[derive(Default)]
pub(crate) struct Module {
    pub(super) types: HashMap<Word, Type>,
    pub(super) constants: HashMap<Word, Literal>,
    pub(super) opencl_sets: HashSet<Word>,
    functions: HashMap<Word, dr::Function>,
    kernels: HashMap<String, Word>,
    /// The execution modes and decorations of each id.
    annotations: HashMap<Word, Vec<Instruction>>,
}

impl Module {
    pub(crate) fn index(bytes: &[u8]) -> Result<Self, Unreadable> {
        let parsed = super::parse(bytes).ok_or_else(|| Unreadable::new("a malformed module"))?;
        let mut module = Self::default();
        for import in &parsed.ext_inst_imports {
            if matches!(&import.operands[..], [Operand::LiteralString(set)] if set == "OpenCL.std")
            {
                module.opencl_sets.extend(import.result_id);
            }
        }
        for entry in &parsed.entry_points {
            if let [
                Operand::ExecutionModel(ExecutionModel::Kernel),
                Operand::IdRef(function),
                Operand::LiteralString(name),
                ..,
            ] = &entry.operands[..]
            {
                module.kernels.insert(name.clone(), *function);
            }
        }
        for annotation in parsed.execution_modes.into_iter().chain(parsed.annotations) {
            if let Some(&Operand::IdRef(target)) = annotation.operands.first() {
                module.annotations.entry(target).or_default().push(annotation);
            }
        }
        for global in &parsed.types_global_values {
            module.types.extend(global.result_id.zip(module.declared_type(global)));
            module.constants.extend(global.result_id.zip(module.declared_constant(global)));
        }
        let functions = parsed.functions.into_iter();
        module.functions = functions.filter_map(|body| Some((body.def_id()?, body))).collect();
        Ok(module)
    }

    pub(crate) fn function(&self, name: &str) -> Result<Program, Unreadable> {
        let missing = || Unreadable::new("a missing kernel");
        let id = *self.kernels.get(name).ok_or_else(missing)?;
        let entry = self.functions.get(&id).ok_or_else(missing)?;
        let body = forwarded_to(entry).and_then(|id| self.functions.get(&id)).unwrap_or(entry);
        function::read(self, body, self.modes(id)?)?.lift()
    }

    fn annotations(&self, id: Word) -> impl Iterator<Item = &[Operand]> {
        self.annotations.get(&id).into_iter().flatten().map(|annotation| &annotation.operands[1..])
    }

    fn modes(&self, entry: Word) -> Result<Modes, Unreadable> {
        let mut modes =
            Modes { environment: Environment::uniform(Denormals::DYNAMIC), contraction: true };
        for annotation in self.annotations(entry) {
            let [Operand::ExecutionMode(mode), operands @ ..] = annotation else { continue };
            let float = match operands {
                [Operand::LiteralBit32(width)] => Float::with_width(*width),
                _ => None,
            };
            match (mode, float) {
                (ExecutionMode::ContractionOff, _) => modes.contraction = false,
                (ExecutionMode::DenormPreserve, Some(float)) => {
                    modes.environment = modes.environment.with(float, Denormals::IEEE);
                }
                (ExecutionMode::DenormFlushToZero, Some(float)) => {
                    modes.environment = modes.environment.with(float, Denormals::PRESERVE_SIGN);
                }
                _ => return Err(Unreadable::new(format!("the execution mode {mode:?}"))),
            }
        }
        Ok(modes)
    }

    /// The flags that the decorations of a result stand for.
    pub(super) fn flags(&self, id: Word) -> Result<Flags, Unreadable> {
        let mut flags = Flags::empty();
        for annotation in self.annotations(id) {
            flags |= match annotation {
                [_, Operand::FPFastMathMode(mode)] => fast_math(*mode),
                [Operand::Decoration(Decoration::NoSignedWrap)] => Flags::NSW,
                [Operand::Decoration(Decoration::NoUnsignedWrap)] => Flags::NUW,
                [Operand::Decoration(other), ..] => {
                    return Err(Unreadable::new(format!("the decoration {other:?}")));
                }
                _ => return Err(Unreadable::new("a decoration group")),
            };
        }
        Ok(flags)
    }

    fn declared_type(&self, declaration: &Instruction) -> Option<Type> {
        match (declaration.class.opcode, &declaration.operands[..]) {
            (Op::TypeBool, []) => Some(Type::BOOL),
            (Op::TypeInt, [Operand::LiteralBit32(width @ 2..=64), _]) => {
                Some(Type::int(*width as u8))
            }
            (Op::TypeFloat, [Operand::LiteralBit32(width)]) => {
                Float::with_width(*width).map(Type::float)
            }
            (Op::TypeVector, [Operand::IdRef(lane), Operand::LiteralBit32(lanes)])
                if (2..=MAX_LANES).contains(&(*lanes as usize)) =>
            {
                Some(self.types.get(lane)?.with_lanes(*lanes as u8))
            }
            _ => None,
        }
    }

    pub(super) fn declared_constant(&self, declaration: &Instruction) -> Option<Literal> {
        let ty = *self.types.get(&declaration.result_type?)?;
        let bits = match (declaration.class.opcode, &declaration.operands[..]) {
            (Op::ConstantNull | Op::ConstantFalse, []) => 0,
            (Op::ConstantTrue, []) if ty.scalar == Scalar::BOOL => 1,
            (Op::Constant, [Operand::LiteralBit32(bits)]) => u64::from(*bits),
            (Op::Constant, [Operand::LiteralBit64(bits)]) => *bits,
            (Op::Undef, []) => return Some(Literal::filled(ty, Lane::Undef)),
            (Op::ConstantComposite, parts) => {
                let lane = |part: &Operand| Some(self.constants.get(&part.id_ref_any()?)?.lanes[0]);
                let lanes = parts.iter().map(lane).collect::<Option<_>>()?;
                return Some(Literal { ty, lanes }).filter(|_| parts.len() == ty.lane_count());
            }
            _ => return None,
        };
        Some(Literal::splat(ty, bits & ty.scalar.mask()))
    }
}

fn fast_math(mode: FPFastMathMode) -> Flags {
    let pairs = [
        (FPFastMathMode::NOT_NAN, Flags::NNAN),
        (FPFastMathMode::NOT_INF, Flags::NINF),
        (FPFastMathMode::NSZ, Flags::NSZ),
        (FPFastMathMode::ALLOW_RECIP, Flags::ARCP),
        (FPFastMathMode::ALLOW_CONTRACT, Flags::CONTRACT),
        (FPFastMathMode::ALLOW_REASSOC | FPFastMathMode::ALLOW_TRANSFORM, Flags::REASSOC),
        (FPFastMathMode::FAST, Flags::FAST_MATH),
    ];
    pairs.into_iter().filter(|(bits, _)| mode.intersects(*bits)).map(|(_, flags)| flags).collect()
}

/// The translator makes an entry point that only passes its arguments on to the real function.
fn forwarded_to(entry: &dr::Function) -> Option<Word> {
    let [block] = &entry.blocks[..] else { return None };
    let [call, _] = &block.instructions[..] else { return None };
    let (callee, args) = call.operands.split_first()?;
    let params = entry.parameters.iter().map(|param| param.result_id);
    (call.class.opcode == Op::FunctionCall && args.iter().map(Operand::id_ref_any).eq(params))
        .then(|| callee.id_ref_any())?
}
