/** Adds the isolation headers to the page's own files, and answers from its cache when offline. */
import { PAGE_HEADERS } from "../../wasm/api/policy.js";

// The project's types are those of a window; these are the few members that a service worker adds.
interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  registration: ServiceWorkerRegistration;
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const scope = self.registration.scope;
const openCache = (): Promise<Cache> => caches.open(`toroscope ${scope}`);

/** Assets are named by their content, so only new ones are fetched. The page itself goes last. */
async function cacheAll(): Promise<void> {
  const cache = await openCache();
  const files: string[] = await (await fetch("files.json", { cache: "no-cache" })).json();
  const wanted = files.map((file) => new URL(file, scope).href);
  const held = (await cache.keys()).map(({ url }) => url);
  await cache.addAll(wanted.filter((url) => !held.includes(url)));
  await cache.add(new Request(scope, { cache: "no-cache" }));
  const stale = held.filter((url) => url !== scope && !wanted.includes(url));
  await Promise.all(stale.map((url) => cache.delete(url)));
}

async function respond(request: Request): Promise<Response> {
  const cached = async (key: Request | string): Promise<Response | undefined> =>
    (await openCache()).match(key, { ignoreVary: true });
  const response =
    request.mode === "navigate"
      ? await fetch(request).catch(() => cached(scope))
      : ((await cached(request)) ?? (await fetch(request)));
  if (!response?.ok) return response ?? Response.error();
  const headers = new Headers(response.headers);
  for (const [name, value] of Object.entries(PAGE_HEADERS)) headers.set(name, value);
  return new Response(response.body, { status: response.status, headers });
}

// Other pages may stand under the same folder, and must not get this page's policy.
const isOurs = ({ url }: Request): boolean =>
  url.startsWith(scope) && /^(assets\/|(index\.html)?([?#]|$))/.test(url.slice(scope.length));

self.addEventListener("install", () => void self.skipWaiting());
self.addEventListener("message", (event) => event.waitUntil(cacheAll().catch(console.info)));
self.addEventListener("fetch", (event) => {
  if (isOurs(event.request)) event.respondWith(respond(event.request));
});
