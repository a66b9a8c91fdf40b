/** Each function adds one op to a generated program and returns its result, or gives up. */
import { eint, upTo } from "./types.js";

const isScalar = (value) => value.shape.length === 0;
const isTensor = (value) => value.shape.length > 0;
const dialectOf = (value) => (isScalar(value) ? "FHE" : "FHELinalg");
const sumOver = (count, term) => upTo(count).reduce((total, i) => total + term(i), 0);
const indicesOf = (shape) =>
  shape.reduce((all, size) => all.flatMap((index) => upTo(size).map((i) => [...index, i])), [[]]);
const pair = (a, b) => `dense<[${a}, ${b}]> : tensor<2xi64>`;
const entryOf = (a, lane, index) => (a.at(lane, index) + 2 ** a.type.width) % 2 ** a.type.width;

/** Only a constant is ever an i64: as an argument, it could multiply the noise by 2^63. */
function smallClear(g, shape) {
  const draw = () => g.integer(-2, 2);
  return g.random() < 0.3 ? g.constant("i64", shape, draw) : g.clear("i3", shape, draw);
}

/** A shape that broadcasts to `shape`. */
const narrowed = (g, shape) =>
  shape.slice(g.integer(0, Math.max(shape.length - 1, 0))).map((size) => g.pick([1, size, size]));

/** Calls `build` with a value that passes the test, if there is one. */
const on = (test, build) => (g) => {
  const a = g.find(test);
  return a && build(g, a);
};
const onAny = (build) => on(undefined, build);

function elementwise(g, op, operands, type, compute) {
  const shaped = operands.find((operand) => operand.type);
  const element = (lane, index) => compute(...operands.map((x) => x.at(lane, index)));
  return g.emit(`${dialectOf(shaped)}.${op}`, operands, g.encrypted(type, shaped.shape, element));
}

const withClear = (op, compute) =>
  onAny((g, a) => elementwise(g, op, [a, smallClear(g, narrowed(g, a.shape))], a.type, compute));

const withEncrypted = (op, compute, { test, anyResult } = {}) =>
  on(test, (g, a) => {
    const b = g.partner(a.type, narrowed(g, a.shape));
    return b && elementwise(g, op, [a, b], anyResult ? productType(g, a) : a.type, compute);
  });

const productType = (g, a) => g.pick([a.type, g.type(), { ...a.type, width: g.maxWidth }]);

const randomTables = (g, a, leading, type) =>
  g.clear(g.pick(["i8", "i64"]), [...leading, 2 ** a.type.width], g.numbersOf(type));

function lookup(g, a, type = g.type()) {
  const table = randomTables(g, a, [], type);
  const result = g.encrypted(type, a.shape, (lane, i) => table.at(lane, [entryOf(a, lane, i)]));
  return g.emit(`${dialectOf(a)}.apply_lookup_table`, [a, table], result);
}

function multiLookup(g, a) {
  const type = eint(g.type().width);
  const tables = randomTables(g, a, a.shape.slice(g.integer(0, a.shape.length - 1)), type);
  const element = (lane, i) => tables.at(lane, [...i, entryOf(a, lane, i)]);
  const result = g.encrypted(type, a.shape, element);
  return g.emit("FHELinalg.apply_multi_lookup_table", [a, tables], result);
}

function mappedLookup(g, a) {
  const type = g.type();
  const tables = randomTables(g, a, [2], type);
  const map = g.clear("index", a.shape, () => g.integer(0, 1));
  const element = (lane, i) => tables.at(lane, [map.at(lane, i), entryOf(a, lane, i)]);
  const result = g.encrypted(type, a.shape, element);
  return g.emit("FHELinalg.apply_mapped_lookup_table", [a, tables, map], result);
}

function sum(g, a) {
  const axes = upTo(a.shape.length).filter(() => g.random() < 0.5);
  const summed = (axis) => axes.length === 0 || axes.includes(axis);
  const keep = g.random() < 0.5;
  const shape = a.shape.flatMap((size, axis) => (summed(axis) ? (keep ? [1] : []) : [size]));
  const target = (index) => index.flatMap((i, axis) => (summed(axis) ? (keep ? [0] : []) : [i]));
  const element = (lane, index) =>
    indicesOf(a.shape)
      .filter((from) => `${target(from)}` === `${index}`)
      .reduce((total, from) => total + a.at(lane, from), 0);
  const attributes = `{axes = [${axes}], keep_dims = ${keep}}`;
  return g.emit("FHELinalg.sum", [a], g.encrypted(a.type, shape, element), attributes);
}

/** A dot or matrix product of a and b, which has rank 1 or 2, or a's batch axes. */
function contract(g, kinds, a, b, type) {
  const [rows, columns] = [a, b].map((x) => x.shape.length > 1);
  const batch = (a.shape.length > 2 ? a : b).shape.slice(0, -2);
  const shape = [...batch, ...(rows ? [a.shape.at(-2)] : []), ...(columns ? [b.shape.at(-1)] : [])];
  const element = (lane, index) => {
    const outer = index.slice(0, batch.length);
    const left = (k) => [...outer, index[batch.length], k];
    const right = (k) => (columns ? [...outer, k, index.at(-1)] : [k]);
    return sumOver(a.shape.at(-1), (k) => a.at(lane, left(k)) * b.at(lane, right(k)));
  };
  const op = `FHELinalg.${shape.length ? "matmul" : "dot"}_${kinds}`;
  return g.emit(op, [a, b], g.encrypted(type, shape, element));
}

function rightShape(g, { shape }) {
  const matrix = [shape.at(-1), g.integer(1, 3)];
  const batch = shape.length > 2 ? shape.slice(0, -2) : [2];
  return g.pick([[shape.at(-1)], matrix, [...batch, ...matrix]]);
}

function encryptedContraction(g, a) {
  const b = g.partner(a.type, rightShape(g, a));
  return b && contract(g, "eint_eint", a, b, productType(g, a));
}

/** An image, and a window that fits it. */
function slidingWindow(g, build) {
  const image = g.find((value) => value.shape.length === 4) ?? g.partner(g.type(), [1, 2, 3, 4]);
  if (!image) return undefined;
  const [size, stride, dilation] = [3, 2, 2].map((most) => [0, 1].map(() => g.integer(1, most)));
  const places = [0, 1].map(
    (i) => Math.floor((image.shape[2 + i] - dilation[i] * (size[i] - 1) - 1) / stride[i]) + 1,
  );
  const under = (lane, [n, , y, x], channel, [i, j]) =>
    image.at(lane, [n, channel, y * stride[0] + i * dilation[0], x * stride[1] + j * dilation[1]]);
  const attributes = `strides = ${pair(...stride)}, dilations = ${pair(...dilation)}`;
  return Math.min(...places) > 0 && build({ image, size, places, under, attributes });
}

const convolution = (g) =>
  slidingWindow(g, ({ image, size, places, under, attributes }) => {
    const groups = g.pick([1, image.shape[1]]);
    const [channels, perGroup] = [image.shape[1] / groups, g.integer(1, 2)];
    const weight = smallClear(g, [groups * perGroup, channels, ...size]);
    const bias = g.random() < 0.5 ? [smallClear(g, [groups * perGroup])] : [];
    const element = (lane, index) =>
      indicesOf([channels, ...size]).reduce(
        (total, [c, ...place]) => {
          const channel = Math.floor(index[1] / perGroup) * channels + c;
          return (
            total + under(lane, index, channel, place) * weight.at(lane, [index[1], c, ...place])
          );
        },
        bias[0]?.at(lane, [index[1]]) ?? 0,
      );
    const result = g.encrypted(image.type, [image.shape[0], groups * perGroup, ...places], element);
    const all = `{${attributes}, group = ${groups}}`;
    return g.emit("FHELinalg.conv2d", [image, weight, ...bias], result, all);
  });

const pooling = (g) =>
  slidingWindow(g, ({ image, size, places, under, attributes }) => {
    const element = (lane, index) =>
      Math.max(...indicesOf(size).map((place) => under(lane, index, index[1], place)));
    const result = g.encrypted(image.type, [...image.shape.slice(0, 2), ...places], element);
    const all = `{${attributes}, kernel_shape = ${pair(...size)}}`;
    return g.emit("FHELinalg.maxpool2d", [image], result, all);
  });

function concat(g, a) {
  const axis = g.integer(0, a.shape.length - 1);
  const b = g.partner(a.type, a.shape);
  const element = (lane, index) => (index[axis] < a.shape[axis] ? a : b).at(lane, index);
  const result = g.encrypted(a.type, a.shape.with(axis, 2 * a.shape[axis]), element);
  return g.emit("FHELinalg.concat", [a, b], result, `{axis = ${axis}}`);
}

function transpose(g, a) {
  const axes = [];
  for (const axis of a.shape.keys()) axes.splice(g.integer(0, axis), 0, axis);
  const source = (index) => axes.map((_, axis) => index[axes.indexOf(axis)]);
  const shape = axes.map((axis) => a.shape[axis]);
  const result = g.encrypted(a.type, shape, (lane, index) => a.at(lane, source(index)));
  return g.emit("FHELinalg.transpose", [a], result, `{axes = [${axes}]}`);
}

function randomPositions(g, { shape }, count) {
  const flat = shape.length === 1;
  const draw = (index) => g.integer(0, shape[flat ? 0 : index[1]] - 1);
  const indices = g.constant("index", flat ? [count] : [count, shape.length], draw);
  return { indices, position: (i) => [indices.data[0][i]].flat() };
}

function fancyIndex(g, a) {
  const { indices, position } = randomPositions(g, a, 3);
  const result = g.encrypted(a.type, [3], (lane, [i]) => a.at(lane, position(i)));
  return g.emit("FHELinalg.fancy_index", [a, indices], result);
}

function fancyAssign(g, a) {
  const values = g.partner(a.type, [3]);
  const { indices, position } = randomPositions(g, a, 3);
  const element = (lane, index) => {
    const last = upTo(3).findLast((i) => `${position(i)}` === `${index}`);
    return last === undefined ? a.at(lane, index) : values.at(lane, [last]);
  };
  const operands = [a, indices, values];
  return (
    values && g.emit("FHELinalg.fancy_assign", operands, g.encrypted(a.type, a.shape, element))
  );
}

function extract(g, a) {
  const indices = a.shape.map((size) => g.clear("index", [], () => g.integer(0, size - 1)));
  const element = (lane) =>
    a.at(
      lane,
      indices.map((index) => index.at(lane)),
    );
  return g.emit("tensor.extract", [a, ...indices], g.encrypted(a.type, [], element));
}

function fromElements(g, a) {
  const elements = [a, g.partner(a.type, [])];
  const result = g.encrypted(a.type, [2], (lane, [i]) => elements[i].at(lane));
  return g.emit("tensor.from_elements", elements, result);
}

const GATES = {
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  nand: (a, b) => 1 - (a & b),
  xor: (a, b) => a ^ b,
  not: (a) => 1 - a,
  mux: (condition, a, b) => (condition ? b : a),
};

function gates(g) {
  const boolean = (op, operands, compute) => {
    const element = (lane) => compute(...operands.map((operand) => operand.at(lane)));
    return g.emit(`FHE.${op}`, operands, g.value("!FHE.ebool", [], element));
  };
  const bits = upTo(2).map(() =>
    boolean("to_bool", [lookup(g, g.find(isScalar), eint(1))], Number),
  );
  for (const [op, compute] of upTo(3).map(() => g.pick(Object.entries(GATES)))) {
    const operands = upTo(compute.length).map(() => g.pick(bits));
    bits.push(boolean(op, operands, compute));
  }
  const result = g.encrypted(eint(g.type().width), [], bits.at(-1).at);
  return g.emit("FHE.from_bool", [bits.at(-1)], result);
}

export const OPS = [
  withClear("add_eint_int", (a, b) => a + b),
  withClear("sub_eint_int", (a, b) => a - b),
  withClear("mul_eint_int", (a, b) => a * b),
  onAny((g, a) =>
    elementwise(g, "sub_int_eint", [smallClear(g, a.shape), a], a.type, (x, y) => x - y),
  ),
  withEncrypted("add_eint", (a, b) => a + b),
  withEncrypted("sub_eint", (a, b) => a - b),
  withEncrypted("mul_eint", (a, b) => a * b, { anyResult: true }),
  withEncrypted("max_eint", Math.max, { test: isScalar }),
  onAny((g, a) => elementwise(g, "neg_eint", [a], a.type, (x) => -x)),
  onAny((g, a) => {
    const type = { ...a.type, signed: !a.type.signed };
    return elementwise(g, type.signed ? "to_signed" : "to_unsigned", [a], type, Number);
  }),
  onAny(lookup),
  on((a) => isTensor(a) && !a.type.signed, multiLookup),
  on(isTensor, mappedLookup),
  on(isTensor, sum),
  on(isTensor, (g, a) => contract(g, "eint_int", a, smallClear(g, rightShape(g, a)), a.type)),
  on(isTensor, (g, b) => {
    const a = smallClear(g, [2, b.shape.at(-2) ?? b.shape[0]]);
    return contract(g, "int_eint", a, b, b.type);
  }),
  on(isTensor, encryptedContraction),
  convolution,
  pooling,
  on(isTensor, concat),
  on(isTensor, transpose),
  on(
    (a) => isTensor(a) && a.shape.length < 3,
    (g, a) => g.emit("FHELinalg.broadcast", [a], g.encrypted(a.type, [2, ...a.shape], a.at)),
  ),
  on(isTensor, fancyIndex),
  on(isTensor, fancyAssign),
  on(isTensor, extract),
  on(isScalar, fromElements),
  on(isScalar, (g, a) => g.emit("FHELinalg.from_element", [a], g.encrypted(a.type, [1], a.at))),
  on(isScalar, gates),
];

/** These need the padding bit. */
export const NATIVE_OPS = [
  onAny((g, a) => elementwise(g, "lsb", [a], g.type(), (x) => x & 1)),
  onAny((g, a) => {
    const dropped = g.integer(0, a.type.width - 1);
    const type = { ...a.type, width: a.type.width - dropped };
    return elementwise(g, "round", [a], type, (x) => Math.floor(x / 2 ** dropped + 0.5));
  }),
  onAny((g, a) => {
    const type = g.type();
    const scale = 2 ** (type.width - a.type.width);
    const whole = a.data.flat(9).every((x) => Number.isInteger(x * scale));
    return whole && elementwise(g, "reinterpret_precision", [a], type, (x) => x * scale);
  }),
];

/** A few ops, and then a lookup into `type` of something with the shape of `model`. */
function growTowards(g, model, type) {
  g.grow(2);
  return lookup(
    g,
    g.find((value) => `${value.shape}` === `${model.shape}`),
    type,
  );
}

const yielding = ({ body, result }) => `{\n${body}\nscf.yield ${result.name} : ${result.text}\n}`;

function conditional(g, a) {
  const condition = g.clear("i1", [], () => g.integer(0, 1));
  const type = g.type();
  const [otherwise, then] = upTo(2).map(() => g.region({}, () => growTowards(g, a, type)));
  const element = (lane, index) => (condition.at(lane) ? then : otherwise).result.at(lane, index);
  const result = g.encrypted(type, a.shape, element);
  const branches = `${yielding(then)} else ${yielding(otherwise)}`;
  return g.define(result, `scf.if ${condition.name} -> (${result.text}) ${branches}`);
}

/** An scf.for over the elements of a vector. `step(element, carried, index)` builds its body. */
function loopOver(g, vector, init, attributes, step) {
  const [count] = vector.shape;
  const [from, to, stride] = [0, count, 1].map((n) => g.constant("index", [], () => n).name);
  const [index, carried] = [g.name(), { ...init, name: g.name() }];
  const region = g.region({ values: [], lanes: g.lanes * count, enclosed: true }, () => {
    const read = (lane) => vector.at(Math.floor(lane / count), [lane % count]);
    const text = `tensor.extract ${vector.name}[${index}] : ${vector.text}`;
    return step(g.define(g.encrypted(vector.type, [], read), text), carried, index);
  });
  const header = `scf.for ${index} = ${from} to ${to} step ${stride}`;
  const state = `iter_args(${carried.name} = ${init.name}) -> (${init.text})`;
  return `${header} ${state} ${yielding(region)} ${attributes}`;
}

function mapLoop(g, vector) {
  const type = g.type();
  const zeros = g.encrypted(type, vector.shape, () => 0);
  const attributes = g.pick(["", "{parallel = true}", "{parallel = false}"]);
  let mapped;
  const loop = loopOver(
    g,
    vector,
    g.emit("FHE.zero_tensor", [], zeros),
    attributes,
    (x, into, i) => {
      mapped = growTowards(g, x, type);
      const insert = `tensor.insert ${mapped.name} into ${into.name}[${i}] : ${into.text}`;
      return g.define({ name: g.name(), text: into.text }, insert);
    },
  );
  const element = (lane, [i]) => mapped.at(lane * vector.shape[0] + i);
  return g.define(g.encrypted(type, vector.shape, element), loop);
}

function foldLoop(g, vector) {
  const [op, compute] = g.pick([
    ["FHE.max_eint", Math.max],
    ["FHE.add_eint", (a, b) => a + b],
  ]);
  const init = g.partner(vector.type, []);
  if (!init) return undefined;
  const loop = loopOver(g, vector, init, "", (x, carried) =>
    g.emit(op, [carried, x], { name: g.name(), text: x.text }),
  );
  const partial = (lane, count) =>
    vector.data[lane].slice(0, count).reduce((a, b) => compute(a, b), init.at(lane));
  const totals = upTo(vector.shape[0]).map((i) =>
    g.encrypted(vector.type, [], (lane) => partial(lane, i + 1)),
  );
  return totals.every(g.fitsType) && g.define(totals.at(-1), loop);
}

function call(g, a) {
  const operands = [a, g.find()];
  const parameters = operands.map((operand) => ({ ...operand, name: g.name() }));
  const { body, result } = g.region({ values: [...parameters], enclosed: true }, () => {
    g.grow(2);
    return g.values.at(-1);
  });
  const callee = `@f${g.names++}`;
  g.functions.push(g.functionText(`private ${callee}`, parameters, body, [result]));
  return g.emit("func.call", operands, { ...result, name: g.name() }, `{callee = ${callee}}`);
}

const isVector = (value) => value.shape.length === 1;

export const CONTROL_FLOW = [
  onAny(conditional),
  on(isVector, mapLoop),
  on(isVector, foldLoop),
  onAny(call),
];
