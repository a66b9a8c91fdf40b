"t.noise"() : () -> ()
"t.signal"() : () -> ()
"t.noise"() {loud} : () -> ()
