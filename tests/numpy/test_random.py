"""Random numbers against the definitions in <evcl/random.h>, written again in NumPy."""

import os
import subprocess
import unittest

import expressions
import layouts
import numpy as np
import support

WORD = 0xFFFFFFFF
RETRY_STEP = 0x9E3779B97F4A7C15


def philox(key, positions, substream):
    a, b, c, d = positions & WORD, positions >> 32, np.uint64(substream & WORD), np.uint64(substream >> 32)
    low, high = key & WORD, key >> 32
    for _ in range(10):
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (right >> 32) ^ b ^ low, right & WORD, (left >> 32) ^ d ^ high, left & WORD
        low, high = (low + 0x9E3779B9) & WORD, (high + 0xBB67AE85) & WORD
    return np.stack([a, b, c, d], axis=1).astype("<u4").ravel()


def peek(stream, count, bits, retries=0):
    """Whole blocks, for at least `count` elements."""
    key, position, substream = stream.tolist()
    positions = np.arange(-(-count * bits // 128), dtype=np.uint64) + position
    return philox(key, positions, (substream + retries * RETRY_STEP) % 2**64).view(f"<u{bits // 8}")


def draw(stream, count, bits):
    values = peek(stream, count, bits)
    stream[1:2] += values.nbytes // 16
    return values


def size_of(shape):
    return int(np.prod(shape))


def random_seed(seed):
    return np.array([int(seed) % 2**64, 0, 0], np.uint64)


def random_split(stream, count):
    return np.insert(draw(stream, 2 * count, 64).reshape(count, 2), 1, 0, axis=1)


def random_uniform(stream, shape, dtype):
    digits, bits = np.finfo(dtype).nmant + 1, max(np.finfo(dtype).bits, 32)
    values = draw(stream, size_of(shape), bits)[: size_of(shape)]
    return ((values >> (bits - digits)) * 2.0**-digits).astype(dtype).reshape(shape)


def random_normal(stream, shape, dtype):
    bits = max(np.finfo(dtype).bits, 32)
    a, b = draw(stream, size_of(shape), bits).astype(f"f{bits // 8}").reshape(-1, 2).T
    radius, angle = np.sqrt(-2 * np.log((a + 1) / 2.0**bits)), b * (2 * np.pi / 2**bits)
    pairs = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
    return pairs.ravel()[: size_of(shape)].astype(dtype).reshape(shape)


def random_integers(stream, low, high, shape, dtype=np.int64, *, endpoint=False):
    span, count = high - low + endpoint, size_of(shape)
    bits = 32 if span <= 2**32 else 64
    products, retries = peek(stream, count, bits).astype(object) * span, 0
    while (unfair := products % 2**bits < 2**bits % span).any():
        retries += 1
        products[unfair] = peek(stream, count, bits, retries)[unfair].astype(object) * span
    draw(stream, count, bits)
    return (low + (products[:count] >> bits)).astype(dtype).reshape(shape)


def random_permutation(stream, count):
    return np.argsort(draw(stream, count, 64)[:count], stable=True)


def random_shuffle(stream, x, axis=0, *, independent=False):
    if not independent:
        return np.take(x, random_permutation(stream, x.shape[axis]), axis)
    keys = draw(stream, x.size, 64)[: x.size].reshape(x.shape)
    return np.take_along_axis(x, np.argsort(keys, axis, stable=True), axis)


for reference in (
    random_seed,
    random_split,
    random_uniform,
    random_normal,
    random_integers,
    random_permutation,
    random_shuffle,
):
    setattr(expressions.references, reference.__name__, reference)

SHAPES = [(), (0,), (1,), (7,), (31,), (3, 11), (2049,), (40001,)]


class Random(expressions.TestCase):
    def assert_draws(self, call, tolerance=0, **inputs):
        """Twice, from positions at which the counter carries and wraps, and with the stream afterwards."""
        for position in (2**32 - 3, 2**64 - 5):
            stream = support.generator(call).integers(2**64, size=3, dtype=np.uint64)
            stream[1] = position
            self.assert_agrees(f"y = evcl.{call}; z = evcl.{call}", "y z s", tolerance, s=stream, **inputs)

    def test_uniform(self):
        for dtype in layouts.dtypes("uniform", "float32", "f"):
            for shape in SHAPES:
                self.assert_draws(f"random_uniform(s, {shape}, {dtype})")

    def test_normal(self):
        for dtype in layouts.dtypes("normal", "float32", "f"):
            for shape in SHAPES:
                self.assert_draws(f"random_normal(s, {shape}, {dtype})", tolerance=4)

    def test_normals_have_their_moments(self):
        count = 1 << 20
        text = f"z = evcl.random_normal(s, {count}, float32)"
        z = expressions.with_evcl(text, {"s": random_seed(3)}, ["z"])["z"].astype(float)
        for values, mean in ((z, 0), (z**2, 1), (z**3, 0), (z**4, 3), (z[::2] * z[1::2], 0), (abs(z) > 3, 0.0026998)):
            self.assertLess(abs(values.mean() - mean), 5 * values.std() / values.size**0.5)

    def test_integers(self):
        for dtype in layouts.dtypes("integers", "int64", "biu"):
            low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
            spans = [1, 2, 6, 2**31 + 1, 2**32, 2**32 + 1, 2**63 + 1, high - low + 1]
            for span in (span for span in spans if span <= high - low + 1):
                for shape in SHAPES[:-1]:
                    self.assert_draws(f"random_integers(s, {low}, {low + span - 1}, {shape}, {dtype}, endpoint=True)")
        self.assert_draws("random_integers(s, -3, 4, 50)")

    def test_integers_are_unbiased(self):
        """Without rejection, half of these would be multiples of 3; and by remainders, half below 2^30."""
        count = 1 << 18
        text = f"z = evcl.random_integers(s, 0, 3 * 2**30, {count})"
        z = expressions.with_evcl(text, {"s": random_seed(4)}, ["z"])["z"]
        for third in (z % 3 == 0, z < 2**30):
            self.assertLess(abs(third.mean() - 1 / 3), 5 * (2 / 9 / count) ** 0.5)

    @layouts.quick_under("gpu")
    def test_seeds_and_splits(self):
        for seed in (0, -1, 2**63 + 5, np.array(7)):
            text = "s = evcl.random_seed(n); t = evcl.random_split(s, 5); z = evcl.random_split(t[3], 4)"
            self.assert_agrees(text, "s t z", n=seed)

    @layouts.quick_under("cpu")
    def test_permutations_and_shuffles(self):
        for count in (0, 1, 2, 100, 70001) if support.FULL else (0, 1, 20):
            self.assert_draws(f"random_permutation(s, {count})")
        rng = support.generator("shuffle")
        for axis in (0, 1, -1) if support.FULL else (-1,):
            for independent in (False, True):
                x = layouts.random_array(rng, np.dtype("float32"), (5, 9, 20) if support.FULL else (9, 20))
                self.assert_draws(f"random_shuffle(s, x, {axis}, independent={independent})", x=x)

    @layouts.quick_under("gpu")
    def test_permutations_whose_keys_agree_in_their_leading_bits(self):
        for count in (65536, 400001, 600001, 2**24 + 1) if support.FULL else (400001, 600001):
            self.assert_draws(f"random_permutation(s, {count})")

    @layouts.quick_under("gpu")
    def test_values_taken_before_a_draw_keep_the_old_stream(self):
        text = "y = s + 1; z = evcl.random_uniform(s, 9, float32)"
        self.assert_agrees(text, "y z s", s=random_seed(1))
        self.assert_refused("evcl.random_uniform(3, 9)", "stream must be an array")

    @layouts.quick_under("cpu")
    def test_the_monte_carlo_example_counts_fresh_points_in_each_round(self):
        x, y = random_uniform(random_seed(2025), (3, 2, 1 << 20), np.float32).swapaxes(0, 1)
        program = os.environ["EVCL_BUILD"] + "/examples/monte_carlo"
        checked = os.environ | {"EVCL_DEPENDENCIES": "checked"}
        words = subprocess.run([program, "3"], env=checked, capture_output=True, text=True, check=True).stdout.split()
        self.assertAlmostEqual(float(words[2]), 4 * np.mean(x * x + y * y < 1), delta=1e-6)
        self.assertLess(abs(float(words[2]) - np.pi), 4 * float(words[4].rstrip(",")))


if __name__ == "__main__":
    unittest.main()
