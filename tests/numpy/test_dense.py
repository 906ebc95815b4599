"""Linear systems, determinants and factorisations, judged as LAPACK's own tests do."""

import unittest

import matrices
import numpy as np
import scipy.linalg
import support
from matrices import adjoint, normal, run, wide

DTYPES = matrices.dtypes()
SMALL = (1, 2, 3, 5, 8, 11, 17, 32, 33) if support.FULL else (1, 3, 4, 17, 33)
LARGE = (65, 131, 300, 530) if support.FULL else (160,)


def cases(label, sizes):
    for dtype in DTYPES:
        for size in sizes:
            yield support.generator(label, dtype.name, size), dtype, size


def sides_for(rng, a, count):
    """Right-hand sides whose solutions are moderate."""
    return (wide(a) @ normal(rng, a.dtype, *a.shape[:-1], count)).astype(a.dtype)


def unpacked(lu, pivots):
    """The matrices that these are the factors of."""
    (m, n), k = lu.shape[-2:], pivots.shape[-1]
    products = (np.tril(wide(lu), -1)[..., :k] + np.eye(m, k)) @ np.triu(wide(lu))[..., :k, :]
    for product, rows in zip(products.reshape(-1, m, n), pivots.reshape(-1, k), strict=True):
        for i in reversed(range(k)):
            product[[i, rows[i]]] = product[[rows[i], i]]
    return products


class Systems(matrices.TestCase):
    def test_solve_and_inv(self):
        for rng, dtype, n in cases("solve", SMALL + LARGE):
            with self.subTest(dtype=dtype.name, n=n):
                a = matrices.regular(rng, dtype, n, n)
                for count in (1, 9, 150) if support.FULL or n in SMALL else (9, 150):
                    b = sides_for(rng, a, count)
                    self.assert_solves(a, run("z = linalg.solve(a, b)", a=a, b=b), b)
                self.assert_solves(a, run("z = linalg.inv(a)", a=a), np.eye(n))

    def test_lu(self):
        shapes = [(n, n) for n in SMALL + LARGE] + [(7, 3), (3, 7), (1, 4), (4, 1), (9000, 20)]
        for rng, dtype, (m, n) in cases("lu", shapes + support.FULL * [(70, 300), (300, 70), (1, 200), (200, 1)]):
            with self.subTest(dtype=dtype.name, m=m, n=n):
                a = matrices.of_any_rank(rng, dtype, m, n)
                lu, pivots, status = run("lu, p, s = linalg.lu_factor(a, status=True)", "lu p s", a=a)
                self.assert_gives(unpacked(lu, pivots), a)
                self.assertLessEqual(np.abs(np.tril(lu, -1)).max(), 1.5 if dtype.kind == "c" else 1)
                if min(m, n) <= 33 or np.finfo(dtype).bits == 64:  # else rounding may break a near tie
                    self.assert_same(pivots[0], scipy.linalg.lu_factor(a[0])[1].astype(np.int32))
                zeros = np.diagonal(lu, 0, 1, 2) == 0
                self.assert_same(status, np.where(zeros.any(1), zeros.argmax(1) + 1, 0).astype(np.int32))

    def test_solving_from_lu(self):
        for rng, dtype, n in cases("lu_solve", (1, 5, 32) + support.FULL * LARGE):
            a = matrices.regular(rng, dtype, n, n)
            for trans, matrix in ((0, a), (1, a.mT), ("'C'", adjoint(a))):
                with self.subTest(dtype=dtype.name, n=n, trans=trans):
                    b = sides_for(rng, matrix, 3)
                    x = run(f"f = scipy.linalg.lu_factor(a); z = scipy.linalg.lu_solve(f, b, trans={trans})", a=a, b=b)
                    self.assert_solves(matrix, x, b)

    def test_triangles(self):
        for rng, dtype, n in cases("triangles", (1, 6, 32) + support.FULL * (64, *LARGE)):
            a = normal(rng, dtype, 5, n, n) / n + 2 * np.eye(n, dtype=dtype)
            for lower, unit, trans, count in [(*np.unravel_index(i, (2, 2, 3)), (1, 70)[i % 5 % 2]) for i in range(12)]:
                with self.subTest(dtype=dtype.name, n=n, lower=lower, unit=unit, trans=trans):
                    matrix = np.tril(a) if lower else np.triu(a)
                    matrix = np.where(np.eye(n) * unit, 1, matrix)
                    matrix = (matrix, matrix.mT, adjoint(matrix))[trans]
                    b, given = sides_for(rng, matrix, count), matrices.with_nan_outside(a, lower)
                    text = f"z = linalg.solve_triangular(a, b, {trans}, {bool(lower)}, unit_diagonal={bool(unit)})"
                    self.assert_solves(matrix, run(text, a=given, b=b), b)

    def test_cholesky(self):
        for rng, dtype, n in cases("cholesky", SMALL + LARGE):
            a = matrices.definite(rng, dtype, n)
            for upper in (False, True) if support.FULL or n in SMALL else (False,):
                with self.subTest(dtype=dtype.name, n=n, upper=upper):
                    given = matrices.with_nan_outside(a, not upper)
                    factor = run(f"z = linalg.cholesky(a, upper={upper})", a=given)
                    lower = wide(adjoint(factor) if upper else factor)
                    self.assert_gives(lower @ adjoint(lower), a)
                    self.assertFalse(np.triu(lower, 1).any() or np.diagonal(lower, 0, 1, 2).imag.any())
                    if support.FULL or n in SMALL:
                        b, text = sides_for(rng, a, 2), f"z = linalg.cho_solve(linalg.cho_factor(a, {not upper}), b)"
                        self.assert_solves(a, run(text, a=given, b=b), b)

    def test_qr(self):
        shapes = [(n, n) for n in SMALL + LARGE] + [(9, 4), (4, 9), (1, 3), (3, 1), (9000, 20)]
        for rng, dtype, (m, n) in cases("qr", shapes + support.FULL * [(300, 70), (70, 300), (200, 1), (1, 200)]):
            a = matrices.of_any_rank(rng, dtype, m, n)
            for mode in ("reduced", "complete") if n < m < 1000 else ("reduced",):
                with self.subTest(dtype=dtype.name, m=m, n=n, mode=mode):
                    q, r = run(f"q, r = linalg.qr(a, '{mode}')", "q r", a=a)
                    self.assert_gives(wide(q) @ wide(r), a)
                    self.assert_orthonormal(q)
                    self.assertFalse(np.tril(r, -1).any())
                    self.assert_close(r[0], np.linalg.qr(a[0], mode).R, 100 * max(m, n))
            alone = wide(run("z = linalg.qr(a, mode='r')", a=a)[:1])
            self.assert_gives(alone, r[:1, : min(m, n)])
            self.assertFalse(np.tril(alone, -1).any())

    def test_determinants(self):
        for rng, dtype, n in cases("det", (6,) + support.FULL * (1, 33, 131)):
            a = normal(rng, dtype, 20, n, n) / dtype.type(np.sqrt(n / 2))
            a[3, :, -1] = 0
            self.assert_agrees("z = linalg.det(a); s, l = linalg.slogdet(a)", "z s l", 300 * n, a=a)
            huge, tiny = np.sqrt(matrices.extremes(dtype))
            a[0] = np.diag(np.resize([huge, huge, huge, tiny, tiny, tiny], n) if n % 6 == 0 else np.ones(n))
            z = run("z = linalg.det(a)", a=a)
            self.assertAlmostEqual(z[0], (huge * tiny) ** (n // 2) if n % 6 == 0 else 1, delta=1e-3)
            self.assertEqual(z[3], 0)


class Arguments(matrices.TestCase):
    dtype = DTYPES[0]

    def test_failures_name_the_matrix(self):
        for rng, dtype, n in cases("failures", (4, *LARGE[:1])):
            a = np.array([matrices.definite(rng, dtype, n)[0]] * 5)
            a[3, n - 2] = a[3, :, n - 2] = 0
            self.assert_fails("z = linalg.inv(a)", f"matrix 3 of the batch is singular.* {n - 2} ", a=a)
            self.assert_fails("z = linalg.cholesky(a)", f"matrix 3 of the batch is not positive.* {n - 1}$", a=a)
            for function in ("inv", "cholesky"):
                z, status = run(f"z, s = linalg.{function}(a, status=True)", "z s", a=a)
                self.assert_same(status, np.array([0, 0, 0, n - 1, 0], np.int32))
                self.assert_close(z[4], getattr(np.linalg, function)(a[4]), 30 * n)
        a, b = np.array([[1, 2], [0, 0]], self.dtype), np.ones(2, self.dtype)
        for call in ("solve(a", "solve_triangular(a", "lu_solve(linalg.lu_factor(a)", "cho_solve((a, 0)"):
            self.assert_fails(f"z = linalg.{call}, b)", "the matrix is singular", a=a, b=b)
        pivots = np.array([0, 2], np.int32)
        self.assert_fails("z = linalg.lu_solve((a, p), b)", "index 2", a=np.eye(2, dtype=self.dtype), p=pivots, b=b)

    def test_nan_stays_in_its_matrix(self):
        a = np.array([np.eye(3)] * 9, self.dtype)
        a[4, 0, 0] = np.nan
        for text in ("z = linalg.inv(a)", "z = linalg.qr(a).R", "z, s = linalg.cholesky(a, status=True)"):
            self.assertEqual(np.flatnonzero(np.isnan(run(text, a=a)).any(axis=(1, 2))).tolist(), [4])

    def test_views_and_broadcasting(self):
        rng = support.generator("views")
        base, b = normal(rng, self.dtype, 3, 4, 5, 8, 8), normal(rng, self.dtype, 3, 2, 3, 4, 2)
        views = [base[::-1, ::2, :3, ::2, 7:3:-1], base[:, :1, :3, :4, :4].mT, base[0, :2, :1, 4:, :4]]
        for a in (*views, base[0, 0, 0, :4, :4]):
            self.assert_solves(a, run("z = linalg.solve(a, b)", a=a, b=b), b)
            self.assert_solves(a, run("z = linalg.solve(a, b)", a=a, b=b[0, 0, 0, :, 1])[..., None], b[0, 0, 0, :, 1:])
        self.assert_agrees("a[...] = linalg.inv(a.mT)", "a", 3000, a=base[0, 0].copy())
        self.assert_agrees("z[::2, ::2, 1:].mT[...] = linalg.inv(a)", "z", 30000, a=base[:2, :2, :4].copy(), z=base)

    def test_empty(self):
        for shape in ((0, 0), (2, 0, 0), (0, 3, 3)):
            a = np.zeros(shape, self.dtype)
            text = "z = linalg.inv(a); x = linalg.solve(a, a); c = linalg.cholesky(a); q, r = linalg.qr(a)"
            self.assert_agrees(text, "z x c q r", a=a)
        self.assert_agrees("z = linalg.det(a)", a=np.zeros((2, 0, 0), self.dtype))
        self.assert_agrees("q, r = linalg.qr(a, 'complete')", "q r", a=np.zeros((3, 0), self.dtype))
        self.assert_agrees("z = linalg.solve(a, b)", a=np.eye(3, dtype=self.dtype), b=np.zeros((3, 0), self.dtype))

    def test_refusals(self):
        a = np.eye(3, dtype=self.dtype)
        for text, cause in {
            "linalg.inv(a[:2])": "square matrix",
            "linalg.qr(a[0])": "two axes",
            "linalg.det(2)": "two axes",
            "linalg.solve(a, a[:2])": "one vector of 3",
            "linalg.solve(a, 1)": "one vector of 3",
            "linalg.solve(broadcast_to(a, (2, 3, 3)), zeros((3, 3, 1)))": "do not broadcast",
            "linalg.lu_solve((a, a[0]), a)": "must be integers",
            "linalg.lu_solve((a, arange(2)), a)": "must have (3,)",
            "linalg.cho_solve(a, a)": "must be a pair",
            "linalg.cho_solve((a, a), a)": "True or False",
            "linalg.solve_triangular(a, a, trans=3)": "0, 1 or 2",
            "linalg.qr(a, 'raw')": "not one of",
            "linalg.multi_dot([a])": "from 2",
            "linalg.multi_dot([a, a[0], a])": "must be a matrix",
            "linalg.multi_dot([a, a[:1]])": "do not fit",
            "linalg.tensorinv(a[:2], 1)": "as many elements",
        }.items():
            self.assert_refused(text, cause, a=a)

    def test_results_repeat(self):
        a = matrices.regular(support.generator("repeats"), self.dtype, LARGE[-1], LARGE[-1])
        for text in ("z = linalg.inv(a)", "z = linalg.qr(a).Q"):
            self.assert_same(run(text, a=a), run(text, a=a))

    def test_compositions(self):
        rng = support.generator("compositions")
        a = normal(rng, self.dtype, 6, 6) + 4 * np.eye(6, dtype=self.dtype)
        for n in (0, 1, 5, -2):
            self.assert_agrees(f"z = linalg.matrix_power(a, {n})", tolerance=300, a=a)
        self.assert_agrees("z = linalg.multi_dot([a[0], a, a, a[1]])", tolerance=300, a=a)
        self.assert_agrees("z = linalg.tensorinv(a.reshape(2, 3, 6))", tolerance=300, a=a)
        self.assert_agrees("z = linalg.tensorsolve(a.reshape(6, 2, 3), a[0])", tolerance=300, a=a)
        if support.FULL:
            self.assert_agrees("z = linalg.multi_dot([a[:2], a, a[:, :3]])", tolerance=300, a=a)
            self.assert_agrees("z = linalg.tensorsolve(a.reshape(2, 3, 6), a[0], axes=(0, 1))", tolerance=300, a=a)
            self.assert_agrees("z = linalg.matrix_power(a, 90)", a=np.array([[1, 1], [1, 0]]))
            self.assert_agrees("z = linalg.inv([[2, 1], [1, 3]])", tolerance=10)
            self.assert_agrees("z = linalg.solve(a, b)", tolerance=300, a=a.real.astype("f4"), b=a.astype("c16"))


if __name__ == "__main__":
    unittest.main()
