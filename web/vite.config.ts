import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vite";
import { CONTENT_SECURITY_POLICY } from "../wasm/api/policy.js";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** For hosts that send no headers of ours. */
const policyTag: Plugin = {
  name: "policy-tag",
  transformIndexHtml: () => [
    {
      tag: "meta",
      attrs: { "http-equiv": "Content-Security-Policy", content: CONTENT_SECURITY_POLICY },
    },
  ],
};

/** Tells the service worker which files make up the page. */
const fileList: Plugin = {
  name: "file-list",
  enforce: "post",
  generateBundle(_, bundle) {
    const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
    this.emitFile({ type: "asset", fileName: "files.json", source: JSON.stringify(assets) });
  },
};

export default defineConfig({
  base: "./",
  plugins: [policyTag, fileList],
  resolve: { alias: { toroscope: here("../dist/browser.js") } },
  worker: { format: "es" },
  build: {
    outDir: "../dist/page",
    emptyOutDir: true,
    chunkSizeWarningLimit: 700,
    rolldownOptions: {
      input: { index: here("index.html"), "service-worker": here("offline/service-worker.ts") },
      output: {
        // A service worker controls only the folder that it stands in.
        entryFileNames: ({ name }) => (name === "index" ? "assets/[name]-[hash].js" : "[name].js"),
      },
    },
  },
});
