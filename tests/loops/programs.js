// Seeded random programs of loops, conditionals and tensors that run without an error.

export function randomSource(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const GRID = "tensor<4x6xi32>";
const ROW = "tensor<6xi32>";
const LOOSE = "tensor<?x?xi32>";
const TYPES = ["i32", "i32", "index", "i1", GRID, ROW];

export const inputs = [
  [5, 2, 1, grid((i, j) => 7 * i - j), [3, 1, 4, 1, 5, 9]],
  [-3, 0, 0, grid((i, j) => i * j + 1), [2, 7, 1, 8, 2, 8]],
];

function grid(element) {
  return Array.from({ length: 4 }, (_, i) => Array.from({ length: 6 }, (_, j) => element(i, j)));
}

/** Writes one block. Every index in scope is from 0 to 3, so it is in range on any axis. */
class Block {
  constructor(random, names, scope, depth) {
    Object.assign(this, { random, names, scope: [...scope], depth, lines: [] });
  }

  name() {
    return `%v${this.names.next++}`;
  }

  /** An op whose results other ops may use. */
  define(types, text) {
    const results = types.map((type) => ({ name: this.name(), type }));
    this.lines.push(
      `${results.map(({ name }) => name).join(", ")}${types.length ? " = " : ""}${text}`,
    );
    this.scope.push(...results);
  }

  /** An op whose one result only the caller uses. */
  temporary(text) {
    const name = this.name();
    this.lines.push(`${name} = ${text}`);
    return name;
  }

  constant(value, type = "index") {
    return this.temporary(
      type === "i1" ? `arith.constant ${!!value}` : `arith.constant ${value} : ${type}`,
    );
  }

  /** Recent values are likelier, so that ops form chains. */
  value(type) {
    const { below } = this.random;
    if (!type.startsWith("tensor") && below(5) === 0)
      return this.constant(below(type === "i1" ? 2 : 4), type);
    const found = this.scope.filter((value) => value.type === type);
    return found.at(-1 - Math.min(below(found.length), below(3) ? below(2) : found.length)).name;
  }

  mixed(value) {
    return this.random.below(2) ? value : this.constant(value);
  }

  values(types) {
    return types.map((type) => this.value(type));
  }

  someTypes() {
    return Array.from({ length: this.random.below(4) }, () => this.random.pick(TYPES));
  }

  /** `finish` gets the inner block and gives its terminator. */
  region(argumentTypes, finish) {
    const args = argumentTypes.map((type) => ({ name: this.name(), type }));
    const inner = new Block(this.random, this.names, [...this.scope, ...args], this.depth + 1);
    const names = args.map(({ name }) => name);
    inner.fill(this.random.below(4));
    const terminator = finish(inner, names);
    const label = args.length
      ? `^bb0(${args.map(({ name, type }) => `${name}: ${type}`).join(", ")}):\n`
      : "";
    const body = [...inner.lines, terminator].join("\n");
    return { names, body: `{\n${body}\n}`, labelled: `{\n${label}${body}\n}` };
  }

  yielding(types, argumentTypes = []) {
    return this.region(argumentTypes, (inner) => `scf.yield ${typed(inner.values(types), types)}`);
  }

  /** Of an op that holds a single block, and so no control flow that could become branches. */
  flatRegion(argumentTypes, finish) {
    return new Block(this.random, this.names, this.scope, Infinity).region(argumentTypes, finish);
  }

  fill(count) {
    for (let i = 0; i < count; i++)
      this.random.pick(this.depth < 3 && this.random.below(5) < 2 ? structured : plain)(this);
  }
}

const typed = (values, types) =>
  values.length ? `${values.join(", ")} : ${types.join(", ")}` : "";
const arrow = (types) => (types.length ? `-> (${types.join(", ")})` : "");
const assign = (names, values) => names.map((name, i) => `${name} = ${values[i]}`).join(", ");

const plain = [
  (b) =>
    b.define(
      ["i32"],
      `arith.${b.random.pick(["addi", "muli", "subi"])} ${b.values(["i32", "i32"])} : i32`,
    ),
  (b) => b.define(["i1"], `arith.cmpi slt, ${b.values(["i32", "i32"])} : i32`),
  (b) => b.define(["i1"], `arith.xori ${b.value("i1")}, ${b.constant(1, "i1")} : i1`),
  (b) => b.define(["i32"], `arith.index_cast ${b.value("index")} : index to i32`),
  (b) =>
    b.define(
      ["index"],
      `affine.apply affine_map<(i, j) -> ((i + 3 * j) mod 4)>(${b.values(["index", "index"])})`,
    ),
  (b) => b.define(["index"], `affine.apply affine_map<(i) -> (3 - i)>(${b.value("index")})`),
  (b) =>
    b.define(["i32"], `tensor.extract ${b.value(GRID)}[${b.values(["index", "index"])}] : ${GRID}`),
  (b) => b.define(["i32"], `tensor.extract ${b.value(ROW)}[${b.value("index")}] : ${ROW}`),
  (b) =>
    b.define(
      [ROW],
      `tensor.insert ${b.value("i32")} into ${b.value(ROW)}[${b.value("index")}] : ${ROW}`,
    ),
  (b) => b.define([ROW], `tensor.from_elements ${b.values(Array(6).fill("i32"))} : ${ROW}`),
  (b) => b.define([GRID], `tensor.splat ${b.value("i32")} : ${GRID}`),
  (b) =>
    b.define([ROW], `arith.constant dense<${b.random.pick(["7", "[1, 2, 3, 4, 5, 6]"])}> : ${ROW}`),
  (b) =>
    b.define(
      [ROW],
      `tensor.extract_slice ${b.value(GRID)}[${b.value("index")}, 0] [1, 6] [1, 1] : ${GRID} to ${ROW}`,
    ),
  (b) =>
    b.define(
      [ROW],
      `tensor.extract_slice ${b.value(ROW)}[${b.mixed(5)}] [6] [${b.mixed(-1)}] : ${ROW} to ${ROW}`,
    ),
  (b) => {
    const slice = `[${b.value("index")}, ${b.mixed(0)}] [1, 6] [1, 1]`;
    b.define(
      [GRID],
      `tensor.insert_slice ${b.value(ROW)} into ${b.value(GRID)}${slice} : ${ROW} into ${GRID}`,
    );
  },
  (b) => {
    const sizes = `[${b.constant(2)}, ${b.constant(3)}]`;
    const part = b.temporary(
      `tensor.extract_slice ${b.value(GRID)}[1, 0] ${sizes} [2, 2] : ${GRID} to ${LOOSE}`,
    );
    b.define(
      [GRID],
      `tensor.insert_slice ${part} into ${b.value(GRID)}[0, 3] ${sizes} [1, 1] : ${LOOSE} into ${GRID}`,
    );
  },
  (b) => {
    const loose = b.temporary(`tensor.cast ${b.value(GRID)} : ${GRID} to ${LOOSE}`);
    const sizes = [0, 1].map((axis) =>
      b.temporary(`tensor.dim ${loose}, ${b.constant(axis)} : ${LOOSE}`),
    );
    const fresh = b.temporary(`tensor.empty(${sizes}) : ${LOOSE}`);
    const filled = b.temporary(
      `linalg.fill ins(${b.value("i32")} : i32) outs(${fresh} : ${LOOSE}) -> ${LOOSE}`,
    );
    const at = b.values(["index", "index"]);
    const changed = b.temporary(
      `tensor.insert ${b.value("i32")} into ${b.random.pick([loose, filled])}[${at}] : ${LOOSE}`,
    );
    b.define([GRID], `tensor.cast ${changed} : ${LOOSE} to ${GRID}`);
  },
  (b) => {
    const cube = "tensor<2x2x6xi32>";
    const split = b.temporary(
      `tensor.expand_shape ${b.value(GRID)} [[0, 1], [2]] output_shape [2, 2, 6] : ${GRID} into ${cube}`,
    );
    const flat = b.temporary(
      `tensor.collapse_shape ${split} [[0, 1, 2]] : ${cube} into tensor<24xi32>`,
    );
    b.define(
      [ROW],
      `tensor.extract_slice ${flat}[${b.random.below(4)}] [6] [4] : tensor<24xi32> to ${ROW}`,
    );
    b.define(
      [GRID],
      `tensor.expand_shape ${flat} [[0, 1]] output_shape [4, 6] : tensor<24xi32> into ${GRID}`,
    );
  },
  (b) => {
    const half = "tensor<3xi32>";
    const halves = [3, 0].map((at) =>
      b.temporary(`tensor.extract_slice ${b.value(ROW)}[${at}] [3] [1] : ${ROW} to ${half}`),
    );
    b.define([ROW], `tensor.concat dim(0) ${halves} : (${half}, ${half}) -> ${ROW}`);
  },
  (b) => {
    const part = b.temporary(
      `tensor.extract_slice ${b.value(ROW)}[1] [3] [1] : ${ROW} to tensor<3xi32>`,
    );
    const body = `{\n^bb0(${b.name()}: index):\ntensor.yield ${b.value("i32")} : i32\n}`;
    b.define(
      [ROW],
      `tensor.pad ${part} low[${b.mixed(1)}] high[2] ${body} : tensor<3xi32> to ${ROW}`,
    );
  },
];

function generic(b, maps, iterators, ins, out) {
  const operands = `ins(${typed(b.values(ins), ins)}) outs(${b.value(out)} : ${out})`;
  const { labelled } = b.flatRegion(
    [...ins, out].map(() => "i32"),
    (inner) => `linalg.yield ${inner.value("i32")} : i32`,
  );
  const traits = `indexing_maps = [${maps.map((map) => `affine_map<(i, j) -> (${map})>`)}], iterator_types = ${JSON.stringify(iterators)}`;
  b.define([out], `linalg.generic {${traits}} ${operands} ${labelled} -> ${out}`);
}

const structured = [
  (b) => {
    const types = b.someTypes();
    const [lower, upper] = b.values(["index", "index"]);
    const step = b.constant(1 + b.random.below(2));
    const inits = b.values(types);
    const { names, body } = b.yielding(types, ["index", ...types]);
    const carried = types.length
      ? `iter_args(${assign(names.slice(1), inits)}) ${arrow(types)}`
      : "";
    const mark = b.random.pick(["", "{parallel = true}"]);
    b.define(
      types,
      `scf.for ${names[0]} = ${lower} to ${upper} step ${step} ${carried} ${body} ${mark}`,
    );
  },
  (b) => {
    const condition = b.value("i1");
    for (let count = 1 + b.random.below(2); count > 0; count--) {
      const types = b.someTypes();
      b.define(
        types,
        `scf.if ${condition} ${arrow(types)} ${b.yielding(types).body} else ${b.yielding(types).body}`,
      );
    }
  },
  (b) => {
    const [carried, passed] = [b.someTypes(), b.someTypes()];
    const inits = [b.value("index"), ...b.values(carried)];
    const [three, one] = [b.constant(3), b.constant(1)];
    const before = b.region(["index", ...carried], (inner, [count]) => {
      const more = inner.temporary(`arith.cmpi slt, ${count}, ${three} : index`);
      return `scf.condition(${more}) ${typed([count, ...inner.values(passed)], ["index", ...passed])}`;
    });
    const after = b.region(["index", ...passed], (inner, [count]) => {
      const next = inner.temporary(`arith.addi ${count}, ${one} : index`);
      return `scf.yield ${typed([next, ...inner.values(carried)], ["index", ...carried])}`;
    });
    const type = `(${["index", ...carried]}) -> (${["index", ...passed]})`;
    b.define(
      ["index", ...passed],
      `scf.while (${assign(before.names, inits)}) : ${type} ${before.body} do ${after.labelled}`,
    );
  },
  (b) => {
    const types = b.someTypes();
    const index = b.value("index");
    const cases = [2, 0].map((value) => `case ${value} ${b.yielding(types).body}`).join("\n");
    b.define(
      types,
      `scf.index_switch ${index} ${types.length ? `-> ${types}` : ""}\n${cases}\ndefault ${b.yielding(types).body}`,
    );
  },
  (b) => {
    const types = b.someTypes();
    b.define(types, `scf.execute_region ${arrow(types)} ${b.yielding(types).body}`);
  },
  (b) => {
    const [lower, upper, init] = [
      b.values(["index", "index"]),
      b.values(["index", "index"]),
      b.value("i32"),
    ];
    const one = b.constant(1);
    const [x, y, sum] = [b.name(), b.name(), b.name()];
    const add = `{\n^bb0(${x}: i32, ${y}: i32):\n${sum} = arith.addi ${x}, ${y} : i32\nscf.reduce.return ${sum} : i32\n}`;
    const { names, body } = b.region(
      ["index", "index"],
      (inner) => `scf.reduce(${inner.value("i32")} : i32) ${add}`,
    );
    b.define(
      ["i32"],
      `scf.parallel (${names}) = (${lower}) to (${upper}) step (${one}, ${one}) init (${init}) -> i32 ${body}`,
    );
  },
  (b) => {
    const [count, init, shared] = [b.random.pick([b.value("index"), 4]), b.value(GRID), b.name()];
    const { names, body } = b.region(["index"], (inner, [row]) => {
      const write = `${inner.value(ROW)} into ${shared}[${row}, 0] [1, 6] [1, 1] : ${ROW} into ${GRID}`;
      return `scf.forall.in_parallel {\ntensor.parallel_insert_slice ${write}\n}`;
    });
    b.define(
      [GRID],
      `scf.forall (${names}) in (${count}) shared_outs(${shared} = ${init}) -> (${GRID}) ${body}`,
    );
  },
  (b) => generic(b, ["i, j", "5 - j", "i, j"], ["parallel", "parallel"], [GRID, ROW], GRID),
  (b) => generic(b, ["i, j", "j"], ["reduction", "parallel"], [GRID], ROW),
  (b) => {
    const { labelled } = b.flatRegion([], (inner) => `tensor.yield ${inner.value("i32")} : i32`);
    b.define(
      [ROW],
      `tensor.generate ${labelled.replace("{", `{\n^bb0(${b.name()}: index):`)} : ${ROW}`,
    );
  },
];

/** A function `@f<seed>` that takes each of `inputs`. */
export function randomFunction(seed, size = 8) {
  const scope = ["i32", "index", "i1", GRID, ROW].map((type, i) => ({ name: `%a${i}`, type }));
  const block = new Block(randomSource(seed), { next: 0 }, scope, 0);
  block.fill(size);
  const types = scope.map(({ type }) => type);
  const results = types.map((type) => block.scope.findLast((value) => value.type === type).name);
  return `func.func @f${seed}(${scope.map(({ name, type }) => `${name}: ${type}`).join(", ")}) -> (${types}) {
${block.lines.join("\n")}
return ${typed(results, types)}
}
`;
}
