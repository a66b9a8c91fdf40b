func.func @main(%c: i1, %x: i32) -> i32 {
  %y = "toy.choose"(%c) ({
    %sum = "toy.add"(%x, %x)
      : (i32, i32) -> i32
    "toy.yield"(%sum) : (i32) -> ()
  }, {
    "toy.yield"(%x) : (i32) -> ()
  }) : (i1) -> i32
  return %y : i32
}
