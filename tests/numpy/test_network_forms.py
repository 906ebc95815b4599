"""The forms of attention and conv2d for NVIDIA's matrix units. A CPU runs them through models of the instructions."""

import os
import unittest
from pathlib import Path
from unittest import mock

import binding
import expressions
import support
import test_attention
import test_conv2d
from test_attention import normal

KERNELS = Path(__file__).resolve().parents[2] / "clsrc/networks"


@unittest.skipUnless(os.environ.get("EVCL_SCHEDULE") == "gpu", "only the GPU schedule has these forms")
class TestCase(expressions.TestCase):
    def use_units(self, units, expected_file):
        with mock.patch.dict(os.environ, EVCL_MATRIX_UNITS=units):
            device = binding.Device()
        self.addCleanup(binding.call, "context_destroy", None, device.context)
        run, first_line = expressions.with_evcl, (KERNELS / expected_file).read_text().splitlines()[0]

        def run_and_check_form(text, inputs, outputs):
            sources = []
            results = run(text, inputs, outputs, sources)
            if support.on_a_cpu() and "#define GROUP 256" in self.portable_source:
                self.assertTrue(first_line in sources[0], f"{expected_file} did not run")
            return results

        for patch in (
            mock.patch.object(support, "device", return_value=device),
            mock.patch.object(expressions, "with_evcl", run_and_check_form),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def setUp(self):
        """Devices with smaller work-groups have no tiles."""
        super().setUp()
        sources = []
        expressions.with_evcl("z = x + x", {"x": normal("float32", (3,))[0]}, ["z"], sources)
        self.portable_source = sources[0]


class Attention(TestCase, test_attention.TestCase):
    def test_wgmma(self):
        self.use_units("hopper", "attention_wgmma.cl")
        self.check(*normal("float16", (70, 64), (150, 64), (150, 56)), causal=True)

    def test_mma_in_parts(self):
        self.use_units("ampere", "attention_mma.cl")
        self.check(*normal("float16", (19, 30), (600, 30), (600, 21)))

    def test_bfloat16(self):
        self.use_units("ampere", "attention_mma.cl")
        self.check_bfloat16((19, 32), (70, 32), (70, 32))

    def test_split_float32(self):
        self.use_units("ampere", "attention_split.cl")
        self.check(*normal("float32", (70, 64), (75, 64), (75, 56)), causal=True)


class Convolution(TestCase, test_conv2d.TestCase):
    def test_mma(self):
        self.use_units("ampere", "correlation_mma.cl")
        for dtype in ("float16", "float32"):
            self.check((2, 16, 7, 8), (8, 16, 3, 3), dtype, padding=1)


if __name__ == "__main__":
    unittest.main()
