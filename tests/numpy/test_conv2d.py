"""evcl.conv2d, its gradients and pooling, against sums over slices in NumPy. Small whole numbers make them exact."""

import ctypes as c
import unittest

import binding
import expressions
import layouts
import numpy as np
import support
from numpy.lib.stride_tricks import sliding_window_view


class Params(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("stride", binding.Shape),
        ("padding", binding.Shape),
        ("dilation", binding.Shape),
        ("groups", c.c_int64),
    )


def pair(value):
    return tuple(np.broadcast_to(value, 2))


def windows_of(padded, taps, stride=1, dilation=1):
    """A writable view of shape (..., rows, columns, taps_y, taps_x)."""
    (sy, sx), (dy, dx) = pair(stride), pair(dilation)
    spans = (taps[0] - 1) * dy + 1, (taps[1] - 1) * dx + 1
    return sliding_window_view(padded, spans, (-2, -1), writeable=True)[..., ::sy, ::sx, ::dy, ::dx]


def pad(x, padding, value=0):
    return np.pad(x, [(0, 0)] * (x.ndim - 2) + [(p, p) for p in pair(padding)], constant_values=value)


def whole_numbers(dtype, shape, label=0):
    return support.generator(shape, label).integers(-3, 4, shape).astype(dtype)


def references(x, w, stride=1, padding=0, dilation=1, groups=1):
    """A gradient of the right shape, and the three results."""
    padded = pad(x.astype(float), padding).reshape(len(x), groups, w.shape[1], *pad(x, padding).shape[2:])
    filters = w.astype(float).reshape(groups, len(w) // groups, *w.shape[1:])
    windows = windows_of(padded, w.shape[2:], stride, dilation)
    y = np.einsum("ngcyxij,gmcij->ngmyx", windows, filters, optimize=True)
    g = whole_numbers(float, y.shape)
    dw = np.einsum("ngcyxij,ngmyx->gmcij", windows, g, optimize=True)
    padded[...] = 0
    for i, j in np.ndindex(w.shape[2:]):
        windows[..., i, j] += np.einsum("ngmyx,gmc->ngcyx", g, filters[..., i, j])
    top, left = pair(padding)
    dx = padded[..., top : top + x.shape[2], left : left + x.shape[3]]
    shape = len(x), len(w), *y.shape[3:]
    return g.reshape(shape), {"y": y.reshape(shape), "dx": dx.reshape(x.shape), "dw": dw.reshape(w.shape)}


def channels_last(x):
    return np.ascontiguousarray(x.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)


def backwards(x):
    return np.repeat(x[::-1, ::-1, ::-1, ::-1], 2, axis=3)[::-1, ::-1, ::-1, ::-2]


class TestCase(expressions.TestCase):
    def check(self, x_shape, w_shape, dtype="float32", lay=np.copy, **params):
        x, w = whole_numbers(dtype, x_shape, "x"), whole_numbers(dtype, w_shape, "w")
        g, expected = references(x, w, **params)
        more = "".join(f", {name}={value}" for name, value in params.items())
        text = (
            f"y = evcl.conv2d(x, w{more}); dx = evcl.conv2d_input_gradient(g, w, x.shape{more});"
            f"dw = evcl.conv2d_weight_gradient(g, x, w.shape{more})"
        )
        inputs = {"x": lay(x), "w": lay(w), "g": lay(g.astype(dtype))}
        for name, actual in expressions.with_evcl(text, inputs, list(expected)).items():
            with self.subTest(name, x=x_shape, w=w_shape, dtype=dtype, lay=lay.__name__, **params):
                self.assert_same(actual, expected[name].astype(dtype), signed_zeros=False)


class Convolution(TestCase):
    def test_dtypes(self):
        for dtype in support.sample([d for d in self.device.dtypes if d.kind == "f"], "conv2d", [np.float32], 1):
            self.check((2, 16, 9, 16), (72, 16, 3, 3), dtype, padding=1)

    def test_bfloat16(self):
        self.check((2, 16, 9, 16), (72, 16, 3, 3), binding.BFLOAT16, padding=1)
        self.check((2, 4, 9, 16), (4, 1, 3, 3), binding.BFLOAT16, groups=4)

    def test_random_geometries(self):
        rng = support.generator("geometries")
        for _ in range(200 if support.FULL else 25):
            groups, channels, filters = rng.integers(1, 4), rng.choice([1, 3, 7]), rng.choice([1, 2, 7])
            taps, stride, dilation, padding = (tuple(rng.integers(low, 5, 2).tolist()) for low in (1, 1, 1, 0))
            least = np.maximum((np.array(taps) - 1) * dilation + 1 - 2 * np.array(padding), 1)
            x_shape = rng.integers(1, 4), groups * channels, *(least + rng.integers(0, 20, 2))
            params = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
            self.check(x_shape, (groups * filters, channels, *taps), **params)

    def test_long_sums_and_many_filters(self):
        self.check((1, 301, 3, 3), (5, 301, 3, 3))
        self.check((9, 5, 31, 33), (7, 5, 1, 3))
        self.check((9, 4, 31, 33), (4, 1, 3, 3), groups=4)
        self.check((1, 5, 6, 7), (201, 5, 2, 2))

    def test_views(self):
        for dtype in layouts.dtypes("views", "float32", "f"):
            for lay in (channels_last, backwards):
                self.check((2, 8, 7, 9), (16, 8, 3, 2), dtype, lay, padding=(1, 2), stride=(1, 2))

    def test_rounding_is_small_and_repeats(self):
        rng = support.generator("rounding")
        x, w = (rng.standard_normal(shape, np.float32) for shape in ((2, 64, 9, 16), (72, 64, 3, 3)))
        text = "y = evcl.conv2d(x, w, padding=1)"
        first, second = (expressions.with_evcl(text, {"x": x, "w": w}, ["y"])["y"] for _ in range(2))
        self.assert_same(first, second)
        self.assert_close(first, references(x, w, padding=1)[1]["y"].astype("float32"), 16)

    def test_special_values_stay_in_their_windows(self):
        x, w = whole_numbers("float32", (2, 16, 9, 16)), np.ones((72, 16, 3, 3), "float32")
        x[0, 15, 8, 15], x[1, 3, 4, 0] = np.inf, np.nan
        expected = windows_of(pad(x, 1), (3, 3)).sum((1, 4, 5))[:, None].repeat(72, 1)
        actual = expressions.with_evcl("y = evcl.conv2d(x, w, padding=1)", {"x": x, "w": w}, ["y"])["y"]
        self.assert_same(actual, expected, signed_zeros=False)

    def test_offsets_past_32_bits(self):
        """Only the middle tap meets the image."""
        x, w = whole_numbers("float32", (2, 7, 5, 40)), whole_numbers("float32", (7, 7, 3, 1))
        text = "y = evcl.conv2d(x, w, padding=(2**28, 0), dilation=(2**28, 1))"
        actual = expressions.with_evcl(text, {"x": x, "w": w}, ["y"])["y"]
        self.assert_same(actual, np.einsum("ncyx,mc->nmyx", x, w[:, :, 1, 0]), signed_zeros=False)

    def test_empty_axes(self):
        self.check((0, 2, 4, 4), (3, 2, 2, 2))
        self.check((2, 0, 4, 4), (3, 0, 2, 2))
        self.check((2, 2, 4, 4), (0, 2, 2, 2))
        self.check((2, 2, 0, 4), (3, 2, 2, 2), padding=1)

    def test_c_function_writes_over_its_input(self):
        x, w = whole_numbers("float32", (2, 7, 9, 9)), whole_numbers("int8", (7, 7, 3, 3))
        array, params = self.device.put(x), Params(c.sizeof(Params), padding=binding.shape((1,)))
        actual = self.device.evaluate("conv2d", array, self.device.put(w), c.byref(params), out=array)
        self.assert_same(actual, references(x, w, padding=1)[1]["y"].astype("float32"), signed_zeros=False)

    def test_bad_input(self):
        x, w = np.ones((2, 4, 5, 5), "float32"), np.ones((6, 4, 3, 3), "float32")
        for text, cause in {
            "conv2d(x[0], w)": "x must have 4 axes, but has 3",
            "conv2d(x, w[:, :3])": "x has 4 channels in each group, but a weight of shape (6,3,3,3) takes 3",
            "conv2d(x, w, groups=4)": "4 groups must divide both the 4 channels and the 6 filters",
            "conv2d(x, w, groups=0)": "groups is 0, but must be positive",
            "conv2d(x, w[:, :, :0])": "has no taps",
            "conv2d(x, w, stride=0)": "stride must be from 1 to 2^30, but is 0",
            "conv2d(x, w, padding=(1, -1))": "padding must be from 0 to 2^30, but is -1",
            "conv2d(x, w, padding=2**30)": "is longer than 2^30",
            "conv2d(x, w, dilation=(1, 1, 1))": "dilation must be one number or two, but has 3",
            "conv2d(x, w, dilation=3)": "a window that spans 7 does not fit an axis of length 5 with padding 0",
            "conv2d(x * 1j, w)": "it takes real numbers",
            "conv2d_input_gradient(x, w, x.shape)": "gradient has shape (2,4,5,5), but the convolution gives (2,6,3,3)",
            "conv2d_weight_gradient(x, x, (4, 4, 2**40, 1))": "lengths must be from 0 to 2^30",
            "max_pool2d(x[0, 0, 0], 2)": "needs two last axes that are not empty",
            "max_pool2d(x, ())": "window must be one number or two",
            "max_pool2d(x, 6)": "does not fit",
            "max_pool2d(x * 1j, 2)": "it takes real numbers",
            "mean_pool2d(x, 3, padding=2)": "padding 2 is more than half of a window of 3",
        }.items():
            self.assert_refused(f"z = evcl.{text}", cause, x=x, w=w)


class Pooling(expressions.TestCase):
    def check(self, x, window, stride=None, padding=0):
        more = f"{window}, padding={padding}" + (f", stride={stride}" if stride else "")
        text = f"top = evcl.max_pool2d(x, {more}); mean = evcl.mean_pool2d(x, {more})"
        with self.subTest(text, shape=x.shape, dtype=x.dtype.name):
            actual = expressions.with_evcl(text, {"x": x}, ["top", "mean"])
            top, mean = (
                windows_of(pad(support.extended(x), padding, value), pair(window), stride or window)
                for value in (-np.inf, 0)
            )
            self.assert_same(actual["top"], top.max((-2, -1)).astype(x.dtype), signed_zeros=False)
            self.assert_close(actual["mean"], mean.mean((-2, -1)).astype(actual["mean"].dtype), 4)
            self.assertEqual(actual["mean"].dtype.kind, "f")

    def test_windows(self):
        rng = support.generator("pooling")
        for dtype in layouts.dtypes("pooling", "float32", "biuf"):
            x = support.random_values(rng, dtype, (2, 3, 11, 40))
            for params in ((2,), (3, 2, 1), ((2, 5), (3, 1), (0, 2)), ((11, 40),), (1, 2)):
                self.check(x, *params)

    def test_bfloat16(self):
        x = whole_numbers(binding.BFLOAT16, (6, 8))
        text = "top = evcl.max_pool2d(x, 2); mean = evcl.mean_pool2d(x, 2)"
        actual, windows = expressions.with_evcl(text, {"x": x}, ["top", "mean"]), windows_of(x.astype(float), (2, 2), 2)
        self.assert_same(actual["top"], windows.max((-2, -1)).astype(x.dtype), signed_zeros=False)
        self.assert_same(actual["mean"], windows.mean((-2, -1)).astype(x.dtype), signed_zeros=False)

    def test_views_and_ranks(self):
        x = whole_numbers("int16", (2, 3, 4, 6, 7)) - np.int16(9)
        for view in (x[0, 0, 0], x[1].transpose(0, 3, 1, 2)[..., ::-1], x.transpose(2, 1, 0, 3, 4), x[:0]):
            self.check(view, 3, 2, 1)

    def test_special_values(self):
        x = np.full((6, 6), -np.inf, "float32")
        x[1, 1], x[4, 5] = np.nan, 3
        self.check(x, 2, 1, 1)


if __name__ == "__main__":
    unittest.main()
