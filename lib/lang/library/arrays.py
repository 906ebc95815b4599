"""Building, converting and changing arrays."""

import numpy as np


def _require(condition, message):
    """A condition on Python's numbers costs nothing at run time."""
    if not (np.all(condition) if isinstance(condition, np.ndarray) else condition):
        raise ValueError(message)


def _is_sequence(x):
    return isinstance(x, (tuple, list))


def block(arrays):
    levels = [[arrays]]
    while any(isinstance(item, list) for item in levels[-1]):
        _require(all(isinstance(item, list) for item in levels[-1]), "the lists are not all nested equally deep")
        _require(all(len(item) > 0 for item in levels[-1]), "a list is empty")
        levels.append([inner for item in levels[-1] for inner in item])
    _require(not any(isinstance(item, tuple) for item in levels[-1]), "it takes lists, not tuples")
    ndim = max([len(levels) - 1] + [np.ndim(item) for item in levels[-1]])
    parts = [np.array(item, ndmin=ndim) for item in levels[-1]]
    for depth in range(1, len(levels)):
        joined, start = [], 0
        for item in levels[-1 - depth]:
            joined.append(np.concatenate(parts[start : start + len(item)], axis=-depth))
            start += len(item)
        parts = joined
    return parts[0]


def fromiter(iter, dtype, count=-1):
    _require(count <= len(iter), "there are fewer items than count")
    return np.array(iter if count < 0 else list(iter)[:count], dtype)


def asfortranarray(a, dtype=None):
    return np.ascontiguousarray(np.asarray(a).T, dtype).T


def asarray_chkfinite(a, dtype=None):
    a = np.asarray(a, dtype)
    _require(np.all(np.isfinite(a)), "the array holds an infinity or a NaN")
    return a


def require(a, dtype=None, requirements=None):
    flags = requirements or ""
    if "F" in flags or "F_CONTIGUOUS" in flags:
        return np.asfortranarray(a, dtype)
    if "O" in flags or "OWNDATA" in flags:
        return np.array(a, dtype)
    return np.ascontiguousarray(a, dtype) if "C" in flags or "C_CONTIGUOUS" in flags else np.asarray(a, dtype)


def diag_indices_from(arr):
    _require(arr.ndim >= 2 and arr.shape == arr.shape[:1] * arr.ndim, "it takes two or more axes of one length")
    return np.diag_indices(len(arr), arr.ndim)


def tril_indices_from(arr, k=0):
    _require(arr.ndim == 2, "it takes a matrix")
    return np.tril_indices(arr.shape[0], k, arr.shape[1])


def triu_indices_from(arr, k=0):
    _require(arr.ndim == 2, "it takes a matrix")
    return np.triu_indices(arr.shape[0], k, arr.shape[1])


def mask_indices(n, mask_func, k=0):
    return np.nonzero(mask_func(np.ones((n, n), int), k))


def _cycled(a, values, positions):
    values = np.ravel(np.asarray(values, a.dtype))
    return values[0] if values.size == 1 else values[positions % values.size].reshape(a.shape)


def putmask(a, mask, values):
    mask = np.asarray(mask, bool).reshape(a.shape)
    if np.size(values):
        np.copyto(a, _cycled(a, values, np.arange(a.size)), where=mask)


def place(arr, mask, vals):
    mask = np.asarray(mask, bool).reshape(arr.shape)
    if np.size(vals):
        np.copyto(arr, _cycled(arr, vals, np.cumsum(mask) - 1), where=mask)
    else:
        _require(~mask, "there are no values to place")


@named(".compress")
def compress(a, condition, axis=None):
    return np.compress(condition, a, axis)


@named(".byteswap")
def byteswap(a):
    width = a.real.itemsize
    return a.flatten().view(np.uint8).reshape(-1, width)[:, ::-1].flatten().view(a.dtype).reshape(a.shape)


@named("lib.stride_tricks.as_strided")
def as_strided(x, shape=None, strides=None, subok=False, writeable=True):
    strides = x.strides if strides is None else strides
    _require(all(stride % x.itemsize == 0 for stride in strides), "each stride must be a multiple of itemsize")
    return evcl.as_strided(x, x.shape if shape is None else shape, [stride // x.itemsize for stride in strides])


def sort_complex(a):
    a = np.asarray(a)
    narrow = a.dtype == np.complex64 or (a.dtype.kind in "iu" and a.itemsize <= 2)
    return np.sort(a).astype(np.complex64 if narrow else complex)


def real_if_close(a, tol=100):
    a = np.asarray(a)
    if a.dtype.kind == "c" and _fetched(np.all(abs(a.imag) < (tol * np.finfo(a.dtype).eps if tol > 1 else tol))):
        return a.real
    return a


def _in_domain(x, outside):
    x = np.asarray(x)
    if x.dtype.kind == "c" or not _fetched(np.any(outside)):
        return x
    narrow = x.dtype == np.float32 or (x.dtype.kind in "iu" and x.itemsize <= 2)
    return x.astype(np.complex64 if narrow else complex)


def _not_negative(x):
    return _in_domain(x, np.real(np.asarray(x)) < 0)


@named("emath.sqrt")
def complex_sqrt(x):
    return np.sqrt(_not_negative(x))


@named("emath.log")
def complex_log(x):
    return np.log(_not_negative(x))


@named("emath.log2")
def complex_log2(x):
    return np.log2(_not_negative(x))


@named("emath.log10")
def complex_log10(x):
    return np.log10(_not_negative(x))


@named("emath.logn")
def complex_logn(n, x):
    return np.log(_not_negative(x)) / np.log(_not_negative(n))


@named("emath.power")
def complex_power(x, p):
    p = np.asarray(p)
    return np.power(_not_negative(x), p * 1.0 if p.dtype.kind == "i" and _fetched(np.any(p < 0)) else p)


@named("emath.arccos")
def complex_arccos(x):
    return np.arccos(_in_domain(x, np.abs(x) > 1))


@named("emath.arcsin")
def complex_arcsin(x):
    return np.arcsin(_in_domain(x, np.abs(x) > 1))


@named("emath.arctanh")
def complex_arctanh(x):
    return np.arctanh(_in_domain(x, np.abs(x) > 1))
