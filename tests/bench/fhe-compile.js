// Times the FHE compiler against its targets:
//   node tests/bench/fhe-compile.js [--runs 7] [--scale 1]
// `--scale` shrinks or grows the generated programs. Times are medians, in milliseconds.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { createToroscope } from "toroscope";
import { eint, func, tensor, upTo } from "../lowering/programs.js";

const { values } = parseArgs({
  options: { runs: { type: "string", default: "7" }, scale: { type: "string", default: "1" } },
});
const scaled = (size) => Math.ceil(size * Number(values.scale));
const engine = await createToroscope({ threads: 1 });

async function medianMs(action) {
  const times = [];
  for (const _ of upTo(Number(values.runs))) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  return Number(times.sort((a, b) => a - b)[times.length >> 1].toFixed(1));
}

/** Weights of -1, 0 and 1, in hexadecimal as Concrete prints them. */
function weights(body, shape) {
  const count = shape.reduce((a, b) => a * b);
  const bytes = Int8Array.from({ length: count }, (_, i) => (((i * i) % 7) % 3) - 1);
  const hex = Buffer.from(bytes.buffer).toString("hex");
  return body.constant(`dense<"0x${hex}">`, tensor(shape, "i8"));
}

const network = (width, layers, bits) =>
  func([tensor([1, width], eint(bits))], (b, input) =>
    upTo(layers).reduce(
      (x) => b.lookup(b.op("FHELinalg.matmul_eint_int", [x, weights(b, [width, width])])),
      input,
    ),
  );

const rounded = func([tensor([16], eint(14))], (b, x) =>
  b.lookup(b.op("FHELinalg.round", [x], tensor([16], eint(5)))),
);

const mixedWidths = func([eint(2), eint(5), eint(8)], (b, ...xs) => xs.map((x) => b.lookup(x)));

function pageExamples() {
  const folder = new URL("../../web/examples/", import.meta.url);
  return readdirSync(folder)
    .map((name) => [name, new URL(`${name}/source.mlir`, folder)])
    .filter(([, file]) => existsSync(file))
    .map(([name, file]) => [name, readFileSync(file, "utf8")])
    .filter(([, source]) => source.includes("!FHE."));
}

// The choice of an encoding and of shared rotations search too, so the whole pipeline is timed.
async function parameterChoice() {
  const programs = [
    ...pageExamples(),
    ["three layers", network(64, 3, 6)],
    ["rounded lookup", rounded],
    ["mixed widths", mixedWidths],
    ["12-bit lookup", func([eint(12)], (b, x) => b.lookup(x))],
  ];
  const rows = {};
  for (const [name, source] of programs) {
    const ms = await medianMs(() => engine.compile(source));
    rows[name] = { "fhe-pipeline": ms, "under 50": ms < 50 };
  }
  console.table(rows);
}

async function largeNetwork() {
  const source = network(scaled(1050), 5, 6);
  const read = await medianMs(() => engine.compile(source, { pipeline: "" }));
  const lowered = await medianMs(() => engine.compile(source));
  console.table({
    [`network of ${(source.length / 1e6).toFixed(1)} MB`]: {
      "parse, verify, print": read,
      "under 1000": read < 1000,
      "fhe-pipeline": lowered,
    },
  });
}

const growing = {
  "loop of inserts": (size) => [
    func([tensor([size], eint(4))], (b, x) =>
      b.loop(size, [x], (i, t) => [b.insert(b.times(b.extract(t, i), 2), t, i)]),
    ),
    upTo(size).map((i) => i % 8),
  ],
  convolution: (size) => {
    const rows = Math.ceil(size / 50);
    const type = (height, width) => tensor([1, 1, height, width], eint(6));
    const convolve = (b, x) =>
      b.op("FHELinalg.conv2d", [x, weights(b, [1, 1, 3, 3])], type(rows, 48));
    const image = upTo(rows + 2).map(() => Array(50).fill(0));
    return [func([type(rows + 2, 50)], convolve), [[image]]];
  },
};

async function scaling() {
  const rows = {};
  for (const [name, generate] of Object.entries(growing)) {
    const programs = [generate(scaled(20_000)), generate(scaled(200_000))];
    const actions = {
      compile: ([source]) => engine.compile(source),
      clear: ([source, input]) => engine.run(source, { mode: "clear", inputs: [input] }),
    };
    for (const [what, action] of Object.entries(actions)) {
      const small = await medianMs(() => action(programs[0]));
      const large = await medianMs(() => action(programs[1]));
      const ratio = Number((large / small).toFixed(1));
      rows[`${name}, ${what}`] = { small, "ten times the size": large, ratio };
    }
  }
  console.table(rows);
}

await parameterChoice();
await largeNetwork();
await scaling();
await engine.close();
