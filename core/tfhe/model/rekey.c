#include "tfhe/model/rekey.h"

#include "tfhe/layout.h"
#include "tfhe/model/noise.h"

// With l levels the variance is about l B^2 V/12 + B^-2l/48, which is least where B^(2l + 2) is
// 1/4V.
static TfheKeySpec rekey_with(uint32_t from, uint32_t to, uint32_t levels) {
  double best = (-tfhe_secure_log_deviation(to) - 1) / (levels + 1);
  uint32_t base_log = MIN((uint32_t)MAX(__builtin_rint(best), 1), TFHE_MAX_BASE_LOG);
  return (TfheKeySpec){TFHE_KEYSWITCH_KEY, from, to,
                       .decomposition = {levels, MIN(base_log, 63 / levels)}};
}

TfheKeySpec tfhe_cheapest_rekey(uint32_t from, uint32_t to, double variance) {
  TfheKeySpec key = rekey_with(from, to, 1);
  while (tfhe_keyswitch_variance(&key) > variance) {
    TfheKeySpec next = rekey_with(from, to, key.decomposition.levels + 1);
    if (tfhe_keyswitch_variance(&next) >= tfhe_keyswitch_variance(&key))
      break;
    key = next;
  }
  return key;
}
