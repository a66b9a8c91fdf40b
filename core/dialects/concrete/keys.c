// Which attribute holds which number of an op's keys.
#include "dialects/concrete/concrete.h"

typedef struct {
  const char *name;
  size_t offset;
} KeyField;

#define FIELD(name, member) {name, offsetof(KeyNumbers, member)}

static const KeyField keyswitch_fields[] = {
    FIELD("level", keyswitch_levels),     FIELD("baseLog", keyswitch_base_log),
    FIELD("lwe_dim_in", keyswitch_input), FIELD("lwe_dim_out", small_dimension),
    FIELD("kskIndex", keyswitch_index),   {0},
};

static const KeyField bootstrap_fields[] = {
    FIELD("inputLweDim", small_dimension),
    FIELD("polySize", poly_size),
    FIELD("level", bootstrap_levels),
    FIELD("baseLog", bootstrap_base_log),
    FIELD("glweDimension", glwe_dimension),
    FIELD("bskIndex", bootstrap_index),
    {0},
};

static const KeyField wop_fields[] = {
    FIELD("bootstrapLevel", bootstrap_levels),
    FIELD("bootstrapBaseLog", bootstrap_base_log),
    FIELD("keyswitchLevel", keyswitch_levels),
    FIELD("keyswitchBaseLog", keyswitch_base_log),
    FIELD("packingKeySwitchInputLweDimension", small_dimension),
    FIELD("packingKeySwitchoutputPolynomialSize", poly_size),
    FIELD("packingKeySwitchLevel", packing_levels),
    FIELD("packingKeySwitchBaseLog", packing_base_log),
    FIELD("circuitBootstrapLevel", circuit_levels),
    FIELD("circuitBootstrapBaseLog", circuit_base_log),
    FIELD("kskIndex", keyswitch_index),
    FIELD("bskIndex", bootstrap_index),
    FIELD("pkskIndex", packing_index),
    {0},
};

static const KeyField *fields_of(LweOperation operation) {
  if (operation == LWE_KEYSWITCH)
    return keyswitch_fields;
  return is_wop(operation) ? wop_fields : bootstrap_fields;
}

Attr *concrete_key_attrs(Context *context, LweOperation operation, const KeyNumbers *numbers) {
  NamedAttr entries[LENGTH_OF(wop_fields)];
  uint32_t count = 0;
  for (const KeyField *field = fields_of(operation); field->name; field++) {
    int64_t number;
    memcpy(&number, (const char *)numbers + field->offset, sizeof number);
    entries[count++] =
        (NamedAttr){name_of(context, field->name), integer_attr(context, context->i32, number)};
  }
  return dictionary_attr(context, entries, count);
}

KeyNumbers concrete_key_numbers(const Op *op) {
  KeyNumbers numbers = {0};
  for (const KeyField *field = fields_of(lwe_operation(op)); field->name; field++)
    memcpy((char *)&numbers + field->offset, &(int64_t){op_integer(op, field->name, 0)},
           sizeof(int64_t));
  // A WoP-PBS spells no GLWE dimension.
  if (is_wop(lwe_operation(op)) && numbers.poly_size > 0)
    numbers.glwe_dimension = lwe_type_dimension(result_type(op, 0)) / numbers.poly_size;
  return numbers;
}
