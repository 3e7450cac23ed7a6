//! LangRef.

use super::*;

const CANONICALIZE: &str = "%r = call float @llvm.canonicalize.f32(float %x)";
const MINNUM: &str = "%r = call float @llvm.minnum.f32(float %x, float %y)";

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
    example(COMPILED, "ieee", computed, [0x7fa0_0000, 0])
        .breaks("0x7fa00000", Guarantee::CanonicalQuiet);

    // A difference of two normal numbers, which only a flushing output mode can have flushed.
    let tiny = [0x0080_0001, 0x8080_0000];
    example(LLVM, "preserve-sign", computed, tiny).has(&[("0x1", Disputed)]);
    example(LLVM, "ieee,preserve-sign", computed, tiny).breaks("0x1", Guarantee::CanonicalFlush);
}

#[test]
fn a_computed_nan_is_preferred_or_comes_from_an_operand() {
    let product = "%r = fmul float %x, %y";
    example(LLVM, "ieee", product, [0x7fa0_0000, 0x3f80_0000])
        .has(&[("0x7fe00000", Agree), ("0xffa00000", Legal), ("0xffc00000", Legal)])
        .breaks("0x7fc00001", Guarantee::NanBits);
    let gpu = Contract::llvm(22, true);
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
    example(Contract::of(Dialect::Kernel), "dynamic", negate, [1, 0])
        .has(&[("0x80000001", Agree), ("0x0", Legal)]);
    example(Contract::of(Dialect::Kernel), "ieee", negate, [0x7fa0_0000, 0])
        .has(&[("0x7fc01234", Legal)]);
}

#[test]
fn output_flushing_is_optional_and_input_flushing_is_not() {
    let product = "%r = fmul float %x, %y";
    let input = [0x8000_0010, 0x3f80_0000];
    example(LLVM, "preserve-sign,ieee", product, input).has(&[
        ("0x80000000", Agree),
        ("0x80000010", Legal),
        ("0x0", Forbidden),
    ]);
    example(LLVM, "positive-zero", product, input).has(&[("0x0", Agree), ("0x80000010", Disputed)]);
    example(LLVM, "preserve-sign", "%r = fcmp oeq float %x, 0.0", input)
        .has(&[("0x1", Agree), ("0x0", Forbidden)]);
    example(LLVM, "preserve-sign", "%r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)", input)
        .breaks("0x1", Guarantee::Value);
}

#[test]
fn only_a_subnormal_that_passes_through_may_escape_its_flush() {
    let times =
        |factor| example(LLVM, "preserve-sign", "%r = fmul float %x, %y", [16, bits(factor)]);
    times(-1.0).has(&[("-0", Agree), ("0x80000010", Disputed)]);
    times(2.0).has(&[("0", Agree), ("0x20", Forbidden)]);
    example(LLVM, "preserve-sign", &call("ceil", "", 1), [16, 0]).has(&[("1", Forbidden)]);

    let of_half = "%h = bitcast i16 1 to half\n%r = fcmp oeq half %h, 0.0";
    example(LLVM, "preserve-sign", of_half, [0, 0]).has(&[("0x0", Forbidden)]);
    example(COMPILED, "preserve-sign", of_half, [0, 0]).needs("0x0", Freedom::UnflushedHalf);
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
fn a_zero_that_comes_of_underflow_is_no_flush() {
    example(LLVM, "ieee", "%r = fmul float %x, %y", [1, 1]).breaks("0x1", Guarantee::Value);
}

#[test]
fn minnum_follows_the_release() {
    let (signalling, zeros) = ([0x7fa0_0000, 0x3f80_0000], [0, 0x8000_0000]);
    example(LLVM, "ieee", MINNUM, signalling).has(&[("0x3f800000", Agree), ("0x7fe00000", Legal)]);
    example(LLVM_16, "ieee", MINNUM, signalling).has(&[("0x7fe00000", Disputed)]);
    example(LLVM, "ieee", MINNUM, [0x7fc0_0000, 0x3f80_0000])
        .breaks("0x7fc00000", Guarantee::Value);
    example(LLVM, "ieee", MINNUM, zeros).has(&[("0x80000000", Agree), ("0x0", Forbidden)]);
    example(COMPILED, "ieee", MINNUM, zeros).has(&[("0x0", Disputed)]);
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
fn from_release_23_nsz_frees_only_operands() {
    let on = |body: &str, input| example(Contract::llvm(23, false), "ieee", body, input);
    on(&call("fabs", "nsz", 1), [0, 0]).has(&[("-0", Forbidden)]);
    on("%r = fsub nsz float %x, %y", [ONE, ONE]).has(&[("-0", Forbidden)]);
    on("%r = fmul nsz float %x, %y", [0, ONE]).has(&[("-0", Legal)]);
}

#[test]
fn poison_is_undefined_behaviour_in_a_c_function_and_not_in_an_intrinsic() {
    let calling = |callee| {
        let body = format!("%p = fadd nnan float %x, %x\n%r = call float @{callee}(float %p)");
        example(LLVM, "ieee", &body, [0x7fc0_0000, 0])
    };
    calling("expf").has(&[("undefined behaviour", Unjudged), ("poison", Legal)]);
    calling("llvm.exp.f32").has(&[("undefined behaviour", Forbidden)]);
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
fn minimum_and_minimumnum_order_the_zeros_and_differ_in_nans() {
    let (quiet, zeros) = ([0x7fc0_0000, ONE], [0, NEGATIVE_ZERO]);
    for (name, on_nan) in [("minimum", "0x7fc00000"), ("minimumnum", "1.0")] {
        let other = if on_nan == "1.0" { "nan" } else { "1.0" };
        example(LLVM, "ieee", &call(name, "", 2), quiet)
            .has(&[(on_nan, Agree), (other, Forbidden)]);
        example(LLVM, "ieee", &call(name, "", 2), zeros).has(&[("-0", Agree), ("0", Forbidden)]);
    }
    example(LLVM, "ieee", &call("minimumnum", "", 2), [0x7fa0_0000, ONE])
        .has(&[("nan", Forbidden)]);
}

#[test]
fn from_release_23_nsz_lets_a_minimum_pick_a_zero_but_not_make_one() {
    let llvm_23 = Contract::llvm(23, false);
    for name in ["minnum", "minimum", "minimumnum"] {
        let on = |contract, input| example(contract, "ieee", &call(name, "nsz", 2), input);
        on(LLVM, [0, ONE]).has(&[("-0", Legal)]);
        for input in [[0, ONE], [0, 0]] {
            on(llvm_23, input).has(&[("-0", Forbidden)]).executes_to("0x00000000");
        }
        on(llvm_23, [0, NEGATIVE_ZERO]).has(&[("-0", Agree), ("0", Legal)]);
        on(llvm_23, [NEGATIVE_ZERO, ONE]).has(&[("-0", Agree), ("0", Legal)]);
        on(llvm_23, [0, bits(-1.0)]).has(&[("0", Forbidden), ("-0", Forbidden)]);
        let beside_a_nan = if name == "minimum" { Forbidden } else { Legal };
        on(llvm_23, [0, 0x7fc0_0000]).has(&[("-0", beside_a_nan)]);
    }
}

#[test]
fn an_exponent_that_its_type_cannot_hold_is_unspecified() {
    let body =
        "%p = call {float, i8} @llvm.frexp.f32.i8(float %x)\n%r = extractvalue {float, i8} %p, 1";
    example(LLVM, "ieee", body, [0x7e80_0000, 0]).has(&[("127", Agree), ("0", Forbidden)]);
    example(LLVM, "ieee", body, [0x7f00_0000, 0]).needs("0", Freedom::OutsideDomain);
}

#[test]
fn fmuladd_rounds_once_or_twice_and_fma_once() {
    let body = |name| format!("%r = call float @llvm.{name}.f32(float %x, float %x, float %y)");
    let input = [0x3f80_0001, 0xbf80_0002];
    example(LLVM, "ieee", &body("fmuladd"), input).has(&[("0", Agree), ("0x28800000", Legal)]);
    example(LLVM, "ieee", &body("fma"), input).has(&[("0", Forbidden), ("0x28800000", Agree)]);
}

#[test]
fn a_conversion_that_does_not_fit_is_poison_unless_it_saturates() {
    let plain = "%r = fptoui float %x to i8";
    example(LLVM, "ieee", plain, [bits(-0.5), 0]).has(&[("0", Agree), ("poison", Forbidden)]);
    example(LLVM, "ieee", plain, [bits(256.0), 0]).has(&[("poison", Legal)]);
    let saturating = "%r = call i8 @llvm.fptosi.sat.i8.f32(float %x)";
    example(LLVM, "ieee", saturating, [bits(-300.0), 0]).executes_to("0x80");
    example(LLVM, "ieee", saturating, [0x7fc0_0000, 0]).has(&[("0", Agree), ("1", Forbidden)]);
    example(LLVM, "ieee", "%r = fptosi float %x to i1", [bits(-1.5), 0]).executes_to("0x1");
    example(LLVM, "ieee", "%r = sitofp i1 true to float", [0, 0]).executes_to("0xbf800000");
    example(LLVM, "ieee", "%r = uitofp nneg i8 -1 to float", [0, 0]).executes_to("poison");
}

#[test]
fn ldexp_takes_any_exponent_and_underflows_gradually() {
    let body = |power: i64| format!("%r = call float @llvm.ldexp.f32.i64(float %x, i64 {power})");
    example(LLVM, "ieee", &body(1 << 32), [ONE, 0]).executes_to("0x7f800000");
    example(LLVM, "ieee", &body(-149), [ONE, 0]).has(&[("0x1", Agree), ("0", Forbidden)]);
    example(LLVM, "ieee", &body(-149), [bits(1.25), 0]).has(&[
        ("0x1", Agree),
        ("0", Disputed),
        ("-0", Forbidden),
    ]);
}

#[test]
fn a_negative_power_may_invert_a_product_that_stopped_at_the_largest_number() {
    let power = |flags| {
        let body = format!("%r = call {flags} float @canonball.powi(float %x, i32 -1000)");
        example(LLVM, "ieee", &body, [bits(3.0), 0])
    };
    power("constrained rz").has(&[("0", Agree), ("0x00200000", Legal)]);
    power("").has(&[("0x00200000", Forbidden)]);
}

#[test]
fn the_exponent_of_an_infinity_is_any_value_but_no_poison() {
    let body = "%p = call {float, i32} @llvm.frexp.f32.i32(float %x)\n%r = extractvalue {float, i32} %p, 1";
    example(LLVM, "ieee", body, [1, 0]).has(&[("-148", Agree)]);
    example(LLVM, "ieee", body, [INFINITY, 0]).has(&[("77", Legal), ("poison", Forbidden)]);
}

#[test]
fn fpmath_loosens_a_division() {
    let body = "%r = fdiv float %x, %y, !fpmath !{float 2.5}";
    example(LLVM, "ieee", body, [ONE, bits(3.0)])
        .has(&[("0x3eaaaaad", Legal), ("0x3eaaaaaf", Forbidden)]);
}

#[test]
fn what_traps_counts_even_if_nothing_uses_it() {
    let dividing = "%i = bitcast float %x to i32\n%d = sdiv i32 1, %i\n%r = fneg float %y";
    example(LLVM, "ieee", dividing, [0, 0])
        .has(&[("1.0", Unjudged)])
        .executes_to("undefined behaviour");
    example(LLVM, "ieee", dividing, [1, 0]).has(&[("1.0", Forbidden)]);
    let assuming = "%c = fcmp olt float %x, %y\ncall void @llvm.assume(i1 %c)\n%r = fneg float %y";
    example(LLVM, "ieee", assuming, [ONE, 0]).has(&[("1.0", Unjudged)]);
    example(LLVM, "ieee", assuming, [0, ONE]).has(&[("1.0", Forbidden)]);
}

#[test]
fn a_broken_promise_is_poison_and_with_noundef_undefined_behaviour() {
    let body = |attributes| format!("%r = call {attributes} float @llvm.fabs.f32(float %x)");
    example(LLVM, "ieee", &body("nofpclass(inf)"), [INFINITY, 0]).executes_to("poison");
    example(LLVM, "ieee", &body("noundef nofpclass(inf)"), [INFINITY, 0])
        .executes_to("undefined behaviour");
    example(LLVM, "ieee", &body("noundef nofpclass(inf)"), [0, 0])
        .has(&[("0", Agree), ("1", Forbidden)]);
}

#[test]
fn a_shuffle_without_a_source_is_poison_from_release_17() {
    let body = "%v = shufflevector <2 x float> zeroinitializer, <2 x float> poison, <2 x i32> undef
                %r = extractelement <2 x float> %v, i32 0";
    example(LLVM, "ieee", body, [0, 0]).has(&[("poison", Legal)]);
    example(LLVM_16, "ieee", body, [0, 0]).has(&[("7", Legal), ("poison", Forbidden)]);
}

#[test]
fn masks_and_comparisons_stay_exact_on_an_open_nan() {
    let gpu = Contract::llvm(22, true);
    let body = "%n = fsub float %x, %x\n%i = bitcast float %n to i32
                %m = and i32 %i, 2147483647\n%r = icmp ugt i32 %m, 2139095040";
    example(gpu, "ieee", body, [INFINITY, 0]).has(&[("true", Agree), ("false", Forbidden)]);
}

#[test]
fn every_class_mask_tests_the_bits_in_every_mode() {
    for mask in 0..1024 {
        let body = format!("%r = call i1 @llvm.is.fpclass.f32(float %x, i32 {mask})");
        for (class, first, last) in Float::Single.class_ranges() {
            let expected = u64::from(mask & class.bits() != 0);
            let (answer, other) = (format!("{expected:#x}"), format!("{:#x}", 1 - expected));
            example(LLVM, "preserve-sign", &body, [[first, last][usize::from(mask % 2)], 0])
                .has(&[(&answer, Agree), (&other, Forbidden)])
                .executes_to(&answer);
        }
    }
}

#[test]
fn every_predicate_holds_for_its_relations() {
    let names = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    let relations = [[0, NEGATIVE_ZERO], [ONE, 0], [NEGATIVE_ZERO, 1], [0x7fa0_0000, ONE]];
    for (predicate, name) in names.split(' ').enumerate() {
        for (relation, input) in relations.into_iter().enumerate() {
            let answer = format!("{:#x}", predicate >> relation & 1);
            let body = format!("%r = fcmp {name} float %x, %y");
            example(LLVM, "ieee", &body, input).has(&[(&answer, Agree)]).executes_to(&answer);
        }
    }
}

#[test]
fn a_functions_special_values_are_exact_and_the_rest_has_half_its_digits() {
    let power = |x, y| example(LLVM, "ieee", &call("pow", "", 2), [x, bits(y)]);
    power(NEGATIVE_ZERO, 0.5).has(&[("0.0", Agree)]).breaks("-0.0", Guarantee::ZeroSign);
    power(NEGATIVE_ZERO | INFINITY, 0.5).has(&[("inf", Agree), ("nan", Forbidden)]);
    power(ONE, f32::NAN).has(&[("1.0", Agree), ("0x3f800001", Forbidden), ("nan", Forbidden)]);
    power(bits(4.0), 0.5).has(&[
        ("2.0", Agree),
        ("2.0001", Legal),
        ("2.01", Forbidden),
        ("-2.0", Forbidden),
    ]);
}

#[test]
fn a_constrained_operation_rounds_as_it_says_or_else_as_the_route_does() {
    let sum = |mode| {
        format!(
            "%r = call float @llvm.experimental.constrained.fadd.f32(float %x, float %y, metadata !\"round.{mode}\", metadata !\"fpexcept.ignore\")"
        )
    };
    let opposite = [ONE, NEGATIVE_ZERO | ONE];
    example(LLVM, "ieee", &sum("downward"), opposite).breaks("0.0", Guarantee::ZeroSign);
    example(LLVM, "ieee", &sum("dynamic"), opposite).breaks("-0.0", Guarantee::ZeroSign);
    let mut downward = LLVM;
    if let Contract::Llvm { rounding, .. } = &mut downward {
        *rounding = Some(canonball_ir::Rounding::Down);
    }
    example(downward, "ieee", &sum("dynamic"), opposite).breaks("0.0", Guarantee::ZeroSign);
    example(downward, "ieee", &sum("dynamic"), [ONE, bits(-1e-30)]).executes_to("0x3f7fffff");
}

#[test]
fn a_bfloat_in_floats_own_mode_is_disputed() {
    let sum = "%b = bitcast float %x to <2 x bfloat>\n%s = fadd <2 x bfloat> %b, %b\n%r = bitcast <2 x bfloat> %s to i32";
    example(LLVM, "ieee", sum, [1, 0]).has(&[("0x2", Agree), ("0x0", Forbidden)]);
    example(LLVM, "ieee\" \"denormal-fp-math-f32\"=\"preserve-sign", sum, [1, 0]).has(&[
        ("0x2", Agree),
        ("0x0", Disputed),
        ("0x3", Forbidden),
    ]);
}
