; RUN: opt -passes=scalarizer,slp-vectorizer -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; slp-vectorizer turns `insertelement(insertelement(insertelement(insertelement(poison, fmul(extractelement(x, 0), extractelement(x, 0)), 0), y, 1), fmul(extractelement(x, 2), extracte…` into `fmul(insertelement(x, y, 1), shufflevector(x, <poison 1.0 poison poison>))`, which flushes a subnormal that must be kept.
; For x = <0x00000001 0x00000001 0x00000001 0x00000001>, y = 0x00000001, the result must be 0x00000000 or 0x00000001, and is <0x00000000 0x00000000 0x00000000 0x00000000>.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=scalarizer,slp-vectorizer) | model.

; CHECK: f0
; WRONG: define <4 x float> @f0(<4 x float> [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = insertelement <4 x float> [[_X]], float [[_Y]], i32 1
; WRONG-NEXT: [[_2:%[^ ,)]+]] = shufflevector <4 x float> [[_X]], <4 x float> <float poison, float 1.000000e+00, float poison, float poison>, <4 x i32> <i32 0, i32 5, i32 2, i32 3>
; WRONG-NEXT: [[_3:%[^ ,)]+]] = fmul <4 x float> [[_1]], [[_2]]
; WRONG-NEXT: ret <4 x float> [[_3]]
; WRONG-NEXT: }

define <4 x float> @f0(<4 x float> %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fmul <4 x float> %x, %x
  %v3 = insertelement <4 x float> %v2, float %y, i32 1
  ret <4 x float> %v3
}
