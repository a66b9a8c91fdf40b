// Builds small FHE programs, and reads what the noise analysis says of them.

export const upTo = (count) => Array.from({ length: count }, (_, i) => i);
export const eint = (width) => `!FHE.eint<${width}>`;
export const tensor = (shape, element) => `tensor<${[...shape, element].join("x")}>`;

/** One function, op by op. A value is `{ name, type }`. */
export class Body {
  lines = [];
  #count = 0;

  value(type) {
    return { name: `%v${this.#count++}`, type };
  }

  /** An op in its custom form. */
  text(type, text) {
    const result = this.value(type);
    this.lines.push(`${result.name} = ${text}`);
    return result;
  }

  op(name, operands, type = operands[0].type, attributes = "") {
    const [names, types] = ["name", "type"].map((key) => operands.map((v) => v[key]).join(", "));
    return this.text(type, `"${name}"(${names}) ${attributes} : (${types}) -> ${type}`);
  }

  constant(value, type) {
    const literal = Array.isArray(value) ? `dense<${JSON.stringify(value)}>` : value;
    return this.text(type, `arith.constant ${literal} : ${type}`);
  }

  #indices(indices) {
    return indices.map((i) => (i.name ? i : this.constant(i, "index")).name).join(", ");
  }

  extract(from, ...indices) {
    const element = from.type.match(/^tensor<(?:\d+x)*(.*)>$/)[1];
    const at = this.#indices(indices);
    return this.text(element, `tensor.extract ${from.name}[${at}] : ${from.type}`);
  }

  insert(value, into, ...indices) {
    const at = this.#indices(indices);
    return this.text(
      into.type,
      `tensor.insert ${value.name} into ${into.name}[${at}] : ${into.type}`,
    );
  }

  pack(values) {
    const type = tensor([values.length], values[0].type);
    return this.text(type, `tensor.from_elements ${values.map((v) => v.name)} : ${type}`);
  }

  add(a, b) {
    return this.op(a.type.startsWith("tensor") ? "FHELinalg.add_eint" : "FHE.add_eint", [a, b]);
  }

  times(a, factor) {
    return this.op("FHE.mul_eint_int", [a, factor.name ? factor : this.constant(factor, "i64")]);
  }

  lookup(input, entry = (x) => x, type = input.type) {
    const size = 2 ** Number(input.type.match(/int<(\d+)>/)[1]);
    const table = this.constant(upTo(size).map(entry), tensor([size], "i64"));
    const dialect = input.type.startsWith("tensor") ? "FHELinalg" : "FHE";
    return this.op(`${dialect}.apply_lookup_table`, [input, table], type);
  }

  /** `step(index, ...carried)` builds the body and returns the values to yield. */
  loop(trips, inits, step) {
    const [from, to, by] = [0, trips, 1].map((n) => (n.name ? n : this.constant(n, "index")).name);
    const index = this.value("index");
    const [carried, results] = [0, 1].map(() => inits.map(({ type }) => this.value(type)));
    const types = inits.map(({ type }) => type).join(", ");
    const bindings = carried.map(({ name }, i) => `${name} = ${inits[i].name}`);
    this.lines.push(
      `${results.map((v) => v.name)} = scf.for ${index.name} = ${from} to ${to} step ${by}`,
      `iter_args(${bindings}) -> (${types}) {`,
    );
    const yielded = step(index, ...carried);
    this.lines.push(`scf.yield ${yielded.map((v) => v.name)} : ${types}`, "}");
    return results;
  }

  choose(condition, ...branches) {
    const header = this.lines.push("") - 1;
    const [{ type }] = branches.map((branch, i) => {
      const value = branch();
      this.lines.push(`scf.yield ${value.name} : ${value.type}`, i ? "}" : "} else {");
      return value;
    });
    const result = this.value(type);
    this.lines[header] = `${result.name} = scf.if ${condition.name} -> (${type}) {`;
    return result;
  }

  call(callee, operands, type = operands[0].type) {
    return this.op("func.call", operands, type, `{callee = @${callee}}`);
  }
}

/** `build(body, ...arguments)` returns the result or results. */
export function func(types, build, header = "@main") {
  const body = new Body();
  const parameters = types.map((type) => body.value(type));
  const results = [build(body, ...parameters)].flat();
  const resultTypes = results.map(({ type }) => type).join(", ");
  return [
    `func.func ${header}(${parameters.map((v) => `${v.name}: ${v.type}`)}) -> (${resultTypes}) {`,
    ...body.lines,
    `return ${results.map((v) => v.name)} : ${resultTypes}`,
    "}\n",
  ].join("\n");
}

const ANALYSIS = [
  "fhe-tensor-ops-to-linalg",
  "linalg-generic-op-with-tensors-to-loops",
  "fhe-to-tfhe-scalar",
  "tfhe-report-noise",
].join();

/** What reaches each lookup and result: callees first, else in program order. */
export async function demandsOf(engine, source, pipeline = ANALYSIS) {
  const { diagnostics } = await engine.compile(source, { pipeline });
  return diagnostics
    .filter(({ code }) => code === "noise")
    .map(({ message }) => {
      const numbers = message.match(/of (\S+) fresh and (\S+) bootstrapped.*, (\S+) times/);
      const [fresh, bootstrapped, count] = numbers.slice(1).map(Number);
      return { fresh, bootstrapped, count };
    });
}
