import { usePatterns } from "./patterns.js";

const { engine, rewrite, firstError, run } = usePatterns("apply-patterns");

const SOURCE = `
func.func @f(%x: i32, %t: tensor<2x?xf16>) {
  %c = arith.constant 6 : i32
  "t.probe"(%x, %c, %t, %c) {list = [7, "a"], tag} : (i32, i32, tensor<2x?xf16>, i32) -> ()
  return
}`;

/** What an attribute expression gives at the probe, or undefined if the pattern declines. */
async function evaluate(expression, constraint = "root") {
  const ir = await rewrite(
    `Pattern {
      let root = op<t.probe>(x: Value, c: Value, t: Value, _: Value);
      ${constraint};
      let result = ${expression};
      replace root with op<t.result> {r = result};
    }`,
    SOURCE,
  );
  return ir.match(/\{r = (.*)\} : \(\)/)?.[1];
}

const asAttr = (type) => `Constraint(of: Type) { return attr<"$of">; }(${type})`;

const VALUES = [
  ['Add(attr<"127 : i8">, 1)', "-128 : i8"],
  ["Sub(ConstantOf(c), 10)", "-4 : i32"],
  ['Mul(attr<"dense<3> : tensor<4xi8>">, -2)', "dense<-6> : tensor<4xi8>"],
  ["Div(-7, 2)", "-3 : i64"],
  ["Div(-9223372036854775808, -1)", "-9223372036854775808 : i64"],
  ["Div(1, 0)", undefined],
  ["Rem(-7, 2)", "-1 : i64"],
  ["Or(And(12, 6), Xor(1, 3))", "6 : i64"],
  ["Shl(1, 62)", "4611686018427387904 : i64"],
  ["Shl(1, 64)", undefined],
  ["Shr(-8, 1)", "-4 : i64"],
  ['Shr(attr<"255 : ui8">, 1)', "127 : ui8"],
  ["Max(Min(3, -5), -9)", "-5 : i64"],
  ["Log2(9)", "3 : i64"],
  ["Log2(0)", undefined],
  ['Add("one", 1)', undefined],
  ['Add(attr<"1 : i128">, 1)', undefined],
  ['Cast(-1, type<"i8">)', "-1 : i8"],
  ['Cast(3, type<"tensor<2xf32>">)', "dense<3.000000e+00> : tensor<2xf32>"],
  ['Cast(attr<"dense<[1.5, -2.5]> : tensor<2xf32>">, type<"i8">)', "dense<[1, -2]> : tensor<2xi8>"],
  ['Cast(attr<"0x7FC00000 : f32">, type<"i8">)', undefined],
  ["Cast(3, TypeOf(t))", undefined],
  // 2^60 + 2^36 + 1 is just past a tie, which a double would make exact.
  ['Bitcast(Cast(0x1000001000000001, type<"f32">), type<"i32">)', `${0x5d800001} : i32`],
  ['Bitcast(Cast(-0x1000001000000001, type<"f32">), type<"ui32">)', `${0xdd800001} : ui32`],
  ['Cast(attr<"1.0e19">, type<"ui64">)', "10000000000000000000 : ui64"],
  ['Cast(attr<"1.0e19">, type<"i64">)', undefined],
  ['Cast(attr<"-1 : si1">, type<"i8">)', "-1 : i8"],
  ['Cast(attr<"dense<1> : tensor<2xi8>">, type<"vector<2xi16>">)', "dense<1> : vector<2xi16>"],
  ['Bitcast(attr<"dense<1> : vector<2xi64>">, type<"complex<f32>">)', undefined],
  ['Bitcast(attr<"1.0 : f32">, type<"i32">)', "1065353216 : i32"],
  ['Bitcast(1, type<"f32">)', undefined],
  ['Element(GetAttr(root, "list"), 1)', '"a"'],
  ['Element(attr<"array<i32: 4, 5>">, 1)', "5 : i32"],
  ['Element(GetAttr(root, "list"), 2)', undefined],
  ["ConstantOf(x)", undefined],
  ["UseCount(c)", "2 : i64"],
  ["Count(Operands(root))", "4 : i64"],
  ["ConstantOf(At(Operands(root), 3))", "6 : i32"],
  ["ConstantOf(At(Operands(root), -1))", undefined],
  ['GetAttr(Parent(root), "sym_name")', '"f"'],
  ["Count(Arguments(Parent(root), 0))", "2 : i64"],
  ["Count(Operands(Terminator(Parent(root), 0)))", "0 : i64"],
  ["Width(TypeOf(t))", "16 : i64"],
  ["Rank(TypeOf(t))", "2 : i64"],
  ["Dimension(TypeOf(t), 0)", "2 : i64"],
  ["Dimension(TypeOf(t), 1)", undefined],
  [asAttr("ElementType(TypeOf(t))"), "f16"],
  [asAttr("WithElementType(TypeOf(t), TypesOf(x))"), "tensor<2x?xi32>"],
  [asAttr("WithElementType(TypeOf(t), TypeOf(t))"), undefined],
];

test.each(VALUES)("%s gives %s", async (expression, expected) => {
  expect(await evaluate(expression)).toBe(expected);
});

const CONSTRAINTS = [
  ["IsConstant(c)", "IsConstant(x)"],
  ["HasOneUse(x)", "HasOneUse(c)"],
  ["IsUnused(root)", "IsUnused(x)"],
  ["SameValue(c, At(Operands(root), 3))", "SameValue(x, c)"],
  ['HasAttr(root, "tag")', 'HasAttr(root, "other")'],
  ["SameType(TypeOf(x), TypeOf(c))", "SameType(TypeOf(x), TypeOf(t))"],
  ["IsInteger(TypeOf(x))", 'IsInteger(type<"index">)'],
  ['IsIndex(type<"index">)', "IsIndex(TypeOf(x))"],
  ["IsFloat(ElementType(TypeOf(t)))", "IsFloat(TypeOf(t))"],
  ["IsTensor(TypeOf(t))", "IsTensor(TypeOf(x))"],
  ['HasStaticShape(type<"tensor<2xi1>">)', "HasStaticShape(TypeOf(t))"],
  ["Equal(ConstantOf(c), 6)", 'Equal("6", 6)'],
  ["Less(-1, 0)", "Less(0, 0)"],
  ["LessOrEqual(0, 0)", "LessOrEqual(1, 0)"],
  ["IsPowerOfTwo(8)", "IsPowerOfTwo(ConstantOf(c))"],
];

test.each(CONSTRAINTS)("%s holds, and %s does not", async (yes, no) => {
  const holds = async (constraint) => (await evaluate("1", constraint)) !== undefined;
  expect(await Promise.all([yes, no, `not ${yes}`, `not ${no}`].map(holds))).toEqual([
    true,
    false,
    false,
    true,
  ]);
});

test("a built-in may be declared, as MLIR needs, or defined anew", async () => {
  const source = '%0 = "t.in"() : () -> i1\n"t.a"(%0, %0) : (i1, i1) -> ()';
  const pattern = "Pattern => erase op<t.a>(_: HasOneUse, _: Value);";
  expect(await rewrite(`Constraint HasOneUse(v: Value);${pattern}`, source)).toContain("t.a");
  expect(await rewrite(`Constraint HasOneUse(v: Value) {}${pattern}`, source)).not.toContain("t.a");
});

test("a definition does not see its own name when it is called", async () => {
  const patterns = `Constraint HasOneUse(v: Value) { HasOneUse(v); }
    Rewrite neg(v: Value) -> Op { let neg = op<t.neg>(v); return neg; }
    Pattern => replace op<t.a>(x: HasOneUse) with neg(x);`;
  const source = '%0 = "t.in"() : () -> i1 "t.a"(%0) : (i1) -> ()';
  expect(await rewrite(patterns, source)).toContain('"t.neg"(%0)');
});

test("an unregistered op's properties are changed where they are", async () => {
  const patterns = `Pattern {
    let root = op<t.a> {p = 2};
    rewrite root with { RemoveAttr(root, "p"); SetAttr(root, "q", 5); SetAttr(root, "r", 6); };
  }`;
  const ir = await rewrite(patterns, '"t.a"() <{p = 2, q = 1}> : () -> ()');
  expect(ir).toContain('"t.a"() <{q = 5 : i64}> {r = 6 : i64}');
});

test("a computed value can be matched against", async () => {
  const ir = await rewrite(
    "Pattern => erase op<t.a> {next = Add(n: Attr, 1), this = n};",
    '"t.a"() {this = 1, next = 2} : () -> ()\n"t.a"() {this = 1, next = 3} : () -> ()',
  );
  expect(ir.match(/next = \d/g)).toEqual(["next = 3"]);
});

test("holes take types and attributes apart, and put them together", async () => {
  const ir = await rewrite(
    `Pattern {
      let n: Attr; let t: Type; let label: Attr;
      let root = op<t.a> {a = attr<"#t.tag<$label>">} -> (type<"tensor<$n x $n x $t>">);
      let area = Mul(n, n);
      replace root with op<t.b> {a = attr<"[$label, \\"$n\\"]">} -> (type<"!t.flat<$area, $t>">);
    }`,
    `%0 = "t.a"() {a = #t.tag<"x">} : () -> tensor<3x3xcomplex<f32>>
     %1 = "t.a"() {a = #t.tag<"x">} : () -> tensor<3x4xf32>`,
  );
  expect(ir).toContain('"t.b"() {a = ["x", "$n"]} : () -> !t.flat<9, complex<f32>>');
  expect(ir).toContain("tensor<3x4xf32>");
});

test.each([
  ['["a b", $n]', '["a b", 1]', "1 : i64"],
  ['["a b", $n]', '["ab", 1]', undefined],
  ['["ab", $n]', '["a b", 1]', undefined],
  ['[\t"é\\n" ,$n]', '["é\\n", 1]', "1 : i64"],
  ['[$n, "open', '[1, "open"]', undefined],
  ["$n : f32", "-1.5 : f32", "-1.500000e+00 : f64"],
  ["$n : f32", "1.5 : f16", undefined],
  ["$n : i8", "3 : i8", "3 : i64"],
  ["[$n]", "[3 : i8]", "3 : i8"],
  ["[$n]", "[0x7FC00000 : f32]", "0x7FC00000 : f32"],
  ["#t.x<$n>", "#t.x<0x10>", "16 : i64"],
  ["tensor<$n x f32>", "tensor<0xf32>", "0 : i64"],
])("the literal %j, against %j, binds %s", async (literal, attribute, expected) => {
  const ir = await rewrite(
    `Pattern {
      let n: Attr;
      replace op<t.a> {a = attr<${JSON.stringify(literal)}>} with op<t.b> {n = n};
    }`,
    `"t.a"() {a = ${attribute}} : () -> ()`,
  );
  expect(ir.match(/\{n = (.*)\}/)?.[1]).toBe(expected);
});

test.each([
  ["18446744073709551615 : ui64", "$n : i128", "18446744073709551615 : i128"],
  ["-3 : i8", "$n : i128", "-3 : i128"],
  ["1.5", "dense<$n> : tensor<2xf16>", "dense<1.500000e+00> : tensor<2xf16>"],
  ["1.5 : f32", "[$n]", "[1.500000e+00 : f32]"],
])("%s fills the hole in %s", async (value, literal, expected) => {
  const fill = `Constraint(n: Attr) { return attr<"${literal}">; }(attr<"${value}">)`;
  expect(await evaluate(fill)).toBe(expected);
});

test("attributes are copied, set and removed", async () => {
  const ir = await rewrite(
    `Pattern {
      let old = op<t.a>;
      rewrite old with {
        let all = op<t.all> {x = 0};
        CopyAttrs(old, all);
        RemoveAttr(all, "z");
        let one = op<t.one>;
        CopyAttr(old, one, "y");
        CopyAttr(old, one, "absent");
        SetAttr(one, "w", 4);
        erase old;
      };
    }`,
    '"t.a"() {x = 1, y = 2, z = 3} : () -> ()',
  );
  expect(ir).toContain('"t.all"() {x = 0 : i64, y = 2 : i64}');
  expect(ir).toContain('"t.one"() {w = 4 : i64, y = 2 : i64}');
});

const APPLY = `
func.func @main(%c: i1, %x: i32) -> i32 {
  %y = "t.apply"(%c, %x) ({
  ^body(%v: i32):
    %w = arith.muli %v, %v : i32
    "t.yield"(%w) : (i32) -> ()
  }) : (i1, i32) -> i32
  return %y : i32
}`;

test("blocks are built, and a region is inlined into one", async () => {
  const patterns = `Pattern {
    let root = op<t.apply>(c: Value, x: Value);
    rewrite root with {
      let branch = op<scf.if>(c);
      AddBlock(branch, 1, ());
      op<scf.yield>(x);
      AddBlock(branch, 0, ());
      op<scf.yield>(InlineRegion(root, 0, x));
      InsertAfter(branch);
      op<t.after>;
      InsertBefore(branch);
      op<t.before>;
      replace root with branch;
    };
  }
  Pattern => erase op<> {marker};`;
  expect(await rewrite(patterns, APPLY)).toMatch(/t\.before.*scf\.if.*else.*t\.after/s);
  const runnable = patterns.replace(/op<t\.(after|before)>/g, "$& {marker}");
  expect(await run(runnable, APPLY, [1, 7])).toEqual([49]);
  expect(await run(runnable, APPLY, [0, 7])).toEqual([7]);
});

test("an unregistered op is born with the regions that are moved into it", async () => {
  const ir = await rewrite(
    `Pattern {
      let root = op<t.apply>;
      rewrite root with {
        let new = op<t.second>;
        MoveRegion(root, 0, new, 1);
        replace root with new;
      };
    }`,
    APPLY,
  );
  expect(ir).toMatch(/"t.second"\(\) \(\{\s+\}, \{\s+\^bb0/);
});

test.each([
  ["MoveRegion(root, 1, root, 0)", "the number of a region"],
  ["SetOperand(root, 2, x)", "the number of an operand"],
  ["SetAttr(root, 1, 1)", "with a string"],
  ["InlineRegion(root, 0, ())", "gives 0 values for the 1 arguments"],
  ["MoveRegions(Parent(root), root)", "into an op inside it"],
  ['RemoveAttr(Parent(root), "function_type")', "requires attribute 'function_type'"],
])("%s is an error at its line", async (call, message) => {
  const patterns = `Pattern { let root = op<t.apply>(_: Value, x: Value); rewrite root with {\n${call};};}`;
  expect(await firstError(patterns, APPLY)).toMatchObject({
    message: expect.stringContaining(message),
    source: "patterns",
    line: 2,
  });
});

test("the reference lists each built-in with a signature that declares it", async () => {
  const { builtins } = await engine.reference();
  expect(builtins).toContainEqual({
    name: "Add",
    signature: "(a: Attr, b: Attr) -> Attr",
    doc: expect.stringContaining("a + b"),
  });
  const declarations = builtins.map(({ name, signature }) => `Rewrite ${name}${signature};`);
  expect(await rewrite(declarations.join("\n"), "", "")).toContain("module");
});
