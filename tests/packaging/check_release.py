"""Today's build keeps an earlier release's ABI, files and commands: check_release.py RELEASE_FOLDER BUILD_FOLDER

ci/compatibility exports and builds the release, and runs this.
"""

import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from headers import headers_of

import abi

RELEASE, BUILD = (Path(argument).resolve() for argument in sys.argv[1:])
DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128".split()


def output_of(*command, folder=None):
    return subprocess.check_output(command, cwd=folder, text=True)


def library_in(build, name):
    return next(build.glob(f"lib/**/lib{name}.so"))


def exports(library):
    return {line.split()[-1] for line in output_of("nm", "--dynamic", "--defined-only", library).splitlines()}


def soname(library):
    return re.search(r"soname: \[(.*)\]", output_of("readelf", "--dynamic", library))[1]


class Release(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.rng = np.random.default_rng(1)

    def test_libraries_keep_their_names_symbols_and_layouts(self):
        for name, compiler in ("evcl", os.environ.get("CC", "cc")), ("evcl-mpi", "mpicc"):
            old, new = library_in(RELEASE / "build", name), library_in(BUILD, name)
            self.assertEqual(soname(old), soname(new))
            self.assertEqual(exports(old) - exports(new), set())
            recorded = abi.parse((RELEASE / "abi" / f"{name}.txt").read_text())
            breaks, _ = abi.compare(recorded, abi.describe(headers_of(name), shlex.split(compiler)))
            self.assertEqual(breaks, [])

    def copy_files(self, build, names, source, target):
        text = "; ".join(f"{name}_copy = {name}" for name in names)
        inputs = [f"{name}={name}.{source}.npy" for name in names]
        outputs = [word for name in names for word in ("-o", f"{name}_copy={name}.{target}.npy")]
        output_of(build / "tools/evcl", "eval", text, *inputs, *outputs, folder=self.folder)

    def test_its_npy_files_load(self):
        for dtype in DTYPES:
            arrays = {}
            for index, shape in enumerate([(), (0, 2), (1200,), (3, 4, 5)]):
                real, imaginary = self.rng.integers(-100, 100, (2, *shape))
                arrays[f"x{index}"] = np.array(real + 1j * imaginary if "complex" in dtype else real).astype(dtype)
                np.save(self.folder / f"x{index}.numpy.npy", arrays[f"x{index}"])
            self.copy_files(RELEASE / "build", arrays, "numpy", "old")
            self.copy_files(BUILD, arrays, "old", "new")
            for name, expected in arrays.items():
                np.testing.assert_array_equal(np.load(self.folder / f"{name}.new.npy"), expected, strict=True)

    def results_of(self, build, arguments):
        """The numbers that the command prints, and the arrays of its files."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copytree(RELEASE / "examples", folder / "examples")
        np.save(folder / "x.npy", np.random.default_rng(1).random((100, 100), np.float32))
        printed = output_of(build / "tools/evcl", *shlex.split(arguments), folder=folder)
        files = {path.name: np.load(path) for path in folder.glob("*.npy")}
        return files | {"printed": np.array(printed.split(), float)}

    def test_the_commands_of_its_manual_give_its_results(self):
        pages = [RELEASE / "README.md", *RELEASE.glob("docs/*.md")]
        pattern = re.compile(r"^ *(?:build/tools/)?evcl (eval '.*)$", re.MULTILINE)
        commands = list(itertools.chain.from_iterable(pattern.findall(page.read_text()) for page in pages))
        self.assertTrue(commands)
        for arguments in commands:
            old, new = self.results_of(RELEASE / "build", arguments), self.results_of(BUILD, arguments)
            self.assertEqual(old.keys(), new.keys())
            for name, expected in old.items():  # sums may add in another order
                np.testing.assert_allclose(new[name], expected, 1e-5, 1e-5, err_msg=arguments, strict=True)


unittest.main(argv=sys.argv[:1])
