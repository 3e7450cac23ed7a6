//! Each rule against an example. The two tiers are checked against each other, on generated
//! programs, in the fuzzer's tests.

use canonball_formats::llvm::read_program;
use canonball_ir::{Float, Literal, Program};

use crate::{
    Choices, Contract, Freedom, Guarantee, Inputs, Outcome, Permitted, Ruling,
    Standing::{self, *},
    execute,
    real::{Real, Rounding},
};

const LLVM: Contract = Contract::Llvm { version: 22, extra_nans: false };
const LLVM_16: Contract = Contract::Llvm { version: 16, extra_nans: false };
const CANONICALIZE: &str = "%r = call float @llvm.canonicalize.f32(float %x)";
const MINNUM: &str = "%r = call float @llvm.minnum.f32(float %x, float %y)";

/// A function of the floats `x` and `y` in a denormal `mode`, and one input.
struct Example {
    program: Program,
    contract: Contract,
    input: Vec<Literal>,
}

fn example(contract: Contract, mode: &str, body: &str, input: [u64; 2]) -> Example {
    let is_test =
        body.lines().last().is_some_and(|line| line.contains("fcmp") || line.contains("call i1"));
    let ty = if is_test { "i1" } else { "float" };
    let text = format!(
        "define {ty} @f0(float %x, float %y) \"denormal-fp-math\"=\"{mode}\" {{ {body}\n ret {ty} %r }}"
    );
    let program = read_program(&text).unwrap();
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

#[test]
fn canonicalize_must_flush_and_quiet() {
    example(LLVM, "preserve-sign", CANONICALIZE, [0x8000_0001, 0])
        .has(&[("0x80000000", Agree)])
        .breaks("0x80000001", Guarantee::CanonicalFlush)
        .breaks("0x00000000", Guarantee::ZeroSign);
    for contract in [LLVM, LLVM_16] {
        example(contract, "ieee", CANONICALIZE, [0x7fa0_0000, 0])
            .has(&[("0x7fe00000", Agree), ("0x7fc00000", Legal)])
            .breaks("0x7fa00000", Guarantee::CanonicalQuiet);
    }
    example(LLVM, "ieee", CANONICALIZE, [1, 0]).breaks("0x0", Guarantee::SubnormalsKept);
}

#[test]
fn canonicalize_is_freer_where_the_mode_is_less_certain() {
    example(LLVM, "positive-zero", CANONICALIZE, [0x8000_0001, 0])
        .has(&[("0x0", Agree), ("0x80000000", Legal), ("0x80000001", Forbidden)])
        .executes_to("0x00000000");
    example(LLVM, "positive-zero", CANONICALIZE, [0x8000_0000, 0]).has(&[("0x0", Forbidden)]);
    example(LLVM, "preserve-sign,ieee", CANONICALIZE, [1, 0])
        .has(&[("0x0", Agree), ("0x1", Legal)])
        .executes_to("0x00000000");
    example(LLVM, "dynamic", CANONICALIZE, [1, 0]).has(&[("0x1", Agree), ("0x0", Legal)]);
}

#[test]
fn canonicalize_may_go_unless_its_bits_are_examined() {
    let feeding = |user: &str| format!("%c = call float @llvm.canonicalize.f32(float %x)\n{user}");
    example(LLVM, "ieee", &feeding("%r = fadd float %c, %y"), [0x7fa0_0000, 0])
        .has(&[("0x7fa00000", Legal)])
        .needs("0x7fa00000", Freedom::UnexaminedCanonicalize);
    example(LLVM, "ieee", &feeding("%r = fneg float %c"), [0x7fa0_0000, 0])
        .has(&[("0xffa00000", Forbidden)]);
    let test = feeding("%r = call i1 @llvm.is.fpclass.f32(float %c, i32 1)");
    example(LLVM, "ieee", &test, [0x7fa0_0000, 0]).breaks("0x1", Guarantee::CanonicalQuiet);

    let computed = "%s = fadd float %x, %y\n%r = call float @llvm.canonicalize.f32(float %s)";
    example(LLVM, "ieee", computed, [0x7fa0_0000, 0]).has(&[("0x7fa00000", Disputed)]);
}

#[test]
fn a_computed_nan_is_preferred_or_comes_from_an_operand() {
    let product = "%r = fmul float %x, %y";
    example(LLVM, "ieee", product, [0x7fa0_0000, 0x3f80_0000])
        .has(&[("0x7fe00000", Agree), ("0xffa00000", Legal), ("0xffc00000", Legal)])
        .breaks("0x7fc00001", Guarantee::NanBits);
    let gpu = Contract::Llvm { version: 22, extra_nans: true };
    example(gpu, "ieee", product, [0x7f80_0000, 0])
        .has(&[("0x7fc00001", Legal), ("0x7f800001", Forbidden)]);
    example(LLVM_16, "ieee", product, [0x7f80_0000, 0]).has(&[("0x7f800001", Legal)]);
}

#[test]
fn narrowing_never_turns_a_nan_into_an_infinity() {
    let body = "%h = fptrunc float %x to half\n%r = fpext half %h to float";
    example(LLVM, "ieee", body, [0x7f80_0001, 0])
        .has(&[("0x7fc00000", Agree), ("0x7f800000", Forbidden)]);
}

#[test]
fn the_open_sign_of_a_nan_reaches_numbers() {
    let body = "%m = fmul float %x, -1.0\n%r = call float @llvm.copysign.f32(float 2.0, float %m)";
    example(LLVM, "ieee", body, [0x7fc0_0000, 0])
        .has(&[("0x40000000", Agree), ("0xc0000000", Legal)]);
}

#[test]
fn sign_operations_are_bitwise_in_llvm_only() {
    let negate = "%r = fneg float %x";
    example(LLVM, "preserve-sign", negate, [1, 0]).breaks("0x80000000", Guarantee::SubnormalsKept);
    example(LLVM, "ieee", negate, [0x7fa0_0000, 0]).breaks("0xffe00000", Guarantee::NanBits);
    example(Contract::OpenCl, "dynamic", negate, [1, 0])
        .has(&[("0x80000001", Agree), ("0x0", Legal)]);
    example(Contract::OpenCl, "ieee", negate, [0x7fa0_0000, 0]).has(&[("0x7fc01234", Legal)]);
}

#[test]
fn output_flushing_is_optional_and_input_flushing_disputed() {
    let product = "%r = fmul float %x, %y";
    let input = [0x8000_0010, 0x3f80_0000];
    example(LLVM, "preserve-sign,ieee", product, input).has(&[
        ("0x80000000", Agree),
        ("0x80000010", Legal),
        ("0x0", Forbidden),
    ]);
    example(LLVM, "positive-zero", product, input).has(&[("0x0", Agree), ("0x80000010", Disputed)]);
    example(LLVM, "preserve-sign", "%r = fcmp oeq float %x, 0.0", input)
        .has(&[("0x1", Agree), ("0x0", Disputed)]);
    example(LLVM, "preserve-sign", "%r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)", input)
        .breaks("0x1", Guarantee::Value);
}

#[test]
fn a_result_that_rounds_up_to_normal_may_still_be_flushed() {
    let input = [0x0080_0000, 0x3f7f_ffff];
    example(LLVM, "preserve-sign", "%r = fmul float %x, %y", input)
        .has(&[("0x00800000", Agree), ("0x0", Legal)])
        .needs("0x0", Freedom::EarlyTininess);
    example(LLVM, "ieee", "%r = fmul float %x, %y", input).has(&[("0x0", Forbidden)]);
}

#[test]
fn minnum_follows_the_release() {
    let (signalling, zeros) = ([0x7fa0_0000, 0x3f80_0000], [0, 0x8000_0000]);
    example(LLVM, "ieee", MINNUM, signalling).has(&[("0x3f800000", Agree), ("0x7fe00000", Legal)]);
    example(LLVM_16, "ieee", MINNUM, signalling).has(&[("0x7fe00000", Disputed)]);
    example(LLVM, "ieee", MINNUM, [0x7fc0_0000, 0x3f80_0000])
        .breaks("0x7fc00000", Guarantee::Value);
    example(LLVM, "ieee", MINNUM, zeros).has(&[("0x80000000", Agree), ("0x0", Disputed)]);
    example(LLVM_16, "ieee", MINNUM, zeros).has(&[("0x0", Legal)]);
    example(LLVM, "dynamic", MINNUM, [2, 1]).has(&[("0x1", Agree), ("0x2", Disputed)]);
}

#[test]
fn value_flags_make_poison_or_free_a_sign() {
    example(LLVM, "ieee", "%r = fadd nnan float %x, %y", [0x7f80_0000, 0xff80_0000]).has(&[
        ("0x12345678", Legal),
        ("poison", Legal),
        ("undefined behaviour", Forbidden),
    ]);
    example(LLVM, "ieee", "%r = fadd ninf float %x, %y", [0, 0])
        .breaks("poison", Guarantee::Defined);
    example(LLVM, "ieee", "%r = fdiv nsz float %x, %y", [0x3f80_0000, 0]).has(&[
        ("0x7f800000", Agree),
        ("0xff800000", Legal),
        ("0x0", Forbidden),
    ]);
    let unchosen = "%p = fadd nnan float %x, %x\n%r = select nnan i1 false, float %p, float %y";
    example(LLVM, "ieee", unchosen, [0x7fc0_0000, 0]).has(&[("0x0", Agree), ("0x1", Forbidden)]);
    let frozen = "%p = fadd nnan float %x, %x\n%r = freeze float %p";
    example(LLVM, "ieee", frozen, [0x7fc0_0000, 0]).has(&[("0x1", Legal), ("poison", Forbidden)]);
}

#[test]
fn no_execution_rests_on_the_sign_of_an_nsz_result() {
    let body = "%r = call nsz float @llvm.fabs.f32(float %x)";
    example(LLVM, "ieee", body, [0, 0]).has(&[("0x80000000", Legal)]).executes_to("0x00000000");
}

#[test]
fn a_branch_on_poison_cannot_be_judged() {
    let body = "e: %c = fcmp nnan olt float %x, %y
                   br i1 %c, label %t, label %j
                t: br label %j
                j: %r = phi float [ 1.0, %e ], [ 2.0, %t ]";
    example(LLVM, "ieee", body, [0, 1]).has(&[("0x40000000", Agree), ("0x3f800000", Forbidden)]);
    example(LLVM, "ieee", body, [0x7fc0_0000, 1]).has(&[("0x5", Unjudged)]);
}

#[test]
fn rewrite_flags_add_what_they_allow() {
    let fused = |flag| format!("%p = fmul {flag} float %x, %x\n%r = fadd contract float %p, %y");
    let input = [0x3f80_0001, 0xbf80_0002];
    example(LLVM, "ieee", &fused("contract"), input).has(&[
        ("0x0", Agree),
        ("0x28800000", Legal),
        ("0x28800001", Forbidden),
    ]);
    let halved = "%p = fdiv float %x, 2.0\n%r = fadd contract float %p, %y";
    example(LLVM, "ieee", halved, [3, 1]).has(&[("0x3", Agree), ("0x2", Disputed)]);
    example(LLVM, "ieee", &fused(""), input).has(&[("0x28800000", Disputed)]);
    example(LLVM, "ieee", "%r = fdiv arcp float %x, %y", [0x40a0_0000, 0x4040_0000])
        .has(&[("0x3fd55555", Agree), ("0x3fd55556", Legal)])
        .breaks("0x3fd55554", Guarantee::Rounding);
    example(LLVM, "ieee", "%r = fadd reassoc float %x, %y", [0, 0])
        .has(&[("0x0", Agree), ("0x7", Unjudged)]);
}

#[test]
fn opencl_division_may_be_off_by_two_and_a_half_units() {
    // 1/3 lies a third of a unit below 0x3eaaaaab.
    example(Contract::OpenCl, "ieee", "%r = fdiv float %x, %y", [0x3f80_0000, 0x4040_0000]).has(&[
        ("0x3eaaaaa8", Forbidden),
        ("0x3eaaaaa9", Legal),
        ("0x3eaaaaab", Agree),
        ("0x3eaaaaad", Legal),
        ("0x3eaaaaae", Forbidden),
    ]);
}

#[test]
fn an_undefined_value_of_opencl_may_come_back_as_poison() {
    let sum = "%r = fadd nnan float %x, %y";
    example(Contract::OpenCl, "ieee", sum, [0x7fc0_0000, 0])
        .has(&[("0x1", Legal), ("poison", Legal)]);
    example(Contract::OpenCl, "ieee", sum, [0, 0]).has(&[("poison", Forbidden)]);
}

#[test]
fn a_builtin_flushes_only_the_widths_whose_mode_allows_it() {
    let body = "%h = call spir_func half @_Z12convert_halff(float %x)\n%r = fpext half %h to float";
    let mode = "ieee\" \"denormal-fp-math-f32\"=\"preserve-sign";
    example(LLVM, mode, body, [0x3380_0000, 0]).executes_to("0x33800000");
}

#[test]
fn a_kernel_that_ignores_its_flush_mode_is_disputed() {
    example(Contract::OpenCl, "preserve-sign", "%r = fmul float %x, 1.0", [0x8000_0001, 0]).has(&[
        ("0x80000000", Agree),
        ("0x0", Legal),
        ("0x80000001", Disputed),
    ]);
}

/// Few set bits and close exponents, which is where ties and cancellation are.
fn hard_operand(random: &mut fastrand::Rng, float: Float) -> u64 {
    let mask = float.sign_bit() | (float.sign_bit() - 1);
    let sparse = (0..3).fold(0, |bits, _| bits | 1 << random.u32(..float.mantissa_width()));
    let mantissa = [sparse, !sparse, random.u64(..)][random.usize(..3)] & (float.min_normal() - 1);
    let exponent = match random.u8(..4) {
        0 => random.u64(..4) * float.min_normal(),
        1 => random.u64(..) & float.infinity(),
        _ => float.one() + random.u64(..60) * float.min_normal() - 30 * float.min_normal(),
    };
    (mantissa | exponent | random.u64(..) & float.sign_bit()) & mask
}

#[test]
fn software_arithmetic_matches_the_hardware() {
    macro_rules! compare {
        ($float:expr, $host:ty) => {
            let mut random = fastrand::Rng::with_seed(754);
            for _ in 0..200_000 {
                let bits = [(); 3].map(|()| hard_operand(&mut random, $float));
                let [a, b, c] = bits.map(|bits| Real::decode($float, bits));
                let [x, y, z] = bits.map(|bits| <$host>::from_bits(bits as _));
                let cancelling = Real::decode($float, (-(x * y)).to_bits().into());
                for (soft, hard) in [
                    (a.add(b), x + y),
                    (a.mul(b), x * y),
                    (a.div(b), x / y),
                    (a.mul(b).add(c), x.mul_add(y, z)),
                    (a.mul(b).add(cancelling), x.mul_add(y, -(x * y))),
                ] {
                    let hard = (!hard.is_nan()).then(|| hard.to_bits().into());
                    assert_eq!(soft.round($float, Rounding::Nearest), hard, "{bits:x?}");
                }
            }
        };
    }
    compare!(Float::Single, f32);
    compare!(Float::Double, f64);
}
