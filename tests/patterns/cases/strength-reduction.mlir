func.func @f(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %0 = scf.for %i = %zero to %n step %one iter_args(%y = %x) -> i32 {
    %two = arith.constant 2 : i32
    %1 = arith.muli %two, %y : i32
    scf.yield %1 : i32
  }
  return %0 : i32
}
