func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  "t.left"() : () -> ()
  return
^b:
  "t.right"() : () -> ()
  return
}
