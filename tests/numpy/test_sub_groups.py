"""Each kernel that uses sub-groups, against NumPy. ci/portability runs it with each EVCL_SUB_GROUP on Intel's CPU
runtime, where a width that cannot be had is an error. The values are small whole numbers, so that sums are exact.
"""

import unittest

import expressions
import support


def numbers(shape, dtype="float32", below=8):
    return support.generator(shape, dtype).integers(0, below, shape).astype(dtype)


class SubGroups(expressions.TestCase):
    def check(self, text, shapes, dtype="float32", below=8):
        for shape in shapes:
            self.assert_agrees(text, x=numbers(shape, dtype, below))

    def test_reductions_with_teams_of_each_size(self):
        rows = [(301, 4 * length) for length in (5, 9, 17, 40, 70, 300, 700, 1500, 5000)]
        self.check("z = sum(x, axis=1)", [*rows, (1, 300004)])
        self.check("z = argmax(x, axis=1)", rows, "float64", 1000)
        columns = [(3001, 4 * count) for count in (2, 3, 5, 9, 17, 70)] + [(40, 8), (20, 400)]
        self.check("z = sum(x, axis=0)", columns)
        self.check("z = argmin(x, axis=0)", columns, "int8", 100)

    def test_scans_along_and_across_rows(self):
        self.check("z = cumulative_sum(x, axis=1)", [(131, length) for length in (20, 36, 100, 260, 1000, 5000)])
        self.check("z = cumulative_sum(x)", [(300001,)], "int64")
        self.check("z = cumulative_sum(x, axis=0)", [(3001, count) for count in (2, 3, 5, 9, 37)], "complex64")
        self.check("z = cumulative_sum(x, axis=0)", [(40001, 2), (40001, 3), (9001, 20)])
        self.check("z = cumulative_sum(x, axis=1)", [(9001, 8)])

    def test_row_kernels(self):
        text = "y = x - max(x, axis=1, keepdims=True); z = y * sum(y, axis=1, keepdims=True)"
        self.check(text, [(301, length) for length in (5, 100, 1000, 4000)])

    def test_radix_sorts_are_stable(self):
        self.check("z = sort(x)", [(70001,), (3, 5001)], below=1 << 20)
        self.check("z = sort(x)", [(70001,)], "uint8", 256)
        self.check("z = argsort(x, stable=True)", [(70001,), (3, 5001)], "int64", 1000)

    def test_selections_and_medians(self):
        self.check("z = x[x > 3]", [(70001,)])
        self.check("z = median(x, axis=1)", [(5, 301), (5, 4001), (1, 300001)], below=1 << 20)


if __name__ == "__main__":
    unittest.main()
