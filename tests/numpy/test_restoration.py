"""The examples deblur and waveform, and the benchmark of convolution. EVCL_BUILD names the build folder."""

import math
import tempfile
import unittest
from pathlib import Path

import numpy as np
import support
from test_convolution import ON_ONE_SCHEDULE, convolve
from test_examples import read_png
from test_programs import run


def stacked_problem(image):
    """The three operators of deblur as one dense matrix, and what the camera measures."""
    binomial = np.array([math.comb(8, i) / 256 for i in range(9)])
    impulses = np.eye(image.size).reshape(-1, *image.shape)
    camera = convolve(impulses, np.outer(binomial, binomial), "same", "symmetric")[:, ::2, ::2]
    step = np.array([[0.01, -0.01]])
    differences = [convolve(impulses, taps, "same", "symmetric") for taps in (step.T, step)]
    matrix = np.hstack([block.reshape(image.size, -1) for block in (camera, *differences)]).T
    measured = np.round(matrix @ image.ravel())
    measured[camera[0].size :] = 0
    return matrix, measured


def conjugate_gradients(matrix, residual, iterations):
    x, direction, norm = 0, 0, 1
    for _ in range(iterations):
        gradient = residual @ matrix
        previous, norm = norm, gradient @ gradient
        direction = gradient + norm / previous * direction
        change = matrix @ direction
        step = norm / (change @ change)
        x, residual = x + step * direction, residual - step * change
    return x


@ON_ONE_SCHEDULE
class Examples(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_deblur_solves_its_least_squares_problem(self):
        rows, columns = np.ogrid[:21, :34]
        image = np.round(128 + 90 * np.cos(0.9 * columns + 0.02 * rows**2)).astype(np.float32)
        np.save(self.folder / "image.npy", image)
        result = run("examples/deblur", self.folder, self.folder / "image.npy")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        original, observed, restored = (
            read_png((self.folder / f"{name}.png").read_bytes()) for name in ("original", "observed", "restored")
        )
        np.testing.assert_array_equal(original, image)
        expected = conjugate_gradients(*stacked_problem(image), 60).reshape(image.shape)
        np.testing.assert_allclose(restored, expected.clip(0, 255), atol=1)
        self.assertLess(3 * np.std(restored - image), np.std(observed - image))

    def test_deblur_names_what_it_cannot_use(self):
        np.save(self.folder / "vector.npy", np.ones(3, np.float32))
        for name, cause in (("missing.npy", "No such file"), ("vector.npy", "no matrix")):
            result = run("examples/deblur", self.folder, self.folder / name)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(cause, result.stderr)

    def test_waveform_agrees_with_interp(self):
        result = run("examples/waveform", self.folder / "strains.npy")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        coarse, fine = np.geomspace(20, 276, 512), 20 + np.arange(1 << 15) / 128
        for mass, strain in zip(range(8, 24), np.load(self.folder / "strains.npy"), strict=True):
            amplitude = np.interp(fine, coarse, mass ** (5 / 6) * (coarse / 20) ** (-7 / 6))
            phase = np.interp(fine, coarse, 3 / 128 * (1.5474e-5 * mass * coarse) ** (-5 / 3))
            amplitude[int((1900 / mass - 20) * 128) :] = 0
            np.testing.assert_allclose(strain, amplitude * np.exp(1j * phase), rtol=1e-3)

    @unittest.skipUnless(support.FULL, "it compiles the ceilings too")
    def test_the_benchmark_checks_its_result(self):
        result = run("tools/evcl", "bench", "--size", "13", "--repeats", "1", "convolution")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"convolve_9x9 .* 8192 pixels")


if __name__ == "__main__":
    unittest.main()
