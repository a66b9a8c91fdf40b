// if length <= 5:  width <= 3 ? 0 : 1
// else:            width <= 9 ? 2 : 3
!feature = !FHE.eint<4>
!path = !FHE.eint<3>

func.func @main(%length: !feature,
    %width: !feature) -> !FHE.eint<2> {
  // Every test is made: none may be skipped.
  %over5 = arith.constant dense<[
    0, 0, 0, 0, 0, 0, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1
  ]> : tensor<16xi64>
  %long = "FHE.apply_lookup_table"
    (%length, %over5)
    : (!feature, tensor<16xi64>) -> !path
  %over3 = arith.constant dense<[
    0, 0, 0, 0, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1
  ]> : tensor<16xi64>
  %wide = "FHE.apply_lookup_table"
    (%width, %over3)
    : (!feature, tensor<16xi64>) -> !path
  %over9 = arith.constant dense<[
    0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 1, 1, 1, 1, 1, 1
  ]> : tensor<16xi64>
  %wider = "FHE.apply_lookup_table"
    (%width, %over9)
    : (!feature, tensor<16xi64>) -> !path

  // 4 * long + (wide + wider) picks the leaf.
  %four = arith.constant 4 : i4
  %branch = "FHE.mul_eint_int"(%long, %four)
    : (!path, i4) -> !path
  %band = "FHE.add_eint"(%wide, %wider)
    : (!path, !path) -> !path
  %leaf = "FHE.add_eint"(%branch, %band)
    : (!path, !path) -> !path
  %classes = arith.constant
    dense<[0, 1, 1, 0, 2, 2, 3, 0]>
    : tensor<8xi64>
  %class = "FHE.apply_lookup_table"
    (%leaf, %classes)
    : (!path, tensor<8xi64>) -> !FHE.eint<2>
  return %class : !FHE.eint<2>
}
