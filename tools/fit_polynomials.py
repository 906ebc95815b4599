"""Prints clsrc/item/polynomials.cl, the approximations behind the error and Bessel functions.

Each is a Chebyshev series, cut off where its terms no longer matter to the dtype and written in powers of the distance
from a point. The values to fit come from power series and integrals in NumPy's long double, which must have 64 bits.
"""

import math
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]
ONE = np.longdouble(1)
PI = 4 * np.arctan(ONE)
EULER = np.longdouble("0.577215664901532860606512")
NODES = 96


def erfcx(x: Values) -> Values:
    """2 / sqrt(pi) times the integral of exp(-t^2 - 2xt) from 0, by the double exponential rule."""
    steps = np.arange(-600, 600) * ONE / 128
    t = np.exp(steps - np.exp(-steps)) / (1 + x[:, None])
    return np.asarray((np.exp(-t * (t + 2 * x[:, None])) * t * (1 + np.exp(-steps))).sum(axis=1) / 64 / np.sqrt(PI))


def power_series(v: Values, first: np.longdouble, ratio: Callable[[int], Any], weight: Callable[[int], Any]) -> Values:
    term, total = first + 0 * v, 0 * v
    for k in range(80):
        total, term = total + term * weight(k), term * v * ratio(k + 1)
    return np.asarray(total)


def erf_over_x(square: Values) -> Values:
    return power_series(square, 2 / np.sqrt(PI), lambda k: -ONE / k, lambda k: ONE / (2 * k + 1))


def erfinv_over_x(w: Values) -> Values:
    """For w = -log(1 - x^2), by Newton's method: on log(erfc), and where that cancels on erf."""
    x, y = np.sqrt(-np.expm1(-w)), np.sqrt(w)
    for _ in range(12):
        y = y + (np.log(erfcx(y)) - y * y + w + np.log1p(x)) * erfcx(y) * np.sqrt(PI) / 2
    near = np.minimum(y, 1)
    for _ in range(2):
        near = near - (near * erf_over_x(near * near) - np.minimum(x, 0.9)) * np.exp(near * near) * np.sqrt(PI) / 2
    return np.asarray(np.where(y < 1, near, y) / x)


def harmonic(k: int) -> np.longdouble:
    return np.longdouble((ONE / np.arange(1, k + 1)).sum())


def j_over_power(order: int, square: Values, weight: Callable[[int], Any] = lambda _: 1) -> Values:
    return power_series(square, ONE / 2**order, lambda k: -ONE / (4 * k * (k + order)), weight)


def y_rest(order: int, square: Values) -> Values:
    """Y without its pole and its multiple of log(x) J, over x^order."""
    shift = 2 * (EULER - np.log(2 * ONE))
    return j_over_power(order, square, lambda k: (shift - harmonic(k) - harmonic(k + order)) / PI)


def hankel(order: int, part: Callable[[Values], Values], reciprocal: Values) -> Values:
    """P + iQ of Hankel's expansion at x = 1 / reciprocal, from its integral by the trapezoid rule."""
    t = (np.arange(-64, 65) * ONE / 8) ** 2
    weights = np.exp(-t) * t**order
    return part((weights * np.sqrt(1 + 0.5j * t * reciprocal[:, None]) ** (2 * order - 1)).sum(axis=1) / weights.sum())


def scaled_i0(reciprocal: Values) -> Values:
    """i0(x) sqrt(x) / exp(x), from its integral over an angle, of which only the first part counts."""
    x = 1 / reciprocal[:, None]
    reach = np.minimum(PI, 16 / np.sqrt(x))
    angles = (np.arange(200) + ONE / 2) / 200 * reach
    return np.asarray((np.exp(-2 * x * np.sin(angles / 2) ** 2) * np.sqrt(x) * reach / PI).mean(axis=1))


@dataclass
class Fit:
    name: str
    meaning: str
    function: Callable[[Values], Values]
    low: float
    high: float
    high_in_float32: float | None = None
    origin: float | None = None  # by default near the middle

    def terms(self, bits: int) -> tuple[float, Values]:
        high = self.high_in_float32 if bits == 32 and self.high_in_float32 else self.high
        middle, radius = (ONE * self.low + high) / 2, (ONE * high - self.low) / 2
        angles = (np.arange(NODES) + ONE / 2) * PI / NODES
        values = self.function(middle + radius * np.cos(angles))
        turns = np.arange(NODES // 2)[:, None] * (2 * np.arange(NODES) + 1) % (4 * NODES)
        series = 2 * ((values - values.mean()) * np.cos(turns * PI / (2 * NODES))).mean(axis=1)
        series[0] = values.mean()
        negligible = 2.0 ** (-26 if bits == 32 else -55) * max(float(abs(values).min()), 0.5)
        count = next(k for k in range(2, len(series)) if abs(series[k : k + 2]).sum() < negligible)
        origin = round(16 * float(middle)) / 16 if self.origin is None else self.origin
        powers = np.polynomial.Chebyshev(series[:count])(np.polynomial.Polynomial([origin - middle, ONE]) / radius)
        return origin, powers.coef[::-1]


FITS = [
    Fit("erf_near", "erf(x) / x - 1, of x^2", lambda v: erf_over_x(v) - 1, 0, 1, origin=0),
    Fit("erf_far", "log(erfcx(x)), of x", lambda v: np.log(erfcx(v)), 1, 6, 4),
    Fit("erfcx_fit", "(x + 1/2) erfcx(x), of 3 / (x + 3)", lambda v: (3 / v - 2.5) * erfcx(3 / v - 3), 0, 1),
    Fit("erfinv_near", "erfinv(x) / x, of w = -log(1 - x^2)", erfinv_over_x, 0, 6.25),
    Fit("erfinv_far", "the same, of sqrt(w)", lambda v: erfinv_over_x(v * v), 2.5, 6),
    Fit(
        "erfinv_tail",
        "the same over sqrt(w), of log(w)",
        lambda v: erfinv_over_x(np.exp(v)) / np.exp(v / 2),
        math.log(36),
        math.log(745),
        math.log(104),
    ),
    *(Fit(f"j{n}_near", f"J{n}(x) / x^{n}, of x^2", partial(j_over_power, n), 0, 16) for n in (0, 1)),
    *(Fit(f"y{n}_near", f"the regular part of Y{n}(x) / x^{n}, of x^2", partial(y_rest, n), 0, 16) for n in (0, 1)),
    *(
        Fit(f"hankel_{letter.lower()}{n}", f"{letter} of order {n}, of 1 / x", partial(hankel, n, part), 0, 0.25)
        for n in (0, 1)
        for letter, part in (("P", np.real), ("Q", np.imag))
    ),
    Fit("i0_far", "i0(x) sqrt(x) / exp(x), of 1 / x", scaled_i0, 0, 0.125),
]

HEAD = """/* Template: polynomials for the error and Bessel functions. tools/fit_polynomials.py writes this file. */

#define RETURN_POLYNOMIAL(t)                                          \\
    T sum = (T)terms[0];                                              \\
    UNROLL for (int k = 1; k < (int)(sizeof terms / sizeof *terms); k++) \\
        sum = fma(sum, t, (T)terms[k]);                               \\
    return sum
"""


def source(fit: Fit) -> str:
    lines = [f"/* {fit.meaning} */", f"INLINE T FN({fit.name})(T v)", "{"]
    for bits, directive in ((32, "#if BITS == 32"), (64, "#else")):
        origin, terms = fit.terms(bits)
        numbers = ", ".join(f"{float(np.float32(c)):.8e}f" if bits == 32 else f"{float(c):.16e}" for c in terms)
        lines += [directive, f"    const T t = v - (T){float(origin)}f;"]
        lines += textwrap.wrap(f"    const SCALAR terms[] = {{{numbers}}};", 110, subsequent_indent=" " * 8)
    return "\n".join([*lines, "#endif", "    RETURN_POLYNOMIAL(t);", "}", ""])


if __name__ == "__main__":
    assert np.finfo(np.longdouble).nmant >= 63, "this machine's long double is too short"
    print("\n".join([HEAD, *map(source, FITS), "#undef RETURN_POLYNOMIAL"]))
