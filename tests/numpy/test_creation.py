"""Conversions and creation functions against NumPy."""

import ctypes as c
import itertools
import unittest

import numpy as np
import support
from binding import dtype_code, scalar, shape


def converted(x, dtype):
    return support.saturate(x, dtype) if x.dtype.kind in "fc" and dtype.kind in "iu" else x.astype(dtype)


class Creation(support.TestCase):
    def test_astype(self):
        pairs = list(itertools.product(self.device.dtypes, repeat=2))
        delicate = [("float32", "int32"), ("float32", "uint64"), ("float64", "float16"), ("int64", "float32")]
        for source, target in support.sample(pairs, "astype", always=delicate, more=8):
            x = support.hard_values(support.generator(), source, 1000)
            if source.kind == "f":  # the ends of the integers, and a tie that rounding twice gets wrong
                edges = [sign * 2.0**bits + step for sign in (1, -1) for bits in range(65) for step in (-1, 0, 0.5)]
                x = np.concatenate([x, np.array([*edges, 65519.9, 65520, 1 + 2**-11 + 2**-30], source)])
            with self.subTest(source=source.name, target=target.name):
                actual = self.device.evaluate("astype", self.device.put(x), dtype_code(target))
                self.assert_same(actual, converted(x, target), (x,))

    def test_scalars_convert_on_the_host_as_arrays_do(self):
        for source, target in itertools.product(self.device.dtypes, repeat=2):
            x = support.generator().permutation(support.hard_values(support.generator(), source, 10))[:20]
            fills = [self.device.evaluate("full", dtype_code(target), shape((1,)), scalar(value)) for value in x]
            with self.subTest(source=source.name, target=target.name):
                self.assert_same(np.concatenate(fills), converted(x, target), (x,))

    def test_zeros_and_ones(self):
        for name, dtype in itertools.product(("zeros", "ones"), self.device.dtypes):
            expected = getattr(np, name)((3, 7), dtype)
            with self.subTest(name=name, dtype=dtype.name):
                self.assert_same(self.device.evaluate(name, dtype_code(dtype), shape((3, 7))), expected)
                like = self.device.put(np.full((3, 7), 5).astype(dtype))
                self.assert_same(self.device.evaluate(name + "_like", 0, like), expected)

    def test_arange(self):
        integers = [(0, 100, 1), (99, 2, -7), (5, 5, 1), (5, 1, 1), (3, 4, 100)]
        floats = [(0.1, 7.3, 0.07), (1, 1.3, 0.1), (10, 0.5, -0.3), (0, 1e-300, 1e300), (0.5, 40, 1.5)]
        for dtype in support.sample(self.device.dtypes[1:], "arange", always=["float32"], more=2):
            for bounds in integers + floats:
                with self.subTest(dtype=dtype.name, bounds=bounds):
                    actual = self.device.evaluate("arange", dtype_code(dtype), *map(scalar, bounds))
                    self.assert_same(actual, np.arange(*bounds, dtype=dtype), signed_zeros=False)
        for bounds in [(2**62, 2**62 + 9, 2), (-(2**63), 2**63 - 1, 2**62)]:
            self.assert_same(self.device.evaluate("arange", 0, *map(scalar, bounds)), np.array(range(*bounds)))

    def test_linspace(self):
        if not self.device.has("float64"):
            self.skipTest("NumPy computes it in doubles")
        dtypes = support.sample([None, *self.device.dtypes[1:]], "linspace", always=[None], more=2)
        cases = [(0, 1, 50), (100, 0.1, 333), (2, 3, 1), (2, 3, 0), (7, 7, 5)]
        for dtype, (start, stop, count), endpoint in itertools.product(dtypes, cases, (True, False)):
            with self.subTest(dtype=dtype, start=start, stop=stop, count=count, endpoint=endpoint):
                arguments = scalar(start), scalar(stop), c.c_int64(count), c.c_bool(endpoint)
                actual = self.device.evaluate("linspace", dtype_code(dtype), *arguments)
                self.assert_same(actual, np.linspace(start, stop, count, endpoint, dtype=dtype))
        actual = self.device.evaluate("linspace", 0, scalar(1j), scalar(4 - 7j), c.c_int64(17), c.c_bool(True))
        self.assert_same(actual, np.linspace(1j, 4 - 7j, 17))

    def test_eye(self):
        cases = [(40, 33, 0), (33, 40, 5), (33, 40, -32), (20, 20, 2**40), (0, 3, 0), (3, 2, -1), (1, 1, 0)]
        for dtype, case in itertools.product(support.sample(self.device.dtypes, "eye"), cases):
            with self.subTest(dtype=dtype.name, case=case):
                actual = self.device.evaluate("eye", dtype_code(dtype), *map(c.c_int64, case))
                self.assert_same(actual, np.eye(*case, dtype=dtype))


if __name__ == "__main__":
    unittest.main()
