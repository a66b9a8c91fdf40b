/** Small programs that several suites use. */

export const ADD_ZERO = `func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.muli %a, %a : i32
  %c = arith.muli %a, %a : i32
  %d = arith.addi %b, %c : i32
  return %d : i32
}
`;

/** Squares each of `count` three-bit values, modulo 8. */
export function squares(count) {
  const values = `tensor<${count}x!FHE.eint<3>>`;
  return `func.func @main(%x: ${values}) -> ${values} {
  %table = arith.constant dense<[0, 1, 4, 1, 0, 1, 4, 1]> : tensor<8xi64>
  %y = "FHELinalg.apply_lookup_table"(%x, %table) : (${values}, tensor<8xi64>) -> ${values}
  return %y : ${values}
}
`;
}

export const ENDLESS = `func.func @main() {
  cf.br ^again
^again:
  cf.br ^again
}
`;
