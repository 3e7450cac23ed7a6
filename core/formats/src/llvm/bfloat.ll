; Code generators call these to round to bfloat, and GCC's library has them only from release 13.
define weak bfloat @__truncsfbf2(float %x) nounwind {
  %bits = bitcast float %x to i32
  %top = lshr i32 %bits, 16
  %odd = and i32 %top, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %nearest = lshr i32 %sum, 16
  %magnitude = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %magnitude, 2139095040
  %quiet = or i32 %top, 64
  %word = select i1 %is.nan, i32 %quiet, i32 %nearest
  %short = trunc i32 %word to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}

; On the bits, since the caller's modes are in force. The significand is shifted to where bfloat has it.
define weak bfloat @__truncdfbf2(double %x) nounwind {
  %bits = bitcast double %x to i64
  %magnitude = and i64 %bits, 9223372036854775807
  %exponent = lshr i64 %magnitude, 52
  %fraction = and i64 %bits, 4503599627370495
  %significand = or i64 %fraction, 4503599627370496
  %rebased = sub i64 %magnitude, 4035225266123964416
  %is.normal = icmp ugt i64 %exponent, 896
  %value = select i1 %is.normal, i64 %rebased, i64 %significand
  %distance = sub i64 942, %exponent
  %is.near = icmp ult i64 %distance, 60
  %bounded = select i1 %is.near, i64 %distance, i64 60
  %shift = select i1 %is.normal, i64 45, i64 %bounded
  %kept = lshr i64 %value, %shift
  %odd = and i64 %kept, 1
  %unit = shl i64 1, %shift
  %half = lshr i64 %unit, 1
  %below.half = sub i64 %half, 1
  %bias = add i64 %below.half, %odd
  %sum = add i64 %value, %bias
  %nearest = lshr i64 %sum, %shift
  %is.finite = icmp ult i64 %nearest, 32640
  %number = select i1 %is.finite, i64 %nearest, i64 32640
  %payload = lshr i64 %fraction, 45
  %quiet = or i64 %payload, 32704
  %is.nan = icmp ugt i64 %magnitude, 9218868437227405312
  %unsigned = select i1 %is.nan, i64 %quiet, i64 %number
  %top = lshr i64 %bits, 48
  %sign = and i64 %top, 32768
  %word = or i64 %unsigned, %sign
  %short = trunc i64 %word to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}
