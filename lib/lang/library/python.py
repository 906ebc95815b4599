"""Python's builtins and methods, and NumPy's questions about types."""

import numpy as np


@named("builtins.map")
def mapped(function, *iterables):
    return [function(*items) for items in zip(*iterables)]


@named("builtins.filter")
def filtered(function, iterable):
    return [item for item in iterable if (item if function is None else function(item))]


@named("builtins.sorted")
def in_order(iterable, *, key=None, reverse=False):
    """Merges runs of doubling length. Each comparison of values on the device takes a wait."""
    if key is None and isinstance(iterable, np.ndarray) and iterable.ndim == 1:
        return list(np.sort(iterable, descending=reverse))
    pairs, run = [(item if key is None else key(item), item) for item in iterable], 1
    while run < len(pairs):
        merged = []
        for start in range(0, len(pairs), 2 * run):
            left, right, i, k = pairs[start : start + run], pairs[start + run : start + 2 * run], 0, 0
            while i < len(left) and k < len(right):
                overtakes = _fetched(right[k][0] > left[i][0] if reverse else right[k][0] < left[i][0])
                merged.append(right[k] if overtakes else left[i])
                i, k = i + 1 - overtakes, k + overtakes
            merged += left[i:] + right[k:]
        pairs, run = merged, 2 * run
    return [pair[1] for pair in pairs]


@extends("min|max", "key")
def extreme(function, *items, key):
    return sorted(items[0] if len(items) == 1 else items, key=key, reverse=function == np.max)[0]


@named("builtins.tuple.index|builtins.list.index")
def index(sequence, value):
    for i, item in enumerate(sequence):
        if _fetched(item == value):
            return i
    raise ValueError("the value is not there")


@named("builtins.dict.keys")
def keys(d):
    return list(d)


@named("builtins.dict.values")
def values(d):
    return [d[key] for key in d]


@named("builtins.dict.items")
def items(d):
    return [(key, d[key]) for key in d]


@named("builtins.dict.get")
def get(d, key, default=None):
    return d[key] if key in d else default


def ndindex(*shape):
    indices = [()]
    for length in shape[0] if len(shape) == 1 and _is_sequence(shape[0]) else shape:
        indices = [index + (i,) for index in indices for i in range(length)]
    return indices


def ndenumerate(arr):
    arr = np.asarray(arr)
    return [(index, arr[index]) for index in np.ndindex(arr.shape)]


def iterable(y):
    return y.ndim > 0 if isinstance(y, np.ndarray) else isinstance(y, (tuple, list, dict, str, range))


def common_type(*arrays):
    return np.result_type(np.float16, *[a.dtype if a.dtype.kind in "fc" else float for a in arrays])


def min_scalar_type(a):
    if np.ndim(a) or isinstance(a, bool):
        return np.asarray(a).dtype
    a = _fetched(a)
    if isinstance(a, int):
        unsigned, signed = (np.uint8, np.uint16, np.uint32, np.uint64), (np.int8, np.int16, np.int32, np.int64)
        fitting = [
            dtype for dtype in (signed if a < 0 else unsigned) if np.iinfo(dtype).min <= a <= np.iinfo(dtype).max
        ]
        _require(len(fitting) > 0, "no dtype holds the number")
        return fitting[0]
    if isinstance(a, complex):
        return np.complex64 if max(abs(a.real), abs(a.imag)) < 3.4e38 else np.complex128
    return np.float16 if abs(a) < 65000 or not math.isfinite(a) else np.float32 if abs(a) < 3.4e38 else np.float64


def _capabilities():
    return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 16}


def _default_device():
    return None


def _default_dtypes(*, device=None):
    defaults = {"real floating": float, "complex floating": complex, "integral": int, "indexing": int}
    return {kind: np.dtype(dtype) for kind, dtype in defaults.items()}


def _devices():
    return (None,)


def _dtypes(*, device=None, kind=None):
    standard = [dtype for dtype in _device_dtypes() if dtype.kind != "f" or dtype.itemsize > 2]
    return {dtype.name: dtype for dtype in standard if kind is None or np.isdtype(dtype, kind)}


def __array_namespace_info__():
    names = "capabilities|default_device|default_dtypes|devices|dtypes"
    return _record(names, _capabilities, _default_device, _default_dtypes, _devices, _dtypes)
