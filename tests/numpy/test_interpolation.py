"""interp against NumPy, and bilinear and trilinear sampling against SciPy."""

import itertools
import unittest

import expressions
import numpy as np
import support
from test_convolution import COMPLEX, FLOAT, ON_ONE_SCHEDULE, USUAL, evaluate

NDIMAGE = {
    "zero": "grid-constant",
    "clamp": "nearest",
    "symmetric": "reflect",
    "wrap": "grid-wrap",
    "reflect": "mirror",
}


def map_coordinates(grid, coordinates, border, dtype):
    from scipy import ndimage

    points = np.array(np.broadcast_arrays(*coordinates), float)
    planes = grid.astype(np.result_type(grid, float)).reshape(-1, *grid.shape[-len(points) :])
    flat = points.reshape(len(points), -1)
    values = [ndimage.map_coordinates(plane, flat, order=1, mode=NDIMAGE[border]) for plane in planes]
    return np.array(values, dtype).reshape(grid.shape[: -len(points)] + points.shape[1:])


class Interp(expressions.TestCase):
    def setUp(self):
        super().setUp()
        self.rng = support.generator(self.id())
        self.xp = np.sort(self.rng.uniform(-5, 5, 37))
        self.x = np.concatenate([self.rng.uniform(-6, 6, 300), self.xp, [np.inf, -np.inf, np.nan]])

    def need_doubles(self):
        if np.dtype(float) not in self.device.dtypes:
            self.skipTest("NumPy's interp is in doubles")

    @ON_ONE_SCHEDULE
    def test_is_numpys_to_the_bit(self):
        self.need_doubles()
        for dtype, count in itertools.product((np.dtype(float), np.dtype(complex)), (1, 2, 3, 16, 37)):
            fp = support.random_values(self.rng, dtype, 2 * count)[::-2]
            self.assert_agrees("z = interp(x, xp, fp)", x=self.x, xp=self.xp[:count], fp=fp)

    @ON_ONE_SCHEDULE
    def test_special_values_and_repeated_points(self):
        self.need_doubles()
        xp = np.array([-np.inf, -4, -3, -2, -1, 0, 0, 0, 1, 2, 3, 4, np.inf])
        fp = np.array([1, 2, np.inf, np.inf, -np.inf, 3, 4, 5, np.nan, 6, 7, 7, 7])
        self.assert_agrees("z = interp(x, xp, fp)", x=np.append(self.x, xp), xp=xp, fp=fp)

    @ON_ONE_SCHEDULE
    def test_sides_and_conversions(self):
        self.need_doubles()
        x = self.x.reshape(-1, 4).astype(FLOAT)
        self.assert_agrees("z = interp(x, xp, [3, 1, 2], -7, right=nan)", x=x, xp=np.array([-1.0, 0, 4]))
        self.assert_agrees("z = interp(2.5, xp, xp, left=None)", xp=self.xp)

    @ON_ONE_SCHEDULE
    def test_period(self):
        self.need_doubles()
        for period, count in itertools.product((2.5, -20), (1, 37)):
            xp, fp = self.rng.permutation(self.xp)[:count], self.rng.random(count)
            self.assert_agrees(f"z = interp(x, xp, fp, period={period})", x=self.x, xp=xp, fp=fp)

    def test_single_precision(self):
        x, xp = self.x.astype(FLOAT), self.xp.astype(FLOAT)
        for dtype in (FLOAT, COMPLEX)[: 1 + support.FULL]:
            fp = support.random_values(self.rng, dtype, xp.size)
            actual = evaluate("evcl.interp(x, xp, fp, dtype=float32)", x=x, xp=xp, fp=fp)
            self.assert_close(actual, np.interp(x, xp, fp).astype(dtype), 4)

    def test_refusals(self):
        self.assert_refused("interp(x, x, x, period=0)", "period must not be 0", x=np.ones(2, FLOAT))
        self.assert_refused("interp(x, x, x, left=1j)", "must be real", x=np.ones(2, FLOAT))


class Sampling(expressions.TestCase):
    def check(self, grid, coordinates, border, dtype=None):
        inputs = dict(zip("ijk", coordinates, strict=False))
        name = "bilinear" if len(inputs) == 2 else "trilinear"
        text = f"evcl.{name}(grid, {', '.join(inputs)}, '{border}', dtype={dtype and dtype.name})"
        with self.subTest(text=text, grid=(grid.dtype, grid.shape)):
            expected = map_coordinates(grid, coordinates, border, dtype or grid.dtype)
            self.assert_close(evaluate(text, grid=grid, **inputs), expected, 8)

    def test_every_border(self):
        rng = support.generator("borders")
        inexact = [dtype for dtype in self.device.dtypes if dtype.kind in "fc"]
        kinds = itertools.product((2, 3), inexact) if support.FULL else zip((2, 3), USUAL, strict=False)
        for (count, dtype), border in itertools.product(kinds, NDIMAGE):
            for shape in ((5, 7, 4), (2, 1, 3)):
                grid = support.random_values(rng, dtype, shape[:count]).T[::-1]
                self.check(grid, rng.uniform(-9, 15, (count, 500)).astype(FLOAT), border)

    @ON_ONE_SCHEDULE
    def test_colours_of_bytes_on_a_lattice(self):
        image = support.generator("colours").integers(0, 256, (9, 11, 3), np.uint8)
        rows, columns = np.arange(-1, 10, dtype=np.int32)[:, None], np.linspace(-1, 11, 40, dtype=FLOAT)
        self.check(image.transpose(2, 0, 1), (rows, columns), "clamp", FLOAT)

    def test_special_values(self):
        grid = np.array([[1, np.nan, 0.1, 0.1], [np.inf, np.inf, 0.1, 0.1]], FLOAT)
        i = np.array([0, 1, 0.3, np.nan, 0, 1e30, -1e30], FLOAT)
        j = np.array([0, 0.5, 2.7, 3, np.inf, 3, 0], FLOAT)
        expected = np.array([1, np.inf, 0.1, np.nan, np.nan, 0.1, 1], FLOAT)
        self.assert_same(evaluate("evcl.bilinear(grid, i, j, 'clamp')", grid=grid, i=i, j=j), expected)


if __name__ == "__main__":
    unittest.main()
