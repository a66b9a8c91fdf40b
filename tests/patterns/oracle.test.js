// Each pattern file in cases/ must do to its input just what MLIR's PDL bytecode does.
import { readdirSync, readFileSync } from "node:fs";
import { useEngine } from "../support/engine.js";
import { mlirOpt } from "../support/oracle.js";
import { BYTECODE_FLAGS, bytecodeInput, innerModule } from "./oracle.js";

const engine = useEngine();
const read = (file) => readFileSync(`tests/patterns/cases/${file}`, "utf8");
const names = readdirSync("tests/patterns/cases")
  .filter((file) => file.endsWith(".pdll"))
  .map((file) => file.slice(0, -".pdll".length));

test("there are at least 40 cases", () => expect(names.length).toBeGreaterThanOrEqual(40));

test.each(names)("%s", async (name) => {
  const patterns = read(`${name}.pdll`);
  const source = `module @ir {\n${read(`${name}.mlir`)}}\n`;
  const compile = (pipeline) =>
    engine.compile(source, { pipeline, patterns, allowUnregisteredDialects: true });
  const { ir, diagnostics } = await compile("apply-patterns");
  expect(ir.trim()).toBe(innerModule(mlirOpt(bytecodeInput(patterns, source), ...BYTECODE_FLAGS)));
  expect(diagnostics).toEqual([]);
  expect(ir).not.toBe((await compile("")).ir);
});
