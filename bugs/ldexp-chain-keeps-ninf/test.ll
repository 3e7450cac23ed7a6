; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, ldexp(ldexp(x, 31), 31) gives poison instead of +inf for half x = 5.9604645e-8 (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}ninf{{.*}}@llvm.ldexp.f16.i32{{.*}} 62{{$|[^0-9]}}

define half @f0(half %x) {
  %v2 = call ninf half @llvm.ldexp.f16.i32(half %x, i32 31)
  %v3 = call half @llvm.ldexp.f16.i32(half %v2, i32 31)
  ret half %v3
}

declare half @llvm.ldexp.f16.i32(half, i32)
