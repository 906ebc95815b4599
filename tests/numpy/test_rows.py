"""Chains of reductions over the same rows are one kernel, with NumPy's values."""

import unittest

import numpy as np
import support
from fusion import Case, values

SOFTMAX = "p = exp(x - max(x, {0}, keepdims=True)); z = p / sum(p, {0}, keepdims=True)"
NORM = "z = (x - mean(x, {0}, keepdims=True)) / sqrt(var(x, {0}, keepdims=True) + 1e-5) * g"
SCALING = "low = min(x, {0}, keepdims=True); z = (x - low) / (max(x, {0}, keepdims=True) - low)"


class Rows(Case):
    def test_lengths(self):
        lengths = [2, 3, 4, 5, 15, 16, 17, 63, 100, 257, 1000, 1024, 4099, 8192, 9000, 16384]
        for length in support.sample(lengths, "lengths", always=[3, 1000, 9000]):
            self.check(SOFTMAX.format(1), x=values(37 if length < 2000 else 3, length))

    def test_a_single_row(self):
        self.check(SOFTMAX.format(None), x=values(1000))

    def test_several_axes(self):
        self.check(NORM.format((2, 3)), x=values(3, 4, 9, 10)[:, :, 1:, 1:], g=values(4, 1, 1))
        self.check(SCALING.format((0, 2)), x=values(5, 3, 21))
        leaving_a_margin = SCALING.format((0, 2)).replace("z =", "z[:-1] =")
        self.check(leaving_a_margin, kernels=None, x=values(5, 3, 21), z=values(6, 3, 21))

    def test_short_columns(self):
        self.check(SCALING.format(1), x=values(3, 7, 37))

    def test_infinities_and_nan(self):
        x = values(37, 1000)
        x[0, 5], x[1, 7], x[2, 9], x[3] = np.inf, -np.inf, np.nan, -np.inf
        self.check(SOFTMAX.format(1), x=x)

    def test_results_for_rows_and_for_elements(self):
        text = (
            "m = max(x, 1); s = log(sum(exp(x - m[:, None]), 1)) + m - x[:, 0]; z = x - s[:, None];k = argmax(z * t, 1)"
        )
        self.check(text, "z s k", x=values(20, 70), t=values(20, 70))

    def test_in_place(self):
        x, r = values(9, 300), values(9, 300)[::-1]
        self.check("x += r; x -= mean(x, 1, keepdims=True); x /= max(abs(x), 1, keepdims=True)", "x", x=x, r=r)
        self.check("x[:, :1] = sum(x / max(x, 1, keepdims=True), 1, keepdims=True)", "x", None, x=x)
        self.check("x[...] = x[:, ::-1] - mean(x, 1, keepdims=True)", "x", None, x=x)

    def test_rows_that_read_other_rows_results_are_not_chained(self):
        self.check("z = x - max(x, 1)", kernels=2, x=values(40, 40))

    def test_random_chains(self):
        """On integers, with writes in place and reads out of step."""
        for number in range(100 if support.FULL else 2):
            rng = support.generator("chains", number)
            side, axis, lines = rng.choice([3, 12, 37]), rng.choice([1, 1, 1, 0]), ["z = x - y"]
            for _ in range(4):
                a, b = rng.choice(["x", "y", "z", "z", "x[::-1]", "y[:, :1]", "z.T", "roll(x, 1, 1)"], 2)
                result = f"{rng.choice(['sum', 'max', 'argmin'])}({a} * 3 + z, {axis}, keepdims=True)"
                lines.append(f"r = {result}; {rng.choice(['z =', 'z +=', 'x -=', 'y[...] ='])} {b} - r + z")
            x, y = (rng.integers(-9, 9, (side, side)) for _ in "xy")
            self.check("\n".join(lines), "x y z r", None, x=x, y=y)

    def test_dtypes(self):
        for dtype in support.sample([d for d in self.device.dtypes if d.kind != "b"], "rows", always=[np.float16]):
            x = np.abs(4 * values(11, 45)).astype(dtype)
            self.check("d = x * x[:, :1] + sum(x, 1, keepdims=True); z = d + max(d, 1, keepdims=True)", x=x)


if __name__ == "__main__":
    unittest.main()
