"t.a"() {value = [1, "two", 3.0], dropped} : () -> ()
"t.a"() {other = 1} : () -> ()
