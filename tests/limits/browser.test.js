// Chromium's workers have the smallest stacks of any host.
import { button, textWith, usePage } from "../support/browser.js";
import { endlessRecursion, regionKinds } from "./recursion.js";

const site = usePage();

test.each(regionKinds)("endless recursion through %s is a located error", async (kind) => {
  const state = { source: endlessRecursion(kind, 5), pipeline: "", mode: "clear" };
  const page = await site.open({ state });
  await button(page, "Run").click();
  expect(await textWith(page.getByLabel("Results"), "error")).toMatch(/limit is 800 levels.*line/);
});
