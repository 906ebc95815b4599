"""Includes and calls follow the table of layers in docs/architecture.md: test_layers.py STATIC_LIBRARY"""

import graphlib
import re
import subprocess
import sys
import unittest
from pathlib import Path

from built import run_tests
from headers import COMMENT

ROOT = Path(__file__).resolve().parents[2]
SECTION = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
ROWS = [line.split("|")[1:-1] for line in SECTION.splitlines() if line.startswith("| `lib/")]
FOLDERS = sorted(folder.name for folder in (ROOT / "lib").iterdir() if folder.is_dir())
OS_LAYER = re.compile(r"lib/base/(os[._]|posix/|windows/)|tools/os/|examples/system\.h")
STANDARD_HEADER = re.compile(
    r"(assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|std[a-z]+|string|time)\.h|initializer_list"
)
LIBRARY_HEADER = re.compile(r"(evcl|CL|OpenCL)/.*|(mpi|zip|jansson|vkFFT)\.h")


def row_of(folder):
    return next(i for i, row in enumerate(ROWS) if f"`lib/{folder}/" in row[0])


def includes(folder):
    """Pairs of a file below the folder and a name that it includes."""
    for source in sorted((ROOT / folder).rglob("*.[ch]")):
        for name in re.findall(r'^#\s*include ["<](.*)[">]', source.read_text(), re.MULTILINE):
            yield source.relative_to(ROOT), name


def library_includes(folder):
    """Those that name a file in lib/, however they spell it, with that file's path from there."""
    for source, name in includes(folder):
        target = next((path for path in (ROOT / source.parent / name, ROOT / "lib" / name) if path.exists()), None)
        if target and target.resolve().is_relative_to(ROOT / "lib"):
            yield source, target.resolve().relative_to(ROOT / "lib")


class Layers(unittest.TestCase):
    def test_includes_point_up_the_table(self):
        wrong = [
            f"{source} includes {target}"
            for source, target in library_includes("lib")
            if row_of(target.parts[0]) > row_of(source.parts[1])
        ]
        self.assertEqual(wrong, [])

    def test_folders_of_one_row_form_no_cycle(self):
        """The context embeds a struct from each folder of the runtime, so there only calls are held to that."""
        used = {}
        for source, target in library_includes("lib"):
            folder = source.parent.relative_to("lib")
            if folder != target.parent and folder.parts[0] != "runtime":
                used.setdefault(str(folder), set()).add(str(target.parent))
        self.assertIn("ops/scan", used["ops/sorting"])
        graphlib.TopologicalSorter(used).prepare()

    def test_calls_within_the_runtime_point_up(self):
        order = re.findall(r"^\| `lib/runtime/(\w+)/`", SECTION, re.MULTILINE)
        listing = subprocess.run(["nm", "-A", sys.argv[1]], capture_output=True, text=True, check=True).stdout
        symbols = re.findall(r":runtime_([a-z]+)_(\w+)\.c\.o:[0-9a-f ]+ ([TDRBU]) (\w+)", listing)
        homes = {name: folder for folder, _, kind, name in symbols if kind != "U"}
        self.assertEqual(set(homes.values()), set(order))
        wrong = [
            f"{folder}/{source}.c uses {name}"
            for folder, source, kind, name in symbols
            if kind == "U" and name in homes and order.index(homes[name]) > order.index(folder)
        ]
        self.assertEqual(wrong, [])

    def test_drivers_are_named_in_one_folder(self):
        """Elsewhere the code asks for a quirk of the device, or its family. Comments may say whose it is."""
        named = re.compile(r"pocl|rusticl|rocm|mesa", re.IGNORECASE)
        wrong = [
            str(source.relative_to(ROOT))
            for source in sorted((ROOT / "lib").rglob("*.[ch]"))
            if "runtime/device" not in source.as_posix() and named.search(COMMENT.sub("", source.read_text()))
        ]
        self.assertEqual(wrong, [])

    def test_folders_without_opencl(self):
        without = [name for name in FOLDERS if ROWS[row_of(name)][2].strip() == "no"]
        self.assertIn("base", without)
        call = re.compile(r"\bcl[A-Z]\w+\(|<CL/|<evcl/(interop|evcl)\.h>")
        sources = [source for name in without for source in (ROOT / "lib" / name).rglob("*.[ch]")]
        self.assertEqual([source for source in sources if call.search(source.read_text())], [])

    def test_programs_use_the_public_headers(self):
        allowed = re.findall(r"`([\w/]+\.h)`", SECTION.split("\n|")[0])
        wrong = [
            pair
            for pair in library_includes("tools")
            if str(pair[1]) not in allowed and not OS_LAYER.match(f"lib/{pair[1]}")
        ]
        self.assertEqual([*wrong, *library_includes("examples"), *library_includes("include")], [])

    def test_only_the_os_layer_includes_the_system(self):
        wrong = [
            f"{source.relative_to(ROOT)} includes {name}"
            for folder in ("include", "lib", "tools", "examples")
            for source in sorted((ROOT / folder).rglob("*.[ch]"))
            for name in re.findall(r"^#\s*include <(.*)>", source.read_text(), re.MULTILINE)
            if not OS_LAYER.match(source.relative_to(ROOT).as_posix())
            and not (STANDARD_HEADER.fullmatch(name) or LIBRARY_HEADER.fullmatch(name))
        ]
        self.assertEqual(wrong, [])

    def test_one_public_header_includes_opencl(self):
        self.assertEqual({source.name for source, name in includes("include") if name.startswith("CL/")}, {"interop.h"})


run_tests()
