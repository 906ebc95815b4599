"""Sparse matrices against SciPy, through expressions."""

import os
import unittest

import numpy as np
import sparse_support
import support
from scipy import sparse
from sparse_support import raw, whole_numbers, with_evcl, with_row_lengths

# What is only made of other operations has no kernels of its own for a schedule.
COMPOSITIONS = support.FULL or os.environ.get("EVCL_SCHEDULE") != "gpu"
WIDE = support.FULL
DTYPES = [np.float32, np.complex128, np.complex64, np.int64, np.int8, np.uint16, np.bool_] if WIDE else []


def row_patterns(rng):
    """Each is long enough for its rows to be shared out."""
    rows = 30000
    power_law = np.minimum(rng.zipf(1.7, rows), 5000)
    one_row = np.zeros(rows, int)
    one_row[rows // 3] = 150001
    yield from (power_law, one_row, np.full(rows, 7))
    yield np.concatenate([np.zeros(140000, int), [40, 0, 0, 33, 1024, 1024, 2048], np.zeros(3000, int)])
    if WIDE:
        yield from (np.sort(power_law), np.sort(power_law)[::-1], rng.integers(0, 70, rows), np.array([200000]))
        yield from (np.full(9000, length) for length in (12, 13, 15, 16, 31, 32, 33, 255))


def with_spare_places(matrix, count=50):
    """What they hold must not count."""
    data = np.concatenate([matrix.data, np.full(count, np.nan, matrix.dtype)])
    indices = np.concatenate([matrix.indices, np.resize([-7, 2**30], count).astype(matrix.indices.dtype)])
    return raw(matrix.shape, data, indices, matrix.indptr)


class Products(sparse_support.TestCase):
    def test_rows_of_any_lengths(self):
        rng = support.generator("rows")
        for lengths in row_patterns(rng):
            a = with_row_lengths(rng, lengths, 999)
            self.assert_like_scipy("z = A @ x", A=a, x=whole_numbers(rng, 999))
            for width in (11, 1, 2, 8, 32) if WIDE else (11,):
                self.assert_like_scipy("z = A @ x", A=a, x=whole_numbers(rng, (999, width)))

    def test_dtypes_and_wide_indices(self):
        rng = support.generator("dtypes")
        lengths = next(row_patterns(rng))
        for dtype in DTYPES or [np.complex64]:
            a = with_row_lengths(rng, lengths, 50, dtype, np.int64)
            self.assert_like_scipy("z = A @ x", A=a, x=whole_numbers(rng, 50, dtype))
            if WIDE:
                self.assert_like_scipy(
                    "z = A @ x; w = A @ x[:, 0].real", "z w", A=a, x=whole_numbers(rng, (50, 19), dtype)
                )

    def test_empty_shapes(self):
        rng = support.generator("empty")
        for rows, columns in ((0, 5), (5, 0), (0, 0), (40, 5)):
            a = with_row_lengths(rng, np.zeros(rows, int), columns)
            self.assert_like_scipy("z = A @ x; w = A @ y", "z w", A=a, x=np.ones(columns), y=np.ones((columns, 0)))

    def test_views_spare_places_and_overlap(self):
        rng = support.generator("views")
        a = with_row_lengths(rng, np.minimum(rng.zipf(1.7, 30000), 5000), 30000)
        x, spare = whole_numbers(rng, 60000), with_spare_places(a)
        spare.data = np.repeat(spare.data, 2)[::2]
        (z,) = with_evcl("x[...] = A @ x; z = x", {"A": spare, "x": x[::-2]}, ["z"])
        self.assert_same(z, a @ x[::-2], signed_zeros=False)

    def test_infinities_stay_in_their_rows(self):
        rng = support.generator("infinities")
        a, x = with_row_lengths(rng, next(row_patterns(rng)), 999), whole_numbers(rng, 999)
        x[[0, 5]] = np.inf, np.nan
        self.assert_like_scipy("z = A @ x", A=a, x=x)

    def test_maps_and_sums_share_its_kernel(self):
        rng = support.generator("fusion")
        a = with_row_lengths(rng, next(row_patterns(rng)), 30000)
        inputs = {"A": a, "x": whole_numbers(rng, 30000)}
        counts = []
        for text in ("z = A @ x", "z = maximum(2 * (A @ x) - x, 0)"):
            sources = []
            with_evcl(text, inputs, ["z"], sources)
            counts.append(sources[0].count("==== kernel"))
            self.assert_like_scipy(text, **inputs)
        self.assertEqual(counts, [2, 2])
        self.assert_like_scipy("y = A @ x; s = sum(y * x); z = y - s", **inputs)
        if WIDE:
            inputs["X"] = whole_numbers(rng, (30000, 24))
            self.assert_like_scipy("y = A @ X; z = y - max(y, axis=1, keepdims=True)", **inputs)
            self.assert_like_scipy("y = A @ X + X; z = sum(y, axis=0); w = y.T.copy()", "z w", **inputs)
            self.assert_like_scipy("z = (A @ x)[::-3] + (A @ (A @ x))[::3]; w = (A @ X)[5:, 1::2]", "z w", **inputs)

    def test_bad_indices_are_errors(self):
        rng = support.generator("bad")
        a = with_row_lengths(rng, next(row_patterns(rng)), 999)
        longest = a.indptr[np.diff(a.indptr).argmax()]
        texts = ["z = A @ x", "z = A @ X"] + (
            ["z = A.T", "z = A.toarray()", "z = A.diagonal(); w = A.row"] if WIDE else []
        )
        inputs = {"x": np.ones(999), "X": np.ones((999, 11))}
        for text in texts:
            for place, index in ((0, 999), (longest + 100, -1), (-1, 2**31 - 1)):
                broken = raw(a.shape, a.data, a.indices.copy(), a.indptr)
                broken.indices[place] = index
                self.assert_fails(text, f"index {index} is out of range for length 999", A=broken, **inputs)
            for place, start in ((0, 1), (77, -5), (500, 2**31 - 1), (-1, a.nnz + 1), (slice(1, None, 2), 0)):
                broken = raw(a.shape, a.data, a.indices, a.indptr.copy())
                broken.indptr[place] = start
                self.assert_fails(text, "indptr is wrong at row", A=broken, **inputs)

    def test_refusals(self):
        a = sparse_support.laplacian(5)
        self.assert_fails("z = A @ ones(4)", "of shape (5,5) cannot multiply shape (4,)", A=a)
        self.assert_fails("z = A @ 2", "a vector or a matrix", A=a)
        self.assert_fails("z = A + 1", "would fill", A=a)
        self.assert_fails("z = exp(A)", "toarray()", A=a)
        self.assert_fails("z = A.tolil()", "no attribute 'tolil'", A=a)
        self.assert_fails("A.data[0] = 1", "read-only", A=a)
        self.assert_fails("z = A", "one element more", A=raw((6, 5), a.data, a.indices, a.indptr))
        self.assert_fails("z = A", "both be int32", A=raw((5, 5), a.data, a.indices.astype(np.int64), a.indptr))
        self.assert_fails("z = A", "vectors of one length", A=raw((5, 5), a.data[1:], a.indices, a.indptr))
        self.assert_fails("z = sparse.csr_array((2**40, 2**40))", "too large")
        self.assert_fails("z = sparse.diags_array([1, 2], offsets=[1, 1], shape=(3, 3))", "given twice")
        self.assert_fails("z = sparse.diags_array([1, 2], offsets=0, shape=(3, 3))", "needs 3 values")
        self.assert_fails("z = sparse.diags_array([1], offsets=4, shape=(3, 3))", "outside shape")
        self.assert_fails("z = sparse.eye_array(3, format='csc')", "format")


class Conversions(sparse_support.TestCase):
    def setUp(self):
        super().setUp()
        self.rng = rng = support.generator("conversions")
        self.a, self.b = (with_row_lengths(rng, rng.integers(0, 9, 60), 45) for _ in range(2))
        self.coo = {"v": whole_numbers(rng, 900), "i": rng.integers(1, 29, 900), "j": rng.integers(0, 20, 900)}

    def test_from_coo(self):
        cases = [((30, 20), np.float64)]
        if WIDE:
            cases += [((30, 2**40), np.float64), *(((29, 20), dtype) for dtype in DTYPES)]
        for shape, dtype in cases:
            coo = {**self.coo, "v": whole_numbers(self.rng, 900, dtype)}
            (z,) = with_evcl(f"z = sparse.coo_array((v, (i, j)), shape={shape}).tocsr()", coo, ["z"])
            self.assert_canonical(z, sparse.coo_array((coo["v"], (coo["i"], coo["j"])), shape=shape))
            self.assertEqual(z.indices.dtype, np.int64 if shape[1] > 2**31 else np.int32)
        self.assert_like_scipy("z = sparse.csr_array((v[:0], (i[:0], j[:0])), shape=(30, 20))", **self.coo)
        self.assert_fails("z = sparse.csr_array((v, (i, j)), shape=(28, 20))", "index 28 is out of range", **self.coo)
        self.assert_fails("z = sparse.csr_array((v, (i, j - 1)), shape=(30, 20))", "index -1 is out", **self.coo)

    def test_from_coo_bounded(self):
        whole = sparse.csr_array((self.coo["v"], (self.coo["i"], self.coo["j"])), shape=(30, 20))
        for capacity in (None, whole.nnz, 100):
            text = f"z, n = evcl.csr_array_bounded((v, (i, j)), shape=(30, 20), capacity={capacity})"
            z, count = with_evcl(text, self.coo, ["z", "n"])
            kept = min(whole.nnz, capacity or 900)
            self.assertEqual((count, len(z.data)), (whole.nnz, capacity or 900))
            self.assertEqual(z.indptr.tolist(), np.minimum(whole.indptr, kept).tolist())
            self.assertEqual(z.indices[:kept].tolist(), whole.indices[:kept].tolist())
            self.assertEqual(z.data[:kept].tolist(), whole.data[:kept].tolist())

    def test_dense(self):
        x = self.a.toarray()
        x[3, 4] = np.nan
        z, w = with_evcl(
            "z = sparse.csr_array(x); w = A.toarray()", {"x": x, "A": with_spare_places(self.a)}, ["z", "w"]
        )
        self.assert_canonical(z, x)
        self.assert_same(w, self.a.toarray(), signed_zeros=False)
        if WIDE:
            w, count = with_evcl("A, n = evcl.csr_array_bounded(x.T); w = A.toarray()", {"x": x}, ["w", "n"])
            self.assert_same(w, x.T, signed_zeros=False)
            self.assertEqual(count, np.count_nonzero(x))

    def test_diagonals(self):
        for shape in ((7, 7), (5, 9), (9, 4)):
            text = f"z = sparse.diags_array([x, x[:1], x[::-1], x[3:]], offsets=[2, 0, -4, -1], shape={shape})"
            self.assert_like_scipy(text, x=np.arange(1.0, 13))
        for offset in (0, 3, -50, 45, -99):
            (z,) = with_evcl(f"z = A.diagonal({offset})", {"A": with_spare_places(self.a)}, ["z"])
            self.assert_same(z, self.a.diagonal(offset), signed_zeros=False)

    def test_transpose_and_scaling(self):
        x, y = whole_numbers(self.rng, 45), whole_numbers(self.rng, (60, 1))
        z, w = with_evcl("z = A.T; w = A * x * y / 2", {"A": with_spare_places(self.a), "x": x, "y": y}, ["z", "w"])
        self.assert_matrix(z, self.a.T)
        self.assertEqual(z.indices[: self.a.nnz].tolist(), self.a.T.tocsr().indices.tolist())
        self.assert_matrix(w, self.a * x * y / 2)

    def test_sums_and_products_of_matrices(self):
        inputs = {"A": with_spare_places(self.a), "B": with_spare_places(self.b)}
        results = with_evcl("z = A - B; w = A.T @ B; k = sparse.kron(A, B)", inputs, ["z", "w", "k"])
        expected = (self.a - self.b, self.a.T @ self.b, sparse.kron(self.a, self.b))
        for actual, matrix in zip(results, expected, strict=True):
            self.assert_matrix(actual, matrix)

    def test_a_matrix_that_a_loop_changes(self):
        self.assert_like_scipy("z = A\nwhile max(z.data) < 100:\n    z = z * 2\nn = z.nnz", "z n", A=self.a)


PROGRAMS = [
    "z = sparse.csr_array((v, (i, j)))",
    "z = sparse.csr_array((A.data, A.indices, A.indptr))",
    "z = sparse.csr_array(([1, 2], [1, 0], [0, 1, 2]), shape=(2, 3), dtype=float32)",
    "z = sparse.csr_array((3, 4), dtype=int8)",
    "z = sparse.csr_array([[0, 1], [2, 0]]).astype(float64).copy()",
    "z = sparse.csr_array(zeros((0, 3))).T",
    "z = sparse.csr_array(zeros((3, 0))).toarray()",
    "z = sparse.diags([1, -2, 1], [-1, 0, 1], shape=(4, 4), format='csr') * ones(4)",
    "z = sparse.diags_array(v[:5], offsets=-2)",
    "z = sparse.diags_array(v[:8].reshape(2, 4), offsets=[0, 1], shape=(4, 5))",
    "z = sparse.eye_array(4, 6, k=1, dtype=int32)",
    "z = sparse.kron(sparse.identity(3), sparse.eye(2, k=-1)) + sparse.eye(6)",
    "z = v[:60] @ A",
    "z = v[:120].reshape(2, 60) @ A",
    "z = A.dot(v[:45])",
    "z = -abs(A.T.tocsr() * 0 + A.T * 0).multiply(3) + 0",
    "z = A * B.toarray()",
    "z = B.toarray() - A",
    "z = (A * 1j).conj().imag",
    "z = A.sum()",
    "z = A.sum(axis=0)",
    "z = sparse.csr_matrix(A).sum(axis=1)",
    "z = A.tocoo().row",
    "z = A.shape[1] + A.ndim + sparse.issparse(A) + sparse.issparse(v)",
    "z = sparse.diags_array(v[:60]) @ A",
    "from scipy.sparse import csr_array; z = csr_array(A, dtype=float32).transpose()",
]


class Programs(Conversions):
    def test_spellings(self):
        for text in PROGRAMS:
            self.assert_like_scipy(text, A=self.a, B=self.b, **self.coo)


def load_tests(loader, *_):
    suite = loader.loadTestsFromTestCase(Products)
    suite.addTests(loader.loadTestsFromTestCase(Programs if WIDE else Conversions) if COMPOSITIONS else [])
    return suite


if __name__ == "__main__":
    unittest.main()
