"""Times dense linear algebra in evcl and its peers, and checks evcl's residuals. Times are in ms.

libevcl.so.0 must be on the loader's path, or named by EVCL_LIBRARY.
"""

import argparse
import fnmatch
import importlib
import itertools
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from systems import SYSTEMS, Arrays, Evcl, Prepared, as_function
from timing import time_once, time_warm

BATCH = 65536
DISTINCT = 509  # matrices, which a batch repeats
CALLS = {
    "solve": ("x", "solve(a, b)"),
    "inv": ("x", "inv(a)"),
    "cholesky": ("x", "cholesky(a)"),
    "qr": ("x, y", "qr(a)"),
    "eigh": ("w, x", "eigh(a)"),
    "svd": ("x, w, y", "svd(a)"),
}


@dataclass(frozen=True)
class Job:
    function: str
    dtype: str
    count: int
    side: int

    @property
    def name(self) -> str:
        return f"{self.function}_{self.dtype}_{self.count}x{self.side}"

    def inputs(self) -> Arrays:
        rng, n = np.random.default_rng(1), self.side
        a = rng.standard_normal((min(self.count, DISTINCT), n, n)).astype(self.dtype)
        if a.dtype.kind == "c":
            a.imag = rng.standard_normal(a.shape)
        if self.function in ("cholesky", "eigh"):
            a = a + a.mT.conj() + (self.function == "cholesky") * 8 * n**0.5 * np.eye(n, dtype=a.dtype)
        batch = (self.count,) if self.count > 1 else ()
        inputs = {"a": np.resize(a, (*batch, n, n))}
        if self.function == "solve":
            inputs["b"] = np.resize(a[:, 0], (*batch, n, 1))
        return inputs


def residual(job: Job, inputs: Arrays, results: Arrays) -> float:
    """LAPACK's ratio for the last matrices, on a random vector."""

    def last(x: NDArray[Any], *shape: int) -> NDArray[Any]:
        return x.reshape(job.count, *shape)[-DISTINCT:].astype(np.result_type(x, float))

    def size(x: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.abs(x).sum(axis=1).max(axis=1))

    n = job.side
    a, x = last(inputs["a"], n, n), last(results["x"], n, -1)
    v = np.random.default_rng(2).standard_normal((1, n, 1))
    if job.function in ("solve", "inv"):
        x, b = (x, last(inputs["b"], n, 1)) if job.function == "solve" else (x @ v, v)
        errors = size(a @ x - b) / size(x)
    else:
        right = last(results["y"], n, n) if "y" in results else x.mT.conj()
        values = last(results["w"], n, 1) if "w" in results else 1
        errors = size(x @ (values * (right @ v)) - a @ v) / size(v)
    return float(np.max(errors / size(a)) / (n * np.finfo(job.dtype).eps / 2))


def in_cupy(text: str, inputs: Arrays, outputs: Sequence[str]) -> Prepared:
    cupy = importlib.import_module("cupy")
    function = as_function(text, inputs, outputs, vars(cupy))
    values = [cupy.asarray(host) for host in inputs.values()]
    return Prepared(lambda: function(*values), lambda _: cupy.cuda.Device().synchronize(), list)


def time_of(prepared: Prepared, seconds: float) -> float:
    time_once(prepared)
    return time_warm(prepared, 1, seconds)


def compare(job: Job, evcl: Evcl, peers: list[str], seconds: float) -> bool:
    names, call = CALLS[job.function]
    text, inputs, outputs = f"{names} = linalg.{call}", job.inputs(), names.split(", ")
    evcl.replace_arrays(inputs)
    ours = time_of(Prepared(evcl.bind(text, list(inputs), outputs), evcl.wait, list), seconds)
    error = residual(job, inputs, {name: evcl.fetch(name) for name in outputs})
    row, times = f"{job.name:28}{error:9.2f}{ours:10.3f}", []
    for peer in peers:
        try:
            times.append(time_of((SYSTEMS | {"cupy": in_cupy})[peer](text, inputs, outputs), seconds))
            row += f"{times[-1]:10.3f}"
        except (RuntimeError, MemoryError):
            row += f"{'fails':>10}"
    print(row + (f"  {min(times) / ours:.2f}" if times else "") + ("" if error < 30 else "  WRONG"), flush=True)
    return error < 30


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", choices=["gpu", "cpu"], help="the sizes; EVCL_DEVICE chooses the device")
    parser.add_argument("--peers", nargs="*", default=["numpy"], choices=["numpy", "torch", "cupy"])
    parser.add_argument("--only", default="*", metavar="PATTERN")
    parser.add_argument("--jobs", nargs="+", metavar="NAME", help="other jobs, such as qr_complex64_100x200")
    parser.add_argument("--seconds", type=float, default=0.5, help="spent on each timing, beyond three calls")
    given = parser.parse_args()
    batched = itertools.product(("solve", "inv", "cholesky", "eigh", "svd"), ("float32", "float64"), (4, 8, 16, 32))
    jobs = [Job(function, dtype, BATCH, side) for function, dtype, side in batched]
    jobs += [Job(name, "float64", 1, 4096 if given.scale == "gpu" else 1024) for name in ("solve", "cholesky", "qr")]
    if given.jobs:
        parts = (name.split("_") for name in given.jobs)
        jobs = [Job(function, dtype, *map(int, shape.split("x"))) for function, dtype, shape in parts]
    print(f"{'':28} residual" + "".join(f"{name:>10}" for name in ("evcl", *given.peers)) + "  times the best peer")
    evcl = Evcl()
    passed = [compare(job, evcl, given.peers, given.seconds) for job in jobs if fnmatch.fnmatch(job.name, given.only)]
    return all(passed)


if __name__ == "__main__":
    sys.exit(not main())
