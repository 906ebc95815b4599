"""tools/bench/compare, at a tiny size. EVCL_BUILD names the build folder."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np

COMPARE = Path(__file__).parents[2] / "tools/bench/compare"
EVCL = Path(os.environ["EVCL_BUILD"]) / "tools/evcl"
sys.path.insert(0, str(COMPARE))

from array_jobs import AREAS, ArrayLibrary  # noqa: E402
from checks import TOLERANCE, Checks  # noqa: E402
from results import Results, Row, Timing  # noqa: E402
from targets import verdicts  # noqa: E402
from workload import Workload  # noqa: E402

WRONG_PYTHON = f"""#!{sys.executable}
import runpy, sys, numpy
if sys.argv[1] == "-B":
    numpy.add = numpy.maximum
    sys.path.insert(0, {str(COMPARE)!r})
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")
"""


def compare(*arguments):
    command = [sys.executable, COMPARE, "--evcl", EVCL, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def measure(*arguments):
    return compare("--size", "12", "--repeats", "1", "--peer", "numpy", *arguments)


def made_up(kind, *rows):
    setting = {"device": "a <device>", "kind": kind, "size": 20, "compute_units": 1}
    setting |= dict.fromkeys(["platform", "driver", "version"], "1")
    return Results(setting, {row.job: row for row in rows}, {t.peer: "1" for row in rows for t in row.timings})


def job(name, ms, **peers):
    return Row("basic", name, ms, timings=[Timing(peer, "plain", time, "right", 0) for peer, time in peers.items()])


def verdict_on(target, results, rule=0):
    found = [verdict for verdict in verdicts(results) if verdict.target.startswith(target)][rule]
    return found.status, found.values


class Compare(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_numpy_runs_on_the_same_data(self):
        result = measure("--json", "add", "small_adds")
        self.assertEqual(result.returncode, 0, result.stderr)
        found = json.loads(result.stdout)
        self.assertEqual(list(found["rows"]), ["add", "add+1", "small_adds"])
        if found["setting"]["kind"] != "CPU":
            self.skipTest("NumPy is only compared with a CPU")
        for row in found["rows"].values():
            self.assertEqual([(t["peer"], t["grade"], t["error"]) for t in row["timings"]], [("NumPy", "right", 0)])

    def test_a_wrong_peer_is_noticed_and_a_missing_one_named(self):
        python = self.folder / "python"
        python.write_text(WRONG_PYTHON)
        python.chmod(0o700)
        result = measure("--device", "cpu", "--python", python, "--peer", "cupy", "add")
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stdout, r"(?m)^\| add .*, wrong\)")
        self.assertIn("NumPy's add+1 (plain) is wrong", result.stdout)
        self.assertIn("CuPy was skipped", result.stdout)

    def test_each_check_takes_the_right_result_and_no_other(self):
        rng = np.random.default_rng(1)
        for name in "xy":
            (8 * rng.random((1 << 15) + 16, np.float32)).tofile(self.folder / f"{name}.float32")
        rng.integers(0, 1 << 31, 1 << 13, np.int32).tofile(self.folder / "keys.int32")
        peer, checks = ArrayLibrary(Workload(self.folder, 15), "numpy", "CPU", ""), Checks(Workload(self.folder, 15))
        for area in AREAS:
            for name, forms in peer.jobs(area).items():
                for form_name, form in forms.items():
                    with self.subTest(job=name, form=form_name):
                        peer.spoil_output()
                        size, sample = peer.sample(form())
                        sample = sample.real.astype(np.float64)
                        self.assertLessEqual(checks.error(area, name, size, sample.tolist()), TOLERANCE)
                        self.assertGreater(checks.error(area, name, size + 1, sample.tolist()), TOLERANCE)
                        sample[-1 if area != "random" else slice(None)] *= 0.5
                        sample[-1] += 0.25 + size // 4 * (area != "basic")
                        self.assertGreater(checks.error(area, name, size, sample.tolist()), TOLERANCE)

    def test_verdicts(self):
        self.assertEqual(verdict_on("transposed", made_up("CPU")), ("not measured", {}))
        for kind, status, speed in [("CPU", "missed", 7), ("GPU", "met", 3.5)]:
            results = made_up(kind, job("transpose", 2, NumPy=14, PyTorch=7))
            self.assertEqual(verdict_on("transposed", results), (status, {"transpose": speed}))
        results = made_up("GPU", job("add", 1, PyTorch=1, CuPy=2))
        self.assertEqual(verdict_on("maps", results, 1), ("met in part", {"add": 1}))
        results = made_up("GPU", job("add", 1, PyTorch=1, CuPy=0.9), job("sum", 1, PyTorch=0.96))
        self.assertEqual(verdict_on("maps", results, 1), ("missed", {"add": 0.9}))
        for figure, status in [(50, "met"), (51, "missed")]:
            results = made_up("CPU", Row("startup", "startup", figure=figure))
            self.assertEqual(verdict_on("start-up", results)[0], status)

    def test_a_page_and_a_chart_from_saved_runs(self):
        saved, page, chart = (self.folder / name for name in ("run.json", "page.md", "chart.svg"))
        saved.write_text(json.dumps(made_up("CPU", job("add", 1, NumPy=4), job("sort", 2, NumPy=1)).to_json()))
        page.write_text("before\n<!-- compare: begin -->\nstale\n<!-- compare: end -->\nafter\n")
        self.assertEqual(compare("--load", saved, "--page", page, "--chart", chart).returncode, 0)
        text = page.read_text(encoding="utf-8")
        self.assertRegex(text, r"(?s)^before\n.* 4\.00 \(4\.0×\) .*\*\*1\.00 \(0\.50×\)\*\*.*\nafter\n$")
        self.assertNotIn("stale", text)
        win, loss = ((float(bar.get("x")), float(bar.get("width"))) for bar in ET.parse(chart).iterfind("{*}rect"))
        self.assertAlmostEqual(loss[0] + loss[1], win[0], 0)
        self.assertAlmostEqual(2 * loss[1], win[1], 0)

    def test_bad_input_is_named(self):
        page = self.folder / "page.md"
        page.write_text("no markers")
        for arguments, cause in [
            (["--load", page], "is not what --json prints"),
            (["--page", page], "needs the lines"),
            (["no such job"], "neither a job"),
            (["--evcl", self.folder / "absent"], "absent"),
        ]:
            with self.subTest(arguments=arguments):
                result = compare(*arguments)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn(cause, result.stderr)
                self.assertNotIn("Traceback", result.stderr)
        self.assertEqual(page.read_text(), "no markers")


if __name__ == "__main__":
    unittest.main()
