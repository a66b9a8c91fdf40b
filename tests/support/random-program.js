// Random, well-typed arith, scf, cf, func and tensor programs that always end without an error.
import fc from "fast-check";
import { fromTapes, names, TapeWriter } from "./tape-writer.js";

const INTEGERS = ["i1", "i8", "i32", "i64", "index"];
const FLOATS = ["f32", "f64"];
const TENSOR = "tensor<4xi32>";
const TYPES = [...INTEGERS, "i32", "i32", "i1", ...FLOATS, TENSOR];
const PARAMETERS = ["i1", "i8", "i32", "i32", "i64", "index", "f32", "f64", TENSOR];
const words = (text) => text.split(" ");
const INTEGER_OPS = words(
  "addi addi subi subi muli andi ori xori shli shrsi shrui maxsi maxui minsi minui",
);
const DIVISIONS = words("divsi divui ceildivsi ceildivui floordivsi remsi remui");
const FLOAT_OPS = words("addf subf mulf divf remf maximumf minimumf maxnumf minnumf");
const CMPI = words("eq ne eq ne slt sle sgt sge ult ule ugt uge");
const CMPF = words("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true");
const NUMBERS = [0, 1, -1, 0, 1, -1, 2, 3, 7, 24, 127, -128];
const REALS = words("0.0 -0.0 1.0 -1.0 2.5 -4.25 0.1 127.0 300.0 1.0e10");

const widthOf = (type) => (type === "index" ? 64 : Number(type.slice(1)));
const types = (values) => values.map((value) => value.type).join(", ");
const typed = (values) => (values.length ? `${names(values)} : ${types(values)}` : "");
const declared = (values) => values.map(({ name, type }) => `${name}: ${type}`).join(", ");
const jump = (block, values) => (values.length ? `${block}(${typed(values)})` : block);

class Writer extends TapeWriter {
  functions = [];

  number(type, number) {
    return this.op(type, `arith.constant ${type === "i1" ? number & 1 : number} : ${type}`);
  }

  constant(type) {
    if (type !== TENSOR)
      return this.number(type, this.oneOf(FLOATS.includes(type) ? REALS : NUMBERS));
    const element = () => this.oneOf(NUMBERS);
    const elements = this.below(2) ? `[${Array.from({ length: 4 }, element)}]` : element();
    return this.number(type, `dense<${elements}>`);
  }

  /** Often a recent value, so that ops chain as patterns need. */
  value(type) {
    const known = this.scope.filter((value) => value.type === type);
    const choice = this.below(4);
    if (!known.length || choice === 3) return this.constant(type);
    return known.at(-1 - this.below(choice === 0 ? Math.min(2, known.length) : known.length));
  }

  values(valueTypes) {
    return valueTypes.map((type) => this.value(type));
  }

  binary(name, lhs, rhs) {
    return this.op(lhs.type, `arith.${name} ${lhs.name}, ${rhs.name} : ${lhs.type}`);
  }

  cast(name, value, type) {
    return this.op(type, `arith.${name} ${value.name} : ${value.type} to ${type}`);
  }

  /** An index from 0 to 3. */
  smallIndex() {
    if (this.below(2)) return this.number("index", this.below(4));
    return this.binary("andi", this.value("index"), this.number("index", 3));
  }

  statements(most, depth) {
    this.some(most, () =>
      this.oneOf(depth < 3 && this.below(4) === 3 ? NESTS : LEAVES)(this, depth),
    );
  }

  region(values, depth, terminator, resultTypes) {
    this.nested(values, () => {
      this.statements(5, depth + 1);
      this.lines.push(`${terminator} ${typed(this.values(resultTypes))}`);
    });
  }
}

function convert(w) {
  const scalars = [...INTEGERS, ...FLOATS];
  const [from, to] = [w.oneOf(scalars), w.oneOf(scalars)];
  const [fromFloat, toFloat] = [FLOATS.includes(from), FLOATS.includes(to)];
  const sign = w.oneOf(["si", "ui"]);
  const cast = (name) => w.cast(name, w.value(from), to);
  const wider = widthOf(to) > widthOf(from);
  if (from === to) w.constant(to);
  else if (from === "index" || to === "index") {
    if (!fromFloat && !toFloat) cast(sign === "si" ? "index_cast" : "index_castui");
  } else if (fromFloat) cast(toFloat ? (wider ? "extf" : "truncf") : `fpto${sign}`);
  else if (!toFloat) cast(wider ? `ext${sign}` : "trunci");
  else cast(widthOf(from) === widthOf(to) && w.below(2) ? "bitcast" : `${sign}tofp`);
}

function integerOp(w) {
  const type = w.oneOf([...INTEGERS, "i32", "i32", TENSOR]);
  w.binary(w.oneOf(INTEGER_OPS), w.value(type), w.value(type));
}

function divide(w) {
  const type = w.oneOf(INTEGERS.slice(1));
  w.binary(w.oneOf(DIVISIONS), w.value(type), w.number(type, w.oneOf([1, 2, 7, -3])));
}

function extendedOp(w) {
  const type = w.oneOf(["i8", "i32", "i64"]);
  const name = w.oneOf(["addui", "mulsi", "mului"]);
  const text = `arith.${name}_extended ${names(w.values([type, type]))} : ${type}`;
  const results =
    name === "addui" ? w.open([type, "i1"], `${text}, i1`) : w.open([type, type], text);
  w.scope.push(...results);
}

function floatOp(w) {
  const type = w.oneOf(FLOATS);
  if (w.below(4) === 3) w.op(type, `arith.negf ${w.value(type).name} : ${type}`);
  else w.binary(w.oneOf(FLOAT_OPS), w.value(type), w.value(type));
}

function compare(w) {
  const type = w.oneOf([...INTEGERS, ...FLOATS]);
  const name = FLOATS.includes(type) ? `cmpf ${w.oneOf(CMPF)}` : `cmpi ${w.oneOf(CMPI)}`;
  w.op("i1", `arith.${name}, ${names(w.values([type, type]))} : ${type}`);
}

function select(w) {
  const type = w.oneOf(TYPES);
  w.op(type, `arith.select ${names(w.values(["i1", type, type]))} : ${type}`);
}

function tensorOp(w) {
  const element = () => `${w.value(TENSOR).name}[${w.smallIndex().name}] : ${TENSOR}`;
  const scalars = (count) => names(w.values(Array(count).fill("i32")));
  w.oneOf([
    () => w.op("i32", `tensor.extract ${element()}`),
    () => w.op(TENSOR, `tensor.insert ${scalars(1)} into ${element()}`),
    () => w.op(TENSOR, `tensor.from_elements ${scalars(4)} : ${TENSOR}`),
    () => w.op(TENSOR, `tensor.splat ${scalars(1)} : ${TENSOR}`),
  ])();
}

function call(w) {
  if (!w.functions.length) return;
  const { name, inputs, results } = w.oneOf(w.functions);
  const text = `func.call ${name}(${names(w.values(inputs))}) : (${inputs}) -> (${results})`;
  w.scope.push(...w.open(results, text));
}

const someTypes = (w) => [w.oneOf(TYPES), ...w.some(2, () => w.oneOf(TYPES))];
const assignments = (targets, sources) =>
  targets.map((target, i) => `${target.name} = ${sources[i].name}`).join(", ");

function close(w, results) {
  w.lines.push("}");
  w.scope.push(...results);
}

function conditional(w, depth) {
  const yields = someTypes(w);
  const results = w.open(yields, `scf.if ${w.value("i1").name} -> (${yields}) {`);
  w.region([], depth, "scf.yield", yields);
  w.lines.push("} else {");
  w.region([], depth, "scf.yield", yields);
  close(w, results);
}

function forLoop(w, depth) {
  const yields = someTypes(w);
  const [index, ...carried] = ["index", ...yields].map((type) => w.fresh(type));
  const [lower, upper] = [w.number("index", w.below(2)), w.smallIndex()];
  const step = w.number("index", 1 + w.below(2));
  const header = `scf.for ${index.name} = ${lower.name} to ${upper.name} step ${step.name}`;
  const inits = assignments(carried, w.values(yields));
  const results = w.open(yields, `${header} iter_args(${inits}) -> (${yields}) {`);
  w.nested([], () => {
    // Safe only because the loop does not run when `upper` is 0.
    if (w.below(3) === 2) w.binary("divui", w.value("index"), upper);
    w.region([index, ...carried], depth, "scf.yield", yields);
  });
  close(w, results);
}

function whileLoop(w, depth) {
  const state = ["index", w.oneOf(TYPES)];
  const [before, after] = [0, 1].map(() => state.map((type) => w.fresh(type)));
  const [limit, one] = [w.smallIndex(), w.number("index", 1)];
  const inits = assignments(before, [w.number("index", 0), w.value(state[1])]);
  const results = w.open(state, `scf.while (${inits}) : (${state}) -> (${state}) {`);
  w.nested(before, () => {
    const more = w.op("i1", `arith.cmpi ult, ${names([before[0], limit])} : index`);
    w.lines.push(`scf.condition(${more.name}) ${typed([before[0], w.value(state[1])])}`);
  });
  w.lines.push("} do {", `^body(${declared(after)}):`);
  w.nested(after, () => {
    w.statements(4, depth + 1);
    w.lines.push(`scf.yield ${typed([w.binary("addi", after[0], one), w.value(state[1])])}`);
  });
  close(w, results);
}

function indexSwitch(w, depth) {
  const yields = someTypes(w);
  const results = w.open(yields, `scf.index_switch ${w.smallIndex().name} -> ${yields}`);
  for (const label of ["case 0", "case 2", "default"]) {
    w.lines.push(`${label} {`);
    w.region([], depth, "scf.yield", yields);
    w.lines.push("}");
  }
  w.scope.push(...results);
}

const LEAVES = [
  ...[integerOp, integerOp, integerOp, integerOp, convert, convert, compare, compare],
  ...[select, floatOp, divide, extendedOp, tensorOp, call],
];
const NESTS = [conditional, conditional, forLoop, forLoop, whileLoop, indexSwitch];

/** A few blocks that branch only forward, and then the block in which the function goes on. */
function branches(w) {
  const makeBlock = () => ({
    label: `^b${w.count++}`,
    values: w.some(2, () => w.fresh(w.oneOf(TYPES))),
  });
  const blocks = [...w.some(3, makeBlock), makeBlock()];
  const branchPast = (position) => {
    const target = () => {
      const { label, values } = w.oneOf(blocks.slice(position));
      return jump(label, w.values(values.map((value) => value.type)));
    };
    const cases = () => w.some(3, (_, i) => `, ${i - 1}: ${target()}`).join("");
    const text = w.oneOf([
      () => `cf.br ${target()}`,
      () => `cf.cond_br ${w.value("i1").name}, ${target()}, ${target()}`,
      () => `cf.switch ${w.value("i8").name} : i8, [default: ${target()}${cases()}]`,
    ])();
    w.lines.push(text);
  };
  branchPast(0);
  blocks.forEach(({ label, values }, i) => {
    w.lines.push(values.length ? `${label}(${declared(values)}):` : `${label}:`);
    if (i === blocks.length - 1) w.scope.push(...values);
    else
      w.nested(values, () => {
        w.statements(2, 2);
        branchPast(i + 1);
      });
  });
}

/** Returns a good part of its values, so that what it computes is not simply dead. */
function writeFunction(w, name, inputs, size) {
  w.scope = inputs.map((type) => w.fresh(type));
  const header = `func.func ${name === "@main" ? "" : "private "}${name}(${declared(w.scope)})`;
  const start = w.lines.length;
  w.statements(size, 0);
  w.some(2, () => {
    branches(w);
    w.statements(size, 0);
  });
  const returned = w.scope.filter((_, i) => i === w.scope.length - 1 || w.below(3) === 0);
  const results = returned.map((value) => value.type);
  w.lines.splice(start, 0, `${header} -> (${results}) {`);
  w.lines.push(`return ${typed(returned)}`, "}");
  w.functions.push({ name, inputs, results });
}

function writeProgram(tape) {
  const w = new Writer(tape);
  w.some(2, (_, i) => writeFunction(w, `@f${i}`, someTypes(w), 4));
  writeFunction(w, "@main", PARAMETERS, 24);
  return `${w.lines.join("\n")}\n`;
}

/** The text of a module whose `@main` takes `randomInputs`. */
export const randomProgram = fromTapes(writeProgram);

const integer = (bits) =>
  fc.oneof(fc.bigInt(-2n, 3n), fc.bigInt(-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n));
const real = fc.integer({ min: -1000, max: 1000 }).map((eighths) => eighths / 8);

export const randomInputs = fc.tuple(
  fc.nat(1),
  ...[8n, 32n, 32n, 64n, 64n].map(integer),
  real,
  real,
  fc.array(integer(32n), { minLength: 4, maxLength: 4 }),
);
