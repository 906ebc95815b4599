"""Building and reshaping arrays, against NumPy."""

import ctypes as c
import unittest

import binding
import expressions
import numpy as np
import one_liners
import support


class Building(one_liners.TestCase):
    def test_stacking(self):
        self.check_table("""
            * hstack((v, v[:3], float32(2))), hstack([m, m]), vstack((v, m)), vstack(m), append(m, v), append(m, m, 0)
            dstack((m, m)), dstack((v, v)), column_stack((v, m.T))
            hstack((1, 2.5, n)), vstack((1, 2)), dstack((1, 2)), dstack((t, t)), column_stack((n, v)), hstack(m)
            hstack((v, u), dtype=float32), vstack((none, t[0, :, :3]))
            append(v, 1), append([], n), append(k, m, axis=-1)
            concatenate(t), stack(m, axis=1), hstack((v, 2.5), dtype=int32, casting='unsafe'), vstack(k, dtype=float32)
            resize(v, (7, 9)), resize(m.T, 11), resize(none, (2, 2)), resize(v, (0, 3)), resize(3, 4), resize(v, ())
        """)

    def test_splitting(self):
        self.check_table("""
            * split(v, 4), array_split(v, 7), split(v, [3, 3, -5, 100]), vsplit(m, 2), hsplit(v, (9, 2))
            split(m, 5, axis=-1), hsplit(m, [1]), dsplit(t, [2, 4]), array_split(v[:2], 4), split(v, []), split(none, 2)
            * y = v.copy(); p, r = split(y, 2); r[...] = p; y
            atleast_1d(v[0]), atleast_2d(v), atleast_3d(v), atleast_3d(m), atleast_2d(v, m), atleast_3d(t)
            atleast_1d(1), atleast_2d(2.5, [1, 2]), atleast_3d(True)
        """)

    def test_editing(self):
        self.check_table("""
            * delete(v, 3), delete(m, -1, 0), insert(v, 40, v[:2]), insert(m, 2, v, axis=0)
            insert(v, [5, -1, 5, 40, 0], v[:5])
            delete(m, 7), delete(m, [0, 3, 3, -1], axis=1), delete(v, mask)
            delete(v, []), delete(m, n[:4].reshape(2, 2))
            delete(m, n[0], 1), delete(t, [-1], 1), delete(v, argmax(v)), delete(v[:1], [0])
            insert(m, 1, 5, axis=1), insert(m, 1, m[:, 0], axis=1), insert(m, [1], m[:, :2], axis=1), insert(k, 3, 2.7)
            insert(m, [1, 3], 9, axis=0), insert(m, n[0], m[:, :2].T, 1), insert(v, [], []), insert(v, mask, 1)
            insert(t, -1, t[:, 0], 1), insert(none, 0, [1, 2, 3], 0), insert(v[:0], [0, 0], [1, 2]), insert(v, 2, [[1]])
        """)

    def test_matrices(self):
        self.check_table("""
            * diag(m), diag(m, 3), diag(v), diag(v[:3], -2), identity(3, float32)
            diag(m, -9), diag(n[:0], 2), diag(mask), diag(c[0], 1)
            diagflat(t[0], 1), diagflat(2), identity(0), identity(2)
            trace(k), k.trace(2), trace(k, -1, 1, 0), trace(k, 50)
            trace(k.reshape(4, 6, 10), 1, 1, 2), trace(b), trace(k, dtype=float32), linalg.trace(k.reshape(4, 6, 10))
            tri(4), tri(3, 5, 1, dtype=int32), tri(5, 3, -2, bool), tri(0), tri(2, 2, 100), tri(2, k=-100)
            vander(n[:5]), vander(k[0], 3, True), vander(n, 0), vander(n[:4] * 0.5, 5)
            y = m.copy(); fill_diagonal(y, 7); z = k.T.copy(); fill_diagonal(z, [1, 2, 3, 4]); y, z
            y = t[:, :3, :3].copy(); fill_diagonal(y, v); y
        """)

    def test_indices_of_triangles(self):
        shapes = [(4, 7), (7, 4), (0, 3), (3, 0)] if support.FULL else [(4, 7)]
        for rows, columns in shapes:
            for k in range(-8, 9) if support.FULL else (-2, 5):
                self.check(f"tril_indices({rows}, {k}, {columns}), triu_indices({rows}, {k}, {columns})")

    def test_coordinates(self):
        self.check_table("""
            * unravel_index(n, (3, 4)), ravel_multi_index((n, n), (12, 13))
            unravel_index(k + 9, (3, 2, 3), order='F'), unravel_index(7, (3, 4)), unravel_index(argmax(m), m.shape)
            ravel_multi_index((k, n), (4, 5), 'wrap'), ravel_multi_index((k, 2), (4, 5), mode='clip', order='F')
            ravel_multi_index(array([[1, 2], [0, 3]]), (3, 4)), ravel_multi_index((1, 2), (3, 4))
            indices((2, 3, 4)), indices((3, 0)), indices((2, 3), float32), indices((2, 3), sparse=True), indices(())
            m[ix_([0, 2], n)], ix_(n, mask), ix_([1], []), diag_indices(3), diag_indices(2, 3)
        """)

    def test_views(self):
        self.check_table("""
            * flipud(m), fliplr(m), rot90(m), rot90(m, 2), rot90(m, -1), rot90(m, 4)
            flipud(v), rot90(t, 1, (2, 0)), rot90(t, 3, (-1, 1)), rollaxis(t, 2), rollaxis(t, 0, 3), rollaxis(t, 1, -1)
            * lib.stride_tricks.sliding_window_view(v, 5), lib.stride_tricks.sliding_window_view(m, (2, 3))
            lib.stride_tricks.sliding_window_view(t, (2, 3), (-1, -1))
            lib.stride_tricks.sliding_window_view(m.T, 40, 0)
            y = m.copy(); rot90(y)[0] = 1; flipud(y)[0] = 2; y
            y = v.copy(); lib.stride_tricks.sliding_window_view(y, 5, writeable=True)[3] = 1; y
        """)

    def test_formulas(self):
        self.check_table(
            """
            * logspace(-1, 3, 9)
            logspace(0, 4, 4, False, 2), logspace(0, 1, 1), logspace(0, 1, 0), logspace(0, 2, 5, dtype=float32)
            logspace(v[:3], 2, 5, axis=-1), logspace(0, w[:2], 4, base=[2, 3]), logspace(1j, 2, 4)
            logspace(0, 2, 5, base=float32(3)), logspace(0, 18, 19, dtype=int64)
            logspace(0, 9, 10, base=3, dtype=int32)
            geomspace(1, 1000, 7), geomspace(-8, -1, 4), geomspace(1, 256, 8, endpoint=False), geomspace(2, 3, 1)
            geomspace(1j, 1000j, 4), geomspace(-1 + 0j, 1 + 0j, 5)
            geomspace(w[:3], 9, 5, axis=1), geomspace(abs(v), 9, 3)
            * hanning(17), hamming(16), blackman(33)
            bartlett(9), bartlett(10), kaiser(31, 8.6), kaiser(12, 0), kaiser(9, -3)
            hanning(1), hamming(0), blackman(-2), bartlett(2), kaiser(1, 4), kaiser(0, 4)
            * cross(m[:, :3], m[:, 3:6])
            cross(v[:3], d[:, :3]), cross(k[:3], k[3:], axis=0), cross(t, m[:5, :3], axisa=0, axisc=1)
            cross([1, 0, 0], [0, 1, 0]), linalg.cross(c[:3], c[3:], axis=0), cross(none, v[:3])
            vdot(c, c[::-1]), vdot(m, d.T), vdot(n, n), vdot(2, 3), vdot(none, none)
            fft.hfft(c), fft.hfft(m, 9, 0, 'ortho'), fft.ihfft(m), fft.ihfft(u, 31, norm='forward')
            """,
            tolerance=16,
        )

    def test_steep_kaiser_windows(self):
        """NumPy's own overflows from a beta near 710."""
        self.check_table("kaiser(65, 30), kaiser(65, 600)", tolerance=1024)
        if support.FULL:
            window = expressions.with_evcl("z = kaiser(5, 5000)", {}, "z")["z"]
            height = np.sqrt(0.75)
            np.testing.assert_allclose(window[1:3], [np.exp(5000 * (height - 1)) / np.sqrt(height), 1], rtol=1e-5)

    def test_refusals(self):
        self.check_refusals("""
            hstack(()) => at least one array
            vstack((v, v[1:])) => does not go with
            hstack((v, v), dtype=int32) => cannot become int32
            append(m, v, 0) => does not go with
            split(v, 7) => equal parts
            split(v, 0) => from 1 to
            vsplit(v, 2) => two or more axes
            dsplit(m, 2) => axis
            diag(t) => a vector or a matrix
            diag(v, -2**63) => overflows
            y = diag(m); y[0] = 1 => read-only
            trace(v) => two axes
            trace(m, 0, 1, 1) => axis
            tri(-1) => negative
            fill_diagonal(t, 1) => equal lengths
            vander(m) => must be a vector
            delete(v, 40) => index 40 is out of range for length 40
            delete(v, 1.0) => must be of integers
            delete(v, mask[1:]) => the mask has shape
            insert(v, -41, 0) => index -41 is out of range
            insert(v, [1, 2], [1, 2, 3]) => do not broadcast
            insert(v, k, 0) => an integer or a vector
            resize(v, -1) => negative
            fliplr(v) => axis
            rot90(m, 1, (0, 0)) => axis
            sliding_window_view(v, 41) => does not fit
            sliding_window_view(v, 2)[0] = 1 => read-only
            sliding_window_view(m, 2) => 1 lengths for 2 axes
            cross(v, v) => not 3
            logspace(0, 1, -1) => negative
            geomspace(0, 1) => at zero
            kaiser(5, nan) => beta
            ravel_multi_index((n, n), (12,)) => 2 arrays of coordinates for 1 axes
            unravel_index(v, (3, 4)) => must be of integers
            * unravel_index(n, (2, 2)) =>> out of range for length 4
            unravel_index(-1, (2, 2)) =>> index -1 is out of range
            ravel_multi_index((n, -n), (12, 12)) =>> out of range
            geomspace(n * 0, 1) =>> at zero
            insert(v, [1, 41], 0) =>> index 41 is out of range
            insert(v, [1, -41], 0) =>> index -41 is out of range
            delete(v, [40]) =>> index 40 is out of range
            delete(v, [1, 40]) =>> index 40 is out of range
        """)

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_c_calls_that_join(self):
        v, u = (one_liners.operands()[name] for name in "vu")
        put = self.device.put
        for name in ("hstack", "vstack", "dstack", "column_stack"):
            self.assert_same(self.device.evaluate(name, binding.arguments(put(v), put(u))), getattr(np, name)((v, u)))
        self.assert_same(self.device.evaluate("append", put(v), put(u), None), np.append(v, u))
        self.assert_close(self.device.evaluate("vdot", put(v), put(u)), np.asarray(np.vdot(v, u)), 64)

    def test_c_calls(self):
        """These wait in the middle of a call, or write over their input."""
        v, m, mask = (one_liners.operands()[name] for name in ("v", "m", "mask"))
        put = self.device.put
        self.assert_same(self.device.evaluate("delete", put(v), put(mask), None), np.delete(v, mask))
        x = put(m)
        first_row = binding.call("index", binding.Array, x, 0, c.c_int64(0))
        start = binding.call("slice", binding.Array, first_row, 0, c.c_int64(0), c.c_int64(6), c.c_int64(1))
        self.assert_same(self.device.evaluate("diag", x, c.c_int64(0), out=start), np.diag(m))


if __name__ == "__main__":
    unittest.main()
