// Passes, rewrites, ancestry and the graph.
import { readFileSync } from "node:fs";
import { button, passRow, screenshot, textbox, textWith, usePage } from "../support/browser.js";
import { ADD_ZERO, squares } from "../support/programs.js";

const site = usePage();
const simple = { source: ADD_ZERO, pipeline: "cse,canonicalize,symbol-dce", view: { stage: 1 } };
const passNames = (page) => page.locator(".pass-list .name").allTextContents();

test("the list shows counts, dims what changed nothing, and is searched", async () => {
  const page = await site.open({ state: simple });
  expect(await passRow(page, "cse").textContent()).toMatch(/7 ops−1[\d.]+ ms/);
  expect(await page.locator(".pass.unchanged .name").allTextContents()).toEqual(["symbol-dce"]);
  await page.locator(".added").waitFor();
  expect(await page.locator(".added .changed").allTextContents()).toEqual(["%b"]);
  await page.getByLabel("Find a pass").fill("canon");
  expect(await passNames(page)).toEqual(["Source", "canonicalize"]);
  await button(page, "Search this IR").click();
  await page.keyboard.type("muli");
  await page.locator(".cm-searchMatch").first().waitFor();
  expect(await page.locator(".cm-searchMatch").count()).toBe(2);
});

test("the pipeline is edited as text, with completion, and as a list, with options", async () => {
  const page = await site.open({ state: simple });
  await passRow(page, "cse").waitFor();
  await textbox(page, "Pipeline text").click();
  await page.keyboard.press("End");
  await page.keyboard.type(",inli");
  await page.getByRole("option", { name: "inline" }).click();
  await passRow(page, "inline").waitFor();

  await button(page, "Edit as a list").click();
  await button(page, "Remove symbol-dce").click();
  await button(page, "Move cse down").click();
  await page.getByLabel("Add a pass").selectOption("convert-scf-to-cf");
  await page.locator("summary", { hasText: "canonicalize" }).click();
  await page.getByLabel(/^top-down/).selectOption("false");
  await screenshot(page, "pipeline-list");
  expect(await textbox(page, "Pipeline text").textContent()).toBe(
    "canonicalize{top-down=false},cse,inline,convert-scf-to-cf",
  );
});

test("any stage can be downloaded, or started from", async () => {
  const page = await site.open({ state: simple });
  await page.locator(".added").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download this stage").click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toContain("arith.addi %b, %b");
  await button(page, "Start again from this stage").click();
  await textWith(textbox(page, "Source"), "arith.addi %b, %b");
  expect(await textbox(page, "Pipeline text").textContent()).toBe("canonicalize,symbol-dce");
});

test("two pipelines are compared", async () => {
  const page = await site.open({ state: simple });
  await button(page, "Compare with another pipeline").click();
  await textbox(page, "Pipeline to compare with").fill("cse");
  expect(await textWith(page.locator(".added"), "arith.constant")).toContain("%zero");
  await screenshot(page, "compare");
});

test("a conversion is stepped through, by keyboard too, beside its legalization tree", async () => {
  const page = await site.open({ state: { source: squares(4), view: { panel: "rewrites" } } });
  await passRow(page, "fhe-to-tfhe-scalar").click();
  await textWith(page.getByLabel("Patterns tried"), "legalized");
  await page.locator(".steps button", { hasText: "FHE.apply_lookup_table" }).click();
  await textWith(page.locator(".facts-list"), "TFHE.bootstrap_glwe");
  const position = await page.locator(".position").textContent();
  await textWith(page.locator(".added"), "unrealized_conversion_cast");
  await screenshot(page, "rewrites");
  await page.keyboard.press(",");
  expect(await page.locator(".position").textContent()).not.toBe(position);
  await page.keyboard.press(".");
  expect(await page.locator(".position").textContent()).toBe(position);
});

test("a failed pass shows its IR and why", async () => {
  const page = await site.open({
    state: {
      source: squares(4),
      pipeline: "fhe-to-tfhe-scalar,cse",
      view: { stage: 1, panel: "problems" },
    },
  });
  await page.getByText("failed here").waitFor();
  expect(await textWith(page.locator(".diagnostics"), "FHELinalg.apply_lookup_table")).toContain(
    "line 3",
  );
  await textWith(textbox(page, "IR"), "FHELinalg.apply_lookup_table");
  await screenshot(page, "failed-pass");
  await button(page, "Rewrites").click();
  await textWith(page.getByLabel("Patterns tried"), "illegal");
});

test("an op leads to its source line, its origins and its heirs", async () => {
  const page = await site.open({ state: { source: squares(4), view: { panel: "op" } } });
  await passRow(page, "fhe-to-tfhe-scalar").click();
  await page.locator(".added", { hasText: "TFHE.bootstrap_glwe" }).click();
  await textWith(page.getByLabel("Came from"), "FHELinalg.apply_lookup_table");
  await textWith(page.getByLabel("Became"), "bootstrap_lwe_tensor");
  expect(await textWith(textbox(page, "Source").locator(".selected"), "%y")).toContain(
    "apply_lookup_table",
  );
  await screenshot(page, "ancestry");
  await button(page, "FHELinalg.apply_lookup_table").first().click();
  await textWith(page.locator(".ir-pane h2"), "fhe-tensor-ops-to-linalg");
});

test("the graph marks bootstraps and parallel loops, and shares its selection with the text", async () => {
  const page = await site.open({ state: { source: squares(4), view: { layout: "graph" } } });
  await passRow(page, "fhe-to-tfhe-scalar").click();
  await page.locator(".node.bootstrap", { hasText: "TFHE.bootstrap_glwe" }).click();
  expect(await page.locator(".frame.parallel").count()).toBe(1);
  await screenshot(page, "graph");
  await button(page, "After").click();
  await textWith(textbox(page, "IR").locator(".selected"), "TFHE.bootstrap_glwe");
});

test("a value that is used all along a chain has every edge drawn, though not routed", async () => {
  const sums = Array.from({ length: 300 }, (_, i) => `%v${i + 1} = arith.addi %v${i}, %k : i8`);
  const source = `func.func @f(%v0: i8, %k: i8) -> i8 { ${sums.join("\n")} return %v300 : i8 }`;
  const page = await site.open({ state: { source, pipeline: "", view: { layout: "graph" } } });
  await page.locator(".node").first().waitFor();
  expect(await page.locator(".edge").count()).toBe(601);
  expect(await page.locator(".edge.faint").count()).toBeGreaterThan(200);
});

test.each([
  [
    "a long chain",
    Array.from({ length: 1500 }, (_, i) => `%v${i + 1} = arith.xori %v${i}, %v0 : i1`).join("\n"),
    1502,
  ],
  ["a deep nest", "scf.if %v0 {".repeat(200) + "}".repeat(200), 402],
])("the graph of %s draws a part, and counts the rest", async (_, body, nodes) => {
  const source = `func.func @f(%v0: i1) { ${body} return }`;
  const page = await site.open({ state: { source, pipeline: "", view: { layout: "graph" } } });
  const missing = Number.parseInt(await textWith(page.locator(".floating"), "not drawn"), 10);
  expect(missing).toBeLessThan(nodes - 20);
  expect(await page.locator(".node").count()).toBe(nodes - missing);
});

test("checking sound passes finds nothing", async () => {
  const page = await site.open({
    state: { ...simple, inputs: "[3]", view: { panel: "problems" } },
  });
  await button(page, "Check passes").click();
  expect(await textWith(page.locator(".good"), "same answer")).toContain("4 stages");
});
