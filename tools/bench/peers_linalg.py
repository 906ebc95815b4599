"""The jobs of `evcl bench matmul`, for peers.py."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], object]


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    side = min(1 << log2_count // 2, 2048)
    x, y, z = (buffer[: side * side].reshape(side, side) for buffer in buffers)
    x_batch, y_batch, z_batch = (matrix.reshape(-1, min(side, 64), min(side, 64)) for matrix in (x, y, z))
    return {
        "matmul": lambda: xp.matmul(x, y, out=z),
        "matmul_batch": lambda: xp.matmul(x_batch, y_batch, out=z_batch),
    }
