"""The job of tools/bench/convolution.c in the ndimage modules of SciPy and CuPy."""

import importlib
from collections.abc import Callable
from typing import Any

Job = Callable[[], object]
TAPS, LARGEST_LOG2_COUNT = 9, 24
NDIMAGE = {"numpy": "scipy.ndimage", "cupy": "cupyx.scipy.ndimage"}


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    if xp.__name__ not in NDIMAGE:
        return {}
    ndimage = importlib.import_module(NDIMAGE[xp.__name__])
    log2_count = min(log2_count, LARGEST_LOG2_COUNT)
    image, out = (buffer[: 1 << log2_count].reshape(1 << log2_count // 2, -1) for buffer in buffers[::2])
    kernel = buffers[1][: TAPS * TAPS].reshape(TAPS, TAPS)
    return {"convolve_9x9": lambda: ndimage.convolve(image, kernel, out, mode="reflect")}
