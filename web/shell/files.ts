/** Opening, dropping and downloading files. */
import { openDocument } from "../state/history.js";
import { alertOf } from "../state/notices.js";
import { currentState, document as openedDocument, work } from "../state/work.js";

const MAX_FILE_MIB = 64;

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** As a new document, so that Back or "Your work" returns to what was there. */
async function openFile(file: File): Promise<void> {
  if (file.size > MAX_FILE_MIB * 2 ** 20)
    throw new Error(`${file.name} is past the limit of ${MAX_FILE_MIB} MiB.`);
  const text = await file.text();
  if (file.name.endsWith(".pdll")) {
    const state = { ...currentState(), patterns: text, view: { editor: "patterns", stage: 1 } };
    openDocument(openedDocument.value.title, state, true);
  } else {
    const { pipeline, patterns, allowUnregisteredDialects } = work;
    openDocument(file.name, { source: text, pipeline, patterns, allowUnregisteredDialects }, true);
  }
}

export async function openFiles(files: FileList | null | undefined): Promise<void> {
  for (const file of [...(files ?? [])]) await openFile(file).catch(alertOf);
}

export function pickFile(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => openFiles(input.files);
  input.click();
}
