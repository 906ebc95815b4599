"""The jobs of tools/bench/random.c in NumPy, CuPy and PyTorch. "uniform_other" is a second way of each."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], object]
SPAN = 1 << 20


def make_jobs(xp: Any, buffers: list[Any], log2_count: int) -> dict[str, Job]:  # noqa: ANN401
    count = 1 << log2_count
    z = buffers[2][:count]
    if xp.__name__ == "torch":
        return {
            "uniform": z.uniform_,
            "uniform_other": lambda: xp.rand(count, device=z.device),
            "normal": z.normal_,
            "integers": lambda: xp.randint(SPAN, (count,), device=z.device),
            "permutation": lambda: xp.randperm(count // 4, device=z.device),
        }
    rng, cupy = xp.random.default_rng(1), xp.__name__ == "cupy"
    other = xp.random if cupy else xp.random.Generator(xp.random.SFC64(1))
    return {
        "uniform": lambda: rng.random(count, xp.float32, out=z),
        "uniform_other": lambda: other.random(count, xp.float32, **({} if cupy else {"out": z})),
        "normal": lambda: rng.standard_normal(count, xp.float32, out=z),
        "integers": lambda: rng.integers(0, SPAN, count),
        "permutation": lambda: other.permutation(count // 4),
    }
