// 2 * (2x - y)
func.func @main(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %twice = arith.muli %x, %c2 : i32
  %minus = arith.subi %c0, %y : i32
  %sum = arith.addi %twice, %minus : i32
  %z = arith.muli %sum, %c2 : i32
  return %z : i32
}
