// Random programs of slices, reshapes and loops over tensors, which end without an error.
import { fromTapes, names } from "../support/tape-writer.js";
import { range } from "./loops.js";
import { OPAQUE_NUMBERS, product, stated, TensorWriter, typeOf } from "./tensor-writer.js";

function cast(w, source) {
  w.cast(source, w.hideSome(source.shape));
}

/** Indices in range, which depend on the loops around where they can. */
function position(w, { name, shape, type }) {
  const indices = shape.map((size) => {
    const counters = w.scope.filter(({ below }) => below <= size);
    return counters.length && w.below(4) < 3 ? w.oneOf(counters).name : w.index(w.below(size));
  });
  return `${name}[${indices}] : ${type}`;
}

function extract(w, source) {
  if (product(source.shape)) w.op("index", `tensor.extract ${position(w, source)}`);
}

function insert(w, target) {
  if (!product(target.shape)) return target;
  const text = `tensor.insert ${w.combine(w.scalar(), w.scalar())} into ${position(w, target)}`;
  return w.tensorOp(target.shape, target.sizes, text);
}

function newSlice(w, whole) {
  const axes = whole.map((extent) => {
    if (!w.below(3)) return [0, extent, 1];
    const counter = w.scope.findLast(({ below }) => below === extent);
    if (counter && w.below(2)) return [counter.name, 1, 1];
    const [offset, stride] = [w.below(extent), w.oneOf([1, 1, 2, 1, 0, -1])];
    const room = stride ? (stride > 0 ? extent - 1 - offset : offset) / Math.abs(stride) : 2;
    return [offset, 1 + w.below(Math.floor(room) + 1), stride];
  });
  const spell = (part) => (Number.isInteger(part) ? w.mixed(part) : part);
  const lists = range(3).map((list) => axes.map((axis) => spell(axis[list])));
  const kept = range(whole.length).filter((axis) => lists[1][axis] !== "1" || w.below(2));
  return {
    whole,
    shape: kept.map((axis) => axes[axis][1]),
    sizes: kept.map((axis) => stated(lists[1][axis])),
    text: lists.map((list) => `[${list}]`).join(" "),
  };
}

/** Often one that was used before, as folds need. */
function slice(w, { shape }) {
  const earlier = w.scope.findLast((value) => `${value.slice?.whole}` === `${shape}`)?.slice;
  const chosen = earlier && w.below(2) ? earlier : newSlice(w, shape);
  return { ...chosen, type: typeOf(chosen.sizes) };
}

// MLIR takes even the offset 0 to be outside an empty tensor.
function extractSlice(w, source) {
  if (!product(source.shape)) return;
  const part = slice(w, source);
  const text = `tensor.extract_slice ${source.name}${part.text} : ${source.type} to ${part.type}`;
  w.tensorOp(part.shape, part.sizes, text).slice = part;
}

function insertSlice(w, target) {
  if (!product(target.shape)) return target;
  const part = slice(w, target);
  const place = `${target.name}${part.text} : ${part.type} into ${target.type}`;
  const text = `tensor.insert_slice ${w.alike(part).name} into ${place}`;
  return Object.assign(w.tensorOp(target.shape, target.sizes, text), { slice: part });
}

function collapse(w, { name, shape, sizes, type }) {
  const groups = [];
  for (const axis of shape.keys())
    if (axis && w.below(2)) groups.at(-1).push(axis);
    else groups.push([axis]);
  const join = (list) => groups.map((group) => product(group.map((axis) => list[axis])));
  const joined = join(sizes).map((size) => (Number.isNaN(size) ? "?" : `${size}`));
  const text = `tensor.collapse_shape ${name} ${JSON.stringify(groups)} : ${type} into ${typeOf(joined)}`;
  if (groups.length < shape.length) w.tensorOp(join(shape), joined, text);
}

function factors(w, size) {
  const first = w.oneOf([2, 1, 3].filter((factor) => size % factor === 0));
  return w.oneOf([[size], [first, size / first], [size / first, first]]);
}

function expand(w, source) {
  const parts = source.shape.map((size) => factors(w, size));
  const given = parts.flatMap((group, axis) =>
    group.map((size, i) =>
      source.sizes[axis] === "?" && (!i || w.below(2)) ? w.index(size) : `${size}`,
    ),
  );
  let next = 0;
  const groups = JSON.stringify(parts.map((group) => group.map(() => next++)));
  const types = `${source.type} into ${typeOf(given.map(stated))}`;
  const text = `tensor.expand_shape ${source.name} ${groups} output_shape [${given}] : ${types}`;
  if (next > parts.length && next < 5) w.tensorOp(parts.flat(), given.map(stated), text);
}

function reshape(w, source) {
  const shape = w.below(2) ? factors(w, product(source.shape)) : source.shape.toReversed();
  const [sizes, listType] = [w.hideSome(shape), typeOf([shape.length])];
  const elements = shape.map((size) => w.index(size));
  const list = names(w.open([listType], `tensor.from_elements ${elements} : ${listType}`));
  const types = `(${source.type}, ${listType}) -> ${typeOf(sizes)}`;
  w.tensorOp(shape, sizes, `tensor.reshape ${source.name}(${list}) : ${types}`);
}

function pad(w, source) {
  const amounts = range(2).map(() => source.shape.map(() => w.oneOf([0, 0, 1, 2])));
  const [low, high] = amounts.map((side) => side.map((amount) => w.mixed(amount)));
  const shape = source.shape.map((size, axis) => size + amounts[0][axis] + amounts[1][axis]);
  const sizes = shape.map((size, axis) =>
    /[%?]/.test(low[axis] + high[axis] + source.sizes[axis]) ? w.hideSome([size])[0] : `${size}`,
  );
  const header = `tensor.pad ${source.name} low[${low}] high[${high}]`;
  if (shape.length) w.yieldElements(shape, sizes, header, `${source.type} to `);
}

function concat(w, first) {
  if (!first.shape.length) return;
  const axis = w.below(first.shape.length);
  const parts = [first, ...w.some(2, () => w.tensor(first.shape.with(axis, w.below(3))))];
  const length = parts.reduce((sum, part) => sum + part.shape[axis], 0);
  const shape = first.shape.with(axis, length);
  const sizes = w.hideSome(shape);
  const types = `(${parts.map(({ type }) => type)}) -> ${typeOf(sizes)}`;
  w.tensorOp(shape, sizes, `tensor.concat dim(${axis}) ${names(parts)} : ${types}`);
}

/** Over the axes of `source`: the output may have them reversed, or lack the last. */
function generic(w, source) {
  const all = range(source.shape.length);
  const kept = w.oneOf([all, all.toReversed(), all.slice(0, -1)]);
  const output = w.tensor(kept.map((axis) => source.shape[axis]));
  const inputs = [source, w.tensor(source.shape)];
  const dims = (axes) => axes.map((axis) => `d${axis}`);
  const maps = [all, all, kept].map((axes) => `affine_map<(${dims(all)}) -> (${dims(axes)})>`);
  const kinds = all.map((axis) => (kept.includes(axis) ? '"parallel"' : '"reduction"'));
  const header = `linalg.generic {indexing_maps = [${maps}], iterator_types = [${kinds}]}
    ins(${names(inputs)} : ${inputs.map(({ type }) => type)}) outs(${output.name} : ${output.type})`;
  const elements = range(3).map(() => w.fresh("index"));
  const write = () => {
    w.lines.push(`^body(${elements.map(({ name }) => `${name}: index`)}):`);
    if (all.length && w.below(2)) w.op("index", `linalg.index ${w.oneOf(all)} : index`);
    const operands = [w.oneOf(elements).name, ...w.some(2, () => w.oneOf(w.scope.slice(-4)))];
    const scalars = operands.map((value) => (value.type === "index" ? value.name : operands[0]));
    w.lines.push(`linalg.yield ${w.combine(...scalars)} : index`);
  };
  w.withBody(output, header, elements, write, `-> ${output.type}`);
}

function loopOver(w, init) {
  const trips = init.shape.length && w.below(4) < 3 ? w.oneOf(init.shape) : w.below(3);
  return [
    { ...w.fresh("index"), below: trips },
    { ...init, ...w.fresh(init.type), slice: null },
  ];
}

function forLoop(w, init, depth) {
  const [counter, carried] = loopOver(w, init);
  const [from, to, step] = [w.oneOf([0, 0, 1]), counter.below, w.oneOf([1, 1, 2])].map((number) =>
    w.index(number),
  );
  const header = `scf.for ${counter.name} = ${from} to ${to} step ${step}
    iter_args(${carried.name} = ${init.name}) -> (${init.type})`;
  const write = () => {
    statements(w, 2, depth + 1);
    const updates = [insert, insertSlice, () => w.alike(init), ...(depth < 2 ? [forLoop] : [])];
    w.lines.push(`scf.yield ${w.oneOf(updates)(w, carried, depth + 1).name} : ${init.type}`);
  };
  return w.withBody(init, header, [counter, carried], write, "{parallel = true}");
}

/** Each iteration writes its own row, and reads only what is outside. */
function forall(w, init, depth) {
  if (!init.shape.length || !product(init.shape)) return;
  const [rows, ...shape] = init.shape;
  const [counter, shared] = [{ ...w.fresh("index"), below: rows }, w.fresh(init.type)];
  const header = `scf.forall (${counter.name}) in (${w.mixed(rows)})
    shared_outs(${shared.name} = ${init.name}) -> (${init.type})`;
  w.withBody(init, header, [counter], () => {
    statements(w, 2, depth + 1);
    const given = shape.map((size) => w.mixed(size));
    const sizes = given.map(stated);
    const row = w.alike({ shape, sizes, type: typeOf(sizes) });
    const lists = `[${[counter.name, ...shape.map(() => 0)]}] [${[1, ...given]}] [${init.shape.map(() => 1)}]`;
    w.lines.push(`scf.forall.in_parallel { tensor.parallel_insert_slice ${row.name}
      into ${shared.name}${lists} : ${row.type} into ${init.type} }`);
  });
}

function conditional(w, like, depth) {
  const [test] = w.open(["i1"], `arith.cmpi ult, ${w.scalar()}, ${w.scalar()} : index`);
  const branch = () =>
    w.nested([], () => {
      statements(w, 2, depth + 1);
      w.lines.push(`scf.yield ${w.alike(like).name} : ${like.type}`);
    });
  w.withBody(like, `scf.if ${test.name} -> (${like.type})`, [], () => {
    branch();
    w.lines.push("} else {");
    branch();
  });
}

const LEAVES = [
  ...[cast, cast, extract, extract, insert, extractSlice, extractSlice, insertSlice],
  ...[collapse, expand, reshape, pad, concat, generic],
];
const NESTS = [forLoop, forLoop, forall, conditional];

function statements(w, most, depth) {
  w.some(most, () => {
    const source = w.tensor();
    const write = w.oneOf(depth < 2 && w.below(5) === 4 ? NESTS : LEAVES);
    if (product(source.shape) < 100) write(w, source, depth);
  });
}

export const tensorInputs = range(OPAQUE_NUMBERS);

/** The text of a module whose `@main` takes `tensorInputs`. */
export const randomTensorProgram = fromTapes((tape) => {
  const w = new TensorWriter(tape);
  w.scope = tensorInputs.map((number) => ({ name: `%n${number}`, type: "index" }));
  const parameters = w.scope.map(({ name }) => `${name}: index`);
  statements(w, 12, 0);
  const returned = w.scope.filter((_, i) => i === w.scope.length - 1 || w.below(4) === 3);
  const types = returned.map(({ type }) => type);
  return `func.func @main(${parameters}) -> (${types}) {
${w.lines.join("\n")}
return ${names(returned)} : ${types}
}
`;
});
