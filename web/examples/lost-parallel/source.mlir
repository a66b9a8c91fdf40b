// 32 independent lookups.
!values = tensor<32x!FHE.eint<4>>

func.func @main(%x: !values) -> !values {
  %squares = arith.constant dense<[
    0, 1, 4, 9, 0, 9, 4, 1,
    0, 1, 4, 9, 0, 9, 4, 1
  ]> : tensor<16xi64>
  %y = "FHELinalg.apply_lookup_table"
    (%x, %squares)
    : (!values, tensor<16xi64>) -> !values
  return %y : !values
}
