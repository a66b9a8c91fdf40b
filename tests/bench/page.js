// The page in Chromium: the first view's size, and the latency of an edit to an example.
//   node tests/bench/page.js
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launchChromium, startServer, textbox } from "../support/browser.js";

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

try {
  await firstView();
  await editLatency();
} finally {
  server.stop();
  await browser.close();
}
