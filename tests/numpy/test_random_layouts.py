"""Large arrays of random shapes and strides, which reach the loops of test_schedules.py by ways that nobody chose.

Nearly every round compiles a kernel. Values are small integers, so that every order of summing is exact.
"""

import os
import unittest

import expressions
import numpy as np
import support

ROUNDS = int(os.environ.get("EVCL_TEST_ROUNDS", "40"))
LENGTHS = (2, 2, 3, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 129, 256, 257, 1023, 1025)
STEPS = (1, 1, 1, 1, 1, 1, 1, -1, -1, 2, 3, 4, -2)
DTYPES = ("bool", "uint8", "int16", "float16", "float32", "float32", "int32", "int64", "complex64", "complex128")


def random_shape(rng, size):
    """One axis takes what the others leave of the size."""
    while np.prod(shape := [int(n) for n in rng.choice(LENGTHS, rng.choice((1, 1, 1, 2, 2, 3, 5)))]) > size // 2:
        pass
    shape.insert(rng.integers(len(shape) + 1), -(-size // int(np.prod(shape))))
    return shape


def random_view(rng, dtype, shape):
    """Gives an array, and text that makes a view of this shape from it when it is called `base`."""
    order = rng.permutation(len(shape)) if rng.random() < 0.5 else np.arange(len(shape))
    lengths, slices = list(shape), [":"] * len(shape)
    for axis in rng.choice(order[-2:], rng.integers(3), replace=False):
        step, start = int(rng.choice(STEPS)), int(rng.integers(2))
        lengths[axis] = start + (shape[axis] - 1) * abs(step) + 1
        slices[axis] = f"{start}::{step}" if step > 0 else f":{'0' if start else ''}:{step}"
    base = rng.integers(0, 2 if dtype == "bool" else 4, [lengths[axis] for axis in order], np.uint8).astype(dtype)
    if base.dtype.kind == "c":
        base.imag = rng.integers(0, 4, base.shape)
    return base, f"permute_dims(base, {tuple(np.argsort(order).tolist())})[{', '.join(slices)}]"


def random_operand(rng, dtype, shape, broadcasts=False):
    if broadcasts and rng.random() < 0.4:
        shape = [length if rng.random() < 0.5 else 1 for length in shape]
    base, view = random_view(rng, dtype, shape)
    return eval(view, {"permute_dims": np.permute_dims, "base": base})


class RandomLayouts(expressions.TestCase):
    def rounds(self, label, excluded=()):
        known = [dtype.name for dtype in self.device.dtypes]
        for number in range(ROUNDS):
            rng = support.generator(label, number, os.environ.get("EVCL_SCHEDULE"))
            dtype = str(rng.choice([name for name in DTYPES if name in known and name not in excluded]))
            past_caches = number % 10 == 9
            size = (33 << 20) // max(np.dtype(dtype).itemsize, 4) if past_caches else int(2 ** rng.uniform(15, 18))
            yield rng, dtype, random_shape(rng, size)

    def check(self, text, **inputs):
        with self.subTest(strides={name: x.strides for name, x in inputs.items()}):
            self.assert_agrees(text, **inputs)

    def test_maps(self):
        for rng, dtype, shape in self.rounds("maps"):
            x, y = random_operand(rng, dtype, shape), random_operand(rng, dtype, shape, broadcasts=True)
            if rng.random() < 0.5:
                self.check("z = where(m, x, y)", x=x, y=y, m=random_operand(rng, "bool", shape, broadcasts=True))
            else:
                base, view = random_view(rng, dtype, shape)
                self.check(f"{view} {rng.choice(['=', '+='])} x * y; z = base", x=x, y=y, base=base)

    def test_reductions(self):
        for rng, dtype, shape in self.rounds("reductions", excluded=("float16", "complex64", "complex128")):
            x, y = random_operand(rng, dtype, shape), random_operand(rng, dtype, shape, broadcasts=True)
            axes = tuple(rng.choice(len(shape), rng.integers(1, len(shape) + 1), replace=False).tolist())
            terms = rng.choice(["x", "x * y"])
            exact = dtype != "float32" or 9 * np.prod([shape[axis] for axis in axes]) < 2**24
            if rng.random() < 0.4:
                self.check(f"z = argmax({terms}, axis={axes[0] if len(axes) < len(shape) else None})", x=x, y=y)
            else:
                self.check(f"z = {'sum' if exact else 'max'}({terms}, axis={axes})", x=x, y=y)

    def test_scans(self):
        for rng, dtype, shape in self.rounds("scans", excluded=("float16", "complex64")):
            self.check(f"z = cumsum(x, {rng.integers(len(shape))})", x=random_operand(rng, dtype, shape))


if __name__ == "__main__":
    unittest.main()
