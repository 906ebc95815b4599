"""Medians, quantiles and partitions: each kind of selection kernel, on data that is hard for it."""

import unittest

import expressions
import layouts
import numpy as np
import one_liners
import support

METHODS = (
    "linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation "
    "interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased"
).split()

# On both sides of each change of kernel. A quick run has one length for each kind.
LENGTHS = [1, 2, 3, 4, 5, 9, 16, 17, 32, 33, 64, 65, 255, 1001, 2048, 8200, 16384, 16385, 32768, 32769, 70001]
QUICK_LENGTHS = [12, 16, 1000, 1001, 40000]


def hard_rows(dtype, length):
    """Random, few values, all equal, in order, in reverse, neighbouring bits, two far halves, and special values."""
    rng = support.generator("rows", dtype.name, length)
    random = support.random_values(rng, dtype, length)
    special = support.special_values(dtype)
    bits = np.dtype(f"u{min(dtype.itemsize, 8)}")
    rows = [random, rng.choice(random[:3], length), np.full(length, random[0]), np.sort(random), np.sort(random)[::-1]]
    if dtype.kind in "iuf":
        rows.append((np.ones(length, dtype).view(bits) + rng.integers(0, 100, length).astype(bits)).view(dtype))
    numbers = special[~np.isnan(special)]
    rows.append(rng.permutation(np.where(np.arange(length) < length // 2, numbers.min(), numbers.max())))
    rows += [rng.choice(numbers, length), rng.choice(special, length)]
    return np.array(rows, dtype)


def cases(label):
    for dtype in layouts.dtypes(label, "float32", "biuf"):
        for length in LENGTHS if support.FULL else QUICK_LENGTHS:
            yield hard_rows(dtype, length)


class Selection(one_liners.TestCase):
    def test_elements_of_a_rank(self):
        q = np.array([0, 0.1, 0.5, 0.77, 1])
        for x in cases("ranks"):
            with self.subTest(dtype=x.dtype.name, length=x.shape[1]):
                text = "z = quantile(x, q, 1, method='lower')"
                z = expressions.with_evcl(text, {"x": x, "q": q}, "z")["z"]
                self.assert_same(z, expressions.with_numpy(text, {"x": x, "q": q}, "z")["z"], signed_zeros=False)

    def test_medians(self):
        """An even length also needs the next element. The reference cannot overflow."""
        for x in cases("medians"):
            with self.subTest(dtype=x.dtype.name, length=x.shape[1]):
                z = expressions.with_evcl("z = median(x, axis=1)", {"x": x}, "z")["z"]
                wide = x.astype(np.float64) if x.dtype.kind != "f" else support.extended(x)
                with np.errstate(all="ignore"):
                    self.assert_same(z, np.median(wide, axis=1).astype(np.median(x).dtype), signed_zeros=False)

    def assert_partitioned(self, z, x, kth):
        if x.dtype == np.float16:  # which NumPy 2.5 sorts wrongly with AVX-512
            z, x = z.astype(np.float32), x.astype(np.float32)
        whole = np.sort(x)
        np.testing.assert_array_equal(np.sort(z), whole)
        for k in np.atleast_1d(kth) % x.shape[-1]:
            np.testing.assert_array_equal(z[..., k], whole[..., k])
            np.testing.assert_array_equal(np.sort(z[..., :k]), whole[..., :k])

    @layouts.quick_under("gpu")
    def test_partitions(self):
        for dtype in layouts.dtypes("partitions", "float32"):
            for length in [1, 20, 33, 1001, 40000] if support.FULL else [1001]:
                x = hard_rows(dtype, length)
                for kth in (length // 3, [-1, 0, length // 2]) if support.FULL else (length // 3,):
                    with self.subTest(dtype=dtype.name, length=length, kth=kth):
                        text = f"z = partition(x, {kth}); i = argpartition(x, {kth})"
                        results = expressions.with_evcl(text, {"x": x}, "zi")
                        self.assertEqual((results["z"].dtype, results["i"].dtype), (dtype, np.int64))
                        self.assert_partitioned(results["z"], x, kth)
                        self.assert_partitioned(np.take_along_axis(x, results["i"], 1), x, kth)
                        np.testing.assert_array_equal(np.sort(results["i"]), np.indices(x.shape)[1])

    @layouts.quick_under("cpu")
    def test_axes_of_partitions(self):
        self.check_table("""
            partition(m.T, 7, axis=0)[7], partition(m, -3, None)[-3], sort(argpartition(v, 5)[:5])
            y = m.copy(); y.partition(4); y[:, 4], sort(y[:, :4]), sort(m.argpartition(9)[:, 9:])
            partition(v, arange(40)), partition(none, 0, 0), partition(none, 1), partition(v, argmax(v))[argmax(v)]
        """)

    @layouts.quick_under("cpu")
    def test_axes_and_dtypes(self):
        self.check_table(
            """
            * median(m, 0), median(m), median(t, (0, 2), keepdims=True)
            median(t, 1), median(m[::-1, ::3], -1), median(k, 1), median(mask), median(h, 1), median(c, 1), median(3)
            median(none, 0), median(none, 1), median(none), median(holes, 0), median(t, ()), median([1, 2, 4, 9])
            y = m.copy(); y[:, 3] = median(y[:, :39], 1); y
            median(lib.stride_tricks.sliding_window_view(m, (3, 3)), (-2, -1)), median(broadcast_to(v, (70, 40)), 0)
            * quantile(m, 0.3, 1), percentile(m, 99.5)
            * percentile(m, [5, 50, 95], axis=1)
            quantile(t, w[:6].reshape(2, 3) / 2, (0, 1), keepdims=True)
            quantile(k, 0.4, 0), quantile(k, 1), quantile(h, 0.3)
            quantile(v, float32(0.25)), quantile(v, float64(0.25))
            quantile(k, [0, 1], 1), percentile(k, 100), quantile(2, 0.5)
            quantile(tile(d, 3), linspace(0, 1, 41), 1), quantile(holes, linspace(0, 1, 41)), quantile(m, [], 1)
            quantile(holes, [0.2, 0.9], 0), quantile(none, 0.5, 1), quantile(b, 0.5)
            * nanmedian(holes, 1)
            nanmedian(holes), nanmedian(holes, 0, keepdims=True), nanmedian(k), nanmedian(tile(holes, 1000), 1)
            nanquantile(holes, 0.3, 1), nanpercentile(holes, [0, 40, 100], 1), nanquantile(holes, 0.7, method='higher')
            nanquantile(tile(holes, 3), linspace(0, 1, 20), 1), nanpercentile(k, 20), nanmedian(none, 0)
            quantile(m, [0, 0.3, 1], 1, method='inverted_cdf', weights=n)
            quantile(v, 0.5, method='inverted_cdf', weights=w)
            nanpercentile(holes[:2], 40, 1, method='inverted_cdf', weights=abs(d[:2]))
            """,
            tolerance=4,
        )

    @layouts.quick_under("cpu")
    def test_methods(self):
        """The host places a scalar, and the device an array. Sixteenths of 8 and 9 elements meet every tie."""
        q = np.append(np.arange(17) / 16, [0.01, 0.3, 0.99])
        for method in METHODS:
            for length in (8, 9, 1):
                x = hard_rows(np.dtype(np.float64), length)[0]
                call = f"quantile(x, q, method='{method}')"
                if support.FULL or method == "closest_observation":
                    self.assert_agrees(f"z = {call}", tolerance=4, x=x, q=q)
                for one in q:
                    self.assert_agrees(f"z = {call}", tolerance=4, x=x, q=float(one))

    @layouts.quick_under("cpu")
    def test_no_overflow_between_neighbours(self):
        x = np.array([[-3e38, 3e38], [1, np.inf], [np.inf, np.inf]], np.float32)
        z = expressions.with_evcl("z = quantile(x, 0.75, 1)", {"x": x}, "z")["z"]
        np.testing.assert_allclose(z, [1.5e38, np.inf, np.inf], rtol=1e-6)

    @layouts.quick_under("cpu")
    def test_refusals(self):
        self.check_refusals("""
            quantile(v, 1.5) => from 0 to 1
            percentile(v, nan) => from 0 to 100
            quantile(c, 0.5) => must be real
            quantile(v, 0.5, method='best') => not one of
            quantile(v, 0.5, weights=w) => only the method inverted_cdf
            quantile(m, 0.5, method='inverted_cdf', weights=w) => the weights have shape
            median(m, 2) => axis
            partition(v, 40) => kth is out of range
            partition(v, 1.0) => kth must be an integer
            partition(v[0], 0) => axis
            * percentile(m, [5, 50, 101], axis=1) =>> from 0 to 100
            partition(v, [1, -41]) =>> index -41 is out of range
            quantile(v, 0.5, method='inverted_cdf', weights=-w) =>> a weight is negative
            quantile(v, 0.5, method='inverted_cdf', weights=0 * w) =>> sum to zero
        """)


if __name__ == "__main__":
    unittest.main()
