import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createToroscope } from "toroscope";
import { eint, func } from "../lowering/programs.js";
import { failureOf, useEngine } from "../support/engine.js";
import { ADD_ZERO, ENDLESS, squares } from "../support/programs.js";

const engine = useEngine({ threads: 2 });
const twiceSquared = async (x) =>
  (await engine.run(ADD_ZERO, { mode: "clear", inputs: [x] })).outputs[0];
const nodeArguments = (script) => ["--input-type=module", "-e", script];

afterEach(async () => expect(await twiceSquared(3)).toBe(18));

test("overlapping calls each get their own answer", async () => {
  const values = Array.from({ length: 20 }, (_, i) => i);
  const failing = failureOf(engine.compile("?"));
  expect(await Promise.all(values.map(twiceSquared))).toEqual(values.map((x) => 2 * x * x));
  expect((await failing).diagnostics).toHaveLength(1);
});

test.each(["keys", "evaluate"])("a run is cancelled in the phase %s", async (wanted) => {
  const controller = new AbortController();
  const run = engine.run(squares(2000), {
    inputs: [Array(2000).fill(1)],
    seed: wanted,
    signal: controller.signal,
    onProgress: ({ phase }) => phase === wanted && controller.abort(),
  });
  expect(await failureOf(run)).toMatchObject({
    name: "AbortError",
    diagnostics: [{ code: "cancelled" }],
  });
});

test("an endless loop is cancelled, and so is a call that waits behind it", async () => {
  const endless = failureOf(
    engine.run(ENDLESS, { mode: "clear", signal: AbortSignal.timeout(300) }),
  );
  const waiting = failureOf(engine.compile(ADD_ZERO, { signal: AbortSignal.timeout(20) }));
  expect(await Promise.race([endless.then(() => "endless"), waiting.then(() => "waiting")])).toBe(
    "waiting",
  );
  expect((await endless).name).toBe("AbortError");
});

test("a call whose signal has already fired does nothing", async () => {
  expect((await failureOf(engine.run(ENDLESS, { signal: AbortSignal.abort() }))).name).toBe(
    "AbortError",
  );
});

test.each([
  ["that the plan foresees", "tensor<120000000xi64>", "", /limit of 3.25 GiB of memory/],
  ["that only the run meets", "tensor<?xi64>", "%size", /ran out of memory/],
])("running out of memory %s says so", async (_, type, sizes, message) => {
  const names = [0, 1, 2, 3, 4];
  const source = `func.func @main(%i: index) -> i64 {
    %size = arith.constant 120000000 : index
    ${names.map((k) => `%t${k} = bufferization.alloc_tensor(${sizes}) : ${type}`).join("\n")}
    ${names.map((k) => `%x${k} = tensor.extract %t${k}[%i] : ${type}`).join("\n")}
    return %x0 : i64
  }`;
  const own = await createToroscope({ threads: 1 });
  expect((await failureOf(own.run(source, { mode: "clear", inputs: [0] }))).message).toMatch(
    message,
  );
  expect((await own.compile(ADD_ZERO)).ir).toContain("@main");
  await own.close();
});

test("after its worker dies, the caller is told and the next call works", () => {
  const script = `
    import { createToroscope } from "toroscope";
    const workers = [];
    process.on("worker", (worker) => workers.push(worker));
    const engine = await createToroscope({ threads: 1 });
    const run = engine.run(${JSON.stringify(ENDLESS)}, { mode: "clear" }).catch((error) => error.message);
    setTimeout(() => workers[0].terminate(), 50);
    console.log(await run, (await engine.compile("")).ir);`;
  expect(execFileSync(process.execPath, nodeArguments(script), { encoding: "utf8" })).toMatch(
    /^the engine stopped, and has been reset: its worker exited module/,
  );
});

test("memory stays flat over 10,000 compiles and 200 encrypted runs", async () => {
  const own = await createToroscope({ threads: 2 });
  async function round(compiles, runs) {
    for (let i = 0; i < compiles; i++)
      await own.compile(i % 10 ? ADD_ZERO : squares(4), { pipeline: "fhe-pipeline,cse" });
    for (let i = 0; i < runs; i++) await own.run(squares(1), { inputs: [[i % 8]] });
    return own.memoryBytes;
  }
  const settled = await round(100, 5);
  expect(await round(10_000, 200)).toBe(settled);
  await own.close();
});

test("the memory of closed engines does not pile up", () => {
  const script = `import { createToroscope } from "toroscope";
    const before = process.memoryUsage.rss();
    let keyBytes;
    for (let i = 0; i < 12; i++) {
      const engine = await createToroscope({ threads: 2 });
      const source = ${JSON.stringify(func([eint(5)], (b, x) => b.lookup(x, (v) => (v * v) % 31)))};
      ({ keyBytes } = (await engine.run(source, { inputs: [1] })).stats);
      await engine.close();
    }
    console.log((process.memoryUsage.rss() - before) / keyBytes);`;
  const keySets = execFileSync(process.execPath, nodeArguments(script), { encoding: "utf8" });
  expect(Number(keySets)).toBeLessThan(8);
});

test("closing rejects what is waiting, and lets Node exit", () => {
  const script = `
    import { createToroscope } from "toroscope";
    const engine = await createToroscope({ threads: 2 });
    const run = engine.run(${JSON.stringify(ENDLESS)}, { mode: "clear" }).catch((error) => error.message);
    setTimeout(() => engine.close(), 50);
    console.log(await run);`;
  expect(execFileSync(process.execPath, nodeArguments(script), { encoding: "utf8" })).toBe(
    "the engine is closed\n",
  );
});

test("a missing WebAssembly file gets a plain message", () => {
  const folder = mkdtempSync(join(tmpdir(), "toroscope-"));
  cpSync("package.json", join(folder, "package.json"));
  cpSync("dist", join(folder, "dist"), {
    recursive: true,
    filter: (path) => !/\.wasm$|page|types/.test(path),
  });
  const { status, stderr } = spawnSync(process.execPath, [join(folder, "dist/cli.js"), "opt"], {
    input: "",
    encoding: "utf8",
  });
  rmSync(folder, { recursive: true });
  expect(status).toBe(1);
  expect(stderr).toMatch(
    /^error: Toroscope could not start: its WebAssembly file is missing or damaged.*\n$/,
  );
});
