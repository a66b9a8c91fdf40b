"t.a"() {fast, t.mode = "on"} : () -> ()
"t.a"() {fast = true, t.mode = "on"} : () -> ()
"t.a"() {fast, t.mode = "off"} : () -> ()
