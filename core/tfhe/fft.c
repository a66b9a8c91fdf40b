// The moduli form a binary tree. Node 1 is X^(N/2) - i; node v, which is X^m - r, has the children
// 2v and 2v + 1, which are X^(m/2) - sqrt(r) and X^(m/2) + sqrt(r). A pass takes blocks of data two
// levels down. All of a block shares one twiddle, so only the last pass has to shuffle lanes.
#include "tfhe/fft.h"

#include <math.h>

// Pairs that fit the first-level cache. Larger blocks are finished one quarter at a time.
#define CACHED_PAIRS 512

// w, w^2 and w^3, where w is the fourth root of the node's r.
typedef struct {
  Complex2 power[3];
} Twiddles;

typedef struct {
  double power[3][2];
} Root;

struct Fft {
  uint32_t pairs;
  Root *roots;       // by node, for all but the last pass
  Twiddles leaves[]; // for the last pass, two nodes in each
};

// Returns the angle of the node's root of unity r, in turns.
static double node_angle(uint32_t node) {
  return node == 1 ? 0.25 : (node_angle(node / 2) + node % 2) / 2;
}

static Root node_root(uint32_t node) {
  Root root;
  double angle = node_angle(node);
  for (int i = 0; i < 3; i++) {
    // Whole quarter turns are taken out first, which keeps the last bit of the result.
    double quarters = (i + 1) * angle, whole = rint(quarters);
    double re = cos((quarters - whole) * M_PI_2), im = sin((quarters - whole) * M_PI_2);
    for (int turn = 0; turn < (int)whole; turn++) {
      double turned = -im;
      im = re;
      re = turned;
    }
    root.power[i][0] = re;
    root.power[i][1] = im;
  }
  return root;
}

Fft *fft_create(uint32_t log_size) {
  uint32_t pairs = UINT32_C(1) << (log_size - 2), first_leaf = pairs / 2;
  uint32_t root_count = first_leaf / 2;
  Fft *fft = malloc(sizeof *fft + first_leaf / 2 * sizeof(Twiddles) + root_count * sizeof(Root));
  if (!fft)
    return NULL;
  fft->pairs = pairs;
  fft->roots = (Root *)(fft->leaves + first_leaf / 2);
  for (uint32_t node = 1; node < root_count; node++)
    fft->roots[node] = node_root(node);
  for (uint32_t i = 0; i < first_leaf; i += 2) {
    Root even = node_root(first_leaf + i), odd = node_root(first_leaf + i + 1);
    for (int j = 0; j < 3; j++)
      fft->leaves[i / 2].power[j] =
          (Complex2){{even.power[j][0], odd.power[j][0]}, {even.power[j][1], odd.power[j][1]}};
  }
  return fft;
}

// The leaves of the tree lie in fours, of which the last pass puts two side by side. Each step down
// the tree adds half a turn or none, and then halves the angle.
uint32_t fft_root_exponent(uint32_t log_size, uint32_t pair, uint32_t lane) {
  uint32_t leaf = pair / 4 * 8 + lane * 4 + pair % 4;
  return 1 + 4 * (__builtin_bitreverse32(leaf) >> (33 - log_size));
}

ALWAYS_INLINE Complex2 splat_power(const Root *root, int i) {
  return (Complex2){f64x2_splat(root->power[i][0]), f64x2_splat(root->power[i][1])};
}

typedef struct {
  Complex2 a, b, c, d;
} Quad;

// Evaluates a + bY + cY^2 + dY^3 at Y = w, -w, iw and -iw.
ALWAYS_INLINE Quad split(Quad x, const Twiddles *w) {
  Complex2 b = complex_multiply(x.b, w->power[0]), d = complex_multiply(x.d, w->power[2]);
  Complex2 odd_sum = complex_add(b, d), odd_difference = complex_subtract(b, d);
  Complex2 c = complex_multiply(x.c, w->power[1]);
  Complex2 sum = complex_add(x.a, c), difference = complex_subtract(x.a, c);
  return (Quad){complex_add(sum, odd_sum),
                complex_subtract(sum, odd_sum),
                {difference.re - odd_difference.im, difference.im + odd_difference.re},
                {difference.re + odd_difference.im, difference.im - odd_difference.re}};
}

// Four times the inverse of `split`.
ALWAYS_INLINE Quad join(Quad x, const Twiddles *w) {
  Complex2 sum = complex_add(x.a, x.b), odd_sum = complex_subtract(x.a, x.b);
  Complex2 difference = complex_add(x.c, x.d), odd_difference = {x.c.im - x.d.im, x.d.re - x.c.re};
  return (Quad){complex_add(sum, difference),
                complex_multiply_conjugate(complex_add(odd_sum, odd_difference), w->power[0]),
                complex_multiply_conjugate(complex_subtract(sum, difference), w->power[1]),
                complex_multiply_conjugate(complex_subtract(odd_sum, odd_difference), w->power[2])};
}

// Makes one pass over the `pairs` at `data`. They fall into blocks of four quarters, and each block
// takes the next root from `root` on.
ALWAYS_INLINE void radix4_pass(Complex2 *data, size_t pairs, size_t quarter, const Root *root,
                               bool inverse) {
  for (Complex2 *end = data + pairs; data != end; data += 3 * quarter, root++) {
    KEEP_AS_BASE(root);
    Twiddles w = {{splat_power(root, 0), splat_power(root, 1), splat_power(root, 2)}};
    Complex2 *block_end = data + quarter;
#pragma GCC unroll 1
    do {
      KEEP_AS_BASE(data);
      Complex2 *b = data + quarter, *c = b + quarter, *d = c + quarter;
      Quad x = {*data, *b, *c, *d};
      x = inverse ? join(x, &w) : split(x, &w);
      *data = x.a;
      *b = x.b;
      *c = x.c;
      *d = x.d;
    } while (++data != block_end);
  }
}

// With a constant quarter the four addresses are offsets from one register.
ALWAYS_INLINE void sized_radix4_pass(Complex2 *data, size_t pairs, size_t quarter, const Root *root,
                                     bool inverse) {
  if (quarter == 2)
    radix4_pass(data, pairs, 2, root, inverse);
  else if (quarter == 8)
    radix4_pass(data, pairs, 8, root, inverse);
  else if (quarter == 32)
    radix4_pass(data, pairs, 32, root, inverse);
  else if (quarter == 128)
    radix4_pass(data, pairs, 128, root, inverse);
  else
    radix4_pass(data, pairs, quarter, root, inverse);
}

ALWAYS_INLINE void radix2_pass(Complex2 *data, size_t half, const Root *root, bool inverse) {
  Complex2 w = splat_power(root, 1);
  Complex2 *end = data + half;
#pragma GCC unroll 1
  do {
    KEEP_AS_BASE(data);
    Complex2 a = data[0], b = inverse ? data[half] : complex_multiply(data[half], w);
    data[0] = complex_add(a, b);
    data[half] =
        inverse ? complex_multiply_conjugate(complex_subtract(a, b), w) : complex_subtract(a, b);
  } while (++data != end);
}

ALWAYS_INLINE Complex2 first_lanes(Complex2 a, Complex2 b) {
  return (Complex2){__builtin_shufflevector(a.re, b.re, 0, 2),
                    __builtin_shufflevector(a.im, b.im, 0, 2)};
}

ALWAYS_INLINE Complex2 second_lanes(Complex2 a, Complex2 b) {
  return (Complex2){__builtin_shufflevector(a.re, b.re, 1, 3),
                    __builtin_shufflevector(a.im, b.im, 1, 3)};
}

// Makes the last pass, whose blocks have four numbers. It takes two blocks at a time, one in each
// lane.
ALWAYS_INLINE void leaf_pass(Complex2 *data, size_t pairs, const Twiddles *w, bool inverse) {
  Quad *quad = (Quad *)data, *end = quad + pairs / 4;
#pragma GCC unroll 1
  do {
    KEEP_AS_BASE(quad);
    KEEP_AS_BASE(w);
    Quad x = {quad->a, quad->b, quad->c, quad->d};
    if (inverse) {
      x = join(x, w);
      x = (Quad){first_lanes(x.a, x.b), first_lanes(x.c, x.d), second_lanes(x.a, x.b),
                 second_lanes(x.c, x.d)};
    } else {
      x = split((Quad){first_lanes(x.a, x.c), second_lanes(x.a, x.c), first_lanes(x.b, x.d),
                       second_lanes(x.b, x.d)},
                w);
    }
    quad->a = x.a;
    quad->b = x.b;
    quad->c = x.c;
    quad->d = x.d;
    w++;
  } while (++quad != end);
}

// Each pass is a function of its own, or V8 spills registers in its loop.
NEVER_INLINE void forward_radix4(Complex2 *data, size_t pairs, size_t quarter, const Root *root) {
  sized_radix4_pass(data, pairs, quarter, root, false);
}

NEVER_INLINE void inverse_radix4(Complex2 *data, size_t pairs, size_t quarter, const Root *root) {
  sized_radix4_pass(data, pairs, quarter, root, true);
}

NEVER_INLINE void forward_leaves(Complex2 *data, size_t pairs, const Twiddles *w) {
  leaf_pass(data, pairs, w, false);
}

NEVER_INLINE void inverse_leaves(Complex2 *data, size_t pairs, const Twiddles *w) {
  leaf_pass(data, pairs, w, true);
}

static const Twiddles *leaves_under(const Fft *fft, size_t node, size_t pairs) {
  return fft->leaves + (node * pairs - fft->pairs) / 4;
}

// Transforms the block of one node, whose number of `pairs` is twice a power of four.
static void forward_block(const Fft *fft, Complex2 *data, size_t pairs, size_t node) {
  if (pairs > CACHED_PAIRS) {
    forward_radix4(data, pairs, pairs / 4, fft->roots + node);
    for (size_t i = 0; i < 4; i++)
      forward_block(fft, data + i * (pairs / 4), pairs / 4, 4 * node + i);
    return;
  }
  for (size_t quarter = pairs / 4, first = node; quarter >= 2; quarter /= 4, first *= 4)
    forward_radix4(data, pairs, quarter, fft->roots + first);
  forward_leaves(data, pairs, leaves_under(fft, node, pairs));
}

static void inverse_block(const Fft *fft, Complex2 *data, size_t pairs, size_t node) {
  if (pairs > CACHED_PAIRS) {
    for (size_t i = 0; i < 4; i++)
      inverse_block(fft, data + i * (pairs / 4), pairs / 4, 4 * node + i);
    inverse_radix4(data, pairs, pairs / 4, fft->roots + node);
    return;
  }
  inverse_leaves(data, pairs, leaves_under(fft, node, pairs));
  for (size_t quarter = 2, first = node * pairs / 8; quarter < pairs; quarter *= 4, first /= 4)
    inverse_radix4(data, pairs, quarter, fft->roots + first);
}

static bool needs_radix2(const Fft *fft) { return __builtin_ctz(fft->pairs) % 2 == 0; }

void fft_forward(const Fft *fft, Complex2 *data) {
  if (!needs_radix2(fft)) {
    forward_block(fft, data, fft->pairs, 1);
    return;
  }
  size_t half = fft->pairs / 2;
  radix2_pass(data, half, fft->roots + 1, false);
  forward_block(fft, data, half, 2);
  forward_block(fft, data + half, half, 3);
}

void fft_inverse(const Fft *fft, Complex2 *data) {
  if (!needs_radix2(fft)) {
    inverse_block(fft, data, fft->pairs, 1);
    return;
  }
  size_t half = fft->pairs / 2;
  inverse_block(fft, data, half, 2);
  inverse_block(fft, data + half, half, 3);
  radix2_pass(data, half, fft->roots + 1, true);
}
