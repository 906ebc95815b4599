"""Eigenvalues, singular values and what follows from them, judged as LAPACK's own tests do."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

import matrices
import numpy as np
import support
from matrices import adjoint, normal, run, wide

DTYPES = matrices.dtypes()
SMALL = (1, 2, 3, 4, 7, 16, 31) if support.FULL else (1, 2, 7, 16)
LARGE = (50, 64, 67, 150) if support.FULL else (67,)


def cases(label, sizes):
    for dtype in DTYPES:
        for size in sizes:
            yield support.generator(label, dtype.name, size), dtype, size


class Decompositions(matrices.TestCase):
    def assert_values(self, values, expected, a):
        self.assertEqual((values.dtype, values.shape), (a.real.dtype, expected.shape))
        self.assert_small(np.abs(values - expected).max(axis=-1), matrices.norm(a), a.dtype, max(a.shape[-2:]))

    def check_eigh(self, a, triangle):
        given = matrices.with_nan_outside(a, triangle == "L")
        values, vectors = run(f"w, v = linalg.eigh(a, '{triangle}')", "w v", a=given)
        self.assert_orthonormal(vectors)
        self.assert_gives((wide(vectors) * values[..., None, :]) @ adjoint(vectors), a)
        self.assertTrue(np.all(np.diff(values) >= 0))
        self.assert_values(run(f"z = linalg.eigvalsh(a, UPLO='{triangle}')", a=given), np.linalg.eigvalsh(wide(a)), a)

    def check_svd(self, a, full):
        u, s, vh = run(f"u, s, vh = linalg.svd(a, full_matrices={full})", "u s vh", a=a)
        expected, k = np.linalg.svd(wide(a), full), min(a.shape[-2:])
        self.assertEqual((u.shape, vh.shape), (expected.U.shape, expected.Vh.shape))
        self.assert_orthonormal(u)
        self.assert_orthonormal(vh.mT)
        self.assert_gives((wide(u)[..., :k] * s[..., None, :]) @ vh[..., :k, :], a)
        self.assertTrue(np.all(np.diff(s) <= 0) and np.all(s >= 0))
        self.assert_values(run("z = linalg.svdvals(a)", a=a), expected.S, a)

    def test_eigh(self):
        for rng, dtype, n in cases("eigh", SMALL + LARGE):
            a, low = matrices.of_any_rank(rng, dtype, n, n), normal(rng, dtype, n, (n + 2) // 3)
            a = np.concatenate([a, [low @ adjoint(low), -np.eye(n), np.eye(n)[::-1]], matrices.definite(rng, dtype, n)])
            a = ((a + adjoint(a)) / 2).astype(dtype)
            for triangle in "LU":
                with self.subTest(dtype=dtype.name, n=n, triangle=triangle):
                    self.check_eigh(a, triangle)

    def test_svd(self):
        shapes = [(n, n) for n in SMALL + LARGE * support.FULL] + [(16, 7), (7, 16)]
        shapes += support.FULL * [(1, 5), (5, 1), (300, 9), (70, 140), (140, 70)]
        for rng, dtype, (m, n) in cases("svd", shapes):
            for full in (False, True)[: 1 + (m != n)]:
                with self.subTest(dtype=dtype.name, m=m, n=n, full=full):
                    self.check_svd(matrices.of_any_rank(rng, dtype, m, n), full)

    def test_singular_values_of_a_large_matrix(self):
        for rng, dtype, n in cases("svdvals", LARGE[-1:]):
            a = matrices.of_any_rank(rng, dtype, n, n)
            self.assert_values(run("z = linalg.svd(a, compute_uv=False)", a=a), np.linalg.svdvals(wide(a)), a)

    @unittest.skipUnless(support.FULL, "slow")
    def test_one_large_matrix(self):
        """Which goes to the host on a CPU, where LAPACK is faster."""
        for rng, dtype, n in cases("one", (140,)):
            a = normal(rng, dtype, n, n + 20)
            for triangle in "LU":
                self.check_eigh(a[:, :n] + adjoint(a[:, :n]), triangle)
            for matrix, full in ((a, True), (a, False), (a.T, True), (a[:, :n], False)):
                self.check_svd(matrix, full)

    def test_eig(self):
        for rng, dtype, n in cases("eig", (6,) + support.FULL * (1, 2, 90)):
            for kind in dict.fromkeys([dtype, np.finfo(dtype).dtype]):
                a = np.delete(matrices.of_any_rank(rng, kind, n, n), [2, 3], 0)  # LAPACK's balancing spoils graded ones
                values, vectors = run("w, v = linalg.eig(a)", "w v", a=a)
                self.assertEqual({values.dtype, vectors.dtype}, {np.result_type(dtype, np.complex64)})
                np.testing.assert_allclose(np.linalg.norm(vectors, axis=-2), 1, rtol=1e-5)
                residuals = wide(a) @ vectors - wide(vectors) * values[:, None]
                self.assert_small(matrices.norm(residuals), matrices.norm(a) * matrices.norm(vectors), dtype, n)
                gaps = np.abs(run("z = linalg.eigvals(a)", a=a)[0] - np.linalg.eigvals(a[0])[:, None])
                self.assertLess(gaps.min(axis=1).max(), 1e-4)

    def test_eig_between_other_work(self):
        a = np.diag([1, 2, 3]).astype(DTYPES[0])
        text = "for i in range(40):\n    a = a + (linalg.eigvals(a).real.max() < 20)\nz = a[0, 1]"
        self.assertEqual(run(text, a=a), 6)

    def test_only_eig_needs_lapacke(self):
        script = "from matrices import *\na = np.eye(2, dtype='f4')\n"
        script += "run('z = linalg.svdvals(a)', a=a[:0])\nrun('z = linalg.eigvals(a)', a=a)"
        done = subprocess.run(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parent,
            env=os.environ | {"EVCL_LAPACKE": "none"},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertRegex(done.stderr, "eigvals.*needs LAPACKE")

    def test_elements_that_are_not_finite_fail(self):
        for rng, dtype, n in cases("not finite", (6, LARGE[0])):
            a = normal(rng, dtype, 12, n, n)
            a[2, 3, 1], a[11, 0, 0] = np.nan, np.inf
            for function in ("eigvalsh", "svdvals", "eigvals")[: 2 + (n == 6)]:
                with self.subTest(n=n, function=function):
                    self.assert_fails(f"z = linalg.{function}(a)", "matrix (2|11) of the batch .* not finite", a=a)
                    z, status = run(f"z, s = linalg.{function}(a, status=True)", "z s", a=a)
                    self.assert_same(status, np.isin(range(12), (2, 11)).astype(np.int32) * 2)
                    self.assert_same(np.isnan(z).any(axis=1), status > 0)

    def test_results_repeat(self):
        for rng, dtype, n in cases("repeats", (7, LARGE[0])):
            a, text = normal(rng, dtype, 11, n, n), "z = linalg.eigh(a).eigenvectors"
            self.assert_same(run(text, a=a), run(text, a=a))

    def test_empty(self):
        for shape in ((0, 0), (2, 0, 3), (3, 0), (0, 2, 2)):
            self.assert_agrees("u, s, vh = linalg.svd(a)", "u s vh", a=np.zeros(shape, DTYPES[0]))
        self.assert_agrees("w, v = linalg.eigh(a)", "w v", a=np.zeros((2, 0, 0), DTYPES[0]))
        self.assertEqual(run("z = linalg.eigvals(a)", a=np.zeros((0, 2, 2), DTYPES[0])).shape, (0, 2))


@unittest.skipUnless(support.FULL, "these only add maps and products")
class Consequences(matrices.TestCase):
    dtype = DTYPES[0]

    def of_rank(self, rank, m=16, n=7):
        values = np.geomspace(1, 0.1, rank)
        return matrices.with_values(support.generator("rank", rank), self.dtype, m, n, values).astype(self.dtype)

    def test_least_squares(self):
        b = normal(support.generator("sides"), self.dtype, 16, 2)
        more = [(self.of_rank(7).T, b[:7, 0]), (self.of_rank(7), b[:, 0])]
        for a, sides in [(self.of_rank(7), b), (self.of_rank(3), b), *more * support.FULL]:
            x, residuals, rank, s = run("x, r, k, s = linalg.lstsq(a, b)", "x r k s", a=a, b=sides)
            expected = np.linalg.lstsq(a, sides, rcond=16 * np.finfo(self.dtype).eps)
            self.assert_close(x, expected[0], 1000)
            np.testing.assert_allclose(residuals, np.atleast_1d((np.abs(a @ x - sides) ** 2).sum(0)), 1e-4, 1e-8)
            self.assert_same(rank, np.int32(expected[2]))
            self.assert_close(s, expected[3], 100)

    def test_pinv_and_rank(self):
        a = np.array([self.of_rank(rank) for rank in (7, 3, 1, 0)])
        self.assert_agrees("z = linalg.pinv(a, rtol=None); k = linalg.matrix_rank(a)", "z k", 1000, a=a)
        self.assert_agrees("z = linalg.pinv(a, 0.25); k = linalg.matrix_rank(a, rtol=0.25)", "z k", 1000, a=a)
        if support.FULL:
            self.assert_agrees("z = linalg.matrix_rank(a, t)", a=a, t=np.array([0.5, 0.05, 2, 1]))
            self.assert_agrees("z = linalg.matrix_rank(a[0, 0]) + 2 * linalg.matrix_rank(a[3, 0])", a=a)
            self.assert_agrees("z = linalg.pinv(a[:, :0])", a=a)
            self.assert_agrees("z = linalg.lstsq(a[0, :0], a[0, :0])[0]", a=a)

    def test_norms_and_conditions(self):
        a = normal(support.generator("norms"), self.dtype, 3, 5, 5)
        orders = ["'fro'", "'nuc'", 1, -1, 2, -2, "inf", "-inf"]
        for order in support.sample(orders, "orders", always=("'nuc'", 2)):
            self.assert_agrees(f"z = linalg.matrix_norm(a, ord={order}, keepdims=True)", tolerance=30, a=a)
            if support.FULL:
                self.assert_agrees(f"z = linalg.norm(a, {order}, (2, 0), True)", tolerance=30, a=a)
                self.assert_agrees(f"z = linalg.norm(a[0], {order})", tolerance=30, a=a)
        if support.FULL:  # NumPy raises for this order of a singular matrix
            self.assert_agrees("z = linalg.cond(a, 'nuc')", tolerance=3000, a=a)
        orders.remove("'nuc'")
        a[1] = 0
        for order in support.sample([None, *orders], "conditions", always=(None, 1), more=0):
            self.assert_agrees(f"z = linalg.cond(a, {order})", tolerance=3000, a=a)

    def test_refusals(self):
        for text, cause in {
            "linalg.eigh(a, 'X')": "not one of",
            "linalg.eig(a[:2])": "square matrix",
            "linalg.svd(a[0])": "two axes",
            "linalg.norm(a, 3)": "'fro', 'nuc'",
            "linalg.norm(a[0], 'fro')": "two axes",
            "linalg.norm(a[None], 1)": "one axis or two",
            "linalg.cond(a[:0])": "empty matrix",
            "linalg.cond(a[:2], 1)": "square matrix",
            "linalg.pinv(a, 1j)": "must be real",
            "linalg.pinv(a, a.real)": "does not broadcast",
            "linalg.matrix_rank(a, 1, rtol=1)": "not both",
            "linalg.lstsq(a, a[:2])": "one vector of 3",
        }.items():
            self.assert_refused(text, cause, a=np.eye(3, dtype=self.dtype))


if __name__ == "__main__":
    unittest.main()
