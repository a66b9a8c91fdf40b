import { failureOf, useEngine } from "../support/engine.js";
import { ADD_ZERO, squares } from "../support/programs.js";

const engine = useEngine();
const stageOf = ({ passes }, name) => passes.findIndex((pass) => pass.name === name) + 1;

function opOnLineWith({ text, spans }, wanted) {
  const line = text.split("\n").findIndex((each) => each.includes(wanted)) + 1;
  return spans[spans.findLastIndex((first, i) => i % 3 === 1 && first === line) - 1];
}

test("stages, in any order, are those that `compile` gives", async () => {
  const inspection = await engine.inspect(squares(4));
  const { stages } = await engine.compile(squares(4), { stages: true });
  for (const index of [...stages.keys()].sort((a, b) => ((a * 7) % 5) - ((b * 7) % 5))) {
    expect((await inspection.view({ stage: index + 1 }, { stableNames: false })).text).toBe(
      stages[index].ir,
    );
  }
});

test("names are stable, so only real changes show", async () => {
  const inspection = await engine.inspect(ADD_ZERO, { pipeline: "cse,cse" });
  const [before, after] = await Promise.all(
    [0, 1].map(async (stage) => (await inspection.view({ stage })).text.split("\n")),
  );
  expect(after.filter((line) => !before.includes(line))).toEqual([
    "    %d = arith.addi %b, %b : i32",
  ]);
  expect(inspection.passes).toMatchObject([
    { changed: true, opsBefore: 8, opsAfter: 7, stepCount: 1 },
    { changed: false, opsBefore: 7, opsAfter: 7, stepCount: 0 },
  ]);
});

test("steps go forwards and back, each with its changes", async () => {
  const inspection = await engine.inspect(ADD_ZERO, { pipeline: "canonicalize" });
  const steps = await inspection.steps(1);
  const fold = steps.find(({ kind }) => kind === "fold");
  expect(fold).toMatchObject({
    root: { name: "arith.addi", line: 3 },
    erased: [{ name: "arith.addi" }],
  });
  const additions = async (step) =>
    (await inspection.view({ stage: 1, step })).text.match(/addi/g).length;
  expect([
    await additions(fold.step),
    await additions(fold.step - 1),
    await additions(fold.step),
  ]).toEqual([1, 2, 1]);
  expect(await inspection.steps(1, { first: 1, count: 1 })).toEqual(steps.slice(1, 2));
  expect((await failureOf(inspection.view({ stage: 1, step: 99 }))).message).toMatch(/no step 99/);
  expect((await failureOf(inspection.view({ stage: 2 }))).message).toMatch(/no pass 2/);
});

test("an op is traced to its source line and to what it becomes", async () => {
  const inspection = await engine.inspect(squares(1));
  const last = { stage: inspection.passes.length };
  const bootstrap = opOnLineWith(await inspection.view(last), "bootstrap_lwe");
  const { op, origins, created, erased } = await inspection.ancestry(bootstrap, last);
  expect([op.line, erased]).toEqual([3, undefined]);
  expect(created.stage).toBe(stageOf(inspection, "tfhe-to-concrete"));
  const lookup = origins.find(({ from }) => from.name === "FHELinalg.apply_lookup_table").from;
  expect((await inspection.ancestry(lookup.id)).heirs.map(({ to }) => to.id)).toContain(bootstrap);
});

test("a conversion has a legalization tree", async () => {
  const inspection = await engine.inspect(squares(4));
  const stage = stageOf(inspection, "fhe-to-tfhe-scalar");
  const attempts = await inspection.attempts(stage);
  const lookup = attempts.find(({ op }) => op.name === "FHE.apply_lookup_table");
  const subtree = await inspection.attempts(stage, { op: lookup.op.id });
  expect(subtree[0]).toMatchObject({ depth: 0, outcome: "legalized" });
  expect(subtree).toContainEqual(expect.objectContaining({ depth: 1, outcome: "applied" }));
  expect(subtree.length).toBeLessThan(attempts.length);
  expect((await inspection.steps(stage)).some(({ castsAdded }) => castsAdded.length)).toBe(true);
});

test("a failed pass keeps its record, and the passes after it are listed", async () => {
  const inspection = await engine.inspect(squares(4), { pipeline: "fhe-to-tfhe-scalar,cse" });
  expect(inspection).toMatchObject({
    succeeded: false,
    passes: [{ failed: true }],
    notRun: ["cse"],
  });
  expect((await inspection.view({ stage: 1 })).text).toContain("FHELinalg.apply_lookup_table");
  expect((await inspection.attempts(1)).map(({ outcome }) => outcome)).toContain("illegal");
});

test("the graph marks bootstraps and parallel loops", async () => {
  const inspection = await engine.inspect(squares(4));
  const { nodes, functions } = await inspection.graph({
    stage: stageOf(inspection, "fhe-to-tfhe-scalar"),
  });
  const loop = nodes.find(({ parallel }) => parallel);
  expect(functions).toEqual(["main"]);
  expect(nodes.find(({ name }) => name === "TFHE.bootstrap_glwe")).toMatchObject({
    bootstraps: true,
    parent: loop.id,
  });
  const ids = new Set(nodes.map(({ id }) => id));
  expect(nodes.flatMap(({ inputs }) => inputs).filter((id) => !ids.has(id))).toEqual([]);
});

test("checking a sound pipeline finds the same answer at every stage", async () => {
  const inspection = await engine.inspect(squares(2));
  const { stages, culprit } = await inspection.check({ inputs: [[2, 3]] });
  expect(culprit).toBeUndefined();
  expect(stages).toEqual(
    Array(inspection.passes.length + 1).fill({ verdict: "same", outputs: [[4, 1]] }),
  );
});

test("an inspection outlives its place in the engine", async () => {
  const first = await engine.inspect(ADD_ZERO, { pipeline: "canonicalize" });
  const view = await first.view({ stage: 1 });
  for (const count of [1, 2, 3]) await engine.inspect(squares(count));
  expect(await first.view({ stage: 1 })).toEqual(view);
});
