"""Closeness, choices, sets and bits, against NumPy."""

import ctypes as c
import unittest

import binding
import numpy as np
import one_liners


class Logic(one_liners.TestCase):
    def test_closeness(self):
        self.check_table("""
            * isclose(odd[:, None], odd), isclose(odd[:, None], odd, 1e-7, 0, True)
            isclose(v, u, atol=w), isclose(k, n, 0.5), isclose(c, m, atol=1)
            isclose(odd, 1), isclose(1, 1 + 1e-9), isclose(0, odd)
            isclose(b, b[::-1], atol=50), isclose(mask, True)
            isclose(h, m, 1), isclose(n, 3), isclose(v, v.astype(float64))
            * allclose(odd, odd), allclose(odd, odd, equal_nan=True), array_equal(odd, odd), array_equal(odd, odd, True)
            allclose(none, none), allclose(m, v), array_equal(m, v), array_equal(n, n * 1.0), array_equal(1, 1.0)
            array_equal(none, none), array_equal([1, 2], (1, 3))
            array_equiv(v, [v, v]), array_equiv(m, v), array_equiv(v, v[1:])
        """)

    def test_choices(self):
        self.check_table("""
            * select([m > 1, mask], [m, 2], -1), choose(n % 3, [m, 0, v])
            select([mask], [n]), select([mask, ~mask], [1, 2.5])
            select(m > 0, m, u), select([True], [1]), select([mask], [mask], False)
            choose(k, (v, u), mode='wrap'), choose(k, [1, 2, 3], mode='clip'), (n % 6).choose(m), choose(mask, [0, 1.5])
            choose(n * 0, [2]), choose(n, arange(12) * 2), choose(1, [v, u])
            where(mask), where(m > 0)
            compress(mask, m, 1), compress(mask[:9], m)
            compress([0, 2, 0, 1, 0, 0, 0], m, 0), extract(m > 0, k), extract(n, v)
            y = n * mask; trim_zeros(y), trim_zeros(y, 'f'), trim_zeros(pad(v, 2), 'b')
            y = n * mask; trim_zeros(y * 0), trim_zeros(y[:0])
        """)

    def test_membership(self):
        self.check_table("""
            * isin(n, [1, 5]), isin(n, n[:9]), isin(n, n[:9], invert=True)
            isin(k, n), isin(odd, odd), isin(odd, odd[:3]), isin(v, [])
            isin(3, k), isin(k, 3), isin(none, v), isin(n, k * 0.5)
            isin(c, c[0]), isin(mask, [True]), isin(b, k), isin(k, k[0], kind='sort'), isin(odd * 0, -odd * 0)
            y = k.astype(int64) + 2**62; isin(y, (n + 2**62).astype(uint64)), isin(k.astype(uint64), k)
        """)

    def test_sets(self):
        self.check_table("""
            * intersect1d(n[:9], n[20:]), union1d(n[:3], n[20:23]), setdiff1d(n, n[:9]), setxor1d(n[:9], n[20:29])
            intersect1d(k, n, return_indices=True), intersect1d(v, v[::-2], True, True)
            intersect1d(odd, odd), intersect1d(n, [])
            union1d(k, v), union1d(odd, odd), union1d(1, 2)
            setdiff1d(v, v[::3], True), setdiff1d(k, [0.5, 1]), setdiff1d(holes, v)
            setxor1d(odd, odd[:4]), setxor1d(v[:20], v[10:], True)
            setdiff1d(n, n), setxor1d(none, b), intersect1d([], [], False, True)
        """)

    def test_lexsort(self):
        self.check_table("""
            * lexsort((n[::-1].copy(), n % 3))
            lexsort(k // 4), lexsort((v, mask, n // 5)), lexsort((m, k // 5), 0)
            lexsort((holes, k > 0)), lexsort([n]), lexsort((none, none))
        """)

    def test_bits(self):
        self.check_table("""
            * packbits(mask), packbits(mask, bitorder='little'), unpackbits(b), unpackbits(b, count=-3)
            packbits(k, 0), packbits(k[:, :37], -1), packbits(b)
            packbits(True), packbits(mask[:0]), packbits(k.T > 0, 1, 'little')
            unpackbits(b, 0), unpackbits(b.T, 1, bitorder='little')
            unpackbits(b, 1, 43), unpackbits(b, 0, 0), unpackbits(b[0, 0])
        """)

    def test_refusals(self):
        self.check_refusals("""
            isclose(v, v[1:]) => broadcast
            select([mask], [v, v]) => 1 conditions for 2 choices
            select([n], [v]) => must be bool
            select([], []) => at least one choice
            select([mask], [b[0, 0]], 300) => does not fit in uint8
            choose(v, [1, 2]) => must be of integers
            choose(n, 3) => must be a tuple
            where(mask, v) => needs the argument
            compress(m, m) => must be a vector
            trim_zeros(v, 'x') => trim must be
            lexsort((v, v[1:])) => key 1 has shape
            packbits(v) => must be of integers
            unpackbits(n) => must be uint8
            unpackbits(b, count=-121) => no more bits than
            choose(n, [v, v]) =>> out of range for length 2
            choose(n * 0 - 1, [v, v]) =>> index -1 is out of range
            compress([0, 0, 1], v[:2]) =>> index 2 is out of range
        """)

    def test_c_calls_that_wait_twice(self):
        x, y = one_liners.operands()["n"][:9], one_liners.operands()["n"][20:]
        places = binding.Array(), binding.Array()
        self.device.arrays += places
        common = self.device.run("intersect1d", *map(c.byref, places), self.device.put(x), self.device.put(y), None)
        for ours, theirs in zip((common, *places), np.intersect1d(x, y, return_indices=True), strict=True):
            self.assert_same(self.device.get(ours), theirs)
        for name in ("union1d", "setdiff1d", "setxor1d"):
            ours = self.device.evaluate(name, self.device.put(x), self.device.put(y), None)
            self.assert_same(ours, getattr(np, name)(x, y))


if __name__ == "__main__":
    unittest.main()
