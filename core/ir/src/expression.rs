//! A program as one line, such as `fmul(x, 1.0)`, for sentences about it.

use crate::{Def, Lane, Literal, Op, Program, Scalar, Terminator, ValueId};

/// Shared operands are written out at each use, so a line needs an end.
const MAX_LENGTH: usize = 160;

impl Program {
    /// The name of argument `index`, wherever it is written.
    pub fn param_name(index: usize) -> String {
        ["x", "y", "z", "w"].get(index).map_or_else(|| format!("a{index}"), |&name| name.to_owned())
    }

    /// Types are left out, and a branch follows the result that it decides.
    pub fn expression(&self) -> String {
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
            end.operand().into_iter().for_each(|value| self.write_value(value, &mut line));
        }
        for (id, _) in self.insts().filter(|(_, inst)| inst.op == Op::Assume) {
            line += " after ";
            self.write_value(id, &mut line);
        }
        if line.len() > MAX_LENGTH {
            line.truncate(MAX_LENGTH);
            line += "…";
        }
        line
    }

    fn write_value(&self, id: ValueId, line: &mut String) {
        if line.len() > MAX_LENGTH {
            return;
        }
        let inst = match &self.value(id).def {
            Def::Param(_) => return *line += &Self::param_name(id.index()),
            Def::Const(literal) => return *line += &constant(literal),
            Def::Inst(inst) => inst,
        };
        *line += &inst.mnemonic(" ");
        match inst.op {
            Op::FCmp(relations) => *line += &format!(" {}", relations.name()),
            Op::ICmp(predicate) => *line += &format!(" {}", <&str>::from(predicate)),
            _ => {}
        }
        for (position, &arg) in inst.args.iter().enumerate() {
            *line += if position == 0 { "(" } else { ", " };
            self.write_value(arg, line);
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
        (Lane::Bits(bits), Scalar::Int(_)) if bits < 10 => bits.to_string(),
        (Lane::Bits(bits), Scalar::Int(_)) => format!("{bits:#x}"),
        (Lane::Bits(bits), Scalar::Float(float)) => float.decimal(bits),
    };
    if literal.lanes.iter().all(|other| *other == literal.lanes[0]) {
        return lane(&literal.lanes[0]);
    }
    format!("<{}>", literal.lanes.iter().map(lane).collect::<Vec<_>>().join(" "))
}
