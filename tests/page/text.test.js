// Whatever a link holds stays text: on the page, in the graph and in what is exported.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { button, screenshot, textbox, textWith, usePage } from "../support/browser.js";

const site = usePage();
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is meant to look like one.
const NAME = "<img src=x>'$(touch marker)`touch marker`${process.exit(3)}";
const state = {
  source: `func.func @"${NAME}"(%x: i8) -> i8 attributes {note = "\\\\n"} {\n  %y = arith.addi %x, %x : i8 // \x1b[201~\x03${NAME}\n  return %y : i8\n}\nfunc.func @other() { return }`,
  pipeline: "canonicalize,apply-patterns",
  patterns: `// ${NAME}\nPattern => replace op<arith.addi>(x: Value, x) with op<arith.muli>(x, x);`,
  entry: NAME,
  inputs: "[11]",
  mode: "clear",
};

const project = mkdtempSync(join(tmpdir(), "toroscope-"));
const env = { ...process.env, TMPDIR: project };
beforeAll(() => {
  mkdirSync(join(project, "node_modules/.bin"), { recursive: true });
  writeFileSync(join(project, "package.json"), "{}");
  symlinkSync(resolve("."), join(project, "node_modules/toroscope"));
  symlinkSync(resolve("dist/cli.js"), join(project, "node_modules/.bin/toroscope"));
});
afterAll(() => rmSync(project, { recursive: true }));

async function exported(page, form) {
  await button(page, form).click();
  await page.locator("dialog button:enabled", { hasText: "Copy" }).waitFor();
  return textbox(page, form).inputValue();
}

test("names are shown, never interpreted", async () => {
  const page = await site.open({
    state: { ...state, entry: `${NAME}!`, view: { layout: "graph", panel: "run" } },
  });
  expect(await textWith(page.getByLabel("Function", { exact: true }), "img")).toContain(NAME);
  await button(page, "Run").click();
  expect(await textWith(page.getByLabel("Results"), "error")).toContain(NAME);
  expect(await page.locator("img[src=x]").count()).toBe(0);
});

test("the exported commands and test run as they stand", async () => {
  const page = await site.open({ state });
  await button(page, "Export").click();
  const bash = async (form) =>
    execFileSync("bash", {
      input: await exported(page, form),
      cwd: project,
      encoding: "utf8",
      env,
    });
  expect(await exported(page, "Run command")).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(await bash("Run command")).toBe("[22]\n");
  expect(await bash("Compile command")).toMatch(/<img src=x>.*arith\.muli/s);

  writeFileSync(join(project, "toroscope.test.cjs"), await exported(page, "Jest test"));
  await screenshot(page, "export");
  const jest = spawnSync(process.execPath, [resolve("node_modules/jest/bin/jest.js")], {
    cwd: project,
    encoding: "utf8",
  });
  expect(jest.stderr).toMatch(/2 passed, 2 total/);
  expect(existsSync(join(project, "marker"))).toBe(false);
});

test("an exported command takes inputs that are too long for an argument", async () => {
  const source = `func.func @main(%x: tensor<50000xi8>, %i: index) -> i8 {
    %y = tensor.extract %x[%i] : tensor<50000xi8>
    return %y : i8
  }`;
  const inputs = `[[${"100, ".repeat(49_999)}7], 49999]`;
  const page = await site.open({ state: { source, inputs, mode: "clear", pipeline: "" } });
  await button(page, "Export").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download").click(),
  ]);
  const options = { cwd: project, encoding: "utf8", env };
  expect(execFileSync("bash", [await download.path()], options)).toBe("[7]\n");
});
