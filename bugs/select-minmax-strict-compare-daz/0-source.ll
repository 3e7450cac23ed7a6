define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oge float %x, -0.0
  %v4 = select nsz i1 %v2, float %x, float 0.0
  ret float %v4
}
