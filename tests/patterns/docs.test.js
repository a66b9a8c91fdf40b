// The examples' own results are checked with all the others, in tests/page/examples.test.js.
import { readdirSync, readFileSync } from "node:fs";
import { usePatterns } from "./patterns.js";

const { engine, compile } = usePatterns("");
const read = (path) => readFileSync(path, "utf8");
const blocksOf = (text) =>
  [...text.matchAll(/^```(\w*) ?(\S*)\n(.*?)^```$/gms)].map(([, language, file, code]) => ({
    language,
    file,
    code,
  }));

describe("the tutorial", () => {
  const blocks = blocksOf(read("docs/tutorial.md"));

  test.each(blocks)("quotes $file", ({ file, code }) => {
    expect(read(`web/examples/${file}`)).toContain(code);
  });

  test("quotes every file of every step", () => {
    const files = readdirSync("web/examples", { recursive: true }).filter((file) =>
      /^tutorial-.*\.(mlir|pdll)$/.test(file),
    );
    expect(new Set(blocks.map(({ file }) => file))).toEqual(new Set(files));
  });

  test("its last step runs in parallel only if the mark is kept", async () => {
    const inFolder = (file) => read(`web/examples/tutorial-fhe/${file}`);
    const { pipeline } = JSON.parse(inFolder("example.json"));
    const lower = async (file) =>
      (await compile(inFolder(file), inFolder("source.mlir"), pipeline)).ir;
    expect(await lower("kept.pdll")).toContain("batched_bootstrap");
    expect(await lower("dropped.pdll")).not.toMatch(/batched|parallel/);
  });
});

describe("the reference", () => {
  const text = read("docs/patterns.md");

  test.each(blocksOf(text).filter(({ language }) => language === "pdll"))(
    "has valid patterns in block %#",
    async ({ code }) => expect((await compile(code, "")).diagnostics).toEqual([]),
  );

  test("has the table's row for each built-in", async () => {
    for (const { name, signature, doc } of (await engine.reference()).builtins)
      expect(text).toContain(`| \`${name}${signature}\` | ${doc} |`);
  });
});
