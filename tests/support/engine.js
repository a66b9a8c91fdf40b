import { createToroscope } from "toroscope";

/** An engine for one test file: started before its first test and closed after its last. */
export function useEngine(options) {
  let engine;
  beforeAll(async () => {
    engine = await createToroscope(options);
  });
  afterAll(() => engine.close());
  return new Proxy({}, { get: (_, name) => engine[name] });
}

/** The error of a call that must fail. */
export function failureOf(call) {
  return call.then(
    () => Promise.reject(new Error("the call was expected to fail")),
    (error) => error,
  );
}
