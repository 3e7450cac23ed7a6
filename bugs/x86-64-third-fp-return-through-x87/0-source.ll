define <3 x double> @f0(<3 x double> %x) {
  ret <3 x double> %x
}
