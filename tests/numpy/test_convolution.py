"""Convolution, correlation, subsampling and their adjoints, against NumPy and SciPy."""

import itertools
import os
import unittest

import expressions
import numpy as np
import support

MODES = ("full", "same", "valid")
PADS = {"zero": "constant", "clamp": "edge", "symmetric": "symmetric", "wrap": "wrap", "reflect": "reflect"}
NDIMAGE = {"zero": "constant", "clamp": "nearest", "symmetric": "reflect", "wrap": "wrap", "reflect": "mirror"}
FLOAT, COMPLEX = np.dtype(np.float32), np.dtype(np.complex64)
BRIEF = os.environ.get("EVCL_SCHEDULE") == "gpu" and not support.FULL
ON_ONE_SCHEDULE = unittest.skipIf(BRIEF, "the other schedule covers it")
USUAL = [FLOAT] if BRIEF else [FLOAT, COMPLEX]


def convolve(x, kernel, mode="full", border="zero", *, axes=None, dtype=None):
    """One shifted copy of the padded array for each weight."""
    dtype = np.dtype(dtype or np.result_type(x, kernel))
    wide = np.result_type(dtype, np.float64) if dtype.kind in "fc" else dtype
    last = range(-kernel.ndim, 0)
    x = np.moveaxis(x.astype(dtype).astype(wide), last if axes is None else axes, last)
    widths = [{"full": (m - 1, m - 1), "same": (m // 2, (m - 1) // 2), "valid": (0, 0)}[mode] for m in kernel.shape]
    padded = np.pad(x, [(0, 0)] * (x.ndim - kernel.ndim) + widths, PADS[border])
    windows = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape, tuple(last))
    total = np.zeros(windows.shape[: x.ndim], wide)
    for index, weight in np.ndenumerate(np.flip(kernel).astype(dtype).astype(wide)):
        total += windows[(..., *index)] * weight
    return np.moveaxis(total, last, last if axes is None else axes).astype(dtype)


def correlate(x, kernel, *arguments, **keywords):
    return convolve(x, np.flip(kernel.conj() if kernel.dtype.kind == "c" else kernel), *arguments, **keywords)


vars(expressions.references).update(convolve=convolve, correlate=correlate)


def whole_numbers(rng, dtype, shape):
    """Small enough for every sum to be exact in float32, so that no tolerance can hide a wrong term."""
    if dtype.kind not in "fc":
        return support.random_values(rng, dtype, shape)
    real, imaginary = rng.integers(-4, 5, (2, *shape))
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def random_view(rng, dtype, shape):
    order, steps = rng.permutation(len(shape)), rng.choice([1, 1, 1, -1, 2], len(shape))
    base = whole_numbers(rng, dtype, [shape[axis] * abs(steps[axis]) + 1 for axis in order])
    return base.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)][
        tuple(slice(length) for length in shape)
    ]


def random_case(rng, dtype, mode, most_batches):
    """The array, its kernel and their axes. Kernels are often longer than the array."""
    count = rng.integers(1, 4)
    ndim = count + rng.integers(0, most_batches + 1)
    shape = [rng.choice([1, 2, 3, 5, 18, 70][: 6 if ndim < 3 else 5 if ndim < 5 else 3]) for _ in range(ndim)]
    axes = tuple(int(axis) for axis in rng.permutation(ndim)[:count])
    taps = [rng.integers(1, min(shape[axis] if mode == "valid" else 99, 24 // count) + 1) for axis in axes]
    return random_view(rng, dtype, shape), random_view(rng, dtype, taps), axes


def evaluate(text, **inputs):
    return expressions.with_evcl("z = " + text, inputs, ["z"])["z"]


class Convolution(expressions.TestCase):
    def assert_equal(self, text, **inputs):
        with self.subTest(text=text, **{name: (value.dtype.name, value.shape) for name, value in inputs.items()}):
            expected = expressions.with_numpy("z = " + text, inputs, ["z"])["z"]
            self.assert_same(evaluate(text, **inputs), expected, signed_zeros=False)

    def test_every_mode_and_border_on_views(self):
        for dtype in USUAL:
            rng = support.generator("views", dtype.name)
            for name, mode, border, _ in itertools.product(("convolve", "correlate"), MODES, PADS, range(4)):
                x, k, axes = random_case(rng, dtype, mode, 3 if support.FULL else 1)
                self.assert_equal(f"evcl.{name}(x, k, '{mode}', '{border}', axes={axes})", x=x, k=k)

    def test_many_tiles_and_chunks_of_weights(self):
        rng = support.generator("tiles")
        cases = [((9001,), (700,)), ((75, 300), (9, 9)), ((40, 150), (3, 290)), ((330, 20), (270, 2))]
        cases += [((70, 140), (37, 41)), ((5, 36, 130), (3, 4, 5)), ((3000, 3), (2,)), ((300, 17), (19, 17))]
        dtypes = self.device.dtypes[-4:] if support.FULL else USUAL
        for (shape, taps), dtype in itertools.product(cases, dtypes):
            mode, border = rng.choice(MODES[: 3 if shape[-1] >= taps[-1] else 2]), rng.choice(list(PADS))
            x, k = whole_numbers(rng, dtype, shape), whole_numbers(rng, dtype, taps)
            self.assert_equal(f"evcl.convolve(x, k, '{mode}', '{border}')", x=x, k=k)

    def test_the_adjoint_identity_holds_exactly(self):
        dtypes = [dtype for dtype in self.device.dtypes if dtype.itemsize > 2] if support.FULL else USUAL[-1:]
        for dtype, name, mode, border in itertools.product(dtypes, ("convolve", "correlate"), MODES, PADS):
            rng = support.generator("adjoint", dtype.name, name, mode, border)
            for _ in range(3):
                x, k, axes = random_case(rng, dtype, mode, 3 if support.FULL else 0)
                rest = f"k, '{mode}', '{border}', axes={axes})"
                forward = evaluate(f"evcl.{name}(x, {rest}", x=x, k=k)
                y = random_view(rng, dtype, forward.shape)
                backward = evaluate(f"evcl.{name}_adjoint(y, {rest}", y=y, k=k)
                wide = np.complex128 if dtype.kind in "fc" else dtype
                with self.subTest(dtype=dtype, name=name, rest=rest, x=x.shape, k=k.shape):
                    self.assertEqual((backward.dtype, backward.shape), (dtype, x.shape))
                    self.assertEqual(np.vdot(forward.astype(wide), y), np.vdot(x.astype(wide), backward))

    @ON_ONE_SCHEDULE
    def test_against_scipy(self):
        from scipy import ndimage, signal

        rng = support.generator("scipy")
        for shape, taps in (((50,), (4,)), ((30, 41), (9, 9)), ((8, 9, 20), (2, 3, 6))):
            x, k = (support.random_values(rng, COMPLEX, dims) for dims in (shape, taps))
            origins = {"convolve": [m % 2 - 1 for m in taps], "correlate": 0}
            for name, mode in itertools.product(origins, MODES):
                expected = getattr(signal, name)(x.astype(complex), k, mode, "direct").astype(COMPLEX)
                self.assert_close(evaluate(f"evcl.{name}(x, k, '{mode}')", x=x, k=k), expected, 8)
            for name, border in itertools.product(origins, NDIMAGE):
                expected = getattr(ndimage, name)(x, k, mode=NDIMAGE[border], origin=origins[name])
                self.assert_close(evaluate(f"evcl.{name}(x, k, 'same', '{border}')", x=x, k=k), expected, 8)

    @ON_ONE_SCHEDULE
    def test_numpys_own_swap_a_longer_kernel(self):
        rng = support.generator("numpy")
        for name, n, m in itertools.product(("convolve", "correlate"), (1, 4, 7), (1, 2, 4, 5, 10)):
            for mode in ("", *(f", '{mode}'" for mode in MODES)):
                a, v = whole_numbers(rng, FLOAT, (n,)), whole_numbers(rng, FLOAT, (m,))
                self.assert_equal(f"{name}(a, v{mode})", a=a, v=v)
        self.assert_equal("correlate(a, v, mode='same')", a=np.array([1, 2j], COMPLEX), v=np.array([3, 1j, 2], COMPLEX))
        self.assert_equal("convolve(a, v)", a=np.array(3, FLOAT), v=np.array([1, 2], FLOAT))

    def test_a_zero_border_adds_no_terms(self):
        for special, at in itertools.product((np.inf, np.nan), range(3)):
            a, v = np.arange(1, 41, dtype=FLOAT), np.ones(3, FLOAT)
            v[at] = special
            self.assert_equal("convolve(a, v)", a=a, v=v)
            self.assert_equal("correlate(v, a, 'full')", a=np.where(a == 20, -np.inf, a), v=v)

    def test_long_sums_do_not_drift(self):
        x = np.full(1 << 18, 0.1, FLOAT)
        self.assert_close(evaluate("convolve(x, x, 'valid')", x=x), np.array([x.astype(float) @ x], FLOAT), 32)

    @ON_ONE_SCHEDULE
    def test_dtypes(self):
        for dtype in support.sample(self.device.dtypes, "dtypes", always=[np.dtype(np.int8)], more=0):
            rng = support.generator("dtypes", dtype.name)
            x, k = whole_numbers(rng, dtype, (20, 70)), whole_numbers(rng, dtype, (2, 2))
            self.assert_equal("evcl.correlate(x, k, 'same', 'wrap')", x=x, k=k)
        x, k = np.arange(200, 250, dtype=np.uint8), np.array([1, 2, 1], np.uint8)
        self.assert_equal("evcl.convolve(x, k, dtype=float32)", x=x, k=k)
        self.assert_equal("evcl.convolve(x, k)", x=x, k=k.astype(FLOAT))

    @ON_ONE_SCHEDULE
    def test_batches_that_do_not_merge(self):
        x = whole_numbers(support.generator("batches"), FLOAT, (3, 20, 2, 3, 4))
        self.assert_equal("evcl.convolve(x, k, axes=1)", x=x, k=np.array([1, 2, 3], FLOAT))

    @ON_ONE_SCHEDULE
    def test_subsampling_and_its_adjoint(self):
        x = np.arange(1, 1 + 4 * 50, dtype=FLOAT).reshape(4, 50)
        cases = {"3": np.s_[:, ::3], "(2, 2), (1, 0)": np.s_[1::2, ::2], "(2, 9), axes=(1, 0)": np.s_[::9, ::2]}
        for arguments, kept in {**cases, "1, 60": np.s_[:, 60:]}.items():
            spread = np.zeros_like(x)
            spread[kept] = x[kept]
            self.assert_same(evaluate(f"evcl.subsample(x, {arguments})", x=x), x[kept])
            self.assert_same(evaluate(f"evcl.subsample_adjoint(y, (4, 50), {arguments})", y=x[kept]), spread)

    def test_refusals(self):
        x = np.ones((2, 3), FLOAT)
        self.assert_refused("convolve(x, x[0])", "a has shape (2,3), but must be a vector", x=x)
        self.assert_refused("correlate(x[0], x[0, :0])", "v has shape (0,)", x=x)
        self.assert_refused("convolve(x[0], x[0], 'half')", "mode", x=x)
        self.assert_refused("evcl.convolve(x, x, border='nearest')", "border", x=x)


if __name__ == "__main__":
    unittest.main()
