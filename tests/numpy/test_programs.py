"""The example programs and the evcl command, as a user runs them. EVCL_BUILD names the build folder."""

import itertools
import json
import os
import re
import subprocess
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

import numpy as np

BUILD = Path(os.environ["EVCL_BUILD"])


def run(program, *arguments, **environment):
    for_windows = BUILD / f"{program}.exe"
    command = [*(["wine", for_windows] if for_windows.exists() else [BUILD / program]), *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


class Programs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.rng = np.random.default_rng(1)

    def test_quickstart(self):
        result = run("examples/quickstart", EVCL_DEPENDENCIES="checked")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "15000\n", ""))

    def test_wordcount_agrees_with_wc(self):
        alphabet = np.frombuffer(bytes(range(33, 127)) + b" \t\n\v\f\r" * 6, np.uint8)
        texts = [b"", b" ", b"a", b"a b", b" a\n", b"\r\n\r\n"]
        texts += [self.rng.choice(alphabet, size).tobytes() for size in (17, 2**20 - 1, 2**20, 20_000_003)]
        path = self.folder / "text"
        for text in texts:
            path.write_bytes(text)
            expected = subprocess.check_output(["wc", "-w", path], text=True, env=os.environ | {"LC_ALL": "C"})
            with self.subTest(size=len(text)):
                self.assertEqual(run("examples/wordcount", path).stdout.split(), expected.split())

    def test_wordcount_names_what_it_cannot_read(self):
        for path, cause in ((self.folder / "missing", "No such file"), (self.folder, "Is a directory")):
            result = run("examples/wordcount", path)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(cause, result.stderr)

    def standardize(self, x):
        np.save(self.folder / "in.npy", x)
        return run("examples/standardize", self.folder / "in.npy", self.folder / "out.npy", EVCL_DEPENDENCIES="checked")

    def test_standardize(self):
        x = self.rng.standard_normal((5000, 37)) * self.rng.uniform(1, 100, 37) + self.rng.uniform(-1e4, 1e4, 37)
        x[:, 3] = 0.1
        for matrix in (
            x.astype(np.float32),
            np.asfortranarray(x.astype(">i2")),
            x[:1].astype("f4"),
            x[:0].astype("f4"),
        ):
            with self.subTest(dtype=matrix.dtype, shape=matrix.shape):
                self.assertEqual(self.standardize(matrix).stderr, "")
                wide = matrix.astype(np.float64)
                expected = (wide - wide.mean(0)) / np.where(wide.std(0), wide.std(0), 1) if len(wide) else wide
                np.testing.assert_allclose(np.load(self.folder / "out.npy"), expected, rtol=0, atol=1e-5)

    def test_standardize_keeps_its_output_on_bad_input(self):
        (self.folder / "out.npy").write_text("precious")
        result = self.standardize(np.ones(3, np.float32))
        self.assertEqual(result.returncode, 1)
        self.assertIn("a matrix has 2", result.stderr)
        (self.folder / "text.npy").write_text("no array")
        result = run("examples/standardize", self.folder / "text.npy", self.folder / "out.npy")
        self.assertEqual(result.returncode, 1)
        self.assertIn("not a .npy file", result.stderr)
        self.assertEqual((self.folder / "out.npy").read_text(), "precious")

    def test_chains_checks_its_three_runs(self):
        result = run("examples/chains", "3")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(
            re.findall(r"(?m)^([a-z ]+?) +[\d.]+ ms$", result.stdout), ["in order", "concurrent", "replayed"]
        )

    def test_timeline_is_json_whose_arrows_join_its_slices(self):
        path = self.folder / "trace.json"
        self.assertEqual(run("examples/chains", "2", EVCL_TRACE=str(path)).returncode, 0)
        events = json.loads(path.read_text(), parse_float=Decimal)["traceEvents"]
        slices = sorted((e["tid"], e["ts"], e["ts"] + e["dur"], e["name"]) for e in events if e["ph"] == "X")
        self.assertEqual(sum(name == "add" for *_, name in slices), 20)
        for (row, _, end, _), (next_row, start, _, _) in itertools.pairwise(slices):
            self.assertTrue(row != next_row or end <= start, "slices of one row overlap")
        arrows = {(e["tid"], e["ts"]) for e in events if e["ph"] in "sf"}
        self.assertEqual(arrows, {piece[:2] for piece in slices})

    def test_stream_converts_a_file_larger_than_its_pool(self):
        source, target = self.folder / "in", self.folder / "out"
        for size in (0, 5, 2 * 2**20, 40 * 2**20 + 3):
            source.write_bytes(self.rng.bytes(size))
            result = run("examples/stream", source, target)
            with self.subTest(size=size):
                self.assertIn(f"{size} bytes done", result.stderr)
                self.assertTrue(target.read_bytes() == source.read_bytes().upper())
        self.assertEqual(run("examples/stream", source, source).returncode, 1)
        self.assertEqual(source.stat().st_size, size)

    def test_devices_marks_its_choice(self):
        self.assertEqual(len(re.findall(r"^\* \d", run("tools/evcl", "devices").stdout, re.MULTILINE)), 1)
        self.assertRegex(run("tools/evcl", "devices", EVCL_DEVICE="0").stdout, r"(?m)^\* 0 ")
        result = run("tools/evcl", "devices", EVCL_DEVICE="no such thing")
        self.assertEqual(result.returncode, 1)
        self.assertIn("no device matches", result.stderr)

    def test_bench_checks_the_layers_of_networks(self):
        result = run("tools/evcl", "bench", "--size", "12", "networks")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("conv2d_weight_gradient_float16", result.stdout)

    def test_bench_checks_and_times_a_job(self):
        result = run("tools/evcl", "bench", "--size", "12", "add")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"(?m)^add .* \d+%$")

    def test_bad_usage(self):
        for arguments in ([], ["nonsense"], ["bench", "--size", "x"], ["bench", "no such job"], ["devices", "x"]):
            with self.subTest(arguments=arguments):
                result = run("tools/evcl", *arguments)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertNotEqual(result.stderr, "")


if __name__ == "__main__":
    unittest.main()
