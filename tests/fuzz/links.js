// Links are decoded in TypeScript, out of libFuzzer's reach, so this mutates them blindly: their
// text, their compressed bytes and their JSON. Each must open as a state or fail as a link.
//   node tests/fuzz/links.js SECONDS
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { decodeLink, encodeLink, isLink } from "toroscope";

const known = fc.constantFrom(...JSON.parse(readFileSync("tests/api/links-v1.json", "utf8")));
const piece = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("#", "%", "%25", "v1.", "9".repeat(400), '"__proto__":'),
);

/** Up to five edits, each of which replaces a few characters with a piece. */
const edited = (texts) =>
  fc
    .tuple(texts, fc.array(fc.tuple(fc.nat(), fc.nat(8), piece), { maxLength: 5 }))
    .map(([text, edits]) =>
      edits.reduce((all, [place, length, insert]) => {
        const start = place % (all.length + 1);
        return all.slice(0, start) + insert + all.slice(start + length);
      }, text),
    );

function linkOf(bytes) {
  const data = bytes.toString("base64url");
  return `#v1.${data.length}.${data}z`;
}

const json = known.map(({ holds }) => JSON.stringify(holds));
const field = fc.constantFrom("source", "pipeline", "inputs", "mode", "view", "constructor");
const links = fc.oneof(
  edited(known.map(({ link }) => link)),
  edited(json.map((text) => deflateSync(text).toString("latin1"))).map((text) =>
    linkOf(Buffer.from(text, "latin1")),
  ),
  fc
    .oneof(
      edited(json),
      fc
        .dictionary(field, fc.jsonValue())
        .map((fields) => JSON.stringify({ source: "", ...fields })),
    )
    .map((text) => linkOf(deflateSync(text))),
);

const opensOrIsRefused = fc.asyncProperty(links, async (link) => {
  isLink(link);
  const outcome = await decodeLink(link).catch((error) => error);
  if (outcome instanceof Error) assert.equal(outcome.diagnostics?.[0].code, "link");
  else
    assert.deepEqual(
      await decodeLink(await encodeLink(outcome)),
      JSON.parse(JSON.stringify(outcome)),
    );
});

const deadline = Date.now() + 1000 * Number(process.argv[2] ?? 60);
let executions = 0;
for (; Date.now() < deadline; executions += 1000)
  await fc.assert(opensOrIsRefused, { numRuns: 1000 });
console.log(`${executions} links, no finding`);
