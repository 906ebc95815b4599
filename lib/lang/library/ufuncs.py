"""reduce and accumulate of the elementwise functions that have no reduction or scan of their own."""

import numpy as np


def _identity(ufunc):
    if ufunc in (np.bitwise_or, np.bitwise_xor, np.logical_xor, np.gcd, np.hypot):
        return 0
    return -1 if ufunc == np.bitwise_and else -np.inf if ufunc in (np.logaddexp, np.logaddexp2) else None


def _is_associative(ufunc):
    return _identity(ufunc) is not None or ufunc in (np.fmin, np.fmax, np.lcm)


def _folded(ufunc, a):
    """Along the first axis: by halves, or else in order."""
    if not _is_associative(ufunc):
        total = a[0].copy()
        for i in range(1, len(a)):
            total = ufunc(total, a[i])
        return total
    while len(a) > 1:
        half = len(a) // 2
        pairs = ufunc(a[:half], a[half : 2 * half])
        a = np.concatenate([pairs, a[-1:]]) if len(a) % 2 else pairs
    return a[0].copy()


def _operand(ufunc, array, dtype):
    a = np.asarray(array, dtype)
    return a.astype(ufunc(np.empty(0, a.dtype), np.empty(0, a.dtype)).dtype)


@extends("ufunc.reduce", "reduce")
def reduce(method, ufunc, array, axis=0, dtype=None, *, keepdims=False, initial=None):
    if ufunc in (np.add, np.multiply, np.minimum, np.maximum, np.logical_and, np.logical_or):
        return method(ufunc, array, axis, dtype, keepdims=keepdims, initial=initial)
    a = _operand(ufunc, array, dtype)
    axes = list(range(a.ndim)) if axis is None else list(axis) if _is_sequence(axis) else [axis]
    _require(len(axes) <= 1 or _is_associative(ufunc), "this function can only reduce one axis")
    a = np.moveaxis(a, axes, list(range(len(axes))))
    a = a.reshape((math.prod(a.shape[: len(axes)]),) + a.shape[len(axes) :])
    initial = _identity(ufunc) if initial is None else initial
    if initial is not None:
        a = np.concatenate([np.broadcast_to(np.asarray(initial).astype(a.dtype), (1,) + a.shape[1:]), a])
    _require(len(a) > 0, "there are no elements, and the function has no identity")
    result = _folded(ufunc, a)
    return np.expand_dims(result, axes) if keepdims else result


@extends("ufunc.accumulate", "accumulate")
def accumulate(method, ufunc, array, axis=0, dtype=None):
    if ufunc in (np.add, np.multiply, np.minimum, np.maximum, np.logical_and, np.logical_or):
        return method(ufunc, array, axis, dtype)
    result = _operand(ufunc, array, dtype)
    a, reach = np.moveaxis(result, axis, 0), 1
    if not _is_associative(ufunc):
        for i in range(1, len(a)):
            a[i] = ufunc(a[i - 1], a[i])
        return result
    while reach < len(a):
        a[reach:] = ufunc(a[:-reach], a[reach:])
        reach *= 2
    return result
