#include "passes/parameters/choice.h"
#include "passes/pipeline.h"

enum { BOOTSTRAP_NUMBERS = 7, WOP_NUMBERS = 11 };

static bool read_key_budget(uint64_t *budget, const Pass *pass) {
  static const struct {
    const char *suffix;
    double bytes;
  } units[] = {{"", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
  const char *text = option_text(pass, "key-budget").data;
  char *suffix;
  double number = strtod(text, &suffix);
  const char *unit = suffix + strspn(suffix, " ");
  for (uint32_t i = 0; i < LENGTH_OF(units); i++)
    if (suffix != text && strcmp(unit, units[i].suffix) == 0 && number >= 0 &&
        number < 0x1p33 * 0x1p30 / units[i].bytes) {
      *budget = (uint64_t)(number * units[i].bytes);
      return true;
    }
  return error_at(pass->context, pass->loc, "key-budget must be a size such as 512MiB, not '%s'",
                  text);
}

static bool read_small_number(uint32_t *number, Text text) {
  *number = 0;
  for (uint32_t i = 0; i < text.length; i++) {
    if (text.data[i] < '0' || text.data[i] > '9')
      return false;
    *number = *number * 10 + (uint32_t)(text.data[i] - '0');
  }
  return text.length >= 1 && text.length <= 9 && *number;
}

static bool read_parameters(TfheParameters *parameters, const Pass *pass, Text list) {
  uint32_t n[WOP_NUMBERS + 1] = {0}, count = 0;
  bool paired = false;
  for (Text item; count <= WOP_NUMBERS && next_list_item(&list, &item);)
    if (text_equal(item, text_of("paired")))
      paired = true;
    else if (!read_small_number(&n[count++], item))
      return error_at(pass->context, pass->loc,
                      "parameters must be positive whole numbers, not '%.*s'", TEXT_ARGS(item));
  if (count != BOOTSTRAP_NUMBERS && count != WOP_NUMBERS)
    return error_at(pass->context, pass->loc,
                    "parameters takes 7 numbers: k, log2 N, n, bootstrap levels and log2 base, "
                    "keyswitch levels and log2 base; or for WoP-PBS 11, with the levels and log2 "
                    "base of the circuit bootstrap and of the packing");
  *parameters = (TfheParameters){{n[0], n[1]}, n[2],          {n[3], n[4]}, {n[5], n[6]},
                                 {n[7], n[8]}, {n[9], n[10]}, paired};
  const char *problem = tfhe_check_parameters(parameters);
  return !problem ||
         error_at(pass->context, pass->loc, "these parameters cannot be used: %s", problem);
}

bool read_key_options(KeyOptions *options, const Pass *pass) {
  Text parameters = option_text(pass, "parameters");
  *options = (KeyOptions){
      .failure_bound = option_number(pass, "p-error"),
      .max_trip_count = (double)option_integer(pass, "max-trip-count"),
      .runs = (double)option_integer(pass, "runs"),
      .single_set =
          find_option(pass->def, text_of("single-set")) < 0 || option_bool(pass, "single-set"),
      .plain_rotations = !option_bool(pass, "refine-rotations"),
      .may_pair = option_bool(pass, "pair-key-bits"),
      .may_rekey = option_bool(pass, "rekey-results"),
      .own_secrets = option_bool(pass, "own-secrets"),
      .forced = parameters.length,
      .small_keys = option_bool(pass, "small-keys"),
      .small_results = option_bool(pass, "small-results"),
  };
  if (!(options->failure_bound > 0 && options->failure_bound < 1))
    return error_at(pass->context, pass->loc, "p-error must lie between 0 and 1, and %g does not",
                    options->failure_bound);
  if (options->max_trip_count < 1)
    return error_at(pass->context, pass->loc, "max-trip-count must be at least 1");
  if (options->runs < 1)
    return error_at(pass->context, pass->loc, "runs must be at least 1");
  return read_key_budget(&options->key_budget, pass) &&
         (!options->forced || read_parameters(&options->parameters, pass, parameters));
}
