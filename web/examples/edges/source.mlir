// Finds the edges of an image of 0s and 1s.
!in = tensor<1x1x12x12x!FHE.esint<4>>
!out = tensor<1x1x10x10x!FHE.esint<4>>

func.func @main(%image: !in) -> !out {
  %kernel = arith.constant dense<[[[
    [0, -1, 0],
    [-1, 4, -1],
    [0, -1, 0]
  ]]]> : tensor<1x1x3x3xi5>
  %sums = "FHELinalg.conv2d"
    (%image, %kernel)
    : (!in, tensor<1x1x3x3xi5>) -> !out

  // Keeps the inner side of an edge.
  %table = arith.constant dense<[
    0, 1, 2, 3, 4, 4, 4, 4,
    0, 0, 0, 0, 0, 0, 0, 0
  ]> : tensor<16xi64>
  %next = "FHELinalg.apply_lookup_table"
    (%sums, %table)
    : (!out, tensor<16xi64>) -> !out
  return %next : !out
}
