import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mlirOpt } from "../support/oracle.js";
import { ADD_ZERO, squares } from "../support/programs.js";

const folder = mkdtempSync(join(tmpdir(), "toroscope-"));
afterAll(() => rmSync(folder, { recursive: true }));

const toroscope = (words, input = "") =>
  spawnSync(process.execPath, ["dist/cli.js", ...words], { input, encoding: "utf8" });

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

describe("opt", () => {
  test.each([
    [[]],
    [["--canonicalize", "--cse"]],
    [["-cse", "--mlir-print-op-generic"]],
    [["--cse", "--mlir-disable-threading", "--verify-each", "-o=-"]],
    [["--canonicalize=top-down=false"]],
    [["--pass-pipeline=builtin.module(func.func(cse))"]],
  ])("prints what mlir-opt prints for %j", (flags) => {
    expect(toroscope(["opt", ...flags], ADD_ZERO)).toMatchObject({
      status: 0,
      stdout: mlirOpt(ADD_ZERO, ...flags),
    });
  });

  test("writes a file, and leaves it alone after an error", () => {
    const path = file("in-place.mlir", ADD_ZERO);
    expect(toroscope(["opt", path, "--no-such-pass", "-o", path]).status).toBe(1);
    expect(readFileSync(path, "utf8")).toBe(ADD_ZERO);
    expect(toroscope(["opt", path, "--cse", "-o", path]).stdout).toBe("");
    expect(readFileSync(path, "utf8")).toBe(mlirOpt(ADD_ZERO, "--cse"));
  });

  test("splits a file, and counts lines through its parts", () => {
    const path = file("parts.mlir", `${ADD_ZERO}// -----\nwhat\n// -----\n${ADD_ZERO}`);
    const { status, stdout, stderr } = toroscope(["opt", "--split-input-file", path]);
    expect([status, stdout.match(/@main/g).length]).toEqual([1, 2]);
    expect(stderr.startsWith(`${path}:10:1: error: `)).toBe(true);
  });

  test.each([
    ["// expected-error @+1 {{%missing}}", 0, /^$/],
    ["// expected-error-re @below {{{{%m[a-z]+}}}}", 0, /^$/],
    [
      "// expected-error @+1 {{something else}}",
      1,
      /unexpected error.*"something else" was not produced/s,
    ],
  ])("verifies diagnostics against %s", (comment, status, message) => {
    const result = toroscope(
      ["opt", "--verify-diagnostics"],
      ADD_ZERO.replace("  return %d", `${comment}\nreturn %missing`),
    );
    expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
  });

  test("dumps and times each pass", () => {
    const { stderr } = toroscope(
      ["opt", "--cse", "--canonicalize", "--mlir-print-ir-after-all", "--mlir-timing"],
      ADD_ZERO,
    );
    expect(stderr).toMatch(
      /IR Dump After cse.*IR Dump After canonicalize.*%\) {2}Parser.*cse.*Total/s,
    );
  });

  test("names a file that is not there", () => {
    expect(toroscope(["opt", "absent.mlir"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: .*absent\.mlir/),
    });
  });
});

test("run decrypts, and labels a seeded run", () => {
  const inputs = file("inputs.json", "\uFEFF[[2, 3]]\r\n");
  const { stdout, stderr } = toroscope(
    ["run", "--inputs", `@${inputs}`, "--seed", "1", "--stats"],
    squares(2),
  );
  expect(stdout).toBe("[[4, 1]]\n");
  expect(stderr).toMatch(/not secret.*bootstraps +2/s);
});

test("opt and run take a link, and flags override it", () => {
  const link = toroscope(["link", "-p", "cse", "-m", "clear", "-i", "[3]"], ADD_ZERO).stdout.trim();
  expect(toroscope(["opt", link]).stdout).toBe(mlirOpt(ADD_ZERO, "--cse"));
  expect(toroscope(["run", link]).stdout).toBe("[18]\n");
  expect(toroscope(["run", link, "-i", "[4]"]).stdout).toBe("[32]\n");
  expect(toroscope(["run", link.slice(0, -20)]).stderr).toMatch(/truncated/);
});

test("bench prints a row for each thread count", () => {
  const { stdout } = toroscope([
    "bench",
    "--bits",
    "1",
    "--lookups",
    "2",
    "--rounds",
    "1",
    "--threads",
    "2",
  ]);
  expect(stdout).toMatch(/ms per lookup +speed-up.*\n +1 +[\d.]+ +1\.00 .*\n +2 +[\d.]+/);
});

test("a trace cannot command the terminal", () => {
  const source = `func.func @main() {
    "Tracing.trace_message"() {msg = "\\1B[2Jhello"} : () -> ()
    return
  }`;
  expect(toroscope(["run", "-m", "clear"], source).stderr).toBe("\uFFFD[2Jhello\n");
});
