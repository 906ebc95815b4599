#!/usr/bin/env python3
"""Times the jobs of `evcl bench` in other array libraries: peers.py LOG2_ELEMENTS {numpy,cupy,torch}...

Each is a warm median of the wall clock around a call and its wait, with maps writing into an existing array.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

WARM_UP_ROUNDS, REPEATS, SPARE_ELEMENTS = 2, 15, 16
Job = Callable[[], object]


def make_jobs(xp: Any, buffers: list[Any], log2_count: int, first: int) -> dict[str, Job]:  # noqa: ANN401
    count, rows = 1 << log2_count, 1 << log2_count // 2
    x, y, z = (buffer[start : start + count] for buffer, start in zip(buffers, (first, 3 * first, first), strict=True))
    matrix, z_matrix, row = x.reshape(rows, -1), z.reshape(rows, -1), y[: count // rows]
    z_integers, z_halves = (buffers[2].view(dtype)[first : first + count] for dtype in (xp.int32, xp.float16))
    x_bytes = buffers[0].view(xp.uint8)[first : first + count]
    one = xp.ones_like(x[:1])[0]
    return {
        "add": lambda: xp.add(x, y, out=z),
        "clip": lambda: xp.clip(x, one, y, out=z),
        "fill": lambda: z.fill_(2.5) if hasattr(z, "fill_") else z.fill(2.5),
        "to_int32": lambda: z_integers.__setitem__(..., x),
        "to_float16": lambda: z_halves.__setitem__(..., x),
        "from_uint8": lambda: z.__setitem__(..., x_bytes),
        "add_row": lambda: xp.add(matrix, row, out=z_matrix),
        "sum": x.sum,
        "dot": lambda: xp.dot(x, y),
        "min": x.min,
        "max": x.max,
        "argmax": x.argmax,
        "sum_axis0": lambda: matrix.sum(0),
        "sum_axis1": lambda: matrix.sum(1),
        "sin": lambda: xp.sin(x, out=z),
        "exp": lambda: xp.exp(x, out=z),
        "log": lambda: xp.log(x, out=z),
        "tanh": lambda: xp.tanh(x, out=z),
    }


def median_milliseconds(job: Job, wait: Job) -> float:
    seconds = []
    for _ in range(WARM_UP_ROUNDS + REPEATS):
        start = time.perf_counter()
        job()
        wait()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds[WARM_UP_ROUNDS:])


def time_peer(name: str, host: list[Any], log2_count: int) -> dict[str, float]:
    xp = importlib.import_module(name)
    wait: Job = xp.cuda.synchronize if name == "torch" else xp.cuda.Device().synchronize if name == "cupy" else int
    buffers = [xp.from_numpy(values).cuda() if name == "torch" else xp.array(values) for values in host]
    aligned, odd = (make_jobs(xp, buffers, log2_count, first) for first in (0, 1))
    return {
        job + suffix: median_milliseconds(jobs[job], wait)
        for job in aligned
        for suffix, jobs in (("", aligned), ("+1", odd))
    }


def main(log2_count: int, peers: list[str]) -> None:
    rng = np.random.default_rng(1)
    host = [8 - 8 * rng.random((1 << log2_count) + SPARE_ELEMENTS, np.float32) for _ in range(3)]
    columns = [time_peer(name, host, log2_count) for name in peers]
    print(f"{'ms':14}" + "".join(f"{name + ' ' + sys.modules[name].__version__:>20}" for name in peers))
    for job in columns[0]:
        print(f"{job:14}" + "".join(f"{column[job]:20.3f}" for column in columns))


if __name__ == "__main__":
    if len(sys.argv) < 3 or not sys.argv[1].isdigit() or not set(sys.argv[2:]) <= {"numpy", "cupy", "torch"}:
        sys.exit(__doc__)
    main(int(sys.argv[1]), sys.argv[2:])
