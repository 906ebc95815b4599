"""The headers keep the recorded ABI, and the comparison notices breaks: test_abi.py LIBRARY=COMPILER..."""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from built import compilers, run_tests
from headers import INCLUDE, headers_of

import abi

COMPILERS = compilers(sys.argv[1:])
SAMPLE = """
#include <stddef.h>
#define EVCL_API extern
#define EVCL_LIMIT (2 * 8)
#define EVCL_EMPTY ((evcl_pair){-1, 0})
typedef enum evcl_colour { EVCL_RED = 1, EVCL_GREEN } evcl_colour;
typedef struct evcl_pair { int first, second; } evcl_pair;
typedef struct evcl_paint_params {
    size_t size;
    char coats;
    int reserved; /* zero */
    double width;
} evcl_paint_params;
typedef evcl_paint_params evcl_spray_params;
EVCL_API int evcl_paint(evcl_pair where, const evcl_paint_params *params);
EVCL_API void evcl_dry(void);
"""
# Text to replace, its replacement, and what the comparison must then name.
BREAKS = [
    ("EVCL_API void evcl_dry(void);", "", "function evcl_dry"),
    ("evcl_pair where", "evcl_pair *where", "function evcl_paint"),
    ("EVCL_RED = 1,", "EVCL_RED = 1, EVCL_BLUE,", "constant EVCL_GREEN"),
    ("(2 * 8)", "32", "macro EVCL_LIMIT"),
    ("{-1, 0}", "{0, 0}", "macro EVCL_EMPTY"),
    ("first, second", "second, first", "field evcl_pair.first"),
    ("first, second", "first, second, third", "struct evcl_pair"),
    ("double width", "long width", "field evcl_paint_params.width"),
    ("char coats;", "char coats, gloss;", "field evcl_paint_params.gloss"),
    ("typedef evcl_paint_params evcl_spray", "typedef evcl_pair evcl_spray", "typedef evcl_spray_params"),
]
ADDITIONS = [
    ("evcl_dry(void);", "evcl_dry(void);\nEVCL_API void evcl_sand(int grit);", "function evcl_sand"),
    ("EVCL_GREEN }", "EVCL_GREEN, EVCL_BLUE }", "constant EVCL_BLUE"),
    ("double width;", "double width, height;", "field evcl_paint_params.height"),
    ("int reserved;", "int gloss;", "field evcl_paint_params.gloss"),
]


def describe(text):
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "sample.h")
        header.write_text(text)
        return abi.describe([header], COMPILERS["evcl"])


class Abi(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.sample = describe(SAMPLE)

    def compare(self, old, new):
        self.assertEqual(SAMPLE.count(old), 1)
        return abi.compare(self.sample, describe(SAMPLE.replace(old, new)))

    def test_the_recorded_abi_is_kept(self):
        for library, compiler in COMPILERS.items():
            recorded = INCLUDE.parent / "abi" / f"{library}.txt"
            self.assertTrue(abi.check(recorded, abi.describe(headers_of(library), compiler)))

    def test_a_change_to_the_real_headers_is_noticed(self):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copytree(INCLUDE / "evcl", Path(folder, "evcl")))
            text = (copy / "base.h").read_text()
            (copy / "base.h").write_text(text.replace("    EVCL_INT8,", "    EVCL_INT4,\n    EVCL_INT8,"))
            changed = abi.describe([copy / header.name for header in headers_of("evcl")], COMPILERS["evcl"])
        breaks, _ = abi.compare(abi.parse((INCLUDE.parent / "abi/evcl.txt").read_text()), changed)
        self.assertIn('constant EVCL_INT8 was "2", and is now "3"', breaks)

    def test_breaks(self):
        for old, new, culprit in BREAKS:
            breaks, _ = self.compare(old, new)
            self.assertIn(culprit + " ", "\n".join(breaks))

    def test_additions(self):
        for old, new, newcomer in ADDITIONS:
            breaks, additions = self.compare(old, new)
            self.assertEqual(breaks, [])
            self.assertIn(newcomer + " is new", "\n".join(additions))

    def test_spelling_does_not_count(self):
        respelled = SAMPLE.replace("(2 * 8)", "16").replace("evcl_pair where, ", "evcl_pair at, /* or */\n    ")
        self.assertEqual(describe(respelled), self.sample)


run_tests()
