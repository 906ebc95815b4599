"""Each link of the manual, and each page that a source names, exists; and the README's index has every page."""

import re
import unittest

from built import run_tests
from headers import INCLUDE

ROOT = INCLUDE.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link within the repository."""
    for link in re.findall(r"\]\(([^ ():]+)\)", re.sub(r"`[^`]*`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class Links(unittest.TestCase):
    def test_each_has_a_target(self):
        broken = [
            f"{page.name}: {target.name}#{anchor}"
            for page in PAGES
            for target, anchor in links_of(page)
            if not target.exists() or (anchor and anchor not in anchors_of(target))
        ]
        self.assertEqual(broken, [])

    def test_the_index_has_each_page(self):
        listed = {target for target, _ in links_of(ROOT / "README.md")}
        self.assertEqual(set(PAGES) - listed, {ROOT / "README.md"})

    def test_the_pages_that_sources_name_exist(self):
        patterns = ["include/**/*.h", "lib/**/*.[ch]", "clsrc/**/*.cl", "tools/**/*.[ch]", "docs/evcl.1"]
        texts = [source.read_text() for pattern in patterns for source in ROOT.glob(pattern)]
        named = {ROOT / name for text in texts for name in re.findall(r"docs/[\w-]+\.md", text)}
        self.assertIn(ROOT / "docs/files.md", named)
        self.assertEqual(named - set(PAGES), set())


run_tests()
