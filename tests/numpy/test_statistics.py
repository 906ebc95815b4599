"""Averages, reductions that skip NaN, bins and calculus, against NumPy."""

import unittest

import expressions
import numpy as np
import one_liners
import support


class Statistics(one_liners.TestCase):
    def test_averages(self):
        self.check_table(
            """
            * average(m, 1, w, returned=True), ptp(m, 1)
            average(m), average(k, 0, returned=True), average(k, weights=abs(k)), average(c, -1, w, keepdims=True)
            average(t, (2, 0), abs(t[:, 0]).T), average(h, 1, abs(h)), average(mask, weights=n), average(2, weights=3)
            average(b, weights=abs(t[:, 0])), average(none, 0), ptp(k)
            ptp(t, (0, 1), keepdims=True), ptp(b, 0), ptp(holes, 1)
            * cov(m)
            cov(v), cov(v, u), cov(m.T, rowvar=False, bias=True), cov(k, n, ddof=3), cov(c), cov(m, dtype=float32)
            cov(d, fweights=n), cov(d, aweights=w), cov(d, fweights=n, aweights=w, ddof=2), cov(d.T, d[:2].T, False)
            cov(v[:1]), cov(none), cov(d[:1], rowvar=False), cov(3.0)
            corrcoef(m)
            corrcoef(v, u), corrcoef(u), corrcoef(c), corrcoef(k.T, rowvar=False), corrcoef(u, u * 0)
            """,
            tolerance=16,
        )

    def test_skipping_nan(self):
        self.check_table(
            """
            * nansum(holes, 1), nanmin(holes, 1), nanmax(holes, 1), nanmean(holes, 1)
            nanvar(holes, 1, ddof=1), nanstd(holes, 1)
            nansum(holes), nanprod(holes, 0), nanmean(holes, keepdims=True), nanstd(holes), nanvar(holes, 0, ddof=3)
            nanargmin(holes, 0), nanargmax(holes), nanargmax(holes[:2], 1, keepdims=True), nanmax(odd), nanmin(odd)
            nancumsum(holes), nancumprod(holes, 0), nancumsum(k, 1)
            nansum(holes, dtype=float64), nanmean(holes, 0, float64)
            nansum(k), nanmean(k, 1), nanvar(k), nanmin(b), nanargmax(mask)
            nansum(none, 0), nanmean(none, 0), nanvar(none, 0)
            nansum(holes, 1, where=mask, initial=2), nanprod(holes, 1, where=mask), nanmin(holes, 1, initial=-1)
            nanmax(holes, 1, where=mask, initial=0), nanmean(holes, 1, where=mask), nanstd(k, 1, where=mask)
            nanvar(holes, 0, ddof=2, where=m > 0), nanmean(holes, where=False), nanmax(none, 0, initial=3)
            y = c + holes; nansum(y, 1), nanmean(y, 1), nanvar(y, 1), nanmax(y[:2], 1)
            y = (h + holes).astype(float16); nanmean(y, 1), nanstd(y, 1), nanmax(y)
            """,
            tolerance=16,
        )
        self.check_table("""
            * nan_to_num(odd), nan_to_num(odd, nan=-1, posinf=7, neginf=-7)
            nan_to_num(odd.astype(float16)), nan_to_num(odd.astype(float64)), nan_to_num(k), nan_to_num(nan)
            nan_to_num(odd[:8].copy().view(complex64), nan=2), nan_to_num(holes, nan=v)
            y = odd.copy(); z = nan_to_num(y[1:], copy=False, posinf=9); z[2] = 4; y
        """)

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_spread_with_a_large_mean_or_range(self):
        x = np.array([1e7 + np.arange(4096) % 7, np.arange(4096) % 2 * 2e20 - 1e20], np.float32)
        x[:, ::5] = np.nan
        z = expressions.with_evcl("z = nanstd(x, 1)", {"x": x}, "z")["z"]
        np.testing.assert_allclose(z, np.nanstd(x.astype(np.float64), 1), rtol=1e-6)

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_correlations_of_huge_and_tiny_numbers(self):
        """Their squares are out of range, so NumPy's own are NaN."""
        d = one_liners.operands()["d"][:3]
        for dtype, scale in ("float64", 1e200), ("float32", 1e30):
            x = (d * [[scale], [1], [1 / scale]]).astype(dtype)
            z = expressions.with_evcl(f"z = corrcoef(x, dtype={dtype})", {"x": x}, "z")["z"]
            self.assert_close(z, np.corrcoef(d).astype(dtype), 16)

    def test_bins(self):
        self.check_table("""
            * digitize(n, [2, 5, 5, 9]), digitize(n, [9, 5, 5, 2], right=True)
            digitize(n, [2, 5, 9], True), digitize(k, [5, 0.5, -3]), digitize(odd, [0, 1]), digitize(0.5, [0, 1])
            digitize(v, []), digitize(v, [0]), digitize(n, [3, 3]), digitize(none, [1, 2])
            histogram2d(u, w, (4, 7))
            histogram2d(v, m[0]), histogram2d(v, u, 3)
            histogram2d(n, k[0], [[0, 3, 11], [-9, 0, 8]]), histogram2d(n, n, [1, 5, 9])
            histogram2d(v, m[0], 5, [[-1, 1], [0, 2]]), histogram2d(u, n, [3, [0, 4, 9]], [(-1, 1), None])
            histogram2d(odd, odd, [-1, 0, 1]), histogram2d(v[:0], v[:0], 2), histogram2d(n * 0, n, 2)
            histogramdd(d[:3].T, (2, 3, 4)), histogramdd([u, w], 3), histogramdd(u), histogramdd([1, 2, 2], 2)
            histogram_bin_edges(v), histogram_bin_edges(k, 4, (0, 1))
            histogram_bin_edges(v, [1, 2]), histogram_bin_edges(none)
        """)
        self.check_table("histogram2d(u, w, (4, [0, 0.2, 2]), density=True, weights=w)", tolerance=16)

    def test_calculus(self):
        self.check_table(
            """
            * gradient(m)
            gradient(v, 0.1), gradient(k), gradient(t, 2, axis=(2, 0)), gradient(m, 2, 3, edge_order=2), gradient(v[:2])
            gradient(u, sort(w)), gradient(d, sort(w), axis=1, edge_order=2), gradient(d, [0, 1, 3, 4, 9, 10], 0.5)
            gradient(b, axis=0), gradient(c, axis=-1), gradient(h, axis=1), gradient(u[:3], [0, 1, 4], edge_order=2)
            * trapezoid(m), trapezoid(m, v)
            trapezoid(k, dx=0.5, axis=0), trapezoid(m, d, axis=0)
            trapezoid(m.T, u, axis=0), trapezoid(c), trapezoid(n, n)
            trapezoid(v[:1]), trapezoid(none, axis=0), trapezoid(v, dx=w[1:]), trapezoid(v, m)
            * polyval(v[:4], m)
            polyval([1, -2, 3], k), polyval([0.5, 1], 3), polyval([], v)
            polyval(v[:3], c), polyval(m[:3], v), polyval(w, 0.9)
            polyval([1, 2], odd), ediff1d(k), ediff1d(v, [1, 2], 0.5), ediff1d(v[:1]), ediff1d(n[:0], to_begin=1)
            """,
            tolerance=16,
        )

    def test_refusals(self):
        self.check_refusals("""
            average(m, weights=w) => the weights have shape
            average(m, 0, w) => the weights have shape
            ptp(mask) => not defined for bool
            ptp(none) => empty
            cov(t) => at most two axes
            cov(m, v[1:]) => does not go with
            cov(m, ddof=0.5) => ddof must be an integer
            cov(m, fweights=n[1:]) => one weight for each observation
            nanmin(none, 0) => empty
            nanmean(holes, dtype=int32) => int32
            nan_to_num(broadcast_to(v, (2, 40)), copy=False) => read-only
            nanmin(holes, where=mask) => needs initial
            digitize(c, [1, 2]) => must be real
            digitize(v, m) => must be a vector
            histogram2d(v, v[1:]) => vectors of one length
            histogram2d(v, v, 0) => bins must be positive
            histogram2d(v, v, 2**40) => overflows
            histogramdd(m.T, (2, 3)) => an item for each
            gradient(v[:1]) => needs more than edge_order
            gradient(v, edge_order=3) => must be 1 or 2
            gradient(m, 1, 2, 3) => 3 spacings for 2 axes
            gradient(v, v[1:]) => the spacing has shape
            trapezoid(v, v[2:]) => broadcast
            polyval(1, v) => first axis
            ediff1d(n, 0.5) => does not cast
            * digitize(n, [2, 6, 5, 9]) =>> neither ascend nor descend
            average(v, weights=n * 0) =>> sum to zero
            nanargmax(holes, 1) =>> all elements of a slice are NaN
            cov(m, fweights=w) =>> not a whole number
            cov(m, aweights=-w) =>> a weight is negative
            histogram2d(v, v, [2, 1, 3]) =>> do not ascend
            histogram2d(odd, odd) =>> not finite
        """)


if __name__ == "__main__":
    unittest.main()
