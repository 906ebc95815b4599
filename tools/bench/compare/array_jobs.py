"""The jobs in NumPy, CuPy and PyTorch, with a method for each area of `evcl bench`.

Results go into an existing array wherever the library allows. CuPy and PyTorch pool their memory by default.
"""

import importlib
import importlib.util
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import workload as w
from workload import Array, Jobs, Workload, matrix_of, plain

AREAS = "basic small_adds scans selection sorting indexing shaping random fft matmul convolution".split()


def assign(out: Array, value: Array) -> Array:
    out[...] = value
    return out


class ArrayLibrary:
    def __init__(self, data: Workload, module: str, kind: str, device: str) -> None:
        self.xp: Any = importlib.import_module(module)
        self.version: str = self.xp.__version__
        self.data, self.on_gpu = data, kind == "GPU"
        self.torch, self.cupy = module == "torch", module == "cupy"
        if self.on_gpu and (found := self.gpu_name()) != device:
            raise LookupError(f"its device is {found}; choose another with CUDA_VISIBLE_DEVICES")
        self.x, self.y = self.put(data.x), self.put(data.y)
        self.z = self.xp.empty_like(self.x)

    def gpu_name(self) -> str:
        cuda = self.xp.cuda
        return str(cuda.get_device_name() if self.torch else cuda.runtime.getDeviceProperties(0)["name"].decode())

    def put(self, host: Array) -> Array:
        return self.xp.from_numpy(host).to("cuda" if self.on_gpu else "cpu") if self.torch else self.xp.asarray(host)

    def wait(self) -> None:
        if self.on_gpu:
            (self.xp.cuda if self.torch else self.xp.cuda.Device()).synchronize()

    def fill(self, out: Array, value: float) -> Array:
        (out.fill_ if self.torch else out.fill)(value)
        return out

    def spoil_output(self) -> None:
        self.fill(self.z, math.nan)

    def sample(self, result: Array) -> tuple[int, Array]:
        flat = result.reshape(-1)
        sample = w.sample_of(flat, flat.shape[0])
        return flat.shape[0], sample.cpu().numpy() if self.torch else sample.get() if self.cupy else sample

    def jobs(self, area: str) -> Jobs:
        return getattr(self, area)() if area in AREAS else {}

    def basic(self) -> Jobs:
        return {
            job + ending: forms
            for ending, first in w.OFFSETS.items()
            for job, forms in (self.maps(first) | self.reductions(first)).items()
        }

    def maps(self, first: int) -> Jobs:
        xp, window = self.xp, self.data.window
        x, y, z = window(self.x, first), window(self.y, 3 * first), window(self.z, first)
        z_integers, z_halves = (window(self.z.view(dtype), first) for dtype in (xp.int32, xp.float16))
        x_bytes, one, spare = window(self.x.view(xp.uint8), first), xp.ones_like(x[:1])[0], xp.empty_like(x)
        rows, columns = self.data.rows, self.data.columns
        matrix, z_matrix, row = x.reshape(rows, -1), z.reshape(rows, -1), y[:columns]
        jobs = plain(
            {
                "add": lambda: xp.add(x, y, out=z),
                "fused": lambda: x * y + x * x,
                "clip": lambda: xp.clip(x, one, y, out=z),
                "fill": lambda: self.fill(z, w.FILL),
                "to_int32": lambda: assign(z_integers, x),
                "to_float16": lambda: assign(z_halves, x),
                "from_uint8": lambda: assign(z, x_bytes),
                "add_row": lambda: xp.add(matrix, row, out=z_matrix),
                "transpose": lambda: assign(z.reshape(columns, rows), matrix.T),
                "sin": lambda: xp.sin(x, out=z),
                "exp": lambda: xp.exp(x, out=z),
                "log": lambda: xp.log(x, out=z),
                "tanh": lambda: xp.tanh(x, out=z),
            }
        )
        if self.cupy:
            kernel = xp.ElementwiseKernel("float32 x, float32 y", "float32 z", "z = x*y + x*x")
            jobs["fused"]["ElementwiseKernel"] = lambda: kernel(x, y, z)
        elif self.torch:
            jobs["fused"]["addcmul"] = lambda: xp.multiply(x, y, out=z).addcmul_(x, x)
        else:
            jobs["fused"]["out="] = lambda: xp.add(xp.multiply(x, y, out=z), xp.multiply(x, x, out=spare), out=z)
            jobs["clip"]["maximum, minimum"] = lambda: xp.minimum(xp.maximum(x, one, out=z), y, out=z)
        return jobs

    def reductions(self, first: int) -> Jobs:
        x, y = self.data.window(self.x, first), self.data.window(self.y, 3 * first)
        matrix, cube = x.reshape(self.data.rows, -1), x.reshape(-1, w.MIDDLE_SIDE, w.MIDDLE_SIDE)
        wide, tall = matrix_of(x, 3, self.data.count // 3), matrix_of(x, self.data.count // 3, 3)
        return plain(
            {
                "sum": x.sum,
                "dot": lambda: self.xp.dot(x, y),
                "min": x.min,
                "max": x.max,
                "argmax": x.argmax,
                "sum_axis0": lambda: matrix.sum(0),
                "sum_axis1": lambda: matrix.sum(1),
                "sum_3_rows_axis0": lambda: wide.sum(0),
                "sum_3_rows_axis1": lambda: wide.sum(1),
                "sum_3_columns_axis0": lambda: tall.sum(0),
                "sum_3_columns_axis1": lambda: tall.sum(1),
                "sum_middle_axis": lambda: cube.sum(1),
            }
        )

    def small_adds(self) -> Jobs:
        add, (x, y, z) = self.xp.add, (buffer[: w.SMALL_COUNT] for buffer in (self.x, self.y, self.z))

        def add_often() -> Array:
            for _ in range(w.SMALL_CALLS):
                add(x, y, out=z)
            return z

        return plain({"small_adds": add_often})

    def scans(self) -> Jobs:
        def cumulative_sum(first: int, shape: tuple[int, ...], axis: int) -> w.Form:
            x, z = (self.data.window(buffer, first).reshape(shape) for buffer in (self.x, self.z))
            return lambda: self.xp.cumsum(x, axis, out=z)

        return plain(
            {
                "cumulative_sum": cumulative_sum(0, (-1,), 0),
                "cumulative_sum+1": cumulative_sum(1, (-1,), 0),
                "cumulative_sum_axis0": cumulative_sum(0, (self.data.rows, -1), 0),
                "cumulative_sum_axis1": cumulative_sum(0, (self.data.rows, -1), 1),
            }
        )

    def selection(self) -> Jobs:
        x, y = self.data.window(self.x, 0), self.data.window(self.y, 0)
        mask = y > w.THRESHOLD
        jobs = plain({"compare_and_select": lambda: x[y > w.THRESHOLD], "select_by_mask": lambda: x[mask]})
        if self.xp is np:
            jobs["compare_and_select"]["compress"] = lambda: x.compress(y > w.THRESHOLD)
            jobs["select_by_mask"]["compress"] = lambda: x.compress(mask)
        return jobs

    def sorting(self) -> Jobs:
        """PyTorch's sorts also give positions."""
        xp, torch, keys = self.xp, self.torch, self.put(self.data.keys)

        def sort(values: Array) -> Array:
            return xp.sort(values).values if torch else xp.sort(values)

        ordered = sort(keys)
        return plain(
            {
                "sort": lambda: sort(keys),
                "sort_rows_32": lambda: sort(keys.reshape(-1, 32)),
                "sort_rows_1024": lambda: sort(keys.reshape(-1, 1024)),
                "argsort": lambda: xp.argsort(keys, stable=True) if torch else xp.argsort(keys, kind="stable"),
                "top_100": lambda: xp.topk(keys, w.TOP).indices if torch else xp.argpartition(keys, -w.TOP)[-w.TOP :],
                "searchsorted": lambda: xp.searchsorted(ordered, keys),
                "unique_counts": lambda: xp.unique(keys, return_counts=True)[1],
            }
        )

    def indexing(self) -> Jobs:
        xp, count, indices = self.xp, self.data.count // 4, self.put(self.data.indices)
        x, bins = self.x[:count], indices % w.BINS
        ones = xp.ones_like(x)

        def put() -> Array:
            out = xp.zeros_like(x)
            out[indices] = x
            return out

        def scatter_add(places: Array, length: int) -> Array:
            sums = xp.zeros_like(x[:length])
            sums.scatter_add_(0, places, ones) if self.torch else xp.add.at(sums, places, ones)
            return sums

        def histogram() -> Array:
            bounds = (0, w.HIGHEST_VALUE)
            return xp.histc(x, w.BINS, *bounds) if self.torch else xp.histogram(x, w.BINS, bounds)[0]

        return plain(
            {
                "take": lambda: xp.take(x, indices),
                "put": put,
                "scatter_add": lambda: scatter_add(indices, count),
                "scatter_add_256": lambda: scatter_add(bins, w.BINS),
                "bincount": lambda: xp.bincount(bins),
                "histogram": histogram,
            }
        )

    def shaping(self) -> Jobs:
        xp, torch, count = self.xp, self.torch, self.data.count
        halves, part = [self.x[: count // 2], self.y[: count // 2]], self.x[: count // w.TIMES]
        matrix, z = matrix_of(self.x, self.data.rows, self.data.columns), self.z[:count]
        jobs = plain(
            {
                "concat": lambda: xp.concatenate(halves),
                "stack_last": lambda: xp.stack(halves, -1),
                "tile": lambda: xp.tile(part, (w.TIMES,)),
                "repeat": lambda: part.repeat_interleave(w.TIMES) if torch else part.repeat(w.TIMES),
                "roll": lambda: xp.roll(matrix, w.SHIFT, 1),
                "pad": lambda: xp.nn.functional.pad(matrix, (w.MARGIN,) * 4) if torch else xp.pad(matrix, w.MARGIN),
                "tril": lambda: xp.tril(matrix),
            }
        )
        if not self.on_gpu:  # where there is no pool
            jobs["concat"]["out="] = lambda: xp.concatenate(halves, out=z)
            jobs["stack_last"]["out="] = lambda: xp.stack(halves, -1, out=z.reshape(-1, 2))
        return jobs

    def random(self) -> Jobs:
        xp, count, z = self.xp, self.data.count, self.z[: self.data.count]
        if self.torch:
            return {"uniform": {w.PLAIN: z.uniform_, "rand": lambda: xp.rand(count, device=z.device)}} | plain(
                {
                    "normal": z.normal_,
                    "integers": lambda: xp.randint(w.SPAN, (count,), device=z.device),
                    "permutation": lambda: xp.randperm(count // 4, device=z.device),
                }
            )
        rng = xp.random.default_rng(1)
        other = xp.random if self.cupy else xp.random.Generator(xp.random.SFC64(1))
        jobs = plain(
            {
                "uniform": lambda: rng.random(count, xp.float32, out=z),
                "normal": lambda: rng.standard_normal(count, xp.float32, out=z),
                "integers": lambda: rng.integers(0, w.SPAN, count),
                "permutation": lambda: other.permutation(count // 4),
            }
        )
        into = {} if self.cupy else {"out": z}
        jobs["uniform"]["cuRAND" if self.cupy else "SFC64"] = lambda: other.random(count, xp.float32, **into)
        return jobs

    def fft(self) -> Jobs:
        side = min(self.data.rows, w.IMAGE_SIDE)
        image = (matrix_of(self.x, side, side) - matrix_of(self.y, side, side)) * (1 + 2j)
        return plain({"fft": lambda: self.xp.fft.fft2(image)})

    def matmul(self) -> Jobs:
        xp, side = self.xp, w.product_side(self.data.rows)

        def product(batch: int, m: int, n: int, k: int) -> Callable[[], Array]:
            x, y, z = w.stack_of(self.x, batch, m, k), w.stack_of(self.y, batch, k, n), w.stack_of(self.z, batch, m, n)
            return lambda: xp.matmul(x, y, out=z)

        def square(dtype: object) -> Callable[[], Array]:
            x, y = (xp.asarray(matrix_of(buffer, side, side), dtype=dtype) for buffer in (self.x, self.y))
            x = x * w.HALF_SCALE if dtype == xp.float16 else x
            z = xp.empty_like(x)
            if dtype == xp.float16 and not self.on_gpu and not self.torch:  # NumPy's own is a plain loop
                return lambda: assign(z, x.astype(xp.float32) @ y.astype(xp.float32))
            return lambda: xp.matmul(x, y, out=z)

        jobs = {job: product(*shape) for job, shape in w.product_shapes(side).items()}
        return plain(jobs | {"matmul_float16": square(xp.float16), "matmul_float64": square(xp.float64)})

    def convolution(self) -> Jobs:
        if self.torch or not (self.cupy or importlib.util.find_spec("scipy")):
            return {}
        convolve = importlib.import_module("cupyx.scipy.ndimage" if self.cupy else "scipy.ndimage").convolve
        shape = min(self.data.rows, w.IMAGE_SIDE), min(self.data.columns, w.IMAGE_SIDE)
        image, out, kernel = matrix_of(self.x, *shape), matrix_of(self.z, *shape), matrix_of(self.y, w.TAPS, w.TAPS)
        return {"convolve_9x9": {"ndimage": lambda: convolve(image, kernel, out, mode="reflect")}}
