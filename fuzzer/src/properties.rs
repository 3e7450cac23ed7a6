//! Seeded properties of the core crates, checked here because this is where programs come from.

use arbitrary::Unstructured;
use canonball_formats::{
    Artifact,
    llvm::{Form, write_module},
};
use canonball_ir::{Environment, Float, Program};
use canonball_oracle::{Choices, Column, Contract, Permitted, Referee, Standing, execute};
use fastrand::Rng;

use crate::{generate, inputs_for, mutate::Mutation};

const CONTRACTS: [Contract; 3] = [
    Contract::Llvm { version: 22, extra_nans: false },
    Contract::Llvm { version: 15, extra_nans: true },
    Contract::OpenCl,
];

/// Generated programs, every other one mutated.
fn programs(count: usize) -> impl Iterator<Item = Program> {
    use Mutation::*;
    let mut random = Rng::with_seed(2008);
    (0..count).map(move |n| {
        let mut bytes = [0; 1024];
        random.fill(&mut bytes);
        let u = &mut Unstructured::new(&bytes);
        let palette = u.arbitrary().unwrap();
        let program = generate(&palette, u).unwrap();
        let mutation = [Regrow, Wrap, Rewire, ToggleFlag, Respecify, ChangeMode].get(n % 12);
        mutation.and_then(|m| m.apply(&program, &palette, u).unwrap()).unwrap_or(program)
    })
}

#[test]
fn any_bytes_give_a_program() {
    for byte in [0, 1, 0x80, 0xff] {
        for length in [0, 1, 40, 1000] {
            let bytes = vec![byte; length];
            let u = &mut Unstructured::new(&bytes);
            assert!(generate(&u.arbitrary().unwrap(), u).unwrap().instruction_count() > 0);
        }
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    for form in [Form::Function, Form::Kernel { names_contraction_off: true }] {
        let programs: Vec<_> = programs(4000).filter(|program| form.expresses(program)).collect();
        assert!(programs.len() > 1000);
        let artifact = Artifact::LlvmIr(write_module(programs.iter().enumerate(), form));
        let module = artifact.open();
        for (index, program) in programs.iter().enumerate() {
            assert_eq!(module.program(index).as_ref(), Ok(program));
        }
    }
}

/// This also checks the host's arithmetic against the software's, on whatever programs compute.
#[test]
fn every_execution_lies_inside_the_permitted_set() {
    for (n, program) in programs(6000).enumerate() {
        let (contract, inputs) = (CONTRACTS[n % 5 % 3], inputs_for(&program, 32, n as u64));
        let run = |choices| execute(&program, contract, choices, &inputs).result();
        let (strict, lenient) = (Choices::STRICT.map(run), run(Choices::LENIENT));
        for row in 0..inputs.rows() {
            let permitted = Permitted::of(&program, contract, &inputs.row(row));
            let check = |column: &Column, worst: Standing| {
                let (observed, input) = (column.outcome(row), inputs.row(row));
                let standing = permitted.judge(&observed).standing;
                let expression = program.expression();
                assert!(
                    standing <= worst,
                    "{standing:?}: {expression} gave {observed} on {input:x?}\n{program:?}"
                );
            };
            strict.iter().for_each(|column| check(column, Standing::Unjudged));
            check(&lenient, Standing::Disputed);
        }
    }
}

#[test]
fn the_referee_forbids_exactly_the_rows_that_the_exact_sets_do() {
    let (contract, mut forbidden) = (CONTRACTS[0], 0);
    for (n, program) in programs(2000).enumerate() {
        // The same program in another mode, or with noise in its result, is wrong now and then.
        let inputs = inputs_for(&program, 32, n as u64);
        let other = program.with_environment(Environment::IEEE);
        let mut observed = execute(&other, contract, Choices::STRICT[n % 3], &inputs).result();
        if n % 2 == 0 {
            let ty = observed.ty();
            let noise = [1, ty.scalar.sign_bit(), ty.format().map_or(0, Float::quiet_bit)][n % 3];
            let lanes = (0..ty.lane_count()).flat_map(|lane| {
                let cell =
                    |row| observed.row_bits(row).nth(lane).unwrap() ^ noise & ty.scalar.mask();
                (0..inputs.rows()).map(cell).collect::<Vec<_>>()
            });
            observed = Column::new(ty, lanes.collect());
        }
        let is_forbidden = |&row: &usize| {
            Permitted::of(&program, contract, &inputs.row(row))
                .judge(&observed.outcome(row))
                .is_forbidden()
        };
        let expected: Vec<_> = (0..inputs.rows()).filter(is_forbidden).collect();
        let judgement = Referee::new(&program, contract, &inputs).judge(&observed, usize::MAX);
        assert_eq!(judgement.forbidden_rows, expected, "{}", program.expression());
        forbidden += expected.len();
    }
    assert!(forbidden > 5000, "{forbidden}");
}
