"""Gathers, scatters and counts against NumPy."""

import unittest

import expressions
import layouts
import numpy as np
import support


def scatter_add(x, indices, values, axis=None):
    np.add.at(
        x, np.unravel_index(indices % x.size, x.shape) if axis is None else (*[slice(None)] * axis, indices), values
    )


def scatter_add_along_axis(x, indices, values, axis=-1):
    places = list(np.indices(x.shape, sparse=True))
    places[axis] = indices
    np.add.at(x, tuple(places), values)


def bincount_bounded(x, capacity, weights=None, minlength=0):
    return np.bincount(x, weights, capacity)[:capacity], np.int64(np.bincount(x, None, minlength).size)


for reference in (scatter_add, scatter_add_along_axis, bincount_bounded):
    setattr(expressions.references, reference.__name__, reference)


def random_indices(rng, length, shape):
    dtype = np.dtype(rng.choice(["int8", "uint16", "int32", "int64"]) if support.FULL else "int64")
    return layouts.laid_out(rng, np.array(rng.integers(-length * (dtype.kind == "i"), length, shape), dtype))


def small_integers(rng, dtype, shape):
    """Their sums are exact in any order."""
    parts = rng.integers(0 if dtype.kind in "bu" else -3, 4, (2, *shape))
    return layouts.laid_out(rng, np.array(parts[0] + (1j * parts[1] if dtype.kind == "c" else 0)).astype(dtype))


@layouts.quick_under("gpu")
class Picks(expressions.TestCase):
    def cases(self, label, quick):
        """A generator, a dtype, a shape and an axis."""
        for dtype in layouts.dtypes(label, quick):
            rng = support.generator(label, dtype.name)
            shape = tuple(rng.integers(1, 20, rng.integers(1, 4)).tolist()) if support.FULL else (7, 19)
            yield rng, dtype, shape, int(rng.integers(len(shape))) if support.FULL else 1

    def test_take_and_put(self):
        for rng, dtype, shape, axis in self.cases("take", "float32"):
            x = layouts.random_array(rng, dtype, shape)
            i = random_indices(rng, shape[axis], (3, 17) if support.FULL else 40)
            self.assert_agrees(f"z = take(x, i, axis={axis}); y = x.take(i)", "y z", x=x, i=i)
            self.assert_agrees("put(x, i, v)", "x", x=x, i=i, v=layouts.random_array(rng, dtype, i.shape))
            for mode in ("wrap", "clip") if support.FULL else ():
                text = f"z = take(x, i, axis={axis}, mode='{mode}'); put(x, i, z.ravel()[:3], mode='{mode}')"
                self.assert_agrees(text, "z x", x=x, i=rng.integers(-9000, 9000, 30))

    def test_along_an_axis(self):
        for rng, dtype, shape, axis in self.cases("along", "float32"):
            x = layouts.random_array(rng, dtype, shape)
            rows = [25 if at == axis else 1 if support.FULL and rng.random() < 0.3 else n for at, n in enumerate(shape)]
            i = random_indices(rng, shape[axis], rows)
            v = layouts.random_array(rng, dtype, np.take_along_axis(x, i, axis).shape)
            text = f"z = take_along_axis(x, i, {axis}); put_along_axis(x, i, v, {axis})"
            self.assert_agrees(text, "z x", x=x, i=i, v=v)

    def test_scatter_add(self):
        for rng, dtype, shape, axis in self.cases("add", "complex64"):
            x, i = small_integers(rng, dtype, shape), random_indices(rng, shape[axis], 60)
            v = small_integers(rng, dtype, np.take(x, i, axis).shape)
            self.assert_agrees(f"evcl.scatter_add(x, i, v, {axis})", "x", x=x, i=i, v=v)
            i = random_indices(rng, shape[axis], v.shape)
            self.assert_agrees(f"evcl.scatter_add_along_axis(x, i, v, {axis})", "x", x=x, i=i, v=v)

    def test_scatter_add_along_no_axis_reads_one_row(self):
        x, i = np.zeros((2, 3), "int32"), np.array([5, 0, 5])
        results = expressions.with_evcl("evcl.scatter_add_along_axis(x, i, 1, axis=None)", {"x": x, "i": i}, "x")
        self.assert_same(results["x"], np.array([[1, 0, 0], [0, 0, 2]], "int32"))

    def test_arrays_among_other_indices(self):
        rng = support.generator("subscripts")
        inputs = {"i": rng.integers(-3, 3, 17), "j": rng.integers(-3, 3, (2, 1)), "n": np.array(-2)}
        inputs |= {"x": rng.random((3, 4, 5, 6), np.float32), "m": rng.random((4, 5)) < 0.5}
        subscripts = ["i, ..., i, 2"]
        if support.FULL:
            subscripts += ["1:, i, :, i", ":, 2, i, None, ::-2"]
            subscripts += "i; j, i; ..., j; 0, :, i; i, ..., i, i, i; None, i, None, i; n; n, n, n, n; [0, 0, 2]".split(
                ";"
            )
            subscripts += "[]; :, m; :, m, 1; 0, ..., m[0], j; i, :0; x[:, 0, 0, 0] > 0.5, ::2; (0, 1), (2, 3)".split(
                ";"
            )
        for subscript in subscripts:
            self.assert_agrees(f"z = x[{subscript}]", **inputs)
            v = rng.random(eval(f"x[{subscript}]", inputs.copy()).shape, np.float32)
            self.assert_agrees(f"x[{subscript}] = v", "x", v=np.asarray(v), **inputs)

    def test_assignments(self):
        x, i = np.arange(20, dtype=np.float32), np.array([3, 3, -1, 0] * 5)
        self.assert_agrees("y = x + 1; x[i] += 1", "x y", x=x, i=i)
        self.assert_agrees("x[i] = x", "x", x=x, i=i)
        if support.FULL:
            self.assert_agrees("i[i] = 2.7; z = x * 2; z[i] = [[1]]; x[i[:2]] = i[:2]", "i z x", x=x, i=i)
            self.assert_agrees("z = take_along_axis(x, i, None); put_along_axis(x, i, 5, None)", "x z", x=x, i=i)

    def test_refusals(self):
        inputs = {"x": np.zeros(5, np.float32), "i": np.array([1, 5])}
        self.assert_refused("z = x[i]", "index 5 is out of range for length 5", **inputs)
        self.assert_refused("x[x]", "indices must be integers", **inputs)
        self.assert_refused("x[i, i]", "too many", **inputs)
        self.assert_refused("x[i] = x", "does not broadcast to shape (2,)", **inputs)
        self.assert_refused("x[None, m]", "does not match", m=np.ones(4, bool), **inputs)
        self.assert_refused("take(x, i, mode='round')", "raise|wrap|clip", **inputs)
        self.assert_refused("histogram(x, 0)", "bins must be positive", **inputs)


class Windows(expressions.TestCase):
    """Large enough for several windows on any device."""

    def test_many_writers(self):
        rng = support.generator("windows")
        for dtype in layouts.dtypes("windows", "float32"):
            places = 2**25 // min(dtype.itemsize, 4) + 77
            x, i = np.zeros(places, dtype), rng.integers(-places, places, places // 3)
            i[::5] = i[-1]
            v = np.resize(small_integers(rng, dtype, (1001,)), i.shape)
            self.assert_agrees("x[::-1][i] = v", "x", x=x, i=i, v=v)
            i[::5] = i[1::5].max() - np.arange(i[::5].size) % 99991
            self.assert_agrees("evcl.scatter_add(x[::-1], i, v)", "x", x=x, i=i, v=v)
        i[7] = places
        self.assert_refused("x[i] = v", f"index {places} is out of range", x=x, i=i, v=v)

    def test_rows(self):
        rng = support.generator("windows of rows")
        x, i = np.zeros((50, 40), np.float32), rng.integers(0, 50, 3000)
        v = rng.integers(0, 9, (3000, 40)).astype(np.float32)
        self.assert_agrees("evcl.scatter_add(x, i, v, 0)", "x", x=x, i=i, v=v)
        self.assert_agrees("evcl.scatter_add(x[::-1, ::-2], i, v[:, :1], 0)", "x", x=x, i=i, v=v)

    def test_subnormals_add_up(self):
        tiny = np.finfo(np.float32).smallest_subnormal
        i, v = np.arange(3000) % 3, np.tile(np.array([tiny, 2.0**-126, 1], np.float32), 1000)
        self.assert_agrees("evcl.scatter_add(x, i, v)", "x", x=np.full(3, tiny), i=i, v=v)


class Counts(expressions.TestCase):
    def test_bincount(self):
        rng = support.generator("bincount")
        for dtype in layouts.dtypes("bincount", "int64", "biu"):
            for count, bins in ((0, 1), (1, 1), (1000, 100), (100000, 1), (100000, 3000), (100000, 70000)):
                x = layouts.laid_out(rng, rng.integers(min(bins, 100**dtype.itemsize), size=count).astype(dtype))
                text = "z = bincount(x, minlength=20); y, n = evcl.bincount_bounded(x, 50)"
                self.assert_agrees(text, "z y n", x=x)

    def test_weights(self):
        rng = support.generator("weights")
        for dtype in layouts.dtypes("weights", "float32", "iuf") if np.dtype(float) in self.device.dtypes else ():
            for bins in (30, 5000):
                x, w = rng.integers(bins, size=50000), small_integers(rng, dtype, (50000,))
                self.assert_agrees("z = bincount(x, w)", x=x, w=w)
                if support.FULL and dtype.itemsize > 2:
                    self.assert_agrees(f"z, e = histogram(x, {bins // 2}, weights=w)", "z e", x=x, w=w)

    def test_histogram_at_the_edges(self):
        rng = support.generator("histogram")
        doubles = np.dtype(float) in self.device.dtypes
        for dtype in layouts.dtypes("histogram", "float32", "iuf" if doubles else "f"):
            for bins in (1, 7, 100) + ((5000,) if dtype.itemsize > 2 else ()):
                x = rng.uniform(0.1, 100.3, 40000).astype(dtype)
                for keywords in ("", "range=(10.1, 77.7)") if doubles else ("",):
                    text = f"z, e = histogram(x, {bins}, {keywords})"
                    edges = expressions.with_numpy(text, {"x": x}, ["e"])["e"]
                    near = [
                        edges,
                        np.nextafter(edges, 50),
                        np.nextafter(edges[1:-1], 0),
                        np.nextafter(edges[1:-1], 200),
                    ]
                    self.assert_agrees(text, "z e", x=layouts.laid_out(rng, np.concat([x, *near]).astype(dtype)))

    def test_histogram_between_given_edges(self):
        rng = support.generator("edges")
        for dtype in layouts.dtypes("edges", "float32", "iuf"):
            x = support.hard_values(rng, dtype, 3000)
            edges = np.sort(rng.choice(x[x == x], 40))
            self.assert_agrees("z, e = histogram(x, b)", "z e", x=x, b=edges)

    @layouts.quick_under("cpu")
    def test_histogram_of_no_spread_and_as_a_density(self):
        self.assert_agrees("z, e = histogram(x, 20)", "z e", x=np.full(50, 3, np.float32))
        if np.dtype(float) in self.device.dtypes:
            x = support.generator("density").random(500, np.float32)
            self.assert_agrees("z, e = histogram(x, 20, density=True)", "z e", tolerance=2, x=x)
        if support.FULL and np.dtype(float) in self.device.dtypes:
            self.assert_agrees("z, e = histogram(x[:0]); y, f = histogram(x, [0, 0.5, 2])", "z e y f", x=x)


if __name__ == "__main__":
    unittest.main()
