//! Types and constants, and where the parts of a composite lie in memory.

use canonball_ir::{Float, Lane, Literal, MAX_LANES, Scalar, Type};
use foldhash::HashMap;
use rspirv::spirv::{Op as Opcode, StorageClass, Word};

use super::binary::Instruction;

/// Of the numbers in one variable.
const MAX_MEMBERS: u64 = 256;
/// The room that each number gets. The reader lays memory out itself, since no instruction that it
/// takes can tell.
pub(super) const STRIDE: u64 = 8 * MAX_LANES as u64;

#[derive(Clone)]
pub(super) enum Shape {
    Void,
    Number(Type),
    Pointer(StorageClass, Word),
    Record(Vec<Word>),
    /// One that is long, or whose length is decided at run time, has only its first elements.
    Array(Word, u64),
}

#[derive(Default)]
pub(super) struct Types {
    /// Each with the numbers that it holds.
    shapes: HashMap<Word, (Shape, Vec<Type>)>,
    pub(super) constants: HashMap<Word, Literal>,
    /// For a type that ends in an array of unknown length: its numbers after that array's first element.
    spare: HashMap<Word, usize>,
}

impl Types {
    /// Notes the instruction if it declares a type or a constant in the subset.
    pub(super) fn declare(&mut self, declaration: Instruction) {
        if let Some(shape) = self.declared_shape(declaration)
            && let Some(members) = self.members_of(&shape)
        {
            let spare = match &shape {
                &Shape::Array(_, count) if declaration.opcode == Some(Opcode::TypeRuntimeArray) => {
                    Some(members.len() - members.len() / count as usize)
                }
                Shape::Record(fields) => {
                    fields.last().and_then(|last| self.spare.get(last)).copied()
                }
                _ => None,
            };
            self.spare.extend(spare.map(|spare| (declaration.id, spare)));
            self.shapes.entry(declaration.id).or_insert((shape, members));
        }
        if let Some(literal) = self.declared_constant(declaration) {
            self.constants.insert(declaration.id, literal);
        }
    }

    pub(super) fn shape(&self, id: Word) -> Option<&Shape> {
        self.shapes.get(&id).map(|known| &known.0)
    }

    pub(super) fn number(&self, id: Word) -> Option<Type> {
        if let Shape::Number(ty) = self.shape(id)? { Some(*ty) } else { None }
    }

    pub(super) fn pointee(&self, pointer: Word) -> Option<Word> {
        if let Shape::Pointer(_, pointee) = self.shape(pointer)? { Some(*pointee) } else { None }
    }

    /// The first defined lane of a constant.
    pub(super) fn bits(&self, id: Word) -> Option<u64> {
        self.constants.get(&id)?.bits().next()
    }

    /// The offset and type of each number in a type.
    pub(super) fn members(&self, id: Word) -> Vec<(u64, Type)> {
        let types = self.shapes.get(&id).into_iter().flat_map(|known| &known.1);
        (0..).map(|index| index * STRIDE).zip(types.copied()).collect()
    }

    /// How many of them there are if an array of unknown length has one element.
    pub(super) fn fewest_members(&self, id: Word) -> usize {
        self.members(id).len().saturating_sub(self.spare.get(&id).copied().unwrap_or(0))
    }

    /// For each member, the indices that lead to it, and the id of its type.
    pub(super) fn paths(&self, id: Word) -> Vec<(Vec<Word>, Word)> {
        let parts = match self.shape(id) {
            Some(Shape::Number(_)) => return vec![(Vec::new(), id)],
            Some(Shape::Record(fields)) => fields.clone(),
            Some(&Shape::Array(element, count)) => vec![element; count as usize],
            Some(Shape::Void | Shape::Pointer(..)) | None => Vec::new(),
        };
        let inside = |(index, part)| {
            self.paths(part).into_iter().map(move |(path, ty)| ([vec![index], path].concat(), ty))
        };
        (0..).zip(parts).flat_map(inside).collect()
    }

    pub(super) fn size(&self, id: Word) -> u64 {
        self.shapes.get(&id).map_or(0, |known| known.1.len().max(1) as u64 * STRIDE)
    }

    fn members_of(&self, shape: &Shape) -> Option<Vec<Type>> {
        let of =
            |id| self.shapes.get(id).map(|known| &known.1).filter(|members| !members.is_empty());
        let members = match shape {
            Shape::Void | Shape::Pointer(..) => Vec::new(),
            Shape::Number(ty) => vec![*ty],
            Shape::Record(fields) if fields.len() as u64 <= MAX_MEMBERS => fields
                .iter()
                .map(of)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .copied()
                .take(MAX_MEMBERS as usize + 1)
                .collect(),
            Shape::Array(element, count) if of(element)?.len() as u64 * count <= MAX_MEMBERS => {
                of(element)?.repeat(*count as usize)
            }
            Shape::Record(_) | Shape::Array(..) => return None,
        };
        (members.len() as u64 <= MAX_MEMBERS).then_some(members)
    }

    /// It leaves room for what a struct has before the array.
    pub(super) fn followed_length(&self, element: Word) -> u64 {
        (MAX_MEMBERS / 4 / self.members(element).len().max(1) as u64).clamp(1, MAX_LANES as u64)
    }

    fn declared_shape(&self, declaration: Instruction) -> Option<Shape> {
        Some(match (declaration.opcode?, declaration.operands) {
            (Opcode::TypeVoid, []) => Shape::Void,
            (Opcode::TypeBool, []) => Shape::Number(Type::BOOL),
            (Opcode::TypeInt, &[width @ 2..=64, _]) => Shape::Number(Type::int(width as u8)),
            (Opcode::TypeFloat, &[width]) => Shape::Number(Type::float(Float::ieee_binary(width)?)),
            (Opcode::TypeVector, &[lane, lanes]) if (2..=MAX_LANES as Word).contains(&lanes) => {
                Shape::Number(self.number(lane)?.with_lanes(lanes as u8))
            }
            (Opcode::TypePointer, &[class, pointee]) => {
                Shape::Pointer(StorageClass::from_u32(class)?, pointee)
            }
            (Opcode::TypeStruct, fields) => Shape::Record(fields.to_vec()),
            (Opcode::TypeArray, [element, length]) => {
                let length = self.bits(*length)?;
                Shape::Array(
                    *element,
                    if length.saturating_mul(self.members(*element).len() as u64) > MAX_MEMBERS {
                        self.followed_length(*element)
                    } else {
                        length
                    },
                )
            }
            (Opcode::TypeRuntimeArray, &[element]) => {
                Shape::Array(element, self.followed_length(element))
            }
            _ => return None,
        })
    }

    fn declared_constant(&self, declaration: Instruction) -> Option<Literal> {
        let ty = self.number(declaration.ty)?;
        let bits = match (declaration.opcode?, declaration.operands) {
            (Opcode::ConstantNull | Opcode::ConstantFalse, []) => 0,
            (Opcode::ConstantTrue, []) if ty.scalar == Scalar::BOOL => 1,
            (Opcode::Constant, &[bits]) => bits.into(),
            (Opcode::Constant, &[low, high]) => u64::from(high) << 32 | u64::from(low),
            (Opcode::Undef, []) => return Some(Literal::filled(ty, Lane::Undef)),
            (Opcode::ConstantComposite, parts) if parts.len() == ty.lane_count() => {
                let lane = |part| {
                    Some(
                        self.constants.get(part).filter(|part| part.ty == ty.with_lanes(1))?.lanes
                            [0],
                    )
                };
                return Some(Literal { ty, lanes: parts.iter().map(lane).collect::<Option<_>>()? });
            }
            _ => return None,
        };
        Some(Literal::splat(ty, bits & ty.scalar.mask()))
    }
}
