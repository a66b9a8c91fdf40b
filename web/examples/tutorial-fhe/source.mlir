// (x + y)^2 mod 8, for 32 pairs.
!values = tensor<32x!FHE.eint<3>>

func.func @main(%x: !values, %y: !values)
    -> !values {
  %squares = arith.constant
    dense<[0, 1, 4, 1, 0, 1, 4, 1]>
    : tensor<8xi64>
  %sum = "FHELinalg.add_eint"(%x, %y)
    : (!values, !values) -> !values
  %z = "FHELinalg.apply_lookup_table"
    (%sum, %squares)
    : (!values, tensor<8xi64>) -> !values
  return %z : !values
}
