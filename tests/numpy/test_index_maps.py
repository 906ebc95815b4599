"""Rolls, margins, ranges and gathers are loads inside the kernels that use them, and so are short sums over pairs."""

import os
import re
import unittest

import expressions
import numpy as np
import support
from fusion import Case, values

LAPLACIAN = "z = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * u"


class IndexMaps(Case):
    def test_a_periodic_stencil(self):
        for shape in ((37, 100), (70, 64), (2, 3)):
            self.check("z = roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1) - 4 * u", u=values(*shape))

    def test_rolls_of_rolls(self):
        u = values(37, 100)
        self.check("r = roll(u, 1, 0); z = roll(r, 1, 1) - roll(roll(r, 40, 0), -1, 1) + roll(r, -1, 0)", u=u)
        changes = ["u[3] = 0", "r[3] = 0", "r = r[1:]", "r = r[:, ::-1]", "u[...] = r; r = u", "u += 1", "r += u"]
        for change in support.sample(changes, "between rolls", changes[:1], 0):
            self.check(f"r = roll(u, 1, 0); {change}; z = roll(r, 1, 1)", kernels=None, u=u)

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

    def test_joined_arrays_are_not_stored(self):
        a, b = values(20, 45), values(20, 33, dtype=np.float64)
        self.check("z = concatenate((a, b[:, :1], b), axis=1) * 2", a=a, b=b)
        self.check("z = sum(concatenate((a[3:], a)) ** 2, axis=1)", a=a)
        self.check("z = concatenate((-a[:, 23:], a[:, :22]), axis=1) * a[:, 1:]", a=a)
        self.check("z = stack((a, a[::-1]), axis=1)[:, ::-1] + a[0]", a=a)
        self.check("j = concatenate((a, a)); a[...] = 0; j[3] = 1; z = j + 1", "a z", None, a=a)

    def test_parts_are_computed_in_their_places(self):
        self.check("z = stack((a + 1, a * a, -a), axis=-1)", a=values(20, 45))

    def test_repetitions_and_reshapes(self):
        a, b = values(6, 10), values(12, 30)
        self.check("z = tile(a, (2, 3)) + b", a=a, b=b)
        self.check("z = argmax(repeat(repeat(a, 2, 0), 3, 1) * b, axis=1)", a=a, b=b)
        self.check("z = sum((a + a[0]).reshape(4, 15)[:, ::-1] * b[:4, :15])", kernels=None, a=a, b=b)
        self.check("z = (a + a[0]).reshape(60)[::-1] * b.reshape(360)[:60]", a=a, b=b)

    def test_ranges(self):
        self.check("z = where(arange(45) <= arange(20)[:, None], u, 0)", u=values(20, 45))

    def test_gathered_rows_are_not_stored(self):
        ids = support.generator("ids").integers(-50, 50, (30, 7))
        table = values(50, 40)
        self.check("z = mean(table[ids], axis=1)", kernels=2, table=table, ids=ids)
        self.check("z = take(table[::-1, 3:], ids, 0) * 2", kernels=2, table=table, ids=ids)
        self.check("z = sum(table[ids, 5:8] ** 2, axis=2)", kernels=2, table=table, ids=ids)
        self.assert_refused("z = table[ids + 1][0, 0]; z = 1", "50", table=table, ids=np.full((30, 7), 49))

    def test_dtypes(self):
        for dtype in support.sample(self.device.dtypes, "gather", always=[np.complex64]):
            u = support.random_values(support.generator(dtype), dtype, (5, 50))
            self.check("z = pad(u, (2, 3))", tolerance=0, u=u)


class Pairs(Case):
    def test_n_bodies(self):
        text = "d = p[None] - p[:, None]; s = sum(d * d, 2) + 0.5; z = sum(d * (m / (s * sqrt(s)))[:, :, None], 1)"
        for count, coordinates in ((300, 3), (70, 2), (260, 5)):
            self.check(text, tolerance=64, p=values(count, coordinates), m=values(count))

    @unittest.skipUnless(support.FULL, "it costs a long kernel")
    def test_triangles_diagonals_and_columns(self):
        text = "s = sum((x[:, None] - x) ** 2, 2); z = (triu(s, 1) + eye(90, k=-11, dtype=float32)) @ x[:, :1]"
        self.check(text, x=values(90, 2))

    def test_nearest_neighbours(self):
        for distance in ("linalg.norm(d, axis=2)", "max(abs(d), 2)", "mean(d * d, 2)", "vecdot(d, d)"):
            self.check(f"d = x[:, None] - c; z = min({distance}, 1)", x=values(90, 3), c=values(40, 3))

    def test_points_with_one_coordinate(self):
        distances = ["linalg.norm(d, axis=2)", "sum(d * d, 2)", "linalg.norm(d, 1, axis=2)", "max(d, 2)", "mean(d, 2)",
                     "vecdot(d, d)", "count_nonzero(d > 0, axis=2)", "all(d > -3, 2)"]  # fmt: skip
        for distance in support.sample(distances, "one coordinate", always=distances[:1], more=1):
            self.check(f"d = x[:, None] - c; z = min({distance}, 1)", x=values(300, 1), c=values(200, 1))

    def test_totals_over_millions_of_pairs(self):
        x, c = values(2, 4100), values(4099)
        totals = ["sum(d)", "mean(d)", "max(d)", "min(d, (1, 2))", "count_nonzero(d < 1)", "all(d < 9, (1, 2))",
                  "any(d > 5)", "sum((d * 9).astype(int8), dtype=int8)", "mean(d.astype(float16))"]  # fmt: skip
        for total in support.sample(totals, "totals", always=totals[1:2], more=1):
            self.check(f"d = abs(x[:, :, None] - c); z = {total}", kernels=None, x=x, c=c)

    @unittest.skipUnless(os.environ.get("EVCL_SCHEDULE") == "gpu", "a CPU takes them at once")
    def test_a_gpu_takes_such_totals_in_two_stages(self):
        inputs, sources = {"x": values(2, 4100), "c": values(4099)}, []
        for total in ("mean(d)", "mean(mean(d, (0, 2), keepdims=True))"):
            expressions.with_evcl(f"d = abs(x[:, :, None] - c); z = {total}", inputs, ["z"], sources)
        self.assertEqual(*(re.findall("==== kernel.*", source) for source in sources))


class NestedReductions(Case):
    """Two of the kernels transpose the inputs."""

    def test_nearest_centres(self):
        x, c = values(1101, 9), values(31, 9)
        distances = ["sum(d * d, 2)", "max(abs(d), 2)", "mean(d, 2)", "vecdot(d, d)", "count_nonzero(d > 0, axis=2)",
                     "any(d > 2, 2)", "linalg.norm(d, 1, axis=2)", "sum(d.astype(int8), 2)"]  # fmt: skip
        for distance in support.sample(distances, "distances", always=distances[:1], more=1):
            self.check(f"d = x[:, None] - c; z = argmin({distance}, 1)", kernels=3, x=x, c=c)

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_coordinates_with_several_axes(self):
        x, c = values(1101, 3, 1, 3), values(31, 3, 1, 3)
        text = "d = x[:, None] - c; z = argmin(sum(d * d, (2, 3, 4)), 1)"
        self.check(text, kernels=3, x=x, c=c)
        self.check(text, kernels=None, x=x, c=c[:, ::-1])
        self.check(text, kernels=None, x=x, c=c[:, :1])

    def test_a_density_from_many_points(self):
        text = "z = sum(w * exp(-sum((x[:, None] - c) ** 2, 2) / 70), 1)"
        self.check(text, kernels=None, tolerance=64, x=values(17, 70), c=values(4001, 70), w=abs(values(4001)))

    def test_all_distances_keep_their_range(self):
        x = values(203, 8)
        x[:5] *= 1e30
        x[5:10] *= 1e-30
        x[11, 3], x[12, 4] = np.inf, np.nan
        actual = expressions.with_evcl("z = linalg.norm(x[:, None] - x[:190], axis=2)", {"x": x}, ["z"])["z"]
        with np.errstate(invalid="ignore"):
            expected = np.linalg.norm((x[:, None] - x[:190]).astype(float), axis=2)
        np.testing.assert_allclose(actual, expected, rtol=1e-6)

    def test_weights_over_centres(self):
        text = "s = -sum((x[:, None] - c) ** 2, 2); p = exp(s - max(s, 1)[:, None]); z = p / sum(p, 1)[:, None]"
        self.check(text, kernels=3, tolerance=1024, x=values(1000, 12), c=values(40, 12))

    def test_a_result_that_overwrites_its_input(self):
        self.check("u[...] = sum(abs(u[:16, :, None] - u[16:32, None]), 0)", "u", None, u=values(200, 200))


class Stencils(Case):
    """Large enough for a GPU's blocks, with rows and planes left over."""

    def test_three_dimensions(self):
        text = ("c = u[1:-1, 1:-1, 1:-1]; z = c + 0.1 * (u[2:, 1:-1, 1:-1] + u[:-2, 1:-1, 2:] - u[1:-1, 2:, 1:-1]"
                " + u[1:-1, :-2, :-2] * u[2:, 2:, 2:] - 6 * c)")  # fmt: skip
        self.check(text, tolerance=0, u=values(25, 31, 67))

    def test_two_stages_and_two_fields_in_place(self):
        laplace = "({0}[2:, 1:-1] + {0}[:-2, 1:-1] + {0}[1:-1, 2:] + {0}[1:-1, :-2] - 4 * {0}[1:-1, 1:-1])".format
        text = f"w = {laplace('u')}; z = {laplace('w')} * k; v[2:-2, 2:-2] += z"
        for dtype in support.sample([np.float32, np.float16, np.float64, np.int8], "stencils", [np.float32], 0):
            u = values(203, 190, dtype=dtype)
            self.check(text, "z v", None, tolerance=0, u=u, v=u[::-1].copy(), k=u[0, 4:].copy())

    def test_a_dear_value_is_stored_and_a_cheap_one_is_not(self):
        u = abs(values(512, 512)) / 4 + 0.5
        stencil = "z = d[2:, 1:-1] + d[:-2, 1:-1] + d[1:-1, 2:] + d[1:-1, :-2] + d[1:-1, 1:-1]"
        self.check(f"d = u ** 3; {stencil}", u=u)
        self.check(f"d = u ** u ** u; {stencil}", kernels=2, u=u)


class Products(Case):
    def test_a_map_too_long_for_a_products_kernel(self):
        for count in support.sample(range(12, 22), "addends", always=[17], more=0):
            text = "z = a @ a" + "".join(f" + r[{i}]" for i in range(count))
            self.check(text, kernels=None, a=values(20, 20), r=values(count, 20, 20))


if __name__ == "__main__":
    unittest.main()
