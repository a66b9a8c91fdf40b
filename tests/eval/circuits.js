/** Random TFHE programs whose lookups, tensors, calls, regions and traces depend on each other. */
import fc from "fast-check";
import { encoded, G, list, lookup, NEXT, POLYNOMIAL, polynomial } from "./tfhe.js";

const T = list(3);
export const CIRCUIT_INPUTS = [[0, 1, 3], 2];

const HELPER = `func.func private @replace(%t: ${T}, %i: index, %table: ${POLYNOMIAL}) -> ${T} {
  %old = tensor.extract %t[%i] : ${T}
  ${lookup("%new", "%old", "%table")}
  %replaced = tensor.insert %new into %t[%i] : ${T}
  return %replaced : ${T}
}`;

const replace = (name, tensor, index) =>
  `${name} = func.call @replace(${tensor}, ${index}, %next) : (${T}, index, ${POLYNOMIAL}) -> ${T}`;

// Each defines `name` from a ciphertext, two tensors and an index.
const CIPHERTEXT_STEPS = [
  (name, { value }) => lookup(name, value, "%next"),
  (name, { value }) => lookup(name, value, "%flip"),
  (name, { tensor, index }) => `${name} = tensor.extract ${tensor}[${index}] : ${T}`,
  (name, { value }) => `"Tracing.trace_message"() {msg = "${name}"} : () -> ()
    ${lookup(name, value, "%next")}`,
];
const TENSOR_STEPS = [
  (name, { value, tensor, index }) =>
    `${name} = tensor.insert ${value} into ${tensor}[${index}] : ${T}`,
  (name, { tensor, index }) => replace(name, tensor, index),
  (name, { tensor, other, index }) => `${name}_if = arith.cmpi ne, ${index}, %c0 : index
    ${name} = scf.if ${name}_if -> ${T} {
      ${replace(`${name}_then`, tensor, index)}
      scf.yield ${name}_then : ${T}
    } else { scf.yield ${other} : ${T} }`,
  (name, { tensor, other, index }) => `
    ${name} = scf.for %i = %c0 to ${index} step %c1 iter_args(%t = ${tensor}) -> ${T} {
      ${replace("%looked", other, "%i")}
      %element = tensor.extract %looked[%i] : ${T}
      %carried = tensor.insert %element into %t[%c2] : ${T}
      scf.yield %carried : ${T}
    }`,
];
const STEPS = [...CIPHERTEXT_STEPS, ...TENSOR_STEPS];

function circuit(choices) {
  const values = ["%v"];
  const tensors = ["%x"];
  const recent = (names, back) => names.at(-1 - (back % names.length));
  const body = choices.map(([step, first, second, index], i) => {
    const text = STEPS[step](`%s${i}`, {
      value: recent(values, second),
      tensor: recent(tensors, first),
      other: recent(tensors, second),
      index: `%c${index}`,
    });
    (step < CIPHERTEXT_STEPS.length ? values : tensors).push(`%s${i}`);
    return text;
  });
  const results = [...values.slice(-3), ...tensors.slice(-2)];
  const types = results.map((name) => (values.includes(name) ? G : T));
  return `${HELPER}
    func.func @main(%x: ${encoded(T)}, %v: ${encoded(G)}) -> (${types.map((type) => encoded(type))}) {
      ${[0, 1, 2].map((i) => `%c${i} = arith.constant ${i} : index`).join("\n")}
      ${polynomial("%next", NEXT)}
      ${polynomial("%flip", [3, 2, 1, 0])}
      ${body.join("\n")}
      return ${results} : ${types}
    }`;
}

export const anyCircuit = fc
  .array(fc.tuple(fc.nat(STEPS.length - 1), fc.nat(3), fc.nat(3), fc.nat(2)), {
    minLength: 10,
    maxLength: 16,
  })
  .map(circuit);
