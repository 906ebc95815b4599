"""Rolls, margins, ranges and gathers are loads inside the kernels that use them, and so are short sums over pairs."""

import unittest

import numpy as np
import support
from fusion import Case, values

LAPLACIAN = "z = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * u"


class IndexMaps(Case):
    def test_a_periodic_stencil(self):
        for shape in ((37, 100), (70, 64), (2, 3)):
            self.check("z = roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u", u=values(*shape))

    def test_a_stencil_with_margins(self):
        for mode in support.sample(["constant", "edge", "wrap", "reflect", "symmetric"], "modes", ["constant"]):
            self.check(f"p = pad(u, 1, '{mode}'); {LAPLACIAN}", u=values(37, 100))

    def test_wide_margins(self):
        for mode in ("edge", "wrap", "reflect", "symmetric"):
            self.check(f"z = pad(u, ((4, 2), (0, 19)), '{mode}')", u=values(5, 20))

    def test_views_of_a_roll(self):
        self.check("z = 2 * roll(u[1:, 2:], (3, -7), (0, 1))[::-2, 5:].T", u=values(20, 45))

    def test_reductions_of_a_roll(self):
        for axis in (0, 1):
            self.check(f"z = sum(roll(u, 5, 1) * 2, {axis})", u=values(20, 45))

    def test_in_place(self):
        u = values(37, 100)
        self.check("u += roll(u, 1, 1)", "u", None, u=u)
        self.check("r = roll(u, 1, 1); u[...] = 0; z = r + 1", "u z", None, u=u)
        self.check("u *= 2; z = roll(u, 1, 1) + u; v = roll(z + 1, 2, 0)", "u v", None, u=u)

    def test_ranges(self):
        self.check("z = where(arange(45) <= arange(20)[:, None], u, 0)", u=values(20, 45))

    def test_gathered_rows_are_not_stored(self):
        ids = support.generator("ids").integers(-50, 50, (30, 7))
        table = values(50, 40)
        self.check("z = mean(table[ids], axis=1)", kernels=2, table=table, ids=ids)
        self.check("z = take(table[::-1, 3:], ids, 0) * 2", kernels=2, table=table, ids=ids)
        self.assert_refused("z = table[ids + 1][0, 0]; z = 1", "50", table=table, ids=np.full((30, 7), 49))

    def test_dtypes(self):
        for dtype in support.sample(self.device.dtypes, "gather", always=[np.complex64]):
            u = support.random_values(support.generator(dtype), dtype, (5, 50))
            self.check("z = pad(u, (2, 3))", tolerance=0, u=u)


class Pairs(Case):
    def test_n_bodies(self):
        text = "d = p[None] - p[:, None]; s = sum(d * d, 2) + 0.5; z = sum(d * (m / (s * sqrt(s)))[:, :, None], 1)"
        for count, coordinates in ((300, 3), (70, 2)):
            self.check(text, tolerance=64, p=values(count, coordinates), m=values(count))

    def test_nearest_neighbours(self):
        for distance in ("linalg.norm(d, axis=2)", "max(abs(d), 2)", "mean(d * d, 2)", "vecdot(d, d)"):
            self.check(f"d = x[:, None] - c; z = min({distance}, 1)", x=values(90, 3), c=values(40, 3))


class Products(Case):
    def test_a_map_too_long_for_a_products_kernel(self):
        for count in support.sample(range(12, 22), "addends", always=[17], more=0):
            text = "z = a @ a" + "".join(f" + r[{i}]" for i in range(count))
            self.check(text, kernels=None, a=values(20, 20), r=values(count, 20, 20))


if __name__ == "__main__":
    unittest.main()
