// A leveled program is linear, so running it in the clear on each unit input gives the exact
// coefficients of each output, and their squares sum to its exact variance.
import fc from "fast-check";
import { useEngine } from "../support/engine.js";
import { demandsOf, func, tensor, upTo } from "./programs.js";

const engine = useEngine();
const runs = Number(process.env.NOISE_RUNS ?? 150);
const N = 3;
const RESULTS = 5;
const E = "!FHE.esint<60>";
const V = tensor([N], E);
const M = tensor([N, N], E);

const CALLEES =
  func([V, V], (b, x, y) => b.add(x, b.add(y, y)), "private @mix") +
  func([V], (b, x) => b.op("FHELinalg.sum", [x], E), "private @total");

/** Makes values of the three types at random, from those in scope. */
class Generator {
  constructor(body, choices, values, condition) {
    Object.assign(this, { b: body, choices, values, condition, indices: [], depth: 0 });
  }

  below(limit) {
    return this.choices.next().value % limit;
  }

  oneOf(items) {
    return items[this.below(items.length)];
  }

  /** Of two draws the newer, so that chains form. */
  pick(type) {
    const values = this.values.filter((value) => value.type === type);
    return values[Math.max(this.below(values.length), this.below(values.length))];
  }

  weights(...shape) {
    const fill = ([size, ...rest]) => (size ? upTo(size).map(() => fill(rest)) : this.below(4) - 1);
    return this.b.constant(fill(shape), tensor(shape, "i4"));
  }

  index() {
    if (!this.indices.length || !this.below(4)) return this.below(N);
    const [i, j] = [this.oneOf(this.indices), this.oneOf(this.indices)];
    const map = this.oneOf(["", "", "", `${N - 1} - d0`, "(d0 + d1) floordiv 2", "d0 floordiv 2"]);
    const text = `affine.apply affine_map<(d0, d1) -> (${map})>(${i.name}, ${j.name})`;
    return map ? this.b.text("index", text) : i;
  }

  scope(added, build) {
    const outer = this.values;
    this.values = [...outer, ...added];
    this.depth++;
    for (let i = this.below(3); i > 0; i--) this.grow();
    const result = build();
    this.depth--;
    this.values = outer;
    return result;
  }

  /** The next state of a carried value. */
  next(carried) {
    const { b } = this;
    if (this.below(3) === 0) return this.make(carried.type);
    if (this.depth < 3 && this.below(4) === 0) return this.loop([carried])[0];
    if (carried.type === E) return b.add(carried, this.make(E));
    const at = upTo(carried.type === V ? 1 : 2).map(() => this.index());
    const addend = this.make(E);
    return b.insert(
      this.below(2) ? b.add(b.extract(carried, ...at), addend) : addend,
      carried,
      ...at,
    );
  }

  loop(inits) {
    return this.b.loop(2 + this.below(N - 1), inits, (index, ...carried) => {
      this.indices.push(index);
      const yielded = this.scope(carried, () => carried.map((value) => this.next(value)));
      this.indices.pop();
      return yielded;
    });
  }

  ways(type) {
    const { b } = this;
    const pick = (t) => this.pick(t);
    const linalg = (name, operands, attributes) =>
      b.op(`FHELinalg.${name}`, operands, type, attributes);
    const element = () => b.extract(pick(V), this.index());
    return {
      [E]: [
        element,
        () => b.extract(pick(M), this.index(), this.index()),
        () => b.times(pick(E), 2),
        () => b.times(element(), b.extract(this.weights(N, N), this.index(), this.index())),
        () => linalg("dot_eint_int", [pick(V), this.weights(N)]),
        () => linalg("sum", [pick(this.oneOf([V, M]))]),
        () => b.call("total", [pick(V)], E),
      ],
      [V]: [
        () => b.pack(upTo(N).map(() => (this.below(2) ? pick(E) : element()))),
        () => b.insert(pick(E), pick(V), this.index()),
        () => linalg("sum", [pick(M)], `{axes = [${this.below(2)}]}`),
        () => linalg("matmul_int_eint", [this.weights(N, N), pick(V)]),
        () =>
          linalg("fancy_index", [
            pick(V),
            b.constant(
              upTo(N).map(() => this.below(N)),
              `tensor<${N}xindex>`,
            ),
          ]),
        () => b.call("mix", [pick(V), pick(V)]),
      ],
      [M]: [
        () => linalg("broadcast", [pick(V)]),
        () => linalg("transpose", [pick(M)]),
        () => linalg("add_eint", [pick(M), pick(V)]),
        () => linalg("mul_eint_int", [pick(M), this.weights(N)]),
        () => linalg("matmul_eint_int", [pick(M), this.weights(N, N)]),
      ],
    }[type];
  }

  make(type) {
    const { b } = this;
    const branch = () => this.scope([], () => this.make(type));
    const more = upTo(this.below(3)).map(() => this.pick(this.oneOf([E, type])));
    const loop = () => this.loop([this.pick(type), ...more])[0];
    const nested =
      this.depth < 2 ? [loop, loop, loop, () => b.choose(this.condition, branch, branch)] : [];
    const add = () => b.add(this.pick(type), this.pick(type));
    return this.oneOf([add, () => this.pick(type), ...this.ways(type), ...nested])();
  }

  grow() {
    const value = this.make(this.oneOf([E, V, M]));
    this.values.push(value);
    return value;
  }
}

function program(choices) {
  const main = func(["i1", E, V, M], (body, condition, ...inputs) => {
    const generator = new Generator(body, choices, inputs, condition);
    return upTo(RESULTS).map(() => generator.grow());
  });
  return CALLEES + main;
}

/** For each result, the largest variance of any element. */
async function exactVariances(source, condition) {
  const variances = [];
  for (const hot of upTo(1 + N + N * N)) {
    const unit = (i) => Number(i === hot);
    const row = (first) => upTo(N).map((i) => unit(first + i));
    const inputs = [condition, unit(0), row(1), upTo(N).map((i) => row(1 + N + i * N))];
    const { outputs } = await engine.run(source, { mode: "clear", inputs });
    outputs.forEach((output, r) => {
      variances[r] = [output].flat(2).map((c, i) => (variances[r]?.[i] ?? 0) + Number(c) ** 2);
    });
  }
  return variances.map((elements) => Math.max(...elements));
}

test("the bound is never below the exact variance, and is often equal to it", async () => {
  let [results, exactly] = [0, 0];
  const choices = fc.infiniteStream(fc.noBias(fc.nat()));
  const property = fc.asyncProperty(choices, fc.nat(1), async (stream, condition) => {
    const source = program(stream);
    const bounds = (await demandsOf(engine, source)).slice(-RESULTS).map(({ fresh }) => fresh);
    const exact = await exactVariances(source, condition);
    const below = exact.findIndex((variance, r) => bounds[r] < variance * (1 - 1e-9));
    if (below >= 0)
      throw new Error(`result ${below}: ${bounds[below]} < ${exact[below]}\n${source}`);
    results += exact.length;
    exactly += exact.filter((variance, r) => bounds[r] <= variance * (1 + 1e-9)).length;
  });
  await fc.assert(property, { numRuns: runs, seed: 1, endOnFailure: true });
  expect(exactly / results).toBeGreaterThan(0.4);
}, 600_000);
