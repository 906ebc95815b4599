"""Numbers of bins that are estimated from the data."""

import numpy as np


def _bin_width(x, rule):
    spread, count = np.ptp(x), x.size
    if rule in ("sqrt", "sturges", "rice"):
        return spread / {"sqrt": count**0.5, "sturges": math.log2(count) + 1, "rice": 2 * count ** (1 / 3)}[rule]
    if rule == "scott":
        return (24 * math.sqrt(np.pi) / count) ** (1 / 3) * np.std(x)
    if rule == "doane":
        if count <= 2:
            return 0 * spread
        skew = np.mean(((x - np.mean(x)) / np.std(x)) ** 3)
        error = math.sqrt(6 * (count - 2) / ((count + 1) * (count + 3)))
        return np.where(spread > 0, spread / (1 + math.log2(count) + np.log2(1 + abs(skew) / error)), 0)
    quartiles = np.percentile(x, [25, 75])
    width = 2 * (quartiles[1] - quartiles[0]) * count ** (-1 / 3)
    if rule == "fd":
        return width
    return np.minimum(np.maximum(width, spread / count**0.5 / 2), spread / (math.log2(count) + 1))


def _bin_count(a, rule, limits, weights):
    if not isinstance(rule, str):
        return rule
    rules = ("auto", "fd", "doane", "scott", "rice", "sturges", "sqrt")
    _require(rule in rules, f"bins is '{rule}', not one of {rules}")
    _require(weights is None, "the number of bins cannot be estimated with weights")
    a = np.ravel(a)
    x = (a if limits is None else a[(a >= limits[0]) & (a <= limits[1])]).astype(float)
    if not x.size:
        return 1
    width = _bin_width(x, rule)
    span = np.ptp(x) if limits is None else limits[1] - limits[0]
    count = np.ceil(span / (width if a.dtype.kind == "f" else np.maximum(width, 1)))
    return _fetched(np.where(width > 0, count, 1).astype(int))


@extends("histogram", "histogram")
def histogram(function, a, bins=10, range=None, density=None, weights=None):
    return function(a, _bin_count(a, bins, range, weights), range, density, weights)


@extends("histogram_bin_edges", "histogram_bin_edges")
def histogram_bin_edges(function, a, bins=10, range=None, weights=None):
    return function(a, _bin_count(a, bins, range, weights), range, weights)
