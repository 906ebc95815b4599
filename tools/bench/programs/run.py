"""Times whole programs in evcl and its peers, and checks that they agree. Times are in ms.

libevcl.so.0 must be on the loader's path, or named by EVCL_LIBRARY.
"""

import argparse
import fnmatch
import multiprocessing
import os
import statistics
import sys
import tempfile
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import numpy as np
from fusion import check_fusion
from systems import SYSTEMS
from table import Program, programs
from timing import Timing, measure

TOLERANCE = 1e-4


def report(name: str, runs: list[Future[Timing]]) -> float | None:
    """Prints a row, and returns evcl's speed over the best peer's. The first run is evcl's."""
    failures = [run.exception() for run in runs]
    cells = "".join(f"{'fails':>10}" if run.exception() else f"{run.result().warm:10.3f}" for run in runs)
    if failures[0] or all(failures[1:]):
        print(f"{name:20}{'':8}{cells}  {str(failures[0] or failures[-1] or '')[:200]}", flush=True)
        return None
    ours, *peers = (run.result() for run in runs if not run.exception())
    pairs = zip(ours.samples, peers[0].samples, strict=True)
    right = all(np.linalg.norm(a - b) <= TOLERANCE * np.linalg.norm(b) for a, b in pairs)
    ratio = min(peer.warm for peer in peers) / ours.warm
    print(f"{name:20}{ours.first:8.0f}{cells}  {ratio:.2f}" + ("" if right else "  WRONG"), flush=True)
    return ratio if right else None


def compare(chosen: list[Program], systems: list[str], jobs: int) -> bool:
    print(f"{'':20}{'first':>8}" + "".join(f"{system:>10}" for system in systems) + "  times the best peer")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            {name: f"{folder}/{name}" for name in ("EVCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")}
        )
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
            runs = [[pool.submit(measure, job, system, Path(folder, "turns")) for system in systems] for job in chosen]
            ratios = [report(job.name, row) for job, row in zip(chosen, runs, strict=True)]
    measured = [ratio for ratio in ratios if ratio]
    if measured:
        print(f"geometric mean {statistics.geometric_mean(measured):.2f}, worst {min(measured):.2f}")
    return len(measured) == len(ratios)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", choices=["gpu", "cpu"], help="the sizes; EVCL_DEVICE chooses the device")
    parser.add_argument("--peers", nargs="+", default=["numpy"], choices=list(SYSTEMS)[1:])
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN")
    parser.add_argument("--jobs", type=int, default=1, help="processes that compile at once; keep 1 for a CPU")
    parser.add_argument("--fusion", type=int, metavar="COUNT", help="time that many random programs fused and not")
    parser.add_argument("--seed", type=int, default=0, help="of the first of those")
    given = parser.parse_args()
    if given.fusion:
        return check_fusion(4096 if given.scale == "gpu" else 2048, range(given.seed, given.seed + given.fusion))
    table = programs(given.scale == "gpu")
    chosen = [job for job in table if any(fnmatch.fnmatch(job.name, pattern) for pattern in given.only)]
    return compare(chosen, ["evcl", *given.peers], given.jobs)


if __name__ == "__main__":
    sys.exit(not main())
