"""`evcl tune`, and what later processes make of its file. Arguments: the command, the broken driver, and tests."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EVCL, BROKEN_DRIVER = sys.argv[1:3]
QUICKLY = ("--size", "12", "--seconds", "1")


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def evcl(self, *arguments, status=0, **settings):
        own = {"EVCL_CACHE_DIR": str(self.folder), "EVCL_CACHE_SIZE": "100000000", "EVCL_SCHEDULE": "cpu"}
        done = subprocess.run(
            [EVCL, *arguments], capture_output=True, text=True, env=os.environ | own | settings, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def in_force(self, **settings):
        return re.search("^EVCL_TUNING=(.*)$", self.evcl("tune", "--show", **settings).stdout, re.MULTILINE)[1]


class Stored(Case):
    def test_a_stored_tuning_is_used_while_it_is_sound(self):
        self.assertEqual(self.in_force(), "builtin")
        # The time is up long before the last number, which so keeps its value.
        self.assertIn("There was time for", self.evcl("tune", *QUICKLY, EVCL_TUNING="totals_bytes=4096").stdout)
        self.assertIn("totals_bytes=4096", self.in_force())
        self.assertEqual(self.in_force(EVCL_TUNING="builtin tile_side_bytes=128"), "builtin,tile_side_bytes=128")
        self.assertEqual(self.in_force(EVCL_SCHEDULE="gpu"), "builtin")

        self.evcl("eval", "arange(3) + 1", EVCL_CACHE_SIZE="1")
        self.assertEqual(list(self.folder.glob("*.kernel")), [])
        (path,) = self.folder.glob("*.tuning")
        sound = path.read_bytes()
        for damaged in (b"", sound[:-1], sound + b"\0", sound.replace(b"=4096", b"=8192")):
            path.write_bytes(damaged)
            self.assertEqual(self.in_force(), "builtin")
        path.write_bytes(sound)
        self.assertIn("totals_bytes=4096", self.in_force())
        self.evcl("tune", "--reset")
        self.assertEqual(self.in_force(), "builtin")

    def test_a_number_reaches_the_kernels(self):
        for bytes_, lanes in ((16, 4), (64, 16)):
            shown = self.evcl("eval", "--source", "ones(999, float32)", EVCL_TUNING=f"vector_bytes={bytes_}")
            self.assertRegex(shown.stdout + shown.stderr, f"#define WIDTH {lanes}\n")

    def test_mistakes_are_named(self):
        for text, cause in {
            "vector_bytes=48": 'vector_bytes to "48", which is not 16 times a power of two, up to 64',
            "vector_bytes=": 'vector_bytes to ""',
            "vector_bytes": '"vector_bytes", which is no name=value',
            "vectors=16": '"vectors=16", which is no name=value',
            "x" * 500: "which is no name=value",
        }.items():
            self.assertIn(cause, self.evcl("tune", "--show", status=1, EVCL_TUNING=text).stderr)
        self.assertIn("kernel cache, which is off", self.evcl("tune", status=1, EVCL_CACHE_SIZE="0").stderr)
        self.assertIn("--seconds", self.evcl("tune", "--seconds=0", status=2).stderr)


class Search(Case):
    def test_a_wrong_candidate_never_wins(self):
        """It is the fastest, since it does nothing."""
        broken = {"LD_PRELOAD": BROKEN_DRIVER, "BROKEN_DRIVER": "lost-launches", "BROKEN_SOURCE": "#define WIDTH 4\n"}
        done = self.evcl("tune", "--size", "12", "--seconds", "1000", **broken)
        self.assertIn("vector_bytes=16 is left out. Job 'map': its values are wrong", done.stderr)
        self.assertNotIn("vector_bytes=16", self.in_force())

    def test_every_candidate_of_the_gpu_schedule_is_right(self):
        done = self.evcl("tune", "--size", "18", "--seconds", "1000", EVCL_SCHEDULE="gpu")
        self.assertEqual(done.stderr, "")
        self.assertNotIn("There was time for", done.stdout)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
