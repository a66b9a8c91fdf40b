import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { decodeLink, encodeLink, isLink } from "toroscope";
import { ADD_ZERO } from "../support/programs.js";

const state = {
  source: ADD_ZERO,
  pipeline: "cse",
  inputs: "[3]",
  seed: "7",
  view: { stage: 1, layout: "split" },
};
const PAGE = "https://example.org/toroscope/";

function linkOf(text) {
  const data = deflateSync(text).toString("base64url");
  return `#v1.${data.length}.${data}z`;
}

// Links that people hold. Entries may be added to this file, but never changed.
test.each(JSON.parse(readFileSync("tests/api/links-v1.json", "utf8")))(
  "opens for ever: $about",
  async ({ link, holds }) => {
    expect(await decodeLink(link)).toEqual(holds);
  },
);

test("any text comes back as it went", async () => {
  const roundTrip = fc.asyncProperty(fc.string({ unit: "binary" }), async (source) => {
    expect(await decodeLink(await encodeLink({ source }))).toEqual({ source });
  });
  await fc.assert(roundTrip, { seed: 1 });
});

test.each([
  ["trailing punctuation", (link) => `${link}).`],
  ["angle brackets", (link) => `<${link}>`],
  [
    "percent-encoding",
    (link) => link.replace(/[#._-]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`),
  ],
  ["double encoding", (link) => link.replace("#", "%2523")],
  ["line wrapping", (link) => link.replace(/(.{72})/g, "$1\r\n")],
])("survives %s", async (_, mangle) => {
  const link = mangle(PAGE + (await encodeLink(state)));
  expect(isLink(link)).toBe(true);
  expect(await decodeLink(link)).toEqual(state);
});

test("cut anywhere, it says that it is truncated", async () => {
  const link = await encodeLink(state);
  for (let length = 3; length < link.length - 1; length++) {
    await expect(decodeLink(link.slice(0, length))).rejects.toThrow(/truncated/);
  }
});

test("with any one character changed, it is refused or unharmed", async () => {
  const link = await encodeLink(state);
  for (let i = 0; i < link.length; i++) {
    const outcome = await decodeLink(
      link.slice(0, i) + (link[i] === "A" ? "B" : "A") + link.slice(i + 1),
    ).catch((error) => error);
    if (outcome.diagnostics) expect(outcome.diagnostics).toMatchObject([{ code: "link" }]);
    else expect(outcome).toEqual(state);
  }
});

test.each([
  ["a later version", "#v2.4.abcdz", /newer Toroscope/],
  ["another address", `${PAGE}#top`, /not a Toroscope link/],
  ["the wrong shape", linkOf('{"source": 5}'), /damaged/],
  ["a bomb", linkOf(Buffer.alloc(80 * 2 ** 20, " ")), /limit of 64 MiB/],
])("refuses %s", async (_, link, message) => {
  await expect(decodeLink(link)).rejects.toThrow(message);
});

test.each([
  [{ source: "", pipline: "cse" }, "`pipline`"],
  [{ source: "", inputs: [1] }, "`inputs`"],
  [{ pipeline: "cse" }, "`source`"],
])("a link that would lose part of %j is refused", (state, field) =>
  expect(encodeLink(state)).rejects.toThrow(field),
);
