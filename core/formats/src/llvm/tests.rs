use canonball_ir::{DenormalMode, Denormals, Float, Scalar, Type};

use super::{harness, read_program};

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
    assert_eq!(call("<2 x half>", "_Z17convert_half2_rtzDv2_f", "<2 x float>"), None);
}

#[test]
fn a_signalling_nan_keeps_its_bits() {
    assert_eq!(expression("define float @f0() { ret float 0x7FF4000000000000 }"), "nan:0x7fa00000");
}

#[test]
fn what_is_outside_the_subset_is_named_and_never_guessed() {
    let body = |line: &str| format!("define float @f0(float %x) {{\n{line}\n ret float %r\n}}");
    for (line, expected) in [
        ("%r = frem float %x, %x", "cannot read `frem` on line 2"),
        ("%r = call float @llvm.sin.f32(float %x)", "cannot read a call of sin on line 2"),
        ("%r = fdiv float %x, %x, !fpmath !0", "cannot read `!fpmath` on line 2"),
        ("%r = fadd float %x, 0.1", "cannot read `0.1` on line 2"),
        ("%r = fadd double %x, %x", "cannot read a value that is undefined or has another type"),
        ("br label %l\nl:\n br label %l\nm:", "cannot read a loop"),
    ] {
        assert_eq!(refusal(&body(line)), expected);
    }
    let big_endian = format!("target datalayout = \"E-m:e\"\n{}", body("%r = fneg float %x"));
    assert_eq!(refusal(&big_endian), "cannot read a big-endian module");
    let loose = "define float @f0() \"no-nans-fp-math\"=\"true\" { ret float 0.0 }";
    assert_eq!(refusal(loose), "cannot read the attribute no-nans-fp-math on line 1");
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
