/** Pieces of TFHE programs on two-bit values, with keys that take a moment to make. */

const BIG_KEY = "sk[0]<1,1536>";
const SMALL_KEY = "sk[1]<1,722>";

export const G = `!TFHE.glwe<${BIG_KEY}>`;
export const SMALL = `!TFHE.glwe<${SMALL_KEY}>`;
export const KSK = `key = #TFHE.ksk<${BIG_KEY}, ${SMALL_KEY}, 3, 4>`;
export const BSK = `key = #TFHE.bsk<${SMALL_KEY}, ${BIG_KEY}, 512, 3, 1, 18>`;
export const POLYNOMIAL = "tensor<512xi64>";

export const encoded = (type, encoding = "eint<2>") =>
  `${type} {TFHE.encoding = #TFHE.encoding<${encoding}>}`;
export const list = (count, element = G) => `tensor<${count}x${element}>`;
/** The plaintext of a two-bit value. */
export const plaintext = (value) => BigInt(value) << 61n;

/** Defines `name` as the polynomial of a table. */
export const polynomial = (name, entries) => `
  ${name}_raw = arith.constant dense<[${entries}]> : tensor<4xi64>
  ${name} = "TFHE.encode_expand_lut_for_bootstrap"(${name}_raw)
    {polySize = 512 : i32, outputBits = 2 : i32, isSigned = false}
    : (tensor<4xi64>) -> ${POLYNOMIAL}`;

/** Defines `name` as a lookup of `input`. */
export const lookup = (name, input, table) => `
  ${name}_small = "TFHE.keyswitch_glwe"(${input}) {${KSK}} : (${G}) -> ${SMALL}
  ${name} = "TFHE.bootstrap_glwe"(${name}_small, ${table})
    {${BSK}, TFHE.encoding = #TFHE.encoding<eint<2>>} : (${SMALL}, ${POLYNOMIAL}) -> ${G}`;

export const NEXT = [1, 2, 3, 0];

/** A function from `%x` to `%y`, in which `%next` is the polynomial of NEXT. */
export const program = (input, output, body) => `
func.func @main(%x: ${encoded(input)}) -> (${encoded(output)}) {
  ${polynomial("%next", NEXT)}
  ${body}
  return %y : ${output}
}`;

/** Looks `%x[%i]` up and writes it to `%out`, as the body of an scf.forall. */
const lookupElement = (count, source) => `
    %element = tensor.extract ${source}[%i] : ${list(count)}
    ${lookup("%found", "%element", "%next")}
    %single = tensor.from_elements %found : ${list(1)}
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %single into %out[%i] [1] [1] : ${list(1)} into ${list(count)}
    }`;

export const parallelLookups = (count) =>
  program(
    list(count),
    list(count),
    `%y = scf.forall (%i) in (${count}) shared_outs(%out = %x) -> (${list(count)}) {
      ${lookupElement(count, "%x")}
    }`,
  );

/** An outer loop of one trip, so that only the inner one can keep workers busy. */
export const nestedLookups = (count) =>
  program(
    list(count),
    list(count),
    `%y = scf.forall (%j) in (1) shared_outs(%all = %x) -> (${list(count)}) {
      %row = scf.forall (%i) in (${count}) shared_outs(%out = %x) -> (${list(count)}) {
        ${lookupElement(count, "%x")}
      }
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %row into %all[0] [${count}] [1]
          : ${list(count)} into ${list(count)}
      }
    }`,
  );

/** Two lookups of each element, written one chain after the other. */
export function straightLookups(count) {
  const indices = [...Array(count).keys()];
  const chains = indices.map(
    (i) => `
    %i${i} = arith.constant ${i} : index
    %a${i} = tensor.extract %x[%i${i}] : ${list(count)}
    ${lookup(`%b${i}`, `%a${i}`, "%next")}
    ${lookup(`%c${i}`, `%b${i}`, "%next")}`,
  );
  const gather = `%y = tensor.from_elements ${indices.map((i) => `%c${i}`)} : ${list(count)}`;
  return program(list(count), list(count), `${chains.join("")}\n${gather}`);
}
