"""Methods of generators that transform other draws, and the spellings of numpy.random.RandomState."""

import numpy as np


@named(".rand")
def rand(rng, *shape):
    return rng.random(shape or None)


@named(".randn")
def randn(rng, *shape):
    return rng.standard_normal(shape or None)


@named(".randint")
def randint(rng, low, high=None, size=None, dtype=int):
    return rng.integers(low, high, size, dtype)


@named(".random_sample")
def random_sample(rng, size=None):
    return rng.random(size)


def _size_for(size, *parameters):
    shape = np.broadcast_shapes(*[np.shape(parameter) for parameter in parameters])
    if size is None:
        return shape or None
    size = tuple(size) if _is_sequence(size) else (size,)
    _require(np.broadcast_shapes(shape, size) == size, "the parameters do not broadcast to size")
    return size


def _parameter(x):
    return np.asarray(x) if _is_sequence(x) else x


def _positive(x, name):
    x = _parameter(x)
    _require(x > 0, name + " must be positive")
    return x


@named(".wald")
def wald(rng, mean, scale, size=None):
    """By Michael, Schucany and Haas's choice between two roots, whose product is mean ** 2."""
    size, mean = _size_for(size, mean, scale), _positive(mean, "mean")
    t = mean * rng.standard_normal(size) ** 2 / (2 * _positive(scale, "scale"))
    ratio = 1 + t + np.sqrt(t * (t + 2))
    return np.where(rng.random(size) * (1 + ratio) <= ratio, mean / ratio, mean * ratio)


@named(".f")
def f(rng, dfnum, dfden, size=None):
    size = _size_for(size, dfnum, dfden)
    return rng.chisquare(dfnum, size) * _parameter(dfden) / (rng.chisquare(dfden, size) * _parameter(dfnum))
