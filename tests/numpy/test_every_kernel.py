"""Runs each kernel of clsrc/ on arrays that are small enough for an interpreter such as Oclgrind.

Lengths are odd and views start off their buffers, so that an access past an edge is one past the allocation.
"""

import ctypes as c
import os
import unittest
from pathlib import Path

import binding
import expressions
import numpy as np
import numpy.fft  # noqa: F401 - it only joins NumPy's namespace on demand
import support
import test_attention
import test_conv2d
import test_convolution
import test_indexing  # noqa: F401 - for its references
import test_random

KERNELS = Path(__file__).resolve().parents[2] / "clsrc"
OTHER_SCHEDULE = {"cpu": "gpu", "gpu": "cpu"}[os.environ["EVCL_SCHEDULE"]]

os.environ["EVCL_RUN_AHEAD"] = "1"  # so that kernels have the guard that a GPU's have

UNREACHED = {
    "gpu/scan_once.cl",  # its work-groups talk to each other, which only NVIDIA allows; test_scans runs it
    "fft/pass.cl",  # only where work-groups are too small for VkFFT
    "group/sub_group_probe.cl",  # only where there are sub-groups
    "product/probe.cl",  # only where there are matrix units; test_product_forms runs it on models of them
}

# No explanation shows it, since a loop adds it while it runs. It has a test of its own here.
GUESS = "group/guess.cl"

# Outside cpu/ and gpu/, the kernels that only one schedule has.
OF_ONE_SCHEDULE = {
    "cpu": {"product/cpu.cl", "fft/lines.cl", "ranks/bisect.cl", "sparse/small_cg.cl"},
    "gpu": {"ranks/rows.cl", "sparse/shares_of_groups.cl"},
}

# What the CPU schedule leaves out on a device of another type, such as Oclgrind's.
OF_CPU_DEVICES = {"fft/lines.cl", "cpu/scatter.cl"}

# A has three rows, of which the second has nearly all of x.
UNEVEN_MATRIX = """from scipy import sparse
A = sparse.csr_array((x, astype(x[::-1], int32), asarray([0, 2, len(x) - 1, len(x)], dtype=int32)), (3, 9))
"""
DEFINITE_MATRIX = """from scipy import sparse
A = sparse.csr_array((x + 1, arange(len(x), dtype=int32), arange(len(x) + 1, dtype=int32)), (len(x), len(x)))
"""

# The text, the shape of x, and the tolerance.
PROGRAMS = [
    ("z = x * 2 + x[::-1]", (1031,), 0),
    ("z = astype(x[1:], uint8) + astype(x[:-1], uint8)", (1031,), 0),
    ("z = x + x[0]", (173, 3), 0),
    ("z = x.T + 1", (67, 131), 0),
    ("z = astype(x, float16)[:, ::2] * 2", (5, 131), 0),
    ("z = x * x.T", (183, 183), 0),
    ("z = x * x[0] + x[:, :1]", (11003, 3), 0),
    ("z = copy(astype(x, uint8).T)", (3, 11003), 0),
    ("z = x[::3] + x[1::3][::-1]", (98309,), 0),
    ("z = x[2:, 1:] + x[:-2, :-1]", (185, 183), 0),
    ("z = sum(x)", (70001,), 0),
    ("z = argmax(x, axis=1)", (7, 1031), 0),
    ("z = sum(x, axis=1)", (301, 3), 0),
    ("z = sum(x, axis=0)", (3001, 3), 0),
    ("z = max(x, axis=1)", (3, 301, 37), 0),
    ("z = sum(x, axis=1)", (11003, 3), 0),
    ("z = sum(x, axis=0)", (11003, 3), 0),
    ("z = sum(x[:, :, 3::4], axis=1)", (2048, 8, 8), 0),
    ("z = sum(x * x.T, axis=1)", (183, 183), 0),
    ("z = x * sum(x, axis=1, keepdims=True)", (37, 131), 0),
    ("z = x * sum(x, axis=1, keepdims=True)", (6555, 5), 0),
    ("z = cumulative_sum(x)", (70001,), 0),
    ("z = cumulative_sum(x, axis=1)", (131, 37), 0),
    ("z = cumulative_sum(x, axis=0)", (301, 37), 0),
    ("z = cumulative_sum(x, axis=0)", (5, 7001), 0),
    ("z = cumulative_sum(x, axis=0)", (11003, 3), 0),
    ("z = cumulative_sum(x, axis=0)", (1641, 20), 0),
    ("z = cumulative_sum(x, axis=1)", (4099, 8), 0),
    ("z = x[x > 3]", (9001,), 0),
    ("z = sort(x, axis=1)", (131, 37), 0),
    ("z = argsort(x, axis=1, stable=True)", (3, 1031), 0),
    ("z = sort(astype(x, int16))", (70001,), 0),
    ("z = sort(x, axis=1)", (11003, 3), 0),
    ("z = unique_counts(astype(x, int32)).counts", (9001,), 0),
    ("z = median(x, axis=1)", (37, 9), 0),
    ("z = median(x, axis=1)", (3, 301), 0),
    ("z = median(x)", (32771,), 0),
    ("z = evcl.random_integers(evcl.random_seed(5), -3, 9, x.shape, int64)", (2051,), 0),
    ("z = evcl.random_permutation(evcl.random_seed(5), len(x))", (65537,), 0),
    ("z = searchsorted(sort(x), x)", (301,), 0),
    ("z = bincount(astype(x, int32))", (9001,), 0),
    ("z = take(x, astype(x, int32))", (301,), 0),
    ("z = x + 1; evcl.scatter_add(z, astype(x, int32), x)", (301,), 0),
    ("z = x + 1; z[astype(x, int32) * 2341] = x[::-1]", (16389,), 0),
    ("z = evcl.random_uniform(evcl.random_seed(5), x.shape, float32)", (1031,), 0),
    ("z = x @ x.T", (19, 23), 0),
    ("z = evcl.convolve(x, x[:3, :5], 'same', 'wrap')", (19, 37), 0),
    ("z = sum(x * evcl.convolve_adjoint(x, x[:3, :5], 'same', 'clamp'))", (7, 11), 0),
    ("z = evcl.attention(x[1:] / 8, x[:, ::-1] / 8, x[:, 1:], causal=True)", (67, 35), 16),
    ("z = evcl.attention(x[-1:] / 8, x / 8, x)", (67, 32), 16),
    ("z = evcl.conv2d(x[1:], x[..., :2, :3], padding=1)", (5, 5, 3, 7), 0),
    ("z = evcl.conv2d(x, x[:1, :, :2, :3], padding=1)", (2, 3, 5, 19), 0),
    ("z = evcl.conv2d_weight_gradient(x[:, :1], x, (1, 2, 3, 3), padding=1)", (3, 2, 11, 17), 0),
    ("z = evcl.max_pool2d(x, 3, 2, 1)", (2, 9, 11), 0),
    ("z = fft.fft(x, axis=0)", (17, 3), 16),
    ("z = fft.rfft(x)", (3, 64), 16),
    ("z = linalg.inv(x + 99 * eye(5, dtype=float32)[::-1])", (3, 5, 5), 16),
    ("z = linalg.inv(x + 999 * eye(33, dtype=float32)[::-1])", (33, 33), 16),
    ("z = linalg.solve(x + 999 * eye(97, dtype=float32)[::-1], x[:, :17])", (97, 97), 16),
    ("z = linalg.cholesky(x + 999 * eye(37, dtype=float32))", (37, 37), 16),
    ("z = linalg.cholesky(x + 999 * eye(67, dtype=float32))", (67, 67), 16),
    ("z = linalg.qr(x).Q", (3, 7, 5), 64),
    ("z = linalg.qr(x, mode='r')", (8201, 9), 64),
    ("import scipy.linalg\nz = scipy.linalg.lu_factor(x + 99 * eye(8201, 9, dtype=float32)[::-1])[0]", (8201, 9), 16),
    ("z = linalg.eigvalsh(x)", (3, 5, 5), 64),
    ("z = linalg.eigvalsh(diag(x) + outer(x == 7, x == 7) * (arange(65) < 9))", (65,), 64),
    (UNEVEN_MATRIX + "z = A @ x[:9]", (1031,), 0),
    (UNEVEN_MATRIX + "z = A @ x[:1179].reshape(9, 131)", (1179,), 0),
    (DEFINITE_MATRIX + "z = sparse.linalg.cg(A, x)[0]", (37,), 256),
    (DEFINITE_MATRIX + "z = sparse.linalg.gmres(A, x)[0]", (37,), 256),
]


def convolve_adjoint(y, kernel, mode, border):
    impulses = np.eye(y.size, dtype=y.dtype).reshape(-1, *y.shape)
    return (test_convolution.convolve(impulses, kernel, mode, border).reshape(y.size, -1) @ y.ravel()).reshape(y.shape)


def conv2d_weight_gradient(gradient, x, shape, padding):
    return np.einsum("ncyxij,nmyx->mcij", test_conv2d.windows_of(test_conv2d.pad(x, padding), shape[2:]), gradient)


def max_pool2d(x, window, stride, padding):
    return test_conv2d.windows_of(test_conv2d.pad(x, padding, -np.inf), (window, window), stride).max((-2, -1))


def unreached_layers(tiled):
    """The matrix units are test_network_forms' part. Tiles take the GPU schedule and work-groups of 256."""
    names = ["attention_units", "attention_join", "correlation_mma"]
    names += ["attention_cpu", "attention_lone"] if tiled else ["attention_gpu", "correlation_gpu"]
    names += ["correlation_cpu"] if OTHER_SCHEDULE == "cpu" else ["correlation_direct", "correlation_teams"]
    return {f"networks/{name}.cl" for name in names}


def unreached_dense(in_registers):
    """Matrices are in registers with the GPU schedule, and work-groups of at least 64."""
    return set() if in_registers else {f"dense/register_{name}.cl" for name in ("solve", "substitute", "cholesky")}


class Counters(c.Structure):
    _fields_ = (("size", c.c_size_t), ("first", c.c_uint64 * 7), ("downloads", c.c_uint64), ("rest", c.c_uint64 * 3))


def downloads():
    counters = Counters(c.sizeof(Counters))
    binding.call("context_counters", c.c_int, support.device().context, c.byref(counters))
    return counters.downloads


class EveryKernel(expressions.TestCase):
    def test_each_runs_and_agrees_with_numpy(self):
        vars(expressions.references).update(
            attention=test_attention.unfused,
            conv2d=lambda x, w, padding: test_conv2d.references(x, w, padding=padding)[1]["y"].astype(x.dtype),
            conv2d_weight_gradient=conv2d_weight_gradient,
            max_pool2d=max_pool2d,
            convolve_adjoint=convolve_adjoint,
            random_uniform=test_random.random_uniform,
            random_integers=test_random.random_integers,
            random_permutation=test_random.random_permutation,
        )
        explanations = []
        for text, shape, tolerance in PROGRAMS:
            x = support.generator(text).integers(0, 8, shape).astype(np.float32)  # so that sums are exact
            with self.subTest(text=text, shape=shape):
                expected = expressions.with_numpy(text, {"x": x}, ["z"])["z"]
                self.assert_close(expressions.with_evcl(text, {"x": x}, ["z"], explanations)["z"], expected, tolerance)

        run = "".join(explanations)
        sources = {path: path.read_text() for path in KERNELS.rglob("*.cl") if path.parent.name != OTHER_SCHEDULE}
        missed = {
            path.relative_to(KERNELS).as_posix()
            for path, source in sources.items()
            if "void evcl_kernel(" in source and source.splitlines()[0] not in run
        }
        large_groups = OTHER_SCHEDULE == "cpu" and "work-groups of 256" in run
        missed -= unreached_dense(large_groups) | unreached_layers(large_groups) | OF_ONE_SCHEDULE[OTHER_SCHEDULE]
        missed -= set() if large_groups else {"product/gpu.cl"}  # small work-groups cannot hold its tiles
        missed -= set() if support.on_a_cpu() else OF_CPU_DEVICES
        for layer in ("attention", "correlation"):  # where matrix units take their place
            missed -= {f"networks/{layer}_gpu.cl"} if "mma.sync" in run and not support.on_a_cpu() else set()
        self.assertEqual(missed - UNREACHED - {GUESS}, set())

    def test_a_loop_guesses_most_of_its_conditions(self):
        self.use_settings(EVCL_SCHEDULE="cpu")  # PoCL runs ahead with no other
        self.assert_agrees("z = x + 1\nwhile z[0] < 101: z = z + 1", x=np.zeros(3, np.float32))
        self.assertIn(downloads(), range(2, 50))


if __name__ == "__main__":
    unittest.main()
