//! Operands, and the instructions that only move bits.

use canonball_ir::{Float, IntOp, Lane, Literal, MAX_LANES, Op, Scalar, Type};

use super::{
    float,
    function::{Name, Reader, Value},
    integer,
    tokens::{Kind, Spelled},
};
use crate::{Unreadable, lift::Expr, unreadable::Result};

#[derive(Clone)]
pub(super) enum Operand<'a> {
    Register(&'a str),
    Negated(&'a str),
    Immediate(&'a str),
    /// `{a, b}`, and the two results `p|q`.
    Group(Vec<Self>),
    Address(&'a str, u64),
}

/// An instruction, with its opcode taken apart.
pub(super) struct Parsed<'a> {
    pub(super) base: &'a str,
    pub(super) modifiers: Vec<&'a str>,
    /// For a conversion, the result's and then the operand's.
    pub(super) types: Vec<Spelled>,
    pub(super) sources: Vec<Operand<'a>>,
}

impl Parsed<'_> {
    pub(super) fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }
}

fn variable(name: &str) -> Value<'_> {
    Expr::Variable(Name::Written(name))
}

impl<'a> Operand<'a> {
    const fn register(&self) -> Option<&'a str> {
        match *self {
            Self::Register(name) | Self::Negated(name) => Some(name),
            Self::Immediate(_) | Self::Group(_) | Self::Address(..) => None,
        }
    }

    pub(super) fn predicate(&self, reader: &Reader<'_, 'a>) -> Result<Value<'a>> {
        self.read(Type::BOOL, reader)
    }

    /// A register that is wider than `ty` gives its low bits.
    pub(super) fn read(&self, ty: Type, reader: &Reader<'_, 'a>) -> Result<Value<'a>> {
        match *self {
            Self::Register(name) => {
                reader.register(name).map(|_| Expr::Load(variable(name).into(), Some(ty)))
            }
            Self::Negated(name) => {
                Ok(Self::Register(name).predicate(reader)?.with(IntOp::Xor, Type::BOOL, 1))
            }
            Self::Immediate(text) => {
                let bits = immediate(text, ty)
                    .ok_or_else(|| Unreadable::outside(format!("the constant {text:.20}")))?;
                let lane = |lane| Lane::Bits(bits >> (lane * ty.scalar.width()) & ty.scalar.mask());
                Ok(Expr::Const(Literal { ty, lanes: (0..ty.lanes.into()).map(lane).collect() }))
            }
            Self::Group(_) | Self::Address(..) => {
                Err(Unreadable::outside("a vector or an address as a value"))
            }
        }
    }
}

fn immediate(text: &str, ty: Type) -> Option<u64> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let hex = |digits: &str| u64::from_str_radix(digits.trim_end_matches('U'), 16).ok();
    let float = |own: Float, bits: u64| {
        Some(ty.format().filter(|&to| to != own).map_or(bits, |to| own.convert(bits, to)))
    };
    let integer = match digits.split_at_checked(2) {
        Some(("0f" | "0F", digits)) if !negative => {
            return float(Float::Single, hex(digits).filter(|_| digits.len() == 8)?);
        }
        Some(("0d" | "0D", digits)) if !negative => return float(Float::Double, hex(digits)?),
        _ if digits.contains('.') => return float(Float::Double, Float::Double.parse(text)?),
        Some(("0x" | "0X", digits)) => hex(digits)?,
        _ if digits.starts_with('0') && digits.len() > 1 => return None,
        _ => digits.trim_end_matches('U').parse().ok()?,
    };
    Some(if negative { integer.wrapping_neg() } else { integer })
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let cursor = &mut self.cursor;
        let plain = |cursor: &mut super::tokens::Cursor<'_, 'a>| match cursor.peek().kind {
            Kind::Word => Ok(Operand::Register(cursor.advance().text)),
            Kind::Number => Ok(Operand::Immediate(cursor.advance().text)),
            _ => Err(cursor.expected("an operand")),
        };
        if cursor.eat("{") {
            return cursor.list("}", plain).map(Operand::Group);
        }
        if cursor.eat("!") {
            return Ok(Operand::Negated(cursor.advance().text));
        }
        if cursor.eat("[") {
            let name = cursor.advance().text;
            let offset = if cursor.eat("+") { cursor.number::<i64>()? as u64 } else { 0 };
            return cursor.expect("]").map(|()| Operand::Address(name, offset));
        }
        let first = plain(cursor)?;
        Ok(if cursor.eat("|") { Operand::Group(vec![first, plain(cursor)?]) } else { first })
    }

    pub(super) fn instruction(&mut self) -> Result<Value<'a>> {
        if self.cursor.peek().kind != Kind::Word {
            return Err(self.cursor.expected("an instruction"));
        }
        let opcode = self.cursor.advance().text;
        let unknown = || Unreadable::outside(format!("`{opcode:.40}`"));
        let mut parts = opcode.split('.');
        let base = parts
            .next()
            .filter(|&base| base != "call")
            .ok_or_else(|| Unreadable::outside("a call"))?;
        let (types, modifiers): (Vec<_>, Vec<_>) =
            parts.partition(|part| Spelled::parse(part).is_some());
        let types: Vec<_> = types.into_iter().filter_map(Spelled::parse).collect();
        if types.is_empty() {
            return Err(unknown());
        }
        let (target, mut sources) = (self.operand()?, Vec::new());
        while self.cursor.eat(",") {
            sources.push(self.operand()?);
        }
        self.cursor.expect(";")?;

        let parsed = Parsed { base, modifiers, types, sources };
        let spelled = parsed.types[0];
        let values = match (base, &target, &parsed.sources[..]) {
            ("st", &Operand::Address(name, offset), [source]) if parsed.has("param") => {
                return self.store_param(variable(name).plus_bytes(offset), spelled, source);
            }
            ("ld", _, &[Operand::Address(name, offset)])
                if parsed.has("param") && self.register(name).is_err() =>
            {
                let size = u64::from(spelled.ty.width() / 8);
                let load = |part| {
                    Expr::Load(
                        variable(name).plus_bytes(offset.wrapping_add(part * size)).into(),
                        Some(spelled.ty),
                    )
                };
                (0..MAX_LANES as u64).map(load).take(group(&target).len()).collect()
            }
            ("mov", _, [source]) => self.moved(spelled, &target, source)?.ok_or_else(unknown)?,
            ("selp", _, [then, otherwise, condition]) => {
                let ty = self.likely_type(spelled, &[then, otherwise]);
                vec![Expr::of(
                    Op::Select,
                    ty,
                    [condition.predicate(self)?, then.read(ty, self)?, otherwise.read(ty, self)?],
                )]
            }
            _ if parsed.types.iter().any(|spelled| spelled.ty.is_float()) => {
                float::read(&parsed, self)?.ok_or_else(unknown)?
            }
            _ => integer::read(&parsed, self)?.ok_or_else(unknown)?,
        };
        // The results are stored one after the other, and a later one would see an earlier one.
        let is_read =
            |target: &Operand| {
                parsed.sources.iter().flat_map(group).any(|source| {
                    source.register().is_some_and(|name| Some(name) == target.register())
                })
            };
        if values.len() < group(&target).len() || group(&target).iter().rev().skip(1).any(is_read) {
            return Err(unknown());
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
    fn likely_type(&self, spelled: Spelled, operands: &[&Operand]) -> Type {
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
        spelled: Spelled,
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
        spelled: Spelled,
        target: &Operand<'a>,
        source: &Operand<'a>,
    ) -> Result<Option<Vec<Value<'a>>>> {
        let part = |parts: &[Operand]| {
            let width = spelled.ty.width() / parts.len().max(1) as u32;
            (matches!(parts.len(), 2 | 4) && width >= 8)
                .then(|| Spelled { ty: Type::int(width as u8), ..spelled })
        };
        Ok(Some(match (target, source) {
            (Operand::Group(parts), _) => {
                let (Some(part), Operand::Register(name)) = (part(parts), source) else {
                    return Ok(None);
                };
                let held = self
                    .held
                    .get(name)
                    .map(|held| held.with_lanes(1))
                    .filter(|lane| lane.width() == part.ty.width());
                let load = |index| {
                    Expr::Load(
                        variable(name).plus_bytes(index * u64::from(part.ty.width() / 8)).into(),
                        held.or(Some(part.ty)),
                    )
                };
                (0..parts.len() as u64).map(load).collect()
            }
            (_, Operand::Group(parts)) => {
                let Some(part) = part(parts) else { return Ok(None) };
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
            _ => return Ok(None),
        }))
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

fn group<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    match operand {
        Operand::Group(parts) => parts,
        single => std::slice::from_ref(single),
    }
}
