target triple = "spir64-unknown-unknown"

define spir_func <3 x double> @f0(<3 x i1> %x) noinline {
  %v3 = select <3 x i1> %x, <3 x double> <double 1.0, double 1.0, double 1.0>, <3 x double> <double -0.0, double -0.0, double -0.0>
  %v4 = call <3 x double> @llvm.floor.v3f64(<3 x double> %v3)
  ret <3 x double> %v4
}

define spir_kernel void @run(i64 addrspace(1)* %cells) {
  %c1 = call spir_func i64 @_Z13get_global_idj(i32 0)
  %c2 = mul i64 %c1, 7
  %c3 = getelementptr i64, i64 addrspace(1)* %cells, i64 %c2
  %c4 = load i64, i64 addrspace(1)* %c3
  %c5 = icmp eq i64 %c4, 4
  br i1 %c5, label %call0, label %after0
call0:
  %c6 = getelementptr i64, i64 addrspace(1)* %c3, i64 1
  %c7 = load i64, i64 addrspace(1)* %c6
  %c8 = trunc i64 %c7 to i1
  %c9 = insertelement <3 x i1> undef, i1 %c8, i32 0
  %c10 = getelementptr i64, i64 addrspace(1)* %c3, i64 2
  %c11 = load i64, i64 addrspace(1)* %c10
  %c12 = trunc i64 %c11 to i1
  %c13 = insertelement <3 x i1> %c9, i1 %c12, i32 1
  %c14 = getelementptr i64, i64 addrspace(1)* %c3, i64 3
  %c15 = load i64, i64 addrspace(1)* %c14
  %c16 = trunc i64 %c15 to i1
  %c17 = insertelement <3 x i1> %c13, i1 %c16, i32 2
  %c18 = call spir_func <3 x double> @f0(<3 x i1> %c17)
  %c19 = extractelement <3 x double> %c18, i32 0
  %c20 = bitcast double %c19 to i64
  %c21 = getelementptr i64, i64 addrspace(1)* %c3, i64 4
  store i64 %c20, i64 addrspace(1)* %c21
  %c22 = extractelement <3 x double> %c18, i32 1
  %c23 = bitcast double %c22 to i64
  %c24 = getelementptr i64, i64 addrspace(1)* %c3, i64 5
  store i64 %c23, i64 addrspace(1)* %c24
  %c25 = extractelement <3 x double> %c18, i32 2
  %c26 = bitcast double %c25 to i64
  %c27 = getelementptr i64, i64 addrspace(1)* %c3, i64 6
  store i64 %c26, i64 addrspace(1)* %c27
  ret void
after0:
  ret void
}

declare <3 x double> @llvm.floor.v3f64(<3 x double>)
declare spir_func i64 @_Z13get_global_idj(i32)
