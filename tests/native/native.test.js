// Runs each C test under AddressSanitizer and UndefinedBehaviorSanitizer, and the pool's under
// ThreadSanitizer too. `./build.sh test` builds them.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";

const programs = readdirSync("tests/native")
  .filter((name) => name.endsWith("_test.c"))
  .map((name) => `asan/bin/${name.slice(0, -2)}`);

test.each([...programs, "tsan/bin/pool_test"])("%s", (program) => {
  const { error, status, stderr, stdout } = spawnSync(`build/${program}`, { encoding: "utf8" });
  expect({ error, status, stderr }).toEqual({ error: undefined, status: 0, stderr: "" });
  expect(stdout).toMatch(/^ok /m);
});
