// Firefox is not under remote control: a script that this test's server adds to the page presses
// the buttons and posts what it saw.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { json } from "node:stream/consumers";
import { decodeLink, encodeLink } from "toroscope";
import { startFirefox, startPlainServer } from "../support/browser.js";
import { squares } from "../support/programs.js";

async function actAsVisitor() {
  async function find(selector, text = "") {
    for (;;) {
      const found = [...document.querySelectorAll(selector)].find((each) =>
        each.textContent.includes(text),
      );
      if (found) return found;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
  (await find(".pass", "fhe-to-tfhe-scalar")).click();
  (await find("header button:not(.opener)", "Run")).click();
  const result = (await find("output")).textContent;
  const summary = (await find("p", "Evaluated in")).textContent;
  (await find("header button:not(.opener)", "Share")).click();
  await find("dialog button:enabled", "Copy");
  const link = (await find("dialog textarea")).value;
  await fetch("report", { method: "POST", body: JSON.stringify({ result, summary, link }) });
}

test("Firefox opens a link, compiles, runs on threads and makes a link", async () => {
  let report;
  const reported = new Promise((resolve) => {
    report = resolve;
  });
  const html = readFileSync("dist/page/index.html", "utf8").replace(
    "</head>",
    '<script src="visitor.js"></script></head>',
  );
  const server = await startPlainServer("dist/page", (request, response) => {
    const send = (type, body) => response.writeHead(200, { "Content-Type": type }).end(body);
    if (request.url.endsWith("/")) return send("text/html", html);
    if (request.url.endsWith("/visitor.js")) return send("text/javascript", `(${actAsVisitor})()`);
    return (
      request.url.endsWith("/report") &&
      json(request)
        .then(report)
        .then(() => response.end())
    );
  });
  const state = { source: squares(8), inputs: "[[0, 1, 2, 3, 4, 5, 6, 7]]" };
  const firefox = startFirefox(server.url + (await encodeLink(state)));
  try {
    const { result, summary, link } = await Promise.race([reported, firefox.exited]);
    expect(result).toBe("[0, 1, 4, 1, 0, 1, 4, 1]");
    expect(summary).toContain(`on ${Math.min(availableParallelism(), 8)} worker`);
    expect(await decodeLink(link)).toMatchObject({ ...state, view: { panel: "run" } });
  } finally {
    await firefox.close();
    server.stop();
  }
});
