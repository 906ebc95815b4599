"""The FFT of `evcl bench fft`, for peers.py."""

from collections.abc import Callable
from typing import Any

LOG2_LARGEST_SIDE = 12


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Callable[[], object]]:  # noqa: ANN401
    side = 1 << min(log2_count // 2, LOG2_LARGEST_SIDE)
    x, y = (buffer[: side * side].reshape(side, side) for buffer in buffers[:2])
    image = (x - y) * (1 + 2j)
    return {"fft": lambda: xp.fft.fft2(image)}
