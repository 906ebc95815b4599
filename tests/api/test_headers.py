"""Each public header compiles alone, as C11 and as C++20: test_headers.py LIBRARY=COMPILER..."""

import shutil
import subprocess
import sys
import unittest

from built import compilers, run_tests
from headers import INCLUDE, headers_of

STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror", f"-I{INCLUDE}"]
AS_C = ["-xc", "-std=c11", "-Wstrict-prototypes"]
AS_CPP = ["-xc++", "-std=c++20"]


class Headers(unittest.TestCase):
    def compile_each(self, compiler, language, library="evcl"):
        if not shutil.which(compiler[0]):
            self.skipTest(f"{compiler[0]} is not installed")
        # Clang takes a header that is compiled by itself for a program, in which inline functions are unused.
        command = [*compiler, *language, *STRICT, "-Wno-unused-function", *headers_of(library)]
        self.assertEqual(subprocess.run(command, check=False).returncode, 0)

    def test_gcc(self):
        self.compile_each(["gcc"], AS_C)

    def test_gcc_as_cpp(self):
        self.compile_each(["g++"], AS_CPP)

    def test_clang(self):
        self.compile_each(["clang"], AS_C)

    def test_clang_as_cpp(self):
        self.compile_each(["clang++"], AS_CPP)

    def test_other_libraries(self):
        for library, compiler in compilers(sys.argv[1:]).items():
            if library != "evcl":
                self.compile_each(compiler, AS_C, library)
                # MPI's own C++ bindings, which are obsolete, do not pass these warnings.
                self.compile_each([*compiler, "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"], AS_CPP, library)


run_tests()
