!num = !toy.num

// Doubles x five times.
func.func @main(%x: !num) -> !num {
  %y = "toy.repeat"(%x) ({
  ^body(%v: !num):
    %w = "toy.add"(%v, %v)
      : (!num, !num) -> !num
    "toy.yield"(%w) : (!num) -> ()
  }) {times = 5} : (!num) -> !num
  return %y : !num
}
