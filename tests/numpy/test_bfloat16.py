"""bfloat16, against ml_dtypes."""

import ctypes as c
import itertools
import pathlib
import re
import tempfile
import unittest

import binding
import expressions
import numpy as np
import support
from binding import BFLOAT16

EVERY_VALUE = np.arange(1 << 16, dtype=np.uint16).view(BFLOAT16)
MANUAL = pathlib.Path(__file__).parents[2] / "docs" / "operations.md"


def run(text, **inputs):
    return expressions.with_evcl(f"z = {text}", inputs, ["z"])["z"]


def moderate(label, *shape):
    return support.generator(label).standard_normal(shape).astype(BFLOAT16)


def example_inputs(dtype):
    """What the manual's examples name. The values are small integers, which both short floats hold."""
    x = (1 + np.arange(4096) * 7 % 13).astype(dtype)
    places = np.arange(256)
    return {
        "x": x,
        "v": x[:256],
        "m": x[:256].reshape(16, 16),
        "first": x[:3],
        "n": places * 5 % 16,
        "mask": places % 2 == 1,
        "stream": np.array([1, 2, 3], np.uint64),
    }


class Bfloat16(expressions.TestCase):
    def assert_bits(self, actual, expected):
        self.assertEqual(actual.dtype, expected.dtype)
        self.assert_same(*(x.astype(np.float32) if x.dtype == BFLOAT16 else x for x in (actual, expected)))

    def test_conversion_to(self):
        upper = np.arange(1 << 16, dtype=np.uint32)[:, None] << 16
        around_ties = (upper + np.array([0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF], np.uint32)).view(np.float32)
        sources = [around_ties, around_ties.T[3]]
        for dtype in support.sample(self.device.dtypes[:-2], "to", always=[np.float16, np.float64, np.int64]):
            sources.append(support.hard_values(support.generator(dtype), dtype, 500))
        for x in sources:
            with self.subTest(dtype=x.dtype, shape=x.shape):
                self.assert_bits(run("astype(x, bfloat16)", x=x), x.astype(BFLOAT16))
                self.assert_bits(run("-astype(x, bfloat16)", x=x), -x.astype(BFLOAT16))

    def test_conversion_from(self):
        wide = EVERY_VALUE.astype(np.float32)
        for dtype in support.sample(self.device.dtypes, "from", always=[np.float16, np.float32, np.int32]):
            with self.subTest(dtype=dtype):
                expected = support.saturate(wide, dtype) if dtype.kind in "iu" else wide.astype(dtype)
                self.assert_same(run(f"astype(x, {dtype})", x=EVERY_VALUE), expected)

    def test_scalars_round_alike(self):
        for value in (0.1, 1 + 2**-8, 1 + 3 * 2**-8, 1 + 2**-8 + 2**-40, 3.4e38, -1e-40, 1e300, np.nan, 257, 2**40 + 1):
            expected = np.full(2, value).astype(BFLOAT16)
            self.assert_bits(run("full(2, a, bfloat16)", a=value), expected)
            self.assert_bits(run("x * a", x=np.ones(2, BFLOAT16), a=value), expected)
            self.assert_bits(run("x * a", x=np.ones(2, BFLOAT16), a=expected[0]), expected)

    def test_arithmetic_rounds_at_each_step(self):
        x, y = EVERY_VALUE, support.generator("pairs").permutation(EVERY_VALUE)
        for text in ("x + y", "x * y - x", "x / y", "sqrt(x)", "nextafter(x, y)", "nextafter(x, x)", "x < y"):
            with self.subTest(text=text):
                self.assert_bits(run(text, x=x, y=y), expressions.with_numpy(f"z = {text}", {"x": x, "y": y}, "z")["z"])

    def test_layouts(self):
        x = moderate("layouts", 70, 90)
        for a, b in ((x[:, :70].T, x[:, 1:71]), (x[::2, 1::2], x[:35, 3:48]), (x[:, :3], x[:, :1])):
            self.assert_bits(run("a + b", a=a, b=b), a + b)

    def test_promotion(self):
        x = np.ones(0, BFLOAT16)
        for dtype, text in itertools.product(self.device.dtypes, ("x + y", "hypot(y, x)")):
            if dtype.kind != "c" or text == "x + y":
                expected = np.float32 if dtype == np.float16 else np.result_type(np.float16, dtype)
                with self.subTest(dtype=dtype, text=text):
                    result = run(text, x=x, y=np.ones(0, dtype))
                    self.assertEqual(result.dtype, BFLOAT16 if expected == np.float16 else expected)
        self.assertEqual(run("x * 2.5", x=x).dtype, BFLOAT16)

    def test_sums_are_of_float32(self):
        x = np.ones(5000, BFLOAT16)
        self.assert_bits(run("sum(x)", x=x), np.array(5000).astype(BFLOAT16))
        self.assert_bits(run("cumsum(x)", x=x), np.arange(1, 5001).astype(BFLOAT16))
        self.assert_bits(run("x[None] @ x[:, None]", x=x), np.array([[5000]]).astype(BFLOAT16))

    def test_order(self):
        x = support.generator("order").permutation(EVERY_VALUE)
        self.assert_same(run("argsort(x, stable=True)", x=x), np.argsort(x.astype(np.float32), stable=True))
        self.assert_same(run("sort(x)", x=x).astype(np.float32), np.sort(x.astype(np.float32)), signed_zeros=False)

    def test_uniform_values_stay_under_one(self):
        stream = np.array([1, 2, 3], np.uint64)
        drawn = {}
        for dtype in (BFLOAT16, np.dtype(np.float32)):
            arguments = self.device.put(stream), binding.dtype_code(dtype), binding.shape((5000,))
            drawn[dtype] = self.device.evaluate("random_uniform", *arguments).astype(np.float32)
        self.assert_same(drawn[BFLOAT16], np.floor(drawn[np.dtype(np.float32)] * 256) / 256)
        with self.assertRaisesRegex(binding.RefusedError, "round up to 1"):
            out, half = self.device.put(np.zeros(3, BFLOAT16)), binding.dtype_code(np.float16)
            self.device.evaluate("random_uniform", self.device.put(stream), half, binding.shape((3,)), out=out)

    def test_npy_refuses_it(self):
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder) / "x.npy"
            binding.call("save", c.c_int, self.device.queue, bytes(path), self.device.put(moderate("npy", 3)), None)
            with self.assertRaisesRegex(binding.RefusedError, "convert to float32.*safetensors"):
                self.device.finish()
            self.assertEqual(list(path.parent.iterdir()), [])

    def test_every_operation_takes_it_as_it_takes_float16(self):
        """Other tests hold float16 to NumPy."""
        rows = re.findall(r"^\|.*\|(.*)\| `(.*)` \|$", MANUAL.read_text(), re.MULTILINE)
        self.assertGreater(len(rows), 200)
        rows = [row for row in rows if re.search(r"\b(x|v|m|first)\b", row[1]) and not re.search("empty|view", row[1])]
        for results, example in support.sample(rows, "operations", more=12):
            text = f"z = ({example})[1]" if results.strip() else f"z = {example}"
            if "bounded" in example and results.strip():  # only the count is whole
                text = f"z = ({example})[-1]"
            with self.subTest(text=text):
                self.assert_same_as_float16(text)

    def assert_same_as_float16(self, text):
        try:
            half = expressions.with_evcl(text, example_inputs(np.float16), "z")["z"]
        except binding.RefusedError:  # it gives nothing, or several arrays
            text = re.sub(r"z = (.*)", r"\1; z = v", text)
            half = expressions.with_evcl(text, example_inputs(np.float16), "z")["z"]
        ours = expressions.with_evcl(text, example_inputs(BFLOAT16), "z")["z"]
        self.assertEqual(ours.dtype, BFLOAT16 if half.dtype == np.float16 else half.dtype)
        ours, half = ours.astype(np.complex128), half.astype(np.complex128)
        in_range = np.isfinite(half)
        allowed = 2**-6 * np.abs(half[in_range]).max(initial=0)
        self.assert_where(~in_range | (np.abs(ours - half) <= allowed), ours, half)


if __name__ == "__main__":
    unittest.main()
