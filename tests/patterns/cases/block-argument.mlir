func.func @f(%x: i32) {
  %0 = "t.in"() : () -> i32
  "t.use"(%x) : (i32) -> ()
  "t.use"(%0) : (i32) -> ()
  return
}
