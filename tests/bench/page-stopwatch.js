// Times an action from inside the page, so that the driver's own delays do not count.

/** Runs in the page. It is idle once no worker owes an answer and two frames have been drawn. */
function watchPage() {
  const owed = new Map();
  let longestTask = 0;
  let start = 0;
  const { postMessage, terminate } = Worker.prototype;
  Worker.prototype.postMessage = function (message, ...rest) {
    if (!owed.has(this)) {
      owed.set(this, new Set());
      this.addEventListener("message", ({ data }) => owed.get(this)?.delete(data.id));
    }
    if (message.type === "APPLY") owed.get(this).add(message.id);
    postMessage.call(this, message, ...rest);
  };
  Worker.prototype.terminate = function () {
    owed.delete(this);
    terminate.call(this);
  };
  new PerformanceObserver((tasks) => {
    longestTask = Math.max(longestTask, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ type: "longtask" });
  for (const type of ["pointerdown", "keydown", "beforeinput", "wheel", "drop"]) {
    addEventListener(type, ({ timeStamp }) => (start ??= timeStamp), true);
  }
  globalThis.stopwatch = {
    /** It starts at the next input event, or else now. A new page's starts with the page. */
    arm() {
      this.armedAt = performance.now();
      [start, longestTask] = [undefined, 0];
    },
    async stop() {
      for (let quiet = 0; quiet < 2; ) {
        await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
        quiet = [...owed.values()].some(({ size }) => size > 0) ? 0 : quiet + 1;
      }
      return performance.now() - (start ?? this.armedAt);
    },
    longestTask: () => longestTask,
  };
}

/** Long enough for the saves that the page puts off. */
const AFTERMATH_MS = 700;

/** Gives `time(action)`: the wait until the page is idle, its longest task, and its CPU time. */
export async function attachStopwatch(page) {
  await page.addInitScript(watchPage);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  async function cpuMs() {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
  }
  return async (action) => {
    await page.evaluate(() => globalThis.stopwatch?.arm());
    const before = await cpuMs();
    await action();
    const ms = await page.evaluate(() => globalThis.stopwatch.stop());
    await page.waitForTimeout(AFTERMATH_MS);
    const after = await cpuMs();
    // The count starts again with a new page.
    const cpu = after < before ? after : after - before;
    return { ms, task: await page.evaluate(() => globalThis.stopwatch.longestTask()), cpu };
  };
}
