!pair = !toy.pair<i32>

// Ten steps of Fibonacci's sequence.
func.func @main(%start: !pair) -> !pair {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %end = scf.for %i = %c0 to %c10 step %c1
      iter_args(%p = %start) -> !pair {
    %q = "toy.step"(%p) : (!pair) -> !pair
    scf.yield %q : !pair
  }
  return %end : !pair
}
