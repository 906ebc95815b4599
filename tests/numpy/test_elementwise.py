"""Every elementwise function against NumPy: result dtypes for all operands, and values on hard inputs."""

import itertools
import os
import unittest

import numpy as np
import support
from binding import RefusedError

# Errors in units of the last place that the OpenCL specification allows. logaddexp is an exp and a log1p.
ULPS = {
    **dict.fromkeys(["log1p"], 2),
    **dict.fromkeys(["exp", "expm1", "log", "log2", "log10"], 3),
    **dict.fromkeys(["sin", "cos", "asin", "acos", "sinh", "cosh", "asinh", "acosh", "hypot"], 4),
    **dict.fromkeys(["tan", "atan", "tanh", "atanh", "logaddexp"], 5),
    "atan2": 6,
    "pow": 16,
}
# Complex results are judged as a whole, in units of epsilon times their magnitude.
COMPLEX_EPSILONS = {**dict.fromkeys(ULPS, 16), **dict.fromkeys(["abs", "sign", "sqrt", "divide", "reciprocal"], 4)}
COMPLEX_EPSILONS |= {"multiply": 2, "square": 2}
# NumPy gives these no agreed values at infinity or NaN, or overflows early in them.
COMPLEX_ONLY_MODERATE = {"multiply", "square", "divide", "reciprocal", "pow", "expm1", "log1p"}

UNARY = """abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor imag isfinite isinf
    isnan log log10 log1p log2 logical_not negative positive real reciprocal round sign signbit sin sinh sqrt square
    tan tanh trunc""".split()
BINARY = """add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor copysign divide equal
    floor_divide greater greater_equal hypot less less_equal logaddexp logical_and logical_or logical_xor maximum
    minimum multiply nextafter not_equal pow remainder subtract""".split()
WEAK_SCALARS = [True, 3, -3, 300, 2.5, 1 + 2j]


def reference(name, *operands):
    """NumPy's result, and evcl's documented one where NumPy raises or leaves it to the platform."""
    x = operands[0]
    if name == "pow" and isinstance(operands[1], np.ndarray) and np.result_type(*operands).kind == "i":
        x, y = (np.asarray(operand, np.result_type(*operands)) for operand in operands)
        return np.where(y < 0, np.where(abs(x) == 1, x ** (y & 1), 0), x ** np.maximum(y, 0))
    result = np.asarray(getattr(np, name)(*operands))
    return np.where(x == 0, 0, result) if name == "reciprocal" and result.dtype.kind in "iu" else result


def outcome(function, *arguments):
    try:
        return function(*arguments).dtype
    except (TypeError, OverflowError, ValueError, RefusedError):
        return "refused"


def precise(name, operands):
    operands = [support.extended(operand) for operand in operands]
    if name == "log1p" and operands[0].dtype.kind == "c":  # NumPy's rounds 1 + z first
        z = operands[0]
        small = np.log1p(z.real * (2 + z.real) + z.imag**2) / 2 + 1j * np.atan2(z.imag, 1 + z.real)
        return np.where(abs(z) < 0.5, small, np.log1p(z))
    if name == "acosh" and operands[0].dtype.kind == "c":  # C17 and the Array API standard corrected this value
        z = operands[0]
        return np.where((z.real == 0) & np.isnan(z.imag), complex(np.nan, np.pi / 2), np.acosh(z))
    return getattr(np, name)(*operands)


class Elementwise(support.TestCase):
    def test_result_dtypes(self):
        """Empty arrays need no kernels, so this covers every pair."""
        if len(self.device.dtypes) < 14:
            self.skipTest("results differ by design on a device without doubles")
        arrays = [np.zeros(0, dtype) for dtype in self.device.dtypes]
        pairs = [*itertools.product(arrays, arrays + WEAK_SCALARS), *itertools.product(WEAK_SCALARS, arrays)]
        cases = [(name, (x,)) for name in UNARY for x in arrays] + list(itertools.product(BINARY, pairs))
        cases += [("where", (arrays[0], *pair)) for pair in pairs]
        cases += [("clip", (x, y, y)) for x, y in pairs if isinstance(x, np.ndarray)]
        cases += [("add", (x, y.dtype.type(1))) for x in arrays for y in arrays]
        for name, operands in cases:
            expected = outcome(reference, name, *operands)
            if name == "pow" and isinstance(operands[1], int) and operands[1] < 0 and operands[0].dtype.kind in "biu":
                expected = "refused"  # NumPy only notices once there are elements
            self.assertEqual(str(outcome(self.device.apply, name, *operands)), str(expected), (name, operands))

    def check_real(self, name, actual, expected, operands):
        exact = precise(name, operands)
        rounded = exact.astype(actual.dtype)
        scale = np.maximum(abs(rounded), abs(operands[0])) if name == "logaddexp" else abs(rounded)
        scale = np.maximum(scale, np.minimum(abs(operands[-1]), 1)) if name == "logaddexp" else scale
        last_place = np.spacing(np.minimum(scale, np.finfo(actual.dtype).max / 2 * 1.5).astype(actual.dtype))
        allowed = 1 if actual.dtype == np.float16 else ULPS[name]  # which is computed in float32
        close = (abs(actual - exact) <= allowed * support.extended(last_place)) | (actual == rounded)
        same_zero = (exact != 0) | (np.signbit(actual) == np.signbit(exact))
        self.assert_where((close & same_zero) | (np.isnan(actual) & np.isnan(exact)), actual, expected, operands)

    def check_complex(self, name, actual, expected, operands):
        exact, limits = precise(name, operands), np.finfo(actual.dtype)
        rounded = exact.astype(actual.dtype)
        size = np.hypot(*(np.where(np.isfinite(part), part, 0) for part in (exact.real, exact.imag)))
        if name == "pow":  # an error in the logarithm grows with the exponent
            size *= 1 + np.nan_to_num(abs(operands[1] * np.log(support.extended(operands[0]))))
        if name == "expm1":  # the real part is a difference
            size += np.minimum(abs(operands[0]), 1)
        allowed = COMPLEX_EPSILONS[name] * (limits.eps * size + limits.smallest_subnormal)
        good = np.ones(actual.shape, bool)
        for part in (np.real, np.imag):
            ours, theirs = part(actual), part(rounded)
            good &= (abs(ours - part(exact)) <= allowed) | (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
        # C99 leaves open the sign of an infinity that comes with a NaN.
        good |= np.isnan(rounded) & np.isnan(actual) & np.isinf(rounded) & np.isinf(actual) & np.isnan(operands[0])
        good |= np.isnan(rounded.imag) & np.isnan(actual.imag) & np.isinf(rounded.real) & np.isinf(actual.real)
        good |= np.isnan(rounded.real) & np.isnan(actual.real) & np.isinf(rounded.imag) & np.isinf(actual.imag)
        if name in COMPLEX_ONLY_MODERATE:
            for value in (*operands, exact):
                good |= ~(abs(value) < limits.max**0.4) | ((value != 0) & (abs(value) < limits.tiny**0.4))
            good |= (operands[-1] == 0) & (name == "reciprocal")
        self.assert_where(good, actual, expected, operands)

    def check(self, name, *operands):
        expected, actual = reference(name, *operands), self.device.apply(name, *operands)
        computed_in = expected.dtype if expected.dtype.kind != "b" else np.dtype(bool)
        if name in COMPLEX_EPSILONS and np.result_type(*operands).kind == "c":
            self.check_complex(name, actual, expected, [np.asarray(x, np.result_type(*operands)) for x in operands])
        elif name in ULPS and computed_in.kind == "f":
            self.check_real(name, actual, expected, [np.asarray(x).astype(computed_in) for x in operands])
        else:
            # Which zero an extreme is, or the step from one zero to the other, varies with NumPy's build.
            self.assert_same(actual, expected, operands, name not in ("maximum", "minimum", "nextafter"))

    def dtypes_for(self, name, arity):
        results = {dtype: outcome(reference, name, *[np.zeros(0, dtype)] * arity) for dtype in self.device.dtypes}
        usable = [dtype for dtype, result in results.items() if str(result) in map(str, self.device.dtypes)]
        favourite = np.dtype("float32" if np.dtype("float32") in usable else "int32")
        # The schedules share each function's source, so one of them can do without the commonest dtype.
        if os.environ.get("EVCL_SCHEDULE") == "gpu":
            return support.sample(usable, name)
        delicate = [np.dtype("float64")] if name == "pow" else []
        return support.sample(usable, name, always=[favourite, *delicate])

    def test_unary_values(self):
        for name in UNARY:
            for dtype in self.dtypes_for(name, 1):
                rng = support.generator(name)
                x = support.hard_values(rng, dtype, 2000)
                x = np.concatenate([x, support.among_ordinary(rng, support.special_values(dtype))])
                with self.subTest(name=name, dtype=dtype.name):
                    self.check(name, x)

    def test_binary_values(self):
        for name in BINARY:
            for dtype in self.dtypes_for(name, 2):
                rng, special = support.generator(name), support.special_values(dtype)
                special = rng.permutation(special)[:60]
                x = np.concatenate([support.hard_values(rng, dtype, 2000), np.repeat(special, special.size)])
                y = np.concatenate([support.hard_values(rng, dtype, 2000), np.tile(special, special.size)])
                lone, plain = (support.among_ordinary(rng, values) for values in (special, np.ones_like(special)))
                x, y = np.concatenate([x, lone, plain, lone]), np.concatenate([y, plain, lone, lone])
                with self.subTest(name=name, dtype=dtype.name):
                    self.check(name, x, y)

    def test_complex_functions_on_their_branch_cuts(self):
        x = np.array([complex(a, b) for t in (-3, -0.5, 0.5, 3) for z in (0.0, -0.0) for a, b in ((t, z), (z, t))])
        names = ["sqrt", "log", "asin", "acos", "atan", "asinh", "acosh", "atanh", "exp", "sin", "tanh"]
        for name in support.sample(names, "cuts", always=["sqrt", "acos"], more=3):
            with self.subTest(name=name):
                self.check(name, x.astype(np.complex64))

    def test_mixed_dtypes(self):
        pairs = [
            pair for pair in itertools.permutations(self.device.dtypes, 2) if self.device.has(np.result_type(*pair))
        ]
        rng = support.generator("mixed")
        for i in rng.permutation(len(pairs))[: 60 if support.FULL else 4]:
            name = str(rng.choice(["add", "maximum", "less", "not_equal"]))
            with self.subTest(name=name, dtypes=pairs[i]):
                self.check(name, *(support.hard_values(rng, dtype, 300)[:900] for dtype in pairs[i]))

    def test_integers_compare_exactly(self):
        signed = np.array([-1, 0, 2**63 - 1, 2**53 + 1, -(2**63)], np.int64)
        unsigned = np.array([2**64 - 1, 0, 2**63, 2**53, 2**63], np.uint64)
        small = np.array([0, 200, 255], np.uint8)
        cases = [(signed, unsigned), (unsigned, signed), (small, 300), (-1, small), (unsigned, -1), (signed, 2**63)]
        names = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
        for name, operands in itertools.product(support.sample(names, "exact"), cases):
            with self.subTest(name=name, operands=operands):
                self.check(name, *operands)

    def test_scalars(self):
        for dtype in support.sample(self.device.dtypes[1:], "scalars", always=[np.dtype("float16")]):
            x = support.random_values(support.generator(), dtype, 100)
            for value in (3, 0.1, dtype.type(3), 1 - 2j):
                if self.device.has(np.result_type(x, value)):
                    with self.subTest(dtype=dtype.name, value=value):
                        self.check("subtract", value, x)

    def test_where_and_clip(self):
        for dtype in support.sample(self.device.dtypes, "where", more=2):
            x, y, z = (support.hard_values(support.generator(i), dtype, 300) for i in range(3))
            with self.subTest(dtype=dtype.name):
                self.check("where", z, x, y)
                self.assert_same(self.device.apply("clip", x, y, z), np.minimum(np.maximum(x, y), z), (x, y, z), False)
        x = np.arange(256, dtype=np.uint8)
        for bounds in ((None, 9), (9, None), (-5, 300), (200, 100)):
            with self.subTest(bounds=bounds):
                self.check("clip", x, *bounds)

    def test_output_takes_the_rounded_result(self):
        x, y = (support.random_values(support.generator(i), np.dtype("float16"), 500) for i in range(2))
        out = self.device.put(np.zeros(500, np.float32))
        actual = self.device.evaluate("multiply", self.device.put(x), self.device.put(y), out=out)
        self.assert_same(actual, np.multiply(x, y, out=np.zeros(500, np.float32)))


if __name__ == "__main__":
    unittest.main()
