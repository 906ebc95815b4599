"""Selection against NumPy, through expressions."""

import unittest

import expressions
import numpy as np
import support
from test_scans import random_shape, random_view, under_one_schedule


def select_by_mask(x, mask, *, axis=0):
    return x[(slice(None),) * axis + (mask,)]


def bounded(selected, axis, capacity):
    kept = selected.take(range(min(capacity, selected.shape[axis])), axis)
    widths = [(0, capacity - kept.shape[axis] if other == axis else 0) for other in range(kept.ndim)]
    return np.pad(kept, widths), np.int64(selected.shape[axis])


def select_by_mask_bounded(x, mask, *, axis=0, capacity=None):
    return bounded(select_by_mask(x, mask, axis=axis), axis, capacity or mask.size)


def flatnonzero_bounded(x, *, capacity=None):
    return bounded(np.flatnonzero(x), 0, capacity or x.size)


def nonzero_bounded(x, *, capacity=None):
    return bounded(np.array(np.nonzero(x)), 1, capacity or x.size)


def partition_by_mask(x, mask, *, axis=0):
    return np.concatenate([select_by_mask(x, m, axis=axis) for m in (mask, ~mask)], axis), np.int64(mask.sum())


def assign_by_mask_bounded(x, mask, values, *, axis=0):
    served = mask & (np.cumsum(mask).reshape(mask.shape) <= values.shape[axis])
    x[(slice(None),) * axis + (served,)] = values.take(range(served.sum()), axis)
    return np.int64(mask.sum())


for function in (
    select_by_mask,
    select_by_mask_bounded,
    flatnonzero_bounded,
    nonzero_bounded,
    partition_by_mask,
    assign_by_mask_bounded,
):
    setattr(expressions.references, function.__name__, function)

# Each gives z, and the count c where it has one. w has any number of values.
PROGRAMS = [
    "z = evcl.select_by_mask(x, m, axis={axis}); c = 0",
    "r = evcl.select_by_mask_bounded(x, m, axis={axis}, capacity={capacity}); z = r[0]; c = r[1]",
    "r = evcl.partition_by_mask(x, m, axis={axis}); z = r[0]; c = r[1]",
    "c = evcl.assign_by_mask_bounded(x, m, w, axis={axis}); z = x",
    "z = argwhere(x); c = flatnonzero(m)",
    "r = evcl.nonzero_bounded(m, capacity={capacity}); z = r[0][-1]; c = r[1]",
]


class Selection(expressions.TestCase):
    def check_random_case(self, program, dtype):
        rng = support.generator("selection", program, dtype.name)
        shape = random_shape(rng, rng.integers(1, 4))
        axis = int(rng.integers(len(shape)))
        end = int(rng.integers(axis, len(shape))) + 1

        def values(dims):
            return np.where(rng.random(dims) < 0.3, dtype.type(0), support.random_values(rng, dtype, dims))

        x, mask = (
            random_view(rng, values, shape),
            random_view(rng, lambda dims: rng.random(dims) < rng.random(), shape[axis:end]),
        )
        capacity = int(rng.integers(2, mask.size + 4))
        w = random_view(rng, values, (*shape[:axis], capacity, *shape[end:]))
        self.assert_agrees(program.format(axis=axis, capacity=capacity), "z c", x=x, m=mask, w=w)

    def test_random_selections(self):
        cases = [(program, dtype) for program in PROGRAMS for dtype in self.device.dtypes]
        for program, dtype in support.sample(cases, "selection", more=1):
            self.check_random_case(program, dtype)

    @under_one_schedule
    def test_masks_as_indices(self):
        for dtype in support.sample(self.device.dtypes, "indices", always=[np.dtype(np.float32)], more=0):
            rng = support.generator("indices", dtype.name)
            x, m = support.random_values(rng, dtype, (70, 90)), rng.random((70, 90)) < 0.5
            v = support.random_values(rng, dtype, m.sum())
            self.assert_agrees(
                "a = x[m]; x[m] = v; b = x.copy(); x[m] = 1.5; c = nonzero(m)[1]", "a b c x", x=x, m=m, v=v
            )
            self.assert_agrees("x[m[:, 0]] = x[3]; y[m] *= v", "x y", tolerance=4, x=x, y=x, m=m, v=v)

    @under_one_schedule
    def test_a_condition_on_the_array_itself(self):
        x = np.arange(6, dtype=np.float32)
        self.assert_agrees(
            "a = x[x > 2]; b = x[x > 9]; x[x < 2] = -1; r = evcl.flatnonzero_bounded(x > 3); c = r[0]", "a b c x", x=x
        )

    def test_masks_without_axes(self):
        if not support.FULL:
            self.skipTest("needs EVCL_TEST_FULL=1")
        x = np.arange(6, dtype=np.float32)
        self.assert_agrees(
            "a = x[x[1] > 0]; b = x[x[0] > 0]; c = x[2, ...][x[1] > 0]; x[x[1] > 0] = x[::-1]", "a b c x", x=x
        )

    def test_refusals(self):
        x, m = np.ones(3, np.float32), np.array([True, False, True])
        self.assert_refused("x[m[:2]]", "does not match", x=x, m=m)
        self.assert_refused("x[m] = x", "3 values for 2", x=x, m=m)
        self.assert_refused("evcl.flatnonzero_bounded(m, capacity=0)", "must be positive", m=m)


if __name__ == "__main__":
    unittest.main()
