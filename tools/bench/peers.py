#!/usr/bin/env python3
"""Times the jobs of `evcl bench` in other array libraries: peers.py LOG2_ELEMENTS {numpy,cupy,torch}... [AREA...]

An AREA is `basic`, the default, or the name of a peers_AREA.py beside this file. Each time is a warm median of the
wall clock around a call and its wait, with maps writing into an existing array.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

WARM_UP_ROUNDS, REPEATS, SPARE_ELEMENTS = 2, 15, 16
PATIENCE_SECONDS = 2  # after which a slow job makes do with three repeats
PEERS = {"numpy", "cupy", "torch"}
AREAS = {"basic", *(path.stem.removeprefix("peers_") for path in Path(__file__).parent.glob("peers_*.py"))}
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
        "fused": lambda: xp.add(x * y, x * x, out=z),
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
    seconds: list[float] = []
    for done in range(WARM_UP_ROUNDS + REPEATS):
        if done >= WARM_UP_ROUNDS + 3 and sum(seconds[1:]) > PATIENCE_SECONDS:
            break
        start = time.perf_counter()
        job()
        wait()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds[WARM_UP_ROUNDS:])


def area_jobs(area: str, xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    if area != "basic":
        return dict(importlib.import_module(f"peers_{area}").make_jobs(xp, buffers, log2_count))
    aligned, odd = (make_jobs(xp, buffers, log2_count, first) for first in (0, 1))
    return {job + suffix: jobs[job] for job in aligned for suffix, jobs in (("", aligned), ("+1", odd))}


def time_peer(name: str, areas: list[str], host: list[Any], log2_count: int) -> dict[str, float]:
    xp = importlib.import_module(name)
    wait: Job = xp.cuda.synchronize if name == "torch" else xp.cuda.Device().synchronize if name == "cupy" else int
    buffers = [xp.from_numpy(values).cuda() if name == "torch" else xp.array(values) for values in host]
    return {
        job: median_milliseconds(run, wait)
        for area in areas
        for job, run in area_jobs(area, xp, buffers, log2_count).items()
    }


def main(log2_count: int, peers: list[str], areas: list[str]) -> None:
    rng = np.random.default_rng(1)
    host = [8 - 8 * rng.random((1 << log2_count) + SPARE_ELEMENTS, np.float32) for _ in range(3)]
    columns = [time_peer(name, areas, host, log2_count) for name in peers]
    print(f"{'ms':24}" + "".join(f"{name + ' ' + sys.modules[name].__version__:>20}" for name in peers))
    for job in dict.fromkeys(job for column in columns for job in column):
        print(f"{job:24}" + "".join(f"{column[job]:20.3f}" if job in column else " " * 20 for column in columns))


if __name__ == "__main__":
    words = sys.argv[2:]
    if not PEERS & set(words) or not sys.argv[1].isdigit() or not set(words) <= PEERS | AREAS:
        sys.exit(__doc__)
    main(int(sys.argv[1]), [w for w in words if w in PEERS], [w for w in words if w in AREAS] or ["basic"])
