// The top half of a 16-bit square.
!word = !FHE.eint<16>

func.func @main(%x: !word) -> !word {
  %c16 = arith.constant 16 : i64
  %table = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i64
    %square = arith.muli %n, %n : i64
    %top = arith.shrui %square, %c16 : i64
    tensor.yield %top : i64
  } : tensor<65536xi64>
  %y = "FHE.apply_lookup_table"(%x, %table)
    : (!word, tensor<65536xi64>) -> !word
  return %y : !word
}
