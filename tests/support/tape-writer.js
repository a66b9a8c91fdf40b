// What the generators of random programs share.
import fc from "fast-check";

export const names = (values) => values.map((value) => value.name).join(", ");

/** Programs that `write` makes from a tape of choices. A shorter tape is a smaller program. */
export const fromTapes = (write) =>
  fc.noBias(fc.array(fc.nat(2 ** 16), { maxLength: 1500, size: "max" })).map(write);

/** Takes its choices from `tape`. Past the end each is 0, which always means "stop". */
export class TapeWriter {
  lines = [];
  scope = [];
  count = 0;
  position = 0;

  constructor(tape) {
    this.tape = tape;
  }

  below(bound) {
    return (this.tape[this.position++] ?? 0) % bound;
  }

  oneOf(items) {
    return items[this.below(items.length)];
  }

  some(most, make) {
    return Array.from({ length: this.below(most + 1) }, make);
  }

  fresh(type) {
    return { name: `%v${this.count++}`, type };
  }

  /** Writes an op's first line. Its results are not yet in scope. */
  open(resultTypes, text) {
    const results = resultTypes.map((type) => this.fresh(type));
    this.lines.push(results.length ? `${names(results)} = ${text}` : text);
    return results;
  }

  op(type, text) {
    this.scope.push(...this.open([type], text));
    return this.scope.at(-1);
  }

  /** Runs `write` with `values` in scope, and forgets what it defined. */
  nested(values, write) {
    const outer = this.scope.length;
    this.scope.push(...values);
    write();
    this.scope.length = outer;
  }
}
