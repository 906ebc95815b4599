"""Each public function with a wait list has a gated test: test_gates.py LIBRARY... (-- COMMAND...)...

It runs the commands, which log the functions that they try. See tests/support/gated.h.
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from built import run_tests
from headers import headers_of, read_declarations

FFT = re.compile(r"evcl_i?r?fftn?")
GROUPS = itertools.groupby(sys.argv[1:], lambda word: word == "--")
LIBRARIES, *COMMANDS = (list(words) for is_separator, words in GROUPS if not is_separator)


class Gates(unittest.TestCase):
    def test_each_function_with_a_wait_list_passes_one(self):
        declarations = [item for library in LIBRARIES for item in read_declarations(headers_of(library))]
        operations = {item.function for item in declarations if item.function and "evcl_wait_list" in item.code}
        self.assertIn("evcl_add", operations)
        with tempfile.NamedTemporaryFile() as log:
            for command in COMMANDS:
                subprocess.run(command, check=True, env=os.environ | {"EVCL_TEST_GATED_LOG": log.name})
            tried = set(Path(log.name).read_text().split())
        print(f"{len(operations & tried)} of {len(operations)} functions were tried")
        unbuilt = set() if os.environ["EVCL_TEST_HAS_VKFFT"] == "true" else set(filter(FFT.fullmatch, operations))
        self.assertEqual(sorted(operations - tried - unbuilt), [], "these lack a gated test")
        if unbuilt:
            self.skipTest(f"without VkFFT, these were not tried: {sorted(unbuilt)}")


run_tests()
