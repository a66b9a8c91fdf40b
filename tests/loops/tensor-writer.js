// Writes ops on tensors of indices. It knows every shape, and hides sizes from the compiler at random.
import { names, TapeWriter } from "../support/tape-writer.js";

/** `@main` gets the numbers below this as its arguments `%n0`, `%n1` and so on. */
export const OPAQUE_NUMBERS = 7;

export const product = (sizes) => sizes.reduce((a, b) => a * b, 1);
export const typeOf = (sizes) => `tensor<${[...sizes, "index"].join("x")}>`;
/** What a type says of a size that an op was given as a literal or as a value. */
export const stated = (size) => (size.startsWith("%") ? "?" : size);

export class TensorWriter extends TapeWriter {
  /** `sizes` are those of the type, and `shape` the true ones. */
  tensorOp(shape, sizes, text) {
    return Object.assign(this.op(typeOf(sizes), text), { shape, sizes });
  }

  /** The name of a value that is `number`: a constant, an argument or a tensor's size. */
  index(number) {
    const choice = this.below(3);
    const sized = this.scope.findLast(({ shape }) => shape?.includes(number));
    if (choice === 1 && number >= 0 && number < OPAQUE_NUMBERS) return `%n${number}`;
    if (choice !== 2 || !sized) return this.op("index", `arith.constant ${number} : index`).name;
    const axis = this.index(sized.shape.indexOf(number));
    return this.op("index", `tensor.dim ${sized.name}, ${axis} : ${sized.type}`).name;
  }

  mixed(number) {
    return this.below(3) === 2 ? this.index(number) : `${number}`;
  }

  recent(values) {
    return values.at(-1 - this.below(this.below(3) ? Math.min(2, values.length) : values.length));
  }

  scalar() {
    return this.recent(this.scope.filter(({ type }) => type === "index")).name;
  }

  combine(...operands) {
    return operands.reduce((lhs, rhs) => {
      const name = this.oneOf(["addi", "subi", "muli"]);
      return this.op("index", `arith.${name} ${lhs}, ${rhs} : index`).name;
    });
  }

  hideSome(shape) {
    return shape.map((size) => (this.below(3) === 2 ? "?" : `${size}`));
  }

  newShape() {
    return this.some(3, () => this.oneOf([2, 3, 1, 4, 2, 3, 1, 6, 2, 0]));
  }

  /** A tensor in scope or a new one, of this shape if one is given. */
  tensor(shape) {
    const known = this.scope.filter(
      (value) => value.shape && `${value.shape}` === `${shape ?? value.shape}`,
    );
    if (known.length && this.below(6) < 5) return this.recent(known);
    return this.newTensor(shape ?? this.newShape());
  }

  cast(value, sizes) {
    const text = `tensor.cast ${value.name} : ${value.type} to ${typeOf(sizes)}`;
    return this.tensorOp(value.shape, sizes, text);
  }

  /** A tensor of the same shape and type. */
  alike({ shape, sizes, type }) {
    const other = this.tensor(shape);
    return other.type === type ? other : this.cast(other, sizes);
  }

  /** Ends an op that has a region. `write` fills that, and `after` follows the brace. */
  withBody(like, header, blockArguments, write, after = "") {
    const [result] = this.open([like.type], `${header} {`);
    this.nested(blockArguments, write);
    this.lines.push(`} ${after}`);
    this.scope.push({ ...like, ...result });
    return this.scope.at(-1);
  }

  /** The region of a tensor.generate or tensor.pad. */
  yieldElements(shape, sizes, header, source = "") {
    const indices = shape.map(() => this.fresh("index"));
    const outside = this.scalar();
    const write = () => {
      this.lines.push(`^body(${indices.map(({ name }) => `${name}: index`)}):`);
      const used = this.below(2) ? indices.map(({ name }) => name) : [];
      this.lines.push(`tensor.yield ${this.combine(outside, ...used)} : index`);
    };
    const type = typeOf(sizes);
    return this.withBody({ shape, sizes, type }, header, indices, write, `: ${source}${type}`);
  }

  newTensor(shape) {
    const kind = this.below(5);
    const sizes = kind < 2 ? shape.map(String) : this.hideSome(shape);
    const type = typeOf(sizes);
    const dynamic = shape.filter((_, axis) => sizes[axis] === "?").map((size) => this.index(size));
    const made = (text) => this.tensorOp(shape, sizes, text);
    const nest = ([size, ...rest]) =>
      size ? `[${Array.from({ length: size }, () => nest(rest))}]` : this.below(100);
    if (kind === 0)
      return made(`arith.constant dense<${product(shape) ? nest(shape) : ""}> : ${type}`);
    if (kind === 1) {
      const elements = Array.from({ length: product(shape) }, () => this.scalar());
      return made(`tensor.from_elements ${elements} : ${type}`);
    }
    if (kind === 2) return this.yieldElements(shape, sizes, `tensor.generate ${dynamic}`);
    if (kind === 3)
      return made(`tensor.splat ${this.scalar()}${dynamic.length ? `[${dynamic}]` : ""} : ${type}`);
    const empty = names(this.open([type], `tensor.empty(${dynamic}) : ${type}`));
    return made(`linalg.fill ins(${this.scalar()} : index) outs(${empty} : ${type}) -> ${type}`);
  }
}
