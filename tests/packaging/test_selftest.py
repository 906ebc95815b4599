"""The selftest passes on a good driver, and reports a broken one: test_selftest.py COMMAND BROKEN_DRIVER"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

COMMAND, BROKEN_DRIVER = (Path(argument).resolve() for argument in sys.argv[1:])


class Selftest(unittest.TestCase):
    def report(self, status, *arguments, **settings):
        if "BROKEN_DRIVER" in settings:
            settings["LD_PRELOAD"] = str(BROKEN_DRIVER)
        command = [COMMAND, "selftest", "--timeout", "600", *arguments]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def verdicts(self, report):
        return {name: verdict for verdict, name in re.findall(r"^(\w+) +(\S+) +[\d.]+ s$", report, re.MULTILINE)}

    def test_named_checks_pass(self):
        names = ["transfers", "gated-transfers", "gates", "division"]
        report = self.report(0, *names, EVCL_LANES="16", PASSWORD="swordfish")
        self.assertEqual(self.verdicts(report), dict.fromkeys(names, "ok"))
        for line in r"evcl +\d", r"device +\S", r"versions +OpenCL \d", "setting +EVCL_LANES=16", "4 passed, 0 skipped":
            self.assertRegex(report, "(?m)^" + line)
        self.assertNotIn("swordfish", report)

    def test_what_the_device_lacks_is_skipped(self):
        report = self.report(0, "doubles", EVCL_NO_FP64="1")
        self.assertRegex(report, r"skipped +doubles .*\n +the device has no doubles")

    def test_the_first_wrong_value_is_reported(self):
        report = self.report(1, "transfers", "interop", BROKEN_DRIVER="short-reads")
        self.assertEqual(self.verdicts(report), {"transfers": "FAILED", "interop": "ok"})
        self.assertRegex(report, r"value 998 is 0 instead of \d+ \(int32; 2 of 1000 are wrong\)")

    def test_checks_go_on_after_a_crash(self):
        for way, cause in ("crash", "ended by signal 6"), ("exit", "exited with status 0"):
            report = self.report(1, "gates", "doubles", BROKEN_DRIVER=way, EVCL_NO_FP64="1")
            self.assertEqual(self.verdicts(report), {"gates": "CRASHED", "doubles": "skipped"})
            self.assertIn(cause, report)

    def test_checks_go_on_after_a_hang(self):
        # On a loaded machine even opening the device can take too long, and the next try then allows more.
        for seconds in "3", "30", "300":
            report = self.report(1, "--timeout", seconds, "gates", "division", BROKEN_DRIVER="hang")
            if "opening a device" not in report:
                break
        self.assertEqual(self.verdicts(report), {"gates": "HUNG", "division": "HUNG"})
        self.assertIn("0 passed, 0 skipped, 2 failed", report)

    def test_a_missing_device_is_reported(self):
        self.assertRegex(self.report(1, "--device", "no such device"), r"FAILED +opening a device .*\n.*no such device")

    def test_bad_usage(self):
        self.assertIn("unknown check or option 'sums'", self.report(2, "sums"))
        self.assertIn("--timeout takes a number", self.report(2, "--timeout", "0"))
        self.assertIn("--device needs a value", self.report(2, "--device"))


unittest.main(argv=sys.argv[:1])
