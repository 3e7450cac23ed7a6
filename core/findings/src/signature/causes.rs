//! Likely causes: wider views of a case than its signature. Findings that share one are suggested as a merge,
//! and a person decides.

use canonball_ir::{MathOp, Op};
use canonball_oracle::Guarantee;
use canonball_route::{Subject, Tool};
use itertools::Itertools;

use super::{Signature, qualifiers::Qualifier};
use crate::{ConfirmedCase, Problem};

/// A compiler often has one piece of code for all operations of a family.
fn family(op: Op) -> &'static str {
    use MathOp::*;
    match op.plainer().unwrap_or(op) {
        Op::Math(MinNum | Minimum | MinimumNum | FMin | FClamp | NClamp) => "min or max",
        Op::Math(FAdd | FMul) => "arithmetic",
        Op::Math(Floor) => "rounding",
        Op::Math(SiToFp | UiToFp) => "conversion from an integer",
        Op::Sign(_) => "sign operation",
        Op::ToInt(_) => "conversion to an integer",
        Op::FCmp(_) | Op::IsFpClass(_) => "test",
        Op::Phi => Op::Select.name(),
        other => other.name(),
    }
}

struct LikelyCause {
    phrase: String,
    /// Whether all cases that have it are of one bug, whatever their operations.
    is_one_bug: bool,
}

impl ConfirmedCase {
    /// The likely cause that comes nearest to one for each bug. Campaigns and benchmarks count these, since one
    /// bug has many signatures.
    pub fn cause(&self) -> String {
        let mut causes = self.causes();
        causes.swap_remove(causes.iter().rposition(|cause| cause.is_one_bug).unwrap_or(0)).phrase
    }

    /// Each is a phrase for a triager. A tool's passes and targets share code, so they are left out.
    pub fn likely_causes(&self) -> Vec<String> {
        self.causes().into_iter().map(|cause| cause.phrase).collect()
    }

    fn causes(&self) -> Vec<LikelyCause> {
        let (culprit, signature) = (&self.diagnosis.culprit, Signature::of(self));
        let tool = match (self.executors_compiler(culprit.step), self.route.step(culprit.step)) {
            (Some(_), _) => Tool::Llc.to_string(),
            (None, step) if step.tool == Tool::Lower => signature.stage,
            (None, step) => Subject::of_step(step).to_string(),
        };
        let cause =
            |what: &str, is_one_bug| LikelyCause { phrase: format!("{tool} {what}"), is_one_bug };
        let program = culprit.given.as_ref().map_or(&self.program, |given| &given.program);
        let families = self.own_instructions(program).map(|inst| family(inst.op)).sorted().dedup();
        let families = families.pad_using(1, |_| "an empty function").join(" and ");
        let wrong = match &self.diagnosis.problem {
            Problem::Failure(failure) => {
                let words = failure.words().take(4).join(" ");
                return vec![cause(&format!("fails on {families}, saying \"{words}\""), false)];
            }
            Problem::WrongBits(wrong) => wrong,
        };
        let (mut needs, mut causes) = (Vec::new(), Vec::new());
        for qualifier in &signature.qualifiers {
            match qualifier {
                Qualifier::FastMath { .. } => needs.push("fast-math flags".to_owned()),
                Qualifier::Flushing | Qualifier::Mode(_) | Qualifier::Loop => {
                    needs.push(qualifier.to_string())
                }
                // What a tool believes of a value, or of a rare mode, shows in many operations.
                Qualifier::OperandFlag(_) | Qualifier::PositiveZero => {
                    needs.push(qualifier.to_string());
                    let is_one_bug = *qualifier != Qualifier::PositiveZero;
                    causes.push(cause(&format!("is wrong with {qualifier}"), is_one_bug));
                }
                Qualifier::Constants | Qualifier::Vectors | Qualifier::NarrowFormat(_) => {}
            }
        }
        let is_folded = [Qualifier::Flushing, Qualifier::PositiveZero]
            .iter()
            .any(|mode| signature.qualifiers.contains(mode))
            && signature.qualifiers.contains(&Qualifier::Constants);
        causes.extend(is_folded.then(|| cause("folds constants without the denormal mode", true)));
        causes.extend(
            (wrong.guarantee == Guarantee::NanBits)
                .then(|| cause("is wrong about a NaN's bits", false)),
        );
        let needs = needs.iter().dedup().map(|need| format!(", with {need}")).join("");
        causes.insert(0, cause(&format!("is wrong on {families}{needs}"), false));
        causes
    }
}
