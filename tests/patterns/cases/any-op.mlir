%0 = "t.in"() : () -> i8
%1 = "t.a"(%0) {identity} : (i8) -> i8
%2 = "u.b"(%1) {identity} : (i8) -> i8
%3 = "u.b"(%2) : (i8) -> i8
"t.out"(%3) : (i8) -> ()
