"""The modes of numpy.pad that compute their margins. Each axis is padded in turn, along the first."""

import numpy as np


def _pairs(given, ndim):
    """One for each axis."""
    rows = list(given) if _is_sequence(given) or (given is not None and np.ndim(given)) else [given]
    if not (_is_sequence(rows[0]) or (rows[0] is not None and np.ndim(rows[0]))):
        rows = [rows]
    _require(len(rows) in (1, ndim) and all(len(row) in (1, 2) for row in rows), "it takes a pair for each axis")
    return [(row[0], row[-1]) for row in rows] * (ndim if len(rows) == 1 else 1)


def _margin(x, width, mode, option):
    """What comes before x."""
    shape = (width,) + x.shape[1:]
    if mode in ("constant", "empty"):
        return np.full(shape, option, x.dtype)
    _require(len(x) > 0 or not width, "an axis of length 0 can only be padded with a constant")
    if not width:
        return x[:0]
    if mode == "linear_ramp":
        return np.linspace(option, x[0], width, endpoint=False, dtype=x.dtype)
    value = {"maximum": np.max, "minimum": np.min, "mean": np.mean, "median": np.median}[mode](x[:option], axis=0)
    return np.broadcast_to((value if x.dtype.kind in "fc" else np.round(value)).astype(x.dtype), shape)


def _reflected_oddly(x, width, repeats_edge):
    """With that many elements before it."""
    if len(x) == 1:
        return np.repeat(x, width + 1, axis=0)
    period = len(x) - 1 + repeats_edge
    while width:
        step = min(width, period)
        x = np.concatenate([2 * x[0] - x[1 - repeats_edge :][:step][::-1], x])
        width -= step
    return x


@extends("pad", "maximum|minimum|mean|median|linear_ramp|empty|reflect_type|constant_values")
def pad(
    function,
    array,
    pad_width,
    mode="constant",
    *,
    constant_values=0,
    end_values=0,
    stat_length=None,
    reflect_type="even",
):
    array = np.asarray(array)
    reflects = mode in ("reflect", "symmetric")
    _require(reflect_type in ("even", "odd"), "reflect_type must be 'even' or 'odd'")
    computes = mode in ("constant", "empty", "linear_ramp", "maximum", "minimum", "mean", "median")
    if not computes and not (reflects and reflect_type == "odd"):
        return function(array, pad_width, mode)
    option = {"constant": constant_values, "empty": 0, "linear_ramp": end_values}.get(mode, stat_length)
    for axis, (widths, options) in enumerate(zip(_pairs(pad_width, array.ndim), _pairs(option, array.ndim))):
        x, before, after = np.moveaxis(array, axis, 0), _fetched(widths[0]), _fetched(widths[1])
        _require(before >= 0 and after >= 0, "a width cannot be negative")
        if reflects:
            _require(len(x) > 0 or not before + after, "an axis of length 0 can only be padded with a constant")
            first = _reflected_oddly(x, before, int(mode == "symmetric"))[:before]
            last = _reflected_oddly(x[::-1], after, int(mode == "symmetric"))[:after]
        else:
            first, last = _margin(x, before, mode, options[0]), _margin(x[::-1], after, mode, options[1])
        array = np.concatenate([np.moveaxis(part, 0, axis) for part in (first, x, last[::-1])], axis)
    return array
