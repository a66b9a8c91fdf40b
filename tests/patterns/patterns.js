import { failureOf, useEngine } from "../support/engine.js";

/** Calls of one engine that apply `patterns` to a source in which any op may stand. */
export function usePatterns(defaultPipeline, engineOptions) {
  const engine = useEngine(engineOptions);
  const options = (patterns, pipeline = defaultPipeline) => ({
    patterns,
    pipeline,
    allowUnregisteredDialects: true,
  });
  const compile = (patterns, source, pipeline) =>
    engine.compile(source, options(patterns, pipeline));
  return {
    engine,
    compile,
    rewrite: async (...call) => (await compile(...call)).ir,
    firstError: async (...call) =>
      (await failureOf(compile(...call))).diagnostics.find((each) => each.severity === "error"),
    inspect: (patterns, source, pipeline) => engine.inspect(source, options(patterns, pipeline)),
    run: async (patterns, source, inputs, pipeline) =>
      (await engine.run(source, { ...options(patterns, pipeline), inputs })).outputs,
  };
}

/** Takes a text with one `^^` in it apart: the text without that, and the place that it marked. */
export function marked(text) {
  const lines = text.slice(0, text.indexOf("^^")).split("\n");
  const place = { source: "patterns", line: lines.length, column: lines.at(-1).length + 1 };
  return [text.replace("^^", ""), place];
}
