define half @f0(half %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v1 = fadd half %x, %x
  ret half %v1
}
