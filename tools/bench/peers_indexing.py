"""The jobs of tools/bench/indexing.c in NumPy, CuPy and PyTorch. On a GPU their puts keep any of repeated values."""

from collections.abc import Callable
from typing import Any

import numpy as np

Job = Callable[[], object]
BINS, HIGHEST_VALUE = 256, 8


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    count, torch = 1 << log2_count - 2, xp.__name__ == "torch"
    x, host = buffers[0][:count], np.random.default_rng(1).integers(count, size=count)
    indices = xp.asarray(host, device=x.device) if torch else xp.asarray(host)
    bins, ones = indices % BINS, xp.ones_like(x)

    def scatter_add(places: Any, length: int) -> object:  # noqa: ANN401
        sums = xp.zeros_like(x[:length])
        return sums.scatter_add_(0, places, ones) if torch else xp.add.at(sums, places, ones)

    return {
        "take": lambda: xp.take(x, indices),
        "put": lambda: xp.zeros_like(x).__setitem__(indices, x),
        "scatter_add": lambda: scatter_add(indices, count),
        "scatter_add_256": lambda: scatter_add(bins, BINS),
        "bincount": lambda: xp.bincount(bins),
        "histogram": lambda: (
            xp.histc(x, BINS, 0, HIGHEST_VALUE) if torch else xp.histogram(x, BINS, (0, HIGHEST_VALUE))
        ),
    }
