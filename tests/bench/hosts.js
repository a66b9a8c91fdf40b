// The same 64 lookups in Node, Chromium and Firefox, in turns.
//   node tests/bench/hosts.js
import { json } from "node:stream/consumers";
import { createToroscope } from "toroscope";
import { launchChromium, startFirefox, startPlainServer } from "../support/browser.js";
import { timeHost } from "./lookups.js";

const PAGE = `<script type="module">
  import { createToroscope } from "./dist/browser.js";
  import { timeHost } from "./tests/bench/lookups.js";
  await fetch("report", { method: "POST", body: JSON.stringify(await timeHost(createToroscope)) });
</script>`;

let report;
const server = await startPlainServer(".", (request, response) => {
  response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
  response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
  if (request.url.endsWith("/"))
    return response.writeHead(200, { "Content-Type": "text/html" }).end(PAGE);
  return (
    request.url.endsWith("/report") &&
    json(request)
      .then(report)
      .then(() => response.end())
  );
});

async function inBrowser(start) {
  const reported = new Promise((resolve) => {
    report = resolve;
  });
  const browser = await start();
  return reported.finally(() => browser.close());
}

async function startChromium() {
  const browser = await launchChromium();
  await (await browser.newPage()).goto(server.url);
  return browser;
}

const hosts = {
  Node: () => timeHost(createToroscope),
  Chromium: () => inBrowser(startChromium),
  Firefox: () => inBrowser(() => startFirefox(server.url)),
};
const best = {};
for (let round = 0; round < 2; round++) {
  for (const [name, measure] of Object.entries(hosts)) {
    const result = await measure();
    if (!(best[name]?.msPerLookup < result.msPerLookup)) best[name] = result;
  }
}
server.stop();
for (const [name, { keysMs, msPerLookup }] of Object.entries(best)) {
  const ratio = (msPerLookup / best.Node.msPerLookup).toFixed(2);
  console.log(
    `${name}: keys ${keysMs.toFixed(0)} ms, ${msPerLookup.toFixed(2)} ms a lookup (${ratio} of Node's time)`,
  );
}
