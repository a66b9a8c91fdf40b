// Results as the arguments of later calls. chains.mjs makes longer chains.
import { failureOf, useEngine } from "../support/engine.js";
import { COUNTER, meet, useParties } from "./programs.js";

const engine = useEngine({ threads: 1 });
const counter = useParties(engine, COUNTER, { compose: true });
const evaluate = async (entry, files, options) =>
  (await counter.server.evaluate(counter.keys, files, { entry, apart: true, ...options })).files;
const encrypt = (inputs, entry = "step") => counter.client.encrypt(inputs, { entry });

test("a state stays encrypted from call to call, beside fresh arguments", async () => {
  let [state, count] = [await encrypt({ count: 0 }), 0];
  for (const bit of [1, 1, 0, 1, 1, 0, 1, 1]) {
    const [next, odd] = await evaluate("step", [await encrypt({ bit }), state], { final: [1] });
    [state, count] = [next, (count + bit) % 3];
    expect(await counter.client.decrypt([next, odd])).toEqual([count, count % 2]);
    expect(odd.length).toBeLessThan(next.length / 4);
  }
});

test("a narrow result is both wider arguments of another function", async () => {
  const [, odd] = await evaluate("step", await encrypt([0, 1]));
  expect(await counter.client.decrypt(await evaluate("add", [odd, odd]))).toEqual([2]);
});

test("noise does not build up in a function without lookups", async () => {
  // Each call doubles the noise, so 70 of them would leave none of the 64 bits.
  let zero = await encrypt({ a: 0 }, "add");
  for (let i = 0; i < 70; i++) [zero] = await evaluate("add", [zero, zero]);
  const one = await encrypt({ b: 1 }, "add");
  expect(await counter.client.decrypt(await evaluate("add", [zero, one]))).toEqual([1]);
});

test("a result that would leave its type is forced into it", async () => {
  const [sum] = await evaluate("add", await encrypt([3, 3], "add"));
  const [value] = await counter.client.decrypt(sum);
  expect([0, 1, 2, 3]).toContain(value);
});

test("what cannot be an argument is refused, with the reason", async () => {
  const fresh = await encrypt([1, 1]);
  const [next, odd] = await evaluate("step", fresh);
  const [final] = await evaluate("step", fresh, { final: true });
  for (const [entry, files, reason] of [
    ["step", [next, next], "the argument's type does not hold all of its values"],
    ["step", [final, odd], "it was made final"],
    ["pair", [next], "their shapes differ"],
    ["add", [next, next, next], "@add has no encrypted argument left for it"],
  ])
    expect((await failureOf(evaluate(entry, files))).message).toContain(reason);
  const { message } = await failureOf(evaluate("step", fresh, { final: [2] }));
  expect(message).toContain("@step has no result 2");
});

test("a source whose keys are chosen already cannot be made to compose", async () => {
  const { ir } = await engine.compile(COUNTER);
  const { message } = await failureOf(engine.compileCircuit(ir, { compose: true }));
  expect(message).toContain("was not compiled for composition");
});

describe.each([
  ["unsigned", "!FHE.eint<20>", "!FHE.eint<25>", [2 ** 20 - 1, 5]],
  ["signed", "!FHE.esint<19>", "!FHE.esint<24>", [-(2 ** 18), 2 ** 18 - 1]],
  ["unsigned into signed", "!FHE.eint<7>", "!FHE.esint<11>", [127, 0]],
  ["secret", "i7 {secret.secret}", "i12 {secret.secret}", [-64, 63]],
  ["secret flag", "i1 {secret.secret}", "i6 {secret.secret}", [1, 0]],
])("digits of a narrower type: %s", (_, narrow, wide, values) => {
  const typesOf = (port) => {
    const [element, mark = ""] = port.split(" ");
    return [`tensor<2x${element}>`, mark];
  };
  const [[small, mark], [large]] = [typesOf(narrow), typesOf(wide)];
  const add = mark
    ? `arith.addi %a, %b : ${large}`
    : `"FHELinalg.add_eint"(%a, %b) : (${large}, ${large}) -> ${large}`;
  const source = `
    func.func @keep(%x: ${small} ${mark}) -> ${small} { return %x : ${small} }
    func.func @add(%a: ${large} ${mark}, %b: ${large} ${mark}) -> ${large} {
      %sum = ${add}
      return %sum : ${large}
    }`;
  const pipeline = `fhe-pipeline{${mark ? "" : "encoding=digits"}}`;
  const parties = useParties(engine, source, { compose: true, pipeline });
  const call = async (entry, files) =>
    (await parties.server.evaluate(parties.keys, files, { entry })).files[0];

  test("a result and a fresh value are wider arguments, and a wider result is refused", async () => {
    const fresh = await parties.client.encrypt([values], { entry: "keep" });
    const kept = await call("keep", await call("keep", fresh));
    expect(await parties.client.decrypt(kept)).toEqual([values]);
    const sum = await call("add", [kept, fresh]);
    expect(await parties.client.decrypt(sum)).toEqual([values.map((value) => 2 * value)]);
    expect((await failureOf(call("keep", sum))).message).toContain("does not hold all");
  });
});

test("a signless result feeds what holds the numbers that it decrypts to", async () => {
  const source = `
    func.func @split(%x: i4 {secret.secret}) -> (i1, i4) {
      %zero = arith.constant 0 : i4
      %negative = arith.cmpi slt, %x, %zero : i4
      return %negative, %x : i1, i4
    }
    func.func @keep(%a: ui4 {secret.secret}, %b: si4 {secret.secret}) -> (ui4, si4) {
      return %a, %b : ui4, si4
    }`;
  const compiled = await engine.compileCircuit(source, { compose: true });
  const { client, server, keys, close } = await meet(compiled);
  const { files } = await server.evaluate(keys, await client.encrypt([-3], { entry: "split" }));
  const kept = await server.evaluate(keys, files, { entry: "keep" });
  expect(await client.decrypt(kept.files)).toEqual([1, -3]);
  await close();
});
