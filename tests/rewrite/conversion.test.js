import { failureOf, useEngine } from "../support/engine.js";
import { mlirOpt } from "../support/oracle.js";
import { randomSource } from "./programs.js";

const engine = useEngine();
const compile = (source, pipeline) =>
  engine.compile(source, { pipeline, allowUnregisteredDialects: true, checkPatterns: true });
const run = async (source, inputs) => (await engine.run(source, { mode: "clear", inputs })).outputs;

describe("convert-complex-to-pairs", () => {
  const program = `
    func.func private @step(%z: complex<f64>, %c: complex<f64>) -> complex<f64> {
      %square = complex.mul %z, %z : complex<f64>
      %next = complex.add %square, %c : complex<f64>
      return %next : complex<f64>
    }
    func.func private @flip(%k: i32, %z: complex<f64>) -> complex<f64> {
      %negated = complex.neg %z : complex<f64>
      cf.switch %k : i32, [default: ^done(%z : complex<f64>),
                           1: ^both(%z, %negated : complex<f64>, complex<f64>),
                           2: ^done(%negated : complex<f64>)]
    ^both(%a: complex<f64>, %b: complex<f64>):
      %same = complex.eq %a, %b : complex<f64>
      %difference = complex.sub %a, %b : complex<f64>
      cf.cond_br %same, ^done(%a : complex<f64>), ^done(%difference : complex<f64>)
    ^done(%result: complex<f64>):
      return %result : complex<f64>
    }
    func.func @main(%x: f64, %y: f64, %n: index, %k: i32) -> (f64, f64) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %unit = complex.constant [0.0, 1.0] : complex<f64>
      %c = complex.create %x, %y : complex<f64>
      %z = scf.for %i = %c0 to %n step %c1 iter_args(%last = %unit) -> complex<f64> {
        %differs = complex.neq %last, %c : complex<f64>
        %next = scf.if %differs -> complex<f64> {
          %stepped = func.call @step(%last, %c) : (complex<f64>, complex<f64>) -> complex<f64>
          scf.yield %stepped : complex<f64>
        } else {
          %mirrored = complex.conj %last : complex<f64>
          scf.yield %mirrored : complex<f64>
        }
        scf.yield %next : complex<f64>
      } {parallel = false}
      %w:2 = scf.while (%v = %z, %j = %c0) : (complex<f64>, index) -> (index, complex<f64>) {
        %more = arith.cmpi ult, %j, %n : index
        scf.condition(%more) %j, %v : index, complex<f64>
      } do {
      ^bb0(%j: index, %v: complex<f64>):
        %first = arith.cmpi eq, %j, %c0 : index
        %factor = arith.select %first, %unit, %c : complex<f64>
        %turned = complex.mul %v, %factor : complex<f64>
        %after = arith.addi %j, %c1 : index
        scf.yield %turned, %after : complex<f64>, index
      }
      %flip = func.constant @flip : (i32, complex<f64>) -> complex<f64>
      %out = func.call_indirect %flip(%k, %w#1) : (i32, complex<f64>) -> complex<f64>
      %re = complex.re %out : complex<f64>
      %im = complex.im %out : complex<f64>
      return %re, %im : f64, f64
    }`;

  test("leaves no complex value, in IR that MLIR accepts", async () => {
    const { ir, diagnostics } = await compile(program, "convert-complex-to-pairs");
    expect(diagnostics).toEqual([]);
    expect(ir).not.toMatch(/complex|unrealized/);
    expect(ir).toContain("{parallel = false}");
    expect(mlirOpt(ir).trim()).toBe(ir.trim());
  });

  test("computes the same", async () => {
    const { ir } = await compile(program, "convert-complex-to-pairs");
    const random = randomSource(7);
    const part = () => (random.below(9) - 4) / 4;
    expect(await run(ir, [0.5, 0.25, 1, 0])).toEqual([-0.25, -0.5]);
    for (let i = 0; i < 40; i++) {
      const inputs = i ? [part(), part(), random.below(5), random.below(3)] : [0, 1, 2, 1];
      expect(await run(ir, inputs)).toEqual(await run(program, inputs));
    }
  });

  const boundary = `func.func @f(%t: tensor<2xcomplex<f32>>, %i: index) -> tensor<2xcomplex<f32>> {
    %z = tensor.extract %t[%i] : tensor<2xcomplex<f32>>
    %w = complex.neg %z : complex<f32>
    %u = tensor.insert %w into %t[%i] : tensor<2xcomplex<f32>>
    return %u : tensor<2xcomplex<f32>>
  }`;

  test("materializes complex values for the ops that keep them", async () => {
    const { ir } = await compile(boundary, "convert-complex-to-pairs");
    expect(ir.match(/complex\.\w+|arith\.\w+/g).join(" ")).toBe(
      "complex.re complex.im arith.negf arith.negf complex.create",
    );
  });

  test("without materializations, says who disagrees and where", async () => {
    const error = await failureOf(compile(boundary, "convert-complex-to-pairs{boundary=none}"));
    expect(error.diagnostics).toMatchObject([
      { code: "surviving-cast", line: 2, notes: [{ line: 2 }, { line: 3 }] },
      { code: "surviving-cast", line: 3, notes: [{ line: 3 }, { line: 4 }] },
    ]);
    expect(error.diagnostics[1].message).toContain(
      "'arith.negf' gives 'f32', 'f32', but its user 'tensor.insert' expects 'complex<f32>'",
    );
  });

  test("dismisses a loop's attributes on request", async () => {
    const { ir } = await compile(program, "convert-complex-to-pairs{dismiss-attributes=scf.for}");
    expect(ir).not.toContain("parallel");
  });
});

describe("reconcile-unrealized-casts", () => {
  function randomCasts(random, name) {
    const types = ["i1", "i8", "f32"];
    const groups = [[["%x", "i1"]], [["%y", "i8"]]];
    const lines = [`func.func @${name}(%x: i1, %y: i8) {`];
    const spell = (group, part) => group.map((value) => value[part]).join(", ");
    for (let i = 0; i < 8; i++) {
      const whole = random.pick(groups.slice(-3));
      const inputs = random.below(6) ? whole : [random.pick(whole), random.pick(groups)[0]];
      const outputs = Array.from({ length: random.below(4) ? 1 : 2 }, (_, j) => [
        `%v${i}_${j}`,
        random.pick(types),
      ]);
      lines.push(
        `${spell(outputs, 0)} = builtin.unrealized_conversion_cast ${spell(inputs, 0)}` +
          ` : ${spell(inputs, 1)} to ${spell(outputs, 1)}`,
      );
      if (!random.below(3))
        lines.push(`"t.use"(${spell(outputs, 0)}) : (${spell(outputs, 1)}) -> ()`);
      groups.push(outputs);
    }
    return [...lines, "return", "}"].join("\n");
  }

  // Which of several equal casts MLIR keeps varies, so only the numbers can be compared.
  test("leaves no more than MLIR does, and warns of each", async () => {
    const random = randomSource(3);
    const source = Array.from({ length: 200 }, (_, i) => randomCasts(random, `f${i}`)).join("\n");
    const { ir, diagnostics } = await compile(source, "reconcile-unrealized-casts");
    const expected = mlirOpt(
      source,
      "--allow-unregistered-dialect",
      "--reconcile-unrealized-casts",
    );
    const counts = (text) => text.split("func.func").map((f) => f.split("unrealized").length);
    const allowed = counts(expected);
    expect(counts(ir).filter((count, i) => count > allowed[i])).toEqual([]);
    expect(mlirOpt(ir, "--allow-unregistered-dialect").trim()).toBe(ir.trim());
    expect(diagnostics.map(({ code }) => code)).toEqual(
      ir.match(/unrealized/g).map(() => "surviving-cast"),
    );
  });

  test("cancels a round trip through several values", async () => {
    const source = `func.func @f(%x: i1, %y: i8) -> (i8, i1) {
      %a = builtin.unrealized_conversion_cast %x, %y : i1, i8 to f32
      %b:2 = builtin.unrealized_conversion_cast %a : f32 to i8, i8
      %c:2 = builtin.unrealized_conversion_cast %b#0, %b#1 : i8, i8 to i1, i8
      return %c#1, %c#0 : i8, i1
    }`;
    const { ir } = await compile(source, "reconcile-unrealized-casts{strict=true}");
    expect(ir).toContain("{\n    return %arg1, %arg0 : i8, i1");
  });

  test("fails on a survivor when strict", async () => {
    const source = `func.func @f(%x: i1) -> i8 {
      %y = builtin.unrealized_conversion_cast %x : i1 to i8
      return %y : i8
    }`;
    const error = await failureOf(compile(source, "reconcile-unrealized-casts{strict=true}"));
    expect(error.diagnostics[0].message).toBe(
      "a cast survives: argument #0 of a block in 'func.func' gives 'i1', but its user " +
        "'func.return' expects 'i8'",
    );
  });
});
