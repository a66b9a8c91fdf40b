// The page in Chromium: the first view's size, an edit's latency, and long tasks on a large module.
//   node tests/bench/page.js
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { button, launchChromium, passRow, startServer, textbox } from "../support/browser.js";

const [server, browser] = await Promise.all([startServer(), launchChromium()]);
const page = await browser.newPage({
  viewport: { width: 1440, height: 900 },
  serviceWorkers: "block",
});
const settled = async () => {
  await page.waitForTimeout(150);
  await page.locator(".ir-pane[aria-busy=false] .listing").waitFor({ timeout: 120_000 });
};

async function firstView() {
  const paths = new Set();
  page.context().on("request", (request) => paths.add(new URL(request.url()).pathname));
  await page.goto(server.url);
  await page.locator(".added").first().waitFor();
  const sizes = [...paths].map(
    (path) => gzipSync(readFileSync(`dist/page${path === "/" ? "/index.html" : path}`)).length,
  );
  console.log(
    `first view: ${sizes.length} files, ${(sizes.reduce((a, b) => a + b) / 1000).toFixed(0)} KB gzipped`,
  );
}

async function editLatency() {
  const cards = page.locator("dialog section .card");
  for (let example = 0; example < 6; example++) {
    await page.getByTitle("Examples and your work").click();
    const title = await cards.nth(example).locator("strong").textContent();
    await cards.nth(example).click();
    await settled();
    await textbox(page, "Source").click();
    await page.keyboard.press("Control+End");
    const times = [];
    for (let edit = 0; edit < 9; edit++) {
      await page.keyboard.press("Enter");
      await settled();
      times.push(
        await page.evaluate(() => performance.getEntriesByName("compile to stages")[0].duration),
      );
    }
    times.sort((a, b) => a - b);
    console.log(
      `edit to "${title}": median ${times[4].toFixed(1)} ms, worst ${times[8].toFixed(1)} ms`,
    );
  }
}

function largeModule(lines) {
  const body = (i) => `func.func @f${i}(%x: i32, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : index
  %a = arith.addi %x, %zero : i32
  %r = scf.for %i = %one to %n step %one iter_args(%s = %a) -> i32 {
    %b = arith.muli %s, %a : i32
    scf.yield %b : i32
  }
  return %r : i32
}\n`;
  return Array.from({ length: lines / 10 }, (_, i) => body(i)).join("");
}

async function longTasks() {
  await textbox(page, "Pipeline text").fill("canonicalize,convert-scf-to-cf");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    button(page, "Open a file").click(),
  ]);
  await chooser.setFiles({
    name: "large.mlir",
    mimeType: "text/plain",
    buffer: Buffer.from(largeModule(100_000)),
  });
  await passRow(page, "80,001 ops").waitFor();
  await settled();
  await page.evaluate(() => {
    globalThis.tasks = [];
    new PerformanceObserver((tasks) => {
      globalThis.tasks.push(...tasks.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" });
  });
  async function measure(name, actions) {
    const start = performance.now();
    for (const action of actions) await action().then(settled);
    const each = (performance.now() - start) / actions.length;
    await page.waitForTimeout(700);
    const longest = await page.evaluate(() => Math.max(0, ...globalThis.tasks.splice(0)));
    console.log(
      `100,000 lines, ${name}: longest task ${longest ? `${longest} ms` : "under 50 ms"}; ${each.toFixed(0)} ms an action`,
    );
  }
  const passes = ["canonicalize", "convert-scf-to-cf", "Source", "convert-scf-to-cf"].map(
    (name) => () => passRow(page, name).click(),
  );
  const scrolls = Array(6).fill(() =>
    page.mouse.move(1100, 500).then(() => page.mouse.wheel(0, 300_000)),
  );
  await measure("switching pass", passes);
  await measure("scrolling", scrolls);
  await measure(
    "stepping",
    Array(4).fill(() => button(page, /^Next rewrite/).click()),
  );
  await measure("side by side", [
    () => button(page, "Side by side").click(),
    ...passes,
    ...scrolls,
  ]);
}

try {
  await firstView();
  await editLatency();
  await longTasks();
} finally {
  server.stop();
  await browser.close();
}
