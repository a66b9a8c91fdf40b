import { failureOf, useEngine } from "../support/engine.js";
import { eint, esint, singleOp, spell } from "./types.js";

const engine = useEngine();
const u = (width, ...shape) => spell(eint(width), shape);
const s = (width, ...shape) => spell(esint(width), shape);
const PARTITION =
  '#FHE.partition<name "a\\22b", lwe_dim 761, glwe_dim 1, poly_size 2048, pbs_base_log 23, pbs_level 1>';
const IMAGE = [u(4, 1, 2, 4, 4), "tensor<2x2x2x2xi3>"];

// biome-ignore format: one case in each line
const FAULTS = [
  ["FHE.add_eint", [u(2), u(3)], u(2), "", /operands must have the same width/],
  ["FHE.add_eint_int", [u(2), "i3"], s(2), "", /same signedness/],
  ["FHE.lsb", [u(2, 4)], u(2), "", /must be an encrypted integer/],
  ["FHE.neg_eint", [u(0)], u(0), "", /width of !FHE.eint must be at least 1/],
  ["FHE.round", [u(2)], u(3), "", /can only drop bits/],
  ["FHE.apply_lookup_table", [u(2), "tensor<5xi64>"], u(2), "", /2\^2 entries.* has 5/],
  ["FHE.apply_lookup_table", [u(2), "tensor<4xi65>"], u(2), "", /at most 64 bits/],
  ["FHE.to_bool", [u(3)], "!FHE.ebool", "", /must be 1 or 2/],
  ["FHE.change_partition", [u(2)], u(2), `{src = ${PARTITION}, dest = ${PARTITION}}`, /has both/],
  ["FHELinalg.add_eint", [u(2, 2, 3), u(2, 2)], u(2, 2, 3), "", /cannot be broadcast/],
  ["FHELinalg.add_eint", [u(2, 2, 1), u(2, 3)], u(2, 2, 1), "", /must have type 'tensor<2x3x/],
  ["FHELinalg.matmul_eint_int", [u(2, 2, 3), "tensor<4x2xi3>"], u(2, 2, 2), "", /inner sizes/],
  ["FHELinalg.sum", [u(2, 2, 3)], u(2, 2), "{axes = [2]}", /axis 2 does not exist/],
  ["FHELinalg.sum", [u(2, 2, 3)], u(2, 1), "", /must be the scalar/],
  ["FHELinalg.transpose", [u(2, 2, 2)], u(2, 2, 2), "{axes = [1, 1]}", /lists 1 twice/],
  ["FHELinalg.concat", [u(2, 2), u(2, 3)], u(2, 6), "", /must have type 'tensor<5x/],
  ["FHELinalg.broadcast", [u(2, 2)], u(2, 4), "", /only stretch a size of 1/],
  ["FHELinalg.fancy_index", [u(2, 2, 2), "tensor<4x3xindex>"], u(2, 4), "", /last size .* must be 2/],
  ["FHELinalg.conv2d", IMAGE, u(4, 1, 2, 3, 3), "{padding = dense<1> : tensor<4xi64>}", /'padding'/],
  ["FHELinalg.conv2d", IMAGE, u(4, 1, 2, 3, 3), "{group = 2}", /must have 1 channels/],
  ["FHELinalg.maxpool2d", [IMAGE[0]], IMAGE[0], "{kernel_shape = dense<5> : tensor<2xi64>}", /does not fit/],
];

test.each(FAULTS)(
  "%s on %j is refused with its cause",
  async (op, operands, result, attributes, cause) => {
    const source = singleOp(op, operands, result, attributes);
    const [error] = (await failureOf(engine.compile(source, { pipeline: "" }))).diagnostics;
    expect(error.message).toMatch(cause);
    expect(error.line).toBeGreaterThan(0);
  },
);

test("a partition prints as it was written", async () => {
  const source = singleOp("FHE.change_partition", [u(4)], u(4), `{src = ${PARTITION}}`);
  expect((await engine.compile(source, { pipeline: "" })).ir).toContain(`{src = ${PARTITION}}`);
});
