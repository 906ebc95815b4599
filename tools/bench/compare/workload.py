"""The data that `evcl bench --save-data` wrote, and the constants of its jobs, which are those of the C files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # of whichever library
Form = Callable[[], Array]  # one way to do a job; it returns the result, and need not wait for it
Jobs = dict[str, dict[str, Form]]

PLAIN = "plain"  # the form that a user would write first
OFFSETS = {"": 0, "+1": 1}  # of x and z, by the ending of a job's name; y lies three times as far in
MOST_SAMPLES = 1000

FILL, THRESHOLD, HIGHEST_VALUE = 2.5, 4, 8
SMALL_CALLS, SMALL_COUNT = 1000, 1024
MIDDLE_SIDE, BATCH_SIDE, MATMUL_SIDE, IMAGE_SIDE = 64, 64, 4096, 4096
BINS, TOP, SPAN, TAPS = 256, 100, 1 << 20, 9
TIMES, SHIFT, MARGIN = 4, 5, 3


def sample_step(size: int) -> int:
    """A result's sample is every so many of its elements, in C order, and ends with its last."""
    return size // MOST_SAMPLES + 1


def sample_of(flat: Array, size: int) -> Array:
    step = sample_step(size)
    return flat[(size - 1) % step : size : step]


def sample_places(size: int) -> Array:
    return np.array(sample_of(range(size), size))


def plain(jobs: dict[str, Form]) -> Jobs:
    return {job: {PLAIN: form} for job, form in jobs.items()}


HALF_SCALE = 0.125  # of x, which keeps the sums of float16 in range


def product_side(rows: int) -> int:
    return min(max(rows // 4, BATCH_SIDE), MATMUL_SIDE)


def product_shapes(side: int) -> dict[str, tuple[int, int, int, int]]:
    """As in matmul.c: the batch, rows, columns and terms of each product of float32."""
    area = side * side
    return {
        "matmul": (1, side, side, side),
        "matmul_batch": (area // BATCH_SIDE**2, BATCH_SIDE, BATCH_SIDE, BATCH_SIDE),
        "matmul_odd": (1, side - 1, side - 3, side - 5),
        "matmul_thin": (1, 16, side, side),
        "matmul_tall": (1, area // 32, 32, 32),
        "matmul_deep": (1, 32, 32, area // 32),
    }


def stack_of(buffer: Array, batch: int, rows: int, columns: int) -> Array:
    """Without a batch axis if that has length 1."""
    matrices = matrix_of(buffer, batch * rows, columns)
    return matrices if batch == 1 else matrices.reshape(batch, rows, columns)


def matrix_of(buffer: Array, rows: int, columns: int) -> Array:
    return buffer[: rows * columns].reshape(rows, columns)


@dataclass
class Workload:
    folder: Path
    log2_count: int

    def __post_init__(self) -> None:
        self.count: int = 1 << self.log2_count
        self.rows: int = 1 << self.log2_count // 2
        self.columns: int = self.count // self.rows

    def read(self, name: str, dtype: str) -> Array:
        return np.fromfile(self.folder / f"{name}.{dtype}", dtype)

    @cached_property
    def x(self) -> Array:
        return self.read("x", "float32")

    @cached_property
    def y(self) -> Array:
        return self.read("y", "float32")

    @cached_property
    def keys(self) -> Array:
        return self.read("keys", "int32")

    @cached_property
    def indices(self) -> Array:
        return self.keys.astype(np.int64) & (self.keys.size - 1)

    def window(self, buffer: Array, first: int) -> Array:
        return buffer[first : first + self.count]
