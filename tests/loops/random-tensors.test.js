import fc from "fast-check";
import { mlirOpt } from "../support/oracle.js";
import { useLoops } from "./loops.js";
import { randomTensorProgram, tensorInputs } from "./random-tensors.js";

const { after, outputs } = useLoops();
const seed = 8;
const TO_LOOPS = "linalg-generic-op-with-tensors-to-loops";
const PIPELINES = [
  "canonicalize",
  "canonicalize{top-down=false}",
  "cse,loop-invariant-code-motion,canonicalize",
  `${TO_LOOPS},for-loop-to-parallel,convert-scf-to-cf`,
  `canonicalize,${TO_LOOPS},loop-invariant-code-motion,for-loop-to-parallel,canonicalize`,
];

test.each(PIPELINES)("%s keeps what a program of tensors computes", async (pipeline) => {
  const property = fc.asyncProperty(randomTensorProgram, async (source) => {
    const expected = await outputs(source, tensorInputs);
    expect(await outputs(await after(source, pipeline), tensorInputs)).toEqual(expected);
  });
  await fc.assert(property, { seed: seed + PIPELINES.indexOf(pipeline), numRuns: 200 });
});

test.each(["", ...PIPELINES])("mlir-opt accepts what '%s' prints", async (pipeline) => {
  const sample = fc.sample(randomTensorProgram, { seed, numRuns: 200 });
  const printed = await Promise.all(sample.map((source) => after(source, pipeline)));
  const read = mlirOpt(printed.join("// -----\n"), "--split-input-file");
  expect(read.split("// -----\n")).toHaveLength(sample.length);
});
