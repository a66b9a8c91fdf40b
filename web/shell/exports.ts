/** The current work as a command line or a Jest test. The user's text is only ever quoted. */
import { formatValues, type Toroscope } from "toroscope";
import type { Work } from "../state/work.js";

const spelt = (control: string): string =>
  `'$'\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}''`;

// In single quotes a shell reads nothing but the closing quote. The terminal that it is pasted
// into would still obey a control character, which could end the paste and drop the open quote.
const quoted = (text: string): string =>
  `'${text.replaceAll("'", `'\\''`).replace(/(?!\n)(?=\p{ASCII})\p{Cc}/gu, spelt)}'`;

/** The system limits the length of an argument, though not of one to the shell's own `printf`. */
const MAX_INLINE_INPUTS = 2000;

export function commandLine(work: Work, command: "opt" | "run"): string {
  const setUp: string[] = [];
  // Not `<(...)`: npx closes the descriptor that zsh gives it.
  function inFile(name: "patterns" | "inputs"): string {
    setUp.push(`${name}=$(mktemp)\nprintf %s ${quoted(work[name])} >| "$${name}"\n`);
    return `"$${name}"`;
  }
  const flags = [`--pass-pipeline=${quoted(work.pipeline)}`];
  if (work.allowUnregisteredDialects) flags.push("--allow-unregistered-dialect");
  if (work.patterns) flags.push(`--patterns=${inFile("patterns")}`);
  if (command === "run") {
    const { inputs } = work;
    const settings = (["mode", "entry", "seed"] as const).filter((name) => work[name]);
    flags.push(...settings.map((name) => `--${name}=${quoted(work[name])}`));
    const inline = inputs.length <= MAX_INLINE_INPUTS && !inputs.startsWith("@");
    flags.push(`--inputs=${inline ? quoted(inputs) : `@${inFile("inputs")}`}`);
  }
  const call = `npx toroscope ${command} ${flags.join(" \\\n    ")}`;
  return `${setUp.join("")}printf %s ${quoted(work.source)} |\n  ${call}\n`;
}

/** A template literal, which keeps the lines readable. A raw carriage return would be normalized. */
const literal = (text: string): string =>
  `\`${text.replace(/[\\`]|\$(?=\{)/g, "\\$&").replaceAll("\r", "\\r")}\``;

type Job = Work & { signal: AbortSignal };

async function compileAssertion(
  engine: Toroscope,
  { source, seed, ...work }: Job,
): Promise<string> {
  try {
    const { ir } = await engine.compile(source, work);
    return `const { ir } = await engine.compile(source, options);\n  expect(ir).toBe(${literal(ir)});`;
  } catch (error) {
    const [message = ""] = (error as Error).message.split("\n");
    return `await expect(engine.compile(source, options)).rejects.toThrow(${literal(message)});`;
  }
}

/** Expects what a simulation gives, which costs no keys. Empty if the program does not run. */
async function runTest(engine: Toroscope, { source, ...work }: Job): Promise<string> {
  const quick = {
    ...work,
    seed: undefined,
    mode: work.mode === "clear" ? work.mode : ("simulate" as const),
  };
  const result = await engine.run(source, quick).catch(() => undefined);
  if (!result) return "";
  const { mode, inputs, entry, seed } = work;
  const settings = JSON.stringify({
    mode,
    inputs,
    entry: entry || undefined,
    seed: seed || undefined,
  });
  return `
test("runs", async () => {
  const { outputs } = await engine.run(source, { ...options, ${settings.slice(1, -1)} });
  expect(formatValues(outputs)).toBe(${literal(formatValues(result.outputs))});
}, 600_000);
`;
}

export async function jestTest(engine: Toroscope, work: Job): Promise<string> {
  return `const { createToroscope, formatValues } = require("toroscope");

const source = ${literal(work.source)};
const options = {
  pipeline: ${literal(work.pipeline)},
  patterns: ${literal(work.patterns)},
  allowUnregisteredDialects: ${work.allowUnregisteredDialects},
};

let engine;
beforeAll(async () => {
  engine = await createToroscope();
});
afterAll(() => engine.close());

test("compiles", async () => {
  ${await compileAssertion(engine, work)}
});
${await runTest(engine, work)}`;
}
