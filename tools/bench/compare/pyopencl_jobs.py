"""The jobs in PyOpenCL, with its memory pool. Its operators allocate, so maps are ElementwiseKernels."""

import importlib
import math
from functools import partial
from typing import Any

import numpy as np
import workload as w
from workload import Array, Form, Jobs, Workload, plain

MAPS = {
    "add": "z[i] = x[i] + y[i]",
    "fused": "z[i] = x[i] * y[i] + x[i] * x[i]",
    "clip": "z[i] = min(max(x[i], 1.0f), y[i])",
    "fill": f"z[i] = {w.FILL}f",
    "to_int32": "z[i] = (int)x[i]",
    "to_float16": "vstore_half(x[i], i, (global half *)z)",
    "from_uint8": "z[i] = x[i]",
    "add_row": "z[i] = x[i] + y[i % {columns}]",
    "transpose": "z[i] = x[i % {rows} * {columns} + i / {rows}]",
} | {function: f"z[i] = {function}(x[i])" for function in ("sin", "exp", "log", "tanh")}
INPUT_DTYPES = {"from_uint8": "uint8"}
OUTPUT_DTYPES = {"to_int32": "int32", "to_float16": "uint16"}  # it has no float16
C_TYPES = {"float32": "float", "int32": "int", "uint8": "unsigned char", "uint16": "unsigned short"}


def part(name: str) -> Any:  # noqa: ANN401
    return importlib.import_module(f"pyopencl.{name}")


class PyOpenCL:
    def __init__(self, data: Workload, platform: str, device: str) -> None:
        cl = importlib.import_module("pyopencl")
        devices = [d for p in cl.get_platforms() if p.name.strip() == platform for d in p.get_devices()]
        devices = [d for d in devices if d.name.strip() == device]
        if not devices:
            raise LookupError(f"it does not see {device}")
        self.version: str = cl.VERSION_TEXT
        self.data, self.context = data, cl.Context(devices[:1])
        self.queue = cl.CommandQueue(self.context)
        self.pool = part("tools").MemoryPool(part("tools").ImmediateAllocator(self.queue))
        self.x, self.y = self.put(data.x), self.put(data.y)
        self.z = part("array").empty_like(self.x)

    def put(self, host: Array) -> Array:
        return part("array").to_device(self.queue, host, allocator=self.pool)

    def wait(self) -> None:
        self.queue.finish()

    def spoil_output(self) -> None:
        self.z.fill(np.float32(math.nan))

    def sample(self, result: Array) -> tuple[int, Array]:
        taken = part("array").take(result, self.put(w.sample_places(result.size))) if result.shape else result
        sample = taken.get().reshape(-1)
        return result.size, sample.view(np.float16) if sample.dtype == np.uint16 else sample

    def jobs(self, area: str) -> Jobs:
        return getattr(self, area)() if area in ("basic", "small_adds", "scans", "selection", "sorting") else {}

    def map(self, job: str, first: int, count: int, calls: int = 1) -> Form:
        x = self.x.view(INPUT_DTYPES.get(job, "float32"))[first : first + count]
        z = self.z.view(OUTPUT_DTYPES.get(job, "float32"))[first : first + count]
        y = self.y[3 * first : 3 * first + count]
        kernel = part("elementwise").ElementwiseKernel(
            self.context,
            f"{C_TYPES[z.dtype.name]} *z, {C_TYPES[x.dtype.name]} *x, float *y",
            MAPS[job].format(rows=self.data.rows, columns=self.data.columns),
        )

        def run() -> Array:
            for _ in range(calls):
                kernel(z, x, y)
            return z

        return run

    def basic(self) -> Jobs:
        return {job + ending: forms for ending, first in w.OFFSETS.items() for job, forms in self.at(first).items()}

    def at(self, first: int) -> Jobs:
        array, x, y = part("array"), self.data.window(self.x, first), self.data.window(self.y, 3 * first)
        jobs = {job: {"ElementwiseKernel": self.map(job, first, self.data.count)} for job in MAPS}
        jobs["fused"][w.PLAIN] = lambda: x * y + x * x
        jobs["fill"][w.PLAIN] = lambda: self.data.window(self.z, first).fill(np.float32(w.FILL))
        reductions: dict[str, Form] = {job: partial(getattr(array, job), x) for job in ("sum", "min", "max")}
        return jobs | plain(reductions | {"dot": lambda: array.dot(x, y)})

    def small_adds(self) -> Jobs:
        return {"small_adds": {"ElementwiseKernel": self.map("add", 0, w.SMALL_COUNT, w.SMALL_CALLS)}}

    def scans(self) -> Jobs:
        return plain({"cumulative_sum": partial(part("array").cumsum, self.data.window(self.x, 0))})

    def selection(self) -> Jobs:
        copy_if, x, y = part("algorithm").copy_if, self.data.window(self.x, 0), self.data.window(self.y, 0)

        def select() -> Array:
            kept, count, _ = copy_if(x, f"y[i] > {w.THRESHOLD}", extra_args=[("y", y)])
            return kept[: int(count.get())]

        return plain({"compare_and_select": select})

    def sorting(self) -> Jobs:
        keys, scan = self.put(self.data.keys), part("scan").GenericScanKernel
        sort = part("algorithm").RadixSort(self.context, "int *k", "k[i]", ["k"], scan_kernel=scan)
        return plain({"sort": lambda: sort(keys, key_bits=32, allocator=self.pool)[0][0]})
