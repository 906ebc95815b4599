"""The command, and a program with MSVC's ABI, under Wine. EVCL_BUILD names the cross build."""

import io
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

BUILD = Path(os.environ["EVCL_BUILD"]).resolve()
ROOT = Path(__file__).resolve().parents[2]
EVERY_BYTE = np.tile(np.arange(256, dtype=np.uint8), 1000)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(suffix=" größe 数")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output_of(self, *command, given=b"", **settings):
        done = subprocess.run(
            command, input=given, capture_output=True, cwd=self.folder, env=os.environ | settings, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout


class Command(Case):
    def evcl(self, *arguments, **options):
        return self.output_of("wine", BUILD / "tools/evcl.exe", *arguments, **options)

    def test_arguments_are_unicode(self):
        x = np.arange(6.0).reshape(2, 3)
        np.savez_compressed(self.folder / "данные.npz", x=x)
        (self.folder / "程序.py").write_bytes(b"a = b = c = x + 1\r\n")
        self.evcl("eval", "-f", "程序.py", "x=данные.npz", "-o", "a=ä.npy", "-o", "b=𝛑.npz", "-o", "c=.\\表.csv")
        np.testing.assert_array_equal(np.load(self.folder / "ä.npy"), x + 1, strict=True)
        np.testing.assert_array_equal(np.load(self.folder / "𝛑.npz")["b"], x + 1, strict=True)
        np.testing.assert_array_equal(np.loadtxt(self.folder / "表.csv", delimiter=","), x + 1)

    def test_a_file_can_replace_its_own_source(self):
        np.savez(self.folder / "a.npz", x=np.arange(3.0))
        self.evcl("eval", "x = x + 1", "x=a.npz", "-o", "x=a.npz")
        np.testing.assert_array_equal(np.load(self.folder / "a.npz")["x"], [1, 2, 3])

    def test_standard_streams_are_binary(self):
        for save in np.save, np.savez:
            given = io.BytesIO()
            save(given, EVERY_BYTE)
            saved = self.evcl("eval", "y = x; x.shape", "x=-", "-o", "y=-", given=given.getvalue())
            np.testing.assert_array_equal(np.load(io.BytesIO(saved)), EVERY_BYTE, strict=True)
        self.assertEqual(self.evcl("eval", "-", given=b"# \x1a\r\n1 + 2\r\n"), b"3\n")

    def test_host_arithmetic_has_64_bits_and_all_digits(self):
        values = "2**62 + 1", "-2**40 // 3", "0.1 + 0.2", "1e-310", "1.7976931348623157e308", "2**0.5"
        printed = self.evcl("eval", "; ".join(f"print({value})" for value in values)).decode().split()
        self.assertEqual(printed, [str(eval(value)) for value in values])

    def test_selftest_runs_each_check_in_a_process(self):
        names = "transfers", "gates", "threads", "timing", "cache"
        report = self.evcl("selftest", "--timeout", "600", *names).decode()
        self.assertCountEqual(re.findall(r"(?m)^ok +(\S+)", report), names)
        self.assertRegex(report, r"(?m)^system +Windows \d")

    def test_selftest_passes_a_device_to_its_children_as_it_is(self):
        name = 'no \\"such" dévice\\'
        command = ["wine", BUILD / "tools/evcl.exe", "selftest", "--timeout", "600", "--device", name]
        done = subprocess.run(command, capture_output=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn(name.encode(), done.stdout)

    def test_bench_times_whole_processes(self):
        self.assertRegex(self.evcl("bench", "--size", "12", "startup").decode(), r"second_process .* 0\S* kernels")


class MsvcCaller(Case):
    def test_it_gets_its_text_and_its_work_is_finished_at_exit(self):
        (self.folder / "CL").symlink_to("/usr/include/CL")
        libraries = {
            "evcl": (BUILD / "lib/evcl.def").read_text(),
            "ucrtbase": "EXPORTS\nputs\nexit\nmemset\nmemcpy\n",
        }
        for name, exports in libraries.items():
            (self.folder / f"{name}.def").write_text(exports)
            self.output_of("lld-link", "/machine:x64", f"/def:{name}.def", f"/out:{name}.lib")
        options = "--driver-mode=cl --target=x86_64-pc-windows-msvc /std:c11 /W4 /WX /GS- /Gs999999 /Zl /I. /c"
        source = ROOT / "tests/windows/msvc_caller.c"
        self.output_of("clang", *options.split(), "/clang:-ffreestanding", f"/I{ROOT}/include", "--", source)
        (self.folder / "floats.c").write_text("int _fltused;\n")
        self.output_of("clang", *options.split(), "floats.c")
        inputs = "msvc_caller.obj", "floats.obj", *(f"{name}.lib" for name in libraries)
        self.output_of("lld-link", "/entry:start", "/subsystem:console", "/nodefaultlib", *inputs)

        folders = f"{BUILD / 'lib'};{os.environ['WINEPATH']}"
        printed = self.output_of("wine", "msvc_caller.exe", WINEPATH=folders, EVCL_TRACE="след.json")
        self.assertEqual(printed.decode().splitlines(), ["[[1.5]", " [6. ]]"])
        events = json.loads((self.folder / "след.json").read_text())["traceEvents"]
        self.assertEqual(sum(event["ph"] == "X" and event["name"] == "add" for event in events), 100)


if __name__ == "__main__":
    unittest.main()
