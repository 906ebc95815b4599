"""Polynomials as vectors of coefficients: the highest power first, but under numpy.polynomial the lowest."""

import numpy as np


def _coefficients(p):
    p = np.atleast_1d(p)
    _require(p.ndim == 1, "the coefficients must be a vector")
    return p


def _widened(p, length):
    return np.pad(p, (max(length - len(p), 0), 0))


def polyadd(a1, a2):
    a1, a2 = _coefficients(a1), _coefficients(a2)
    return _widened(a1, len(a2)) + _widened(a2, len(a1))


def polysub(a1, a2):
    a1, a2 = _coefficients(a1), _coefficients(a2)
    return _widened(a1, len(a2)) - _widened(a2, len(a1))


def _trimmed(p):
    p = _coefficients(p)
    rest = np.trim_zeros(p, "f")
    return rest if len(rest) else np.zeros(1, p.dtype)


def polymul(a1, a2):
    return np.convolve(_trimmed(a1), _trimmed(a2))


def polydiv(u, v):
    u, v = _coefficients(u) + 0.0, _coefficients(v) + 0.0
    rest = u.astype(np.result_type(u, v))
    quotient = np.zeros(max(len(u) - len(v) + 1, 1), rest.dtype)
    for i in range(len(u) - len(v) + 1):
        quotient[i] = rest[i] / v[0]
        rest[i : i + len(v)] -= quotient[i] * v
    matters = np.append(~(abs(rest[:-1]) <= 1e-8), True)
    return quotient, rest[_fetched(np.argmax(matters)) :]


def polyder(p, m=1):
    p = _coefficients(p)
    _require(m >= 0, "the order cannot be negative")
    for _ in range(m):
        p = p[:-1] * np.arange(len(p) - 1, 0, -1)
    return p


def polyint(p, m=1, k=None):
    p, k = _coefficients(p), np.atleast_1d(0.0 if k is None else k)
    _require(m >= 0, "the order cannot be negative")
    _require(len(k) == 1 or len(k) >= m, "k must be one number, or have one for each order")
    for i in range(m):
        p = np.append(p / np.arange(len(p), 0, -1), k[i % len(k)])
    return p


def poly(seq_of_zeros):
    zeros = np.atleast_1d(seq_of_zeros)
    zeros = np.linalg.eigvals(zeros) if zeros.ndim == 2 else _coefficients(zeros)
    if not len(zeros):
        return 1.0
    p = np.zeros(len(zeros) + 1, zeros.dtype if zeros.dtype.kind in "fc" else float)
    p[0] = 1
    for zero in zeros:
        p[1:] = p[1:] - zero * p[:-1]
    if p.dtype.kind == "c" and _fetched(np.all(np.sort(zeros) == np.sort(zeros.conj()))):
        return p.real.copy()
    return p


def roots(p):
    p = np.trim_zeros(_coefficients(p), "f")
    reduced = np.trim_zeros(p, "b")
    found = np.zeros(0)
    if len(reduced) > 1:
        reduced = reduced if reduced.dtype.kind in "fc" else reduced.astype(float)
        companion = np.eye(len(reduced) - 1, k=-1, dtype=reduced.dtype)
        companion[0] = -reduced[1:] / reduced[0]
        found = np.linalg.eigvals(companion)
        if reduced.dtype.kind == "f" and _fetched(np.all(found.imag == 0)):
            found = found.real
    return np.pad(found, (0, len(p) - len(reduced)))


def polyfit(x, y, deg, rcond=None, full=False, w=None, cov=False):
    """The columns are scaled to length 1, for the condition's sake."""
    x, y = np.asarray(x) + 0.0, np.asarray(y) + 0.0
    _require(deg >= 0, "the degree cannot be negative")
    _require(x.ndim == 1 and x.size > 0, "x must be a vector with elements")
    _require(y.ndim in (1, 2) and len(y) == len(x), "y must have an element or a row for each of x")
    rcond = len(x) * float(np.finfo(x.dtype).eps) if rcond is None else rcond
    powers = np.vander(x, deg + 1)
    if w is not None:
        _require(np.shape(w) == x.shape, "w must have the shape of x")
        powers, y = powers * np.asarray(w)[:, None], (y.T * w).T
    lengths = np.linalg.norm(powers, axis=0)
    powers = powers / lengths
    solution, residuals, rank, singular_values = np.linalg.lstsq(powers, y, rcond)
    p = (solution.T / lengths).T
    if full:
        return p, residuals, rank, singular_values, rcond
    if not cov:
        return p
    covariance = np.linalg.inv(powers.T @ powers) / np.outer(lengths, lengths)
    if cov == "unscaled":
        return p, covariance if y.ndim == 1 else covariance[..., None]
    _require(len(x) > deg + 1, "the covariance needs more points than coefficients")
    return p, (covariance if y.ndim == 1 else covariance[..., None]) * residuals / (len(x) - deg - 1)


@named("polynomial.polynomial.polyval")
def ascending_polyval(x, c):
    return np.polyval(_coefficients(c)[::-1] + 0.0, x)


@named("polynomial.polynomial.polyfit")
def ascending_polyfit(x, y, deg, rcond=None, *, w=None):
    return np.polyfit(x, y, deg, rcond, w=w)[::-1]
