"""The jobs of tools/bench/sorting.c in NumPy, CuPy and PyTorch. PyTorch's sorts also give positions."""

from collections.abc import Callable
from typing import Any

import numpy as np

Job = Callable[[], object]
TOP = 100


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    torch = xp.__name__ == "torch"
    host = np.random.default_rng(1).integers(0, 1 << 31, 1 << log2_count - 2, np.int32)
    keys, ordered = (
        xp.asarray(values, device=buffers[0].device) if torch else xp.asarray(values)
        for values in (host, np.sort(host))
    )
    return {
        "sort": lambda: xp.sort(keys),
        "sort_rows_32": lambda: xp.sort(keys.reshape(-1, 32)),
        "sort_rows_1024": lambda: xp.sort(keys.reshape(-1, 1024)),
        "argsort": lambda: xp.argsort(keys, stable=True) if torch else xp.argsort(keys, kind="stable"),
        "top_100": lambda: xp.topk(keys, TOP) if torch else xp.argpartition(keys, -TOP)[-TOP:],
        "searchsorted": lambda: xp.searchsorted(ordered, keys),
        "unique_counts": lambda: xp.unique(keys, return_counts=True),
    }
