func.func @main(%x: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %c6 = arith.constant 6 : i32
  %a = arith.muli %x, %c8 : i32
  %b = arith.muli %a, %c6 : i32
  return %b : i32
}
