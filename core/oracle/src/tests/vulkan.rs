//! Vulkan's environment for SPIR-V, GLSL.std.450, and the two float-controls extensions.

use super::*;
use crate::Declared;

const VULKAN: Contract = Contract::of(Dialect::Shader);
const PRODUCT: &str = "%r = fmul precise float %x, %y";

/// `modes` are those of float, in the words of a stored program.
fn shader(modes: &str, body: &str, input: [u64; 2]) -> Example {
    example(VULKAN, &format!("dynamic\" \"canonball-f32\"=\"{modes}"), body, input)
}

/// Under float_controls2 with no flags.
fn strict(body: &str, input: [u64; 2]) -> Example {
    shader("dynamic default", body, input)
}

#[test]
fn special_values_are_undefined_until_a_mode_preserves_them() {
    shader("dynamic", PRODUCT, [INFINITY, 0]).has(&[("7", Legal)]);
    shader("dynamic", PRODUCT, [bits(-1.0), 0]).has(&[
        ("-0", Agree),
        ("0", Legal),
        ("7", Forbidden),
    ]);
    for modes in ["dynamic specials", "dynamic default"] {
        shader(modes, PRODUCT, [INFINITY, 0]).has(&[("0xffc01234", Legal), ("0", Forbidden)]);
        shader(modes, PRODUCT, [bits(-1.0), 0]).breaks("0", Guarantee::ZeroSign);
    }
}

#[test]
fn a_computed_nan_may_be_signalling() {
    strict(PRODUCT, [INFINITY, 0]).has(&[("0x7f800001", Legal), ("inf", Forbidden)]);
}

#[test]
fn a_clamp_between_zeros_that_are_out_of_order_gives_either() {
    let clamp = "%r = call float @canonball.fclamp(float 1.0, float %x, float %y)";
    strict(clamp, [0, NEGATIVE_ZERO]).has(&[("-0", Agree), ("0", Legal), ("1", Forbidden)]);
    strict(clamp, [NEGATIVE_ZERO, 0]).has(&[("0", Agree), ("-0", Forbidden)]);
}

#[test]
fn the_fraction_of_a_sum_may_skip_a_whole_term() {
    let body =
        |whole| format!("%s = fadd float %x, {whole}\n%r = call float @canonball.fract(float %s)");
    let (huge, half) = (body("0x41E0080000000000"), [bits(0.5), 0]);
    shader("dynamic", &huge, half).has(&[("0", Agree), ("0.5", Legal)]);
    strict(&huge, half).has(&[("0.5", Forbidden)]);
    shader("dynamic", &body("4.0"), half).has(&[("0.5", Agree), ("0.25", Forbidden)]);
}

#[test]
fn the_rounding_of_a_power_may_vanish_where_that_is_whole() {
    let body = "%p = call float @llvm.pow.f32(float %x, float %y)\n%r = call float @llvm.ceil.f32(float %p)";
    let (whole, nearly) = ([bits(5.0), bits(5.0)], "0x45434ffe");
    shader("dynamic", body, whole).has(&[("3125", Agree), (nearly, Legal)]);
    strict(body, whole).has(&[(nearly, Forbidden)]);
    shader("dynamic", body, [bits(2.5), bits(2.0)]).has(&[("7", Agree), ("6.25", Forbidden)]);
}

#[test]
fn frexp_may_see_an_operand_that_was_never_narrowed() {
    let part = |index| {
        format!(
            "%h = fptrunc float %x to half\n%p = call {{half, i32}} @llvm.frexp.f16.i32(half %h)
            %r = extractvalue {{half, i32}} %p, {index}"
        )
    };
    let (exponent, tiny) = (part(1), [0x0080_0000, 0]);
    shader("dynamic", &exponent, tiny).has(&[("0", Agree), ("-125", Unjudged)]);
    shader("dynamic", &exponent, [bits(3.0), 0]).has(&[("2", Agree), ("-125", Forbidden)]);
    strict(&exponent, tiny).has(&[("-125", Forbidden)]);

    let (fraction, nearly_one) = (part(0), [0x3f7f_ffff, 0]);
    shader("dynamic", &fraction, nearly_one).has(&[("0.5", Agree), ("1", Legal)]);
    shader("dynamic", &fraction, [bits(3.0), 0]).has(&[("0.75", Agree), ("1", Forbidden)]);
    strict(&fraction, nearly_one).has(&[("1", Forbidden)]);
}

#[test]
fn only_float_controls2_protects_glsl_instructions() {
    let (nmax, input) = (call("maxnum", "", 2), [bits(-1.0), NEGATIVE_ZERO]);
    shader("dynamic specials", &nmax, input).has(&[("0", Legal)]);
    strict(&nmax, input).has(&[("-0", Agree), ("0", Forbidden)]);
    strict(&call("maxnum", "explicit nsz", 2), input).has(&[("0", Legal)]);
    strict(&nmax, [0x7fa0_0000, ONE]).has(&[("1", Agree), ("nan", Forbidden)]);
    strict(&call("fmax", "", 2), [0x7fc0_0000, ONE]).has(&[
        ("1", Agree),
        ("nan", Legal),
        ("0", Forbidden),
    ]);
}

#[test]
fn a_special_value_that_is_lost_in_a_bitcast_or_a_sign_is_disputed() {
    shader("dynamic specials", "%r = bitcast float %x to i32", [NEGATIVE_ZERO, 0])
        .has(&[("0x80000000", Agree), ("0", Disputed)]);
    let sign = call("sign", "precise", 1);
    shader("dynamic specials", &sign, [0x7fc0_0000, 0]).has(&[("-1", Legal), ("nan", Disputed)]);
    strict(&call("sign", "", 1), [0x7fc0_0000, 0]).has(&[
        ("0", Agree),
        ("1", Legal),
        ("nan", Forbidden),
    ]);
    strict(&call("sign", "", 1), [NEGATIVE_ZERO, 0]).has(&[("0", Legal)]);
    strict(&call("sign", "", 1), [0, 0]).has(&[("-0", Forbidden)]);
}

#[test]
fn either_neighbour_will_do_without_a_rounding_mode() {
    let input = [0x3f80_0001; 2];
    shader("dynamic", PRODUCT, input).has(&[
        ("0x3f800002", Agree),
        ("0x3f800003", Legal),
        ("0x3f800001", Forbidden),
    ]);
    shader("dynamic rn", PRODUCT, input).has(&[("0x3f800003", Forbidden)]);
    shader("dynamic rz", PRODUCT, [0x7f00_0000; 2]).executes_to("0x7f7fffff");
}

#[test]
fn each_denormal_mode_binds_the_operations_on_its_list() {
    let (flushing, keeping) = ("preserve-sign specials", "ieee specials");
    shader(flushing, PRODUCT, [1, ONE])
        .has(&[("0", Agree), ("-0", Legal)])
        .breaks("0x1", Guarantee::Flush);
    shader(flushing, PRODUCT, [1, 0x7f00_0000]).has(&[("0", Agree), ("0x34800000", Legal)]);
    let clamp =
        |high| format!("%r = call float @canonball.fclamp(float %x, float 0.0, float {high})");
    for vanishing in [
        "%r = fmul float %x, 1.0",
        "%r = call float @canonball.fmin(float %x, float %x)",
        &clamp("0x47EFFFFFE0000000"),
    ] {
        shader(flushing, vanishing, [1, ONE]).needs("0x1", Freedom::VanishedOperation);
    }
    for staying in ["%r = fmul float %x, %y", &clamp("1.0")] {
        shader(flushing, staying, [1, ONE]).breaks("0x1", Guarantee::Flush);
    }
    shader(flushing, "%r = select i1 true, float %x, float %y", [1, 0]).has(&[("0", Forbidden)]);
    shader(keeping, PRODUCT, [1, ONE]).breaks("0", Guarantee::SubnormalsKept);
    shader(keeping, "%r = fdiv precise float %x, %y", [8, ONE]).has(&[("0", Legal)]);
    shader(keeping, &call("sqrt", "precise", 1), [1, 0]).has(&[("0", Disputed)]);
    shader("dynamic", &call("fmax", "", 2), [2, 1]).has(&[
        ("0x2", Agree),
        ("0", Legal),
        ("0x1", Disputed),
    ]);
}

#[test]
fn the_consumer_decides_whether_to_regroup() {
    let cancelled = |first, second| {
        let body = format!("%s = fadd {first} float %x, %y\n%r = fsub {second} float %s, %y");
        shader("dynamic default", &body, [ONE, bits(1073741824.0)])
    };
    cancelled("", "explicit reassoc").has(&[("1", Legal), ("1e9", Forbidden)]);
    cancelled("explicit reassoc", "").has(&[("1", Forbidden)]);
}

#[test]
fn a_plain_shader_is_bounded() {
    shader("dynamic", "%r = fmul float %x, 3.0", [ONE, ONE]).has(&[("0x40400001", Forbidden)]);
    let clamped = "%a = fmul float %x, 2.0\n%b = fadd float %a, 1.0
                   %r = call float @canonball.fclamp(float %b, float 0.0, float 1.0)";
    shader("dynamic", clamped, [bits(-0.25), 0]).has(&[
        ("0.5", Agree),
        ("0.5000001", Legal),
        ("0.51", Forbidden),
    ]);
    shader("dynamic", clamped, [bits(61.0), 0])
        .has(&[("123", Forbidden), ("1.0000001", Forbidden)]);
    let compared = "%s = fadd float %x, %y\n%r = fcmp olt float %s, 2.0";
    shader("dynamic", compared, [ONE, ONE]).has(&[("0x1", Legal)]);
    shader("dynamic", compared, [ONE, bits(1.01)]).has(&[("0x1", Forbidden)]);
}

#[test]
fn a_nan_in_one_lane_leaves_the_others_disputed() {
    let body = "%v = insertelement <2 x float> <float -1.0, float 0.0>, float %x, i32 1
                %a = call <2 x float> @llvm.fabs.v2f32(<2 x float> %v)
                %r = extractelement <2 x float> %a, i32 0";
    shader("dynamic", body, [0x7fc0_0000, 0]).has(&[("1", Agree), ("-1", Disputed)]);
    shader("dynamic", body, [ONE, 0]).has(&[("-1", Forbidden)]);
    strict(body, [0x7fc0_0000, 0]).has(&[("-1", Forbidden)]);
    // A divisor that is too large leaves only its own lane undefined.
    let quotient = body.replace(
        "call <2 x float> @llvm.fabs.v2f32(<2 x float> %v)",
        "fdiv <2 x float> <float 1.0, float 4.0>, %v",
    );
    shader("dynamic", &quotient, [0x7f00_0000, 0]).has(&[("1", Forbidden)]);
}

#[test]
fn a_few_results_stay_apart() {
    let body = "%s = fadd precise float %x, %y\n%r = fsub precise float %s, %y";
    shader("dynamic", body, [ONE, bits(1073741824.0)]).has(&[
        ("0", Agree),
        ("128", Legal),
        ("1", Forbidden),
        ("64", Forbidden),
    ]);
}

#[test]
fn fma_may_be_as_far_off_as_its_two_steps_on_either_side() {
    let body = "%r = call float @canonball.fmuladd(float %x, float %x, float %y)";
    strict(body, [bits(3.0), ONE]).has(&[("10", Agree), ("0x41200001", Forbidden)]);
    // The exact result is 2^-46, and the product may be rounded up by nearly 2^-23.
    strict(body, [0x3f80_0001, 0xbf80_0002]).has(&[
        ("1.19e-7", Legal),
        ("-1.19e-7", Legal),
        ("1.2e-7", Forbidden),
    ]);
}

#[test]
fn division_is_bounded_for_ordinary_divisors() {
    let quotient = "%r = fdiv float %x, %y";
    strict(quotient, [ONE, bits(3.0)]).has(&[("0x3eaaaaad", Legal), ("0x3eaaaaae", Forbidden)]);
    strict(quotient, [ONE, 0x7f00_0000]).has(&[("7", Legal)]);
    strict(quotient, [ONE, 0]).has(&[("inf", Agree), ("7", Disputed)]);
    strict(&call("fmod", "", 2), [bits(-1.0), bits(4.0)]).has(&[
        ("3", Agree),
        ("-1", Legal),
        ("8", Forbidden),
    ]);
}

#[test]
fn no_contraction_keeps_arithmetic_apart_but_not_two_conversions() {
    let narrowed = |first: &str| {
        let body = format!("{first}\n%r = fptrunc precise float %a to half");
        shader("dynamic rn", &body, [ONE, ONE])
    };
    narrowed("%a = fmul precise float %x, %y").has(&[("1", Agree), ("0x3c01", Forbidden)]);
    narrowed("%i = fptosi float %x to i32\n%a = sitofp precise i32 %i to float").has(&[
        ("1", Agree),
        ("0x3c01", Legal),
        ("7", Forbidden),
    ]);
}

#[test]
fn round_may_send_a_tie_either_way() {
    strict(&call("round", "", 1), [bits(2.5), 0]).has(&[("3", Agree), ("2", Legal)]);
    strict(&call("round", "", 1), [0x3eff_ffff, 0]).has(&[("0", Agree), ("1", Forbidden)]);
    strict(&call("roundeven", "", 1), [bits(2.5), 0]).has(&[("3", Forbidden)]);
}

#[test]
fn quantizing_gives_no_half_subnormal() {
    let quantize = call("quantize", "", 1);
    strict(&quantize, [0x3580_0000, 0]).has(&[
        ("0", Agree),
        ("-0", Legal),
        ("0x35800000", Forbidden),
    ]);
    strict(&quantize, [bits(65536.0), 0]).has(&[("inf", Agree), ("65504", Forbidden)]);
    strict(&quantize, [0x3f80_0001, 0]).has(&[
        ("1", Agree),
        ("0x3f802000", Legal),
        ("0x3f800001", Forbidden),
    ]);
}

#[test]
fn ldexp_and_conversions_have_a_domain() {
    let ldexp = |power: i32| format!("%r = call float @canonball.ldexp(float %x, i32 {power})");
    strict(&ldexp(-127), [bits(4.0), 0]).has(&[("0x01000000", Agree), ("0", Legal)]);
    strict(&ldexp(129), [bits(0.125), 0]).has(&[("7", Legal)]);
    strict(&ldexp(3), [ONE, 0]).has(&[("7", Forbidden)]);
    strict("%r = fptosi float %x to i32", [INFINITY, 0]).has(&[("7", Unjudged)]);
}

#[test]
fn a_mode_that_the_device_does_not_declare_promises_nothing() {
    let on = |names: &[&str]| {
        let declared = names.iter().map(|name| Declared::from_property(name).unwrap()).collect();
        Example { contract: Contract::Vulkan { declared }, ..shader("ieee", PRODUCT, [1, ONE]) }
    };
    on(&["shaderDenormPreserveFloat32"]).has(&[("0", Forbidden)]);
    on(&["shaderDenormPreserveFloat16"])
        .has(&[("0", Unjudged)])
        .needs("0", Freedom::UndeclaredMode);
}

#[test]
fn a_function_is_bounded_only_on_part_of_its_domain() {
    let of = |name, x| strict(&call(name, "", 1), [bits(x), 0]);
    of("sin", 0.0).has(&[("0.0004", Legal), ("0.0006", Forbidden)]);
    of("sin", 4.0).has(&[("7", Unjudged)]);
    of("exp2", 1.0).has(&[("0x40000004", Legal), ("0x40000008", Forbidden)]);
    of("log", -1.0).has(&[("7", Legal)]);
}

#[test]
fn a_formula_may_be_arranged_in_any_way() {
    let mix = "%r = call float @canonball.mix(float %x, float %y, float 0.25)";
    strict(mix, [ONE, bits(5.0)]).has(&[("2", Agree), ("0x40000002", Legal), ("2.001", Forbidden)]);

    // `x * y + y * x` may become `(x + x) * y`.
    let dot = "%a = insertelement <2 x float> zeroinitializer, float %x, i32 0
               %b = insertelement <2 x float> %a, float %y, i32 1
               %c = shufflevector <2 x float> %b, <2 x float> %b, <2 x i32> <i32 1, i32 0>
               %r = call float @canonball.dot(<2 x float> %b, <2 x float> %c)";
    strict(dot, [bits(f32::MAX), 0]).has(&[("0", Agree), ("nan", Legal)]);
    strict(dot, [bits(1e30), 0]).has(&[("0", Agree), ("nan", Forbidden)]);
}

#[test]
fn a_formula_may_be_regrouped_with_its_operands() {
    // `y * (y * x)` may become `(y * y) * x`.
    let dot = "%p = fmul float %y, %x
               %a = insertelement <2 x float> zeroinitializer, float %y, i32 0
               %b = insertelement <2 x float> zeroinitializer, float %p, i32 0
               %r = call float @canonball.dot(<2 x float> %a, <2 x float> %b)";
    shader("dynamic", dot, [bits(1e-20), bits(1e25)]).has(&[("inf", Unjudged)]);
    shader("dynamic", dot, [bits(1e-5), bits(1e10)]).has(&[("inf", Forbidden)]);
}
