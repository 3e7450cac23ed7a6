//! Shrinks programs while a predicate holds. It knows nothing of how the predicate decides.
//!
//! Several cases shrink in step, and each round offers every candidate at once, so that a predicate
//! which runs tools can start them once a round.

mod candidates;
mod case;
mod cost;
mod cuts;
mod reshape;
mod text;

use canonball_ir::Program;
use canonball_oracle::{Choices, Contract, Inputs, execute};
pub use case::Case;
use foldhash::HashSet;

/// What may replace one case. Each candidate's input is a guess, made from the case's own.
pub struct Round {
    /// The position of the case among those given to [`reduce`].
    pub case: usize,
    /// What the case is now.
    pub current: Case,
    /// Whether the candidates are parts of it, with the values that they have there. Other inputs
    /// could then show some other bug.
    pub are_cuts: bool,
    /// The simplest first.
    pub candidates: Vec<Case>,
}

/// The kinds of candidates that a round offers. Each is tried only if the one before it gave nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Cuts,
    Removals,
    Everything,
}

impl Phase {
    /// A small program has so few candidates that a round of its own for some would cost more.
    fn first_for(program: &Program) -> Self {
        if program.instruction_count() > 5 && program.text().is_none() {
            Self::Cuts
        } else {
            Self::Everything
        }
    }

    const fn next(self) -> Option<Self> {
        match self {
            Self::Cuts => Some(Self::Removals),
            Self::Removals => Some(Self::Everything),
            Self::Everything => None,
        }
    }

    fn candidates(self, case: &Case, contract: Contract) -> Vec<Case> {
        let cost = |program: &Program| cost::cost(program, contract.dialect());
        let trace =
            execute(&case.program, contract, Choices::LENIENT, &Inputs::single(&case.input));
        let mut candidates = match self {
            Self::Cuts => cuts::of(case, &trace),
            _ => candidates::of(case, &trace, contract, self == Self::Everything),
        };
        let (limit, mut offered) = (cost(&case.program), HashSet::default());
        candidates.retain(|candidate| {
            cost(&candidate.program) < limit && offered.insert(candidate.clone())
        });
        candidates.sort_by_cached_key(|candidate| cost(&candidate.program));
        candidates
    }
}

/// For each round, `first_passing` gives a candidate that still goes wrong, with whichever input
/// shows it. Every step lowers a finite cost, so this ends.
pub fn reduce<E>(
    mut cases: Vec<Case>,
    contract: Contract,
    mut first_passing: impl FnMut(&[Round]) -> Result<Vec<Option<Case>>, E>,
) -> Result<Vec<Case>, E> {
    let mut phases: Vec<_> =
        cases.iter().map(|case| Some(Phase::first_for(&case.program))).collect();
    loop {
        let round = |(case, phase): (usize, &Option<Phase>)| {
            Some(Round {
                case,
                current: cases[case].clone(),
                are_cuts: *phase == Some(Phase::Cuts),
                candidates: (*phase)?.candidates(&cases[case], contract),
            })
        };
        let rounds: Vec<Round> = phases.iter().enumerate().filter_map(round).collect();
        if rounds.is_empty() {
            return Ok(cases);
        }
        for (&Round { case, .. }, winner) in rounds.iter().zip(first_passing(&rounds)?) {
            phases[case] = match &winner {
                Some(winner) => Some(Phase::first_for(&winner.program)),
                None => phases[case].and_then(Phase::next),
            };
            winner.into_iter().for_each(|winner| cases[case] = winner);
        }
    }
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::{read_program, write_program};
    use canonball_ir::{Classes, Flags, Literal, MathOp, Op, Relations};

    use super::*;

    const CONTRACT: Contract = Contract::llvm(22, false);

    const BURIED: &str = r#"
        define <2 x i1> @f0(<2 x half> nofpclass(inf) %x, <2 x half> %y, i1 %z) "denormal-fp-math"="positive-zero" {
        entry:
          %a = fmul nnan <2 x half> %x, <half 1.0, half 0.5>
          br i1 %z, label %more, label %join
        more:
          %b = fneg nsz <2 x half> %a
          %c = call ninf <2 x half> @llvm.canonicalize.v2f16(<2 x half> %b)
          br label %join
        join:
          %d = phi <2 x half> [ %y, %entry ], [ %c, %more ]
          %e = fdiv nsz ninf <2 x half> %d, %y
          %r = call <2 x i1> @llvm.is.fpclass.v2f16(<2 x half> %e, i32 615)
          ret <2 x i1> %r
        }"#;

    fn buried() -> Case {
        let program = read_program(BURIED).unwrap();
        let bits = program.params().iter().zip(["<0x3c00 0x0400>", "<0x4000 0x4000>", "0x1"]);
        let input = bits.map(|(param, text)| Literal::parse(text, param.ty).unwrap()).collect();
        Case { program, input }
    }

    fn reduce_by(predicates: &[&dyn Fn(&Case) -> bool]) -> Vec<Case> {
        assert!(predicates.iter().all(|holds| holds(&buried())));
        let first_passing = |rounds: &[Round]| {
            let winner = |r: &Round| r.candidates.iter().find(|&c| predicates[r.case](c)).cloned();
            Ok::<_, ()>(rounds.iter().map(winner).collect())
        };
        reduce(vec![buried(); predicates.len()], CONTRACT, first_passing).unwrap()
    }

    #[test]
    fn cases_shrink_in_step_to_what_each_needs() {
        let has = |case: &Case, op, flags| {
            case.program.insts().any(|(_, inst)| inst.op == op && inst.flags.contains(flags))
        };
        let reduced =
            reduce_by(&[&|case| has(case, Op::Math(MathOp::FDiv), Flags::NSZ), &|case| {
                case.program.insts().any(|(_, inst)| match inst.op {
                    Op::IsFpClass(classes) => classes.contains(Classes::NEGATIVE_ZERO),
                    _ => false,
                })
            }]);
        let expected =
            "define float @f0(float %x) {\n  %v1 = fdiv nsz float %x, %x\n  ret float %v1\n}\n";
        assert_eq!(write_program(&reduced[0].program), expected);
        assert_eq!(reduced[1].program.expression(), "is.fpclass(x, 0x20)");
    }

    #[test]
    fn a_class_test_becomes_a_comparison_where_that_will_do() {
        let is_test = |op| matches!(op, Op::IsFpClass(_) | Op::FCmp(Relations::GREATER));
        let reduced = reduce_by(&[&|case| {
            case.program.instruction_count() > 1
                && case.program.insts().any(|(_, inst)| is_test(inst.op))
        }]);
        assert!(
            reduced[0].program.expression().starts_with("fcmp ogt("),
            "{}",
            reduced[0].program.expression()
        );
    }

    #[test]
    fn the_input_follows_the_program() {
        // Only an intermediate value is subnormal at first, so it has to become the argument.
        let canonicalizes_a_subnormal = |Case { program, input }: &Case| {
            let ieee = program.with_environment(canonball_ir::Environment::IEEE);
            let run = execute(&ieee, CONTRACT, Choices::REFERENCE, &Inputs::single(input));
            program.environment() != ieee.environment()
                && program.insts().filter(|(_, i)| i.op == Op::Math(MathOp::Canonicalize)).any(
                    |(id, _)| {
                        let float = program.type_of(id).format().unwrap();
                        run.value(id).row_bits(0).any(|bits| float.is_subnormal(bits))
                    },
                )
        };
        let [Case { program, input }] = &reduce_by(&[&canonicalizes_a_subnormal])[..] else {
            panic!()
        };
        assert_eq!(program.expression(), "canonicalize(x)");
        assert!(
            write_program(program)
                .contains(r#"(float %x) "denormal-fp-math"="preserve-sign,preserve-sign""#)
        );
        assert_eq!(input[0].to_string(), "0x80400000");
    }
}
