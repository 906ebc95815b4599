"""Prints the largest error of float32 functions over every STEP-th input: sweep_float32.py STEP FUNCTION...

A step of 1 takes minutes for each, so it is not among the tests. EVCL_LIBRARY names the shared library.
"""

import sys

import binding
import numpy as np

CHUNK = 1 << 22


def largest_error(device, name, step):
    worst = 0.0
    for first in range(0, 1 << 32, CHUNK * step):
        x = np.arange(first, min(first + CHUNK * step, 1 << 32), step).astype(np.uint32).view(np.float32)
        actual, exact = device.apply(name, x.copy()), getattr(np, name)(x.astype(np.float64))
        rounded = exact.astype(np.float32)
        differs = (actual != rounded) & ~(np.isnan(actual) & np.isnan(exact))
        errors = abs(actual[differs] - exact[differs]) / np.spacing(abs(rounded[differs]))
        worst = max(worst, np.nan_to_num(errors, nan=np.inf).max(initial=0))
    return worst


if __name__ == "__main__":
    np.seterr(all="ignore")
    for function in sys.argv[2:]:
        error = largest_error(binding.Device(), function, int(sys.argv[1]))
        print(f"{function} {error:.2f} units in the last place", flush=True)
