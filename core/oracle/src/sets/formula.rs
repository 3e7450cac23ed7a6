//! The results of a built-in that is defined by a formula.

use canonball_ir::{Dialect, Environment, Flags, Float, FormulaOp, MathOp, Scalar, Type, Typing};
use itertools::Itertools;

use super::{
    Evaluator, bits,
    hull::{add_between, bounds},
    pipeline::Operation,
    set::{Member, Set},
};
use crate::{Freedom, Freedoms, contract::Site, formula};

const HALVES: Type = Type::float(Float::Half).with_lanes(2);

impl Evaluator<'_> {
    pub(super) fn formula(&self, op: FormulaOp, args: &[&[Set]], site: Site, lane: usize) -> Set {
        let Operation { rules, from: float, .. } = self.operation(site);
        let lanes = args.iter().flat_map(|&arg| match op.row().typing {
            Typing::Floats => std::slice::from_ref(&arg[lane]),
            _ => arg,
        });
        let operands = lanes.cloned().collect_vec();
        // The halves have no mode, so they may be rounded either way and flushed.
        let converted = |op, [from, to]: [Float; 2], operand: &Set| {
            let site = formula::step_site(site, &rules, op, [from, to]);
            let rules = self.contract.rules(site, Environment::plain(Dialect::Shader));
            Operation { site, rules: rules.expect("it takes a float"), from, to }.apply(&[operand])
        };
        match op {
            FormulaOp::PackHalf => {
                let half = |lane| converted(MathOp::FpTrunc, [float, Float::Half], lane);
                bits::bitcast(HALVES, Scalar::Int(32), &operands.iter().map(half).collect_vec(), 0)
            }
            FormulaOp::UnpackHalf => {
                let half = bits::bitcast(Type::int(32), HALVES.scalar, &operands, lane);
                converted(MathOp::FpExt, [Float::Half, float], &half)
            }
            _ => {
                let step = |op, operands: &[&Set]| {
                    self.operation(formula::step_site(site, &rules, op, [float; 2])).apply(operands)
                };
                let constant =
                    |value| Set::of(Member::point(float.nearest(value), Freedoms::empty()));
                let mut result = formula::expand(op, &operands, step, constant);
                let is_opencl = site.flags.contains(Flags::OPENCL);
                let dialect = if is_opencl { Dialect::Kernel } else { self.contract.dialect() };
                let ranges: Option<Vec<_>> =
                    operands.iter().map(|set| bounds(set, float)).collect();
                let error = ranges.and_then(|ranges| formula::error(op, &ranges, float, dialect));
                match error.zip(bounds(&result, float)) {
                    Some((error, [low, high])) => {
                        add_between(
                            &mut result,
                            float,
                            [low - error, high + error],
                            Freedom::Accuracy,
                        );
                    }
                    None => result.add_poison(Freedom::OutsideDomain.into()),
                }
                result
            }
        }
    }
}
