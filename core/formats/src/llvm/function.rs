//! Reads a definition: its signature, attributes and blocks.

use canonball_ir::{Classes, Denormals, Environment, Float, MAX_VALUES, Type};

use super::{
    Module, instruction,
    spelling::{DENORMAL_ATTRIBUTE, DENORMAL_F32_ATTRIBUTE},
    tokens::{Cursor, Kind},
};
use crate::{
    Unreadable,
    draft::{Block, Draft, Exit},
};

pub(super) fn read<'a>(
    module: &Module<'a>,
    mut cursor: Cursor<'_, 'a>,
) -> Result<Draft<&'a str>, Unreadable> {
    let result_never = value_attributes(&mut cursor, Cursor::is_at_type)?;
    let result = if cursor.eat("void") { None } else { Some(cursor.ty()?) };
    cursor.take(Kind::Global)?;

    let (mut params, mut out) = (Vec::new(), None);
    cursor.expect("(")?;
    while !cursor.eat(")") {
        let ty = cursor.type_or_pointer()?;
        let never = value_attributes(&mut cursor, |at| at.peek().kind == Kind::Local)?;
        let name = cursor.take(Kind::Local)?;
        match ty {
            Some(ty) => params.push((name, ty, never)),
            None if result.is_none() && params.is_empty() && out.is_none() => out = Some(name),
            None => return Err(cursor.refuse("a pointer argument")),
        }
        cursor.eat(",");
    }

    let mut modes = Modes::default();
    while !cursor.eat("{") {
        if cursor.peek().kind != Kind::Group {
            modes.attribute(&mut cursor)?;
            continue;
        }
        let mut group = module.group(cursor.peek().text).ok_or_else(|| cursor.unexpected())?;
        while !group.eat("}") {
            modes.attribute(&mut group)?;
        }
        cursor.advance();
    }

    let mut blocks = Vec::new();
    while !cursor.eat("}") {
        blocks.push(block(&mut cursor, out)?);
    }
    name_the_entry(&mut blocks);
    Ok(Draft { environment: modes.environment(), params, blocks, result, result_never })
}

/// Reads up to `end`, and keeps the one attribute that bears on floats. `noundef` and `range` are
/// passed over, which can only make a function more defined than it is.
fn value_attributes<'m, 'a>(
    cursor: &mut Cursor<'m, 'a>,
    end: impl Fn(&Cursor<'m, 'a>) -> bool,
) -> Result<Classes, Unreadable> {
    let mut never = Classes::empty();
    while !end(cursor) {
        if cursor.eat("nofpclass") {
            never |= cursor.classes()?;
        } else if matches!(cursor.peek().kind, Kind::Word | Kind::Number) {
            cursor.skip_attribute();
        } else {
            return Err(cursor.unexpected());
        }
    }
    Ok(never)
}

#[derive(Default)]
struct Modes {
    general: Denormals,
    single: Option<Denormals>,
}

impl Modes {
    fn attribute(&mut self, cursor: &mut Cursor) -> Result<(), Unreadable> {
        let key = cursor.peek();
        if cursor.is_at_end() || matches!(key.text, "strictfp" | "denormal_fpenv") {
            return Err(cursor.unexpected());
        }
        cursor.skip_attribute();
        if key.kind != Kind::Quoted || !cursor.eat("=") {
            return Ok(());
        }
        let value = cursor.peek().name();
        match key.name() {
            DENORMAL_ATTRIBUTE => {
                self.general = denormals(value).ok_or_else(|| cursor.unexpected())?
            }
            DENORMAL_F32_ATTRIBUTE => {
                self.single = Some(denormals(value).ok_or_else(|| cursor.unexpected())?);
            }
            // Such as "no-nans-fp-math", which loosens every operation of the function.
            name if name.ends_with("-fp-math") && value == "true" => {
                return Err(cursor.refuse(format!("the attribute {name:.40}")));
            }
            _ => {}
        }
        cursor.advance();
        Ok(())
    }

    fn environment(&self) -> Environment {
        Environment::uniform(self.general).with(Float::Single, self.single.unwrap_or(self.general))
    }
}

fn denormals(value: &str) -> Option<Denormals> {
    let (output, input) = value.split_once(',').unwrap_or((value, value));
    Some(Denormals { output: output.parse().ok()?, input: input.parse().ok()? })
}

fn block<'a>(cursor: &mut Cursor<'_, 'a>, out: Option<&str>) -> Result<Block<&'a str>, Unreadable> {
    let label = if cursor.peek().kind == Kind::Label { cursor.advance().name() } else { "" };
    let mut block = Block::new(label);
    loop {
        if cursor.peek().kind == Kind::Local {
            block.statements.push(instruction::read(cursor)?);
        } else if cursor.eat("store") {
            block.stored = Some(cursor.typed_operand()?);
            cursor.expect(",")?;
            cursor.type_or_pointer()?;
            if cursor.take(Kind::Local).ok() != out.or(Some("")) {
                return Err(cursor.refuse("a store to memory"));
            }
        } else {
            block.exit = exit(cursor)?;
            skip_attachments(cursor)?;
            return Ok(block);
        }
        skip_attachments(cursor)?;
        if block.statements.len() > MAX_VALUES {
            return Err(canonball_ir::Invalid::TooLarge.into());
        }
    }
}

fn exit<'a>(cursor: &mut Cursor<'_, 'a>) -> Result<Exit<&'a str>, Unreadable> {
    let label = |cursor: &mut Cursor<'_, 'a>| {
        cursor.eat(",");
        cursor.expect("label")?;
        cursor.take(Kind::Local)
    };
    if cursor.eat("unreachable") {
        Ok(Exit::Unreachable)
    } else if cursor.eat("ret") {
        Ok(if cursor.eat("void") {
            Exit::ReturnVoid
        } else {
            Exit::Return(cursor.typed_operand()?)
        })
    } else if !cursor.eat("br") {
        Err(cursor.unexpected())
    } else if cursor.eat("i1") {
        Ok(Exit::Branch(cursor.operand(Type::BOOL)?, label(cursor)?, label(cursor)?))
    } else {
        Ok(Exit::Jump(label(cursor)?))
    }
}

/// Alignment and metadata, of which only `!fpmath` changes a result.
fn skip_attachments(cursor: &mut Cursor) -> Result<(), Unreadable> {
    while cursor.eat(",") {
        let key = cursor.peek();
        if key.text == "!fpmath" || (key.kind != Kind::Metadata && key.text != "align") {
            return Err(cursor.unexpected());
        }
        cursor.advance();
        cursor.advance();
    }
    Ok(())
}

/// An entry block without a label has a number, which shows only where a phi refers to it.
fn name_the_entry(blocks: &mut [Block<&str>]) {
    let statements = blocks.iter().flat_map(|block| &block.statements);
    let mut mentioned = statements.flat_map(|statement| statement.from.iter().copied());
    let number = mentioned.find(|&label| blocks.iter().all(|block| block.label != label));
    if let (Some(number), Some(Block { label: label @ "", .. })) = (number, blocks.first_mut()) {
        *label = number;
    }
}
