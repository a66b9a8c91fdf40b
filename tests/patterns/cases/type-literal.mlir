%0 = "t.zero"() : () -> tensor<2x?xf32>
%1 = "t.zero"() : () -> tensor<2x2xf32>
"t.out"(%0, %1) : (tensor<2x?xf32>, tensor<2x2xf32>) -> ()
