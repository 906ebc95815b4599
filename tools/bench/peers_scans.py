"""The jobs of tools/bench/scans.c in NumPy, CuPy and PyTorch."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], object]


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    count, rows = 1 << log2_count, 1 << log2_count // 2
    x, z = buffers[0][:count], buffers[2][:count]
    return {
        "cumulative_sum": lambda: xp.cumsum(x, 0, out=z),
        "cumulative_sum+1": lambda: xp.cumsum(buffers[0][1 : count + 1], 0, out=buffers[2][1 : count + 1]),
        "cumulative_sum_axis0": lambda: xp.cumsum(x.reshape(rows, -1), 0, out=z.reshape(rows, -1)),
        "cumulative_sum_axis1": lambda: xp.cumsum(x.reshape(rows, -1), 1, out=z.reshape(rows, -1)),
    }
