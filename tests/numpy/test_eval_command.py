"""`evcl eval` as a user runs it, on chosen programs and on random ones."""

import contextlib
import io
import os
import re
import signal
import subprocess
import tempfile
import unittest
from functools import partial
from pathlib import Path

import numpy as np
import random_programs
import support
from test_programs import BUILD, run

EVCL = BUILD.resolve() / "tools/evcl"


class Command(support.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.x = np.arange(6, dtype=np.float32).reshape(2, 3)

    def file(self, name, value=None):
        path = self.folder / f"{name}.npy"
        if value is not None:
            np.save(path, value)
        return f"{name}={path}"

    def evaluate(self, *arguments, status=0):
        result = run("tools/evcl", "eval", *arguments)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_saves_and_prints(self):
        text = "z = x * y + sin(x); s = sum(z, axis=0); x.shape"
        result = self.evaluate(text, self.file("x", self.x), "y=2.5", "-o", self.file("z"), "-o", self.file("s"))
        z = self.x * 2.5 + np.sin(self.x)
        self.assertEqual((result.stdout, result.stderr), ("[2 3]\n", ""))
        np.testing.assert_allclose(np.load(self.folder / "z.npy"), z, rtol=1e-6, strict=True)
        np.testing.assert_allclose(np.load(self.folder / "s.npy"), z.sum(0), rtol=1e-6, strict=True)

    def test_a_program_comes_from_a_file(self):
        path = self.folder / "program.py"
        path.write_text("def twice(v):\n    return 2 * v\n\ntwice(n)\n")
        self.assertEqual(self.evaluate("-f", str(path), "n=4").stdout, "8\n")
        self.assertIn("No such file", self.evaluate("-f", f"{path}.none", status=1).stderr)
        self.assertIn("a program before -f", self.evaluate("1", "-f", str(path), status=2).stderr)

    def test_a_terminal_shows_progress_until_a_signal(self):
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([EVCL, "eval", "x = ones(())\nwhile x: pass"], stderr=theirs) as process:
            os.close(theirs)
            shown = b""
            while not re.search(rb"kernels compiled, [1-9]\d* launched", shown):
                shown += os.read(ours, 1000)
            process.send_signal(signal.SIGTERM)
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_numbers_are_read_as_python_reads_them(self):
        for text in ("3", "-3", "18446744073709551615", "2.5e-3", "1-2j", "2j", "-inf", "True"):
            with self.subTest(text=text):
                self.assertEqual(self.evaluate("k", f"k={text}").stdout, f"{np.asarray(eval(text, vars(np)))}\n")
        self.assertEqual(self.evaluate("-k", "k=4").stdout, "-4\n")

    def test_an_input_can_be_replaced_by_another_shape(self):
        self.evaluate("x = x[1]", self.file("x", self.x), "-o", self.file("x"))
        self.assert_same(np.load(self.folder / "x.npy"), self.x[1])

    def test_explain(self):
        text = "m = max(x, 1, keepdims=True); p = x - m\nz = sort(p)"
        result = self.evaluate("--explain", text, self.file("x", np.ones((10, 100), np.float32)), "-o", self.file("z"))
        self.assertRegex(
            result.stdout,
            r"^1\. m@1, p@1: row kernel of shape \(10,100\) over axes 1; 1 kernel, 8 kB\n"
            r"   not fused with the next: that has kernels of its own\n"
            r"2\. z@2: sort of shape \(10,100\); \d kernels?, 8 kB\n"
            r"In all: \d kernels, 16 kB read and written\n$",
        )

    def test_explain_shows_loops(self):
        text = "for i in range(1, 90): x[i] = 2 * x[i - 1]\nfor i in range(1, 200): x[:i] += 1"
        result = self.evaluate("--explain", text, self.file("x", np.ones((200, 8), np.float32)), "-o", self.file("x"))
        self.assertRegex(
            result.stdout,
            r"line 1: a loop of 89 rounds, each with these steps:\n  \d\. line 1: map of shape \(8,\); 1 kernel, 72 B\n"
            r".*\n  \d\. line 1: store by index of shape \(8,\)",
        )
        self.assertRegex(result.stdout, r"\d+ to \d+\. more rounds of the loop in line 2")
        self.assertLess(result.stdout.count("\n"), 24)

    def test_source_and_time(self):
        result = self.evaluate(
            "--source",
            "--time",
            "z = x * y + sin(x); s = sum(z, axis=0)",
            self.file("x", self.x),
            "y=2.5",
            "-o",
            self.file("z"),
            "-o",
            self.file("s"),
        )
        self.assertEqual(re.findall(r"==== (kernel \d+)", result.stdout), ["kernel 1"])
        self.assertIn("sin_float32", result.stdout)
        self.assertRegex(result.stderr, r"^time: \d+\.\d+ ms on ")

    def test_a_failure_leaves_every_file_alone(self):
        x, kept = self.file("x", self.x), self.file("z", self.x[0])
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for arguments, cause in (
            (("z = x; w = x +", x), "line 1, column 15: expected an expression"),
            (("z = x; w = y", x), "unknown name 'y'"),
            (("z = x", x, "-o", self.file("w")), "the program gives no value to 'w'"),
            (("z = x", self.file("x").replace("x.npy", "none.npy")), "x: cannot open"),
            (("z = w = x", x, "-o", f"w={self.folder}/none/w.npy"), "No such file or directory"),
            (("z = w = x", x, "-o", f"w={self.folder}"), "Is a directory"),
            (("z = w = x", x, "-o", "w" + kept[1:]), "both to be saved"),
            (("z = v = w = x", x, "-o", self.file("v"), "-o", f"w={self.folder}/./v.npy"), "both to be saved"),
            (("z = x", x, "--device", "no such device"), "no such device"),
        ):
            with self.subTest(arguments=arguments):
                self.assertIn(cause, self.evaluate("-o", kept, *arguments, status=1).stderr)
                self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_a_tuple_prints_as_its_values(self):
        self.assertEqual(
            self.evaluate("mean(x), argmax(x), x[0]", self.file("x", self.x)).stdout, "2.5\n5\n[0. 1. 2.]\n"
        )

    def test_a_dash_is_standard_input_or_output(self):
        given = io.BytesIO()
        np.save(given, self.x)
        np.save(given, self.x[0])
        command = [EVCL, "eval", "z = x + y; z.shape", "x=-", "y=-", "-o", "z=-"]
        result = subprocess.run(command, input=given.getvalue(), capture_output=True, cwd=self.folder, check=True)
        self.assert_same(np.load(io.BytesIO(result.stdout)), self.x + self.x[0])
        self.assertEqual((result.stderr, list(self.folder.iterdir())), (b"[2 3]\n", []))
        for text in (b"k = 3 # three\rk + 1\r", b"\xef\xbb\xbfk = 3\r\nk + 1"):
            self.assertEqual(
                subprocess.run([EVCL, "eval", "-"], input=text, capture_output=True, check=True).stdout, b"4\n"
            )

    def test_standard_output_is_appended_to(self):
        log = self.folder / "log"
        log.write_bytes(b"before")
        with log.open("ab") as output:
            subprocess.run(
                [EVCL, "eval", "y = x", self.file("x", self.x), "-o", "y=/dev/stdout"], stdout=output, check=True
            )
        self.assertEqual(log.read_bytes(), b"before" + (self.folder / "x.npy").read_bytes())

    def test_a_signal_leaves_no_draft(self):
        names = "abcdef"
        outputs = [word for name in names for word in ("-o", self.file(name))]
        command = [EVCL, "eval", f"{' = '.join(names)} = zeros(2**22); 0", *outputs]
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, preexec_fn=partial(signal.signal, number, signal.SIG_DFL)
            ) as child:
                child.stdout.readline()  # the saving starts after the printing
                while child.poll() is None and not self.has_a_file_open(child.pid):
                    pass
                child.send_signal(number)
            self.assertIn(child.returncode, (-number, 0))
            self.assertLessEqual({path.name for path in self.folder.iterdir()}, {f"{name}.npy" for name in names})

    def has_a_file_open(self, process):
        with contextlib.suppress(OSError):
            return any(str(self.folder) in str(link.readlink()) for link in Path(f"/proc/{process}/fd").iterdir())
        return False

    def test_usage(self):
        self.assertIn("--explain", self.evaluate("--help").stdout)
        for arguments in (
            (),
            ("x", "x"),
            ("x", "1x=2"),
            ("x", "x=1", "x=2"),
            ("x", "-o"),
            ("x", "--fast"),
            ("--device",),
            ("x", "x=1", "--dtype", "int8"),
            ("x", "x=x.bin", "--shape", "3,a"),
            ("x", "--precision=-1"),
            ("x", "--time=1"),
            ("-", "x=-"),
        ):
            with self.subTest(arguments=arguments):
                self.assertIn("usage:", self.evaluate(*arguments, status=2).stderr)

    def test_random_programs_agree_with_numpy(self):
        for number in range(200 if support.FULL else 4):
            program = random_programs.Program(support.generator(number, os.environ.get("EVCL_SCHEDULE")))
            text = program.grow(6)
            words = [self.file(name, x) if name != "k" else f"k={x}" for name, x in program.inputs.items()]
            for name in program.values:
                words += ["-o", f"{name}={self.folder}/{name}.out.npy"]
            with self.subTest(number=number, text=text):
                self.evaluate(text, *words)
                for name, expected in program.values.items():
                    self.assert_same(np.load(self.folder / f"{name}.out.npy"), expected, signed_zeros=False)


if __name__ == "__main__":
    unittest.main()
