define <2 x i32> @f0(<2 x double> %x) {
  %v1.pair = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %x)
  %v1 = extractvalue { <2 x double>, <2 x i32> } %v1.pair, 1
  ret <2 x i32> %v1
}

declare { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double>)
