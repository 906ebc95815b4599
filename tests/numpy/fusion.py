"""For tests that a program gives NumPy's values, and does so in few kernels."""

import expressions
import numpy as np
import support


def values(*shape, dtype=np.float32):
    return support.generator(shape).standard_normal(shape).astype(dtype)


class Case(expressions.TestCase):
    def check(self, text, outputs="z", kernels=1, tolerance=16, **inputs):
        with self.subTest(text=text, **{name: (x.dtype.name, x.shape, x.strides) for name, x in inputs.items()}):
            sources = []
            actual = expressions.with_evcl(text, inputs, outputs.split(), sources)
            for name, expected in expressions.with_numpy(text, inputs, outputs.split()).items():
                self.assert_close(actual[name], expected, tolerance)
            if kernels:
                self.assertEqual(sources[0].count("==== kernel"), kernels)
