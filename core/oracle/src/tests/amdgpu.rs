//! The `llvm.amdgcn.*` intrinsics.

use super::*;

const QUIET_NAN: u64 = 0x7fc0_0000;

fn amdgcn(mode: &str, name: &str, operands: &str, input: [u64; 2]) -> Example {
    example(LLVM, mode, &format!("%r = call float @llvm.amdgcn.{name}({operands})"), input)
}

#[test]
fn a_median_with_a_quiet_nan_is_the_least_of_the_others() {
    let median = |input| amdgcn("ieee", "fmed3.f32", "float %x, float %y, float 2.0", input);
    median([INFINITY, ONE]).has(&[("2", Agree), ("1", Forbidden)]);
    median([QUIET_NAN, ONE]).has(&[("1", Agree), ("2", Forbidden), ("nan", Forbidden)]);
    median([0x7fa0_0000, ONE]).has(&[("1", Agree), ("2", Legal)]);
}

#[test]
fn nsz_frees_the_zeros_of_a_median_as_it_does_those_of_any_call() {
    for (flags, standing) in [("", Forbidden), ("nsz", Legal)] {
        let body = format!(
            "%r = call {flags} float @llvm.amdgcn.fmed3.f32(float %x, float 0.0, float %y)"
        );
        example(Contract::llvm(23, false), "ieee", &body, [0, ONE]).has(&[("-0", standing)]);
    }
}

#[test]
fn a_legacy_product_with_a_zero_is_positive_zero() {
    for other in [ONE, INFINITY, QUIET_NAN] {
        amdgcn("ieee", "fmul.legacy", "float %x, float %y", [NEGATIVE_ZERO, other])
            .has(&[("0", Agree), ("-0", Forbidden), ("nan", Forbidden)])
            .executes_to("0x00000000");
    }
}

#[test]
fn an_estimate_is_within_one_unit_and_flushes_in_every_mode() {
    amdgcn("ieee", "rcp.f32", "float %x", [bits(3.0), 0]).has(&[
        ("0x3eaaaaab", Agree),
        ("0x3eaaaaaa", Legal),
        ("0x3eaaaaa9", Forbidden),
    ]);
    amdgcn("ieee", "rsq.f32", "float %x", [bits(2.0), 0]).has(&[
        ("0x3f3504f3", Agree),
        ("0x3f3504f4", Legal),
        ("0x3f3504f5", Forbidden),
    ]);
    amdgcn("ieee", "rcp.f32", "float %x", [0x40_0000, 0])
        .has(&[("inf", Agree), ("0x7f000000", Disputed)])
        .needs("0x7f000000", Freedom::UnflushedEstimate);
}

#[test]
fn fract_stays_below_one() {
    amdgcn("ieee", "fract.f32", "float %x", [bits(-1e-30), 0])
        .has(&[("0x3f7fffff", Agree), ("1", Forbidden)]);
}

#[test]
fn frexp_gives_an_infinity_the_exponent_zero() {
    let exponent = "%r = call i32 @llvm.amdgcn.frexp.exp.i32.f32(float %x)";
    example(LLVM, "ieee", exponent, [INFINITY, 0]).has(&[("0", Agree), ("1", Forbidden)]);
}

#[test]
fn a_packed_conversion_rounds_toward_zero() {
    let pack = "%p = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %x, float %y)\n\
                %r = bitcast <2 x half> %p to i32";
    example(LLVM, "ieee", pack, [0x3fff_ffff, bits(1e9)])
        .has(&[("0x7bff3fff", Agree), ("0x7c004000", Forbidden)]);
}
