// Large modules of several shapes. Each shape takes the rough number of ops to make.
const NEST_DEPTH = 100;
const SEGMENT_OPS = 20;

/** Ops from the i32 `input` to `%out<id>`, with something for each pass to do. */
function segment(id, input) {
  const text = `
    %k# = arith.constant ${(id % 97) + 2} : i32
    %zero# = arith.constant 0 : i32
    %a# = arith.addi ${input}, %k# : i32
    %b# = arith.addi %a#, %k# : i32
    %c# = arith.muli %b#, %y : i32
    %twin# = arith.muli %b#, %y : i32
    %d# = arith.addi %c#, %zero# : i32
    %dead# = arith.subi %d#, %y : i32
    %square# = arith.muli %k#, %k# : i32
    %e# = arith.xori %twin#, %square# : i32
    %less# = arith.cmpi slt, %d#, %e# : i32
    %f# = scf.if %less# -> i32 {
      %g# = arith.subi %e#, %d# : i32
      scf.yield %g# : i32
    } else {
      scf.yield %d# : i32
    }
    %out# = scf.for %i# = %first to %n step %step iter_args(%sum# = %f#) -> i32 {
      %h# = arith.index_cast %i# : index to i32
      %j# = arith.muli %sum#, %h# : i32
      %m# = arith.addi %j#, %e# : i32
      scf.yield %m# : i32
    }`;
  return text.replaceAll("#", id);
}

const func = (id, body, result) => `func.func @f${id}(%x: i32, %y: i32, %n: index) -> i32 {
    %first = arith.constant 0 : index
    %step = arith.constant 1 : index${body}
    return ${result} : i32
}
`;
const repeat = (count, make) =>
  Array.from({ length: Math.max(1, Math.round(count)) }, (_, i) => make(i));

function nest(level) {
  const body = segment(level, level ? `%carried${level - 1}` : "%x");
  const inner = level + 1 < NEST_DEPTH ? nest(level + 1) : "";
  return `${body}
    %loop${level} = scf.for %l${level} = %first to %n step %step iter_args(%carried${level} = %out${level}) -> i32 {${inner}
      scf.yield ${inner ? `%loop${level + 1}` : "%y"} : i32
    }`;
}

export const SHAPES = {
  "many-functions": (ops) =>
    repeat(ops / (SEGMENT_OPS + 4), (i) => func(i, segment(i, "%x"), `%out${i}`)).join(""),
  "one-block": (ops) => {
    const segments = repeat(ops / SEGMENT_OPS, (i) => segment(i, i ? `%out${i - 1}` : "%x"));
    return func(0, segments.join(""), `%out${segments.length - 1}`);
  },
  "deep-nests": (ops) =>
    repeat(ops / (NEST_DEPTH * (SEGMENT_OPS + 2)), (i) => func(i, nest(0), "%loop0")).join(""),
};
