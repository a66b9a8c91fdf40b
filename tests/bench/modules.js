/** Large modules of several shapes. Each function takes the rough number of ops to make. */

const repeat = (count, make) =>
  Array.from({ length: Math.ceil(count) }, (_, i) => make(i)).join("");

// Eight ops from `%{from}` to `%{to}`: a duplicate, an identity, a constant to fold, a dead op.
const arithmetic = (from, to, seed) => `\
  %${to}_k = arith.constant ${(seed % 1000) + 2} : i32
  %${to}_twice = arith.addi %${to}_k, %${to}_k : i32
  %${to}_a = arith.muli %${from}, %x : i32
  %${to}_b = arith.muli %${from}, %x : i32
  %${to}_same = arith.addi %${to}_a, %zero : i32
  %${to}_dead = arith.subi %${to}_b, %x : i32
  %${to}_sum = arith.addi %${to}_same, %${to}_b : i32
  %${to} = arith.xori %${to}_sum, %${to}_twice : i32
`;

const func = (name, body, result) => `\
func.func @${name}(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
${body}  return %${result} : i32
}
`;

// `depth` loops inside each other, of ten ops each.
function loops(level, depth, from) {
  const inner = level + 1 < depth ? `r${level + 1}` : `v${level}`;
  return `\
  %r${level} = scf.for %i${level} = %c0 to %n step %c1 iter_args(%s${level} = %${from}) -> (i32) {
${arithmetic(`s${level}`, `v${level}`, level)}\
${level + 1 < depth ? loops(level + 1, depth, `v${level}`) : ""}\
  scf.yield %${inner} : i32
  }
`;
}

const nests = (ops, depth) =>
  repeat(ops / (depth * 10 + 5), (i) => func(`f${i}`, loops(0, depth, "x"), "r0"));

export const shapes = {
  "many functions": (ops) => nests(ops, 1),
  "one block": (ops) => {
    const steps = Math.ceil(ops / 8);
    const body = repeat(steps, (i) => arithmetic(i ? `v${i - 1}` : "x", `v${i}`, i));
    return func("f", body, `v${steps - 1}`);
  },
  "deep nests": (ops) => nests(ops, 200),
};
