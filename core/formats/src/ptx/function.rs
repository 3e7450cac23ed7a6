//! Reads a function: its parameters, registers and blocks. Registers and parameters are variables
//! to the lifter, which also finds where bits change their type.

use canonball_ir::{Environment, Invalid, MAX_VALUES, Program, Promise, Type};
use foldhash::HashMap;

use super::{
    parameter::{Parameter, in_memory},
    tokens::{Cursor, TypeModifier},
};
use crate::{
    Unreadable,
    lift::{Block, Draft, Exit, Expr, Param, Passing, Statement},
    unreadable::Result,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Written(&'a str),
    /// A block that a branch falls into, or an argument, by the byte at which it starts.
    At(usize),
}

pub(super) type Value<'a> = Expr<Name<'a>>;

pub(super) struct Reader<'t, 'a> {
    pub(super) cursor: Cursor<'t, 'a>,
    /// By name, or for `%r<9>` by `%r`.
    registers: HashMap<&'a str, TypeModifier>,
    /// The names that each open scope declares.
    scopes: Vec<Vec<&'a str>>,
    /// What each register was last given, which is the likeliest type for its next use.
    pub(super) held: HashMap<&'a str, Type>,
}

pub(super) fn read<'a>(
    mut cursor: Cursor<'_, 'a>,
    source: Option<&Program>,
) -> Result<Draft<Name<'a>>> {
    let at = cursor.peek().at;
    let is_kernel = cursor.advance().text == ".entry";
    let mut results = if cursor.eat("(") { cursor.list(")", Parameter::read)? } else { Vec::new() };
    let (Some(declared_result), [], false) = (results.pop(), &results[..], is_kernel) else {
        return Err(Unreadable::outside("a function without a number as its result").at(at));
    };
    cursor.advance();
    let declared_params =
        if cursor.eat("(") { cursor.list(")", Parameter::read)? } else { Vec::new() };
    let typed = |given: Option<Type>, declared: &Parameter| {
        let ty = given.or(declared.scalar);
        let ty = ty.ok_or_else(|| Unreadable::outside("an array as a parameter").at(at))?;
        declared.check_holds(ty).map(|()| ty)
    };
    let result = typed(source.map(Program::result_type), &declared_result)?;

    let (mut entry, mut params, start) = (Block::new(Name::At(at), None), Vec::new(), at);
    for (position, declared @ &Parameter { name, at, .. }) in declared_params.iter().enumerate() {
        let ty =
            typed(source.and_then(|source| Some(source.params().get(position)?.ty)), declared)?;
        let argument = Expr::Named(Name::At(at), Some(ty)).resized(ty, in_memory(ty).scalar, false);
        entry.statements.push(Statement {
            at: start,
            name: None,
            expr: Expr::Variable(Name::Written(name)).store(argument),
        });
        params.push(Param {
            name: Name::At(at),
            at: Some(at),
            passing: Passing::Value(ty, Promise::NONE),
        });
    }
    let returned = Expr::Load(
        Expr::Variable(Name::Written(declared_result.name)).into(),
        Some(in_memory(result)),
    );
    let returned = returned.resized(in_memory(result), result.scalar, false);

    while cursor.peek().text != "{" {
        cursor.skip()?;
    }
    let blocks = Reader {
        cursor,
        registers: HashMap::default(),
        scopes: Vec::new(),
        held: HashMap::default(),
    }
    .blocks(entry, &returned)?;
    // PTX has no denormal mode: each instruction says whether it flushes.
    let environment = source.map_or(Environment::IEEE, Program::environment);
    Ok(Draft { blocks, ..Draft::new(at, environment, params, Some(result)) })
}

impl<'a> Reader<'_, 'a> {
    fn blocks(
        mut self,
        mut block: Block<Name<'a>>,
        returned: &Value<'a>,
    ) -> Result<Vec<Block<Name<'a>>>> {
        let mut blocks = Vec::new();
        // After a return or a jump, nothing falls into what follows.
        let mut is_open = true;
        for _ in 0..4 * MAX_VALUES {
            let token = self.cursor.peek();
            if self.cursor.eat("{") {
                self.scopes.push(Vec::new());
            } else if self.cursor.eat("}") {
                for name in self.scopes.pop().unwrap_or_default() {
                    self.registers.remove(name);
                }
                if self.scopes.is_empty() {
                    blocks.push(block);
                    return Ok(blocks);
                }
            } else if token.text.starts_with('.') {
                self.directive()?;
            } else if self.cursor.peek_past(1).text == ":" {
                self.cursor.position += 2;
                let label = Name::Written(token.text);
                let old = std::mem::replace(&mut block, Block::new(label, Some(token.at)));
                blocks.extend(is_open.then_some(Block {
                    exit: Exit::Jump(label),
                    exit_at: token.at,
                    ..old
                }));
                is_open = true;
            } else if let Some(exit) = self.exit(returned).map_err(|error| error.at(token.at))? {
                let old = std::mem::replace(&mut block, Block::new(Name::At(token.at), None));
                is_open = matches!(exit, Exit::Branch(..));
                blocks.push(Block { exit, exit_at: token.at, ..old });
            } else {
                let expr = self.instruction().map_err(|error| error.at(token.at))?;
                block.statements.push(Statement { at: token.at, name: None, expr });
            }
        }
        Err(Unreadable::from(Invalid::TooLarge).at(self.cursor.peek().at))
    }

    fn directive(&mut self) -> Result<()> {
        let cursor = &mut self.cursor;
        match cursor.advance().text {
            ".reg" => {
                let spelled = cursor.peek().text.strip_prefix('.').and_then(TypeModifier::parse);
                let spelled = spelled.ok_or_else(|| {
                    cursor.outside(format!("a register of type {:.20}", cursor.peek().text))
                })?;
                cursor.advance();
                let names = cursor.list(";", |cursor| {
                    let name = cursor.advance().text;
                    cursor.position += if cursor.peek().text == "<" { 3 } else { 0 };
                    Ok(name)
                })?;
                // A register is known by its name alone, so one must not hide another.
                let is_inner = self.scopes.len() > 1;
                if is_inner && names.iter().any(|name| self.register(name).is_ok()) {
                    return Err(self.cursor.outside("a register that hides another"));
                }
                self.registers.extend(names.iter().map(|&name| (name, spelled)));
                self.scopes.last_mut().into_iter().for_each(|scope| scope.extend(&names));
            }
            ".loc" => {
                while !cursor.starts_a_line() {
                    cursor.skip()?
                }
            }
            ".pragma" => {
                while !cursor.eat(";") {
                    cursor.skip()?
                }
            }
            ".param" => return Err(cursor.outside("a call")),
            other => return Err(cursor.outside(format!("`{other:.20}`"))),
        }
        Ok(())
    }

    pub(super) fn register(&self, name: &str) -> Result<TypeModifier> {
        let known = self
            .registers
            .get(name)
            .or(self.registers.get(name.trim_end_matches(|c: char| c.is_ascii_digit())));
        known.copied().ok_or_else(|| Unreadable::outside(format!("the name {name:.20}")))
    }

    /// `None` if the next instruction does not end the block.
    fn exit(&mut self, returned: &Value<'a>) -> Result<Option<Exit<Name<'a>>>> {
        let start = self.cursor;
        let guard = self.cursor.eat("@").then(|| self.operand()?.predicate(self)).transpose()?;
        let exit = match (self.cursor.advance().text.trim_end_matches(".uni"), guard) {
            ("bra", None) => Exit::Jump(Name::Written(self.cursor.advance().text)),
            ("bra", Some(guard)) => Exit::Branch(
                vec![(guard, Name::Written(self.cursor.advance().text))],
                Name::At(start.peek().at),
            ),
            ("ret", None) => Exit::Return(returned.clone()),
            ("trap" | "exit", None) => Exit::Unreachable,
            (_, Some(_)) => return Err(Unreadable::outside("a predicated instruction")),
            _ => {
                self.cursor = start;
                return Ok(None);
            }
        };
        self.cursor.expect(";").map(|()| Some(exit))
    }
}
