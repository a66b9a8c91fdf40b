%0 = "t.rewrite.with"() {type = i8, let} : () -> i1
"t.out"(%0) : (i1) -> ()
