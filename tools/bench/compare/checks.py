"""Judges the sample of a peer's result, by the host's own answer in double precision at just those places."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import workload as w
from workload import Array, Workload, matrix_of

# Takes a result's size and its sample. Gives the relative error; infinite if the result is not even of the right kind.
Check = Callable[[int, Array], float]

# A peer need not be as accurate as evcl. A sum that adds one float32 after another can even exceed the tolerance, and
# is then called inexact.
TOLERANCE, MOST_INEXACT = 1e-3, 2e-2


def grade(error: float) -> str:
    return "right" if error <= TOLERANCE else "inexact" if error <= MOST_INEXACT else "wrong"


def equals(size: int, expected: Callable[[Array], Array], scale: float = 1e-3, exact: bool = False) -> Check:
    """`expected` gives the elements at some places. Errors are relative to them, or to `scale` if that is more."""

    reference = cache(lambda: np.asarray(expected(w.sample_places(size)), np.float64))

    def check(found_size: int, values: Array) -> float:
        if found_size != size:
            return math.inf
        wanted = reference()
        error = float(np.max(np.abs(values - wanted) / np.maximum(np.abs(wanted), scale)))
        return math.inf if math.isnan(error) or (exact and error) else error

    return check


def exactly(size: int, expected: Callable[[Array], Array]) -> Check:
    return equals(size, expected, exact=True)


def satisfies(size: int, holds: Callable[[Array, Array], Array]) -> Check:
    """`holds` takes the sample's places and its values."""
    return lambda found, values: 0 if found == size and np.all(holds(w.sample_places(size), values)) else math.inf


def sums(array: Array, axis: int) -> Check:
    """Of an array with three axes."""
    lines = np.moveaxis(array, axis, -1)
    across = lines.shape[1]
    return equals(
        lines.shape[0] * across, lambda places: [lines[p // across, p % across].sum(dtype=np.float64) for p in places]
    )


def has_moments(values: Array, mean: float, deviation: float) -> bool:
    margin = 6 * deviation / math.sqrt(values.size)
    return bool(abs(values.mean() - mean) < margin and abs(values.std() - deviation) < margin)


def is_uniform(values: Array, span: float) -> bool:
    return bool(values.min() >= 0 and values.max() <= span) and has_moments(values, span / 2, span / math.sqrt(12))


class Checks:
    """It has a method for each area of `evcl bench`. Each answer is computed when it is first needed, and once."""

    def __init__(self, data: Workload) -> None:
        self.data = data
        self.of_area: Callable[[str], dict[str, Check]] = cache(lambda area: getattr(self, area)())

    def error(self, area: str, job: str, size: int, sample: list[float]) -> float:
        if len(sample) != w.sample_places(size).size:
            return math.inf
        return self.of_area(area)[job](size, np.array(sample, np.float64))

    def basic(self) -> dict[str, Check]:
        return {job + ending: check for ending, first in w.OFFSETS.items() for job, check in self.at(first).items()}

    def at(self, first: int) -> dict[str, Check]:
        data = self.data
        count, rows, columns = data.count, data.rows, data.columns
        x, y, x_bytes = data.window(data.x, first), data.window(data.y, 3 * first), data.x.view(np.uint8)[first:]
        matrix, wide, tall = x.reshape(1, rows, -1), matrix_of(x, 3, count // 3), matrix_of(x, count // 3, 3)

        def of(function: Callable[[Array], Array]) -> Check:
            return equals(count, lambda p: function(x[p].astype(np.float64)), scale=1)

        return {
            "add": exactly(count, lambda p: x[p] + y[p]),
            "fused": equals(count, lambda p: x[p] * (x[p].astype(np.float64) + y[p])),
            "clip": exactly(count, lambda p: np.minimum(np.maximum(x[p], 1), y[p])),
            "fill": exactly(count, lambda _: w.FILL),
            "to_int32": exactly(count, lambda p: np.trunc(x[p])),
            "to_float16": exactly(count, lambda p: x[p].astype(np.float16)),
            "from_uint8": exactly(count, lambda p: x_bytes[p]),
            "add_row": exactly(count, lambda p: x[p] + y[p % columns]),
            "transpose": exactly(count, lambda p: x[p % rows * columns + p // rows]),
            "sum": sums(x.reshape(1, 1, -1), 2),
            "dot": equals(1, lambda _: np.einsum("i,i", x, y, dtype=np.float64)),
            "min": exactly(1, lambda _: x.min()),
            "max": exactly(1, lambda _: x.max()),
            "argmax": satisfies(1, lambda _, found: 0 <= found[0] < count and x[int(found[0])] == x.max()),
            "sum_axis0": sums(matrix, 1),
            "sum_axis1": sums(matrix, 2),
            "sum_3_rows_axis0": sums(wide[None], 1),
            "sum_3_rows_axis1": sums(wide[None], 2),
            "sum_3_columns_axis0": sums(tall[None], 1),
            "sum_3_columns_axis1": sums(tall[None], 2),
            "sum_middle_axis": sums(x.reshape(-1, w.MIDDLE_SIDE, w.MIDDLE_SIDE), 1),
            "sin": of(np.sin),
            "exp": of(np.exp),
            "log": of(np.log),
            "tanh": of(np.tanh),
        }

    def small_adds(self) -> dict[str, Check]:
        return {"small_adds": exactly(w.SMALL_COUNT, lambda p: self.data.x[p] + self.data.y[p])}

    def scans(self) -> dict[str, Check]:
        data, columns = self.data, self.data.columns

        def running(first: int) -> Check:
            x = data.window(data.x, first)
            return equals(
                data.count, lambda p: np.cumsum([piece.sum(dtype=np.float64) for piece in np.split(x, p[:-1] + 1)])
            )

        def up_to(line: Callable[[int], Array]) -> Check:
            return equals(data.count, lambda places: [line(p).sum(dtype=np.float64) for p in places])

        return {"cumulative_sum" + ending: running(first) for ending, first in w.OFFSETS.items()} | {
            "cumulative_sum_axis0": up_to(lambda p: data.x[p % columns : p + 1 : columns]),
            "cumulative_sum_axis1": up_to(lambda p: data.x[p - p % columns : p + 1]),
        }

    def selection(self) -> dict[str, Check]:
        selected = np.flatnonzero(self.data.y[: self.data.count] > w.THRESHOLD)
        check = exactly(selected.size, lambda p: self.data.x[selected[p]])
        return {"compare_and_select": check, "select_by_mask": check}

    def sorting(self) -> dict[str, Check]:
        keys, ordered = self.data.keys, np.sort(self.data.keys)
        starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))

        def rows_of(n: int) -> Check:
            return exactly(keys.size, lambda p: np.sort(keys.reshape(-1, n)[p // n])[np.arange(p.size), p % n])

        def keys_at(found: Array) -> Array:
            return keys.take(found.astype(np.int64), mode="clip")

        return {
            "sort": exactly(keys.size, lambda p: ordered[p]),
            "sort_rows_32": rows_of(32),
            "sort_rows_1024": rows_of(1024),
            "argsort": satisfies(keys.size, lambda p, found: keys_at(found) == ordered[p]),
            "top_100": satisfies(w.TOP, lambda _, found: np.sort(keys_at(found)) == ordered[-w.TOP :]),
            "searchsorted": exactly(keys.size, lambda p: np.searchsorted(ordered, keys[p])),
            "unique_counts": exactly(starts.size - 1, lambda p: starts[p + 1] - starts[p]),
        }

    def indexing(self) -> dict[str, Check]:
        indices = self.data.indices
        count, x = indices.size, self.data.x[: indices.size]

        def hits(places: Array) -> Array:
            return np.flatnonzero(np.isin(indices, places))

        def is_put(places: Array, values: Array) -> bool:
            """On a GPU, any of the values that go to one place may stay."""
            sources = hits(places)
            return all(
                value in (x[sources[indices[sources] == place]].tolist() or [0])
                for place, value in zip(places, values, strict=True)
            )

        binned = exactly(w.BINS, lambda _: np.bincount(indices & (w.BINS - 1), minlength=w.BINS))
        return {
            "take": exactly(count, lambda p: x[indices[p]]),
            "put": satisfies(count, is_put),
            "scatter_add": exactly(count, lambda p: (indices[hits(p)] == p[:, None]).sum(1)),
            "scatter_add_256": binned,
            "bincount": binned,
            "histogram": exactly(
                w.BINS, lambda _: np.bincount((x * (w.BINS / w.HIGHEST_VALUE)).astype(np.uint8), minlength=w.BINS)
            ),
        }

    def shaping(self) -> dict[str, Check]:
        x, y, count, rows, columns = self.data.x, self.data.y, self.data.count, self.data.rows, self.data.columns
        half, width = count // 2, columns + 2 * w.MARGIN

        def padded(places: Array) -> Array:
            row, column = places // width - w.MARGIN, places % width - w.MARGIN
            inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
            return np.where(inside, x[(row * columns + column) * inside], 0)

        return {
            "concat": exactly(count, lambda p: np.where(p < half, x[p % half], y[p % half])),
            "stack_last": exactly(count, lambda p: np.where(p % 2, y[p // 2], x[p // 2])),
            "tile": exactly(count, lambda p: x[p % (count // w.TIMES)]),
            "repeat": exactly(count, lambda p: x[p // w.TIMES]),
            "roll": exactly(count, lambda p: x[p - p % columns + (p - w.SHIFT) % columns]),
            "pad": exactly((rows + 2 * w.MARGIN) * width, padded),
            "tril": exactly(count, lambda p: np.where(p % columns <= p // columns, x[p], 0)),
        }

    def random(self) -> dict[str, Check]:
        """Each library has its own generator, so only the distribution can be checked."""
        count = self.data.count

        def is_shuffled(places: Array, values: Array) -> bool:
            unrelated = abs(np.corrcoef(places, values)[0, 1]) < 6 / math.sqrt(places.size)
            return unrelated and np.unique(values).size == values.size and is_uniform(values, count // 4)

        return {
            "uniform": satisfies(count, lambda _, values: is_uniform(values, 1)),
            "normal": satisfies(count, lambda _, values: has_moments(values, 0, 1)),
            "integers": satisfies(count, lambda _, values: is_uniform(values, w.SPAN)),
            "permutation": satisfies(count // 4, is_shuffled),
        }

    def fft(self) -> dict[str, Check]:
        """A sample has the real parts."""
        side = min(self.data.rows, w.IMAGE_SIDE)
        image = matrix_of(self.data.x, side, side) - matrix_of(self.data.y, side, side).astype(np.float64)
        return {"fft": equals(image.size, lambda p: np.fft.fft2(image * (1 + 2j)).flat[p].real, scale=side)}

    def matmul(self) -> dict[str, Check]:
        side = w.product_side(self.data.rows)

        def product(batch: int, m: int, n: int, k: int, dtype: type = np.float32) -> Check:
            x = matrix_of(self.data.x, batch * m, k).astype(dtype, copy=False)
            x = x * w.HALF_SCALE if dtype is np.float16 else x
            y = matrix_of(self.data.y, batch * k, n).astype(dtype, copy=False).reshape(batch, k, n)

            def sums(places: Array) -> Array:
                return np.array([x[p // n].astype(np.float64) @ y[p // (m * n), :, p % n] for p in places])

            return equals(batch * m * n, sums)

        checks = {job: product(*shape) for job, shape in w.product_shapes(side).items()}
        return checks | {f"matmul_{t.__name__}": product(1, side, side, side, t) for t in (np.float16, np.float64)}

    def convolution(self) -> dict[str, Check]:
        rows, columns = min(self.data.rows, w.IMAGE_SIDE), min(self.data.columns, w.IMAGE_SIDE)
        image = np.pad(matrix_of(self.data.x, rows, columns), w.TAPS // 2, "symmetric")
        windows = np.lib.stride_tricks.sliding_window_view(image, (w.TAPS, w.TAPS))
        flipped = matrix_of(self.data.y, w.TAPS, w.TAPS)[::-1, ::-1].astype(np.float64)
        return {"convolve_9x9": equals(rows * columns, lambda p: (windows[divmod(p, columns)] * flipped).sum((1, 2)))}
