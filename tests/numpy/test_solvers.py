"""The iterative solvers against SciPy's, through expressions."""

import os
import unittest

import numpy as np
import sparse_support
import support
from scipy import sparse
from scipy.sparse import linalg
from sparse_support import laplacian, raw, with_evcl, with_scipy

METHODS = ("cg", "bicgstab", "gmres")
SIDE = 24
N = SIDE * SIDE
# Only gmres has kernels of its own for a schedule.
EVERYTHING = support.FULL or os.environ.get("EVCL_SCHEDULE") != "gpu"


def system(method, dtype=np.float64, side=SIDE):
    """Diffusion with uneven coefficients; but for cg, with convection too."""
    rng = support.generator(method)
    n = side * side
    scales = sparse.diags_array(rng.uniform(1, 3, n))
    a = scales @ laplacian(side, side) @ scales
    turn = sparse.diags_array([-np.ones(n - 1), np.ones(n - 1)], offsets=[-1, 1])
    if method != "cg":
        a = a + 0.5 * turn
    if np.dtype(dtype).kind == "c":
        a = a + 0.02j * turn
    a = sparse.csr_array(a, dtype=dtype)
    return a, (a @ rng.standard_normal(n)).astype(dtype)


def scipy_rounds(method, a, b, **settings):
    calls = []
    more = {"callback_type": "pr_norm"} if method == "gmres" else {}
    _, info = getattr(linalg, method)(a, b, callback=calls.append, **settings, **more)
    return len(calls), info


def solve(method, settings="", **inputs):
    text = f"x, info, rounds, residual = evcl.{method}(A, b, {settings})"
    return with_evcl(text, inputs, ["x", "info", "rounds", "residual"])


class Convergence(sparse_support.TestCase):
    def check(self, method, dtype=np.float64, side=SIDE, *, jacobi=False, **settings):
        with self.subTest(method=method, dtype=dtype, jacobi=jacobi, **settings):
            a, b = system(method, dtype, side)
            rtol = 1e-9 if np.finfo(dtype).bits == 64 else 1e-4
            listed = ", ".join(f"{name}={value}" for name, value in {"rtol": rtol, **settings}.items())
            x, info, rounds, residual = solve(method, listed + ", M=evcl.jacobi(A)" * jacobi, A=a, b=b)
            inverse = sparse.diags_array(1 / a.diagonal()) if jacobi else None
            expected, expected_info = scipy_rounds(method, a, b, rtol=rtol, M=inverse, **settings)
            true_residual = np.linalg.norm(b - a @ x)
            self.assertEqual((x.dtype, info, expected_info), (dtype, 0, 0))
            self.assertLessEqual(true_residual, 1.05 * rtol * np.linalg.norm(b))
            self.assertAlmostEqual(residual / true_residual, 1, delta=0.05)
            self.assertLessEqual(abs(rounds - expected), (0.5 if method == "bicgstab" else 0.1) * expected)

    def test_gmres(self):
        self.check("gmres")
        self.check("gmres", restart=7)


class Everything(Convergence):
    def test_cg_and_bicgstab(self):
        self.check("cg")
        self.check("cg", jacobi=True)
        self.check("bicgstab")

    def test_limits_and_special_systems(self):
        for method in METHODS:
            with self.subTest(method):
                a, b = system(method)
                x, info, rounds, _ = solve(method, "maxiter=2", A=a, b=b)
                self.assertEqual((info, rounds), (2, 40 if method == "gmres" else 2))
                np.testing.assert_allclose(x, getattr(linalg, method)(a, b, maxiter=2)[0], atol=1e-10)
                x, info, rounds, _ = solve(method, A=a, b=0 * b)
                self.assertEqual((info, rounds, x.any()), (0, 0, False))
                for size in (1e-200, 1e200):
                    x, info, _, _ = solve(method, A=a, b=b * size)
                    self.assertEqual(info, 0)
                    self.assertLess(np.linalg.norm(a @ (x / size) - b), 2e-5 * np.linalg.norm(b))
                for bad in (np.nan, np.inf):
                    _, info, rounds, _ = solve(method, A=a, b=np.where(np.arange(N) == 3, bad, b))
                    self.assertEqual((info, rounds), (10 * N, 0))
                _, info, rounds, _ = solve(method, A=raw(a.shape, a.data * np.nan, a.indices, a.indptr), b=b)
                self.assertEqual((info, rounds), (10 * N, 1))
                x, info, _, _ = solve(method, "maxiter=9", A=raw(a.shape, a.data * 0, a.indices, a.indptr), b=b)
                self.assertEqual((info, np.isfinite(x).all()), (-11 if method == "bicgstab" else 9, True))
                x, info, rounds, _ = solve(method, A=sparse.eye_array(N, format="csr") * 2, b=b)
                self.assertEqual((info, rounds), (0, 1))

    def test_functions_of_the_program(self):
        a, b = system("cg")
        text = (
            "calls = zeros(1); d = A.diagonal()\n"
            "def shifted(v):\n    return A @ v + v\n"
            "def count(x):\n    calls[0] += 1\n"
            "def smooth(v):\n    return v / d\n"
            "op = sparse.linalg.LinearOperator(A.shape, matvec=shifted, dtype=A.dtype)\n"
            "M = sparse.linalg.LinearOperator(A.shape, smooth)\n"
            "x, info = sparse.linalg.cg(op, b, x0=b, rtol=1e-10, M=M, callback=count)\n"
            "back = op @ x"
        )
        self.assert_same_run(text, ["x", "info", "calls", "back"], A=a, b=b)

    def assert_same_run(self, text, names, **inputs):
        with self.subTest(text=text):
            for actual, expected in zip(with_evcl(text, inputs, names), with_scipy(text, inputs, names), strict=True):
                np.testing.assert_allclose(actual, expected, atol=1e-6, strict=True)

    def test_refusals(self):
        a, b = system("cg")
        for call, cause in (
            ("cg(A, b[1:])", "must be square and as long as b"),
            ("cg(A, b, x0=b[1:])", "x0 has shape"),
            ("cg(A, b, M=ones((2, 2)))", "the preconditioner has shape"),
            ("cg(A, b, rtol=-1)", "rtol must not be negative"),
            ("cg(A, b, maxiter=0)", "maxiter must be positive"),
            ("cg(A, b, restart=3)", "no keyword 'restart'"),
            ("cg(short, b)", "the operator gives shape"),
            ("cg(turning, b)", "make b complex"),
            ("cg(waiting, b)", "depends on data"),
            ("cg(changing, b)", "read-only"),
            ("cg(nested, b)", "no recursion"),
        ):
            text = (
                "def short(v):\n    return v[1:]\ndef turning(v):\n    return 1j * v\n"
                "def waiting(v):\n    return v[v > 0]\ndef changing(v):\n    v *= 2\n    return v\n"
                "def nested(v):\n    return sparse.linalg.cg(nested, v)[0]\n"
            )
            self.assert_fails(f"{text}z, info = sparse.linalg.{call}", cause, A=a, b=b)
        broken = raw(a.shape, a.data, a.indices + 1, a.indptr)
        self.assert_fails("z, info = sparse.linalg.cg(A, b)", f"index {N} is out of range", A=broken, b=b)


class Sweep(Everything):
    def test_dtypes_and_sizes(self):
        for method in METHODS:
            for dtype in (np.float32, np.complex64, np.complex128):
                self.check(method, dtype, jacobi=dtype != np.complex64)
            self.check(method, side=190 if method != "gmres" else 75, jacobi=True)
        self.check("gmres", restart=10**6)

    def test_other_operands(self):
        a, b = system("cg", side=5)
        for method in METHODS:
            for operands in (
                "A.toarray(), b[:, None]",
                "A.astype(int64) + A.astype(int64).T, arange(25)",
                "[[2]], [4]",
            ):
                text = f"x, info = sparse.linalg.{method}({operands.replace('[[2]]', 'array([[2]])')}, rtol=1e-10)"
                self.assert_same_run(text, ["x", "info"], A=a, b=b)
            x, info, _, _ = solve(method, A=sparse.csr_array((0, 0)), b=np.zeros(0))
            self.assertEqual((x.shape, info), ((0,), 0))

    def test_solves_within_loops_and_solves(self):
        a, b = system("cg", side=6)
        steps = "x = b\nfor step in range(7):\n    x, info = sparse.linalg.cg(A * 2, x + b, x0=x, rtol=1e-11)\n"
        self.assert_same_run(steps, ["x", "info"], A=a, b=b)
        until = "x = b\nwhile max(abs(x)) > 0.5:\n    x = sparse.linalg.bicgstab(A * 3, x, rtol=1e-11)[0]\n"
        self.assert_same_run(until, ["x"], A=a, b=b)
        inner = (
            "def inverse(v):\n    return sparse.linalg.cg(A, v, rtol=1e-13)[0]\n"
            "B = A + sparse.eye_array(36)\n"
            "x, info = sparse.linalg.gmres(B, b, rtol=1e-10, M=sparse.linalg.LinearOperator(A.shape, inverse))\n"
            "big = x[x > 0]"
        )
        self.assert_same_run(inner, ["x", "info", "big"], A=a, b=b)

    def test_callbacks_of_gmres(self):
        a, b = system("gmres")
        for kind in ("x", "pr_norm", "legacy"):
            text = (
                "seen = zeros(2)\ndef note(v):\n    seen[0] += 1\n    seen[1] += sum(v)\n"
                f"x, info = sparse.linalg.gmres(A, b, restart=5, maxiter=7, callback=note, callback_type='{kind}')"
            )
            self.assert_same_run(text, ["x", "info", "seen"], A=a, b=b)


def load_tests(loader, *_):
    return loader.loadTestsFromTestCase(Sweep if support.FULL else Everything if EVERYTHING else Convergence)


if __name__ == "__main__":
    unittest.main()
