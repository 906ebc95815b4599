"""Seeded inputs, and the choice between a quick sample of dtypes and all of them (EVCL_TEST_FULL=1)."""

import ctypes as c
import functools
import os
import unittest
import warnings
import zlib
from unittest import mock

import binding
import numpy as np

FULL = os.environ.get("EVCL_TEST_FULL") == "1"
SEED = int(os.environ.get("EVCL_TEST_SEED", "1"))
DEVICE_CPU = 1


@functools.cache
def device():
    return binding.Device()


class DeviceInfo(c.Structure):
    _fields_ = (("size", c.c_size_t), ("names", c.c_char * 1024), ("type", c.c_int), ("rest", c.c_byte * 28))


def on_a_cpu():
    info = DeviceInfo(c.sizeof(DeviceInfo))
    binding.call("context_device", c.c_int, device().context, c.byref(info))
    return info.type == DEVICE_CPU


def generator(*labels):
    return np.random.default_rng([SEED, zlib.crc32(repr(labels).encode())])


def sample(choices, label, always=(), more=1):
    """Every kernel costs a compilation, so a quick run takes `always` and a few others, which vary by label."""
    if FULL:
        return list(choices)
    others = [choice for choice in choices if choice not in always]
    picked = generator(label, os.environ.get("EVCL_SCHEDULE")).permutation(len(others))[:more]
    return [choice for choice in choices if choice in always] + [others[i] for i in picked]


def special_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits, bits = np.iinfo(dtype), 8 * dtype.itemsize
        values = [0, 1, 2, 3, 7, bits - 1, bits, bits + 1, limits.max - 1, limits.max]
        return np.array(values + ([-1, -2, -7, -bits, limits.min + 1, limits.min] if limits.min else []), dtype)
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, limits.tiny, 1.2e-4, 0.5, 1, 1.5, 2, 2.5, 3, 1e4, limits.max, np.inf]
    parts = np.array([*sizes, *(-np.array(sizes, limits.dtype)), np.nan], limits.dtype)
    if dtype.kind == "f":
        return parts
    grid = np.empty((parts.size, parts.size), dtype)
    grid.real, grid.imag = parts[:, None], parts
    return grid.ravel()


def random_values(rng, dtype, shape):
    """Moderate floats, and integers of any size."""
    if dtype.kind == "b":
        return np.array(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        values = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
        return np.array(values >> rng.integers(0, 8 * dtype.itemsize, shape).astype(dtype))
    values = rng.standard_normal(shape) + (1j * rng.standard_normal(shape) if dtype.kind == "c" else 0)
    return np.array(values * 10 ** rng.uniform(-2, 1, shape), dtype)


def hard_values(rng, dtype, count):
    """Moderate values, then ones of every magnitude, then special ones among ordinary neighbours."""
    moderate = random_values(rng, dtype, count)
    mixed = np.where(rng.random(count) < 0.2, rng.choice(special_values(dtype), count), moderate)
    wide = random_values(rng, dtype, count)
    if dtype.kind in "fc":
        limits = np.finfo(dtype)
        wide = wide * (2 ** rng.uniform(limits.minexp, limits.maxexp - 6, count)).astype(limits.dtype)
    return np.concatenate([moderate, wide, mixed, special_values(dtype)])


def among_ordinary(rng, special):
    """Each value alone in a vector's worth of ordinary ones, since drivers' vector functions let lanes meet."""
    if special.dtype.kind != "f":
        return special[:0]
    rows = (rng.uniform(0.05, 0.95, (special.size, 4, 16)) * np.array([[1], [3], [-1], [30]])).astype(special.dtype)
    rows[:, :, 3] = special[:, None]
    return rows.ravel()


def extended(values):
    return values.astype(np.clongdouble if values.dtype.kind == "c" else np.longdouble)


def saturate(values, dtype):
    """evcl's conversion of floats to integers, where NumPy leaves it to the platform."""
    limits = np.iinfo(dtype)
    return np.clip(np.nan_to_num(extended(values.real)), limits.min, limits.max).astype(dtype)


class TestCase(unittest.TestCase):
    def use_settings(self, **settings):
        """Gives the rest of this test a context that was made with these environment variables."""
        with mock.patch.dict(os.environ, **settings):
            own = binding.Device()
        self.addCleanup(binding.call, "context_destroy", None, own.context)
        patch = mock.patch(f"{__name__}.device", return_value=own)
        patch.start()
        self.addCleanup(patch.stop)

    def setUp(self):
        warnings.simplefilter("ignore")
        self.device = device()

    def assert_where(self, good, actual, expected, operands=()):
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        bad = np.flatnonzero(~good)
        columns = [np.broadcast_to(column, actual.shape).ravel() for column in (*operands, actual, expected)]
        rows = "\n".join(" ".join(repr(column[i]) for column in columns) for i in bad[:6])
        self.assertEqual(bad.size, 0, f"of {actual.size} differ (operands, evcl, NumPy):\n{rows}")

    def assert_same(self, actual, expected, operands=(), signed_zeros=True):
        expected = np.asarray(expected)
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        good = np.ones(actual.shape, bool)
        for ours, theirs in ((actual.real, expected.real), (actual.imag, expected.imag)):
            same_sign = np.signbit(ours) == np.signbit(theirs) if signed_zeros else True
            good &= ((ours == theirs) & same_sign) | (np.isnan(ours) & np.isnan(theirs))
        self.assert_where(good, actual, expected, operands)
