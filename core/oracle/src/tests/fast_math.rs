//! LangRef's rewrite-based flags. Random rewrites are tried in the fuzzer's tests.

use super::*;

const NAN: u64 = 0x7fc0_0000;

fn llvm(body: &str, input: [f32; 2]) -> Example {
    example(LLVM, "ieee", body, input.map(bits))
}

#[test]
fn a_product_is_fused_only_if_both_instructions_allow_it() {
    let fused = |product, sum| {
        let body = format!("%p = fmul {product} float %x, %x\n%r = fadd {sum} float %p, %y");
        example(LLVM, "ieee", &body, [0x3f80_0001, 0xbf80_0002])
    };
    fused("contract", "contract").has(&[
        ("0x0", Agree),
        ("0x28800000", Legal),
        ("0x28800001", Forbidden),
    ]);
    fused("", "contract").has(&[("0x28800000", Forbidden)]);
    fused("contract", "").has(&[("0x28800000", Forbidden)]);
}

#[test]
fn a_lone_operation_has_few_rewrites() {
    llvm("%r = fdiv arcp float %x, %y", [5.0, 3.0])
        .has(&[("0x3fd55555", Agree), ("0x3fd55556", Legal)])
        .breaks("0x3fd55554", Guarantee::Rounding);
    llvm("%r = fadd reassoc float %x, %y", [0.0, 0.0]).has(&[("-0", Forbidden)]);
    llvm("%r = fadd reassoc float %x, %x", [1.0, 0.0]).has(&[("0", Forbidden)]);
    llvm("%r = fsub reassoc float %x, %x", [f32::INFINITY, 0.0])
        .has(&[("0", Legal), ("1", Forbidden)]);
    example(LLVM, "ieee", "%r = fmul reassoc float %x, 0.0", [NAN, 0]).has(&[("0", Legal)]);
    example(LLVM, "ieee", "%r = fmul reassoc float %x, 2.0", [NAN, 0]).has(&[("0", Forbidden)]);
    example(LLVM, "preserve-sign", "%r = fmul reassoc float %x, -1.0", [1, 0])
        .has(&[("0x80000001", Legal)]);
}

#[test]
fn a_rewrite_takes_in_only_flagged_instructions() {
    let cancelled = |first, second| {
        llvm(
            &format!("%s = fadd {first} float %x, %y\n%r = fsub {second} float %s, %y"),
            [1e-10, 1.0],
        )
    };
    cancelled("reassoc", "reassoc")
        .has(&[("0", Agree), ("1e-10", Legal), ("0.001", Forbidden), ("nan", Forbidden)])
        .needs("1e-10", Freedom::Regrouping);
    for (first, second) in [
        ("", "reassoc"),
        ("reassoc", ""),
        ("arcp", "arcp"),
        ("afn", "afn"),
        ("contract", "reassoc"),
    ] {
        cancelled(first, second).has(&[("1e-10", Forbidden)]);
    }
}

#[test]
fn what_lies_between_two_flagged_instructions_may_vanish() {
    let betweens = [
        "%t = fmul float %s, 1.0",
        "%t = select i1 true, float %s, float %y",
        "%t = call float @llvm.maxnum.f32(float %s, float %s)",
        "%i = bitcast float %s to i32\n%j = and i32 %i, -1\n%t = bitcast i32 %j to float",
    ];
    for between in betweens {
        let body =
            format!("%s = fadd reassoc float %x, %y\n{between}\n%r = fsub reassoc float %t, %y");
        llvm(&body, [1e-10, 1.0]).has(&[("1e-10", Legal), ("0.001", Forbidden)]);
    }
}

#[test]
fn an_input_on_which_some_order_leaves_the_range_has_no_bound() {
    let product = |flags| format!("%p = fmul {flags} float %x, %y\n%r = fmul {flags} float %p, %x");
    llvm(&product("reassoc"), [1e20, 1e-30]).has(&[("inf", Unjudged), ("poison", Forbidden)]);
    llvm(&product("reassoc ninf"), [1e20, 1e-30]).has(&[("poison", Unjudged)]);
    llvm(&product("reassoc"), [1e-30, 1e30]).has(&[("0", Legal), ("1", Forbidden)]);
    llvm(&product("reassoc"), [1e20, 1e20]).has(&[("3e38", Unjudged), ("0", Forbidden)]);
    let quotient = "%d = fsub reassoc float %x, %y\n%r = fdiv reassoc float 1.0, %d";
    llvm(quotient, [1.0000001, 1.0]).has(&[("-1", Unjudged)]);
    llvm(quotient, [3.0, 1.0]).has(&[("0.5", Agree), ("-0.5", Forbidden)]);
}

#[test]
fn poison_from_a_rewrite_spreads_through_a_condition() {
    let body = "%s = fadd reassoc float %x, %y\n%d = fsub reassoc ninf float %s, %x
                %c = fcmp oeq float %d, 0.0\n%t = select i1 %c, float 1.0, float 2.0
                %r = call reassoc float @llvm.fabs.f32(float %t)";
    llvm(body, [f32::MAX, -2.0]).has(&[("poison", Unjudged)]);
}

#[test]
fn a_flagged_negation_may_become_a_product_that_flushes() {
    let negated = |flag| {
        let body = format!("%n = fneg {flag} float %y\n%r = fmul reassoc float %n, %x");
        example(LLVM, "preserve-sign,ieee", &body, [1, bits(-1e30)])
    };
    negated("reassoc").has(&[("0", Legal)]);
    negated("").has(&[("0", Forbidden)]);
}

#[test]
fn a_clamp_binds_what_has_no_bound() {
    let clamped = "%s = fadd reassoc float %x, %y\n%t = fsub reassoc float %s, %y
                   %u = call reassoc float @llvm.maximumnum.f32(float %t, float 0.0)
                   %v = call reassoc float @llvm.minimumnum.f32(float %u, float 1.0)
                   %r = fmul reassoc float %v, 4.0";
    llvm(clamped, [0.5, f32::INFINITY]).has(&[("2", Legal), ("5", Forbidden), ("-1", Forbidden)]);
}

#[test]
fn a_function_of_a_regrouped_operand_is_bounded() {
    for (function, near) in [("sin", "0.1411201"), ("log", "1.098612"), ("sqrt", "1.732052")] {
        let body = format!(
            "%s = fadd reassoc float %x, %y\n%t = fadd reassoc float %s, %y
             %r = call reassoc float @llvm.{function}.f32(float %t)"
        );
        llvm(&body, [1.0, 1.0]).has(&[(near, Legal), ("0.5", Forbidden)]);
    }
}

#[test]
fn afn_allows_an_estimate_and_a_gross_error_is_disputed() {
    llvm(&call("sqrt", "afn", 1), [4.0, 0.0])
        .has(&[("2", Agree), ("2.001", Legal), ("-2", Disputed), ("3", Disputed)])
        .needs("-2", Freedom::GrossApproximation);
    llvm("%r = fdiv afn float %x, %y", [4.0, 2.0]).has(&[("2.001", Legal), ("3", Forbidden)]);
    llvm("%r = fadd afn float %x, %y", [1.0, 1.0]).has(&[("2.001", Forbidden)]);
    llvm(&call("floor", "afn", 1), [2.5, 0.0]).has(&[("2.001", Forbidden)]);
}
