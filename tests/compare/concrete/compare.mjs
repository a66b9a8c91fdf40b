// Runs the MLIR that Concrete's Python frontend prints for each circuit, unchanged, and compares
// the outputs with the Python function's and with Concrete's own simulation.
//
//   python3 -m venv /tmp/concrete && /tmp/concrete/bin/pip install concrete-python
//   /tmp/concrete/bin/python tests/compare/concrete/export.py [REGEX] > /tmp/circuits.jsonl
//   node tests/compare/concrete/compare.mjs /tmp/circuits.jsonl [MODE...]
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { createToroscope } from "toroscope";

const [file, ...askedModes] = process.argv.slice(2);
const modes = askedModes.length ? askedModes : ["clear", "simulate"];
const engine = await createToroscope();

async function check({ mlir, tests }, mode) {
  const report = { wrong: 0 };
  for (const { inputs, outputs } of mode === "encrypted" ? tests.slice(-1) : tests) {
    const run = await engine.run(mlir, { mode, inputs });
    if (!isDeepStrictEqual(run.outputs, outputs)) report.wrong++;
    report.bootstraps = run.stats.bootstraps;
    report.warning ??= run.diagnostics[0];
  }
  return report;
}

const rows = {};
for (const line of readFileSync(file, "utf8").trim().split("\n")) {
  const circuit = JSON.parse(line);
  const wrongThere = circuit.tests.filter((t) => !isDeepStrictEqual(t.concrete, t.outputs)).length;
  const row = {
    Concrete: wrongThere ? `${wrongThere} wrong` : "right",
    "its bootstraps": circuit.bootstraps,
  };
  for (const mode of modes) {
    try {
      const { wrong, bootstraps, warning } = await check(circuit, mode);
      row[mode] = wrong ? `${wrong} wrong` : "right";
      if (mode !== "clear") row["our bootstraps"] = bootstraps;
      if (warning && mode === modes[0])
        console.error(`${circuit.name}, line ${warning.line}: ${warning.message}`);
    } catch (error) {
      row[mode] = "failed";
      console.error(`${circuit.name}, ${mode}: ${error.message}`);
    }
    if (row[mode] !== "right") process.exitCode = 1;
  }
  rows[circuit.name] = row;
}
console.table(rows);
await engine.close();
