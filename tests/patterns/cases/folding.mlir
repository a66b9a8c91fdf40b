func.func @f(%x: i32) -> (i32, i32) {
  %0 = "t.const"() {value = 2 : i32} : () -> i32
  %1 = "t.const"() {value = 3 : i32} : () -> i32
  %2 = "t.add"(%0, %1) : (i32, i32) -> i32
  %3 = "t.add"(%0, %x) : (i32, i32) -> i32
  %unused = arith.muli %x, %x : i32
  return %2, %3 : i32, i32
}
