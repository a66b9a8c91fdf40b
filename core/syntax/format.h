// The declarative custom form in a row's `format`: MLIR's `assemblyFormat`, with the same spacing.
//
//   `to` `,` `->`     a keyword or punctuation; ` ` forces a space and `` suppresses one
//   $name             an operand group, property, region or successor of the row's signature
//   operands          all operands, for an op with one operand group
//   type(X)           the types of X: an operand or result group, `operands` or `results`
//   functional-type(X, Y)      `(types of X) -> types of Y`
//   attr-dict                  `{...}` with whatever the format does not spell; required, or else
//   attr-dict-with-keyword     `attributes {...}`
//   symbol($name)              a string property written as `@name`
//   mixed($operands, $static)  `[%a, 4]`, MLIR's DynamicIndexList: `$static` is a dense_i64_array
//                              with DYNAMIC_SIZE for each operand
//   (A $x^ B)?        an optional group, printed if its anchor `^` is present: a group of values or
//                     types that is not empty, a property that is set, or a region with a block.
//                     It is read if its first element is there: a literal, an operand group, a
//                     symbol, a region, or a property that is a string or a symbol reference. A
//                     `unit` property that anchors a group prints nothing itself.
//
// A property is spelled by its constraint's `parse` and `print` hooks if it has them. Otherwise
// `i32` and `i64` drop their type, `dense_i32_array` and `dense_i64_array` are `[1, 2]`, and the
// rest are spelled as attributes.
//
// Types that the format leaves out are inferred from the signature: fixed types such as `index`,
// variables, `element<T>` and `bools<T>`. A CONSTANT op's result has the type of its `value`.
// `operandSegmentSizes` is filled in and never printed. A region's entry block declares its own
// arguments and its terminators are printed; other forms need hooks.
//
//   "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)"
//   "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)"
//   "$dest (`(` $arguments^ `:` type($arguments) `)`)? attr-dict"
//   "$source `` mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) attr-dict ..."
//
// A format is compiled when its op is first read or printed. A faulty one is `fatal`.
#pragma once

#include "ir/op.h"

// A row with both a format and hooks can call these from the hooks, to add to what the format does.
bool parse_by_format(Parser *parser, OpState *state);
void print_by_format(Printer *printer, Op *op);
