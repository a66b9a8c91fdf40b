!bits = tensor<2xi32>
!floats = tensor<2xf32>

func.func @main() -> (f32, !bits) {
  // 1.0, and a NaN with a payload.
  %bits = arith.constant
    dense<[0x3F800000, 0x7FA00001]> : !bits
  %floats = arith.bitcast %bits
    : !bits to !floats
  %back = arith.bitcast %floats
    : !floats to !bits
  %i = arith.constant 0 : index
  %one = tensor.extract %floats[%i] : !floats
  return %one, %back : f32, !bits
}
