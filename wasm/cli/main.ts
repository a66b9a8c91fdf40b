#!/usr/bin/env node
import { type Command, InvalidArgumentError, Option, program } from "commander";
import { version } from "../../package.json";
import { encodeLink } from "../api/node.js";
import { MAX_THREADS, MODES } from "../api/options.js";
import { bench } from "./bench.js";
import { asText, type InputFlags, loadJob } from "./input.js";
import { opt } from "./opt.js";
import { run } from "./run.js";

const DEFAULT_PORT = 8417;

const between =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

function withPipelineFlags(command: Command): Command {
  return command
    .option("-p, --pass-pipeline <text>", "the passes to run, as MLIR's pipeline text")
    .option("--patterns <file>", "PDLL patterns and conversions")
    .option("--allow-unregistered-dialect", "accept ops and types of unknown dialects");
}

function withRunFlags(command: Command): Command {
  return withPipelineFlags(command)
    .argument("[input]", "a file, a link, or - for standard input", "-")
    .option("-i, --inputs <json>", "one value for each argument, as '[[1, 2], 3]', or @file")
    .addOption(new Option("-m, --mode <mode>", "encrypted by default").choices(MODES))
    .option("--entry <function>", "by default the only public function, else main")
    .option("--seed <seed>", "make keys and noise repeatable, and so not secret");
}

async function link(input: string, flags: InputFlags & { page: string }): Promise<void> {
  const { source, options, view } = await loadJob(input, flags);
  const patterns = options.patterns && asText(options.patterns);
  const state = { ...options, source: asText(source), patterns, view };
  console.log(flags.page.replace(/#.*/s, "") + (await encodeLink(state)));
}

program
  .name("toroscope")
  .description("MLIR-style conversions, and FHE programs under encryption")
  .version(version);

withPipelineFlags(program.command("opt"))
  .description("run passes and print the IR, as mlir-opt does")
  .usage("[options] [--PASS[=OPTIONS]]... [input]")
  .argument("[input...]", "a file, a link, or - for standard input; any pass is also a flag")
  .option("-o, --output <file>", "write here instead of to standard output")
  .option("--split-input-file", "treat each part between '// -----' lines on its own")
  .option("--verify-diagnostics", "compare diagnostics with expected-* comments")
  .option("--check-patterns", "catch patterns that misuse the rewriter")
  .option("--mlir-print-op-generic", "print every op in the generic form")
  .option("--mlir-print-debuginfo", "print locations")
  .option("--mlir-print-ir-after-all", "print the IR after each pass to standard error")
  .option("--mlir-timing", "print the time of each pass to standard error")
  .option("--mlir-disable-threading", "changes nothing: passes run on one thread")
  .option("--verify-each", "changes nothing: the IR is verified after each pass")
  .allowUnknownOption()
  .action(opt);

withRunFlags(program.command("run"))
  .description("compile a function, run it and print its results")
  .option("--threads <count>", "one for each core by default", between(1, MAX_THREADS))
  .option("--stats", "print times, key size and counts to standard error")
  .action(run);

withRunFlags(program.command("link"))
  .description("print a link that opens the input in the page")
  .option("--page <address>", "where the page is served", `http://localhost:${DEFAULT_PORT}/`)
  .action(link);

program
  .command("serve")
  .description("serve the page")
  .option("--port <port>", "0 picks a free one", between(0, 65_535), DEFAULT_PORT)
  .option("--host <host>", "the address to listen on", "localhost")
  // Loaded only now: Node's HTTP modules would slow the start of every other command.
  .action(async (flags) => (await import("./serve.js")).serve(flags));

program
  .command("bench")
  .description("time table lookups on one thread and on all")
  .option("--bits <bits>", "the width of each lookup", between(1, 16), 4)
  .option("--lookups <count>", "how many, in one parallel loop", between(1, 1_000_000), 64)
  .option("--rounds <count>", "how many times to run them", between(1, 1000), 5)
  .option("--threads <count>", "one for each core by default", between(1, MAX_THREADS))
  .option("-p, --pass-pipeline <text>", "fhe-pipeline by default")
  .action(bench);

function fail(message: string): void {
  console.error(`error: ${message}`);
  process.exitCode = 1;
}

// A reader such as `head` may leave before the end.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(`cannot write to standard output: ${error.message}`);
});
process.stderr.on("error", () => {});

/** mlir-opt takes its long flags with one dash too, and `-o=FILE`. */
const respelt = (word: string): string | string[] =>
  /^-?(-[a-z])=(.*)/s.exec(word)?.slice(1) ?? word.replace(/^-(?=[a-z]{2}[a-z-]+(=|$))/, "--");

const words = process.argv[2] === "opt" ? process.argv.flatMap(respelt) : process.argv;
await program.parseAsync(words).catch((error: Error) => fail(error.message));
