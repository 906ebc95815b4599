"""What the tests of this folder are told about the build. Their arguments are not unittest's."""

import subprocess
import sys
import unittest


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries(arguments):
    """Triples of a name, a shared library and a static one."""
    return list(zip(arguments[::3], arguments[1::3], arguments[2::3], strict=True))


def compilers(arguments):
    """The command that finds the headers of each library, from LIBRARY=COMPILER."""
    return {library: compiler.split() for library, _, compiler in (item.partition("=") for item in arguments)}


def defined_symbols(library, scope):
    lines = output_of("nm", scope, "--defined-only", library).splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


def run_tests():
    unittest.main(argv=sys.argv[:1])
