/** Starts the service worker, which isolates the page on any host and keeps it for use offline. */

const RELOADED = "toroscope-reloaded-for-threads";
const PATIENCE_MS = 3000;

const register = async (): Promise<ServiceWorker | null> => {
  await navigator.serviceWorker.register("./service-worker.js");
  return (await navigator.serviceWorker.ready).active;
};

/** Reloads once under the service worker if that would give threads. Otherwise there is one. */
export async function becomeIsolated(): Promise<void> {
  try {
    if (crossOriginIsolated) return sessionStorage.removeItem(RELOADED);
    if (sessionStorage.getItem(RELOADED)) return;
    const timeout = new Promise<null>((resolve) => setTimeout(resolve, PATIENCE_MS, null));
    if (!(await Promise.race([register(), timeout]))) return;
    sessionStorage.setItem(RELOADED, "true");
    location.reload();
    await new Promise(() => {});
  } catch {
    // Storage or service workers are off, as on plain HTTP. The header then says "1 thread".
  }
}

export function cacheForOffline(): void {
  // The delay leaves the network to the first view.
  setTimeout(() => register().then((worker) => worker?.postMessage("cache"), console.info), 1500);
}
