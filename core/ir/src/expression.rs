//! A program as one line, such as `fmul(x, 1.0)`, for sentences about it.

use crate::{Def, Inst, Lane, Literal, Op, Program, Scalar, Terminator, ValueId};

/// Shared operands are written out at each use, so a line needs an end.
const MAX_LENGTH: usize = 160;

type Notation<'n> = dyn Fn(&Inst) -> String + 'n;

impl Op {
    /// That of a comparison, such as `olt`.
    pub fn predicate(self) -> Option<&'static str> {
        match self {
            Self::FCmp(relations) => Some(relations.name()),
            Self::ICmp(predicate) => Some(predicate.into()),
            _ => None,
        }
    }
}

impl Inst {
    /// Its mnemonic and its predicate, such as `fcmp nnan olt`.
    pub fn head(&self) -> String {
        self.op.predicate().into_iter().fold(self.mnemonic(" "), |head, word| head + " " + word)
    }
}

impl Program {
    /// The name of argument `index`, wherever it is written.
    pub fn param_name(index: usize) -> String {
        ["x", "y", "z", "w"].get(index).map_or_else(|| format!("a{index}"), |&name| name.to_owned())
    }

    /// Types are left out, and a branch follows the result that it decides.
    pub fn expression(&self) -> String {
        self.expression_in(&Inst::head)
    }

    /// The same with other names for the operations. A name of one symbol is written as an operator.
    pub fn expression_in(&self, notation: &Notation) -> String {
        let mut line = String::new();
        let (returns, branches): (Vec<_>, Vec<_>) = (self.terminators.iter().copied())
            .filter(|end| end.operand().is_some())
            .partition(|end| matches!(end, Terminator::Return(_)));
        if returns.is_empty() {
            line += "unreachable";
        }
        let returns = returns.iter().enumerate().map(|(n, end)| (["", " or "][n.min(1)], end));
        for (lead, end) in returns.chain(branches.iter().map(|end| (" after br ", end))) {
            line += lead;
            end.operand()
                .into_iter()
                .for_each(|value| self.write_value(value, notation, &mut line));
        }
        for (id, _) in self.insts().filter(|(_, inst)| inst.op == Op::Assume) {
            line += " after ";
            self.write_value(id, notation, &mut line);
        }
        if line.len() > MAX_LENGTH {
            line.truncate(MAX_LENGTH);
            line += "…";
        }
        line
    }

    fn write_value(&self, id: ValueId, notation: &Notation, line: &mut String) {
        if line.len() > MAX_LENGTH {
            return;
        }
        let inst = match &self.value(id).def {
            Def::Param(_) => return *line += &Self::param_name(id.index()),
            Def::Const(literal) => return *line += &constant(literal),
            Def::Inst(inst) => inst,
        };
        let name = notation(inst);
        if name.len() == 1 {
            for (position, &arg) in inst.args.iter().enumerate() {
                match (position, inst.args.len()) {
                    (_, 1) => *line += &name,
                    (0, _) => {}
                    _ => *line += &format!(" {name} "),
                }
                let is_infix = |inner: &Inst| {
                    notation(inner).len() == 1 && inner.args.len() >= inst.args.len()
                };
                let is_grouped = self.inst(arg).is_some_and(is_infix);
                line.extend(is_grouped.then_some('('));
                self.write_value(arg, notation, line);
                line.extend(is_grouped.then_some(')'));
            }
            return;
        }
        *line += &name;
        for (position, &arg) in inst.args.iter().enumerate() {
            *line += if position == 0 { "(" } else { ", " };
            self.write_value(arg, notation, line);
        }
        match inst.op {
            Op::IsFpClass(classes) => *line += &format!(", {:#x}", classes.bits()),
            Op::ExtractLane(lane) | Op::InsertLane(lane) => *line += &format!(", {lane}"),
            _ => {}
        }
        line.push(')');
    }
}

fn constant(literal: &Literal) -> String {
    let lane = |lane: &Lane| match (*lane, literal.ty.scalar) {
        (Lane::Undef, _) => "undef".to_owned(),
        (Lane::Poison, _) => "poison".to_owned(),
        (Lane::Bits(bits), Scalar::BOOL) => (bits == 1).to_string(),
        // A larger number is mostly a mask.
        (Lane::Bits(bits), int @ Scalar::Int(_)) if int.signed(bits).unsigned_abs() < 1100 => {
            int.signed(bits).to_string()
        }
        (Lane::Bits(bits), Scalar::Int(_)) => format!("{bits:#x}"),
        (Lane::Bits(bits), Scalar::Float(float)) if float.is_nan(bits) => {
            let is_plain = float.magnitude(bits) == float.preferred_nan();
            if is_plain {
                float.nan_name(bits)
            } else {
                format!("{}({bits:#x})", float.nan_name(bits))
            }
        }
        (Lane::Bits(bits), Scalar::Float(float)) => float.decimal(bits),
    };
    if literal.lanes.iter().all(|other| *other == literal.lanes[0]) {
        return lane(&literal.lanes[0]);
    }
    format!("<{}>", literal.lanes.iter().map(lane).collect::<Vec<_>>().join(" "))
}
