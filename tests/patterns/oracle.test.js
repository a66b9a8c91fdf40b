// Each pattern file in cases/ must do to its input just what MLIR's PDL bytecode does.
import { readdirSync, readFileSync } from "node:fs";
import { useEngine } from "../support/engine.js";
import { mlirOpt } from "../support/oracle.js";
import { BYTECODE_FLAGS, bytecodeInput } from "./oracle.js";

const engine = useEngine();
const read = (file) => readFileSync(`tests/patterns/cases/${file}`, "utf8");
const names = readdirSync("tests/patterns/cases")
  .filter((file) => file.endsWith(".pdll"))
  .map((file) => file.slice(0, -".pdll".length));

/** The text of `module @ir`, out of the module that MLIR puts around it. */
const innerModule = (text) => text.match(/^ {2}module @ir .*^ {2}\}$/ms)[0].replace(/^ {2}/gm, "");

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
