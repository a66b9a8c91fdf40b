/** What `opt`, `run` and `link` read: a file, standard input or a link. */
import { readFileSync } from "node:fs";
import { decodeLink, isLink, type LinkState, type Source, type SourceNames } from "../api/node.js";

export interface InputFlags {
  passPipeline?: string;
  patterns?: string;
  allowUnregisteredDialect?: boolean;
  entry?: string;
  inputs?: string;
  mode?: LinkState["mode"];
  seed?: string;
}

export interface Job extends Omit<LinkState, "source" | "patterns"> {
  source: Source;
  patterns?: Source;
  names: SourceNames;
}

async function readJob(argument: string): Promise<Job> {
  if (isLink(argument)) return { ...(await decodeLink(argument)), names: { source: "<link>" } };
  if (argument === "-")
    return { source: Buffer.concat(await process.stdin.toArray()), names: { source: "<stdin>" } };
  return { source: readFileSync(argument), names: { source: argument } };
}

/** Flags override what a link holds. */
export async function loadJob(argument: string, flags: InputFlags): Promise<Job> {
  const job = await readJob(argument);
  const inputs = flags.inputs?.startsWith("@")
    ? new TextDecoder().decode(readFileSync(flags.inputs.slice(1)))
    : flags.inputs;
  return {
    ...job,
    pipeline: flags.passPipeline ?? job.pipeline,
    patterns: flags.patterns ? readFileSync(flags.patterns) : job.patterns,
    allowUnregisteredDialects: flags.allowUnregisteredDialect ?? job.allowUnregisteredDialects,
    entry: flags.entry ?? job.entry,
    inputs: inputs ?? job.inputs,
    mode: flags.mode ?? job.mode,
    seed: flags.seed ?? (job.seed || undefined),
    names: { ...job.names, patterns: flags.patterns },
  };
}

export const asText = (source: Source): string =>
  typeof source === "string" ? source : new TextDecoder().decode(source);
