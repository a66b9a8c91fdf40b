import { type Diagnostic, formatDiagnostic, type SourceNames } from "../api/node.js";

/** Prints diagnostics, and makes the exit code 1 if one is an error. */
export function report(diagnostics: Diagnostic[], names: SourceNames = {}): void {
  for (const diagnostic of diagnostics) {
    console.error(formatDiagnostic(diagnostic, names));
    if (diagnostic.severity === "error") process.exitCode = 1;
  }
}
