import { appendFileSync, existsSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";

export interface Output {
  write(data: string | Uint8Array): void | Promise<void>;
  close(succeeded: boolean): void;
}

/** A file is replaced only on success, since what it holds may be the input itself. */
export function openOutput(path = "-"): Output {
  if (path === "-") {
    return {
      write: (data) => new Promise((done) => process.stdout.write(data, () => done())),
      close() {},
    };
  }
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a pipe, such as /dev/null, is written as it is.
  if (existing && !existing.isFile())
    return { write: (data) => appendFileSync(path, data), close() {} };
  const target = existing ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  process.on("exit", () => rmSync(draft, { force: true }));
  return {
    write: (data) => appendFileSync(draft, data, { mode: existing?.mode }),
    close: (succeeded) => void (succeeded && existsSync(draft) && renameSync(draft, target)),
  };
}
