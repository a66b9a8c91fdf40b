// Endless recursion through each kind of region. `#` makes names unique, and `BODY` is the inside.
const REGIONS = {
  "scf.if": "scf.if %true { BODY }",
  "scf.for": "scf.for %i# = %c0 to %c1 step %c1 { BODY }",
  "scf.while": "scf.while : () -> () { BODY scf.condition(%true) } do { scf.yield }",
  "scf.parallel": "scf.parallel (%i#) = (%c0) to (%c1) step (%c1) { BODY }",
  "scf.forall": "scf.forall (%i#) in (1) { BODY }",
  "scf.reduce": `%r# = scf.parallel (%i#) = (%c0) to (%c1) step (%c1) init (%c0) -> index {
    scf.reduce(%c0 : index) { ^bb0(%a#: index, %b#: index): BODY scf.reduce.return %c0 : index } }`,
  "tensor.generate": `%r# = tensor.generate { ^bb0(%i#: index): BODY tensor.yield %c0 : index }
    : tensor<1xindex>`,
  "tensor.pad": `%r# = tensor.pad %t low[1] high[0] { ^bb0(%i#: index): BODY tensor.yield %c0 : index }
    : tensor<1xindex> to tensor<2xindex>`,
  "linalg.generic": `%r# = linalg.generic
    {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<1xindex>)
    { ^bb0(%i#: index): BODY linalg.yield %c0 : index } -> tensor<1xindex>`,
};

export const regionKinds = Object.keys(REGIONS);

export function endlessRecursion(kind, regionsPerCall) {
  let body = "func.call @main() : () -> ()";
  for (let i = 0; i < regionsPerCall; i++)
    body = REGIONS[kind].replaceAll("#", i).replace("BODY", body);
  return `func.func @main() {
    %true = arith.constant true
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %t = tensor.empty() : tensor<1xindex>
    ${body}
    return }`;
}
