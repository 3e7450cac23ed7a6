//! No identity of real arithmetic is flagged, and nearly every slip is.

use canonball_formats::llvm::write_program;
use canonball_inputs::inputs_for;
use canonball_ir::{Def, Dialect, Environment, Flags, Float, InstructionSet, Lane, Literal};
use canonball_oracle::{Choices, Contract, Freedom, Outcome, Permitted, Referee, execute};
use fastrand::Rng;

use super::{
    algebra::{Expression, Offer},
    programs, samples,
};

/// As many as a campaign tries.
const ROWS: usize = 256;

/// An expression, and what some valid rewrites have made of it.
struct Rewritten {
    source: Expression,
    target: Expression,
    float: Float,
    dialect: Dialect,
}

fn rewritten(count: usize) -> impl Iterator<Item = Rewritten> {
    let mut random = Rng::with_seed(1985);
    (0..samples(count)).map(move |n| {
        let (float, dialect) = (Float::IEEE[n % 3], [Dialect::Llvm, Dialect::Shader][n % 2]);
        let source = Expression::random(random.usize(2..=7), float, &mut random);
        let target = (0..random.usize(1..=8)).fold(source.clone(), |so_far, _| {
            so_far.changed(Expression::identities, &mut random).unwrap_or(so_far)
        });
        Rewritten { source, target, float, dialect }
    })
}

impl Rewritten {
    /// An input on which the source forbids what `target` gives, with that result.
    fn refutation(&self, target: &Expression) -> Option<String> {
        let flags = (Flags::REWRITING - Flags::AFN).when(self.dialect == Dialect::Llvm);
        let (contract, environment) =
            (Contract::of(self.dialect), Environment::plain(self.dialect));
        let [source, target] =
            [&self.source, target].map(|one| one.program(self.float, flags, environment));
        let inputs = inputs_for(&source, ROWS, 0);
        let referee = Referee::new(&source, contract, &inputs);
        [Choices::REFERENCE, Choices::GPU].into_iter().find_map(|choices| {
            let results = execute(&target, contract, choices, &inputs).result();
            let row = *referee.screen(&results, 1).forbidden_rows.first()?;
            let input = inputs.row(row).iter().map(ToString::to_string).collect::<Vec<_>>();
            Some(format!(
                "{} as {} gives {} on {input:?}",
                source.expression(),
                target.expression(),
                results.outcome(row)
            ))
        })
    }

    /// Whether the two have values, and other ones, at some point. A slip in `x * 0` is none.
    fn differs_from(&self, target: &Expression) -> bool {
        [[0.3, 1.7, 0.9], [1.3, 0.4, -0.6], [-0.8, -1.1, 1.9], [0.7, -0.2, 0.45]].into_iter().any(
            |point| {
                let [a, b] = [&self.source, target].map(|one| one.value(point));
                a.is_finite() && (a - b).abs() > 1e-9 * a.abs().max(1.0)
            },
        )
    }
}

#[test]
fn no_valid_rewrite_is_flagged() {
    let mut changed = 0;
    for case in rewritten(1200).filter(|case| case.source != case.target) {
        assert_eq!(case.refutation(&case.target), None, "{:?}", case.dialect);
        changed += 1;
    }
    println!("{changed} valid rewrites");
    assert!(changed > 900, "{changed}");
}

#[test]
fn a_wrong_rewrite_is_caught() {
    let slips: [(&str, Offer); 4] = [
        ("sign", Expression::wrong_signs),
        ("constant", Expression::wrong_constants),
        ("swapped operand", Expression::swapped_operands),
        ("dropped operand", Expression::dropped_operands),
    ];
    for (name, slip) in slips {
        let (mut random, mut planted, mut caught) = (Rng::with_seed(754), 0, 0);
        for case in rewritten(600) {
            if let Some(wrong) =
                case.target.changed(slip, &mut random).filter(|wrong| case.differs_from(wrong))
            {
                planted += 1;
                caught += usize::from(case.refutation(&wrong).is_some());
            }
        }
        println!("{name}: {caught} of {planted}");
        assert!(planted > 250 && caught * 100 >= planted * 95, "{name}: {caught} of {planted}");
    }
}

/// A further flag allows more rewrites, and so must not forbid what was permitted.
#[test]
fn a_flag_on_the_last_instruction_takes_nothing_away() {
    let (contract, mut tried) = (Contract::of(Dialect::Llvm), 0);
    for source in programs(InstructionSet::LLVM, samples(3000))
        .filter(|source| source.carries(Flags::REASSOC))
    {
        let last = source.insts().last().unwrap().0;
        let [plain, flagged] = [Flags::empty(), Flags::REASSOC].map(|flag| {
            let copy = source.rewrite(|builder, id, mut value| {
                if let Def::Inst(inst) = &mut value.def
                    && id == last
                {
                    inst.flags =
                        (inst.flags - Flags::REASSOC) | flag & inst.op.llvm_flags(value.ty);
                }
                builder.push(value)
            });
            copy.unwrap()
        });
        let (inputs, ty) = (inputs_for(&source, 32, 0), source.result_type());
        let specials =
            ty.format().map_or([0, 1], |float| [float.infinity(), float.preferred_nan()]);
        for input in (0..inputs.rows()).map(|row| inputs.row(row)) {
            let [before, after] =
                [&plain, &flagged].map(|one| Permitted::of(one, contract, &input));
            for lane in specials.map(Lane::Bits).into_iter().chain([Lane::Poison]) {
                let result = Outcome::Value(Literal::filled(ty, lane));
                let was = before.judge(&result);
                if !was.is_forbidden() && !was.freedoms.contains(Freedom::Widened) {
                    assert!(
                        !after.judge(&result).is_forbidden(),
                        "{result} on {input:x?}, though {was:?}:\n{}",
                        write_program(&flagged)
                    );
                    tried += 1;
                }
            }
        }
    }
    assert!(tried > 5000, "{tried}");
}
