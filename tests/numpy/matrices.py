"""Matrices for the tests of dense linear algebra, and LAPACK's scaled residuals to judge the results by."""

import binding
import expressions
import numpy as np
import support

LIMIT = 30
DTYPES = [np.dtype(name) for name in ("float32", "float64", "complex64", "complex128")]


def dtypes():
    """Each dtype has its own kernels, so a quick run takes one."""
    return [dtype for dtype in DTYPES if dtype in support.device().dtypes][: None if support.FULL else 1]


def run(text, outputs="z", **inputs):
    results = list(expressions.with_evcl(text, inputs, outputs.split()).values())
    return results if len(results) > 1 else results[0]


def wide(x):
    return x.astype(np.result_type(x, np.float64))


def adjoint(x):
    return x.mT.conj()


def normal(rng, dtype, *shape):
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if dtype.kind == "c" else values).astype(dtype)


def with_values(rng, dtype, m, n, values):
    """Random singular vectors around these singular values."""
    left, right = (np.linalg.qr(wide(normal(rng, dtype, side, len(values)))).Q for side in (m, n))
    return (left * values) @ adjoint(right)


def extremes(dtype):
    limits = np.finfo(dtype)
    return float(limits.max) * float(limits.eps), float(limits.tiny) / float(limits.eps)


def regular(rng, dtype, m, n):
    """A batch of full rank: plain, ill-conditioned, graded by rows and by columns, huge, tiny and diagonal."""
    k, eps = min(m, n), float(np.finfo(dtype).eps)
    plain = wide(normal(rng, dtype, m, n))
    kinds = [plain, with_values(rng, dtype, m, n, np.geomspace(1, 100 * eps, k))]
    kinds += [plain * np.geomspace(eps, 1, m)[:, None], plain * np.geomspace(1, eps, n)]
    kinds += [plain * scale for scale in extremes(dtype)]
    return np.array([*kinds, plain * np.eye(m, n)], dtype)


def of_any_rank(rng, dtype, m, n):
    """The same, and then clustered values, half the rank, a zero row and column, ones, and zeros."""
    k = min(m, n)
    holed = normal(rng, dtype, m, n)
    holed[m // 2] = holed[:, n // 2] = 0
    more = [with_values(rng, dtype, m, n, 1.0 + np.arange(k) % 2), with_values(rng, dtype, m, n, np.ones((k + 1) // 2))]
    return np.array([*regular(rng, dtype, m, n), *more, holed, np.ones((m, n)), np.zeros((m, n))], dtype)


def definite(rng, dtype, n):
    """A batch that is positive definite: plain, ill-conditioned, graded, huge and tiny."""
    eps, vectors = float(np.finfo(dtype).eps), np.linalg.qr(wide(normal(rng, dtype, n, n))).Q
    plain, ill = ((vectors * np.geomspace(1, least, n)) @ adjoint(vectors) for least in (0.1, 1000 * eps))
    grades = np.geomspace(1, eps, n)
    scaled = [plain * scale for scale in (grades * grades[:, None], *extremes(dtype))]
    batch = np.array([plain, ill, *scaled], dtype)
    return (batch + adjoint(batch)) / 2


def with_nan_outside(a, lower):
    """For what may only read one triangle."""
    inside = np.tri(a.shape[-1], dtype=bool)
    return np.where(inside if lower else inside.T, a, np.nan).astype(a.dtype)


def norm(x):
    return np.abs(wide(x)).sum(axis=-2).max(axis=-1, initial=0)


class TestCase(expressions.TestCase):
    def assert_small(self, error, size, dtype, length):
        """LAPACK's ratio, for each matrix."""
        allowed = LIMIT * max(length, 1) * float(np.finfo(dtype).eps) / 2 * size
        if not np.all(error <= allowed):
            self.fail(f"ratios {np.round(LIMIT * error / allowed, 1)}")

    def assert_gives(self, product, a):
        self.assertEqual(product.shape, a.shape)
        self.assert_small(norm(product - a), norm(a), a.dtype, max(a.shape[-2:]))

    def assert_orthonormal(self, q):
        self.assert_small(norm(adjoint(wide(q)) @ wide(q) - np.eye(q.shape[-1])), 1, q.dtype, q.shape[-2])

    def assert_solves(self, a, x, b):
        self.assertEqual((x.dtype, x.shape), (a.dtype, (a @ np.zeros(b.shape, a.dtype)).shape))
        self.assert_small(norm(wide(a) @ wide(x) - b), norm(a) * norm(x), a.dtype, a.shape[-1])

    def assert_fails(self, text, cause, **inputs):
        with self.assertRaisesRegex(binding.RefusedError, cause):
            run(text, **inputs)
