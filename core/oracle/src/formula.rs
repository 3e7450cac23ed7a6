//! The built-ins that are defined by a formula: its steps, for both tiers, and the error that any
//! arrangement of them may have.

use canonball_ir::{
    Dialect, Flags, Float, FormulaOp,
    MathOp::{self, *},
    Op, Scalar,
};

use crate::{
    contract::{OpRules, Site},
    elementary::epsilon,
};

/// The site of one step. It has the value flags of the whole, whatever the modes give its own operation.
pub(crate) fn step_site(whole: Site, rules: &OpRules, op: MathOp, [from, to]: [Float; 2]) -> Site {
    let flags = Flags::EXPLICIT | rules.flags & Flags::VALUE | whole.flags & Flags::OPENCL;
    Site { to: Scalar::Float(to), ..Site::uniform(Op::Math(op), flags, Scalar::Float(from)) }
}

/// `operands` are one lane of each, or for a dot product and a length, all the lanes of each in turn.
pub(crate) fn expand<V>(
    op: FormulaOp,
    operands: &[V],
    step: impl Fn(MathOp, &[&V]) -> V,
    constant: impl Fn(f64) -> V,
) -> V {
    let dot = |a: &[V], b: &[V]| {
        let products = a.iter().zip(b).map(|(a, b)| step(FMul, &[a, b]));
        products.reduce(|sum, product| step(FAdd, &[&sum, &product])).expect("there is a lane")
    };
    match (op, operands) {
        (FormulaOp::Dot, _) => {
            dot(&operands[..operands.len() / 2], &operands[operands.len() / 2..])
        }
        (FormulaOp::Length, _) => step(Sqrt, &[&dot(operands, operands)]),
        (FormulaOp::Mix, [x, y, a]) => {
            let rest = step(FSub, &[&constant(1.0), a]);
            step(FAdd, &[&step(FMul, &[x, &rest]), &step(FMul, &[y, a])])
        }
        (FormulaOp::SmoothStep, [low, high, x]) => {
            let share = step(FDiv, &[&step(FSub, &[x, low]), &step(FSub, &[high, low])]);
            let t = step(MinNum, &[&step(MaxNum, &[&share, &constant(0.0)]), &constant(1.0)]);
            let slope = step(FSub, &[&constant(3.0), &step(FAdd, &[&t, &t])]);
            step(FMul, &[&step(FMul, &[&t, &t]), &slope])
        }
        _ => unreachable!("{} converts, and has no steps", op.row().name),
    }
}

/// How far a result may be from one of [`expand`]'s, for operands within these bounds. `None` if a step may
/// overflow, or the operands are outside the domain.
///
/// Vulkan's "Precision of Individual Operations" allows the worst error of any arrangement of the formula.
/// OpenCL's "Relative Error as ULPs" has bounds of its own, which are added.
pub(crate) fn error(
    op: FormulaOp,
    operands: &[[f64; 2]],
    float: Float,
    dialect: Dialect,
) -> Option<f64> {
    let is_opencl = dialect != Dialect::Shader;
    // Vulkan owes a double no more than a float's precision.
    let unit = epsilon(if float == Float::Double && !is_opencl { Float::Single } else { float });
    let (least, count) = (float.to_f64(float.min_normal()), operands.len() as f64);
    // An operand may be flushed, and so be off by the least normal number.
    let sizes: Vec<f64> =
        operands.iter().map(|[low, high]| low.abs().max(high.abs()) + least / unit).collect();
    let stated = |bound: f64| {
        (!is_opencl || float != Float::Half).then_some(if is_opencl { bound } else { 0.0 })
    };
    let (largest, error) = match (op, operands, &sizes[..]) {
        (FormulaOp::Dot, ..) => {
            let (a, b) = sizes.split_at(sizes.len() / 2);
            let products: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
            let square = sizes.iter().fold(0.0, |most: f64, size| most.max(size * size));
            let scale = if is_opencl { products.max(square) } else { products };
            // Where two products share a factor, the sum of the others can be a step.
            (scale.max(sizes.iter().sum()), 4.0 * count * unit * scale)
        }
        (FormulaOp::Length, ..) => {
            let squares: f64 = sizes.iter().map(|size| size * size).sum();
            (squares, (4.0 * count + 32.0) * unit * squares.sqrt() + count * least.sqrt())
        }
        (FormulaOp::Mix, &[_, _, [low, high]], &[x, y, a]) => {
            (!is_opencl || low >= 0.0 && high <= 1.0).then_some(())?;
            let scale = (x + y) * (1.0 + a);
            (scale, 8.0 * unit * scale + stated(1e-3)?)
        }
        (FormulaOp::SmoothStep, &[[_, low], [high, _], _], _) if high - low > 4.0 * least => {
            let scale: f64 = sizes.iter().sum();
            (
                scale.max(scale / (high - low)),
                64.0 * unit * (1.0 + scale / (high - low)) + stated(1e-5)?,
            )
        }
        _ => return None,
    };
    (largest < float.to_f64(float.infinity() - 1) / 4.0).then_some(error + count * least)
}
