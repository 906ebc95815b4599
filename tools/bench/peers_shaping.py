"""The jobs of tools/bench/shaping.c in NumPy, CuPy and PyTorch."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], object]
TIMES, SHIFT, MARGIN = 4, 5, 3


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    count, torch = 1 << log2_count, xp.__name__ == "torch"
    halves, part = [buffer[: count // 2] for buffer in buffers[:2]], buffers[0][: count // TIMES]
    matrix = buffers[0][:count].reshape(1 << log2_count // 2, -1)
    return {
        "concat": lambda: xp.concatenate(halves),
        "stack_last": lambda: xp.stack(halves, -1),
        "tile": lambda: xp.tile(part, (TIMES,)),
        "repeat": lambda: part.repeat_interleave(TIMES) if torch else part.repeat(TIMES),
        "roll": lambda: xp.roll(matrix, SHIFT, 1),
        "pad": lambda: xp.nn.functional.pad(matrix, (MARGIN,) * 4) if torch else xp.pad(matrix, MARGIN),
        "tril": lambda: xp.tril(matrix),
    }
