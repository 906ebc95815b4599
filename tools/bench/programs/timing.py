"""Times one program in one system, in a process of its own."""

import fcntl
import statistics
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from systems import SYSTEMS, Prepared
from table import Input, Program

DRAWN = 2**20 + 7  # values, which larger inputs repeat
SAMPLED = 2**16  # of each result, for the comparison


@dataclass
class Timing:
    first: float  # ms, as is the next
    warm: float
    samples: list[NDArray[Any]]


def make_input(name: str, wanted: Input) -> NDArray[Any]:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    if wanted.below:
        return rng.integers(0, wanted.below, wanted.shape)
    drawn = rng.standard_normal(DRAWN) * wanted.scale
    return np.resize((abs(drawn) if wanted.positive else drawn).astype(wanted.dtype), wanted.shape)


def time_once(prepared: Prepared, calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        results = prepared.call()
    prepared.wait(results)
    return (time.perf_counter() - start) * 1e3 / calls


def time_warm(prepared: Prepared, calls: int, seconds: float = 0.5) -> float:
    times: list[float] = []
    while len(times) < 3 or (len(times) < 25 and sum(times) * calls < 1e3 * seconds):
        times.append(time_once(prepared, calls))
    return statistics.median(times)


def measure(program: Program, system: str, turns: Path) -> Timing:
    """Processes may compile side by side. They take turns at timing by a lock on that file."""
    inputs = {name: make_input(name, wanted) for name, wanted in program.inputs.items()}
    prepared = SYSTEMS[system](program.text, inputs, program.outputs)
    first = time_once(prepared)
    with turns.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        warm = time_warm(prepared, program.calls)
        results = [np.ravel(result) for result in prepared.fetch(prepared.call())]
    return Timing(first, warm, [result[:: result.size // SAMPLED | 1].astype(float) for result in results])
