"""Attention that is written out runs as the fused kernel, where nothing else needs its scores."""

import unittest

import expressions
import numpy as np
from fusion import Case, values

POWERS = "p = exp(s - max(s, axis=-1, keepdims=True)); t = sum(p, axis=-1, keepdims=True)"


class WrittenAttention(Case):
    def setUp(self):
        self.inputs = {"q": values(2, 3, 20, 16), "k": values(3, 40, 16), "v": values(2, 1, 40, 8)}

    def check_form(self, text, fused, outputs="z", **more):
        inputs, sources = self.inputs | more, []
        self.check(text, outputs, None, 256, **inputs)
        expressions.with_evcl(text, inputs, outputs.split(), sources)
        self.assertEqual("TERM_AXIS" not in sources[0], fused, text)

    def test_the_usual_forms(self):
        for scores in (
            "q @ k.mT * 0.25",
            "-0.5 * (q @ k.mT)",
            "q @ k.mT / 3",
            "(q * 0.25) @ k.mT",
            "q @ k.mT / sqrt(n)",
        ):
            self.check_form(f"s = {scores}; {POWERS}; z = p / t @ v", True, n=np.array(16, np.float32))
        self.check_form(f"s = q @ k.mT; {POWERS}; z = p @ v / t + 1", True)

    def test_what_only_looks_like_it(self):
        self.check_form(f"s = q @ k.mT; {POWERS}; w = p / t; z = w @ v", False, "z w")
        self.check_form(f"s = q @ k.mT; {POWERS}; z = p @ v / t + t", False)
        self.check_form(f"s = q @ k.mT; {POWERS}; z = p / sum(p, axis=-2, keepdims=True) @ v", False)
        self.check_form(f"s = q @ k.mT; q[...] = 0; {POWERS}; z = p / t @ v", False, "z q")

    def test_values_that_are_not_finite(self):
        q, k, v = (x.copy() for x in self.inputs.values())
        q[0, 0, 3, 1], q[0, 1, 4, 2], q[1, 0, 5] = np.nan, np.inf, 200
        k[2, 7, 0], v[1, 0, 9, 3] = -np.inf, np.inf
        with np.errstate(all="ignore"):
            self.check_form(f"s = q @ k.mT; {POWERS}; z = p / t @ v", True, q=q, k=k, v=v)


if __name__ == "__main__":
    unittest.main()
