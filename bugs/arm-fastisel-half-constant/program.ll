define half @f0() {
  ret half 1.0
}
