"""NumPy's keywords that the operations of the same name lack."""

import numpy as np


@extends("zeros_like|ones_like|empty_like", "shape")
def filled_like(function, a, dtype=None, order="K", subok=True, shape=None):
    return function(a if shape is None else np.empty(shape, np.asarray(a).dtype), dtype)


@extends("full_like", "shape")
def full_like(function, a, fill_value, dtype=None, order="K", subok=True, shape=None):
    return function(a if shape is None else np.empty(shape, np.asarray(a).dtype), fill_value, dtype)


@extends("arange", "stop")
def arange(function, start=0, stop=None, step=None, dtype=None):
    return function(start, stop, step, dtype)


@extends("linspace", "retstep|axis")
def linspace(function, start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0):
    points = np.moveaxis(function(start, stop, num, endpoint, dtype=dtype), 0, axis)
    if not retstep:
        return points
    steps = num - 1 if endpoint else num
    return points, np.subtract(stop, start) / steps if steps > 0 else np.nan


@extends("meshgrid", "sparse|copy")
def meshgrid(function, *xi, copy=True, sparse=False, indexing="xy"):
    if not sparse:
        return function(*xi, indexing=indexing)
    _require(indexing in ("xy", "ij"), "indexing must be 'xy' or 'ij'")
    grids = []
    for i, x in enumerate(xi):
        shape = [1] * len(xi)
        shape[1 - i if indexing == "xy" and i < 2 <= len(xi) else i] = -1
        grids.append(np.array(np.reshape(x, shape), copy=copy))
    return tuple(grids)


@extends("unique", "axis|sorted")
def unique(
    function,
    ar,
    return_index=False,
    return_inverse=False,
    return_counts=False,
    axis=None,
    *,
    equal_nan=True,
    sorted=True,
):
    ar = np.asarray(ar)
    if axis is None or (ar.ndim == 1 and axis in (0, -1)):
        return function(ar, return_index, return_inverse, return_counts, equal_nan=equal_nan)
    slices = np.moveaxis(ar, axis, 0)
    count = len(slices)
    rows = slices.reshape(count, math.prod(slices.shape[1:]))
    order = np.lexsort(rows.T[::-1]) if rows.size else np.arange(count)
    rows = rows[order]
    is_first = np.ones(count, bool)
    is_first[1:] = np.any(rows[1:] != rows[:-1], axis=1)
    starts = np.flatnonzero(is_first)
    results = [np.moveaxis(slices[order[starts]], 0, axis)]
    if return_index:
        results.append(order[starts])
    if return_inverse:
        results.append(np.empty(count, int))
        results[-1][order] = np.cumsum(is_first) - 1
    if return_counts:
        results.append(np.diff(starts, append=count))
    return tuple(results) if len(results) > 1 else results[0]


@extends("var|.var|std|.std", "mean")
def spread(function, a, axis=None, dtype=None, *, ddof=0, keepdims=False, mean=None):
    plain = function(a, axis, dtype, ddof=ddof, keepdims=keepdims)
    if mean is None:
        return plain
    squares = np.abs(np.subtract(a, mean)) ** 2
    count = squares.size // max(plain.size, 1)
    variance = np.mean(squares, axis, dtype, keepdims=keepdims) * np.divide(count, max(count - ddof, 0))
    return (variance if function == np.var else np.sqrt(variance)).astype(plain.dtype)


@extends("fill_diagonal", "wrap")
def fill_diagonal(function, a, val, wrap=False):
    if not wrap or a.ndim != 2:
        return function(a, val)
    places = np.arange(0, a.size, a.shape[1] + 1)
    a[places // a.shape[1], places % a.shape[1]] = np.resize(np.asarray(val, a.dtype), places.size)
