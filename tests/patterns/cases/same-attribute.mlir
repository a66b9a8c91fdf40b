"t.range"() {from = 3, to = 3} : () -> ()
"t.range"() {from = 3, to = 4} : () -> ()
"t.range"() {from = 3} : () -> ()
