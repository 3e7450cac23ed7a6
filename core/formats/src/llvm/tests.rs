use canonball_ir::{DenormalMode, Denormals, Float, Program, Scalar, Type};

use super::{Form, Module, harness, read_program};

fn expression(text: &str) -> String {
    read_program(text).unwrap().expression()
}

fn refusal(text: &str) -> String {
    read_program(text).unwrap_err().to_string()
}

#[test]
fn reads_what_opt_prints() {
    let text = r#"
        ; Function Attrs: nounwind
        define noundef nofpclass(ninf nan) <2 x half> @"f0"(<2 x half> noundef %0) #0 !dbg !4 {
          %2 = tail call nnan <2 x half> @llvm.minnum.v2f16(<2 x half> %0, <2 x half> splat (half 0xH3C00)) #1, !dbg !5
          %"a b" = fadd fast <2 x half> %2, <half poison, half -2.5e+00>
          ret <2 x half> %"a b"
        }
        attributes #0 = { nounwind memory(argmem: write) "denormal-fp-math"="ieee,positive-zero" }
    "#;
    let program = read_program(text).unwrap();
    assert_eq!(
        program.expression(),
        "fadd reassoc nnan ninf nsz arcp contract afn(minnum nnan(x, 1.0), <poison -2.5>)"
    );
    assert_eq!(program.result_promise().never.bits(), 0x7);
    let modes = Denormals { output: DenormalMode::Ieee, input: DenormalMode::PositiveZero };
    assert_eq!(program.environment().of(Float::Single), modes);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let text = "define float @f0(float %x) {\n  %r = fneg float %x ; flip\n  ret float %r\n}\n";
    assert_eq!(expression(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), "fneg(x)");
}

#[test]
fn blocks_may_come_in_any_order_and_the_entry_may_be_unnamed() {
    let text = "
        define float @f0(i1 %c, float %x) {
          br i1 %c, label %flip, label %join
        join:
          %r = phi float [ %n, %flip ], [ 1.0, %0 ], [ 2.0, %dead ]
          ret float %r
        dead:
          br label %join
        flip:
          %n = fneg float %x
          br label %join
        }";
    assert_eq!(expression(text), "phi(1.0, fneg(y)) after br x");
}

#[test]
fn a_kernel_returns_what_it_stores_and_its_builtins_are_known() {
    for pointer in ["ptr addrspace(1)", "<2 x float> addrspace(1)*"] {
        let text = format!(
            "define spir_kernel void @f0({pointer} writeonly initializes((0, 8)) %out, <2 x float> %x) {{
               %r = call spir_func <2 x float> @_Z4fminDv2_fS_(<2 x float> %x, <2 x float> zeroinitializer)
               store <2 x float> %r, {pointer} %out, align 8
               ret void
             }}"
        );
        assert_eq!(expression(&text), "minnum opencl(x, 0.0)");
    }
}

#[test]
fn builtins_are_known_by_their_whole_mangled_name() {
    let call = |result: &str, symbol: &str, ty: &str| {
        let call = format!("%r = call spir_func {result} @{symbol}({ty} %x)");
        read_program(&format!("define {result} @f0({ty} %x) {{ {call}\n ret {result} %r }}"))
            .map(|p| p.expression())
            .ok()
    };
    assert_eq!(call("i32", "_Z5isnanDh", "half").unwrap(), "zext(is.fpclass(x, 0x3))");
    assert_eq!(
        call("<2 x i64>", "_Z7signbitDv2_d", "<2 x double>").unwrap(),
        "sext(icmp slt(bitcast(x), 0))"
    );
    assert_eq!(
        call("<2 x half>", "_Z13convert_half2Dv2_f", "<2 x float>").unwrap(),
        "fptrunc opencl(x)"
    );
    assert_eq!(
        call("<2 x half>", "_Z17convert_half2_rtzDv2_f", "<2 x float>").unwrap(),
        "fptrunc opencl rz(x)"
    );
    assert_eq!(call("float", "_Z3sinf", "float").unwrap(), "sin opencl(x)");
    assert_eq!(call("float", "_Z5sinpif", "float"), None);
}

#[test]
fn a_signalling_nan_keeps_its_bits() {
    assert_eq!(
        expression("define float @f0() { ret float 0x7FF4000000000000 }"),
        "sNaN(0x7fa00000)"
    );
}

/// The body of a function of the float `x` that returns the float `r`.
fn function(body: &str) -> String {
    format!("define float @f0(float %x) {{\n{body}\n ret float %r\n}}")
}

#[test]
fn what_is_outside_the_subset_is_named_and_never_guessed() {
    for (body, expected) in [
        ("%r = call float @llvm.novel.f32(float %x, metadata !0)", "a call of llvm.novel"),
        ("%r = call float @f0(float %x)", "recursion"),
        ("%r = fdiv float %x, %x, !fpmath !{float 8.0}", "`!fpmath` above 3 ULP"),
        ("%w = fpext float %x to fp128", "the type fp128"),
        (
            "%v = insertelement <32 x float> poison, float %x, i32 0",
            "a vector of 32 lanes (2 to 16 are read)",
        ),
        ("%r = load float, ptr @global", "a global variable"),
        ("%s = alloca i16\n%r = load float, ptr %s", "an access outside its variable"),
        ("%s = alloca {i8, float}", "a struct with padding or a pointer in it"),
        (
            "%r = fadd float %x, bitcast (i32 ptrtoint (ptr @g to i32) to float)",
            "a constant expression",
        ),
    ] {
        assert_eq!(refusal(&function(body)), format!("cannot read {expected}"));
    }
    let big_endian = format!("target datalayout = \"E-m:e\"\n{}", function("%r = fneg float %x"));
    assert_eq!(refusal(&big_endian), "cannot read a big-endian module");
}

#[test]
fn a_mistake_is_told_from_what_is_merely_outside() {
    for (body, expected) in [
        ("%r = fadd float %x, 1", "expected a value of type float, found `1`"),
        (
            "%r = fadd float %x, 0x3FB999999999999A",
            "expected a value of type float, found `0x3FB999999999999A`",
        ),
        ("%r = add float %x, %x", "add does not take (float, float) to float"),
        ("%r = fneg float %y", "a value is used but not defined"),
        ("%r = fneg float %x\n%r = fneg float %x", "a value is defined twice"),
        ("br label %nowhere\nl:", "a branch names no block"),
    ] {
        let error = read_program(&function(body)).unwrap_err();
        assert_eq!(
            (error.construct.as_str(), error.is_malformed, error.at.is_some()),
            (expected, true, true)
        );
    }
}

#[test]
fn release_23_has_its_own_floats_and_modes() {
    let text = "define float @f0() denormal_fpenv(dynamic, float: preservesign|ieee) {
        %a = fadd float f0x40490FDB, 1.000000e-01
        %b = fadd float -inf, +snan(0x1)
        %r = fadd float %a, %b
        ret float %r }";
    assert_eq!(expression(text), "fadd(fadd(3.1415927, 0.1), fadd(-inf, sNaN(0x7f800001)))");
    let modes = [Float::Half, Float::Single]
        .map(|float| read_program(text).unwrap().environment().of(float).to_string());
    assert_eq!(modes, ["dynamic,dynamic", "preserve-sign,ieee"]);
}

#[test]
fn an_attribute_that_loosens_a_function_loosens_each_instruction() {
    let text = "define float @f0(float %x) #0 { %r = fneg float %x ret float %r }
                attributes #0 = { \"no-nans-fp-math\"=\"true\" \"no-infs-fp-math\"=\"false\" }";
    // The bitcast stands for the return, which may become a phi.
    assert_eq!(expression(text), "bitcast nnan(fneg nnan(x))");
}

#[test]
fn slots_become_values_and_phis() {
    let body = "%s = alloca float
        store float 1.0, ptr %s
        %c = fcmp olt float %x, 0.0
        br i1 %c, label %then, label %join
      then:
        store float %x, ptr %s
        br label %join
      join:
        %r = load float, ptr %s";
    assert_eq!(expression(&function(body)), "phi(1.0, x) after br fcmp olt(x, 0.0)");
    assert_eq!(expression(&function("%s = alloca float\n%r = load float, ptr %s")), "undef");
}

#[test]
fn part_of_a_slot_can_be_overwritten() {
    let body = "%s = alloca float
        store float 1.0, ptr %s
        %top = getelementptr i8, ptr %s, i64 3
        store i8 -64, ptr %top
        %r = load float, ptr %s";
    let halves = "insertelement(insertelement(undef, 0, 0), bitcast(insertelement(insertelement(undef, -128, 0), -64, 1)), 1)";
    assert_eq!(expression(&function(body)), format!("bitcast({halves})"));
}

#[test]
fn calls_are_inlined_with_their_pointers_and_their_returns() {
    let callee = "define float @pick(ptr %p, i1 %c) {
        br i1 %c, label %a, label %b
      a: %v = load float, ptr %p
         ret float %v
      b: ret float 2.0 }";
    let body = "%s = alloca float\nstore float %x, ptr %s\n%r = call float @pick(ptr %s, i1 true)";
    assert_eq!(expression(&(function(body) + callee)), "phi(x, 2.0) after br true");
    let elsewhere = callee.replace("%c) {", "%c) \"denormal-fp-math\"=\"preserve-sign\" {");
    assert_eq!(
        refusal(&(function(body) + &elsewhere)),
        "cannot read a call of a function in another denormal mode"
    );
}

#[test]
fn calls_that_double_at_each_level_are_refused_at_the_limit() {
    let level = |n: usize| {
        let call = format!("call float @f{}(float", n + 1);
        format!(
            "define float @f{n}(float %x) {{ %a = {call} %x)\n%r = {call} %a)\nret float %r }}\n"
        )
    };
    let text =
        (0..60).map(level).collect::<String>() + "define float @f60(float %x) { ret float %x }";
    assert_eq!(refusal(&text), "cannot read more than 16384 values or 1024 blocks");
}

#[test]
fn an_excerpt_keeps_its_callees_and_its_lines() {
    let text = "@p = global ptr @named\n\
        define float @other() {\n ret float 0.0\n}\n\
        define float @named() {\n ret float 0.0\n}\n\
        define internal float @callee() { ret float 1.0 }\n\
        define hidden float @f() { %r = call float @callee() ret float %r }";
    let excerpt = Module::index(text).unwrap().keeping(&["f"]);
    let words = excerpt.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let expected = [
        "@p = global ptr @named",
        "",
        "",
        "",
        "define float @named() { unreachable }",
        "",
        "",
        "define float @callee() { ret float 1.0 }",
        "define float @f() { %r = call float @callee() ret float %r }",
    ];
    assert_eq!(words.collect::<Vec<_>>(), expected);
}

#[test]
fn powi_is_written_only_with_the_exponent_that_llvm_supports() {
    for (ty, is_supported) in [("i32", true), ("i8", false), ("i64", false)] {
        let text = format!(
            "define float @f0(float %x, {ty} %n) {{
            %r = call float @llvm.powi.f32.{ty}(float %x, {ty} %n)
            ret float %r }}"
        );
        assert_eq!(Form::Function.expresses(&read_program(&text).unwrap()), is_supported, "{ty}");
    }
}

#[test]
fn every_truncation_is_an_error() {
    let text = "define i1 @f0(<2 x float> nofpclass(nan) %x) \"denormal-fp-math\"=\"dynamic\" {
        %s = shufflevector <2 x float> %x, <2 x float> poison, <2 x i32> <i32 1, i32 poison>
        %e = extractelement <2 x float> %s, i64 0
        %r = call i1 @llvm.is.fpclass.f32(float %e, i32 3)
        ret i1 %r }";
    assert_eq!(expression(text), "is.fpclass(extractelement(shufflevector(x, poison), 0), 0x3)");
    for end in 0..text.len() {
        assert!(read_program(&text[..end]).is_err(), "{}", &text[..end]);
    }
}

#[test]
fn packed_lanes_lie_end_to_end() {
    for (scalar, lanes, expected) in [
        (Scalar::BOOL, vec![1, 0, 1], vec![0b101]),
        (Scalar::Int(12), vec![0xabc, 0x123], vec![0xbc, 0x3a, 0x12]),
        (Scalar::Float(Float::Double), vec![u64::MAX, 1], [[255; 8], 1u64.to_le_bytes()].concat()),
    ] {
        let mut bytes = Vec::new();
        harness::pack(Type { scalar, lanes: lanes.len() as u8 }, lanes.iter().copied(), &mut bytes);
        assert_eq!(bytes, expected);
        assert!((0..lanes.len()).all(|lane| harness::unpack(scalar, &bytes, lane) == lanes[lane]));
    }
}

#[test]
fn an_nvvm_intrinsic_may_take_its_rounding_mode_as_an_operand() {
    let call = |callee, last| {
        function(&format!("%r = call float @llvm.nvvm.{callee}(float %x, float %x{last})"))
    };
    assert_eq!(expression(&call("fadd.f32", ", i32 3")), expression(&call("add.rm.f", "")));
    assert_eq!(expression(&call("fadd.ftz.f32", ", i32 0")), expression(&call("add.rz.ftz.f", "")));
    assert_eq!(refusal(&call("fadd.f32", ", i32 9")), "cannot read a call of llvm.nvvm.fadd");
}

#[test]
fn a_loop_is_unrolled_as_far_as_it_is_known_to_go() {
    let doubling = |bound: &str| {
        read_program(&format!(
            "define float @f0(float %x, i32 %n) {{
             entry: br label %loop
             loop:
               %i = phi i32 [ 1, %entry ], [ %next, %loop ]
               %so.far = phi float [ %x, %entry ], [ %r, %loop ]
               %r = fmul float %so.far, 2.0
               %next = add i32 %i, 1
               %goes = icmp ult i32 %i, {bound}
               br i1 %goes, label %loop, label %exit
             exit: ret float %r }}"
        ))
        .unwrap()
    };
    let products =
        |program: &Program| program.insts().filter(|(_, inst)| inst.op.name() == "fmul").count();
    for (bound, trips, has_limits) in [("3", 3, false), ("200", 200, false), ("%n", 17, true)] {
        let program = doubling(bound);
        assert_eq!(
            (products(&program), program.has_limits(), program.has_loop()),
            (trips, has_limits, true)
        );
    }
}

#[test]
fn a_scalable_vector_has_one_length_and_both_spellings_of_a_splat() {
    let ty = "<vscale x 2 x float>";
    let old = format!(
        "shufflevector ({ty} insertelement ({ty} poison, float 2.0, i64 0), {ty} poison, <vscale x 2 x i32> zeroinitializer)"
    );
    for splat in [&old, "splat (float 2.0)"] {
        let program = read_program(&format!(
            "define {ty} @f0({ty} %x) {{ %r = fmul {ty} %x, {splat}\n ret {ty} %r }}"
        ))
        .unwrap();
        assert_eq!((&*program.expression(), program.result_type().lanes), ("fmul(x, 2.0)", 4));
        assert!(program.interface().unwrap().is_external);
    }
}
