// Installs the package into an empty folder and uses it in each way that a user would. By default
// from a packed tarball; with INSTALL_FROM=git from the last commit, which builds it all again.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { launchChromium, startPlainServer, startServer } from "../support/browser.js";
import { squares } from "../support/programs.js";

const project = mkdtempSync(join(tmpdir(), "toroscope-"));
const { NODE_OPTIONS, ...env } = process.env;
const inProject = (program, ...words) =>
  execFileSync(program, words, { cwd: project, env, encoding: "utf8", stdio: "pipe" });
const tool = (name, ...words) => inProject(resolve("node_modules/.bin", name), ...words);
const write = (name, text) => writeFileSync(join(project, name), text);
const RUN = `engine.run(${JSON.stringify(squares(2))}, { inputs: [[2, 3]] })`;

function packTarball() {
  inProject("npm", "pack", "--ignore-scripts", resolve("."));
  return `./${readdirSync(project).find((name) => name.endsWith(".tgz"))}`;
}

beforeAll(() => {
  write("package.json", "{}");
  const origin = process.env.INSTALL_FROM === "git" ? `git+file://${resolve(".")}` : packTarball();
  inProject("npm", "install", "--no-audit", "--no-fund", origin);
}, 1_200_000);
afterAll(() => rmSync(project, { recursive: true }));

test("npx toroscope run", () => {
  write("squares.mlir", squares(2));
  expect(inProject("npx", "toroscope", "run", "squares.mlir", "--inputs", "[[2, 3]]")).toBe(
    "[[4, 1]]\n",
  );
});

test("toroscope serve", async () => {
  const server = await startServer(join(project, "node_modules/.bin/toroscope"));
  try {
    const response = await fetch(server.url);
    expect(response.headers.get("Cross-Origin-Embedder-Policy")).toBe("require-corp");
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await response.text());
    expect((await fetch(new URL(script, server.url))).status).toBe(200);
  } finally {
    server.stop();
  }
});

test("an import with types", () => {
  write(
    "typed.mts",
    `import { createToroscope, type RunResult } from "toroscope";
    const engine = await createToroscope({ threads: 1 });
    const { outputs, stats }: RunResult = await ${RUN};
    // @ts-expect-error
    stats.bootstraps satisfies string;
    console.log(JSON.stringify(outputs));`,
  );
  tool("tsc", "--strict", "--module", "nodenext", "--target", "es2022", "typed.mts");
  expect(inProject(process.execPath, "typed.mjs")).toBe("[[4,1]]\n");
});

test("a Jest test in CommonJS, with the default configuration", () => {
  write(
    "own.test.js",
    `const { createToroscope } = require("toroscope");
    test("squares", async () => {
      const engine = await createToroscope();
      expect((await ${RUN}).outputs).toStrictEqual([[4, 1]]);
      await engine.close();
    }, 60000);`,
  );
  expect(JSON.parse(tool("jest", "--json"))).toMatchObject({ success: true, numPassedTests: 1 });
});

test("a Vite app", async () => {
  write("index.html", '<script type="module" src="./main.js"></script>');
  write("vite.config.mjs", 'export default { base: "./", worker: { format: "es" } };');
  write(
    "main.js",
    `import { createToroscope } from "toroscope";
    const engine = await createToroscope();
    document.body.textContent = JSON.stringify((await ${RUN}).outputs);`,
  );
  tool("vite", "build");
  const [server, browser] = await Promise.all([
    startPlainServer(join(project, "dist")),
    launchChromium(),
  ]);
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    expect(await page.getByText("[[").textContent({ timeout: 60_000 })).toBe("[[4,1]]");
  } finally {
    await browser.close();
    server.stop();
  }
});
