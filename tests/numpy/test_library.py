"""The functions of lib/lang/library/, against NumPy's."""

import unittest

import expressions
import numpy as np
import one_liners
import scipy.stats
import support


class Tables(one_liners.TestCase):
    def test_arrays(self):
        self.check_table("""
            block([[m, m[:, :2]], [k, k[:, :2]]])
            block([1, 2.5, v])
            block([[[t]], [[t]]])
            block(v)
            fromiter((i * i for i in range(5)), float)
            fromiter(range(50), int8, 3)
            a = asfortranarray(m); (a, a.strides, m.T.strides, m[::-2].strides)
            (require(u, float32), require(m.T, requirements='C').strides, asarray_chkfinite([1, 2]))
            a = m[:, :6]; (a[triu_indices_from(a, 1)], m[tril_indices_from(m, -1)], a[diag_indices_from(a)])
            mask_indices(3, triu, 1)
            * putmask(v, v > 0, 0); v
            putmask(m, m > 0, [1, 2, 3]); m
            place(m.T, m.T > 0, [1, 2, 3]); m
            place(v, v > 9, []); v
            m.compress([True, False, True], axis=0)
            (k.byteswap(), n[::2].byteswap(), b.byteswap(), c.byteswap().byteswap())
            lib.stride_tricks.as_strided(u, (3, 4), (2 * u.strides[0], u.itemsize))
            (sort_complex(c[0]), sort_complex(b), sort_complex(v))
            (real_if_close(c.real + 1e-9j), real_if_close(c), real_if_close(v))
            (array(b.tolist()), v[:2].tolist(), h[0, 0].tolist(), mask.tolist()[3], none.tolist())
            (v * u.tolist()[1]).dtype == float32
            split(u, array([3, 7]))
            split(u, flatnonzero(diff(n) > 8) + 1)
            (True_, False_, little_endian, m[index_exp[1]], broadcast_to(array=v, shape=(2, 40)))
        """)
        self.check_table(
            """
            (emath.sqrt(v), emath.sqrt(w), emath.sqrt(-4), emath.log(u), emath.log2(v), emath.log10(w))
            (emath.logn(2, u), emath.power([-2, 4], -2), emath.arccos(u), emath.arcsin(w / 2), emath.arctanh(u))
            """,
            16,
        )
        self.check_refusals("""
            block([[v], v]) => column 1: block: the lists are not all nested equally deep
            block([(1, 2)]) => it takes lists, not tuples
            block([m, v]) => block:
            fromiter(range(2), int, 3) => fewer items than count
            asarray_chkfinite(odd) =>> line 1: the array holds an infinity or a NaN
            lib.stride_tricks.as_strided(u, (50,), (8,)) => as_strided:
            _require(True, '') => unknown name '_require'
            ndarray(3) => use empty() or asarray()
        """)

    def test_functions_of_functions(self):
        self.check_table("""
            * fromfunction(lambda i, j: 10 * i + j, (2, 3), dtype=int)
            apply_along_axis(lambda r, a: r.max() - a, 0, m, 2)
            apply_along_axis(sort, 1, t)
            apply_along_axis(diag, -2, t)
            apply_over_axes(max, t, [0, -1])
            vectorize(lambda a, b: a * 2 if a > b else b)(t[0], t[1, 0])
            vectorize(lambda a: a > 0, otypes=[int])(v)
            piecewise(u, [u < 0, u > 1], [-1, 1])
            piecewise(u, u < 0, [lambda a, s: -a, lambda a, s: a * s], 3)
        """)
        self.check_refusals("""
            apply_along_axis(lambda r: r + nosuch, 0, m) => column 32: unknown name 'nosuch'
            apply_along_axis(sum, 1, none) => there is nothing to call the function on
            piecewise(u, [u < 0], [1, 2, 3]) => a function for each condition
        """)

    def test_polynomials(self):
        self.check_table(
            """
            (polyadd([1, 2], n[:3]), polysub([1, 2], [3.5]))
            polymul([0, 1, 2], u[:3])
            polydiv(w[:9], [2, 1])
            polydiv([1, -3, 2], [1, -1])
            (polyder(n[:5], 2), polyder([3]), polyint(v[:3], 2, [1, 2]), polyint([1, 2]))
            (poly(u[:7]), poly([1j, -1j]), poly([1j, 2]), poly(d[:3, :3]), poly([]))
            (sort(roots([0, 1, -3, 2, 0])), sort_complex(roots([1, 0, 4])), roots([3]), roots([0]))
            polyfit(u, w, 2)
            polyfit(n, d.T, 1, w=w, cov=True)
            polyfit(u, w, 3, full=True)[:2]
            polyfit(v, v * v, 2, cov='unscaled')
            (polynomial.polynomial.polyval(u, [1, 2, 3]), polynomial.polynomial.polyfit(u, w, 2))
            """,
            1000,
        )
        self.check_refusals("""
            polyfit(u, w[1:], 1) => y must have an element or a row for each of x
            polyder(m) => the coefficients must be a vector
        """)

    def test_keywords(self):
        self.check_table("""
            * (zeros_like(m, shape=3), full_like(k, 2.5, shape=(2, 2)), ones_like([1], float32, shape=()))
            arange(stop=5, step=2)
            linspace(0, 1, 5, retstep=True)
            linspace([0, 1], [1, 3], 4, False, True, axis=1)
            meshgrid(u[:3], n[:4], v[:2], sparse=True)
            meshgrid(u[:3], n[:4], sparse=True, indexing='ij', copy=False)
            meshgrid(u[:3], n[:4], copy=False)
            unique(k[:, :3].T % 2, True, True, True, axis=1)
            unique(k.reshape(40, 3, 2) > 5, axis=0, return_counts=True)
            (unique(none, axis=0), unique(n, axis=0), unique(n, sorted=False).size)
            a = m.T[:, :3]; fill_diagonal(a, [1, 2], wrap=True); m
        """)
        self.check_table(
            """
            (var(u, mean=1), m.std(1, ddof=1, mean=m.mean(1, keepdims=True)), var(n, mean=n.mean()))
            (nansum(holes, 1, where=mask), nanprod(holes[0], initial=2), nanmax(holes, 1, initial=0))
            (nanmin(holes, where=mask, initial=9), nanmean(holes, 1, where=mask), nanstd(holes, where=mask))
            """,
            16,
        )
        self.check_refusals("""
            zeros_like(m, shape=3, colour=1) => zeros_like: it takes no keyword
            unique(m, axis=2) => unique:
            var(m, axis=5, mean=1) => axis 5
            key = 1; max(none) => no result over an empty axis
        """)

    def test_histograms(self):
        rules = ("auto", "fd", "doane", "scott", "rice", "sturges", "sqrt")
        self.check_table("\n".join(f"(histogram(d, '{rule}')[0], histogram(n, '{rule}')[0])" for rule in rules))
        self.check_table(
            """
            histogram(u, bins='auto', range=(-1, 3), density=True)
            (histogram_bin_edges(ones(5), 'fd'), histogram_bin_edges(u[:0], 'auto'))
            """,
            4,
        )
        self.check_refusals("""
            histogram(u, 'auto', weights=w) => cannot be estimated with weights
            histogram(u, 'stone') => bins is 'stone', not one of
            np.histogram_bin_edges(u, bins='Auto') => bins is 'Auto', not one of
            """)

    def test_padding(self):
        self.check_table(
            """
            pad(k, ((1, 0), (0, 2)), constant_values=((1, 2), (3, 4)))
            (pad(v, 2, constant_values=(1, 2)), pad(v, 2, 'empty').shape)
            (pad(k, 2, 'maximum'), pad(k, (1, 2), 'mean', stat_length=(2, 3)), pad(d, 1, 'median'))
            (pad(u, (3, 0), 'linear_ramp'), pad(k, 3, 'linear_ramp', end_values=(5, -4)), pad(v, 1, 'minimum'))
            (pad(n[:4], (8, 2), 'reflect', reflect_type='odd'), pad(b, 2, 'reflect', reflect_type='even'))
            (pad(k[:3, :2], 5, 'symmetric', reflect_type='odd'), pad(u[:1], 2, 'reflect', reflect_type='odd'))
            """,
            4,
        )
        self.check_refusals("""
            pad(v, -1, 'mean') => a width cannot be negative
            pad(none, 1, 'mean') => an axis of length 0
        """)

    def test_ufuncs(self):
        self.check_table("""
            bitwise_or.reduce(n[:3])
            (bitwise_xor.reduce(k, None), bitwise_and.reduce(b, 1, keepdims=True), logical_xor.reduce(n))
            (gcd.reduce(n * 6), lcm.reduce([4, 6, 10]), gcd.reduce([-4]), bitwise_and.reduce(b[:0]))
            (fmax.reduce(holes, 1), fmin.reduce(holes, initial=0), subtract.reduce(u), divide.reduce(b + 1))
            (fmax.accumulate(holes, axis=1), logical_xor.accumulate(mask), subtract.accumulate(m, 1))
        """)
        self.check_table("(logaddexp.reduce(u), hypot.reduce(d), logaddexp.accumulate(u))", 16)
        self.check_refusals("""
            fmax.reduce(none) => the function has no identity
            subtract.reduce(m, None) => only reduce one axis
            add.reduce(m, 3) => axis 3
        """)

    def test_python(self):
        self.check_table("""
            * (sorted([3, 1.5, 2, 9, 0, 7]), sorted(range(30), key=lambda i: i % 3, reverse=True)[:12])
            (sorted(v)[0], sorted([v[0], v[1], v[2]]), array(sorted(t[0], key=lambda r: r[0])))
            * (list(map(pow, [2, 3], range(2))), list(filter(None, [0, 1])), m.shape.index(40))
            * (list(ndindex(2, 1, 2)), list(ndindex(())), iterable(3), iterable(v), iterable(v[0]))
            list(ndenumerate(b[:2, :2]))
            * [min_scalar_type(a) == d for a in (3, -3, 300, 2**40, 1e5, 0.5, 1j, v) for d in (uint8, int8, 'f2', 'f4')]
            * (common_type(v) == float32, common_type(v, n) == float64, common_type(h, c) == complex64)
        """)

    def test_testing(self):
        self.check_table("""
            testing.assert_allclose(v, v + 1e-3, atol=2e-3); testing.assert_array_equal(odd, odd); 1
            testing.assert_almost_equal(u, u + 1e-8); testing.assert_array_less(u, 9); 1
        """)
        self.check_refusals("""
            testing.assert_array_equal(m, v) => the shapes (6, 40) and (40,) differ
            testing.assert_allclose(w, w + 1, err_msg='oh') =>> line 1: 40 of 40 elements are not close. oh
            testing.assert_array_almost_equal(u, u + 1e-5) =>> are not close
        """)

    def test_the_programs_names_are_its_own(self):
        self.assert_agrees("f = polyadd; np = len = a1 = _widened = 2; z = f([np], [len, a1])", p=np.ones(2))


class Random(support.TestCase):
    def draw(self, text):
        return expressions.with_evcl(text, {}, ["z"])["z"]

    def test_the_global_generator(self):
        own = self.draw("r = random.default_rng(5); z = [r.random(9), r.random(9)]")
        self.assert_same(self.draw("random.seed(5); z = [random.rand(9), np.random.random_sample(9)]"), own)
        text = "from numpy.random import rand, seed\nrand(9); seed(5); z = [rand(9), rand(9)]"
        self.assert_same(self.draw(text), own)
        self.assertFalse(np.array_equal(self.draw("z = random.rand(9)"), self.draw("z = random.rand(9)")))

    @unittest.skipUnless(support.FULL, "only in a full run")
    def test_a_loop_draws_anew(self):
        z = self.draw("z = zeros(30)\nfor i in range(30): z[i] = random.randn()")
        self.assertEqual(len(set(z)), 30)
        self.assertEqual(set(self.draw("z = random.RandomState(1).randint(2, 5, 99)")), {2, 3, 4})

    @unittest.skipUnless(support.FULL, "only in a full run")
    def test_distributions(self):
        laws = {"wald([2], 3": scipy.stats.invgauss(2 / 3, scale=3), "f(4, 7": scipy.stats.f(4, 7)}
        for call, law in laws.items():
            z = self.draw(f"random.seed(3); z = random.{call}, size=20000)")
            self.assertGreater(scipy.stats.kstest(z, law.cdf).pvalue, 1e-4, call)

    def test_bad_parameters(self):
        with self.assertRaisesRegex(expressions.binding.RefusedError, "wald: mean must be positive"):
            self.draw("z = random.wald(-1, 1)")


if __name__ == "__main__":
    unittest.main()
