"""The jobs of tools/bench/selection.c in NumPy, CuPy and PyTorch."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], object]


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    x, y = (buffer[: 1 << log2_count] for buffer in buffers[:2])
    mask = y > 4
    return {"compare_and_select": lambda: x[y > 4], "select_by_mask": lambda: x[mask]}
