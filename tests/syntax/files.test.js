import { useSyntax } from "./syntax.js";

const { print, errorOf } = useSyntax();

const clean = `// CHECK-LABEL: naïve 🙂
func.func @f(%x: i8) -> i8 attributes {demo.note = "größe"} {
  return %x : i8 // last
}
`;
const dump = (pass) => `// -----// IR Dump After ${pass} //----- //\n${clean}\n`;

test.each([
  ["a byte-order mark", `\uFEFF${clean}`],
  ["CRLF", clean.replaceAll("\n", "\r\n")],
  ["CR", clean.replaceAll("\n", "\r")],
  ["tabs", clean.replaceAll(" ", "\t")],
  ["no final newline", `${clean}// the end`],
  ["no-break spaces", clean.replaceAll(" ", "\u00A0")],
  ["a Markdown fence", `\`\`\`mlir\n${clean}\`\`\`\n`],
  ["one dump with its header", dump("CSE (cse)")],
])("%s gives the clean result", async (_, source) => {
  expect(await print(source)).toBe(await print(clean));
});

test.each([
  ["UTF-16LE", Buffer.from(`\uFEFF${clean}`, "utf16le"), "UTF-16"],
  ["UTF-16BE", Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(), "UTF-16"],
  ["UTF-16 without a mark", Buffer.from(clean, "utf16le"), "UTF-16"],
  ["UTF-16 read as UTF-8", Buffer.from(`\uFEFF${clean}`, "utf16le").toString(), "UTF-16"],
  ["bytecode", Buffer.from("ML\xEFR\x0D", "latin1"), "bytecode"],
  ["curly quotes", clean.replace('"größe"', "“größe”"), "curly"],
  ["a dash for a minus", clean.replace("->", "–>"), "dash"],
  ["several dumps", dump("CSE (cse)") + dump("Canonicalizer (canonicalize)"), "second IR dump"],
])("%s is named", async (_, source, cause) => {
  expect((await errorOf(source)).message).toContain(cause);
});

test("prose around a code block is named", async () => {
  const { notes } = await errorOf(`Try this:\n\`\`\`\n${clean}\`\`\`\n`);
  expect(notes[0].message).toContain("Markdown");
});

test("every truncation of a program is read or refused with a place", async () => {
  const source = `#m = affine_map<(i) -> (i)>\n${clean}"d.a"() {a = [dense<[1.5]> : tensor<1xf32>,
    !d.t<"s">, #m, @a::@"b"]} : () -> () loc("f":1:1)`;
  for (let length = 1; length < source.length; length++) {
    const line = await print(source.slice(0, length)).then(
      () => 1,
      (error) => error.diagnostics[0].line,
    );
    expect(line).toBeGreaterThan(0);
  }
});
