"""FFTs against numpy.fft, and the filterbank example. Every shape costs a compilation, so few run by default."""

import os
import tempfile
import unittest
from pathlib import Path

import binding
import expressions
import numpy as np
import numpy.fft  # noqa: F401 - it only joins NumPy's namespace on demand
import support
from test_programs import run

TOLERANCE = 12  # steps of the precision, at the size of the largest term
SHORT_LENGTHS = (2, 3, 4, 5, 7, 11, 13, 16, 17, 26, 37, 60, 121, 127, 243, 256, 1000, 1009, 2310, 4096)
LONG_LENGTHS = (6561, 8192, 10007, 20014, 65536, 100_000, 131_071, 177_147, 2**20, 1_000_003)


def values(dtype, *shape):
    return support.random_values(support.generator(dtype, shape), np.dtype(dtype), shape)


def has_vkfft():
    try:
        expressions.with_evcl("z = fft.fft(x)", {"x": np.zeros((0, 1), np.complex64)}, [])
    except binding.RefusedError as refusal:
        assert "libvkfft-dev" in str(refusal)
        return False
    return True


def once(test):
    """For what is only cheap under the CPU schedule, which has one kernel for all shapes."""
    return unittest.skipIf(os.environ.get("EVCL_SCHEDULE") == "gpu" and not support.FULL, "run once")(test)


def only_in_full(test):
    return unittest.skipUnless(support.FULL, "needs EVCL_TEST_FULL=1")(test)


class Frequencies(expressions.TestCase):
    def test_shifts(self):
        for shape in ((5, 4, 7), (1, 2, 3), (3, 0, 2)):
            text = "a = fft.fftshift(x); b = fft.ifftshift(x); c = fft.fftshift(x, 0); d = fft.ifftshift(x, (2, 1))"
            self.assert_agrees(text, "a b c d", x=values("int32", *shape))

    def test_frequencies(self):
        for n in (1, 2, 7, 10, 1001):
            self.assert_agrees("a = fft.fftfreq(n); b = fft.rfftfreq(n, d=-0.3)", "a b", n=n)


@unittest.skipUnless(has_vkfft(), "built without VkFFT")
class Transforms(expressions.TestCase):
    def check(self, call, x, **others):
        self.assert_agrees(f"z = fft.{call}", tolerance=TOLERANCE, x=x, **others)

    @once
    def test_norms(self):
        for norm in ("None", "'ortho'", "'forward'"):
            self.check(f"fft(x, norm={norm})", values("complex64", 6, 8))
            self.check(f"ifft(x, norm={norm})", values("complex64", 6, 8))

    def test_cutting_padding_and_views(self):
        for x in (values("complex64", 6, 11), values("complex64", 6, 3), values("complex64", 6, 0)):
            self.check("fft(x, 8)", x)
        self.check("fft2(x, (6, 8))", values("complex64", 9, 5))
        self.check("fftn(x, (8, -1), (1, 0))", values("complex64", 6, 2))
        self.check("fft(x.T[::-1])", values("complex64", 8, 6))
        self.check("fft(x[1:])", values("complex64", 7, 8))
        self.check("fft(broadcast_to(x, (2, 3, 8)))", values("complex64", 8))

    @once
    def test_nothing_to_transform(self):
        self.check("fft(x)", values("complex64", 0, 5))
        self.check("irfft(x)", values("complex128", 0, 5))
        self.check("ifftn(x)", values("complex64", 1, 1))
        self.check("fft(x, 1)", values("complex64", 6, 8))
        self.check("rfft(x)", values("float32", 6, 1))
        self.check("irfft(x, 1)", values("complex64", 6, 3))

    @once
    def test_real_transforms(self):
        self.check("rfft(x[1:])", values("float32", 7, 15))
        self.check("irfft(x, 15)", values("complex64", 6, 8))
        self.check("rfft2(x, (6, 15))", values("float32", 7, 9))
        self.check("rfft(x, axis=0)", values("float32", 6, 8))
        self.check("irfft(x, axis=0)", values("complex64", 4, 8))
        self.check("irfftn(x, (6, 15), (0, 1), 'backward')", values("complex64", 6, 9))

    def test_a_nan_stays_in_its_row(self):
        x = values("float32", 6, 15)
        x[2, 3] = np.nan
        self.assert_agrees("z = fft.rfft(x)[1::2]", tolerance=TOLERANCE, x=x)

    @once
    def test_a_prime_length_in_double_precision(self):
        self.check("fft(x)", values("int16", 2, 211))

    @once
    def test_a_long_axis_takes_scratch_memory(self):
        self.check("fft(x, axis=0)", values("complex64", 2**16, 2))

    def test_refusals(self):
        x = values("complex64", 6, 8)
        self.assert_refused("fft.fft(x, 0)", "n is 0", x=x)
        self.assert_refused("fft.fft(x, norm='both')", "norm", x=x)
        self.assert_refused("fft.fftn(x, (4, 0))", "0 points", x=x)
        self.assert_refused("fft.fft2(x[0])", "axis", x=x)

    @only_in_full
    def test_every_dtype(self):
        for dtype in ("bool", "int8", "uint64", "float16", "float32", "float64"):
            for name in ("fft", "rfft", "irfft", "irfftn"):
                self.check(f"{name}(x)", values(dtype, 2, 5))

    @only_in_full
    def test_three_axes(self):
        for name in ("fftn", "ifftn", "rfftn", "irfftn", "fft2", "ifft2", "rfft2", "irfft2"):
            for arguments in ("", ", axes=(2, 0)", ", (4, 9), (0, 1), 'ortho'", ", axes=None, norm='forward'"):
                self.check(f"{name}(x{arguments})", values("float32" if name[0] == "r" else "complex64", 4, 9, 6))

    def check_length(self, n, rng):
        for name in ("fft", "ifft", "rfft", "irfft"):
            dtype = rng.choice(["float32", "float64"] if name == "rfft" else ["complex64", "complex128"])
            outer, inner = rng.choice([1, 2, 3] if n > 5000 else [1, 6, 37]), rng.choice([1, 1, 3 if n > 5000 else 19])
            self.check(f"{name}(x, n, 1)", values(dtype, outer, n // 2 + 1 if name == "irfft" else n, inner), n=n)

    @once
    def test_lengths_with_small_factors(self):
        if os.environ.get("EVCL_SCHEDULE") != "cpu":
            self.skipTest("VkFFT would compile for each")
        rng = support.generator("smooth")
        for n in (*range(2, 35), 199, 427, 640, 2048, 2060, 2187, 199 * 199, 65536, 100_000):
            self.check_length(n, rng)
        self.check("ifft(x)", values("complex64", 2**22 + 2**20))

    @only_in_full
    def test_short_lengths(self):
        for n in SHORT_LENGTHS:
            self.check_length(n, support.generator(n))

    @only_in_full
    def test_long_lengths(self):
        for n in LONG_LENGTHS:
            self.check_length(n, support.generator(n))

    @once
    def test_filterbank(self):
        t = np.arange(-128, 129)
        taps = 0.15 * np.sinc(0.15 * t) * np.hanning(257) * np.exp(2j * np.pi * 0.125 * t)
        with tempfile.TemporaryDirectory() as folder:
            source, target = Path(folder, "in"), Path(folder, "out")
            for count in (1, 1_300_001):
                x = values("complex64", count)
                x.tofile(source)
                result = run("examples/filterbank", source, target, "0.05", "0.2")
                self.assertEqual((result.returncode, result.stdout), (0, f"{count} samples filtered\n"), result.stderr)
                expected = np.convolve(x, taps)[:count]
                np.testing.assert_allclose(np.fromfile(target, np.complex64), expected, atol=1e-5 * abs(x).max())
            source.write_bytes(bytes(12))
            for arguments, status, cause in (
                ((source, target, "0", "0.1"), 1, "middle of a sample"),
                ((source, source, "0", "0.1"), 1, "overwrite"),
                ((source, target, "0.2", "0.1"), 2, "usage"),
            ):
                result = run("examples/filterbank", *arguments)
                self.assertEqual(result.returncode, status)
                self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
