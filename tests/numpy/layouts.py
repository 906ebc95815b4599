"""Random arrays in random layouts, and the dtypes that a run covers."""

import os
import unittest

import numpy as np
import support


def quick_under(schedule):
    """For tests whose kernels have only the loops that all maps share."""
    wanted = support.FULL or os.environ.get("EVCL_SCHEDULE", schedule) == schedule
    return unittest.skipUnless(wanted, "a quick run has it under the other schedule")


def dtypes(label, quick, kinds="biufc"):
    """Each dtype costs kernels, so a quick run has just the one named."""
    usable = [dtype for dtype in support.device().dtypes if dtype.kind in kinds]
    return support.sample(usable, label, always=[np.dtype(quick)], more=0)


def laid_out(rng, values):
    """The same values. Each layout costs kernels too, so only a full run steps, reverses and transposes."""
    if not support.FULL or values.ndim == 0:
        return values.copy()
    steps, order = rng.choice([1, 1, -1, 2], values.ndim), rng.permutation(values.ndim)
    base = np.zeros([values.shape[axis] * abs(steps[axis]) for axis in order], values.dtype)
    view = base.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = values
    return view


def random_array(rng, dtype, shape):
    return laid_out(rng, support.random_values(rng, dtype, shape))
