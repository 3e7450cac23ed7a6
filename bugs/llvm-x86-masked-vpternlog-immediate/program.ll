define <3 x double> @f0(<3 x i1> %x) {
  %v3 = select <3 x i1> %x, <3 x double> <double 1.0, double 1.0, double 1.0>, <3 x double> <double -0.0, double -0.0, double -0.0>
  %v4 = call <3 x double> @llvm.floor.v3f64(<3 x double> %v3)
  ret <3 x double> %v4
}

declare <3 x double> @llvm.floor.v3f64(<3 x double>)
