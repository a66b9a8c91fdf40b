"""Circuits for Concrete's Python frontend, as its users write them.

`CIRCUITS` lists them. Each can draw inputs, give its plain Python answer and be compiled, so a
comparison or a benchmark needs nothing else.
"""

from dataclasses import dataclass, field
from inspect import signature
from typing import Callable

import numpy as np
from concrete import fhe


@dataclass(frozen=True)
class Ints:
    """An argument whose elements lie in low..high."""

    low: int
    high: int
    shape: tuple = ()
    status: str = "encrypted"

    def draw(self, rng):
        drawn = rng.integers(self.low, self.high + 1, self.shape)
        return drawn if self.shape else int(drawn)

    def filled(self, value):
        return np.full(self.shape, value) if self.shape else value


@dataclass(frozen=True)
class Circuit:
    name: str
    function: Callable
    arguments: tuple
    options: dict = field(default_factory=dict)

    def inputset(self):
        """Concrete sizes its types from these inputs, so only they are sure to fit."""
        rng = np.random.default_rng(1)
        drawn = [tuple(a.draw(rng) for a in self.arguments) for _ in range(40)]
        lowest = tuple(a.filled(a.low) for a in self.arguments)
        highest = tuple(a.filled(a.high) for a in self.arguments)
        return [lowest, highest, *drawn]

    def expected(self, inputs):
        result = self.function(*inputs)
        results = result if isinstance(result, tuple) else (result,)
        return [np.asarray(r).astype(np.int64).tolist() for r in results]

    def compile(self, **options):
        names = signature(self.function).parameters
        compiler = fhe.Compiler(self.function, {n: a.status for n, a in zip(names, self.arguments)})
        return compiler.compile(self.inputset(), **self.options, **options)


CIRCUITS = []


def circuit(*arguments, name=None, **options):
    def register(function):
        CIRCUITS.append(Circuit(name or function.__name__, function, arguments, options))
        return function

    return register


def weights(seed, low, high, shape):
    return np.random.default_rng(seed).integers(low, high + 1, shape)


def padded(images):
    """With a border of zeros. Concrete refuses the `pads` of its own convolution."""
    batch, channels, height, width = images.shape
    framed = fhe.zeros((batch, channels, height + 2, width + 2))
    framed[:, :, 1:-1, 1:-1] = images
    return framed


NIBBLE = Ints(0, 15)
SIGNED_NIBBLE = Ints(-8, 7)

circuit(NIBBLE, NIBBLE, name="lambda_sum")(lambda x, y: x + y)


@circuit(Ints(-1000, 1000, (3,)), Ints(0, 50000))
def wide_linear(x, y):
    return 37 * x - y + np.array([5, -6, 7])


@circuit(NIBBLE, Ints(-5, 5, status="clear"))
def clear_argument(x, k):
    return x * k + k


@circuit(SIGNED_NIBBLE)
def signed_table(x):
    return fhe.LookupTable([3, -1, 4, -1, 5, -9, 2, -6, 5, -3, 5, -8, 9, -7, 9, -3])[x]


@circuit(Ints(0, 3, (3, 2)))
def table_per_element(x):
    square, cube = fhe.LookupTable([0, 1, 4, 9]), fhe.LookupTable([0, 1, 8, 27])
    return fhe.LookupTable([[square, cube], [cube, square], [square, square]])[x]


@circuit(Ints(0, 3), Ints(0, 9, (4,), "clear"))
def table_argument(x, table):
    return table[x]


@circuit(Ints(0, 31, (4,)))
def fused_sine(x):
    return np.rint(20 * np.sin(x / 5.0)).astype(np.int64)


@circuit(Ints(0, 63))
def quotient_and_remainder(x):
    return x // 7, x % 7


@circuit(NIBBLE, NIBBLE)
def product(x, y):
    return x * y


@circuit(Ints(-8, 7, (2, 3)), Ints(0, 7, (3,)))
def signed_product(x, y):
    return x * y


@circuit(Ints(-4, 3, (4,)), Ints(-4, 3, (4,)))
def encrypted_dot(x, y):
    return np.dot(x, y)


@circuit(Ints(0, 3, (2, 3)), Ints(0, 3, (3, 2)))
def encrypted_matmul(x, y):
    return x @ y


@circuit(Ints(0, 7, (4,)), Ints(0, 7, (4,)))
def squared_distance(x, y):
    return np.sum((x - y) ** 2)


@circuit(NIBBLE, NIBBLE)
def comparisons(x, y):
    return x < y, x == y, x >= y


@circuit(NIBBLE, SIGNED_NIBBLE, comparison_strategy_preference=fhe.ComparisonStrategy.CHUNKED)
def chunked_comparison(x, y):
    return x > y


@circuit(NIBBLE, NIBBLE)
def bitwise(x, y):
    return x & y, x | y, x ^ y


@circuit(Ints(0, 7), Ints(0, 3))
def shifts(x, y):
    return x << y, x >> y


@circuit(SIGNED_NIBBLE, SIGNED_NIBBLE)
def minimum_and_maximum(x, y):
    return np.minimum(x, y), np.maximum(x, y)


@circuit(Ints(0, 15, (2, 3)))
def row_maxima(x):
    return np.max(x, axis=1)


@circuit(Ints(0, 7), Ints(0, 7))
def bivariate(x, y):
    return fhe.multivariate(np.gcd)(x, y)


@circuit(Ints(0, 1), NIBBLE, SIGNED_NIBBLE)
def choice(condition, x, y):
    return fhe.if_then_else(condition, x, y)


@circuit(Ints(-500, 500, (3,)))
def wide_relu(x):
    return fhe.relu(x)


@circuit(Ints(0, 255))
def bit_fields(x):
    return fhe.bits(x)[0], fhe.bits(x)[2:5], fhe.bits(x)[7:3:-1]


@circuit(Ints(-100, 100, (2,)))
def signed_bits(x):
    return fhe.bits(x)[1:4]


@circuit(Ints(0, 1023, (3,)))
def rounded_lookup(x):
    return fhe.univariate(lambda v: v // 100)(fhe.round_bit_pattern(x, lsbs_to_remove=6))


@circuit(Ints(-512, 511))
def truncated_lookup(x):
    return np.abs(fhe.truncate_bit_pattern(x, lsbs_to_remove=5))


@circuit(Ints(0, 7, (1, 2, 4, 4)))
def padded_convolution(x):
    kernels, bias = weights(2, -2, 2, (4, 1, 3, 3)), np.array([1, -2, 3, 0])
    return fhe.conv(padded(x), kernels, bias, strides=(2, 2), group=2)


@circuit(Ints(-8, 7, (1, 1, 4, 4)))
def signed_pooling(x):
    return fhe.maxpool(x, kernel_shape=(2, 2), strides=(2, 2))


@circuit(Ints(0, 15, (2, 3, 4)))
def reshaping(x):
    moved = np.transpose(x, (2, 0, 1)).reshape(6, 4)
    joined = np.concatenate((moved[::2], moved[::-1][:2]))
    return np.sum(joined, axis=0, keepdims=True), np.expand_dims(x[1, :, 2], 0)


@circuit(Ints(0, 15, (3, 4)))
def fancy_indexing(x):
    return x[[2, 0, 2], [1, 3, 0]], x[[1, 0]]


@circuit(Ints(0, 15, (3,)), NIBBLE)
def assignment(x, y):
    grid = fhe.zeros((3, 4))
    grid[0, 1:] = x
    grid[[1, 2, 2], [0, 1, 3]] = x
    grid[2, 2] = y
    return grid + fhe.ones((4,))


@circuit(Ints(0, 15, (5,)), Ints(-5, 4, status="clear"))
def dynamic_indexing(x, i):
    return x[i]


@circuit(Ints(0, 15, (5,)), Ints(0, 4, (2,), "clear"), NIBBLE)
def dynamic_assignment(x, positions, y):
    copy = x + 1
    copy[positions] = y
    return copy


@circuit(Ints(0, 7, (3, 1)), Ints(0, 7))
def broadcasting(x, y):
    return np.broadcast_to(x, (2, 3, 2)) + fhe.array([y, 3])


@circuit(Ints(0, 3, (24,)))
def large_constant(x):
    return x @ weights(3, -3, 3, (24, 8))


@circuit(Ints(0, 15, (4,)))
def decision_tree(features):
    """A tree of depth two as two matrix products, the form that Concrete ML uses."""
    tested = np.array([[1, 0, 0], [0, 0, 0], [0, 1, 0], [0, 0, 1]])
    goes_left = features @ tested <= np.array([7, 4, 10])
    paths = np.array([[1, 1, -1, -1], [1, -1, 0, 0], [0, 0, 1, -1]])
    reached = goes_left @ paths == np.array([2, 1, 1, 0])
    return reached @ np.array([3, 0, 2, 1])


@circuit(Ints(0, 3, (1, 8)))
def quantized_network(x):
    requantize = fhe.univariate(lambda v: np.clip(v // 3, 0, 3))
    hidden = requantize(x @ weights(4, -2, 2, (8, 6)) + weights(5, -2, 2, 6))
    hidden = requantize(hidden @ weights(6, -1, 2, (6, 4)))
    return hidden @ weights(7, -3, 3, (4, 2))


@circuit(Ints(0, 3, (1, 1, 5, 5)))
def convolutional_network(x):
    features = fhe.conv(x, weights(8, -1, 2, (2, 1, 2, 2)))
    pooled = fhe.maxpool(np.maximum(features, 0) // 2, kernel_shape=(2, 2), strides=(2, 2))
    return pooled.reshape(1, 8) @ weights(9, -2, 2, (8, 3))


@circuit(Ints(0, 15, (5,)))
def sorting_network(x):
    items = [x[i] for i in range(5)]
    for i, j in [(0, 1), (3, 4), (2, 4), (2, 3), (0, 3), (0, 2), (1, 4), (1, 3), (1, 2)]:
        excess = np.maximum(items[i] - items[j], 0)
        items[i], items[j] = items[i] - excess, items[j] + excess
    return fhe.array(items)


@circuit(Ints(0, 3, (3,)), Ints(0, 3, (4,)))
def edit_distance(a, b):
    row = list(range(5))
    for i in range(3):
        above, row = row, [i + 1]
        for j in range(4):
            substituted = above[j] + (a[i] != b[j])
            row.append(np.minimum(np.minimum(above[j + 1], row[j]) + 1, substituted))
    return row[-1]


@circuit(Ints(0, 1, (4, 4)))
def game_of_life(cells):
    ring = np.array([[[[1, 1, 1], [1, 0, 1], [1, 1, 1]]]])
    neighbours = fhe.conv(padded(cells.reshape(1, 1, 4, 4)), ring).reshape(4, 4)
    return fhe.univariate(lambda v: (v >= 5) & (v <= 7))(2 * neighbours + cells)


@circuit(Ints(0, 7))
def private_retrieval(index):
    return (index == np.arange(8)) @ weights(10, 0, 255, (8, 3))
