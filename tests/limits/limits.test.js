// Each case is a process of its own, under a cap on memory and on processor time.
import { spawnSync } from "node:child_process";
import { deflateSync } from "node:zlib";
import { linkAround } from "../support/links.js";
import { squares } from "../support/programs.js";

const CAPS = "ulimit -d 1000000; ulimit -t 20";

function toroscope(input, ...words) {
  const command = ["-c", `${CAPS}; exec "$@"`, "sh", process.execPath, "dist/cli.js", ...words];
  return spawnSync("sh", command, { input, encoding: "utf8", maxBuffer: 2 ** 28 });
}
const opt = (source, pipeline = "") =>
  toroscope(source, "opt", "--allow-unregistered-dialect", `--pass-pipeline=${pipeline}`);
const run = (source, inputs, threads = "1") =>
  toroscope(source, "run", "--mode=clear", `--inputs=${inputs}`, `--threads=${threads}`);

function expectRefusal({ status, stderr }, message) {
  expect(stderr).toMatch(message);
  expect(status).toBe(1);
}

const nest = (depth, open, core, close) => open.repeat(depth) + core + close.repeat(depth);
const onIndex = (body) => `func.func @main(%n: index) -> index {\n${body}\nreturn %r : index }`;
const HUGE = "tensor<100000x100000xi64>";

describe("past a limit, the refusal names it", () => {
  test.each([
    ["source", () => opt(" ".repeat(2 ** 26 + 1)), /limit of 64 MiB/],
    ["nesting", () => opt("module {".repeat(1e6)), /limit of 256/],
    ["rank", () => opt(`!t = tensor<${"1x".repeat(1e6)}i1>`), /limit of 32/],
    ["passes", () => opt("", Array(4097).fill("cse").join()), /limit of 4096 passes/],
    ["a pipeline's nesting", () => opt("", nest(300, "any(", "cse", ")")), /limit of 256/],
    ["threads", () => run(onIndex(""), "[0]", "65"), /from 1 to 64/],
    ["a tensor", () => run(onIndex(EMPTY_SQUARE), "[1000000]"), /:2:\d+: error: .*limit of 1 GiB/],
    [
      "calls",
      () => run(onIndex("%r = call @main(%n) : (index) -> index"), "[0]"),
      /:2:\d+: error: .*limit of 256 nested calls/,
    ],
    ["IR", () => opt(doublingCalls, "inline"), /:\d+:\d+: error: .*grows the IR past \d+ MiB/],
    ["rewrites", () => toroscope("", "opt", growsForEver), /error: .*within \d+ rewrites.*Grow/s],
    [
      "keys",
      () => opt(squares(1), "fhe-pipeline{key-budget=1MiB}"),
      /:3:\d+: error: .*key budget/s,
    ],
    [
      "a link",
      () => toroscope("", "opt", linkHolding(" ".repeat(2 ** 26 + 1))),
      /unpacks past the limit of 64 MiB/,
    ],
  ])("%s", (_, attempt, message) => expectRefusal(attempt(), message));

  const EMPTY_SQUARE = `%t = tensor.empty(%n, %n) : tensor<?x?xindex>
    %r = tensor.extract %t[%n, %n] : tensor<?x?xindex>`;

  const doublingCalls = Array.from({ length: 40 }, (_, i) => {
    const work = i ? `call @f${i - 1}(%c) : (i1) -> ()` : 'cf.assert %c, ""';
    return `func.func @f${i}(%c: i1) { ${work} ${work} return }`;
  }).join("\n");

  const growsForEver = linkHolding(
    JSON.stringify({
      source: '%x = "a.b"() : () -> i1 "a.f"(%x) : (i1) -> ()',
      patterns:
        'Pattern Grow => replace op<a.f>(x: Value) with op<a.f>(op<a.g>(x) -> (type<"i1">));',
      allowUnregisteredDialects: true,
    }),
  );

  function linkHolding(text) {
    return `http://localhost/${linkAround(deflateSync(text))}`;
  }
});

test.each([
  ["division by zero", "%r = arith.divui %n, %n : index", /zero/],
  [
    "an index out of range",
    "%t = tensor.empty() : tensor<0xindex> %r = tensor.extract %t[%n] : tensor<0xindex>",
    /out of range/,
  ],
  [
    "a zero step",
    "%r = scf.for %i = %n to %n step %n iter_args(%a = %n) -> index { scf.yield %a : index }",
    /step must be positive/,
  ],
])("%s is a located error", (_, body, cause) => {
  const result = run(onIndex(body), "[0]");
  expectRefusal(result, cause);
  expect(result.stderr).toMatch(/:2:\d+: error/);
});

test("a huge splat stays small through the passes", () => {
  const source = `func.func @main(%i: index) -> (${HUGE}, tensor<10000000000xf64>, i64) {
    %a = arith.constant dense<3> : ${HUGE}
    %k = arith.constant 4 : i64
    %b = tensor.splat %k : ${HUGE}
    %product = arith.muli %a, %b : ${HUGE}
    %changed = tensor.insert %k into %product[%i, %i] : ${HUGE}
    %flat = tensor.collapse_shape %product [[0, 1]] : ${HUGE} into tensor<10000000000xi64>
    %floats = arith.sitofp %flat : tensor<10000000000xi64> to tensor<10000000000xf64>
    %one = tensor.extract %product[%i, %i] : ${HUGE}
    return %changed, %floats, %one : ${HUGE}, tensor<10000000000xf64>, i64
  }`;
  const { stdout } = opt(source, "inline,canonicalize,cse,convert-scf-to-cf,canonicalize");
  expect(stdout).toContain(`dense<12> : ${HUGE}`);
  expect(stdout).toContain("dense<1.200000e+01> : tensor<10000000000xf64>");
});

describe("what is within the limits fits the stacks", () => {
  // Counts %n down to zero, with each call inside `depth` conditionals.
  const countDown = (depth) => `func.func @down(%n: index) -> index {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %more = arith.cmpi ne, %n, %zero : index
    ${nest(
      depth,
      "%r = scf.if %more -> index {\n",
      `%less = arith.subi %n, %one : index
       %inner = func.call @down(%less) : (index) -> index
       %r = arith.addi %inner, %one : index\n`,
      "scf.yield %r : index } else { scf.yield %zero : index }\n",
    )}
    return %r : index
  }`;
  const inParallel = (depth) => `${countDown(depth).replace("@down", "private @down")}
  func.func @main(%n: index) -> index {
    %empty = tensor.empty() : tensor<400xindex>
    %all = scf.forall (%i) in (400) shared_outs(%out = %empty) -> tensor<400xindex> {
      %count = func.call @down(%n) : (index) -> index
      %part = tensor.from_elements %count : tensor<1xindex>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xindex> into tensor<400xindex>
      }
    }
    %r = tensor.extract %all[%n] : tensor<400xindex>
    return %r : index
  }`;

  test.each([
    "inline,symbol-dce,cse,loop-invariant-code-motion,canonicalize",
    "convert-scf-to-cf",
    "fhe-pipeline",
  ])("the deepest regions, through %s", (pipeline) => {
    expect(opt(countDown(254), pipeline)).toMatchObject({ status: 0, stderr: "" });
  });

  test.each([
    [2, 255],
    [254, 2],
  ])("%i regions around each of %i calls, on four threads", (depth, calls) => {
    const { stdout, stderr } = run(inParallel(depth), `[${calls}]`, "4");
    expect(stderr).toBe("");
    expect(stdout).toContain(`${calls}`);
  });

  test("and endless recursion there is still an error", () => {
    expectRefusal(run(inParallel(254), "[-1]", "4"), /is the recursion endless/);
  });
});
