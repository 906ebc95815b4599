"""The man page and the reference are in step: test_manuals.py COMMAND REFERENCE (NAME SHARED STATIC)..."""

import re
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

from built import defined_symbols, libraries, output_of, run_tests
from headers import INCLUDE

COMMAND, REFERENCE = sys.argv[1:3]
MAN_PAGE = INCLUDE.parent / "docs/evcl.1"


def options_in(text):
    return set(re.findall(r"(?<![\w-])(--[a-z][a-z-]*|-[a-z])\b", text)) - {"--help"}


class ManPage(unittest.TestCase):
    def setUp(self):
        self.page = re.sub(r"\\f[BIRP]", "", MAN_PAGE.read_text()).replace("\\-", "-")
        self.sections = dict(re.findall(r"^\.SS evcl (\S+)\n(.*?)(?=^\.S[SH])", self.page, re.MULTILINE | re.DOTALL))

    def test_it_has_each_command(self):
        listed = re.findall(r"^  (\S+)  ", output_of(COMMAND, "--help"), re.MULTILINE)
        self.assertCountEqual(self.sections, listed)

    def test_it_has_the_options_of_each(self):
        for name, section in self.sections.items():
            if not name.startswith("-"):
                with self.subTest(name):
                    self.assertEqual(options_in(section), options_in(output_of(COMMAND, name, "--help")))

    def test_its_variables_exist(self):
        documented = (INCLUDE.parent / "docs/devices.md").read_text()
        self.assertEqual([name for name in re.findall(r"EVCL_\w+", self.page) if f"`{name}`" not in documented], [])

    @unittest.skipUnless(shutil.which("groff"), "groff is not installed")
    def test_groff_has_no_warnings(self):
        result = subprocess.run(["groff", "-man", "-ww", "-z", MAN_PAGE], check=True, capture_output=True, text=True)
        self.assertEqual(result.stderr, "")


class Reference(HTMLParser):
    def __init__(self):
        super().__init__()
        self.anchors, self.links, self.open_tags, self.text = Counter(), set(), Counter(), ""
        self.feed(Path(REFERENCE).read_text())

    def handle_starttag(self, tag, attributes):
        self.open_tags[tag] += tag != "meta"
        self.anchors.update(value for name, value in attributes if name == "id")
        self.links.update(value[1:] for name, value in attributes if name == "href")

    def handle_endtag(self, tag):
        self.open_tags[tag] -= 1

    def handle_data(self, data):
        self.text += data


class ReferencePage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.page = Reference()

    def test_it_has_each_exported_function(self):
        for _, shared, _ in libraries(sys.argv[3:]):
            self.assertEqual(defined_symbols(shared, "--dynamic") - set(self.page.anchors), set())

    def test_each_link_has_one_target(self):
        self.assertIn("evcl_add", self.page.links)
        self.assertEqual([link for link in self.page.links if self.page.anchors[link] != 1], [])

    def test_no_text_became_a_tag(self):
        self.assertEqual({tag: count for tag, count in self.page.open_tags.items() if count}, {})

    def test_no_comment_is_lost(self):
        shown = " ".join(re.findall(r"\w+", self.page.text))
        for header in INCLUDE.glob("evcl/*.h"):
            for comment in re.findall(r"^/\*.*?\*/", header.read_text(), re.MULTILINE | re.DOTALL):
                self.assertTrue(" ".join(re.findall(r"\w+", comment)) in shown, f"{header.name}: {comment}")


run_tests()
