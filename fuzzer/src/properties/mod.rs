//! Seeded properties of the core crates, checked here because this is where programs come from.

mod algebra;
mod fast_math;

use arbitrary::Unstructured;
use canonball_formats::{
    Artifact, emit, expresses, function_name,
    llvm::{self, Form, Style},
    numbered, write_module,
};
use canonball_inputs::Search;
use canonball_inputs::inputs_for;
use canonball_ir::{
    Controls, Dialect, Environment, Flags, Float, InstructionSet, MathOp, Op, Program,
};
use canonball_oracle::{Choices, Column, Contract, Permitted, Referee, Standing, execute};
use fastrand::Rng;
use strum::VariantArray;

use crate::{
    Focus,
    generate::{Mutation, Swarm, generate},
};

const LANGUAGES: [InstructionSet; 6] = [
    InstructionSet::LLVM,
    InstructionSet::Nvvm,
    InstructionSet::Amdgcn,
    InstructionSet::Plain(Dialect::Kernel),
    InstructionSet::Plain(Dialect::Shader),
    InstructionSet::Plain(Dialect::Ptx),
];

/// Generated programs, every other one mutated.
fn programs(language: InstructionSet, count: usize) -> impl Iterator<Item = Program> {
    let mut random = Rng::with_seed(2008);
    (0..count).map(move |n| {
        let mut bytes = [0; 1024];
        random.fill(&mut bytes);
        let u = &mut Unstructured::new(&bytes);
        let swarm = Swarm::draw(language, &Focus::default(), u).unwrap();
        let program = generate(&swarm, u).unwrap();
        let mutation = Mutation::VARIANTS.get(n % 24);
        mutation.and_then(|m| m.apply(&program, &program, &swarm, u).unwrap()).unwrap_or(program)
    })
}

/// How many cases a property is tried on. `CANONBALL_SAMPLES` asks for more.
fn samples(usual: usize) -> usize {
    std::env::var("CANONBALL_SAMPLES").map_or(usual, |count| count.parse().unwrap())
}

/// Programs of each language in turn, each with a contract for it.
fn under_contracts(count: usize) -> impl Iterator<Item = (usize, Program, Contract)> {
    LANGUAGES.into_iter().flat_map(move |language| {
        programs(language, count).enumerate().map(move |(n, program)| match language.dialect() {
            Dialect::Llvm if n % 3 == 0 => (n, program, Contract::llvm(15, true)),
            dialect => (n, program, Contract::of(dialect)),
        })
    })
}

#[test]
fn any_bytes_give_a_program() {
    for byte in [0, 1, 0x80, 0xff] {
        for length in [0, 1, 40, 1000] {
            let bytes = vec![byte; length];
            let u = &mut Unstructured::new(&bytes);
            assert!(
                generate(&Swarm::draw(InstructionSet::LLVM, &Focus::default(), u).unwrap(), u)
                    .unwrap()
                    .instruction_count()
                    > 0
            );
        }
    }
}

#[test]
fn every_mutation_often_changes_a_program() {
    for mutation in Mutation::VARIANTS {
        let mut random = Rng::with_seed(754);
        let changes = |program: &Program| {
            let bytes: Vec<u8> = (0..400).map(|_| random.u8(..)).collect();
            let u = &mut Unstructured::new(&bytes);
            let swarm = Swarm::draw(InstructionSet::LLVM, &Focus::default(), u).unwrap();
            mutation.apply(program, program, &swarm, u).unwrap().is_some()
        };
        let changed = programs(InstructionSet::LLVM, 300).filter(changes).count();
        assert!(changed > 50, "{mutation:?}: {changed}");
    }
}

#[test]
fn the_generator_writes_each_kind_of_thing_that_is_read() {
    let texts: Vec<_> =
        under_contracts(4000).map(|(_, program, _)| llvm::write_program(&program)).collect();
    let kinds = "%latch;.buffer;@use_;@gen_;@llvm.assume;undef;poison;bfloat;constrained;round.upward;\
                 @llvm.pow.;@llvm.powi.;@expf;@fmod;@fdim;.dot.;.mix.;.smoothstep.;.pack.half.;.rsqrt.";
    for kind in kinds.split(';') {
        assert!(texts.iter().any(|text| text.contains(kind)), "{kind}");
    }
}

#[test]
fn every_program_is_stored_whole() {
    for (_, program, _) in under_contracts(2000) {
        let text = llvm::write_program(&program);
        assert_eq!(llvm::read_program(&text), Ok(program), "{text}");
    }
}

#[test]
fn llvm_reads_back_the_same_in_every_style() {
    let kernel = Form::Kernel { names_contraction_off: true };
    for (form, release) in [(Form::Function, 14), (Form::Function, 23), (kernel, 22)] {
        let programs: Vec<_> = programs(InstructionSet::LLVM, 3000)
            .filter(|program| form.expresses(program))
            .collect();
        assert!(programs.len() > 800);
        let artifact =
            Artifact::LlvmIr(llvm::write_module(&numbered(&programs), Style { form, release }));
        let module = artifact.open().unwrap();
        for (index, program) in programs.iter().enumerate() {
            let read = module.counterpart(&function_name(index), program).unwrap();
            assert_eq!(read, program.clone().with_text(None), "{}", llvm::write_program(program));
        }
    }
}

/// PTX has neither vectors nor phis, so a program with those can only mean the same.
#[test]
fn spirv_and_ptx_read_back_the_same() {
    for dialect in [Dialect::Kernel, Dialect::Shader, Dialect::Ptx] {
        let programs: Vec<_> = programs(InstructionSet::Plain(dialect), 3000)
            .filter(|program| expresses(program, dialect))
            .collect();
        assert!(programs.len() > 1500, "{dialect:?}: {}", programs.len());
        let artifact = write_module(&numbered(&programs), dialect, Style::STORED);
        let module = artifact.open().unwrap();
        assert_eq!(module.dialect(), dialect);
        for (index, program) in programs.iter().enumerate() {
            let text = llvm::write_program(program);
            let read = module
                .counterpart(&function_name(index), program)
                .unwrap_or_else(|error| panic!("{error}\n{text}"));
            let has_lanes_or_flags =
                program.values().any(|(_, value)| value.ty.is_vector() || value.ty.width() == 1);
            let is_reshaped = match dialect {
                Dialect::Ptx => {
                    has_lanes_or_flags || program.insts().any(|(_, inst)| inst.op == Op::Bitcast)
                }
                _ => false,
            };
            if !is_reshaped {
                assert_eq!(llvm::write_program(&read), text, "{dialect:?}");
            }
            let inputs = inputs_for(program, 32, 0);
            let [before, after] = [program, &read].map(|program| {
                execute(program, Contract::of(dialect), Choices::REFERENCE, &inputs).result()
            });
            assert!(
                (0..inputs.rows()).all(|row| before.outcome(row) == after.outcome(row)),
                "{text}"
            );
        }
    }
}

/// This also checks the host's arithmetic against the software's, on whatever programs compute.
#[test]
fn every_execution_lies_inside_the_permitted_set() {
    for (n, program, contract) in under_contracts(samples(2500)) {
        let inputs = inputs_for(&program, 32, n as u64);
        let run = |choices| execute(&program, contract, choices, &inputs).result();
        let (strict, lenient) = (Choices::STRICT.map(run), run(Choices::LENIENT));
        let like_a_gpu = (contract.dialect() == Dialect::Shader).then(|| run(Choices::GPU));
        for row in 0..inputs.rows() {
            let permitted = Permitted::of(&program, contract, &inputs.row(row));
            let check = |column: &Column, worst: Standing| {
                let (observed, input) = (column.outcome(row), inputs.row(row));
                let standing = permitted.judge(&observed).standing;
                assert!(
                    standing <= worst,
                    "{standing:?} under {contract:?}: {observed} on {input:x?}\n{}",
                    llvm::write_program(&program)
                );
            };
            strict.iter().for_each(|column| check(column, Standing::Unjudged));
            like_a_gpu.iter().for_each(|column| check(column, Standing::Disputed));
            check(&lenient, Standing::Disputed);
        }
    }
}

#[test]
fn the_referee_forbids_exactly_the_rows_that_the_exact_sets_do() {
    let mut forbidden = 0;
    for (n, program, contract) in under_contracts(800) {
        // The same program in another mode, or with noise in its result, is wrong now and then.
        let inputs = inputs_for(&program, 32, n as u64);
        let other =
            program.with_environment(program.environment().with_denormals_of(Environment::IEEE));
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
        assert_eq!(judgement.forbidden_rows, expected, "{contract:?}: {}", program.expression());
        forbidden += expected.len();
    }
    assert!(forbidden > 5000, "{forbidden}");
}

#[test]
fn a_search_of_sixteen_bits_tries_each_input_once() {
    let text = "define i8 @f0(<2 x i4> %x, i8 %y) { ret i8 %y }";
    let program = llvm::read_program(text).unwrap();
    let search = Search::new(&program, 1000, false);
    let chunks = (0..search.chunks()).map(|index| search.chunk(index));
    let rows: Vec<_> =
        chunks.flat_map(|inputs| (0..inputs.rows()).map(move |row| inputs.row(row))).collect();
    assert!(search.is_exhaustive());
    assert_eq!(
        (rows.len(), rows.iter().collect::<foldhash::HashSet<_>>().len()),
        (1 << 16, 1 << 16)
    );
}

/// Where no NaN is computed, the reference execution of what `emit` writes is one of the source's.
#[test]
fn emit_keeps_the_meaning() {
    let strict = Controls { default_flags: Some(Flags::empty()), ..Controls::NONE };
    let llvm = Contract::of(Dialect::Llvm);
    for dialect in [Dialect::Kernel, Dialect::Shader, Dialect::Ptx] {
        let (mut plain_count, mut emitted_count, mut rows) = (0, 0, 0);
        for source in programs(InstructionSet::LLVM, 4000)
            .map(|program| program.with_environment(Environment::IEEE))
        {
            // Every program is checked. The share that can be emitted is taken of 3,000 plain ones,
            // since campaigns send no others to a device.
            let is_plain =
                source.interface().is_none() && !source.carries(Flags::LIBC | Flags::CONSTRAINED);
            plain_count += usize::from(is_plain);
            if plain_count > 3000 {
                break;
            }
            let Some(emitted) = emit(&source, dialect, Environment::IEEE) else { continue };
            emitted_count += usize::from(is_plain);
            // A shader has only approximations of these.
            let is_loose = |op| {
                matches!(
                    op,
                    Op::Math(
                        MathOp::Fma | MathOp::Frexp | MathOp::Ldexp | MathOp::FRem | MathOp::FDiv
                    )
                )
            };
            if dialect == Dialect::Shader && source.insts().any(|(_, inst)| is_loose(inst.op)) {
                continue;
            }
            let environment = Float::IEEE
                .into_iter()
                .fold(Environment::IEEE, |all, float| all.with_controls(float, strict));
            let inputs = inputs_for(&source, 24, 0);
            let trace = execute(&source, llvm, Choices::REFERENCE, &inputs);
            let results = execute(
                &emitted.with_environment(environment),
                Contract::of(dialect),
                Choices::REFERENCE,
                &inputs,
            )
            .result();
            let looks_at_bits = source.insts().all(|(_, inst)| {
                matches!(
                    inst.op,
                    Op::Math(MathOp::Canonicalize) | Op::IsFpClass(_) | Op::FCmp(_) | Op::Select
                )
            });
            let has_nan = |row| {
                source.values().any(|(id, value)| {
                    value.ty.format().is_some_and(|float| {
                        trace.value(id).row_bits(row).any(|bits| float.is_nan(bits))
                    })
                })
            };
            for row in (0..inputs.rows()).filter(|&row| looks_at_bits || !has_nan(row)) {
                let (input, result) = (inputs.row(row), results.outcome(row));
                let is_forbidden =
                    Permitted::of(&source, llvm, &input).judge(&result).is_forbidden();
                assert!(
                    !is_forbidden,
                    "{dialect:?} gives {result} for {input:?}:\n{}",
                    llvm::write_program(&source)
                );
                rows += 1;
            }
        }
        assert!(emitted_count > 2300 && rows > 15_000, "{dialect:?}: {emitted_count}, {rows}");
    }
}
