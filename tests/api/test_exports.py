"""The libraries keep to their own names: test_exports.py (NAME SHARED STATIC)..."""

import sys
import unittest

from built import defined_symbols, libraries, run_tests
from headers import headers_of, read_declarations


class Exports(unittest.TestCase):
    def test_a_shared_library_exports_exactly_what_its_headers_declare(self):
        for name, shared, _ in libraries(sys.argv[1:]):
            declared = {item.function for item in read_declarations(headers_of(name)) if item.function}
            self.assertTrue(declared)
            self.assertEqual(defined_symbols(shared, "--dynamic"), declared)

    def test_a_static_library_has_only_prefixed_names(self):
        for _, _, static in libraries(sys.argv[1:]):
            symbols = defined_symbols(static, "--extern-only")
            self.assertTrue(symbols)
            # Names with two underscores are the compiler's, such as a sanitizer's.
            self.assertEqual([name for name in symbols if not name.startswith(("evcl_", "evi_", "__"))], [])

    def test_the_headers_have_only_prefixed_names(self):
        for name, _, _ in libraries(sys.argv[1:]):
            names = [name for item in read_declarations(headers_of(name)) for name in item.names]
            self.assertEqual([name for name in names if not name.startswith(("evcl_", "EVCL_"))], [])


run_tests()
