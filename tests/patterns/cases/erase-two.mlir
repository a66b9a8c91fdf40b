%0 = "t.lock"() : () -> i1
"t.work"() : () -> ()
"t.unlock"(%0) : (i1) -> ()
