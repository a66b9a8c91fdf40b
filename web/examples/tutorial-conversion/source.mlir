!num = !toy.num

func.func @main(%x: !num) -> !num {
  %c = "toy.const"() {n = 10} : () -> !num
  %y = "toy.add"(%x, %c)
    : (!num, !num) -> !num
  return %y : !num
}
