// An encrypted layer: relu(x * W).
!value = !FHE.esint<4>

func.func @main(%x: tensor<4x!value>)
    -> tensor<8x!value> {
  %weights = arith.constant dense<[
    [ 1, -1,  0,  1, -1,  1,  0,  1],
    [ 0,  1, -1,  1,  1,  0, -1,  0],
    [ 1,  0,  1, -1,  0, -1,  1,  1],
    [-1,  1,  0,  0,  1,  1, -1, -1]
  ]> : tensor<4x8xi5>
  %sums = "FHELinalg.matmul_eint_int"
    (%x, %weights)
    : (tensor<4x!value>, tensor<4x8xi5>)
    -> tensor<8x!value>

  // For 0 to 7, then for -8 to -1.
  %relu = arith.constant dense<[
    0, 1, 2, 3, 4, 5, 6, 7,
    0, 0, 0, 0, 0, 0, 0, 0
  ]> : tensor<16xi64>
  %y = "FHELinalg.apply_lookup_table"
    (%sums, %relu)
    : (tensor<8x!value>, tensor<16xi64>)
    -> tensor<8x!value>
  return %y : tensor<8x!value>
}
