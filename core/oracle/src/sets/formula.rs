//! The results of a built-in that is defined by a formula.

use canonball_ir::{
    Classes, Dialect, Environment, Flags, Float, FormulaOp, Inst, MathOp, Rounding, Scalar, Type,
    Typing,
};
use itertools::Itertools;

use super::{
    Evaluator, bits,
    hull::Hull,
    pipeline::Operation,
    set::{Member, Set},
};
use crate::{Freedom, Freedoms, contract::Site, formula, real::Real};

const HALVES: Type = Type::float(Float::Half).with_lanes(2);

impl Evaluator<'_> {
    pub(super) fn formula(&self, op: FormulaOp, inst: &Inst, site: Site, lane: usize) -> Set {
        let Operation { rules, from: float, .. } = self.operation(site);
        let lanes = inst.args.iter().flat_map(|&arg| match op.row().typing {
            Typing::Floats => std::slice::from_ref(self.lane(arg, lane)),
            _ => &self.values[arg.index()][..],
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
                        let mut hull = Hull::new(float);
                        hull.extend(Real::of(low - error).round(float, Rounding::Down));
                        hull.extend(Real::of(high + error).round(float, Rounding::Up));
                        hull.add_to(&mut result, Freedom::Accuracy.into());
                    }
                    None => result.add_poison(Freedom::OutsideDomain.into()),
                }
                result
            }
        }
    }
}

/// Its least and greatest member, if all are finite.
fn bounds(set: &Set, float: Float) -> Option<[f64; 2]> {
    set.pieces(float).all(|(class, _)| Classes::FINITE.contains(class)).then_some(())?;
    let ends = set.pieces(float).flat_map(|(_, piece)| [piece.first, piece.last]);
    ends.map(|bits| float.to_f64(bits)).minmax().into_option().map(Into::into)
}
