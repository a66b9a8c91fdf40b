// Runs the examples in the README and the manual. A comment after a line is what it prints.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const read = (path) => readFileSync(path, "utf8");
const pages = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const node = (...words) => execFileSync(process.execPath, words, { encoding: "utf8" });

function blocks(language, among = pages) {
  const fence = new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms");
  return among.flatMap((page) =>
    [...read(page).matchAll(fence)].map(([, text]) => ({ page, text })),
  );
}

test.each(blocks("js"))("a script in $page prints what it says", ({ text }) => {
  const expected = [...text.matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm)].map(
    ([, line]) => `${line}\n`,
  );
  expect(node("--input-type=module", "-e", text)).toBe(expected.join(""));
});

const commands = blocks("sh").flatMap(({ page, text }) =>
  [...text.matchAll(/^npx toroscope (.*)\n(?:# (.*))?/gm)].map(([, words, printed]) => ({
    page,
    words,
    printed,
  })),
);

test.each(commands)("toroscope $words", ({ words, printed = "module {" }) => {
  expect(execFileSync("bash", ["-c", `node dist/cli.js ${words}`], { encoding: "utf8" })).toContain(
    printed,
  );
});

test("the C in the guide to extending is the source's own", () => {
  const squeezed = (text) => text.replace(/\s/g, "");
  const files = readdirSync("core", { recursive: true }).filter((name) => name.endsWith(".c"));
  const source = files.map((name) => squeezed(read(`core/${name}`))).join("");
  const excerpts = blocks("c", ["docs/extending.md"]);
  expect(excerpts.length).toBeGreaterThan(2);
  expect(excerpts.filter(({ text }) => !source.includes(squeezed(text)))).toEqual([]);
});

test("the reference is up to date", () => {
  expect(read("docs/reference.md")).toBe(node("docs/write-reference.js", "--print"));
});

test.each(pages)("the links in %s lead to files", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:)([\w./-]+\.\w+)[#)]/g)].map(
    ([, target]) => target,
  );
  expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
});
