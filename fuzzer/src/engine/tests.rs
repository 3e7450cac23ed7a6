//! The engine on a target whose one fold is known.

use std::{mem::replace, sync::Arc};

use canonball_findings::{Diagnosis, Failure};
use canonball_formats::llvm::read_program;
use canonball_ir::{Def, InstructionSet, Op, Program, SignOp};
use itertools::Itertools;

use super::{Aim, BatchExecutor, Commons, Fuzzer, Observation};
use crate::Focus;

const BATCH: usize = 250;

/// It takes the `fneg` off a `fabs`, and hangs on `frem`.
#[derive(Default)]
struct Toy {
    sent: Vec<Arc<Program>>,
    unjudged: Vec<Arc<Program>>,
}

fn count(program: &Program, name: &str) -> usize {
    program.insts().filter(|(_, inst)| inst.op.name() == name).count()
}

fn folded(program: &Program) -> Program {
    let output = program.rewrite(|builder, _, value| match &value.def {
        Def::Inst(inst)
            if inst.op == Op::Sign(SignOp::FNeg)
                && matches!(&builder.value(inst.args[0]).def, Def::Inst(operand) if operand.op == Op::Sign(SignOp::FAbs)) =>
        {
            inst.args[0]
        }
        _ => builder.push(value),
    });
    output.unwrap()
}

impl BatchExecutor for Toy {
    fn run<T>(
        &mut self,
        batch: Vec<Arc<Program>>,
        meanwhile: impl FnOnce(Vec<(usize, Observation)>) -> Result<T, libafl::Error>,
    ) -> anyhow::Result<T> {
        let observe = |program: Arc<Program>| {
            let hang = Diagnosis::of_failure(Vec::new(), 0, Failure::timeout(), None);
            Observation {
                output: Some(folded(&program).into()),
                is_rewritten: true,
                diagnoses: Vec::from_iter((count(&program, "frem") > 0).then_some(hang)),
                ..Observation::default()
            }
        };
        self.sent.extend(batch.iter().cloned());
        Ok(meanwhile(
            replace(&mut self.unjudged, batch).into_iter().map(observe).enumerate().collect(),
        )?)
    }
}

fn fuzzer(aim: Aim, seed: u64) -> Fuzzer {
    Fuzzer::new(aim, Arc::default(), seed).unwrap()
}

/// The programs that it sends.
fn fuzz(fuzzer: &mut Fuzzer, batches: usize) -> Vec<Arc<Program>> {
    let is_scalar = |program: &Program| program.values().all(|(_, value)| !value.ty.is_vector());
    let mut toy = Toy::default();
    fuzzer.fuzz(&mut toy, vec![BATCH; batches], &is_scalar).unwrap();
    assert!(toy.sent.len() == batches * BATCH && toy.sent.iter().all(|program| is_scalar(program)));
    toy.sent
}

fn llvm() -> Aim {
    Aim::at(InstructionSet::LLVM)
}

#[test]
fn a_seed_replays() {
    let programs = |seed| fuzz(&mut fuzzer(llvm(), seed), 16);
    assert!(programs(1) == programs(1) && programs(1) != programs(2));
}

#[test]
fn feedback_sends_more_of_what_folds_and_more_shapes() {
    let [guided, blind] = [false, true].map(|is_blind| {
        let mut fuzzer = fuzzer(Aim { is_blind, ..llvm() }, 3);
        let sent = fuzz(&mut fuzzer, 60);
        let is_folded = |program: &&Arc<Program>| !folded(program).computes_as(program);
        (sent.iter().filter(is_folded).count(), fuzzer.take_gains().unwrap())
    });
    assert!(2 * guided.0 > 3 * blind.0, "{} {}", guided.0, blind.0);
    assert!(guided.1.new_shapes.conditions > blind.1.new_shapes.conditions);
    assert!(blind.1.admitted.is_empty() && !guided.1.admitted.is_empty());
}

#[test]
fn each_divergence_is_a_solution_once_and_joins_no_corpus() {
    let mut fuzzer = fuzzer(llvm(), 1);
    let hanging = fuzz(&mut fuzzer, 16)
        .into_iter()
        .filter(|program| count(program, "frem") > 0)
        .collect_vec();
    let solutions = fuzzer.take_gains().unwrap().divergences;
    assert!(
        !hanging.is_empty()
            && hanging.iter().map(Arc::as_ref).eq(solutions.iter().map(|one| &one.program))
    );
    assert!(fuzzer.take_gains().unwrap().divergences.is_empty());
    assert!(fuzzer.corpus().unwrap().iter().all(|entry| count(entry, "frem") == 0));
}

#[test]
fn what_one_thread_finds_joins_the_corpus_of_another() {
    let commons = Arc::new(Commons::default());
    let [mut finder, mut other] =
        [1, 2].map(|seed| Fuzzer::new(llvm(), commons.clone(), seed).unwrap());
    fuzz(&mut finder, 16);
    let (found, shared) = (finder.corpus().unwrap(), other.corpus().unwrap());
    assert!(!shared.is_empty() && shared == found);
    assert_eq!(commons.corpus_size(), found.len() as u64);
}

#[test]
fn any_operation_can_be_the_focus() {
    for op in Focus::operations() {
        let (aim, mut toy) = (Aim { focus: op.name().parse().unwrap(), ..llvm() }, Toy::default());
        fuzzer(aim, 1).fuzz(&mut toy, [100], &|_| true).unwrap();
        assert!(
            toy.sent.len() == 100 && toy.sent.iter().all(|program| count(program, op.name()) > 0),
            "{op:?}"
        );
    }
}

#[test]
fn single_instructions_that_were_never_sent_go_first() {
    let single = |program: &Arc<Program>| {
        let (_, inst) = program.insts().exactly_one().ok()?;
        let ty = program.type_of(inst.args[0]);
        let mode = program.environment().of(ty.format()?).input;
        (!program.has_a_constant_operation()).then_some((inst.op.name(), ty, mode))
    };
    let [guided, blind] = [false, true].map(|is_blind| {
        let sent = fuzz(&mut fuzzer(Aim { is_blind, ..llvm() }, 1), 40);
        sent.iter().filter_map(single).unique().count()
    });
    assert!(5 * guided > 6 * blind, "{guided} {blind}");
}

#[test]
fn a_seed_is_mutated_though_nothing_generates_its_like() {
    let text = "define i7 @f0(i7 %x) { %a = urem i7 %x, 5\n %r = mul i7 %a, %x\n ret i7 %r }";
    let aim = Aim { seeds: [read_program(text).unwrap().into()].into(), ..llvm() };
    let sent = fuzz(&mut fuzzer(aim, 1), 16);
    assert!(sent.iter().filter(|program| count(program, "urem") > 0).unique().count() > 100);
}
