%0:2 = "t.in"() : () -> (tuple<i32, complex<f32>>, tuple<i32>)
%1 = "t.id"(%0#0) : (tuple<i32, complex<f32>>) -> tuple<i32, complex<f32>>
%2 = "t.id"(%0#1) : (tuple<i32>) -> tuple<i32>
"t.out"(%1, %2) : (tuple<i32, complex<f32>>, tuple<i32>) -> ()
