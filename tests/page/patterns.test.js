// Users' own patterns, with the views that built-in passes have.
import { readFileSync } from "node:fs";
import { button, openExample, screenshot, textbox, textWith, usePage } from "../support/browser.js";

const site = usePage();

test("Check passes names the wrong pattern, and leads to its rewrite", async () => {
  const page = await site.open();
  await openExample(page, "A wrong pattern");
  await textWith(page.locator(".added"), "arith.subi");
  await button(page, "Check passes").click();
  expect(await textWith(page.locator(".verdict"), "AddNegation")).toContain(
    "[-34] instead of [34]",
  );
  await button(page, "AddNegation").click();
  await textWith(page.locator(".subbar"), "AddNegation on arith.addi");
  await screenshot(page, "check-passes");
  await button(page, "Right").click();
  await textWith(textbox(page, "Patterns"), "op<arith.subi>(a, b)");
  await button(page, "Check passes").click();
  await page.getByText("The same answer").waitFor();
});

test("patterns apply as they are typed, and an op says why one does not match", async () => {
  const source =
    "func.func @f(%x: i32, %y: i32) -> i32 {\n%z = arith.subi %x, %y : i32\nreturn %z : i32\n}";
  const view = { stage: 1, editor: "patterns", panel: "op" };
  const page = await site.open({ state: { source, pipeline: "apply-patterns", view } });
  const patterns = textbox(page, "Patterns");
  async function retype(text) {
    await patterns.press("Control+A");
    await patterns.press("Delete");
    await page.keyboard.insertText(text);
  }
  await retype("Pattern Twins {\n  replace op<arith.subi>(a: Value, a) with oops;\n}");
  expect(await textWith(patterns.locator(".cm-lintRange-error"), "oops")).toBe("oops");

  await retype("Pattern Twins {\n  replace op<arith.subi>(a: Value, a) with a;\n}");
  await textbox(page, "IR").locator(".cm-line", { hasText: "arith.subi" }).click();
  expect(await textWith(page.getByLabel("Your patterns"), "no match")).toContain("patterns line 2");
  await screenshot(page, "explain");

  await retype("Pattern Any {\n  replace op<arith.subi>(a: Value, b: Value) with a;\n}");
  await textWith(page.locator(".added"), "return %x");
});

test.each([
  ["op-lifetime", /erased|replaced/],
  ["one-to-many", /cast|legal/],
])("the faulty variant of %s explains itself", async (name, message) => {
  const page = await site.open();
  await openExample(
    page,
    JSON.parse(readFileSync(`web/examples/${name}/example.json`, "utf8")).title,
  );
  await button(page, /^Problems/).click();
  expect(await textWith(page.locator(".diagnostics"), "line")).toMatch(message);
  await screenshot(page, name);
});
