"""Sorts, searches and runs of equal keys against NumPy, through expressions."""

import os
import unittest

import expressions
import numpy as np
import support

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
QUICK_SHAPES = [(37,), (1000,)]
ALL_SHAPES = [*QUICK_SHAPES, (1,), (0, 3), (5, 90), (4, 3, 20), (2, 1000), (2400, 2), (4352,), (3, 9000), (70001,)]


def stable_order(x, axis=-1, descending=False):
    """NumPy's descending=True, which older releases lack."""
    if descending:
        x = -x if x.dtype.kind in "fc" else ~x
    return np.argsort(x, axis, stable=True)


def sort_by_key(keys, values, axis=-1, descending=False):
    order = stable_order(keys, axis, descending)
    return tuple(np.take_along_axis(np.broadcast_to(x, keys.shape), order, axis) for x in (keys, values))


def top_k(x, k, axis=-1, smallest=False):
    order = stable_order(x, axis, not smallest).take(np.arange(k), axis)
    return np.take_along_axis(x, order, axis), order


def reduce_by_key(keys, values, reduction="sum", dtype=None, equal_nan=False):
    continues = (keys[1:] == keys[:-1]) | (equal_nan & np.isnan(keys[1:]) & np.isnan(keys[:-1]))
    starts = np.flatnonzero(np.concatenate([[True], ~continues]))
    return keys[starts], UFUNCS[reduction].reduceat(values, starts, dtype=dtype)


def reduce_by_key_bounded(keys, values, capacity):
    run_keys, reduced = reduce_by_key(keys, values)
    return run_keys[:capacity], reduced[:capacity], np.int64(len(run_keys))


def unique_counts_bounded(x, capacity):
    values, counts = np.unique(x, return_counts=True, equal_nan=False)
    return values[:capacity], counts[:capacity], np.int64(len(values))


for reference in (sort_by_key, top_k, reduce_by_key, reduce_by_key_bounded, unique_counts_bounded):
    setattr(expressions.references, reference.__name__, reference)


def random_keys(rng, dtype, shape):
    """Hard values, with many ties."""
    pool = support.hard_values(rng, dtype, int(rng.choice([5, 500])))
    return rng.choice(pool, shape).copy()


def random_view(rng, dtype, shape):
    """Every layout costs a kernel to copy it, so a quick run only has C order."""
    if not support.FULL:
        return random_keys(rng, dtype, shape)
    steps, order = rng.choice([1, 1, -1, 2], len(shape)), rng.permutation(len(shape))
    base = random_keys(rng, dtype, [shape[axis] * abs(steps[axis]) for axis in order])
    return base.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]


class Sorting(expressions.TestCase):
    def dtypes(self, label, quick):
        """A quick run takes one of `quick`, which varies with the schedule and the seed."""
        usable = [dtype for dtype in self.device.dtypes if support.FULL or dtype.name in quick.split()]
        return support.sample(usable, label)

    def rows(self, rng, dtype):
        """Arrays, each with an axis and a direction."""
        for shape in ALL_SHAPES if support.FULL else QUICK_SHAPES:
            axis = int(rng.integers(-len(shape), len(shape)))
            yield random_view(rng, dtype, shape), axis, bool(rng.integers(2))

    def assert_sorts(self, x, axis, descending):
        """Bit for bit, which shows the order of zeros and of NaNs."""
        options = f"axis={axis}, descending={descending}"
        with self.subTest(dtype=x.dtype.name, shape=x.shape, strides=x.strides, options=options):
            results = expressions.with_evcl(f"z = sort(x, {options}); i = argsort(x, {options})", {"x": x}, "zi")
            order = stable_order(x, axis, descending)
            self.assert_same(results["i"], order)
            self.assertEqual(results["z"].tobytes(), np.take_along_axis(x, order, axis).tobytes())

    def test_sort_and_argsort(self):
        for dtype in self.dtypes("sort", "float16 float64 complex64"):
            for x, axis, descending in self.rows(support.generator("sort", dtype.name), dtype):
                self.assert_sorts(x, axis, descending)

    @unittest.skipUnless(support.FULL, "EVCL_TEST_FULL=1 runs it")
    def test_bytes_take_a_single_pass_even_in_place(self):
        x = random_keys(support.generator("bytes"), np.dtype("int8"), 70001)
        self.assert_agrees("x.sort(); z = x", x=x)

    def test_many_short_rows_along_any_axis(self):
        cases = [((11003, 3), 1), ((3, 11003), 0), ((700, 8, 7), 1), ((2100, 16), 1), ((2, 17000), 0)]
        for dtype in self.dtypes("short", "float32"):
            rng = support.generator("short", dtype.name)
            for shape, axis in cases if support.FULL else cases[:2]:
                x, descending = random_keys(rng, dtype, shape), bool(rng.integers(2))
                self.assert_sorts(x, axis, descending)
                text = f"k, z = evcl.sort_by_key(x, v, axis={axis}, descending={descending})"
                text += f"; x.sort({axis}, stable=True)"
                self.assert_agrees(text, "k z x", x=x, v=random_keys(rng, np.dtype("int32"), shape))

    def test_numpy_keywords(self):
        x = random_keys(support.generator("keywords"), np.dtype("int32"), (4, 5))
        self.assert_agrees("z = sort(x, axis=None); i = x.argsort(kind='stable'); x.sort()", "z i x", x=x)
        self.assert_refused("z = sort(x, kind='bubble')", "kind", x=x)
        self.assert_refused("z = sort(x, axis=2)", "axis 2", x=x)

    def test_sort_by_key(self):
        rng = support.generator("pairs")
        for dtype in self.dtypes("pairs", "int32"):
            value_dtype = rng.choice(self.device.dtypes) if support.FULL else dtype
            for x, axis, descending in self.rows(rng, dtype):
                text = f"k, z = evcl.sort_by_key(x, v, axis={axis}, descending={descending})"
                self.assert_agrees(text, "k z", x=x, v=random_view(rng, value_dtype, x.shape))

    def test_top_k(self):
        for dtype in self.dtypes("top", "int32"):
            rng = support.generator("top", dtype.name)
            for x, axis, smallest in self.rows(rng, dtype):
                k = min(x.shape[axis], int(rng.choice([1, 3, 20]) if support.FULL else 20))
                self.assert_agrees(f"z, i = evcl.top_k(x, {k}, axis={axis}, smallest={smallest})", "z i", x=x)

    def test_searchsorted(self):
        for dtype in self.dtypes("search", "float32 complex64"):
            rng = support.generator("search", dtype.name)
            for length in (0, 1, 2, 7, 1000):
                x = random_keys(rng, dtype, length)
                values = np.concatenate([x, random_keys(rng, dtype, 100)])
                text = "z = searchsorted(s, v); r = s.searchsorted(v, side='right')"
                self.assert_agrees(text, "z r", s=np.sort(x), v=values)
                if support.FULL:
                    self.assert_agrees("z = searchsorted(x, v, sorter=i)", x=x, v=values, i=stable_order(x))

    def test_many_searches_of_a_long_vector(self):
        for dtype in self.dtypes("search", "float32"):
            rng = support.generator("tree", dtype.name)
            for length in (2**16 - 1, 2**16, 2**16 + 4099):
                x = random_keys(rng, dtype, length)
                values = np.concatenate([x, random_keys(rng, dtype, 100)])
                text = "z = searchsorted(s[::-1], v); r = searchsorted(s[::-1], v, side='right')"
                self.assert_agrees(text, "z r", s=np.sort(x)[::-1].copy(), v=values)

    @unittest.skipUnless(support.FULL and not os.environ.get("EVCL_NO_FP64"), "EVCL_TEST_FULL=1 runs it, with doubles")
    def test_searchsorted_promotes(self):
        for dtype in ("bool", "uint8", "int32", "uint64", "float32"):
            x = np.array([0, 0.1, 1, 1, 200]).astype(dtype)
            for value in (1, -1, 300, 0.1, 1j, np.int8(-3), np.array([[0.5, 1], [-1, 1e9]], "float32")):
                self.assert_agrees("z = searchsorted(x, v); r = searchsorted(x, v, 'right')", "z r", x=x, v=value)

    def test_unique(self):
        for dtype in self.dtypes("unique", "int32"):
            rng = support.generator("unique", dtype.name)
            for x, _, equal_nan in self.rows(rng, dtype):
                self.assert_agrees("z, i, n, c = unique_all(x)", "z i n c", x=x)
                text = f"z, i, c = unique(x, return_index=True, return_counts=True, equal_nan={equal_nan})"
                self.assert_agrees(text, "z i c", x=x)

    def test_runs_of_any_length_are_counted(self):
        """Some span several of the parts that work-groups take."""
        rng = support.generator("lengths")
        for longest in (1, 70000):
            lengths = np.concatenate([[longest], rng.integers(1, 4, 9000), [longest, 1, 2 * longest, 5, longest]])
            x = rng.permutation(np.repeat(np.arange(lengths.size, dtype="int32") * 1001, lengths))
            self.assert_agrees("z, c = unique_counts(x)", "z c", x=x)

    def test_forms_with_fewer_results(self):
        x = np.array([4, 4, -1, 7, 7, 7, 4], "int32")
        self.assert_agrees("z = unique(x); v, c = unique_counts(x); w, n = unique_inverse(x)", "z v c w n", x=x)
        self.assert_agrees("c = unique_counts(x).counts; n = unique_inverse(x).inverse_indices", "c n", x=x)
        self.assert_agrees("z = sort(unique_values(x))", x=x)
        self.assert_agrees("z, c, n = evcl.unique_counts_bounded(x, 2)", "z c n", x=x)
        self.assert_refused("z, n = evcl.unique_values_bounded(x, 0)", "capacity is 0, but must be positive", x=x)
        self.assert_agrees("k, z, n = evcl.reduce_by_key_bounded(x, v, capacity=3)", "k z n", x=x, v=np.arange(7))

    def test_reduce_by_key(self):
        """Small whole numbers, whose sums and products are exact in any order."""
        for dtype in self.dtypes("reduce", "int16 float32"):
            rng = support.generator("reduce", dtype.name)
            for reduction in support.sample(list(UFUNCS), "reduction"):
                for shape in [(1,), (500,)] + ([(20000,), (300, 2, 3)] if support.FULL else []):
                    keys = np.repeat(rng.choice([0.0, -0.0, 1, 2, np.nan], shape[0]), 3)[: shape[0]].astype("float32")
                    values = rng.choice([-1, 1, 1, 1, 1, 2], shape).astype(dtype)
                    text = f"k, z = evcl.reduce_by_key(x, v, '{reduction}', equal_nan=True)"
                    self.assert_agrees(text, "k z", tolerance=1, x=keys, v=values)


if __name__ == "__main__":
    unittest.main()
