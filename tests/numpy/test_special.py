"""The special functions and NumPy's rarer ones, against SciPy, NumPy and the C library's long double functions.

MEASURE=1 prints the largest error of each, for the table in docs/numerics.md.
"""

import ctypes as c
import ctypes.util
import itertools
import os
import unittest

import expressions
import numpy as np
import support
from binding import BFLOAT16, RefusedError
from scipy import special

LIBM = c.CDLL(ctypes.util.find_library("m"))
PI = 4 * np.arctan(np.longdouble(1))
COUNT = 20000 if support.FULL else 1500


class Unrounded(c.c_longdouble):
    """ctypes would make a Python float of its base class."""


def libm(name):
    function = getattr(LIBM, name + "l")
    function.restype, function.argtypes = Unrounded, [c.c_int] * (name in ("jn", "yn")) + [c.c_longdouble]

    def apply(*operands):
        *orders, x = np.broadcast_arrays(*operands)
        pairs = zip(*(order.tolist() for order in orders), x, strict=True)
        results = [function(*order, c.c_longdouble.from_buffer_copy(value.tobytes())) for *order, value in pairs]
        return np.frombuffer(b"".join(map(bytes, results)), np.longdouble)

    return apply


erf, erfc, jn, yn = map(libm, ("erf", "erfc", "jn", "yn"))


def erfcx(x):
    return np.where(x < 50, np.exp(x * x) * erfc(x), special.erfcx(x.astype(float)))


def erfcinv(y):
    """SciPy's, improved by Newton's method."""
    x = support.extended(-special.ndtri_exp(np.log(y / 2).astype(float)) / np.sqrt(2))
    x = np.where(y > 0.1, special.erfcinv(y.astype(float)), x)
    for _ in range(2):
        excess = np.where(y < 0.5, erfc(x) - y, np.where(y < 1.5, (1 - y) - erf(x), (2 - y) - erfc(-x)))
        x = np.where(np.isfinite(x), x + excess * np.exp(x * x) * np.sqrt(PI) / 2, x)
    return x


def erfinv(y):
    x = support.extended(special.erfinv(y.astype(float)))
    return np.where(abs(y) < 0.5, x - (erf(x) - y) * np.exp(x * x) * np.sqrt(PI) / 2, np.sign(y) * erfcinv(1 - abs(y)))


def sinpi(x):
    nearest = np.rint(x)
    return np.sin(PI * (x - nearest)) * (1 - 2 * (nearest % 2))


def cospi(x):
    return sinpi(0.5 - abs(x) % 2)


def i0(x):
    terms = np.cumprod(np.minimum(x * x, 1e6)[:, None] / (2 * np.arange(1, 700)) ** 2, axis=1)
    return 1 + terms.sum(axis=1)


def wave(order, x):
    """Where a Bessel function oscillates, its error is measured against the height of its waves."""
    height = np.nan_to_num(np.minimum(np.hypot(jn(order, abs(x)), yn(order, abs(x))), 1))
    return np.where(abs(x) > abs(order), height, 0)


# For each: the reference; the error that the manual allows, in units of the last place; and where it is hard.
FAMILIES = {
    "error": {
        "erf": (erf, 3, 7),
        "erfc": (erfc, 8, 28),
        "erfcx": (erfcx, 8, 28),
        "ndtr": (lambda x: erfc(-x / np.sqrt(np.longdouble(2))) / 2, 8, 39),
        "erfinv": (erfinv, 5, 1),
        "erfcinv": (erfcinv, 5, 2),
        "ndtri": (lambda p: -erfcinv(2 * p) * np.sqrt(np.longdouble(2)), 6, 1),
    },
    "bessel": {
        "j0": (libm("j0"), 8, 30),
        "j1": (libm("j1"), 8, 30),
        "y0": (libm("y0"), 8, 30),
        "y1": (libm("y1"), 8, 30),
        "i0": (i0, 12, 100),
    },
    "half turns": {
        "sinpi": (sinpi, 4, 5),
        "cospi": (cospi, 4, 5),
        "tanpi": (lambda x: sinpi(x) / cospi(x), 6, 5),
        "asinpi": (lambda x: np.asin(x) / PI, 5, 1),
        "acospi": (lambda x: np.acos(x) / PI, 5, 1),
        "atanpi": (lambda x: np.atan(x) / PI, 5, 5),
        "sinc": (lambda x: np.where(x == 0, 1, sinpi(x) / (PI * x)), 8, 5),
    },
    "exponential": {
        "cbrt": (np.cbrt, 2, 9),
        "exp2": (np.exp2, 3, 1100),
        "exp10": (lambda x: 10**x, 3, 330),
        "expit": (lambda x: 1 / (1 + np.exp(-x)), 6, 110),
        "logit": (lambda p: np.where(p < 0.25, np.log(p / (1 - p)), 2 * np.atanh(2 * p - 1)), 5, 1),
        "tgamma": (libm("tgamma"), 16, 180),
        "lgamma": (libm("lgamma"), 16, 20),
        "deg2rad": (lambda x: x * PI / 180, 2, 720),
        "rad2deg": (lambda x: x * 180 / PI, 2, 7),
    },
}
BINARY = {
    "atan2pi": (lambda y, x: np.atan2(y, x) / PI, 6),
    "logaddexp2": (np.logaddexp2, 6),
    "xlogy": (lambda x, y: np.where((x == 0) & (y == y), 0, x * np.log(y)), 6),
}
# What an error is measured against, if that is larger than the result.
FLOORS = {
    **{name: lambda x, order=int(name[1]): wave(order, x) for name in ("j0", "j1", "y0", "y1")},
    "lgamma": lambda x: np.where(x < 0, np.maximum(abs(libm("lgamma")(1 - x)), 4), 1),
    "logaddexp2": lambda x, y: np.maximum(abs(np.maximum(x, y)), 1),
}
SCIPY_NAMES = {"tgamma": "gamma", "lgamma": "gammaln"}
FLOATS = [np.dtype("float32"), np.dtype("float64")]


def hard_values(name, dtype, reach=10):
    """Values of all sizes, then evenly spread ones, and some just beside whole numbers."""
    rng = support.generator(name)
    beside = rng.integers(-4, 5, COUNT) / 2 + rng.standard_normal(COUNT) * 10 ** rng.uniform(-16, 0, COUNT)
    spread = [rng.uniform(-reach, reach, COUNT), rng.uniform(-1, 1, COUNT) * min(reach, 8), np.arange(-20, 21) / 4]
    values = [support.hard_values(rng, dtype, COUNT), *spread, beside]
    return np.concatenate([*values, support.among_ordinary(rng, support.special_values(dtype))], dtype=dtype)


def assignments(names, arguments):
    return "; ".join(f"of_{name} = {name}({arguments.format(name)})" for name in names)


class Errors(expressions.TestCase):
    def dtypes(self):
        """A quick run has one precision under each schedule."""
        dtypes = [dtype for dtype in FLOATS if dtype in self.device.dtypes]
        gpu = os.environ.get("EVCL_SCHEDULE") == "gpu"
        return dtypes if support.FULL else [dtypes[-1 if gpu else 0]]

    def check(self, name, actual, exact, allowed, operands, floor=0):
        rounded, limits = exact.astype(actual.dtype), np.finfo(actual.dtype)
        scale = np.minimum(np.fmax(abs(exact), floor), limits.max * 0.75).astype(actual.dtype)
        ulps = np.where(actual == rounded, 0, abs(actual - exact) / np.spacing(scale))
        ulps[np.isnan(actual) & np.isnan(exact)] = 0
        if os.environ.get("MEASURE"):
            worst = np.argmax(ulps / allowed)
            print(name, actual.dtype, f"{ulps[worst]:.1f}", *(x[worst] for x in operands), flush=True)
        with self.subTest(name=name, dtype=actual.dtype.name):
            self.assert_where(ulps <= allowed, actual, rounded, operands)

    def test_functions_of_one_number(self):
        for family in FAMILIES.values():
            for dtype in self.dtypes():
                inputs = {name: hard_values(name, dtype, reach) for name, (_, _, reach) in family.items()}
                named = {f"x_{name}": x for name, x in inputs.items()}
                results = expressions.with_evcl(assignments(family, "x_{}"), named, [f"of_{name}" for name in family])
                for name, (reference, allowed, _) in family.items():
                    x, actual = support.extended(inputs[name]), results[f"of_{name}"]
                    exact = reference(x)
                    if name == "tanpi":  # the reference does not know the signs of the poles
                        exact = np.where(np.isinf(exact), np.where((x - 0.5) % 2, -np.inf, np.inf), exact)
                    self.assertEqual(actual.dtype, dtype)
                    self.check(name, actual, exact, allowed, [inputs[name]], FLOORS.get(name, lambda _: 0)(x))

    def test_gamma_at_the_ends_of_its_range(self):
        for dtype in self.dtypes():
            poles, top = (np.arange(30, 46), 4.08e36) if dtype == np.float32 else (np.arange(165, 187), 2.559e305)
            x = np.append(np.add.outer([-8e-3, -1e-5, 1e-3, 0.5], -poles), np.linspace(0.97, 1.01, 20) * top)
            x = x.astype(dtype)
            text = "tgamma = special.gamma(x); lgamma = special.gammaln(x)"
            results = expressions.with_evcl(text, {"x": x}, SCIPY_NAMES)
            for name, actual in results.items():
                reference, allowed, _ = FAMILIES["exponential"][name]
                wide = support.extended(x)
                self.check(name, actual, reference(wide), allowed, [x], FLOORS.get(name, lambda _: 0)(wide))

    def test_functions_of_two_numbers(self):
        for dtype in self.dtypes():
            edges = support.special_values(dtype)
            x = np.concatenate([hard_values("x", dtype), np.repeat(edges, edges.size)])
            y = np.concatenate([hard_values("y", dtype), np.tile(edges, edges.size)])
            results = expressions.with_evcl(assignments(BINARY, "x, y"), {"x": x, "y": y}, [f"of_{n}" for n in BINARY])
            for name, (reference, allowed) in BINARY.items():
                operands = support.extended(x), support.extended(y)
                floor = FLOORS.get(name, lambda *_: 0)(*operands)
                self.check(name, results[f"of_{name}"], reference(*operands), allowed, [x, y], floor)

    def test_bessel_functions_of_any_order(self):
        rng = support.generator("orders")
        for dtype in self.dtypes():
            x = hard_values("orders", dtype, 60)
            orders = rng.integers(-40, 41, x.size)
            high = rng.integers(100, 3000, 200)
            orders = np.concatenate([orders, high, [65536, -65535]])
            x = np.concatenate([x, high * rng.uniform(0.8, 1.3, 200), [65500, 70000]], dtype=dtype)
            results = expressions.with_evcl("j = special.jv(n, x); y = yn(n, x)", {"n": orders, "x": x}, ["j", "y"])
            floor = wave(orders, support.extended(x))
            for name, reference in (("j", jn), ("y", yn)):
                exact = reference(orders, support.extended(x))
                self.check(name + "n", results[name], exact, 12 + 2 * abs(orders), [orders, x], floor)
            beyond = np.array([65537, -(2**62)] * 50)
            self.assertTrue(np.isnan(self.device.apply("jn", beyond, x[:100])).all())


class Exact(expressions.TestCase):
    def test_floats(self):
        text = """a = fmod(x, y); b = fmax(x, y) + 0; c = fmin(x, y) + 0; d = heaviside(x, y); f = ldexp(x, n)
g, h = frexp(x); i, j = modf(x); k = spacing(x); l = rint(x); m = fabs(x); o = isposinf(x); p = isneginf(x)"""
        floats = [dtype for dtype in self.device.dtypes if dtype.kind == "f"]
        for dtype in support.sample(floats, "exact"):
            rng, edges = support.generator("exact"), support.special_values(dtype)
            x = np.concatenate([support.hard_values(rng, dtype, 2000), np.repeat(edges, edges.size)])
            y = np.concatenate([support.hard_values(rng, dtype, 2000), np.tile(edges, edges.size)])
            n = rng.integers(-3, 3, x.size) * np.finfo(dtype).maxexp + rng.integers(-60, 60, x.size)
            n[::50] = rng.choice([2**62, -(2**62), 2**31], n[::50].size)
            self.assert_agrees(text, "a b c d f g h i j k l m o p", x=x, y=y, n=n)
            actual = expressions.with_evcl("a = logb(x); b = ilogb(x)", {"x": x}, ["a", "b"])
            exponents = libm("logb")(support.extended(x))
            self.assert_same(actual["a"], exponents.astype(dtype), [x])
            self.assert_same(actual["b"], support.saturate(np.where(x == x, exponents, np.inf), np.dtype("int32")), [x])

    def test_integers(self):
        text = "a = fmod(x, y); b = gcd(x, y); c = lcm(x, y); d = bitwise_count(x); f, g = divmod(x, y); h = fmax(x, y)"
        for dtype in support.sample([dtype for dtype in self.device.dtypes if dtype.kind in "iu"], "integers"):
            rng, edges = support.generator("integers"), support.special_values(dtype)
            x = np.concatenate([support.hard_values(rng, dtype, 500), np.repeat(edges, edges.size)])
            y = np.concatenate([support.hard_values(rng, dtype, 500), np.tile(edges, edges.size)])
            self.assert_agrees(text, "a b c d f g h", x=x, y=y)

    def test_complex_numbers(self):
        z = support.random_values(support.generator(), np.dtype("complex64"), (2, 300)) / 4
        z[0, :3], z[1, 2:5] = (0, 2, np.nan), np.nan
        text = "a = exp2(z); b = sinc(z); c = angle(z); d = angle(z, deg=True); f = fmax(z, w); g = fmin(z, w)"
        self.assert_agrees(text + "; h = rint(z); i = isreal(z)", "a b c d f g h i", 16, z=z[0], w=z[1])

    def test_short_floats_round_once(self):
        x = np.linspace(-3, 3, 200)
        for dtype in support.sample([np.dtype("float16"), BFLOAT16], "short"):
            short, n = x.astype(dtype), np.arange(-300, 300, 3)
            text = "a = exp2(x); b = ldexp(x, n); c = erf(x); d = softmax(x)"
            actual = expressions.with_evcl(text, {"x": short, "n": n}, list("abcd"))
            wide = short.astype(np.float64)
            for name, exact in (("a", np.exp2(wide)), ("b", np.ldexp(wide, n)), ("d", special.softmax(wide))):
                self.assertEqual(actual[name].dtype, dtype)
                self.assert_same(actual[name].astype(float), exact.astype(np.float32).astype(dtype).astype(float))
            self.assert_close(actual["c"], special.erf(wide).astype(np.float32), 3)

    @unittest.skipUnless(support.FULL, "it costs a kernel")
    def test_scipys_names_do_not_compute_in_float16(self):
        x, names = np.arange(60, dtype=np.uint8), ["cbrt", "exp2", "expm1", "i0", "log1p"]
        actual = expressions.with_evcl("; ".join(f"{name} = special.{name}(x)" for name in names), {"x": x}, names)
        for name in names:
            np.testing.assert_allclose(actual[name], getattr(special, name)(x.astype(float)), rtol=2e-6)

    def test_outputs_may_be_the_inputs(self):
        x, y = np.arange(-20, 20, dtype=np.int32), np.arange(40, dtype=np.int32) % 7 + 1
        a, b = self.device.put(x), self.device.put(y)
        self.device.run("divmod", c.byref(b), a, b, out=a)
        self.assert_same(self.device.get(a), x // y)
        self.assert_same(self.device.get(b), x % y)
        with self.assertRaisesRegex(RefusedError, "overlap"):
            self.device.evaluate("divmod", c.byref(a), a, b, out=a)


def outcome(function, *operands):
    try:
        return function(*operands).dtype.name
    except (TypeError, OverflowError, RefusedError):
        return "refused"


class Dtypes(expressions.TestCase):
    def test_results(self):
        """Empty arrays need no kernels."""
        if len(self.device.dtypes) < 14:
            self.skipTest("results differ by design on a device without doubles")
        arrays = [np.zeros(0, dtype) for dtype in self.device.dtypes]
        pairs = [*itertools.product(arrays, [*arrays, 3, 2.5]), *itertools.product([2.5], arrays)]
        unary = "bitwise_count cbrt deg2rad exp2 fabs i0 rad2deg rint sinc spacing".split()
        cases = [(name, getattr(np, name), (x,)) for name in unary for x in arrays]
        for name in "float_power fmax fmin fmod gcd heaviside lcm logaddexp2".split():
            cases += [(name, getattr(np, name), pair) for pair in pairs]
        cases += [("ldexp", np.ldexp, pair) for pair in pairs if np.result_type(pair[1]) != np.uint64]
        # Which dtype SciPy takes a narrow one to varies with its version.
        wide = [x for x in arrays if x.itemsize >= 4 and x.dtype.kind != "c"]
        for name in "erf erfc erfcx erfinv erfcinv ndtr ndtri tgamma lgamma exp10 expit logit j0 j1 y0 y1".split():
            cases += [(name, getattr(special, SCIPY_NAMES.get(name, name)), (x,)) for x in wide]
            self.assertEqual(outcome(self.device.apply, name, np.zeros(0, np.int8)), "float32")
            self.assertEqual(outcome(self.device.apply, name, np.zeros(0, np.complex64)), "refused")
            expressions.with_evcl(f"special.{SCIPY_NAMES.get(name, name)}(x)", {"x": wide[0]}, [])
        for name, x in itertools.product("cbrt exp2 expm1 i0 log1p".split(), [*wide, np.zeros(0, np.uint8)]):
            ours = expressions.with_evcl(f"z = special.{name}(x)", {"x": x}, "z")["z"]
            self.assertEqual(ours.dtype, getattr(special, name)(x).dtype if x.itemsize > 1 else np.float32, name)
        for name, reference, operands in cases:
            self.assertEqual(
                outcome(self.device.apply, name, *operands), outcome(reference, *operands), (name, operands)
            )

    def test_refusals(self):
        x = np.ones(3, np.float32)
        self.assert_refused("special.jv(0.5, x)", "the order must be an integer", x=x)
        self.assert_refused("special.yn(-70000, x)", "at most 65536", x=x)
        self.assert_refused("ldexp(x, x)", "the exponent must be an integer", x=x)
        self.assert_refused("unwrap(x, period=0)", "must be positive", x=x)
        self.assert_refused("unwrap(x[0])", "needs an axis", x=x)
        self.assert_refused("logsumexp(x, axis=1)", "axis", x=x)
        for name in ("frexp", "modf", "softmax", "logsumexp", "unwrap", "isposinf"):
            self.assert_refused(f"{name}(x * 1j)", "complex64, but must be real", x=x)


class AlongAxes(expressions.TestCase):
    def test_sums_of_exponentials(self):
        rng = support.generator("softmax")
        x = (rng.standard_normal((9, 70)) * 3 + rng.uniform(-1000, 1000, (9, 1))).astype(np.float32)
        x[0, 3], x[1], x[2, 5], x[3, ::2] = np.inf, -np.inf, np.nan, -np.inf
        b = np.where(rng.random(70) < 0.2, 0, rng.random(70)).astype(np.float32)
        b[3] = 0
        calls = ["softmax(x, axis=1)", "log_softmax(x, -1)", "logsumexp(x, axis=1)", "logsumexp(x, 1, b, True)"]
        others = ["softmax(x[4:])", "logsumexp(x[4:])", "logsumexp(x[:, :0], axis=1)", "logsumexp(x[4:, None], (0, 1))"]
        others += ["softmax(x[4:].T, 0)", "logsumexp(x[4, 0])", "logsumexp(x[4:], b=2)"]
        for call in support.sample(calls, "softmax", more=2) + support.sample(others, "others", more=2):
            actual = expressions.with_evcl(f"z = special.{call}", {"x": x, "b": b}, ["z"])["z"]
            exact = np.asarray(eval(call, {**vars(special), "x": x.astype(float), "b": b}))
            size = abs(exact) * (1 + abs(np.log(exact + 1e-300))) if call[0] == "s" else np.maximum(abs(exact), 1)
            close = (abs(actual - exact) <= 8 * np.finfo(np.float32).eps * size + 2e-45) | (actual == exact)
            with self.subTest(call=call):
                self.assert_where(close | np.isnan(actual) & np.isnan(exact), actual, exact.astype(np.float32))

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_signs_and_small_terms_of_logsumexp(self):
        x = np.array([[0, -30, -40], [1, 2, 3], [2, 2, -np.inf]], np.float32)
        b = np.array([1, -1, -1], np.float32)
        text = "y, s = special.logsumexp(x, 1, b, return_sign=True); z = special.logsumexp(x, 1)"
        actual = expressions.with_evcl(text, {"x": x, "b": b}, "ysz")
        magnitudes, signs = special.logsumexp(x, 1, b, return_sign=True)
        self.assert_close(actual["y"], magnitudes, 8)
        self.assert_same(actual["s"], signs)
        np.testing.assert_allclose(actual["z"], special.logsumexp(x.astype(float), 1), rtol=1e-6)

    def test_softmax_is_one_kernel(self):
        sources = []
        expressions.with_evcl("z = softmax(x, axis=1)", {"x": np.ones((9, 70), np.float32)}, ["z"], sources)
        self.assertEqual(sources[0].count("KERNEL void"), 1)

    def test_unwrap(self):
        rng = support.generator("unwrap")
        phases = np.angle(np.exp(1j * np.cumsum(rng.uniform(-2, 3, (3, 5000)), axis=1))).astype(np.float32)
        actual = expressions.with_evcl("z = unwrap(x)", {"x": phases}, ["z"])["z"]
        self.assert_close(actual, np.unwrap(phases.astype(float)).astype(np.float32), 2)
        steps = rng.integers(-9, 9, (40, 3))
        calls = ["x, period=4, axis=0", "x, period=5, axis=0", "x, 7, 0, period=6", "x[:1], axis=0, period=4"]
        calls += ["x[:0], axis=0, period=4", "x.astype(float32), period=4"]
        for arguments in calls if support.FULL else calls[:3]:
            self.assert_agrees(f"z = unwrap({arguments})", tolerance=1, x=steps)


if __name__ == "__main__":
    unittest.main()
