"""The public headers as Clang sees them when it imitates MSVC: test_msvc_headers.py FOLDER_WITH_CL"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INCLUDES = [f"-I{ROOT / 'include'}", f"-I{HERE / 'msvc'}", "-isystem", sys.argv[1], "-ffreestanding"]
CLANG_CL = ["clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/Zs", "/W4", "/WX"]
CLANG_CL += [f"/clang:{option}" for option in (*INCLUDES, "-Wpedantic", "-Wno-unused-function")]
HEADERS = [header for header in sorted((ROOT / "include/evcl").glob("*.h")) if header.name != "mpi.h"]

USES = """
#include <evcl/evcl.h>
void use(evcl_queue *q, evcl_array x, evcl_event e);
void use(evcl_queue *q, evcl_array x, evcl_event e)
{
    evcl_max(q, EVCL_OUT(x), evcl_reshape(x, EVCL_SHAPE(2, 3)), EVCL_PARAMS(max, .axes = EVCL_AXES(0)), EVCL_AFTER(e));
    (void)EVCL_NAMES(evcl_let("x", x));
    (void)EVCL_ARGS(x, x);
    (void)EVCL_QUEUES(q, q);
}
"""


def layout_assertions():
    recorded = (ROOT / "abi/evcl.txt").read_text()
    sizes = re.findall(r"(?m)^(?:struct|enum) (\w+): (\d+) bytes", recorded)
    offsets = re.findall(r"(?m)^field (\w+)\.(\w+): at (\d+),", recorded)
    facts = [f"sizeof({name}) == {size}" for name, size in sizes]
    facts += [f"__builtin_offsetof({name}, {field}) == {offset}" for name, field, offset in offsets]
    return [f'_Static_assert({fact}, "");' for fact in facts]


class Headers(unittest.TestCase):
    def compiles(self, command, text=""):
        self.assertEqual(subprocess.run(command, input=text, text=True, check=False).returncode, 0)

    def test_each_alone_and_the_macros(self):
        for language in ["/TC", "/std:c11"], ["/TP", "/std:c++20", "-Wno-missing-field-initializers"]:
            with self.subTest(language=language):
                self.compiles([*CLANG_CL, *language, "--", *HEADERS])
                self.compiles([*CLANG_CL, *language, "-"], USES)

    def test_after_the_macros_of_windows_h(self):
        self.compiles(
            ["clang", "--target=x86_64-w64-mingw32", "-fsyntax-only", "-Werror", *INCLUDES[:-1], "-xc", "-"],
            "#include <windows.h>" + USES,
        )

    def test_structs_have_the_recorded_layout(self):
        assertions = layout_assertions()
        self.assertGreater(len(assertions), 400)
        self.compiles([*CLANG_CL, "/TC", "/std:c11", "-"], "\n".join(["#include <evcl/evcl.h>", *assertions, ""]))


unittest.main(argv=sys.argv[:1])
