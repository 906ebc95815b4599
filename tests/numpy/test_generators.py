"""random.default_rng() and its methods: NumPy's shapes and dtypes, and SciPy's distributions."""

import itertools
import unittest

import expressions
import numpy as np
import support
import test_random
from scipy import stats

COUNT = 400_000 if support.FULL else 30_000
UNLIKELY = 1e-6  # the p-value at which a sample fails


def drawn(text, **inputs):
    seeded = f"rng = np.random.default_rng({support.SEED})\n{text if 'z = ' in text else 'z = ' + text}"
    return expressions.with_evcl(seeded, inputs, ["z"])["z"]


def triangular(left, mode, right):
    return stats.triang((mode - left) / (right - left), left, right - left)


class Distributions(expressions.TestCase):
    def assert_follows(self, sample, distribution):
        """A chi-square test on bins that reach far into both tails."""
        tails = 10.0 ** np.arange(np.log10(30 / sample.size), -1.7, 0.5)
        edges = distribution.ppf(np.concatenate([tails, np.arange(1, 50) / 50, 1 - tails]))
        edges = np.unique(edges.astype(sample.dtype))
        if sample.dtype.kind == "f":  # where floats are too coarse to tell the bins apart, they are one
            low, high = (np.nextafter(edges, edges.dtype.type(end)).astype(float) for end in (-np.inf, np.inf))
            sharp = distribution.cdf(high) - distribution.cdf(low) < 3 / sample.size
            edges = edges[sharp & (abs(edges) >= np.finfo(sample.dtype).tiny)]
            self.assertFalse(np.isnan(sample).any())
        self.assertTrue(((distribution.support()[0] <= sample) & (sample <= distribution.support()[1])).all())
        expected = np.diff(distribution.cdf(edges.astype(float)), prepend=0, append=1) * sample.size
        self.assert_counts(np.bincount(np.searchsorted(edges, sample), minlength=edges.size + 1), expected)

    def assert_counts(self, counts, expected):
        possible = expected > 1e-6
        self.assertFalse(counts[~possible].any())
        self.assertGreater(possible.sum(), 1)
        excess = ((counts - expected)[possible] ** 2 / expected[possible]).sum()
        self.assertGreater(stats.chi2.sf(excess, possible.sum() - 1), UNLIKELY)

    def check(self, method, distribution, cases, dtypes=("float32", "float64")):
        """Each case has a row of one draw, so that one kernel serves them all."""
        usable = [dtype for dtype in dtypes if self.device.has(dtype)]
        for dtype in support.sample(usable, method):
            columns = [np.array(column)[:, None] for column in zip(*cases, strict=True)]
            inputs = {f"p{i}": x.astype(dtype) if x.dtype.kind == "f" else x for i, x in enumerate(columns)}
            keyword = "" if isinstance(distribution(*cases[0]).dist, stats.rv_discrete) else f", dtype={dtype}"
            rows = drawn(f"rng.{method}({', '.join(inputs)}, size={len(cases), COUNT}{keyword})", **inputs)
            self.assertEqual(rows.dtype, dtype if keyword else np.int64)
            for i, row in enumerate(rows):
                with self.subTest(method=method, dtype=dtype, parameters=cases[i]):
                    self.assert_follows(row, distribution(*(x[i, 0].item() for x in inputs.values())))

    def test_formulas(self):
        families = {
            "normal": (stats.norm, [(0.0, 1.0), (-5.0, 0.1)]),
            "laplace": (stats.laplace, [(0.0, 1.0), (3.0, 20.0)]),
            "lognormal": (lambda mean, sigma: stats.lognorm(sigma, scale=np.exp(mean)), [(0.0, 1.0), (2.0, 0.5)]),
            "uniform": (lambda low, high: stats.uniform(low, high - low), [(0.0, 1.0), (-8.0, 24.0)]),
            "exponential": (lambda scale: stats.expon(0, scale), [(1.0,), (1e-5,)]),
            "logistic": (stats.logistic, [(0.0, 1.0), (3.0, 20.0)]),
            "gumbel": (stats.gumbel_r, [(0.0, 1.0), (-2.0, 0.5)]),
            "rayleigh": (lambda scale: stats.rayleigh(0, scale), [(1.0,), (40.0,)]),
            "weibull": (stats.weibull_min, [(0.5,), (1.0,), (7.0,)]),
            "pareto": (stats.lomax, [(0.7,), (30.0,)]),
            "power": (stats.powerlaw, [(0.4,), (5.0,)]),
            "triangular": (triangular, [(0.0, 1.0, 4.0), (-1.0, -1.0, 1.0), (0.0, 2.0, 2.0)]),
        }
        for method in support.sample(families, "formulas", always=["exponential"]):
            self.check(method, *families[method])
        if support.FULL:
            self.assert_follows(drawn(f"rng.standard_cauchy({COUNT}, dtype=float32)"), stats.cauchy())

    def test_gamma_and_its_kin(self):
        shapes = [0.01, 0.3, 0.999, 1.0, 2.5, 40.0, 1e4]
        self.check("gamma", lambda shape, scale: stats.gamma(shape, 0, scale), [(shape, 3.0) for shape in shapes])
        self.check("beta", stats.beta, [(0.01, 0.02), (0.5, 0.5), (0.2, 7.0), (1.0, 1.0), (30.0, 0.6), (2e3, 5e3)])
        freedoms = [(0.3,), (1.0,), (2.0,), (7.5,), (300.0,)]
        for method, distribution in support.sample([("chisquare", stats.chi2), ("standard_t", stats.t)], "kin"):
            self.check(method, distribution, freedoms)

    def test_counts(self):
        dtypes = ["float64" if self.device.has("float64") else "float32"]
        means = [0.01, 1.0, 9.99, 10.0, 14.3, 77.7, 1e4, 3e9]
        self.check("poisson", stats.poisson, [(mean,) for mean in means], dtypes)
        trials = [(1, 0.5), (7, 0.9), (19, 0.5), (20, 0.5), (41, 0.27), (1000, 0.985), (10**6, 0.3), (10**12, 4e-12)]
        self.check("binomial", stats.binom, [*trials, (10**10, 0.25)], dtypes)
        if support.FULL:
            self.check("geometric", stats.geom, [(0.9,), (0.2,), (1e-4,)], dtypes)
            self.check("negative_binomial", stats.nbinom, [(1.0, 0.5), (0.3, 0.01), (500.0, 0.9)], dtypes)
            self.check("integers", stats.randint, [(0, 2), (-7, 30), (-(2**40), 2**41 + 5)], dtypes)

    def test_extreme_parameters(self):
        def rows(method, *columns):
            inputs = {f"p{i}": np.array(column)[:, None] for i, column in enumerate(columns)}
            return drawn(f"rng.{method}({', '.join(inputs)}, size={len(columns[0]), COUNT})", **inputs)

        if not self.device.has("float64"):
            self.skipTest("the parameters are float64")
        counts = rows("poisson", [0, 2.0**62])
        self.assertFalse(counts[0].any())
        self.assert_follows((counts[1] - 2**62) / 2**31, stats.norm())
        self.assert_counts(np.bincount(counts[1] % 4), np.full(4, COUNT / 4))
        counts = rows("binomial", [0, 9, 9, 2**63 - 1], [0.5, 0, 1, 0.5])
        self.assertTrue((counts[:3] == [[0], [0], [9]]).all())
        self.assert_follows((counts[3] - 2**62) / 2**30.5, stats.norm())
        values = rows("gamma", [0, np.inf, np.nan, 1e300], [1.0, 1, 1, 0])
        self.assert_same(values, np.broadcast_to([[0], [np.inf], [np.nan], [0]], values.shape))

    def test_vectors(self):
        p = np.array([0.1, 0, 0.25, 0.6, 0.05], np.float32)
        for method in support.sample(["multinomial", "dirichlet"], "vectors"):
            rows = drawn(f"rng.{method}({'50, p' if method == 'multinomial' else '4 * p'}, {COUNT})", p=p)
            np.testing.assert_allclose(rows.sum(axis=1), 50 if method == "multinomial" else 1, 1e-6)
            self.assertFalse(rows[:, 1].any())
            for column, share in zip(rows.T[p > 0], p[p > 0].astype(float), strict=True):
                marginal = stats.binom(50, share) if method == "multinomial" else stats.beta(4 * share, 4 - 4 * share)
                self.assert_follows(column, marginal)

    @unittest.skipUnless(support.FULL, "it costs the kernels of eigh")
    def test_multivariate_normal(self):
        """Each projection is normal. The matrix is singular, so one of them does not vary."""
        factor, mean = np.array([[2, 0], [1, -1], [3, -1]], np.float32), np.array([1, -2, 5], np.float32)
        rows = drawn(f"rng.multivariate_normal(mean, cov, {COUNT})", mean=mean, cov=factor @ factor.T)
        for direction in np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, -2, 0], [0, 3, -1]]):
            self.assert_follows(rows @ direction, stats.norm(mean @ direction, np.linalg.norm(direction @ factor)))
        np.testing.assert_allclose(rows @ [1, 1, -1], -6, atol=0.02)
        for cov in "[[1, 2], [2, 1]]", "[[2, 1], [0, 2]]":
            self.assert_refused(f"random.default_rng(1).multivariate_normal([0, 0], {cov})", "semidefinite")

    def test_weighted_choice(self):
        p = support.generator().random(300) * (np.arange(300) % 3 == 1) + 0.2 * (np.arange(300) % 3 == 1)
        p = (p / p.sum()).astype(np.float32)
        picks = drawn(f"rng.choice(300, {COUNT}, p=p)", p=p)
        self.assert_counts(np.bincount(picks, minlength=300), p * COUNT)
        self.assert_refused("random.default_rng(1).choice(300, 5, p=p)", "do not sum to 1", p=p * 5)
        self.assert_refused("random.default_rng(1).choice(300, 5, p=p)", "outside [0, 1]", p=-p)

    @unittest.skipUnless(support.FULL, "it costs the kernels of a sort")
    def test_weighted_choice_without_replacement(self):
        """Of many candidates in a few classes, the first picks follow the weights of the classes."""
        weights = np.array([1, 0, 3, 6], np.float32)
        p = np.tile(weights / 10 / 50000, 50000)
        picks = drawn("rng.choice(len(p), 1000, replace=False, p=p)", p=p)
        self.assertEqual(np.unique(picks).size, 1000)
        self.assert_counts(np.bincount(picks % 4), weights * 100)
        text = "random.default_rng(1).choice(len(p), 150001, replace=False, p=p)"
        self.assert_refused(text, "fewer probabilities are above 0", p=p)

    @unittest.skipUnless(support.FULL, "it costs the kernels of a sort")
    def test_choice_of_a_few_from_many(self):
        for population in (40000, 10**15):
            picks = drawn(f"rng.choice({population}, 4000, replace=False)")
            self.assertEqual(np.unique(picks).size, 4000)
            self.assert_counts(np.bincount(picks // (population // 20)), np.full(20, 200))
            self.assertGreater(stats.pearsonr(picks, np.arange(4000)).pvalue, UNLIKELY)


class Methods(expressions.TestCase):
    def test_shapes_and_dtypes_are_those_of_numpy(self):
        if not self.device.has("float64"):
            self.skipTest("results differ by design on a device without doubles")
        inputs = {"m": np.arange(12, dtype=np.int16).reshape(3, 4), "f": np.ones(2, np.float32)}
        empty = """random((0, 2)); random(0, float32); standard_normal(size=(3, 0)); normal(m[:0], 2); uniform(size=0);
            lognormal(size=0); laplace(size=0); exponential(f[:0]); standard_exponential(0, float32, 'inv');
            gamma(m[:0], m[:1]); standard_gamma(1, 0, float32); chisquare(2, 0); beta(1, 2, (0, 3)); standard_t(3, 0);
            poisson(size=0); binomial(m[:0], 0.5); geometric(0.5, 0); integers(5, size=0, dtype=uint8); choice(0, 0);
            integers(0, 2**64, 0, uint64); integers(1e6, size=0); logistic(size=0); gumbel(f[:0]); rayleigh(2, 0);
            standard_cauchy(0); weibull(m[:0]); pareto(2, 0); power(2, (0, 2)); negative_binomial(3, 0.5, 0);
            choice(m, (2, 0), axis=1); permutation(0); permuted(m[:0])""".split(";")
        others = """random() * f; normal() * f; integers(3) * f; poisson(2) * f; choice(m); choice(5); choice([1.5, 2]);
            choice(m, 2, False, axis=-1); choice(m, (2, 2), p=[0.5, 0.25, 0.25]); integers([1, 2], 9, (3, 2), int8);
            permutation(m, 1); permuted(m); dirichlet([1, 2]); multinomial(3, [1.0]); multinomial([3, 4], f / 2);
            spawn(2)[1].random(3); triangular(-1, 0, m + 1); multivariate_normal(f, diag(f), (2, 3))""".split(";")
        for call in map(str.strip, empty + support.sample(others, "shapes", always=others[:1])):
            with self.subTest(call=call):
                text = f"z = random.default_rng(0).{call}"
                ours, theirs = (run(text, inputs, "z")["z"] for run in (expressions.with_evcl, expressions.with_numpy))
                self.assertEqual((ours.dtype, ours.shape), (theirs.dtype, theirs.shape))

    def test_they_continue_the_stream(self):
        x = np.arange(60, dtype=np.int32).reshape(6, 10)
        text = """rng = random.default_rng(7); a = rng.random(9, float32); b = rng.integers(1, 6, 50, endpoint=True)
c = rng.exponential(2, 9, dtype=float32); rng.shuffle(x); d = rng.permutation(6); s = random.default_rng(rng)"""
        actual = expressions.with_evcl(text, {"x": x}, list("abcdxs"))
        stream = test_random.random_seed(7)
        self.assert_same(actual["a"], test_random.random_uniform(stream, 9, np.float32))
        self.assert_same(actual["b"], test_random.random_integers(stream, 1, 7, 50))
        self.assert_close(actual["c"], -2 * np.log(1 - test_random.random_uniform(stream, 9, np.float32)), 4)
        self.assert_same(actual["x"], test_random.random_shuffle(stream, x))
        self.assert_same(actual["d"], test_random.random_permutation(stream, 6))
        self.assert_same(actual["s"], stream)

    def test_each_element_of_a_sampler_has_its_own_block(self):
        stream, spans = np.array([5, 2**64 - 3, 9], np.uint64), np.array([3 * 2**61, 7] * 40)
        actual = expressions.with_evcl("z = s.integers(spans)", {"s": stream, "spans": spans}, ["z", "s"])
        tries = np.hstack([test_random.peek(stream, 160, 64, retries).reshape(80, 2) for retries in range(12)])
        fair = [
            next(w for w in row.tolist() if w * n % 2**64 >= 2**64 % n) * n >> 64
            for row, n in zip(tries, spans.tolist(), strict=True)
        ]
        self.assert_same(actual["z"], np.array(fair))
        self.assert_same(actual["s"], np.array([5, 77, 9], np.uint64))

    def test_loops_and_functions_draw_afresh(self):
        text = """def step(generator):
    return generator.random(9, float32)
z = zeros(9, float32)
for i in range(300):
    z = z + step(rng)"""
        stream = test_random.random_seed(support.SEED)
        self.assert_same(drawn(text), sum(test_random.random_uniform(stream, 9, np.float32) for _ in range(300)))

    def test_no_seed_gives_another_stream_each_time(self):
        text = "y = random.default_rng(); z = random.default_rng(None)"
        streams = itertools.chain(*(expressions.with_evcl(text, {}, ["y", "z"]).values() for _ in range(3)))
        self.assertEqual(len({stream[0] for stream in streams}), 6)

    def test_refusals(self):
        for call, cause in {
            "normal(0, -1)": "scale is -1, but must not be negative",
            "normal(x, size=2)": "does not broadcast",
            "normal(1j)": "must be real",
            "normal(dtype=int32)": "it draws real floats",
            "uniform(0, inf)": "not finite",
            "beta(0, 1)": "a is 0, but must be positive",
            "poisson(nan)": "lam is nan",
            "poisson(1e19)": "must lie in [0, 2^62]",
            "binomial(2.5, 0.5)": "must be an integer",
            "binomial(2, 1.5)": "p is 1.5",
            "integers(0)": "is empty",
            "integers(300, dtype=int8)": "does not fit",
            "choice(3, 4, replace=False)": "4 cannot be chosen from 3 without replacement",
            "choice(0)": "cannot be chosen from 0",
            "choice(2.5)": "a count",
            "choice(4, p=x)": "there are 4 to choose from",
            "dirichlet(2)": "must be a vector",
            "pareto(0)": "a is 0, but must be positive",
            "negative_binomial(1, 0)": "p is 0",
            "triangular(0, x, 1)": "do not ascend",
            "multivariate_normal(x, x)": "a row and a column for each",
            "random(-1)": "negative",
            "exponential(x)": "is negative",
            "poisson(x)": "lam is NaN, negative",
        }.items():
            self.assert_refused(f"random.default_rng(1).{call}", cause, x=np.array([1, -1, 2], np.float32))
        self.assert_refused("x.normal()", "random.default_rng", x=np.ones(3, np.float32))
        self.assert_refused("random.default_rng(0.5)", "seed must be one integer")


if __name__ == "__main__":
    unittest.main()
