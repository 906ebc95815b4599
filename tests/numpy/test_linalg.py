"""matmul, outer and tensordot against NumPy, and the example that uses them."""

import ctypes as c
import itertools
import os
import re
import unittest

import binding
import expressions
import numpy as np
import support
from test_programs import run

FLOATS = ("float32", "float64", "complex64", "complex128", "float16")
SECOND_SCHEDULE = os.environ.get("EVCL_SCHEDULE") == "gpu"
costly = unittest.skipIf(SECOND_SCHEDULE and not support.FULL, "needs many kernels that other tests cover")


def values(dtype, *shape, seed=0):
    """Integers of any size. Floats are small integers, whose sums of products are exact in any order."""
    rng, dtype = support.generator(shape, seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.array(rng.random(shape) < 0.25)
    if dtype.kind in "iu":
        return support.random_values(rng, dtype, shape)
    real, imaginary = rng.integers(-4, 5, (2, *shape))
    return np.array(real + 1j * imaginary if dtype.kind == "c" else real, dtype)


def layouts(dtype, *shape):
    """In C order, transposed, with gaps between the rows, and reversed with gaps between the elements."""
    *batch, rows, columns = shape
    return [
        values(dtype, *shape, seed=1),
        values(dtype, *batch, columns, rows).mT,
        values(dtype, *batch, rows + 1, columns + 3)[..., 1:, 2:-1],
        values(dtype, *batch, rows, 2 * columns)[..., ::-1, ::-2],
    ]


class Products(expressions.TestCase):
    def matmul(self, x, y):
        return self.device.evaluate("matmul", self.device.put(x), self.device.put(y), c.c_void_p())

    def assert_product(self, x, y):
        """Through the C function, since an expression would fuse the smallest."""
        with self.subTest(x=(x.dtype.name, x.shape, x.strides), y=(y.dtype.name, y.shape, y.strides)):
            self.assert_same(self.matmul(x, y), x @ y, signed_zeros=False)

    def assert_equal_values(self, text, outputs="z", **inputs):
        self.assert_agrees(text, outputs, tolerance=1e-3, **inputs)

    def dtypes(self, names, always, more):
        usable = [name for name in names if np.dtype(name) in self.device.dtypes]
        return support.sample(usable, self.id(), always, more)


class Small(Products):
    def test_dtypes(self):
        for dtype in self.dtypes([dtype.name for dtype in binding.DTYPES], ("bool", "int32", "complex64"), 0):
            for x, y in zip(layouts(dtype, 13, 7), layouts(dtype, 7, 37), strict=True):
                self.assert_product(x, y)

    def test_sizes_around_a_tile(self):
        for m, k, n in itertools.product((2, 4, 5, 70), (1, 3, 20), (4, 15, 16, 17, 33)):
            self.assert_product(values("int32", m, k), values("int32", k, n))

    def test_batches_broadcast(self):
        batches = [((3,), ()), ((), (3,)), ((3,), (3,)), ((2, 1), (3,)), ((1, 1), (1,)), ((2, 3, 2), (2, 3, 2))]
        for left, right in batches + [((2, 1, 3), (2, 1)), ((2, 1) * 7, (1, 2) * 7)][: 2 * support.FULL]:
            self.assert_product(values("float32", *left, 5, 3), values("float32", *right, 3, 6))
        self.assert_product(values("float32", 4, 1, 3), values("float32", 3, 6))
        self.assert_product(values("float32", 4, 6, 3)[::-1, :5], values("float32", 3, 6))

    @costly
    def test_vectors(self):
        shapes = [((5,), (5,)), ((3, 5), (5,)), ((5,), (2, 5, 3)), ((2, 3, 5), (5,)), ((5,), (5, 3))]
        for left, right in shapes[: None if support.FULL else 3]:
            self.assert_product(values("float32", *left), values("float32", *right))

    def test_empty_sizes(self):
        shapes = [((0, 3), (3, 4)), ((2, 0), (0, 4)), ((2, 3), (3, 0)), ((0,), (0,)), ((0, 2, 3), (3, 4))]
        for left, right in shapes:
            self.assert_product(values("float32", *left), values("float32", *right))

    def test_float16_is_summed_as_float32(self):
        self.assert_product(np.ones((60, 3000), np.float16), np.ones((3000, 15), np.float16))
        self.assert_product(values("float16", 9, 10), values("float16", 10, 11))

    @unittest.skipUnless(support.FULL, "needs many kernels")
    def test_mixed_dtypes(self):
        for left, right in [("int8", "uint8"), ("bool", "int16"), ("uint8", "float16"), ("float32", "complex64")]:
            self.assert_product(values(left, 9, 1), values(right, 1, 8))
        self.assert_agrees("z = matmul(x, x.T, dtype=int32)", x=values("int8", 9, 10))
        self.assert_agrees("z = matmul(x, x.T, dtype=float16)", x=np.full((9, 1), 1.0004, np.float32))

    @unittest.skipUnless(support.FULL, "large")
    def test_long_sums_do_not_stall(self):
        inputs = {"x": np.ones((4, 1), np.float32)}
        actual = expressions.with_evcl("x = broadcast_to(x, (4, 2**25)); z = x @ x.T", inputs, ["z"])
        self.assert_same(actual["z"], np.full((4, 4), 2**25, np.float32))

    @costly
    def test_expressions(self):
        x, y = values("float32", 2, 9, 10), values("float32", 10, 10)
        self.assert_equal_values("a = x @ y; b = linalg.matmul(y, x.mT); y @= y", "a b y", x=x, y=y)
        self.assert_equal_values("a = outer(x[0, 0], y[0]); b = outer(x, y)", "a b", x=x, y=y)
        if support.FULL:
            self.assert_equal_values("a = outer(y.T, y[0, 0]); b = outer(y[0] > 0, y > 0)", "a b", y=y)

    @costly
    def test_tensordot(self):
        x, y = values("float32", 6, 3, 4), values("float32", 3, 4, 5)
        quick = ["x, y", "x, y, 0", "x, y, axes=([1, 2], [0, 1])", "x, y, (1, 0)", "x[:, :0], y[:0]"]
        more = ["x, y.T, ((-1, 1), (1, 2))", "x, x, 3", "x, y[0], 1", "x, y, ((), ())", "x[0, 0, 0], y, 0"]
        for arguments in quick + more * support.FULL:
            self.assert_equal_values(f"z = tensordot({arguments})", x=x, y=y)
        self.assert_refused("tensordot(x, y, 1)", "axis 2 of x has length 4, but axis 0 of y has length 3", x=x, y=y)
        self.assert_refused("tensordot(x, y, -1)", "axes must be from 0 to 16", x=x, y=y)
        self.assert_refused("tensordot(x, y, (0, 1, 2))", "axes has 3 items", x=x, y=y)


class Large(Products):
    def test_dtypes_and_layouts(self):
        for dtype in self.dtypes(FLOATS, ("float32", "complex64"), 0):
            pairs = itertools.product(layouts(dtype, 101, 130), layouts(dtype, 130, 97))
            for x, y in list(pairs)[: None if support.FULL else 3]:
                self.assert_product(x, y)

    @costly
    def test_sizes_that_are_padded_or_split(self):
        for m, k, n in [(128, 128, 128), (768, 768, 768), (16500, 16, 17), (16, 17, 16500), (70, 16500, 70)]:
            self.assert_product(values("float32", m, k), values("float32", k, n))

    @costly
    def test_batches(self):
        self.assert_product(values("float32", 2, 1, 110, 100), values("float32", 3, 100, 120)[::-1])
        self.assert_product(values("float32", 50, 3, 100), values("float32", 100, 120))

    def test_rounding_and_special_values(self):
        x, y = support.generator("rounding").standard_normal((2, 120, 120), np.float32)
        x[3, 5], y[7, 9] = np.inf, np.nan
        self.assert_agrees("z = x @ y", tolerance=8, x=x, y=y)

    def test_the_command_prints_nothing_but_its_result(self):
        result = run("tools/evcl", "eval", "x = ones((128, 128), float32); (x @ x)[5, 7]")
        self.assertEqual((result.returncode, float(result.stdout), result.stderr), (0, 128, ""))

    @unittest.skipUnless(support.FULL, "large")
    def test_large_sizes_of_every_dtype(self):
        for dtype in self.dtypes(FLOATS[:4], (), 0):
            self.assert_product(values(dtype, 2, 800, 900), values(dtype, 2, 1000, 900).mT)


class Networks(unittest.TestCase):
    @costly
    def test_every_network_learns(self):
        result = run("examples/networks")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        losses = np.array(re.findall(r"loss (\S+) -> (\S+)", result.stdout), float)
        self.assertEqual(losses.shape, (10, 2))
        self.assertTrue((losses[:, 0] > 0.1).all() and (losses[:, 1] < 0.002).all(), result.stdout)

    def test_usage(self):
        self.assertEqual(run("examples/networks", "many").returncode, 2)


if __name__ == "__main__":
    unittest.main()
