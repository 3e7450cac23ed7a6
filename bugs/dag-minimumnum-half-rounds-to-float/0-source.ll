define half @f0(half %x) {
  %v1 = call half @llvm.minimumnum.f16(half %x, half %x)
  ret half %v1
}

declare half @llvm.minimumnum.f16(half, half)
