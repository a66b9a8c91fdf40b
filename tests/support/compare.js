import { mlirOpt } from "./oracle.js";

/** Expects the very text that `mlir-opt-22` prints, and returns it. */
export async function expectSameAsMlir(engine, source, pipeline, { generic = false } = {}) {
  const flags = ["--allow-unregistered-dialect", `--pass-pipeline=builtin.module(${pipeline})`];
  const expected = mlirOpt(source, ...flags, ...(generic ? ["--mlir-print-op-generic"] : []));
  const { ir } = await engine.compile(source, {
    pipeline,
    generic,
    allowUnregisteredDialects: true,
    checkPatterns: true,
  });
  expect(ir.trim()).toBe(expected.trim());
  return ir;
}

/** Expects both forms to print as in `mlir-opt-22`, and the generic one to read back. */
export async function expectRoundTrip(engine, source) {
  await expectSameAsMlir(engine, source, "");
  const generic = await expectSameAsMlir(engine, source, "", { generic: true });
  await expectSameAsMlir(engine, generic, "");
}

/** Expects the call to fail with a located error that holds `message`, and returns that error. */
export async function expectLocatedError(call, message) {
  const diagnostics = await call.then(
    () => [],
    (error) => error.diagnostics,
  );
  const error = diagnostics.find(({ severity }) => severity === "error");
  expect(error?.message).toContain(message);
  expect(error.line).toBeGreaterThan(0);
  return error;
}
