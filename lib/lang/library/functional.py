"""Functions that call the program's own."""

import numpy as np


def fromfunction(function, shape, *, dtype=float):
    return function(*np.indices(shape, dtype))


def _apply_to_each(function, arrays, arguments):
    """The first call gives the dtype and shape of all."""
    _require(len(arrays[0]) > 0, "there is nothing to call the function on")
    first = np.asarray(function(*[array[0] for array in arrays], *arguments))
    results = np.empty((len(arrays[0]),) + first.shape, first.dtype)
    results[0] = first
    for i in range(1, len(results)):
        results[i] = function(*[array[i] for array in arrays], *arguments)
    return results


def apply_along_axis(func1d, axis, arr, *args):
    rows = np.moveaxis(np.asarray(arr), axis, -1)
    results = _apply_to_each(func1d, [rows.reshape(math.prod(rows.shape[:-1]), rows.shape[-1])], args)
    added, start = results.ndim - 1, axis % rows.ndim
    results = results.reshape(rows.shape[:-1] + results.shape[1:])
    return np.moveaxis(results, list(range(-added, 0)), list(range(start, start + added))) if added else results


def apply_over_axes(func, a, axes):
    a = np.asarray(a)
    for axis in axes if _is_sequence(axes) else [axes]:
        result = func(a, axis % a.ndim)
        a = result if result.ndim == a.ndim else np.expand_dims(result, axis % a.ndim)
    return a


def _vectorized(function, otypes, *arguments):
    arrays = np.broadcast_arrays(*arguments)
    results = _apply_to_each(_partial(_converted, function, otypes), [array.ravel() for array in arrays], ())
    _require(results.ndim == 1, "the function must give one number")
    return results.reshape(arrays[0].shape)


def _converted(function, otypes, *arguments):
    return np.asarray(function(*arguments), otypes[0] if _is_sequence(otypes) else otypes)


def vectorize(pyfunc, otypes=None):
    return _partial(_vectorized, pyfunc, otypes)


def piecewise(x, condlist, funclist, *args):
    x = np.asarray(x)
    is_one = not _is_sequence(condlist) and np.ndim(condlist) <= x.ndim
    conditions = [np.asarray(condition, bool) for condition in ([condlist] if is_one else condlist)]
    if len(funclist) == len(conditions) + 1:
        conditions.append(~np.any(conditions, axis=0))
    _require(len(funclist) == len(conditions), "it takes a function for each condition, and at most one more")
    y = np.zeros_like(x)
    for condition, piece in zip(conditions, funclist):
        y[condition] = piece(x[condition], *args) if callable(piece) else piece
    return y
