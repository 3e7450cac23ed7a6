//! The OpenCL SPIR-V Environment, and OpenCL.std.

use super::*;

const OPENCL: Contract = Contract::of(Dialect::Kernel);

#[test]
fn opencl_division_may_be_off_by_two_and_a_half_units() {
    // 1/3 lies a third of a unit below 0x3eaaaaab.
    example(OPENCL, "ieee", "%r = fdiv float %x, %y", [0x3f80_0000, 0x4040_0000]).has(&[
        ("0x3eaaaaa8", Forbidden),
        ("0x3eaaaaa9", Legal),
        ("0x3eaaaaab", Agree),
        ("0x3eaaaaad", Legal),
        ("0x3eaaaaae", Forbidden),
    ]);
}

#[test]
fn a_device_that_has_subnormals_must_keep_them_without_any_mode() {
    let on = |declared| {
        example(Contract::OpenCl { declared }, "dynamic", "%r = fmul float %x, %y", [1, ONE])
    };
    on(crate::Declared::DENORM_PRESERVE_FLOAT32).has(&[("0", Forbidden)]);
    on(crate::Declared::DENORM_PRESERVE_FLOAT64).has(&[("0", Legal)]);
}

#[test]
fn an_undefined_value_of_opencl_may_come_back_as_poison() {
    let sum = "%r = fadd nnan float %x, %y";
    example(OPENCL, "ieee", sum, [0x7fc0_0000, 0]).has(&[("0x1", Legal), ("poison", Legal)]);
    example(OPENCL, "ieee", sum, [0, 0]).has(&[("poison", Forbidden)]);
}

#[test]
fn a_builtin_flushes_only_the_widths_whose_mode_allows_it() {
    let body = "%h = call spir_func half @_Z12convert_halff(float %x)\n%r = fpext half %h to float";
    let mode = "ieee\" \"denormal-fp-math-f32\"=\"preserve-sign";
    example(LLVM, mode, body, [0x3380_0000, 0]).executes_to("0x33800000");
}

#[test]
fn a_kernel_that_ignores_its_flush_mode_is_disputed() {
    example(OPENCL, "preserve-sign", "%r = fmul float %x, 1.0", [0x8000_0001, 0]).has(&[
        ("0x80000000", Agree),
        ("0x0", Legal),
        ("0x80000001", Disputed),
    ]);
}

#[test]
fn sign_keeps_a_zero_and_makes_one_of_a_nan() {
    let sign = call("sign", "", 1);
    example(OPENCL, "ieee", &sign, [NEGATIVE_ZERO, 0]).has(&[("-0", Agree), ("0", Forbidden)]);
    example(OPENCL, "ieee", &sign, [0xffc0_0000, 0]).has(&[
        ("0", Agree),
        ("-0", Legal),
        ("-1", Forbidden),
    ]);
    example(OPENCL, "dynamic", &sign, [1, 0]).has(&[("1", Agree), ("0", Legal)]);
}

#[test]
fn fmod_is_exact_and_the_core_remainder_has_only_a_sign_and_a_size() {
    let input = [bits(5.5), bits(2.0)];
    example(OPENCL, "ieee", &call("frem", "opencl", 2), input)
        .has(&[("1.5", Agree), ("1.25", Forbidden)]);
    example(OPENCL, "ieee", &call("frem", "", 2), input).has(&[
        ("1.5", Agree),
        ("1.25", Unjudged),
        ("-0.5", Forbidden),
        ("3.5", Forbidden),
    ]);
}

#[test]
fn remquo_fixes_the_sign_and_seven_bits() {
    let body = "%r = call i32 @canonball.remquo(float %x, float %y)";
    example(OPENCL, "ieee", body, [bits(-131.0), ONE]).has(&[
        ("-3", Agree),
        ("-131", Legal),
        ("-259", Legal),
        ("-11", Forbidden),
        ("125", Forbidden),
    ]);
    example(OPENCL, "ieee", body, [ONE, 0]).has(&[("0", Agree), ("128", Forbidden)]);
    example(LLVM, "ieee", body, [bits(-131.0), ONE]).has(&[("-11", Legal), ("-4", Forbidden)]);
}

#[test]
fn fract_stays_below_one() {
    let fract = call("fract", "", 1);
    example(OPENCL, "ieee", &fract, [bits(-1e-20), 0])
        .has(&[("0x3f7fffff", Agree), ("1", Forbidden)]);
    for x in [NEGATIVE_ZERO, NEGATIVE_ZERO | INFINITY] {
        example(OPENCL, "ieee", &fract, [x, 0]).has(&[("-0", Agree), ("0", Disputed)]);
    }
    example(OPENCL, "ieee", &fract, [INFINITY, 0]).executes_to("0x00000000");
}

#[test]
fn the_common_functions_are_undefined_outside_their_domain() {
    example(OPENCL, "ieee", &call("fmin", "", 2), [INFINITY, ONE]).has(&[("7", Legal)]);
    example(OPENCL, "ieee", &call("minnum", "", 2), [INFINITY, ONE]).has(&[("7", Forbidden)]);
    let clamp = "%r = call float @canonball.nclamp(float %x, float %y, float 2.0)";
    example(OPENCL, "ieee", clamp, [0x7fc0_0000, ONE]).has(&[("1", Agree), ("2", Forbidden)]);
    example(OPENCL, "ieee", clamp, [0, bits(3.0)]).has(&[("7", Legal)]);
}

#[test]
fn a_conversion_rounds_and_saturates_as_it_is_decorated() {
    example(OPENCL, "ieee", "%r = fptosi float %x to i8", [bits(300.0), 0]).has(&[("5", Legal)]);
    example(OPENCL, "ieee", "%r = fptosi rp sat float %x to i8", [bits(1.25), 0])
        .executes_to("0x02");
    example(OPENCL, "ieee", "%r = fptrunc float %x to half", [bits(65535.0), 0])
        .has(&[("inf", Agree), ("0x7bff", Forbidden)]);
    example(OPENCL, "ieee", "%r = fptrunc rz float %x to half", [bits(65535.0), 0])
        .has(&[("0x7bff", Agree), ("inf", Forbidden)]);
}

#[test]
fn a_choice_may_quiet_a_signalling_nan_and_change_nothing_else() {
    let body = "%c = fcmp oeq float %y, 0.0\n%r = select i1 %c, float %x, float %y";
    example(OPENCL, "ieee", body, [0x7fa0_0000, 0]).has(&[
        ("0x7fa00000", Agree),
        ("0x7fe00000", Legal),
        ("0xffe00000", Forbidden),
    ]);
    example(LLVM, "ieee", body, [0x7fa0_0000, 0]).has(&[("0x7fe00000", Forbidden)]);
}

#[test]
fn poison_may_stand_for_an_undefined_value_that_only_one_choice_leads_to() {
    // The sum overflows or, rounded toward zero, does not. Either way the answer is false.
    let body = "%h = fptrunc float %x to half\n%s = fadd half %h, %h\n%m = fmul ninf half %s, 0.0\n\
                %c = fcmp olt half %m, 0xH7E00\n%r = uitofp i1 %c to float";
    example(OPENCL, "ieee", body, [0x477f_e000, 0]).has(&[("poison", Legal)]);
    example(OPENCL, "ieee", body, [ONE, 0]).has(&[("poison", Forbidden)]);
}

#[test]
fn a_function_has_its_bound_and_its_special_values_are_exact() {
    let of = |name, x| example(OPENCL, "ieee", &call(name, "", 1), [x, 0]);
    of("exp2", ONE).has(&[("2", Agree), ("0x40000003", Legal), ("0x40000004", Forbidden)]);
    of("tanh", INFINITY).has(&[("1", Agree), ("0x3f7fffff", Forbidden)]);
    of("sin", NEGATIVE_ZERO).breaks("0", Guarantee::ZeroSign);
}
