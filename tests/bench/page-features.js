// Times each feature through the page on a small input, a large one, and ten times that.
//   node tests/bench/page-features.js [PATTERN] [--sizes 2]
// A cell is the wait, the longest main-thread task and the main thread's CPU time, in ms.
// The wait includes two frames, and a task under 50 ms shows as 0.
import { parseArgs } from "node:util";
import { encodeLink } from "toroscope";
import { launchChromium, passRow, startServer } from "../support/browser.js";
import { squares } from "../support/programs.js";
import { SHAPES } from "./modules.js";
import { attachStopwatch } from "./page-stopwatch.js";

// Not by role: that search would be a long task of its own.
const press = (page, name) =>
  page.locator(`button:is([aria-label^="${name}"], :text-is("${name}"))`).first().click();
const editor = (page, name) => page.locator(`.cm-content[aria-label="${name}"]`);
const listed = (page) => page.locator(".ir-pane[aria-busy=false] .listing").waitFor();

async function openLink(page, state) {
  await page.goto(server.url + (await encodeLink(state)));
  await listed(page);
}

const showGraph = (page) =>
  press(page, "Graph").then(() => page.locator(".node").first().waitFor({ state: "attached" }));

async function exportAs(page, form) {
  if (!(await page.locator("dialog").count())) await press(page, "Share");
  if (form !== "Link") await press(page, form);
  await page.locator("dialog .primary:enabled").waitFor();
}

async function run(page, mode) {
  await press(page, mode);
  await page.evaluate(() => globalThis.stopwatch.stop().then(() => globalThis.stopwatch.arm()));
  await press(page, "Run");
  await page.locator("output").first().waitFor();
}

async function typeInto(page, field, text) {
  await field.focus();
  await page.keyboard.type(text);
}

async function dropFile(page, name, text) {
  await page.evaluate(
    ([name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    [name, text],
  );
  await page.locator(".opener", { hasText: name }).waitFor();
}

const reload = (page) => page.reload().then(() => listed(page));
const downloadBy = (page, name) => Promise.all([page.waitForEvent("download"), press(page, name)]);

// A scene is a list of actions, each of which starts where the last has ended.
const moduleScene = (shape) => (page, ops) => {
  const source = SHAPES[shape](ops);
  const pipeline = "canonicalize,cse,convert-scf-to-cf";
  const state = { source, pipeline, mode: "clear", entry: "f0", inputs: "[1, 2, 1]" };
  const ir = editor(page, "IR");
  return {
    "open a link": () => openLink(page, { ...state, view: { stage: 1 } }),
    "switch pass": () => passRow(page, "convert-scf-to-cf").click(),
    "step a rewrite": () => press(page, "Next rewrite"),
    "step to the last": () => page.locator("[type=range]").press("End"),
    "rewrites panel": () => press(page, "Rewrites"),
    "whole pass": () => passRow(page, "canonicalize").click(),
    "next change": () => press(page, "Next change"),
    "select an op": () => ir.press("ArrowDown"),
    "op panel": () => page.locator(".drawer button", { hasText: "Ancestry" }).click(),
    hover: async () => {
      await editor(page, "Source").locator(".op").nth(1).hover();
      await page.locator(".help").waitFor();
    },
    "go to a definition": () =>
      editor(page, "Source")
        .locator(".value")
        .nth(7)
        .click({ modifiers: ["Control"] }),
    scroll: () => page.mouse.move(1100, 300).then(() => page.mouse.wheel(0, 300_000)),
    search: async () => {
      await press(page, "Search this IR");
      await page.keyboard.type("return\n");
    },
    "side by side": () => press(page, "Side by side"),
    "switch pass, side by side": () => passRow(page, "convert-scf-to-cf").click(),
    graph: () => showGraph(page),
    "select in the graph": () => page.locator(".node").nth(5).press("Enter"),
    "back to the text": () => press(page, "Unified"),
    "compare pipelines": () => press(page, "Compare with"),
    "stop comparing": () => press(page, "Stop comparing"),
    "problems panel": () => page.locator(".drawer button", { hasText: "Problems" }).click(),
    "check passes": () => press(page, "Check passes"),
    "clear run": () => press(page, "Run"),
    "download a stage": () => downloadBy(page, "Download this stage"),
    "share a link": () => exportAs(page, "Link"),
    "export a command": () => exportAs(page, "Run command"),
    "export a test": () => exportAs(page, "Jest test"),
    "close the dialog": () => press(page, "Close"),
    "type a key, and save": async () => {
      await editor(page, "Source").press("Control+Home");
      await page.keyboard.type("\n");
      await page.keyboard.press("ArrowUp");
    },
    "type ten keys": () => page.keyboard.type("// 1234567"),
    "restore a draft": () => reload(page),
    "start from a stage": async () => {
      await press(page, "Start again");
      await page.locator(".opener", { hasText: "from" }).waitFor();
    },
    "open a file": () => dropFile(page, "large.mlir", source),
    "list the drafts": () => page.locator(".opener").click(),
  };
};

function tensorScene(page, elements) {
  const type = `tensor<${elements / 50}x50xi8>`;
  const source = `func.func @main(%x: ${type}, %k: i8) -> ${type} {
    %y = arith.addi %x, %x : ${type}
    return %y : ${type} }`;
  const field = (index) => page.locator(".argument").nth(index).locator("textarea, .cm-content");
  return {
    "open the form": () =>
      openLink(page, { source, pipeline: "cse", mode: "clear", view: { panel: "run" } }),
    "fill at random": () => press(page, "Fill at random"),
    "type in the tensor": () => typeInto(page, field(0), " "),
    "type in another input": () => typeInto(page, field(1), " "),
    "clear run": () => run(page, "Clear"),
    "show as images": () => page.locator("h3 [type=checkbox]").click(),
    "type in the source": () => typeInto(page, editor(page, "Source"), "\n"),
    "switch pass": () => passRow(page, "cse").click(),
    "share a link": () => exportAs(page, "Link"),
    "restore a draft": () => reload(page),
  };
}

const lookupScene = (page, count) => ({
  "open, with the plan": () => openLink(page, { source: squares(count), view: { panel: "run" } }),
  "simulated run": () => run(page, "Simulated"),
  "encrypted run": () => run(page, "Encrypted"),
  "encrypted run, keys at hand": () => run(page, "Encrypted"),
  "values and noise": () => page.locator("summary", { hasText: "Values" }).click(),
  workers: () => page.locator("summary", { hasText: "Workers" }).click(),
});

function circuitScene(page, count) {
  const type = "!FHE.eint<3>";
  const lookup = (_, i) =>
    `%v${i + 1} = "FHE.apply_lookup_table"(%v${i}, %t) : (${type}, tensor<8xi64>) -> ${type}
    %s${i + 1} = "FHE.add_eint"(%s${i}, %v${i + 1}) : (${type}, ${type}) -> ${type}`;
  const source = `func.func @main(%v0: ${type}, %s0: ${type}) -> ${type} {
    %t = arith.constant dense<[0, 1, 4, 1, 0, 1, 4, 2]> : tensor<8xi64>
    ${Array.from({ length: count }, lookup).join("\n")}
    return %s${count} : ${type} }`;
  return {
    "open, with the plan": () => openLink(page, { source, view: { panel: "run" } }),
    "switch pass": () => passRow(page, "fhe-to-tfhe-scalar").click(),
    "simulated run": () => run(page, "Simulated"),
    "values and noise": () => page.locator("summary", { hasText: "Values" }).click(),
    "legalization tree": () => press(page, "Rewrites"),
    "problems panel": () => page.locator(".drawer button", { hasText: "Problems" }).click(),
    "check passes": () => press(page, "Check passes"),
    "edit as a list": () => press(page, "Edit as a list"),
    graph: () => showGraph(page),
  };
}

function patternScene(page, count) {
  const pattern = (_, i) =>
    `Pattern P${i} => replace op<arith.addi>(x: Value, op<arith.constant> {value = attr<"${i + 1000} : i32">}) with x;`;
  const patterns = Array.from({ length: count }, pattern).join("\n");
  const state = { source: SHAPES["one-block"](200), patterns, pipeline: "apply-patterns" };
  return {
    "open a link": () => openLink(page, { ...state, view: { editor: "patterns", panel: "op" } }),
    "explain an op": () => editor(page, "IR").locator(".op", { hasText: "addi" }).first().click(),
    "type a key": () => typeInto(page, editor(page, "Patterns"), "\n"),
  };
}

const SCENES = [
  ["ops in many functions", [200, 10_000, 100_000], moduleScene("many-functions")],
  ["ops in one block", [200, 10_000, 100_000], moduleScene("one-block")],
  ["tensor elements", [100, 25_000, 250_000], tensorScene],
  ["lookups in a tensor", [4, 40, 400], lookupScene],
  ["scalar lookups", [10, 500, 5000], circuitScene],
  ["patterns", [5, 500, 5000], patternScene],
];

async function timeScene(scene, size) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    serviceWorkers: "block",
  });
  page.setDefaultTimeout(300_000);
  page.on("dialog", (dialog) => dialog.accept());
  const time = await attachStopwatch(page);
  const cells = new Map();
  for (const [name, action] of Object.entries(scene(page, size))) {
    const figures = Object.values(await time(action));
    cells.set(name, figures.map((ms) => ms.toFixed(0).padStart(6)).join(""));
  }
  await page.close();
  return cells;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { sizes: { type: "string", default: "3" } },
});
const row = (name, cells) =>
  console.log(name.padEnd(30) + cells.map((cell) => `${cell}`.padStart(22)).join(""));

const [server, browser] = await Promise.all([startServer(), launchChromium()]);
try {
  for (const [title, all, scene] of SCENES.filter(([each]) => each.match(positionals[0]))) {
    const sizes = all.slice(0, Number(values.sizes));
    const columns = [];
    for (const size of sizes) columns.push(await timeScene(scene, size));
    row(`\n${title}`, sizes);
    for (const name of columns[0].keys()) {
      row(
        `  ${name}`,
        columns.map((cells) => cells.get(name)),
      );
    }
  }
} finally {
  server.stop();
  await browser.close();
}
