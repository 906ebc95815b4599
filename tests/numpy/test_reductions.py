"""Every reduction against NumPy, in extended precision where it rounds."""

import itertools
import os
import unittest

import numpy as np
import support
from binding import RefusedError

EXACT = ["min", "max", "argmin", "argmax", "any", "all", "count_nonzero"]
ROUNDED = ["sum", "prod", "mean", "var", "std", "vector_norm"]


def reference(name, *operands, **options):
    function = np.linalg.vector_norm if name == "vector_norm" else getattr(np, name)
    return np.asarray(function(*operands, **options))


def values_for(name, rng, dtype, shape):
    x = support.random_values(rng, dtype, shape)
    if name == "prod":  # neither zero nor infinite in the end
        return (1 + x / 500).astype(dtype) if dtype.kind in "fc" else x | dtype.type(1)
    if name in ("any", "all"):
        return np.where((rng.random(shape) < 0.01) == (name == "any"), x | 1 if dtype.kind in "iu" else 1, 0).astype(
            dtype
        )
    if name in EXACT and dtype.kind in "fc":  # ties, and now and then a NaN or an infinity
        return np.where(rng.random(shape) < 0.002, rng.choice(support.special_values(dtype), shape), np.round(x))
    return x


class Reductions(support.TestCase):
    def check(self, name, *operands, **options):
        expected, actual = reference(name, *operands, **options), self.device.reduce(name, *operands, **options)
        if name in EXACT or expected.dtype.kind not in "fc":
            if expected.dtype.kind == "c":  # of several NaNs, any may be the extreme
                actual, expected = (np.where(np.isnan(z), np.nan, z) for z in (actual, expected))
            self.assert_same(actual, expected, signed_zeros=False)
            return
        options.pop("dtype", None)
        wide = [support.extended(operand) for operand in operands]
        exact = reference(name, *wide, **options)
        # A sum's error scales with its terms, and a product's with their number.
        scale = abs(reference(name, *map(abs, wide), **options) if name in ("sum", "mean", "dot", "vecdot") else exact)
        accumulator = np.finfo(np.result_type(expected.dtype, np.float32))
        roundings = 2 * wide[0].size / max(exact.size, 1) if name == "prod" else 16
        allowed = (roundings * accumulator.eps + np.finfo(expected.dtype).eps) * scale + np.finfo(expected.dtype).tiny
        same = (actual == exact.astype(actual.dtype)) | (np.isnan(actual) & np.isnan(exact))
        self.assert_where((abs(actual - exact) <= allowed) | same, actual, expected)

    def usable(self, name, arity=1):
        return [d for d in self.device.dtypes if self.device.has(reference(name, *[np.ones(1, d)] * arity).dtype)]

    def test_result_dtypes_and_shapes(self):
        """An empty result needs no kernel, so this covers every dtype."""
        for name, keepdims, axis in itertools.product(EXACT + ROUNDED, (False, True), (1, -1)):
            for dtype in self.usable(name):
                with self.subTest(name=name, dtype=dtype.name, keepdims=keepdims, axis=axis):
                    self.check(name, np.zeros((0, 3, 2), dtype), axis=axis, keepdims=keepdims)

    def test_values(self):
        for name in EXACT + ROUNDED:
            cases = list(itertools.product(self.usable(name), (0, 1)))
            for dtype, axis in support.sample(cases, name, always=[(np.dtype("float32"), 1)], more=2):
                with self.subTest(name=name, dtype=dtype.name, axis=axis):
                    self.check(name, values_for(name, support.generator(name), dtype, (85, 83)), axis=axis)

    def test_long_reductions_in_several_stages(self):
        dtypes = [np.dtype(name) for name in ("float32", "uint8", "complex64", "float16")]
        cases = list(itertools.product(["sum", "argmin", "max", "var"], dtypes, (None, 0)))
        for name, dtype, axis in support.sample(cases, "long", always=[("var", dtypes[0], 0)], more=3):
            if dtype in self.usable(name):
                with self.subTest(name=name, dtype=dtype.name, axis=axis):
                    self.check(name, values_for(name, support.generator(name), dtype, (30011, 37)), axis=axis)

    def test_views_and_sets_of_axes(self):
        rng = support.generator("views")
        for _ in range(60 if support.FULL else 5):
            base = values_for("max", rng, np.dtype("float32"), tuple(rng.integers(1, 24, 4)))
            x = base[tuple(slice(None, None, rng.choice([1, 1, -1, 2])) for _ in range(4))].transpose(
                rng.permutation(4)
            )
            axis = tuple(int(a) for a in rng.permutation(4)[: rng.integers(0, 5)])
            with self.subTest(shape=x.shape, strides=x.strides, axis=axis):
                self.check("max", x, axis=axis, keepdims=bool(rng.integers(2)))
                self.check("argmax", x, axis=axis[0] if len(axis) % 2 else None)

    def test_empty_axes(self):
        x = np.zeros((0, 20), np.float32)
        for name in support.sample([*ROUNDED, "any", "all", "count_nonzero"], "empty", always=["prod", "mean"]):
            with self.subTest(name=name):
                self.check(name, x, axis=0)
        for name in ("min", "max", "argmin", "argmax"):
            with self.subTest(name=name), self.assertRaisesRegex(RefusedError, "empty axis"):
                self.device.reduce(name, x, axis=0)

    def test_accumulator_dtypes(self):
        cases = [("sum", "int32", "int8"), ("sum", "float16", "float32"), ("prod", "uint8", "uint16")]
        cases += [("mean", "int16", "float32"), ("var", "float32", "float64"), ("sum", "float32", "complex128")]
        for name, dtype, accumulator in support.sample(cases, "accumulators", more=3):
            if self.device.has(accumulator):
                with self.subTest(name=name, dtype=dtype, accumulator=accumulator):
                    self.check(name, values_for(name, support.generator(), np.dtype(dtype), 999), dtype=accumulator)

    def test_variance_far_from_zero_and_corrected(self):
        x = (1000 + support.generator().standard_normal((85, 83))).astype(np.float32)
        for correction in (0, 1, 2.5, 83, 100):
            with self.subTest(correction=correction):
                self.check("var", x, axis=1, correction=correction)

    def test_norm_orders(self):
        for dtype in support.sample([np.dtype("float32"), np.dtype("complex64")], "norm"):
            x = support.random_values(support.generator(), dtype, (9, 83))
            x[0, 0] = 0
            for order in (0, 1, 2, 3, 1.5, -1, np.inf, -np.inf):
                with self.subTest(dtype=dtype.name, ord=order):
                    self.check("vector_norm", x, axis=1, ord=order)

    def test_more_work_groups_than_one_dimension_takes(self):
        """Rows of two that cannot be merged give a part for every 256 of them."""
        if os.environ.get("EVCL_SCHEDULE") == "gpu" and not support.FULL:
            self.skipTest("it takes minutes in a GPU's schedule on a CPU")
        x = np.broadcast_to(np.array([1, 2], np.uint8), (2**30 + 1024, 2))
        self.assert_same(self.device.reduce("sum", x), np.uint64(3 * len(x)))

    def test_dot(self):
        for dtype in support.sample(self.usable("dot", 2), "dot", always=[np.dtype("complex64")]):
            x, y = (support.random_values(support.generator(i), dtype, 1001) for i in range(2))
            with self.subTest(dtype=dtype.name):
                self.check("dot", x, y)
                self.check("vecdot", x, y)
        x = np.full(1000, 100, np.int8)
        self.assert_same(self.device.reduce("dot", x, x, dtype="int32"), np.int32(10**7))

    def test_vecdot_broadcasts_the_other_axes(self):
        cases = [((5, 1, 40), (7, 40), -1), ((40, 5, 3), (40, 3), 0), ((6, 40, 1), (40, 9), -2)]
        for (left, right, axis), keepdims in itertools.product(cases, (False, True)):
            x, y = (support.random_values(support.generator(s), np.dtype("int32"), s) for s in (left, right))
            with self.subTest(left=left, right=right, axis=axis, keepdims=keepdims):
                self.check("vecdot", x, y, axis=axis, keepdims=keepdims)
        with self.assertRaisesRegex(RefusedError, "x has length 3 and y has length 1"):
            self.device.reduce("vecdot", np.ones(3, np.float32), np.ones(1, np.float32))


class Alignment(support.TestCase):
    def test_column_sums_at_every_offset(self):
        """Rows this long make the GPU schedule shift its vectors to where they are aligned."""
        base = support.generator().integers(-99, 99, (600, 520)).astype(np.float32)
        for rows, first, stop in ((600, 1, 518), (600, 3, 520), (600, 2, 515), (9, 1, 513), (9, 3, 519)):
            x = base[:rows, first:stop]
            self.assert_same(self.device.reduce("sum", x, axis=0), x.sum(0))


if __name__ == "__main__":
    unittest.main()
