//! Who is to blame for forbidden bits.
//!
//! The suspect is the stage at which the bits became permitted for good: its output permits them,
//! and so does every later one. A stage that stays within one contract is blamed only for a
//! concrete execution of its output that its input forbids, since a permitted set may be too large.

use canonball_ir::{Controls, Def, Flags, Float, Literal, MathOp, Op, Program};
use canonball_oracle::{
    Choices, Contract, Freedom, Guarantee, Inputs, Outcome, Permitted, Standing, execute,
};
use canonball_route::Executor;

use super::chain::{Chain, Link};
use crate::Role;

/// Its numbers are positions in the chain. The executor has the one after the last link's.
#[derive(Clone, Copy)]
pub(super) struct Blame {
    /// The link that miscompiled or, if there is an exposer, that weakened the guarantee.
    pub(super) culprit: usize,
    /// The link that legally used what the culprit had given away.
    pub(super) exposer: Option<usize>,
    /// What the culprit gave away was the function's denormal mode, or another execution mode.
    pub(super) dropped_mode: bool,
    pub(super) guarantee: Guarantee,
}

/// Why forbidden bits are no finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoBlame {
    #[error(
        "a translation's output permits more than its input did, but no later step made use of that"
    )]
    UnexposedGap,
    #[error("a stage is wrong only on a reading of the specification that is disputed")]
    Disputed,
    #[error("the stages' outputs permit too many results to tell which stage is wrong")]
    Imprecise,
    #[error("the stage that made the bits was given a program that could already be wrong")]
    AlreadyWrong,
    #[error("the bits may come from the harness's own OpenCL built-ins")]
    Builtin,
    #[error("the bits may come from C's library, which is not built for a flushing mode")]
    Library,
    #[error("the code was compiled without the denormal mode that it ran in")]
    DroppedMode,
    #[error("the program that emit wrote permits the bits, under its own contract")]
    Emitted,
}

impl Chain<'_> {
    /// The position of the link that `emit` wrote, and the chain that starts from it.
    fn after_emit(&self) -> Option<(usize, Self)> {
        let at = self.links.iter().rposition(|link| link.role == Role::Emit)?;
        let (Link { program, contract, .. }, links) = (&self.links[at], &self.links[at + 1..]);
        Some((at, Self { source: program, contract: *contract, links, ..*self }))
    }

    /// For `observed` bits that the source forbids on `input`; `source` is its permitted set.
    pub(super) fn blame(
        &self,
        input: &[Literal],
        observed: &Outcome,
        source: &Permitted,
    ) -> Result<Blame, NoBlame> {
        let Some((emit, rest)) = self.after_emit() else {
            return self.blame_anyone(input, observed, source);
        };
        let emitted = Permitted::of(rest.source, rest.contract, input);
        if emitted.judge(observed).is_forbidden() {
            let (blame, shifted) =
                (rest.blame_anyone(input, observed, &emitted)?, |at| emit + 1 + at);
            return Ok(Blame {
                culprit: shifted(blame.culprit),
                exposer: blame.exposer.map(shifted),
                ..blame
            });
        }
        let blame = self.blame_anyone(input, observed, source).ok();
        blame.filter(|blame| blame.culprit < emit).ok_or(NoBlame::Emitted)
    }

    fn blame_anyone(
        &self,
        input: &[Literal],
        observed: &Outcome,
        source: &Permitted,
    ) -> Result<Blame, NoBlame> {
        let (culprit, exposer, dropped_mode) =
            Suspicion { chain: self, input, observed, source }.resolve()?;
        // A stage that kept every canonicalize did not lose one's duties, whatever they would explain.
        let canonicalizes = |program: &Program| {
            program.insts().filter(|(_, inst)| inst.op == Op::Math(MathOp::Canonicalize)).count()
        };
        let guarantee = match self.links.get(culprit) {
            Some(link) if canonicalizes(&link.program) >= canonicalizes(self.source) => {
                Guarantee::shown_by(observed, source, self.source)
            }
            _ => Guarantee::broken_by(observed, source, self.source, self.contract, input),
        };
        Ok(Blame { culprit, exposer, dropped_mode, guarantee })
    }
}

/// Forbidden bits, and the chain on which their culprit is sought.
struct Suspicion<'a> {
    chain: &'a Chain<'a>,
    input: &'a [Literal],
    observed: &'a Outcome,
    source: &'a Permitted,
}

impl Suspicion<'_> {
    /// The culprit, the exposer, and whether a dropped mode is the cause.
    fn resolve(&self) -> Result<(usize, Option<usize>, bool), NoBlame> {
        let links = self.chain.links;
        let permits = |link: &Link| {
            !self.declared(link).judge(self.observed).is_forbidden()
                || !self.as_run(link).judge(self.observed).is_forbidden()
        };
        let suspect = links.iter().rposition(|link| !permits(link)).map_or(0, |last| last + 1);
        let dropper = self.mode_dropper(suspect);

        let Some(link) = links.get(suspect) else {
            // Code that runs in a mode it was not compiled for is owed nothing, so the device's
            // compiler is not at fault; nor is it shown that the right mode would have helped.
            if dropper.is_some() && self.meets_a_subnormal() {
                return Err(NoBlame::DroppedMode);
            }
            // C's library counts on IEEE 754's gradual underflow (C17, F.1), whatever its caller was
            // compiled for. glibc's `frexp` scales a subnormal by a multiplication, which flushes it.
            let device = self.device()?;
            if self.chain.source.flushes() && self.chain.imports.c_maths {
                return Err(NoBlame::Library);
            }
            return Ok((device, None, false));
        };

        let ruling = self.declared(link).judge(self.observed);
        let unproven = if ruling.standing == Standing::Disputed {
            NoBlame::Disputed
        } else {
            NoBlame::Imprecise
        };
        let previous = suspect.checked_sub(1).map(|at| &links[at]);
        // To replace a target's intrinsic with generic IR is to translate from its rules to LLVM's.
        let intrinsics = |program: &Program| {
            program.insts().filter(|(_, inst)| inst.flags.intersects(Flags::TARGET)).count()
        };
        let given = previous.map_or(self.chain.source, |link| &*link.program);
        let translates = link.role.translates() || intrinsics(&link.program) < intrinsics(given);
        if !translates && !ruling.is_forbidden() {
            let before = previous.map(|previous| self.declared(previous));
            let proven = self.goes_outside(
                &link.program,
                link.contract,
                before.as_ref().unwrap_or(self.source),
            );
            return if proven { Ok((suspect, None, false)) } else { Err(unproven) };
        }

        // What follows measures the link against the source, which is fair only if its input was
        // right.
        let can_be_wrong =
            |link: &Link| self.goes_outside(&self.in_source_mode(link), link.contract, self.source);
        if previous.is_some_and(can_be_wrong) {
            return Err(NoBlame::AlreadyWrong);
        }
        if ruling.is_forbidden() {
            // Right in the mode that it was told, and wrong in the mode that it runs in.
            return match dropper.filter(|_| can_be_wrong(link)) {
                Some(_) if self.calls_the_harness(link) => Err(NoBlame::Builtin),
                Some(dropper) => Ok((dropper, Some(suspect), true)),
                None => Err(unproven),
            };
        }
        let is_certain = self.as_run(link).is_forbidden_by(self.source)
            || self.keeping_specials(link).is_some_and(|kept| kept.is_forbidden_by(self.source));
        if is_certain {
            // Of several steps, the first may have dropped the controls, and a later one folded without them.
            let is_fold = link.place.through.is_some() && link.program.instruction_count() == 0;
            let used_a_gap = is_fold && self.permits_without_controls(given, link);
            return Ok((suspect, used_a_gap.then_some(suspect), used_a_gap));
        }
        if !ruling.freedoms.is_disjoint(Freedom::UNBOUNDED | Freedom::REWRITTEN | Freedom::Widened)
        {
            return Err(NoBlame::Imprecise);
        }
        let commits = |&later: &usize| self.as_run(&links[later]).is_forbidden_by(self.source);
        let exposer = (suspect + 1..links.len()).find(commits).map_or_else(|| self.device(), Ok)?;
        let with_the_modes = link.program.with_environment(given.environment());
        let dropped_mode = link.contract
            == previous.map_or(self.chain.contract, |link| link.contract)
            && Permitted::of(&with_the_modes, link.contract, self.input)
                .judge(self.observed)
                .is_forbidden();
        Ok((suspect, Some(exposer), dropped_mode))
    }

    /// What a shader's own operations give. A shader that computes a wrong infinity "may" give anything,
    /// the right value too (Vulkan, "Precision and Operation of SPIR-V Instructions"), but that is no gap
    /// in its translation.
    fn keeping_specials(&self, link: &Link) -> Option<Permitted> {
        let (program, environment) = (&link.program, link.program.environment());
        let keeping = Float::IEEE.into_iter().fold(environment, |all, float| {
            all.with_controls(float, Controls { preserves_specials: true, ..all.controls(float) })
        });
        let contract = Contract::of(link.contract.dialect());
        (matches!(contract, Contract::Vulkan { .. }) && !environment.has_default_flags())
            .then(|| Permitted::of(&program.with_environment(keeping), contract, self.input))
    }

    /// Whether `given` may have the observed bits once it has only the float controls that `link` has.
    /// GLSL has none (GLSL 4.60, "Range and Precision"), so a fold in its compiler owes them nothing.
    fn permits_without_controls(&self, given: &Program, link: &Link) -> bool {
        let lost =
            (Flags::EXPLICIT | Flags::FAST_MATH).when(!link.program.carries(Flags::EXPLICIT));
        let plain = given.rewrite(|builder, _, mut value| {
            if let Def::Inst(inst) = &mut value.def {
                inst.flags -= lost.when(inst.flags.contains(Flags::EXPLICIT));
            }
            builder.push(value)
        });
        plain.is_ok_and(|plain| {
            let weakened = plain.with_environment(link.program.environment());
            weakened != *given
                && Permitted::of(&weakened, link.contract, self.input).judge(self.observed).standing
                    <= Standing::Legal
        })
    }

    /// The first link to declare another denormal mode than the source, for a width that link
    /// `last` computes in. For the device, that is the link before it.
    fn mode_dropper(&self, last: usize) -> Option<usize> {
        if self.runs_as_declared() {
            return None;
        }
        let (links, source) = (self.chain.links, self.chain.source.environment());
        let program = &links.get(last).or(links.last())?.program;
        let computes = program.insts().filter(|(_, inst)| {
            matches!(inst.op, Op::Math(_) | Op::ToInt(_) | Op::FCmp(_) | Op::IsFpClass(_))
        });
        let values = computes.flat_map(|(id, inst)| [id, inst.args[0]]);
        let widths: Vec<_> = values.filter_map(|id| program.type_of(id).format()).collect();
        let differs = |link: &Link| {
            widths.iter().any(|&float| link.program.environment().of(float) != source.of(float))
        };
        links.iter().take(last + 1).position(differs)
    }

    fn device(&self) -> Result<usize, NoBlame> {
        let calls_the_harness = match self.chain.ends_unread {
            true => self.chain.imports.builtins,
            false => self.chain.links.last().is_some_and(|link| self.calls_the_harness(link)),
        };
        if self.chain.executor == Executor::Model && !self.chain.ends_in_assembly {
            Err(NoBlame::UnexposedGap)
        } else if calls_the_harness {
            Err(NoBlame::Builtin)
        } else {
            Ok(self.chain.links.len())
        }
    }

    fn declared(&self, link: &Link) -> Permitted {
        Permitted::of(&link.program, link.contract, self.input)
    }

    fn calls_the_harness(&self, link: &Link) -> bool {
        !matches!(self.chain.executor, Executor::Driver(_)) && link.program.carries(Flags::OPENCL)
    }

    /// A driver knows only the modes that its module declares, and AMD assembly runs in those. The other executors run in the source's
    /// denormal mode even where a stage dropped it, unless `emit` chose another.
    fn runs_as_declared(&self) -> bool {
        matches!(self.chain.executor, Executor::Driver(_))
            || self.chain.ends_in_assembly
            || self.chain.after_emit().is_some()
    }

    fn in_source_mode(&self, link: &Link) -> Program {
        if self.runs_as_declared() {
            Program::clone(&link.program)
        } else {
            link.program.in_mode_of(self.chain.source)
        }
    }

    fn as_run(&self, link: &Link) -> Permitted {
        Permitted::of(&self.in_source_mode(link), link.contract, self.input)
    }

    /// Whether some undisputed execution of `program` gives what `allowed` forbids.
    fn goes_outside(&self, program: &Program, contract: Contract, allowed: &Permitted) -> bool {
        let inputs = Inputs::single(self.input);
        let mut runs =
            Choices::STRICT.into_iter().map(|choices| execute(program, contract, choices, &inputs));
        runs.any(|run| {
            !run.beyond_limits()[0] && allowed.judge(&run.result().outcome(0)).is_forbidden()
        })
    }

    /// Whether the denormal mode can matter to the last link on this input.
    fn meets_a_subnormal(&self) -> bool {
        self.chain.links.last().is_some_and(|link| {
            let run = execute(
                &link.program,
                link.contract,
                Choices::LENIENT,
                &Inputs::single(self.input),
            );
            link.program.values().any(|(id, value)| {
                value
                    .ty
                    .format()
                    .is_some_and(|f| run.value(id).row_bits(0).any(|bits| f.is_subnormal(bits)))
            })
        })
    }
}
