"""Each form of the matrix product against NumPy. A CPU runs the matrix units' forms through models of their
instructions; a GPU runs the forms that it has."""

import os
import re
import unittest

import binding
import expressions
import numpy as np
import support
from test_linalg import layouts, values

GPU_SCHEDULE = os.environ.get("EVCL_SCHEDULE") == "gpu"

# The choice of a form depends on the number of compute units.
os.environ.update(POCL_MAX_PTHREAD_COUNT="2", POCL_CPU_MAX_CU_COUNT="2")


class Forms(expressions.TestCase):
    def product(self, x, y, options=""):
        """The result, and the kernels' description."""
        sources = []
        z = expressions.with_evcl(f"z = matmul(x, y{options})", {"x": x, "y": y}, ["z"], sources)["z"]
        return z, sources[0]

    def assert_form(self, instruction, x, y, options=""):
        with self.subTest(instruction, dtype=x.dtype.name, shapes=(x.shape, y.shape), strides=(x.strides, y.strides)):
            z, source = self.product(x, y, options)
            wide = np.float32 if x.dtype.itemsize == 2 else z.dtype
            self.assert_same(z, (x.astype(wide) @ y.astype(wide)).astype(z.dtype), signed_zeros=False)
            if support.on_a_cpu():  # a GPU chooses among its own forms
                self.assertEqual(re.findall(r"#define INSTRUCTION_(\w+)\n#define TEAM", source), [instruction])

    def assert_layouts(self, instruction, dtype, options="", quick=1):
        """Aligned, then transposed, and then at an odd offset or with gaps. The terms take several steps."""
        m, n, k = 112, 240, 336
        xs, ys = layouts(dtype, m, k), layouts(dtype, k, n)
        for i, j in [(0, 0), (1, 1), (2, 3), (3, 2), (0, 1)][: None if support.FULL else quick]:
            self.assert_form(instruction, xs[i], ys[j], options)


@unittest.skipUnless(GPU_SCHEDULE, "only the GPU schedule has matrix units")
class MatrixUnits(Forms):
    def test_hopper(self):
        self.use_settings(EVCL_MATRIX_UNITS="hopper")
        self.assert_layouts("WGMMA", "float16", quick=2)
        self.assert_layouts("WGMMA", binding.BFLOAT16)
        self.assert_layouts("MMA_DOUBLE", "float64")
        self.assert_form("WGMMA", values("float16", 121, 67), values("float16", 67, 123))

    @unittest.skipUnless(support.FULL, "needs many kernels")
    def test_hopper_on_other_dtypes(self):
        self.use_settings(EVCL_MATRIX_UNITS="hopper")
        self.assert_layouts("WGMMA", "int8", ", dtype=int32")
        self.assert_layouts("WGMMA", "float32", ", allow_tf32=True")
        self.assert_layouts("WGMMA", "float32")
        self.assert_layouts("MMA_DOUBLE", "complex128")
        self.assert_form("WGMMA", values("complex64", 2, 520, 260), values("complex64", 501, 260).T)

    @unittest.skipUnless(support.FULL, "large")
    def test_operands_that_are_copied_first(self):
        """Unaligned, with gaps, and repeated by the batch."""
        self.use_settings(EVCL_MATRIX_UNITS="hopper")
        pairs = [
            (values("float16", 2, 1, 121, 301), values("float16", 2, 301, 1024)),
            (values("float16", 2, 2, 1024, 304), values("float16", 2, 304, 2 * 123)[..., ::-2]),
        ]
        for x, y in pairs:
            self.assert_form("WGMMA", x, y)
            if support.on_a_cpu():
                self.assertEqual(self.product(x, y)[1].count("==== kernel"), 2)

    def test_ampere(self):
        self.use_settings(EVCL_MATRIX_UNITS="ampere")
        self.assert_layouts("MMA", "float16")
        if support.FULL:
            self.assert_layouts("MMA", binding.BFLOAT16)
            self.assert_layouts("MMA", "int8", ", dtype=int32")
            self.assert_layouts("MMA", "float32", ", allow_tf32=True")

    def test_intel_and_amd(self):
        forms = {"xe": "INTEL_8", "xe2": "INTEL_16", "cdna": "MFMA", "rdna3": "WMMA_3", "rdna4": "WMMA_4"}
        for units in support.sample(list(forms), self.id(), (), 1):
            self.use_settings(EVCL_MATRIX_UNITS=units)
            self.assert_layouts(forms[units], "float16")
            if support.FULL:
                self.assert_form(forms[units], values(binding.BFLOAT16, 112, 90), values(binding.BFLOAT16, 90, 240))
            if support.FULL and units.startswith("xe"):
                self.assert_layouts(forms[units], "int8", ", dtype=int32")

    def test_split_float32_keeps_every_value(self):
        """Times a diagonal of powers of two, so each result is exact, or else overflows or is NaN."""
        self.use_settings(EVCL_MATRIX_UNITS="hopper")
        rng = support.generator("split")
        for exponents in [(-20, 20), (-149, -100), (100, 128)]:
            x = np.ldexp(rng.uniform(-1, 1, (128, 256)), rng.integers(*exponents, (128, 256))).astype(np.float32)
            x[5, 7] = np.finfo(np.float32).max if exponents[0] > 0 else 0
            self.assert_split(x, np.diag(np.ldexp(1.0, rng.integers(0, 3, 256))).astype(np.float32))
        x, y = values("float32", 128, 256), values("float32", 256, 256)
        x[3, 5], x[9, 200], y[7, 9], y[100, 140] = np.inf, np.nan, -np.inf, np.nan
        self.assert_split(x, y)

    def assert_split(self, x, y):
        z, source = self.product(x, y)
        with np.errstate(all="ignore"):
            self.assert_same(z, (x.astype(float) @ y.astype(float)).astype(np.float32), signed_zeros=False)
        if support.on_a_cpu():
            self.assertIn("#define PLANES 3", source)

    def test_an_unknown_setting_is_refused(self):
        with self.assertRaisesRegex(binding.RefusedError, "EVCL_MATRIX_UNITS.*hopper"):
            self.use_settings(EVCL_MATRIX_UNITS="volta")


class Accuracy(Forms):
    def test_float32_is_as_near_as_numpy(self):
        rng = support.generator("accuracy")
        for k in (300, 1000, 4096, 20000):
            for name, draw in [("normal", rng.standard_normal), ("positive", rng.random)]:
                x, y = draw((128, k), np.float32), draw((k, 128), np.float32)
                exact = x.astype(float) @ y.astype(float)
                ours, theirs = (np.linalg.norm(z - exact) for z in (self.product(x, y)[0], x @ y))
                with self.subTest(name, k=k):
                    self.assertLessEqual(ours, theirs)


if __name__ == "__main__":
    unittest.main()
