%0 = "t.const"() {value = 1 : i8} : () -> i8
%1 = "t.const"() {value = 1 : i16} : () -> i8
%2 = "t.const"() {value = dense<1.5> : tensor<2xf32>} : () -> tensor<2xf32>
%3 = "t.const"() {value = [1]} : () -> i8
%4 = "t.const"() {value = "text"} : () -> none
"t.out"(%0, %1, %2, %3, %4) : (i8, i8, tensor<2xf32>, i8, none) -> ()
