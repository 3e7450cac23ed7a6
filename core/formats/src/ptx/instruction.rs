//! Reads an instruction. Those that only move bits are handled here.

use canonball_ir::{MAX_LANES, Op, Scalar, Type};

use super::{
    float,
    function::{Reader, Value},
    integer,
    operand::{Operand, Parsed, variable},
    tokens::{Kind, TypeModifier},
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

impl<'a> Reader<'_, 'a> {
    pub(super) fn instruction(&mut self) -> Result<Value<'a>> {
        if self.cursor.peek().kind != Kind::Word {
            return Err(self.cursor.expected("an instruction"));
        }
        let opcode = self.cursor.advance().text;
        let mut parts = opcode.split('.');
        let base = parts
            .next()
            .filter(|&base| base != "call")
            .ok_or_else(|| Unreadable::outside("a call"))?;
        let (types, modifiers): (Vec<_>, Vec<_>) =
            parts.partition(|part| TypeModifier::parse(part).is_some());
        let types: Vec<_> = types.into_iter().filter_map(TypeModifier::parse).collect();
        let mut parsed = Parsed { opcode, base, modifiers, types, sources: Vec::new() };
        let spelled = *parsed.types.first().ok_or_else(|| parsed.unknown())?;
        let target = self.operand()?;
        while self.cursor.eat(",") {
            parsed.sources.push(self.operand()?);
        }
        self.cursor.expect(";")?;
        let values = match (base, &target, &parsed.sources[..]) {
            ("st", &Operand::Address(name, offset), [source]) if parsed.has("param") => {
                return self.store_param(variable(name).plus_bytes(offset), spelled, source);
            }
            ("ld", _, &[Operand::Address(name, offset)])
                if parsed.has("param") && self.register(name).is_err() =>
            {
                let parts = group(&target).len().min(MAX_LANES);
                loads(name, offset, spelled.ty, parts)
            }
            ("mov", _, [source]) => self.moved(&parsed, &target, source)?,
            ("selp", _, [then, otherwise, condition]) => {
                let ty = self.likely_type(spelled, &[then, otherwise]);
                let operands =
                    [condition.predicate(self)?, then.read(ty, self)?, otherwise.read(ty, self)?];
                vec![Expr::of(Op::Select, ty, operands)]
            }
            _ if parsed.types.iter().any(|spelled| spelled.ty.is_float()) => {
                float::read(&parsed, self)?
            }
            _ => integer::read(&parsed, self)?,
        };
        // The results are stored one after the other, and a later one would see an earlier one.
        let is_read = |name| {
            parsed.sources.iter().flat_map(group).any(|source| source.register() == Some(name))
        };
        let mut earlier = group(&target).iter().rev().skip(1).filter_map(Operand::register);
        if values.len() < group(&target).len() || earlier.any(is_read) {
            return Err(parsed.unknown());
        }
        let stores = group(&target)
            .iter()
            .zip(values)
            .map(|(target, value)| self.assign(target, value, spelled.is_signed));
        let mut stores = stores.collect::<Result<Vec<_>>>()?;
        // The value of the whole is shown beside the instruction.
        Ok(match (stores.pop(), &target) {
            (Some(store), &Operand::Register(name)) if name != "_" => {
                Expr::Load(variable(name).into(), self.held.get(name).copied()).after(store)
            }
            (last, _) => Expr::Tuple(stores.into_iter().chain(last).collect()),
        })
    }

    /// For a `.b` type, that of the first of these registers that holds as many bits.
    fn likely_type(&self, spelled: TypeModifier, operands: &[&Operand]) -> Type {
        let held = operands.iter().filter_map(|operand| match operand {
            Operand::Register(name) => self.held.get(name).copied(),
            _ => None,
        });
        let mut fitting = held.filter(|held| spelled.is_bits && held.width() == spelled.ty.width());
        fitting.next().unwrap_or(spelled.ty)
    }

    fn store_param(
        &self,
        start: Value<'a>,
        spelled: TypeModifier,
        source: &Operand<'a>,
    ) -> Result<Value<'a>> {
        let store = |(part, source): (u64, &Operand<'a>)| {
            let value = source.read(self.likely_type(spelled, &[source]), self)?;
            Ok(start.clone().plus_bytes(part * u64::from(spelled.ty.width() / 8)).store(value))
        };
        (0..).zip(group(source)).map(store).collect::<Result<_>>().map(Expr::Tuple)
    }

    /// A plain move, or one that packs or unpacks.
    fn moved(
        &self,
        parsed: &Parsed,
        target: &Operand<'a>,
        source: &Operand<'a>,
    ) -> Result<Vec<Value<'a>>> {
        let spelled = parsed.types[0];
        let part = |parts: &[Operand]| {
            let width = spelled.ty.width() / parts.len().max(1) as u32;
            (matches!(parts.len(), 2 | 4) && width >= 8)
                .then(|| TypeModifier { ty: Type::int(width as u8), ..spelled })
                .ok_or_else(|| parsed.unknown())
        };
        Ok(match (target, source) {
            (Operand::Group(parts), _) => {
                let Operand::Register(name) = source else { return Err(parsed.unknown()) };
                let bits = part(parts)?.ty;
                let held = self.held.get(name).map(|held| held.with_lanes(1));
                let lane = held.filter(|lane| lane.width() == bits.width()).unwrap_or(bits);
                loads(name, 0, lane, parts.len())
            }
            (_, Operand::Group(parts)) => {
                let part = part(parts)?;
                let lane = self.likely_type(part, &parts.iter().collect::<Vec<_>>());
                let lane = if lane.is_vector() { part.ty } else { lane };
                let lanes =
                    parts.iter().map(|part| part.read(lane, self)).collect::<Result<Vec<_>>>()?;
                vec![Expr::vector(lane.with_lanes(parts.len() as u8), lanes)]
            }
            (Operand::Register(name), _) => {
                let (declared, from) = (self.register(name)?, self.likely_type(spelled, &[source]));
                let is_typed = !declared.is_bits && declared.ty.width() == from.width();
                match source {
                    Operand::Immediate(_) if is_typed => vec![source.read(declared.ty, self)?],
                    _ if is_typed && declared.ty != from => {
                        vec![Expr::of(Op::Bitcast, declared.ty, [source.read(from, self)?])]
                    }
                    _ => vec![source.read(from, self)?],
                }
            }
            _ => return Err(parsed.unknown()),
        })
    }

    /// An integer is extended to fill its register.
    fn assign(
        &mut self,
        target: &Operand<'a>,
        mut value: Value<'a>,
        is_signed: bool,
    ) -> Result<Value<'a>> {
        let (&Operand::Register(name), Some(mut ty)) = (target, value.ty()) else {
            return Err(Unreadable::malformed("a result goes to no register"));
        };
        if name == "_" {
            return Ok(Expr::nothing());
        }
        let declared = self.register(name)?.ty;
        if ty.width() < declared.width() && !ty.is_float() {
            let wide = Scalar::Int(declared.width() as u8);
            (value, ty) = (value.resized(ty, wide, is_signed), ty.with_scalar(wide));
        }
        self.held.insert(name, ty);
        Ok(variable(name).store(value))
    }
}

/// So many consecutive values from a register or a parameter.
fn loads(name: &str, offset: u64, ty: Type, count: usize) -> Vec<Value<'_>> {
    let offsets = (0..count as u64).map(|n| offset.wrapping_add(n * u64::from(ty.width() / 8)));
    offsets.map(|at| Expr::Load(variable(name).plus_bytes(at).into(), Some(ty))).collect()
}

fn group<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    match operand {
        Operand::Group(parts) => parts,
        single => std::slice::from_ref(single),
    }
}
