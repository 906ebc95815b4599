"""Scans and differences against NumPy, through expressions."""

import os
import unittest

import expressions
import numpy as np
import support
from test_programs import run

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}

under_one_schedule = unittest.skipUnless(
    support.FULL or os.environ.get("EVCL_SCHEDULE") != "gpu", "it adds nothing on schedules, and scans compile slowly"
)


def neutral_of(name, dtype):
    if name in ("sum", "prod"):
        return UFUNCS[name].identity
    if dtype.kind == "b":
        return name == "min"
    if dtype.kind in "iu":
        return np.iinfo(dtype).max if name == "min" else np.iinfo(dtype).min
    infinity = np.inf if name == "min" else -np.inf
    return complex(infinity, infinity) if dtype.kind == "c" else infinity


def reference(name):
    def cumulative(x, *, axis=0, dtype=None, include_initial=False, exclusive=False, segments=False):
        dtype = UFUNCS[name].accumulate(x.ravel()[:1], dtype=dtype).dtype
        wide = np.float32 if dtype == np.float16 else dtype
        initial = np.full(1, neutral_of(name, dtype), dtype)
        rows, starts = (np.moveaxis(a, axis, -1) for a in (x.astype(dtype), np.broadcast_to(segments, x.shape)))
        result = np.empty((*rows.shape[:-1], rows.shape[-1] + include_initial), dtype)
        for at in np.ndindex(rows.shape[:-1]):
            runs = [UFUNCS[name].accumulate(r, dtype=wide) for r in np.split(rows[at], np.flatnonzero(starts[at]))]
            if exclusive or include_initial:
                runs = [np.concatenate([initial, r])[: r.size + include_initial] for r in runs]
            result[at] = np.concatenate(runs)
        return np.moveaxis(result, -1, axis)

    return cumulative


for operation in UFUNCS:
    setattr(expressions.references, "cumulative_" + operation, reference(operation))


def random_view(rng, make, shape):
    """A view of that shape, with its axes in any order, direction and step."""
    order, steps = rng.permutation(len(shape)), rng.choice([1, 1, -1, 2], len(shape))
    base = np.ascontiguousarray(make(tuple(1 + shape[axis] * abs(steps[axis]) for axis in order)))
    view = base.transpose(np.argsort(order))[tuple(slice(1, None) for _ in shape)]
    return view[tuple(slice(None, None, step) for step in steps)]


def random_shape(rng, ndim):
    lengths = rng.choice([0, 1, 2, 3, 17, 33], ndim, p=[0.04, 0.12, 0.2, 0.2, 0.22, 0.22])
    lengths[rng.integers(ndim)] = rng.integers(1, 5000 if ndim == 1 else 300)
    return tuple(map(int, lengths))


def exact_values(rng, name, dtype):
    """A maker of values on which the order of combining has no effect."""

    def make(shape):
        if dtype.kind in "biu":
            return support.random_values(rng, dtype, shape) | dtype.type(name == "prod" and dtype.kind != "b")
        if name == "prod":
            return rng.choice([1, -1, 1j] if dtype.kind == "c" else [1, -1], shape).astype(dtype)
        values = rng.integers(-99, 100, shape) + (1j * rng.integers(-99, 100, shape) if dtype.kind == "c" else 0)
        return np.where(rng.random(shape) < 0.001, np.nan, values).astype(dtype)

    return make


class Scans(expressions.TestCase):
    def test_random_scans(self):
        cases = [(name, dtype) for name in UFUNCS for dtype in self.device.dtypes]
        for name, dtype in support.sample(cases, "scans", more=1):
            rng = support.generator("scans", name, dtype.name)
            for _ in range(3 if support.FULL else 1):
                shape = random_shape(rng, rng.integers(1, 4))
                x = random_view(rng, exact_values(rng, name, dtype), shape)
                starts = rng.random(shape[rng.integers(len(shape)) :]) < 0.05
                options = rng.choice(
                    ["", "exclusive=True", "include_initial=True", "segments=s", "segments=s, exclusive=True"]
                )
                text = f"z = evcl.cumulative_{name}(x, axis={rng.integers(-x.ndim, x.ndim)}, {options})"
                self.assert_agrees(text, tolerance=1e-30, x=x, s=starts)

    def test_few_columns_and_short_rows(self):
        """Sums may be taken in any order, and segments may not."""
        rng = support.generator("narrow")
        cases = [((30011, 3), 0), ((9001, 20), 0), ((3, 7001, 5), 1), ((3001, 63), 0), ((9001, 8), 1), ((999, 70), 1)]
        for shape, axis in cases:
            x, starts = rng.integers(-99, 100, shape).astype("float32"), rng.random(shape) < 0.0002
            self.assert_agrees(f"z = cumsum(x, {axis})", tolerance=1e-30, x=x)
            if support.FULL:
                text = f"z = evcl.cumulative_sum(x, axis={axis}, segments=s)"
                self.assert_agrees(text, tolerance=1e-30, x=x, s=starts)

    @under_one_schedule
    def test_numpys_own_functions(self):
        x = support.generator("own").integers(-3, 4, (40, 50)).astype(np.float32)
        text = (
            "a = cumsum(x.T); b = cumulative_sum(x[0], include_initial=True); c = x[1].cumsum(-1); d = cumsum(x[0, 0])"
        )
        self.assert_agrees(text, "a b c d", x=x)
        self.assert_agrees("z = cumulative_prod(x, dtype=int8)", x=np.arange(1, 200, 2, np.int16))
        if support.FULL:
            self.assert_agrees(
                "a = cumprod(x); b = cumsum(x > 0); c = cumsum(x, 0, bool)", "a b c", x=x.astype(np.int8)
            )

    @under_one_schedule
    def test_differences(self):
        for dtype in support.sample(self.device.dtypes, "diff", always=[np.dtype(bool), np.dtype(np.float32)], more=0):
            rng = support.generator("diff", dtype.name)
            x = random_view(rng, exact_values(rng, "sum", dtype), (19, 40))
            self.assert_agrees("a = diff(x); b = diff(x, 0); c = diff(x, n=50)", "a b c", x=x)
            if support.FULL:
                self.assert_agrees("z = diff(x, 3, axis=0, prepend=x[:2], append=1)", x=x)

    def test_refusals(self):
        x = np.ones((2, 3), np.float32)
        self.assert_refused("cumulative_sum(x)", "must name one", x=x)
        self.assert_refused("cumsum(x, axis=2)", "axis 2", x=x)
        self.assert_refused("diff(x, -1)", "negative", x=x)

    @under_one_schedule
    def test_the_example(self):
        result = run("examples/prefix_sum")
        if np.dtype(np.float64) not in self.device.dtypes:
            self.assertEqual(result.returncode, 1)
            self.assertIn("float64", result.stderr)
            return
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        sums = [float(line.split()[5]) for line in result.stdout.splitlines()]
        np.testing.assert_allclose(sums, [np.sum(1 / np.arange(1, 10**k + 1)) for k in range(1, 8)], rtol=0, atol=2e-12)


if __name__ == "__main__":
    unittest.main()
