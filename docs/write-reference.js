// Writes reference.md from the engine's own tables. With `--print`, prints it instead.
import { writeFileSync } from "node:fs";
import { createToroscope } from "toroscope";

const code = (text) => (text ? `\`${text}\`` : "");

function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |\n`;
  return rows.length
    ? `\n${line(headings)}|${"---|".repeat(headings.length)}\n${rows.map(line).join("")}`
    : "";
}

function passSection({ name, doc, options }) {
  const rows = options.map((option) => [
    code(option.name),
    option.choices ?? option.kind,
    code(option.default),
    option.doc,
  ]);
  return `\n### ${name}\n\n${doc}\n${table(["Option", "Takes", "Default", "Meaning"], rows)}`;
}

function dialectSection({ name, doc, ops, types, attributes }) {
  const named = (sigil) => (entry) => [code(sigil + entry.name), entry.doc];
  const parts = table(
    ["Type or attribute", "Meaning"],
    [...types.map(named("!")), ...attributes.map(named("#"))],
  );
  const rows = ops.map((op) => [code(op.name), code(op.signature), op.doc]);
  return `\n### ${name}\n\n${doc}\n${parts}${table(["Op", "Signature", "Meaning"], rows)}`;
}

const engine = await createToroscope({ threads: 1 });
const { dialects, passes } = await engine.reference();
const text = `# Reference

Written from the op and pass tables by \`node docs/write-reference.js\`.

## Passes
${passes.map(passSection).join("")}
## Dialects

A signature lists operands, \`<properties>\` and results. \`...\` is any number and \`?\` is optional; a capital
letter is one type wherever it stands.
${dialects.map(dialectSection).join("")}`;

if (process.argv.includes("--print")) process.stdout.write(text);
else writeFileSync(new URL("reference.md", import.meta.url), text);
