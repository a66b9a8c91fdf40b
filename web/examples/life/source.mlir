// One generation of Conway's Game of Life.
!in = tensor<1x1x8x8x!FHE.eint<4>>
!out = tensor<1x1x6x6x!FHE.eint<4>>

func.func @main(%image: !in) -> !out {
  %kernel = arith.constant dense<[[[
    [1, 1, 1],
    [1, 7, 1],
    [1, 1, 1]
  ]]]> : tensor<1x1x3x3xi5>
  %sums = "FHELinalg.conv2d"
    (%image, %kernel)
    : (!in, tensor<1x1x3x3xi5>) -> !out

  // A live cell counts 7, so it lives on at
  // 7 + 2 and 7 + 3, and is born at 3.
  %table = arith.constant dense<[
    0, 0, 0, 1, 0, 0, 0, 0,
    0, 1, 1, 0, 0, 0, 0, 0
  ]> : tensor<16xi64>
  %next = "FHELinalg.apply_lookup_table"
    (%sums, %table)
    : (!out, tensor<16xi64>) -> !out
  return %next : !out
}
