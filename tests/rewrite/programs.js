/** Seeded random functions that exercise the greedy driver rather than any one op's folds. */

export function randomSource(seed) {
  let state = seed;
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const typesOf = (values) => values.map(() => "i32").join(", ");

/** Appends up to `most` ops to `lines`, and their results to `values`. */
function addOps(program, values, most, depth) {
  const { random, lines } = program;
  for (let left = random.below(most + 1); left > 0; left--) {
    const result = `%v${program.valueCount++}`;
    const [a, b] = [random.pick(values), random.pick(values)];
    const choice = random.below(depth > 0 ? 7 : 6);
    if (choice < 2) lines.push(`${result} = arith.constant ${2 + random.below(4)} : i32`);
    else if (choice < 4) lines.push(`${result} = arith.addi ${a}, ${b} : i32`);
    else if (choice < 6) lines.push(`${result} = "t.effect"(${a}) : (i32) -> i32`);
    else {
      lines.push(`${result} = "t.region"() ({`);
      const inner = [...values];
      addOps(program, inner, most, depth - 1);
      lines.push(`"t.yield"(${random.pick(inner)}) : (i32) -> ()`, "}) : () -> i32");
    }
    values.push(result);
  }
}

export function straightFunction(random, name) {
  const program = { random, lines: [], valueCount: 0 };
  const values = ["%x", "%y"];
  addOps(program, values, 12, 2);
  return [
    `func.func @${name}(%x: i32, %y: i32) -> i32 {`,
    ...program.lines,
    `return ${values.at(-1)} : i32`,
    "}",
  ].join("\n");
}

/** Has loops, unreachable blocks, dead arguments and blocks that are alike. */
export function branchingFunction(random, name) {
  const program = { random, lines: [], valueCount: 0 };
  const argumentCounts = Array.from({ length: 2 + random.below(5) }, () => random.below(3));
  const shared = ["%x", "%y"];
  const jump = (values) => {
    const target = random.below(argumentCounts.length);
    const passed = Array.from({ length: argumentCounts[target] }, () => random.pick(values));
    return passed.length ? `^b${target}(${passed} : ${typesOf(passed)})` : `^b${target}`;
  };
  addOps(program, shared, 3, 0);
  program.lines.push(`cf.cond_br %c, ${jump(shared)}, ${jump(shared)}`);
  argumentCounts.forEach((count, block) => {
    const own = Array.from({ length: count }, (_, i) => `%b${block}a${i}`);
    program.lines.push(`^b${block}(${own.map((value) => `${value}: i32`)}):`);
    const values = [...shared, ...own];
    addOps(program, values, 2, 0);
    const exits = [
      () => `return ${random.pick(values)} : i32`,
      () => `cf.br ${jump(values)}`,
      () => `cf.cond_br %c, ${jump(values)}, ${jump(values)}`,
    ];
    program.lines.push(random.pick(exits)());
  });
  return [`func.func @${name}(%c: i1, %x: i32, %y: i32) -> i32 {`, ...program.lines, "}"].join(
    "\n",
  );
}

export function randomModule(seed, count, makeFunction) {
  const random = randomSource(seed);
  return Array.from({ length: count }, (_, i) => makeFunction(random, `f${i}`)).join("\n");
}
