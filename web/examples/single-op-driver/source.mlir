func.func @main(%x: i32) {
  %a = "toy.copy"(%x) : (i32) -> i32
  %b = "toy.copy"(%a) : (i32) -> i32
  %c = "toy.copy"(%b) : (i32) -> i32
  "toy.print"(%c) : (i32) -> ()
  return
}
