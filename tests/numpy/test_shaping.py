"""Joining, repeating, rolling and padding against NumPy."""

import unittest

import expressions
import layouts
import numpy as np
import support


def repeat_bounded(x, repeats, capacity, axis=None):
    whole = np.repeat(x, repeats, axis)
    length, margins = whole.shape[axis or 0], [(0, 0)] * whole.ndim
    margins[axis or 0] = (0, capacity)
    return np.pad(whole, margins).take(np.arange(capacity), axis or 0), np.int64(length)


expressions.references.repeat_bounded = repeat_bounded


@layouts.quick_under("cpu")
class Shaping(expressions.TestCase):
    def cases(self, label, least_length=0):
        """A generator, an array and one of its axes."""
        rng = support.generator(label)
        if not support.FULL:
            yield rng, layouts.random_array(rng, np.dtype("float32"), (5, 19)), 1
        for dtype in self.device.dtypes if support.FULL else ():
            shape = rng.choice([least_length, 1, 2, 3, 5, 7, 19, 33], rng.integers(1, 4))
            yield rng, layouts.random_array(rng, dtype, shape), int(rng.integers(-len(shape), len(shape)))

    def test_concat_and_stack(self):
        for rng, x, axis in self.cases("join"):
            y = layouts.random_array(rng, np.dtype("int16") if support.FULL and x.itemsize < 8 else x.dtype, x.shape)
            text = (
                f"a = concat((x, y, x), axis={axis}); b = stack([x, y], {max(axis - 1, -2)}); c = concat([y, x], None)"
            )
            self.assert_agrees(text, "a b c", x=x, y=y)

    def test_tile(self):
        for rng, x, _ in self.cases("tile"):
            repetitions = tuple(rng.integers(0, 5, rng.integers(5)).tolist()) if support.FULL else (2, 1, 3)
            self.assert_agrees(f"z = tile(x, {repetitions})", x=x)

    @unittest.skipUnless(support.FULL, "kernels of many axes are slow to compile")
    def test_many_axes(self):
        x = np.arange(2**9, dtype=np.int16).reshape((2,) * 9)
        self.assert_agrees(f"z = tile(x, {(2,) * 9}); y = roll(x, 1, {tuple(range(6))})", "z y", x=x)

    def test_repeat(self):
        for rng, x, axis in self.cases("repeat"):
            self.assert_agrees(f"z = repeat(x, 3, {axis}); y = x.repeat(20); w = repeat(x, 0)", "z y w", x=x)
            n = layouts.laid_out(rng, rng.integers(0, 4, x.shape[axis]))
            self.assert_agrees(f"z = repeat(x, n, {axis})", x=x, n=n)
            for capacity in (17, 120):
                self.assert_agrees(f"z, c = evcl.repeat_bounded(x, n, {capacity}, {axis})", "z c", x=x, n=n)

    def test_roll(self):
        for rng, x, axis in self.cases("roll"):
            first, second = rng.integers(-99, 99, 2) if support.FULL else (-21, 3)
            text = f"a = roll(x, {first}); b = roll(x, {first}, {axis}); c = roll(x, ({first}, {second}), ({axis}, 0))"
            self.assert_agrees(text, "a b c", x=x)

    def test_pad(self):
        for rng, x, _ in self.cases("pad", least_length=1):
            widths = rng.integers(0, 12, (x.ndim, 2)).tolist() if support.FULL else [[2, 3], [17, 16]]
            self.assert_agrees(f"z = pad(x, {widths}, constant_values=1); y = pad(x, 16)", "z y", x=x)
            mode = rng.choice(["edge", "reflect", "symmetric", "wrap"])
            self.assert_agrees(f"z = pad(x, {widths}, '{mode}')", x=x)

    def test_margins_of_any_width(self):
        for mode in ("constant", "edge", "reflect", "symmetric", "wrap"):
            for length in (1, 2, 3, 5):
                for widths in ((0, 1), (2, 0), (4, 5), (23, 9), (1, 200)):
                    self.assert_agrees(f"z = pad(x, {widths}, '{mode}')", x=np.arange(1, length + 1, dtype=np.int32))

    def test_meshgrid(self):
        x, y = np.arange(17, dtype=np.float32), np.arange(20, dtype=np.int32)
        self.assert_agrees("a, b = meshgrid(x, y); c, d = meshgrid(x, y, indexing='ij')", "a b c d", x=x, y=y)
        if support.FULL:
            self.assert_agrees("a, b, c = meshgrid(x[::-2], 3, y); d = meshgrid(y)[0]", "a b c d", x=x, y=y)

    def test_triangles(self):
        for _, x, _ in self.cases("triangles"):
            for k in (0, -2, 3, 40, -40):
                self.assert_agrees(f"a = tril(x, {k}); b = triu(x, k={k})", "a b", x=x)

    def test_refusals(self):
        x = np.zeros((2, 3), np.float32)
        self.assert_refused("concat(x[0, 0])", "a tuple or a list", x=x)
        self.assert_refused("concat([])", "at least one array")
        self.assert_refused("roll(x, (1, 2, 3), (0, 1))", "differ in length", x=x)
        self.assert_refused("pad(x, (1, 2, 3))", "pad_width must be", x=x)
        modes = "constant|edge|symmetric|wrap|reflect|maximum|minimum|mean|median|linear_ramp|empty"
        self.assert_refused("pad(x, 1, 'round')", modes, x=x)
        self.assert_refused("pad(x, 1, 'round', constant_values=1)", modes, x=x)


if __name__ == "__main__":
    unittest.main()
