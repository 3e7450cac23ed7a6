//! Reads a definition: its signature, attributes and blocks.

use canonball_ir::{
    Classes, Flags, Float, IntPredicate, Invalid, MAX_BLOCKS, MAX_VALUES, Op, Promise, Rounding,
    Type,
};

use super::{
    Module,
    attributes::FunctionAttributes,
    constant::Value,
    module::Definition,
    tokens::{Cursor, Kind},
    types::Shape,
};
use crate::{
    Unreadable,
    lift::{Block, Draft, Exit, Expr, MemoryPromises, Param, Passing, RoundingChange, Statement},
    unreadable::Result,
};

/// Stack slots make several instructions of one value.
const MAX_INSTRUCTIONS: usize = 4 * MAX_VALUES;

/// What LLVM calls the values and blocks that the text does not name.
const NUMBERS: [&str; 33] = [
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16",
    "17", "18", "19", "20", "21", "22", "23", "24", "25", "26", "27", "28", "29", "30", "31", "32",
];

/// The reader of one function's body.
pub(super) struct Reader<'m, 'a> {
    pub(super) module: &'m Module<'a>,
    pub(super) cursor: Cursor<'m, 'a>,
    /// What the function's attributes put on every instruction that has a float.
    pub(super) function_flags: Flags,
    numbering: Numbering,
    /// The mode that its last call of `llvm.set.rounding` gave.
    pub(super) rounding: Option<Rounding>,
}

/// What comes before a function's blocks.
pub(super) struct Header<'a> {
    pub(super) draft: Draft<&'a str>,
    pub(super) attributes: FunctionAttributes,
    pub(super) returns: Shape,
    numbering: Numbering,
}

#[derive(Clone, Copy, Default)]
struct Numbering {
    next: usize,
}

impl Numbering {
    /// The name that is `written`, or else the next number.
    fn name<'a>(&mut self, written: Option<&'a str>) -> Result<&'a str> {
        let unnamed = || Unreadable::outside("a value or block that is numbered only by its place");
        let name = written.or(NUMBERS.get(self.next).copied()).ok_or_else(unnamed)?;
        if let Ok(number) = name.parse::<u32>() {
            self.next = number as usize + 1;
        }
        Ok(name)
    }
}

impl<'a> Module<'a> {
    pub(super) fn draft(&self, name: &str) -> Result<Draft<&'a str>> {
        let definition = self.definition(name)?;
        let start = self.tokens.cursor(definition.tokens.start);
        // A bitcast between shapes would put the lanes in another order.
        if self.is_big_endian {
            return Err(start.outside("a big-endian module"));
        }
        let Header { mut draft, attributes, numbering, .. } =
            self.header(name).map_err(|error| error.at(start.peek().at))?;
        let cursor = self.tokens.cursor(definition.body + 1);
        let function_flags =
            attributes.flags | Flags::REASSOC.when(self.has_vectorize_hint(definition));
        let mut reader = Reader { module: self, cursor, function_flags, numbering, rounding: None };
        let mut instructions = 0;
        while !reader.cursor.eat("}") && !reader.cursor.eat("uselistorder") {
            let here = reader.cursor.peek().at;
            draft.blocks.push(reader.block(&mut instructions).map_err(|error| error.at(here))?);
            if draft.blocks.len() > MAX_BLOCKS {
                return Err(Unreadable::from(Invalid::TooLarge).at(draft.at));
            }
        }
        draft.rounding_change = match reader.rounding {
            Some(_) if !attributes.is_strict => Some(RoundingChange::Undeclared),
            Some(_) if draft.blocks.len() > 1 => {
                return Err(start.outside("a branch beside a change of the rounding mode"));
            }
            changed => changed.map(|_| RoundingChange::Followed),
        };
        Ok(draft)
    }

    /// Clang's manual, "Extensions for loop hint optimizations": asking for vectors allows a reduction to be
    /// reordered.
    fn has_vectorize_hint(&self, definition: &Definition) -> bool {
        let source = self.tokens.source;
        source[self.bytes_of(definition.tokens.clone())].contains("!llvm.loop")
            && ["enable\", i1 true", "width"]
                .iter()
                .any(|hint| source.contains(&format!("llvm.loop.vectorize.{hint}")))
    }

    pub(super) fn header(&self, name: &str) -> Result<Header<'a>> {
        let definition = self.definition(name)?;
        let mut cursor = self.tokens.cursor(definition.tokens.start);
        let at = cursor.advance().at;
        let result_promise = cursor.promise(Cursor::is_at_type)?;
        let returns = cursor.shape(self)?;
        cursor.take(Kind::Global)?;
        let (mut numbering, mut memory, mut position) =
            (Numbering::default(), MemoryPromises::default(), 0);
        cursor.expect("(")?;
        let params = cursor.list(")", |cursor| {
            if cursor.peek().text.starts_with('.') {
                return Err(cursor.outside("a variable number of arguments"));
            }
            let (start, shape, promise) =
                (*cursor, cursor.shape(self)?, cursor.promise(|_| false)?);
            let has = |words: &[&str]| self.has_attribute(start.position..cursor.position, words);
            memory.read_only.extend(has(&["readonly", "readnone"]).then_some(position));
            memory.dead_on_return.extend(has(&["dead_on_return"]).then_some(position));
            position += 1;
            let at = (cursor.peek().kind == Kind::Local).then(|| cursor.peek().at);
            let name = numbering.name(cursor.take(Kind::Local).ok())?;
            match shape {
                Shape::Number(ty) => Ok(Param { name, at, passing: Passing::Value(ty, promise) }),
                Shape::Pointer => Ok(Param { name, at, passing: Passing::Pointer }),
                _ => Err(start.outside("an aggregate argument")),
            }
        })?;
        let has =
            |words: &[&str]| self.has_attribute(definition.attributes..definition.body, words);
        memory.writes_nothing =
            has(&["readonly", "readnone"]) || has(&["memory"]) && !has(&["write", "readwrite"]);
        let is_scalable =
            self.tokens.source[self.bytes_of(definition.tokens.clone())].contains("vscale");
        if is_scalable && has(&["vscale_range"]) {
            return Err(cursor.outside("a scalable vector under vscale_range"));
        }
        let mut attributes = FunctionAttributes::default();
        while cursor.position < definition.body {
            if cursor.peek().kind != Kind::Group {
                attributes.read(&mut cursor)?;
            } else if let Some(group) = self.groups.get(cursor.advance().text) {
                attributes.include(group.as_ref().map_err(Clone::clone)?);
            }
        }
        let draft = Draft::new(at, attributes.environment(), params, returns.number());
        Ok(Header {
            draft: Draft { result_promise, memory, is_scalable, ..draft },
            attributes,
            returns,
            numbering,
        })
    }
}

impl<'a> Reader<'_, 'a> {
    fn block(&mut self, instructions: &mut usize) -> Result<Block<&'a str>> {
        let label = (self.cursor.peek().kind == Kind::Label).then(|| self.cursor.advance());
        let mut block =
            Block::new(self.numbering.name(label.map(|l| l.name()))?, label.map(|l| l.at));
        loop {
            let first = self.cursor.peek();
            if first.text.starts_with("#dbg_") {
                self.cursor.skip_attribute()?;
                continue;
            }
            if let Some(exit) = self.exit().map_err(|error| error.at(first.at))? {
                self.attachments()?;
                return Ok(Block { exit, exit_at: first.at, ..block });
            }
            let written = self.cursor.take(Kind::Local).ok();
            written.map(|_| self.cursor.expect("=")).transpose()?;
            let (expr, has_value) = self.instruction().map_err(|error| error.at(first.at))?;
            let name = has_value.then(|| self.numbering.name(written)).transpose()?;
            block.statements.push(Statement { at: first.at, name, expr });
            *instructions += 1;
            if *instructions > MAX_INSTRUCTIONS {
                return Err(Invalid::TooLarge.into());
            }
        }
    }

    /// `None` if the next instruction does not end the block.
    fn exit(&mut self) -> Result<Option<Exit<&'a str>>> {
        let cursor = &mut self.cursor;
        let label = |cursor: &mut Cursor<'_, 'a>| {
            cursor.eat(",");
            cursor.expect("label")?;
            cursor.take(Kind::Local)
        };
        Ok(Some(if cursor.eat("unreachable") {
            Exit::Unreachable
        } else if cursor.eat("ret") {
            Exit::Return(match cursor.shape(self.module)? {
                Shape::Void => Expr::nothing(),
                shape => {
                    flagged(shape.number(), self.function_flags, cursor.value(&shape, self.module)?)
                }
            })
        } else if cursor.eat("br") {
            if cursor.eat("i1") {
                Exit::Branch(vec![(cursor.operand(Type::BOOL)?, label(cursor)?)], label(cursor)?)
            } else {
                Exit::Jump(label(cursor)?)
            }
        } else if cursor.eat("switch") {
            let ((ty, value), otherwise) = (cursor.typed_operand()?, label(cursor)?);
            cursor.expect("[")?;
            let mut cases = Vec::new();
            while !cursor.eat("]") {
                let test = [value.clone(), cursor.typed_operand()?.1];
                cases.push((
                    Expr::of(Op::ICmp(IntPredicate::Eq), ty.as_bool(), test),
                    label(cursor)?,
                ));
            }
            // Even with no case, a switch on poison is undefined behaviour.
            cases.extend(
                cases.is_empty().then(|| (value.compared(IntPredicate::Eq, ty, 0), otherwise)),
            );
            Exit::Branch(cases, otherwise)
        } else {
            return Ok(None);
        }))
    }

    /// Alignment and metadata. Returns the flags that they stand for, and what they promise.
    pub(super) fn attachments(&mut self) -> Result<(Flags, Promise)> {
        let (mut flags, mut promise) = (Flags::empty(), Promise::NONE);
        while self.cursor.eat(",") {
            let key = self.cursor.peek();
            match key.text {
                "addrspace" => {}
                _ if key.text == "align" || key.kind == Kind::Metadata => self.cursor.position += 1,
                _ => return Err(self.cursor.expected("metadata")),
            }
            let is_read = matches!(key.text, "!fpmath" | "!range" | "!nofpclass");
            let operands = is_read.then(|| self.metadata_operands()).flatten().unwrap_or_default();
            match (key.text, &operands[..]) {
                ("!fpmath", &[ulps]) if Float::Single.to_f64(ulps) <= 3.0 => flags |= Flags::APPROX,
                ("!fpmath", _) => return Err(self.cursor.outside("`!fpmath` above 3 ULP")),
                ("!range", &[first, end]) if first != end => promise.range = Some([first, end]),
                ("!nofpclass", &[mask]) => promise.never = Classes::from_bits_truncate(mask as u16),
                ("!noundef", _) => promise.defined = true,
                _ if is_read => return Err(self.cursor.outside(format!("this `{}`", key.text))),
                _ => {}
            }
            self.cursor.skip_attribute()?;
        }
        Ok((flags, promise))
    }

    /// The bits of up to two constants in the node that comes next.
    fn metadata_operands(&self) -> Option<Vec<u64>> {
        let mut node = self.module.metadata(self.cursor.peek().text).unwrap_or(self.cursor);
        (node.eat("!") && node.eat("{")).then_some(())?;
        let mut operands = Vec::new();
        while operands.len() <= 2 && !node.eat("}") {
            node.eat(",");
            let ty = node.ty().ok()?;
            operands.push(node.constant(ty).ok()?.bits().next()?);
        }
        Some(operands)
    }
}

/// The value flags of a call bear on its arguments and its result.
pub(super) fn flagged(ty: Option<Type>, flags: Flags, value: Value) -> Value {
    match ty.filter(|ty| ty.is_float() && flags.intersects(Flags::VALUE)) {
        Some(ty) => Expr::Apply(Op::Bitcast, flags & Flags::VALUE, ty, vec![value]),
        None => value,
    }
}
