"""The examples that run kernels of their own, against NumPy. EVCL_BUILD names the build folder."""

import os
import re
import struct
import tempfile
import unittest
import zlib
from pathlib import Path

import numpy as np
from scipy import sparse, spatial
from sparse_support import laplacian
from test_programs import run
from test_random import random_seed, random_uniform


def read_png(data):
    """The palette indices of an unfiltered 8-bit image, with every checksum verified."""
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        (length,) = struct.unpack_from(">I", data, at)
        checked = data[at + 4 : at + 8 + length]
        assert struct.unpack_from(">I", data, at + 8 + length) == (zlib.crc32(checked),)
        chunks[checked[:4]] = checked[4:]
        at += 12 + length
    assert list(chunks) == [b"IHDR", b"PLTE", b"IDAT", b"IEND"] and len(chunks[b"PLTE"]) == 3 * 256
    width, height, *form = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, 1 + width)
    assert form == [8, 3, 0, 0, 0] and not rows[:, 0].any()
    return rows[:, 1:]


def escape_counts(width, height):
    half = 1.6 * height / width
    c = (np.linspace(-2.3, 0.9, width) + 1j * np.linspace(half, -half, height)[:, None]).astype(np.complex64)
    z, counts = c.copy(), np.zeros(c.shape, np.uint8)
    for _ in range(255):
        inside = z.real**2 + z.imag**2 <= 4
        counts += inside
        z[inside] = z[inside] ** 2 + c[inside]
    return counts


def recur(rounds, length):
    a, b = np.linspace(1, 2, length, endpoint=False), np.linspace(3, 1, length, endpoint=False)
    f, k = 0, 1
    for _ in range(rounds):
        a, b = (a + b) * 1.25 / k, a * 0.75
        f += a * b + a * a
        k = np.sqrt(a @ b)
    return k, f[0]


def ring(cells, base, strength):
    """Ez in the middle of the floor after each step. The medium is a real oscillator here, with a current."""
    sides, dt = np.array([cells, cells + cells // 4, cells - cells // 4]), 0.5
    kx, ky, kz = np.pi / sides
    x, y, z = np.ogrid[tuple(slice(0, side + 1) for side in sides)]
    e, h, polarisation, current = np.zeros((4, 3, *(sides + 1)))
    h[0] = ky * np.sin(kx * x) * np.cos(ky * (y + 0.5)) * np.cos(kz * (z + 0.5))
    h[1] = -kx * np.cos(kx * (x + 0.5)) * np.sin(ky * y) * np.cos(kz * (z + 0.5))
    live = np.zeros(e.shape, bool)
    live[0, :-1, 1:-1, 1:-1] = live[1, 1:-1, :-1, 1:-1] = live[2, 1:-1, 1:-1, :-1] = True

    def curl(field, direction):
        def change(component, axis):
            return direction * (np.roll(field[component % 3], -direction, axis % 3) - field[component % 3])

        return np.array([change(a + 2, a + 1) - change(a + 1, a + 2) for a in range(3)])

    stiffness = (kx**2 + ky**2 + kz**2) * dt**2  # (resonance * dt / 2) ** 2
    response = stiffness * strength / (1 + stiffness)
    for _ in range(40 * cells):
        free = (dt * current - 2 * stiffness * polarisation) / (1 + stiffness)
        following = live * ((base - response) * e - free + dt * curl(h, -1)) / (base + response)
        moved = free + response * (e + following)
        e, polarisation, current = following, polarisation + moved, 2 * moved / dt - current
        h -= dt * curl(e, 1)
        yield e[2, sides[0] // 2, sides[1] // 2, 0]


class Examples(unittest.TestCase):
    def output_of(self, program, *arguments):
        result = run(f"examples/{program}", *map(str, arguments))
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_mandelbrot(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "set.png"
            self.output_of("mandelbrot", path, 301, 200)
            counts = read_png(path.read_bytes())
            unwritable = run("examples/mandelbrot", folder, "301", "200")
        self.assertEqual(unwritable.returncode, 1)
        self.assertIn("Permission denied" if unwritable.args[0] == "wine" else "Is a directory", unwritable.stderr)
        expected = escape_counts(301, 200)
        self.assertEqual(counts.shape, expected.shape)
        # Near the boundary, long orbits amplify the last bit of the lattice.
        self.assertLess(np.mean(counts != expected), 0.005)
        self.assertLess(np.mean((counts != expected)[expected < 20]), 0.0002)

    def test_neighbours(self):
        count = 20000
        radius, *found = re.findall(r"[\d.]+", self.output_of("neighbours", count))[1:]
        points = random_uniform(random_seed(1), (count, 3), np.float32)
        exact = np.cbrt(30 / (4 * np.pi / 3 * count))
        self.assertAlmostEqual(float(radius), exact, 6)
        tree = spatial.KDTree(points, boxsize=1)
        bounds = []
        for slack in (1 - 1e-6, 1 + 1e-6):  # a pair at the very radius may round either way
            lengths = tree.query_ball_point(points, exact * slack, return_length=True) - 1
            bounds.append([lengths.sum() // 2, lengths.min(), lengths.max()])
        for low, value, high in zip(bounds[0], map(int, found), bounds[1], strict=True):
            self.assertTrue(low <= value <= high, (low, value, high))

    def test_poisson(self):
        side = 40
        _, rounds, _, error = map(float, re.findall(r"\d[\d.e+-]*", self.output_of("poisson", side)))
        t, calls = np.arange(1, side + 1) / (side + 1), []
        g, bend = t * (1 - t) * np.exp(t), t * (t + 3) * np.exp(t)
        b = (np.outer(bend, g) + np.outer(g, bend)).ravel() / (side + 1) ** 2
        u, _ = sparse.linalg.cg(laplacian(side, side), b, rtol=1e-9, callback=calls.append)
        self.assertAlmostEqual(rounds, len(calls), delta=1)
        self.assertAlmostEqual(error / np.abs(u - np.outer(g, g).ravel()).max(), 1, 4)
        self.assertLess(error, 0.2 / side**2)
        self.assertEqual(run("examples/poisson", "1").returncode, 2)

    def test_transformer(self):
        for arguments in ((), (33, 3)):
            error = float(re.search(r"error of (\S+)", self.output_of("transformer", *arguments))[1])
            self.assertTrue(0 < error < 1e-5, error)
        self.assertEqual(run("examples/transformer", "0", "3").returncode, 2)

    def test_recurrence(self):
        for rounds in (3, 200):
            lines = self.output_of("recurrence", rounds, 1000).splitlines()
            pattern = r"(\w+) .* ms +(\d+) launches 0 transfers +k = (\S+), f\[0\] = (\S+)"
            rows = {name: list(map(float, rest)) for name, *rest in (re.fullmatch(pattern, x).groups() for x in lines)}
            self.assertEqual(list(rows), ["builtins", "fused", "replayed", "raw"])
            for _, *result in rows.values():
                np.testing.assert_allclose(result, recur(rounds, 1000), rtol=2e-5)
            self.assertLessEqual(rows["fused"][0], 2 * rounds)
            self.assertEqual(rows["raw"][0], 1)

    def test_fdtd(self):
        cells, k = 12, np.pi * np.linalg.norm([1 / 12, 1 / 15, 1 / 9])
        lines = self.output_of("fdtd", cells).splitlines()
        for line, (base, strength) in zip(lines, [(1, 0), (1.5, 2)], strict=True):
            found, known, _, last = map(float, re.findall(r"[-+]?\d+\.\d+", line))
            self.assertAlmostEqual(known**2 * (base + strength / (1 - (known / (2 * k)) ** 2)), k**2, delta=1e-5)
            history = np.array(list(ring(cells, base, strength)))
            self.assertAlmostEqual(last, history[-1], delta=1e-4 * abs(history).max())
            spectrum = abs(np.fft.rfft(history * np.hanning(history.size), 2**20))
            self.assertAlmostEqual(found, spectrum.argmax() * 2 * np.pi / (0.5 * 2**20), delta=1e-3 * k)

    def test_kmeans(self):
        found = np.array(re.findall(r"found \((.*?), (.*?)\)", self.output_of("kmeans")), float)
        np.testing.assert_allclose(found, [[-4, -3], [-2, 4], [3, -4], [5, 2]], atol=0.05)

    @unittest.skipUnless(os.environ.get("EVCL_TEST_FULL"), "it compiles many kernels")
    def test_pca(self):
        rng = np.random.default_rng(1)
        x = (rng.standard_normal((500, 6)) * np.geomspace(9, 1, 6)) @ np.linalg.qr(rng.standard_normal((6, 6))).Q + 1e4
        variances, axes = (part[..., ::-1] for part in np.linalg.eigh(np.cov(x.T)))
        axes = axes * np.sign(axes[abs(axes).argmax(axis=0), range(6)])
        with tempfile.TemporaryDirectory() as folder:
            table, scores = Path(folder) / "x.csv", Path(folder) / "scores.npy"
            np.savetxt(table, x, delimiter=",")
            shares = np.array(re.findall(r"([\d.]+)%", self.output_of("pca", table, 3, scores)), float)
            np.testing.assert_allclose(shares, 100 * variances[:3] / variances.sum(), atol=1e-3)
            np.testing.assert_allclose(np.load(scores), (x - x.mean(axis=0)) @ axes[:, :3], atol=1e-8)
            self.assertEqual(run("examples/pca", table, "0", scores).returncode, 2)
            self.assertIn("at least 7 rows and columns", run("examples/pca", table, "7", scores).stderr)

    def test_bad_usage(self):
        for command in (["mandelbrot"], ["mandelbrot", "x.png", "0", "5"], ["recurrence", "1x"], ["fdtd", "7"]):
            result = run(f"examples/{command[0]}", *command[1:])
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn("usage", result.stderr)

    def test_the_program_of_the_readme(self):
        root = Path(__file__).parents[2]
        program, sample = root / "examples/direction.txt", root / "examples/sample.npy"
        self.assertIn(program.read_text(), (root / "README.md").read_text())
        result = run("tools/evcl", "eval", "-f", program, f"x={sample}")
        self.assertEqual(result.returncode, 0, result.stderr)
        largest = np.linalg.eigvalsh(np.cov(np.load(sample), rowvar=False))[-1]
        np.testing.assert_allclose(float(result.stdout.split()[-1]), largest, rtol=1e-6)


if __name__ == "__main__":
    unittest.main()
