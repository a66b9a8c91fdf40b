// The JavaScript half of the `links` target. Each line that it reads is an input in hexadecimal,
// which must open as a state or fail as a link. It answers with V8's block counts.
import assert from "node:assert/strict";
import { Session } from "node:inspector/promises";
import { createInterface } from "node:readline";
import { deflateSync } from "node:zlib";
import { linkAround } from "../support/links.js";

const COUNTERS = 4096; // as in links.c

const profiler = new Session();
profiler.connect();
await profiler.post("Profiler.enable");
await profiler.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
const { decodeLink, encodeLink, isLink } = await import("toroscope");

// The first byte chooses the layer that the rest stands for: mutated text would never pass the checksum.
const layers = [String, linkAround, (json) => linkAround(deflateSync(json))];

async function opensOrIsRefused(link) {
  isLink(link);
  const outcome = await decodeLink(link).catch((error) => error);
  if (outcome instanceof Error) return assert.equal(outcome.diagnostics?.[0].code, "link");
  const again = await decodeLink(await encodeLink(outcome));
  assert.deepEqual(again, JSON.parse(JSON.stringify(outcome)));
}

async function takeCounters() {
  const { result } = await profiler.post("Profiler.takePreciseCoverage");
  const { functions } = result.find(({ url }) => url === import.meta.resolve("toroscope"));
  const counters = new Uint8ClampedArray(COUNTERS);
  for (const { startOffset, count } of functions.flatMap(({ ranges }) => ranges))
    counters[startOffset % COUNTERS] += count + 1;
  return counters;
}

for await (const line of createInterface(process.stdin)) {
  const input = Buffer.from(line, "hex");
  await opensOrIsRefused(layers[(input[0] ?? 0) % layers.length](input.subarray(1)));
  process.stdout.write(Buffer.from(await takeCounters()));
}
