"""Times sparse products and rounds of conjugate gradients in evcl and its peers, and checks that they agree.

libevcl.so.0 must be on the loader's path, or named by EVCL_LIBRARY. Times are in microseconds.
"""

import argparse
import ctypes as c
import fnmatch
import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from systems import Array, Binding, Bindings, Evcl, Prepared

Matrix = Any  # SciPy's csr_array
Clock = Callable[[], float]
Tensor = Any  # PyTorch's
sparse: Any = importlib.import_module("scipy.sparse")
PRODUCTS = 20  # that are enqueued for each wait


@functools.cache
def laplacian(side: int) -> Matrix:
    """Of a cube, with seven points."""
    points = np.arange(side**3, dtype=np.int32)
    steps = np.array([-(side**2), -side, -1, 0, 1, side, side**2], np.int32)
    inside = np.ones((side, side, side, 7), bool)
    for axis in range(3):
        faces = np.moveaxis(inside, axis, 0)
        faces[0, ..., axis] = faces[-1, ..., 6 - axis] = False
    kept = inside.reshape(-1, 7)
    values = np.broadcast_to(np.where(steps, -1.0, 6.0), kept.shape)[kept]
    indptr = np.concatenate([[0], np.cumsum(kept.sum(axis=1))]).astype(np.int32)
    return sparse.csr_array((values, (points[:, None] + steps)[kept], indptr), shape=(side**3, side**3))


@functools.cache
def power_law(rows: int) -> Matrix:
    """Row lengths follow Zipf's law with exponent 2, and columns are uniform."""
    rng = np.random.default_rng(1)
    indptr = np.concatenate([[0], np.cumsum(np.minimum(rng.zipf(2, rows), rows))]).astype(np.int32)
    entries = rng.random(indptr[-1]), rng.integers(0, rows, indptr[-1], np.int32)
    return sparse.csr_array((*entries, indptr), shape=(rows, rows))


@functools.cache
def banded(rows: int, width: int) -> Matrix:
    """Rows of one length, in runs of three columns, as finite elements give them."""
    offsets = np.arange(width) - width // 2
    columns = (np.arange(rows)[:, None] + offsets // 3 * 100 + offsets % 3) % rows
    indptr = np.arange(rows + 1, dtype=np.int32) * width
    return sparse.csr_array((np.ones(columns.size), columns.astype(np.int32).ravel(), indptr), shape=(rows, rows))


@dataclass
class Job:
    name: str
    matrix: Callable[[], Matrix]
    dtype: str = "float64"
    rounds: int = 0  # of cg, or 0 for a product


JOBS = [
    Job("laplacian_1e7", lambda: laplacian(114)),
    Job("laplacian_1e7_float32", lambda: laplacian(114), "float32"),
    Job("laplacian_7e7", lambda: laplacian(216)),
    Job("power_law_1e7", lambda: power_law(1_300_000)),
    Job("power_law_1e7_float32", lambda: power_law(1_300_000), "float32"),
    Job("power_law_5e7", lambda: power_law(5_000_000)),
    Job("rows_of_27", lambda: banded(400_000, 27)),
    Job("cg_1e4", lambda: laplacian(22), rounds=200),
    Job("cg_1e7", lambda: laplacian(216), rounds=20),
]


class Csr(c.Structure):
    _fields_ = (("shape", c.c_int64 * 2), ("data", Array), ("indices", Array), ("indptr", Array))


@functools.cache
def shared_evcl() -> Evcl:
    return Evcl()


def in_evcl(a: Matrix, x: NDArray[Any], rounds: int) -> Prepared:
    evcl = shared_evcl()
    library, program = evcl.library, c.c_void_p()
    text = f"y = sparse.linalg.cg(A, x, rtol=0, maxiter={rounds})[0]" if rounds else "y = A @ x"
    evcl.replace_arrays({"data": a.data, "indices": a.indices, "indptr": a.indptr, "x": x, "y": x})
    evcl.check(library.evcl_program_create(c.byref(program), evcl.context, text.encode()), None)
    matrix = Csr(a.shape, *(evcl.arrays[name] for name in ("data", "indices", "indptr")))
    library.evcl_let_csr.restype = Binding
    name = b"A"
    items = library.evcl_let_csr(name, c.byref(matrix)), Binding(b"x", None, evcl.arrays["x"])
    bindings = Bindings(3, (Binding * 3)(*items, Binding(b"y", c.pointer(evcl.arrays["y"]))))

    def call() -> object:
        library.evcl_program_run(evcl.queue, program, c.byref(bindings), None, None)
        return name, matrix  # which the binding points to

    return Prepared(call, evcl.wait, lambda _: [evcl.fetch("y")])


def in_scipy(a: Matrix, x: NDArray[Any], rounds: int) -> Prepared:
    cg = importlib.import_module("scipy.sparse.linalg").cg
    return Prepared(lambda: cg(a, x, rtol=0, maxiter=rounds)[0] if rounds else a @ x, id, lambda y: [y])


def in_cupy(a: Matrix, x: NDArray[Any], rounds: int) -> Prepared:
    cupy, cg = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.sparse.linalg").cg
    arrays = tuple(map(cupy.asarray, (a.data, a.indices, a.indptr)))
    matrix, b = importlib.import_module("cupyx.scipy.sparse").csr_matrix(arrays, shape=a.shape), cupy.asarray(x)
    matrix.sum_duplicates()
    never = {"rtol" if "rtol" in cg.__code__.co_varnames else "tol": 0, "atol": 0, "maxiter": rounds}
    return Prepared(
        lambda: cg(matrix, b, **never)[0] if rounds else matrix @ b,
        lambda _: cupy.cuda.Device().synchronize(),
        lambda y: [y.get()],
    )


def torch_cg(a: Tensor, b: Tensor, rounds: int) -> Tensor:
    """PyTorch has none. This one works in place, and tests its residual in each round as the others do."""
    x, r, p = b.new_zeros(b.shape), b.clone(), b.clone()
    rho = r.dot(r).item()
    for _ in range(rounds):
        q = a.mv(p)
        alpha = rho / p.dot(q).item()
        x.add_(p, alpha=alpha)
        r.sub_(q, alpha=alpha)
        previous, rho = rho, r.dot(r).item()
        if rho == 0:
            break
        importlib.import_module("torch").add(r, p, alpha=rho / previous, out=p)
    return x


def in_torch(a: Matrix, x: NDArray[Any], rounds: int) -> Prepared:
    torch = importlib.import_module("torch")
    *arrays, b = (torch.as_tensor(host, device="cuda") for host in (a.indptr, a.indices, a.data, x))
    matrix = torch.sparse_csr_tensor(*arrays, size=a.shape, check_invariants=False)
    return Prepared(
        lambda: torch_cg(matrix, b, rounds) if rounds else matrix.mv(b),
        lambda _: torch.cuda.synchronize(),
        lambda y: [y.numpy(force=True)],
    )


SYSTEMS = {"evcl": in_evcl, "scipy": in_scipy, "cupy": in_cupy, "torch": in_torch}


def measure(prepared: Prepared, job: Job, patience: float, clock: Clock) -> tuple[float, NDArray[Any]]:
    """The median time of a product or a round, and the result."""
    (result,) = prepared.fetch(prepared.call())
    start = clock()
    prepared.wait(prepared.call())
    times = [clock() - start]
    calls = 1 if job.rounds or times[0] > 0.002 else PRODUCTS
    times = times if calls == 1 else []
    while len(times) < 15 and sum(times) * calls < patience:
        start = clock()
        for _ in range(calls):
            last = prepared.call()
        prepared.wait(last)
        times.append((clock() - start) / calls)
    return 1e6 * statistics.median(times) / max(job.rounds, 1), result


def compare(job: Job, peers: list[str], patience: float, clock: Clock) -> bool:
    a = job.matrix()
    a = sparse.csr_array((a.data.astype(job.dtype, copy=False), a.indices, a.indptr), shape=a.shape)
    x = np.random.default_rng(2).random(a.shape[1]).astype(job.dtype)
    runs = [measure(SYSTEMS[name](a, x, job.rounds), job, patience, clock) for name in ("evcl", *peers)]
    (ours, result), *others = runs
    # A peer's sums of long rows in float32 are too inexact to check against.
    expected, tolerance = (a @ x.astype(float), 1e-4) if job.dtype == "float32" else (others[0][1], 1e-9)
    right = bool(np.linalg.norm(result - expected) <= tolerance * np.linalg.norm(expected))
    cells = "".join(f"{taken:12.1f}" for taken, _ in runs)
    ratio = min(taken for taken, _ in others) / ours
    print(f"{job.name:24}{a.nnz:10}{cells}  {ratio:.2f}" + ("" if right else "  WRONG"), flush=True)
    return right


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", default=["scipy"], choices=list(SYSTEMS)[1:])
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN")
    parser.add_argument("--patience", type=float, default=1, metavar="SECONDS", help="for the repeats of one timing")
    parser.add_argument(
        "--cpu-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="of the whole process, for a busy machine; give each system one thread",
    )
    given = parser.parse_args()
    print(
        f"{'':24}{'entries':>10}" + "".join(f"{name:>12}" for name in ("evcl", *given.peers)) + "  times the best peer"
    )
    chosen = [job for job in JOBS if any(fnmatch.fnmatch(job.name, pattern) for pattern in given.only)]
    wrong = [job for job in chosen if not compare(job, given.peers, given.patience, given.clock)]
    return not wrong


if __name__ == "__main__":
    sys.exit(not main())
