// Keys in the editors. Every test also fails on a breach of the content security policy.
import { textbox, textWith, usePage } from "../support/browser.js";
import { ADD_ZERO } from "../support/programs.js";

const site = usePage();
const linesOf = (editor) => editor.locator(".cm-line").allTextContents();

test("a brace indents what follows, and its closer goes back", async () => {
  const page = await site.open({ state: { source: "", pipeline: "" } });
  const source = textbox(page, "Source");
  await source.pressSequentially('a {\nb { // }\nc "{"\n}\n}');
  expect(await linesOf(source)).toEqual(["a {", "  b { // }", '    c "{"', "  }", "}"]);
});

test.each(["Source", "Patterns"])("Ctrl+/ comments lines of the %s out and in", async (name) => {
  const view = { editor: name.toLowerCase() };
  const page = await site.open({ state: { source: "a\n  b", patterns: "a\n  b", view } });
  const editor = textbox(page, name);
  await editor.press("Control+a");
  await editor.press("Control+/");
  expect(await linesOf(editor)).toEqual(["// a", "//   b"]);
  await editor.press("Control+/");
  expect(await linesOf(editor)).toEqual(["a", "  b"]);
});

test("typing over coloured text breaks no policy", async () => {
  const page = await site.open({ state: { source: ADD_ZERO, pipeline: "" } });
  const source = textbox(page, "Source");
  await source.locator(".op", { hasText: "arith.muli" }).first().dblclick();
  await page.keyboard.type("x");
  await source.press("Shift+ArrowDown");
  await page.keyboard.type("y");
  await source.press("Control+a");
  await page.keyboard.type("%z");
  await source.press("Backspace");
  await source.press("Backspace");
  await page.keyboard.type("arith.addi");
  await source.fill("module {}");
  expect(await textWith(source, "module")).toBe("module {}");
});

describe("a selection that the browser reports late, as from its menu or a touch,", () => {
  async function openUnreported() {
    const page = await site.open({ state: { source: ADD_ZERO, pipeline: "" } });
    await page.locator(".ir-pane[aria-busy=false]").waitFor();
    await page.evaluate(() =>
      addEventListener("selectionchange", (event) => event.stopPropagation(), { capture: true }),
    );
    return [page, textbox(page, "Source")];
  }

  test("outlasts the editor's taking the focus", async () => {
    const [page, source] = await openUnreported();
    await source.focus();
    await textbox(page, "Pipeline text").focus();
    await page.locator(".cm-focused", { has: textbox(page, "Pipeline text") }).waitFor();
    await source.selectText();
    await page.locator(".cm-focused", { has: source }).waitFor();
    await page.keyboard.insertText("module {}");
    expect(await linesOf(source)).toEqual(["module {}"]);
  });

  test("outlasts the drawing of an error", async () => {
    const [page, source] = await openUnreported();
    await source.press("Control+End");
    await source.evaluate(async (content) => {
      document.execCommand("insertText", false, "wrong");
      // After one task the editor has taken the text in, and the compiler has not yet answered.
      await new Promise((resolve) => setTimeout(resolve));
      getSelection().selectAllChildren(content);
    });
    await source.locator(".cm-lintRange-error").waitFor();
    await page.keyboard.insertText("module {}");
    expect(await linesOf(source)).toEqual(["module {}"]);
  });
});
