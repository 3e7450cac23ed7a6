//! Each rule against an example. The two tiers are checked against each other, on generated
//! programs, in the fuzzer's tests.

mod amdgpu;
mod fast_math;
mod llvm;
mod opencl;
mod ptx;
mod references;
mod vulkan;

use canonball_formats::llvm::read_program;
use canonball_ir::{Dialect, Float, Literal, Program};

use crate::{
    Choices, Contract, Freedom, Guarantee, Inputs, Outcome, Permitted, Ruling,
    Standing::{self, *},
    execute,
};

const LLVM: Contract = Contract::llvm(22, false);
const LLVM_16: Contract = Contract::llvm(16, false);
const COMPILED: Contract = Contract::Llvm {
    version: 22,
    extra_nans: false,
    shared_with_23: false,
    is_compiled: true,
    is_lowered: false,
    rounding: None,
};
const ONE: u64 = 0x3f80_0000;
const INFINITY: u64 = 0x7f80_0000;
const NEGATIVE_ZERO: u64 = 0x8000_0000;

/// A function of the floats `x` and `y` in a denormal `mode`, and one input.
struct Example {
    program: Program,
    contract: Contract,
    input: Vec<Literal>,
}

fn bits(value: f32) -> u64 {
    value.to_bits().into()
}

/// Any operation by its name, on so many of `x` and `y`.
fn call(name: &str, flags: &str, operands: usize) -> String {
    let operands = ["float %x", "float %y"][..operands].join(", ");
    format!("%r = call {flags} float @canonball.{name}({operands})")
}

/// The result is `%r`, whichever type it has.
fn example(contract: Contract, mode: &str, body: &str, input: [u64; 2]) -> Example {
    let text = |ty| {
        format!(
            "define {ty} @f0(float %x, float %y) \"denormal-fp-math\"=\"{mode}\" {{ {body}\n ret {ty} %r }}"
        )
    };
    let mut readings =
        ["float", "i1", "half", "i8", "i32", "i64"].into_iter().map(|ty| read_program(&text(ty)));
    let program =
        readings.find(Result::is_ok).unwrap_or_else(|| read_program(&text("float"))).unwrap();
    let input = input.map(|bits| Literal::splat(program.params()[0].ty, bits)).to_vec();
    Example { program, contract, input }
}

impl Example {
    fn permitted(&self) -> Permitted {
        Permitted::of(&self.program, self.contract, &self.input)
    }

    fn outcome(&self, observed: &str) -> Outcome {
        Outcome::parse(observed, self.program.result_type()).unwrap()
    }

    fn ruling(&self, observed: &str) -> Ruling {
        self.permitted().judge(&self.outcome(observed))
    }

    #[track_caller]
    fn has(&self, expected: &[(&str, Standing)]) -> &Self {
        for &(observed, standing) in expected {
            assert_eq!(self.ruling(observed).standing, standing, "{observed}");
        }
        self
    }

    /// In every execution that may serve as evidence.
    #[track_caller]
    fn executes_to(&self, expected: &str) {
        for choices in Choices::STRICT {
            let run = execute(&self.program, self.contract, choices, &Inputs::single(&self.input));
            assert_eq!(run.result().outcome(0).to_string(), expected);
        }
    }

    #[track_caller]
    fn needs(&self, observed: &str, freedom: Freedom) -> &Self {
        assert!(self.ruling(observed).freedoms.contains(freedom), "{:?}", self.ruling(observed));
        self
    }

    #[track_caller]
    fn breaks(&self, observed: &str, guarantee: Guarantee) -> &Self {
        let Self { program, contract, input } = self.has(&[(observed, Forbidden)]);
        let broken = Guarantee::broken_by(
            &self.outcome(observed),
            &self.permitted(),
            program,
            *contract,
            input,
        );
        assert_eq!(broken, guarantee);
        self
    }
}
