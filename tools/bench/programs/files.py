"""Times evcl_load() beside NumPy's reader plus an upload, on files in the page cache. Times are CPU time in ms.

libevcl.so.0 must be on the loader's path, or named by EVCL_LIBRARY.
"""

import ctypes as c
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from systems import Array, Evcl, Event

Reader = Callable[[Path], NDArray[Any]]
ROUNDS = 7


def compare(evcl: Evcl, label: str, path: Path, read: Reader) -> None:
    def ours() -> None:
        evcl.library.evcl_load(evcl.queue, c.byref(evcl.arrays.setdefault("x", Array())), bytes(path), None)
        evcl.wait()

    def theirs() -> None:
        evcl.replace_arrays({"x": np.ascontiguousarray(read(path))})

    def milliseconds(load: Callable[[], None]) -> float:
        evcl.replace_arrays({})
        evcl.library.evcl_pool_trim(evcl.context)
        start = time.process_time()
        load()
        return 1e3 * (time.process_time() - start)

    their_time, our_time = np.median([(milliseconds(theirs), milliseconds(ours)) for _ in range(ROUNDS)], axis=0)
    np.testing.assert_array_equal(evcl.fetch("x"), read(path), strict=True)
    print(f"| {label} | {our_time:.1f} | {their_time:.1f} |", flush=True)


def read_member(path: Path) -> NDArray[Any]:
    with np.load(path) as archive:
        return np.asarray(archive["x"])


def main(folder: Path) -> None:
    evcl, rng = Evcl(), np.random.default_rng(1)
    evcl.library.evcl_load.restype = Event
    print("| File | evcl | NumPy |\n|---|---|---|")
    x = rng.random((1 << 22, 16), np.float32)
    for label, array in {"8 MiB": x[: 1 << 17], "256 MiB": x, "256 MiB, Fortran order": np.asfortranarray(x)}.items():
        np.save(folder / "x.npy", array)
        compare(evcl, f"`.npy`, {label}", folder / "x.npy", np.load)
    np.savez(folder / "x.npz", x=x[: 1 << 20])
    compare(evcl, "`.npz`, 64 MiB", folder / "x.npz", read_member)
    np.savez_compressed(folder / "x.npz", x=x[: 1 << 18])
    compare(evcl, "`.npz`, 16 MiB, compressed", folder / "x.npz", read_member)
    for form, columns in (("%.18e", 10), ("%.4f", 10), ("%.4f", 1), ("%d", 200)):
        np.savetxt(folder / "x.csv", rng.normal(0, 10, (500_000 // columns, columns)), form, ",")
        label = f"`.csv`, 500,000 of `{form}`, {columns} in a row"
        compare(evcl, label, folder / "x.csv", partial(np.loadtxt, delimiter=","))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
