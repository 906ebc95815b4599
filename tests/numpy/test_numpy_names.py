"""docs/numpy-names.md has every public name of NumPy's, and says of each what a program finds."""

import functools
import re
import unittest
from pathlib import Path

import expressions
import numpy as np

PAGE = Path(__file__).parents[2] / "docs" / "numpy-names.md"
ROWS = dict(re.findall(r"^\| `(.+?)` \| (.*) \|$", PAGE.read_text(), re.MULTILINE))
LEFT_OUT = "**left out:** "
OWNERS = (np.ndarray, np.random.Generator, np.random.RandomState)
# The page follows this version. Older ones have names that were since removed, and newer ones may add some.
IS_CURRENT = np.lib.NumpyVersion(np.__version__).minor == 5


def numpy_has(name):
    if name.startswith("."):
        return any(hasattr(owner, name[1:]) for owner in OWNERS)
    return functools.reduce(lambda owner, part: getattr(owner, part, OWNERS), name.split("."), np) is not OWNERS


class Names(expressions.TestCase):
    @unittest.skipUnless(IS_CURRENT, "the page lists the names of NumPy 2.5")
    def test_the_page_has_numpys_names_and_no_others(self):
        whole = ("linalg", "fft", "random", "emath")
        names = {f"{module}.{name}" for module in whole for name in getattr(np, module).__all__}
        names |= {*np.__all__, *(f".{name}" for owner in OWNERS[:2] for name in dir(owner) if name[0] != "_")}
        modules = {name.split(".")[0] for name in ROWS if "." in name}
        self.assertEqual(sorted(names - set(ROWS) - modules), [])
        depend_on_the_host = {"float128", "complex256"}
        self.assertEqual([name for name in ROWS if not numpy_has(name) and name not in depend_on_the_host], [])

    def test_programs_have_what_the_page_says(self):
        self.assertGreater(len(ROWS), 700)
        for name, remark in ROWS.items():
            text = "f = " + ("x" if name[0] == "." else "np.") + name.replace("ufunc", "add")
            if remark.startswith(LEFT_OUT):
                self.assert_refused(text, f"but evcl does not: {remark.removeprefix(LEFT_OUT)}", x=np.ones((2, 2)))
            else:  # the unknown name comes last, and keeps anything from compiling
                self.assert_refused(text + "; nosuchname", "unknown name 'nosuchname'", x=np.ones((2, 2)))


if __name__ == "__main__":
    unittest.main()
