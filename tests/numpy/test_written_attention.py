"""Attention that is written out runs as the fused kernel, where nothing else needs its scores."""

import unittest

import expressions
import numpy as np
import support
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

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_a_scale_that_is_wider_or_computed_after_the_scores(self):
        """The scores are large enough for the scale to be stored."""
        q, k, v = values(2, 600, 16), values(500, 16), values(500, 8)
        text, sources = f"s = q @ k.T / sqrt(q.shape[-1]); {POWERS}; z = p / t @ v", []
        actual = expressions.with_evcl(text, {"q": q, "k": k, "v": v}, ["z"], sources)["z"]
        exact = {"q": q.astype(float), "k": k.astype(float), "v": v}
        self.assert_close(actual, expressions.with_numpy(text, exact, ["z"])["z"], 256)
        self.assertNotIn("TERM_AXIS", sources[0])

    @unittest.skipUnless(support.FULL, "it costs several kernels")
    def test_a_softmax_of_halves(self):
        halves, sources = {name: x.astype(np.float16) for name, x in self.inputs.items()}, []
        actual = expressions.with_evcl("z = softmax(q @ k.mT / 4, axis=-1) @ v", halves, ["z"], sources)["z"]
        expected = expressions.with_numpy(f"s = q @ k.mT / 4; {POWERS}; z = p / t @ v", halves, ["z"])["z"]
        self.assert_close(actual, expected, 4)
        self.assertNotIn("TERM_AXIS", sources[0])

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
