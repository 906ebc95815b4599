"""The loops that only large arrays of awkward layouts get. Each case shows in its kernel's source that it got them.

All the shapes of a case share a kernel or two. Values are small integers, so that every order of summing is exact.
"""

import os
import re
import unittest

import expressions
import numpy as np
import support

GPU = os.environ.get("EVCL_SCHEDULE") == "gpu"
TILES, FLAT = r"define FLAT 0", r"define FLAT 1"
GATHERED, ACROSS, ROW, COLUMN, STACK = (rf"EACH_TILED.* DO\(\d+, \w+, {kind}\)" for kind in range(5))
TABLE = r"define RANK 4.*ROW_AXIS [01]\n#define COLUMN_AXIS 2"
SOLO, STEPPED, OVERLAPS = r"define SOLO 1", r"load_stepped_\w+\(buffer", r"define OVERLAPS 1"
SHIFTED = r"define LEADING_STREAM"


def values(dtype, *shape):
    """At an odd offset in their buffer, which they end with."""
    rng = support.generator(dtype, shape)
    size = int(np.prod(shape))
    base = rng.integers(0, 2 if dtype == "bool" else 8, size + 1).astype(dtype)
    if base.dtype.kind == "c":
        base.imag = rng.integers(0, 8, size + 1)
    return base[1:].reshape(shape)


class Case(expressions.TestCase):
    def dtypes(self, *quick):
        return [dtype.name for dtype in self.device.dtypes if support.FULL or dtype.name in quick]

    def check(self, text, cpu, gpu=None, outputs="z", **inputs):
        """`cpu` and `gpu` are patterns for the source under each schedule, by default the same."""
        with self.subTest(text=text, **{name: (x.dtype.name, x.shape, x.strides) for name, x in inputs.items()}):
            sources = []
            expected = expressions.with_numpy(text, inputs, outputs.split())
            for name, actual in expressions.with_evcl(text, inputs, outputs.split(), sources).items():
                self.assert_same(actual, expected[name], signed_zeros=False)
            if os.environ.get("EVCL_TUNING"):  # which may choose other loops, whose values must be right too
                return
            for pattern in gpu if GPU and gpu is not None else cpu:
                self.assertTrue(re.search(pattern, sources[0], re.DOTALL), f"the source lacks {pattern}")


class Maps(Case):
    def test_transposed_operands(self):
        for dtype in self.dtypes("uint8", "float32"):
            for rows, columns in ((131, 517), (1025, 259), (5, 7001), (17, 2051)):
                x, y = values(dtype, rows, columns), values(dtype, columns, rows).T
                self.check("z = x * y", [TILES, ACROSS], x=x, y=y)
                self.check("z = x * y", [TILES, ACROSS], x=x[::-1], y=y[:, ::-1])

    def test_several_dtypes_in_one_tile(self):
        x, y, m = (values(dtype, 2, 300, 2 * 67)[:, :, ::-2].mT for dtype in ("complex64", "float16", "bool"))
        self.check("z = where(m, x, y)", [TILES, GATHERED], [TILES, ACROSS], x=x, y=y, m=m)

    def test_transposing_many_short_axes(self):
        self.check("z = copy(x)", [TILES, ACROSS, TABLE], x=values("uint16", 7, 11, 53, 9).T)

    @unittest.skipIf(GPU and not support.FULL, "only a CPU transposes these in registers")
    def test_stacks_of_small_transposed_matrices(self):
        for dtype in self.dtypes("uint8", "float32"):
            for rows, columns in ((16, 16), (17, 29), (31, 18)):
                cpu = [FLAT, GATHERED if dtype == "complex128" else STACK]
                self.check("z = copy(x)", cpu, [], x=values(dtype, 131, columns, rows).mT)

    @unittest.skipIf(GPU, "only a CPU writes past its caches")
    def test_streaming_rows_that_start_anywhere_in_a_line(self):
        x = np.resize(values("uint8", 10007), (5801, 5803))
        self.check("z = copy(x)", [TILES, ACROSS], x=x.T)

    @unittest.skipIf(GPU and not support.FULL, "only a CPU copies these in runs")
    def test_short_runs_of_neighbours_or_of_one_element(self):
        for dtype in self.dtypes("int16"):
            for columns in (7, 8, 21):
                x = values(dtype, 701, 3, 4, columns)
                self.check("z = x * y", [FLAT, GATHERED], [], x=x, y=values(dtype, 701, 3, 4, columns + 1)[..., 1:])
                for y in values(dtype, 701, 3, 1, columns), values(dtype, 701, 1, 4, 1):
                    self.check("z = x * y", [FLAT, GATHERED], [], x=x, y=y)

    def test_planes_become_pixels_and_back(self):
        for dtype in self.dtypes("uint8"):
            for channels in (2, 3, 4, 5, 15):
                self.check("z = copy(x)", [FLAT, ACROSS], x=values(dtype, channels, 17001).T)
            lanes = [] if dtype == "complex128" and GPU else [TILES, STEPPED]
            self.check("z = copy(x)", lanes, [TILES, ACROSS], x=values(dtype, 17001, 3).T)

    def test_short_rows_with_every_kind_of_operand(self):
        for dtype in self.dtypes("float32"):
            for blocks, rows, columns in ((3, 4001, 3), (2, 1100, 15), (30, 611, 2)):
                x, padded = values(dtype, blocks, rows, columns), values(dtype, blocks, rows, columns + 1)
                self.check(
                    "z = x * row + column * padded",
                    [FLAT, ROW, COLUMN, GATHERED],
                    [] if x.itemsize >= 8 else None,  # three such copies do not fit a GPU's tile
                    x=x,
                    row=values(dtype, blocks, 1, columns),
                    column=values(dtype, blocks, rows, 1),
                    padded=padded[:, :, :0:-1],
                )

    def test_many_short_axes_in_place(self):
        x, y = values("int32", 2003, 3, 2, 5), values("int32", 2003, 3, 1, 5)
        self.check("x += y; z = x", [FLAT, GATHERED], x=x, y=y)

    def test_an_output_with_gaps_between_short_rows(self):
        x, y = values("int16", 12001, 5), values("int16", 12001, 3)
        self.check("x[:, 1:4] = y + 1; z = x", [TILES, STEPPED], [], x=x, y=y)

    def test_a_gpu_shifts_the_runs_of_a_tile_into_alignment(self):
        for dtype in self.dtypes("float16"):
            for start in (1, 6):
                x, y = values(dtype, 203, 301), values(dtype, 290, 203).T
                gpu = [TILES] if dtype == "complex128" else [TILES, SHIFTED]  # whose vectors have one lane
                self.check(f"x[:, {start}:{start + 290}] = y; z = x", [TILES], gpu, x=x, y=y)
        x, y = values("float32", 11003, 3), values("float32", 3)
        self.check("x[2:] += y; z = x", [FLAT], [FLAT, SHIFTED], x=x, y=y)

    def test_a_matrix_and_its_own_transpose(self):
        self.check("x *= x.T; z = x", [TILES, ACROSS], x=values("float32", 301, 301))

    def test_small_steps(self):
        for dtype in self.dtypes("float16"):
            a, b, c, d = (values(dtype, 33001 * abs(step) - abs(step) + 1)[::step] for step in (-1, 2, 3, 4))
            self.check("z = a * b + c * d", [rf"\], {step}, count" for step in (-1, 2, 3, 4)], [], a=a, b=b, c=c, d=d)


class Reductions(Case):
    def test_the_first_of_equal_extremes_in_short_and_long_rows(self):
        for shape in [(300, 83), (40, 1000), (3, 70001)]:
            x = (support.generator(shape).random(shape) < 3 / shape[1] ** 0.75).astype("float32")
            self.check("z = argmax(x, axis=1)", [], x=x)

    def test_few_terms_for_many_outputs(self):
        for dtype in self.dtypes("float32"):
            x = values(dtype, 11003, 3)
            self.check("z = sum(x, 1); k = argmax(x, 1)", [SOLO, STEPPED, OVERLAPS], [SOLO], "z k", x=x)
        self.check("z = max(x, 0)", [SOLO, OVERLAPS], [SOLO], x=values("int16", 3, 11003))

    @unittest.skipIf(GPU and not support.FULL, "only a CPU adds these before it widens them")
    def test_sums_of_extreme_bytes_down_columns(self):
        for dtype, extreme in (("uint8", 255), ("int8", -128)):
            x = values(dtype, 303, 131).copy()
            x[:, ::3] = extreme
            self.check("z = sum(x, 0)", ["define SUM_OF_BYTES"], [], x=x)

    def test_an_operand_whose_values_do_not_matter(self):
        self.check("z = sum(isfinite(x))", [], x=values("int16", 200000)[::2])

    @unittest.skipIf(GPU and not support.FULL, "only a CPU has loops of its own for these")
    def test_tall_matrices(self):
        x = values("int32", 40001, 3).copy()
        x[[39999, 40000, 20000, 20016], [0, 1, 2, 2]] = 9
        self.check("z = argmax(x, 0)", [STEPPED, "define STRAND_AXIS 0"], [], x=x)
        for columns in (8, 11, 15):
            self.check("z = sum(x, 0)", [OVERLAPS, "define WIDTH 8"], [], x=values("float32", 4999, columns))

    def test_operands_in_different_orders(self):
        for rows, columns in ((301, 1003), (17, 4001)):
            x, y = values("float32", 2, rows, columns), values("float32", 2, columns, rows).mT
            self.check("z = sum(x * y, 2)", [TILES, ACROSS, "define ROW_AXIS 1"], [], x=x, y=y)
            self.check("z = argmax(x[0] * y[0])", [TILES, ACROSS, "define KEPT 1"], [], x=x, y=y)

    @unittest.skipIf(GPU and not support.FULL, "only a CPU has a loop of its own for these")
    def test_all_of_many_short_rows(self):
        x = values("int32", 20001, 4).copy()
        x[[7001, 7000, 15000], [0, 2, 0]] = 9
        self.check("z = argmax(x)", ["define STRAND_AXIS 1"], [], x=x[:, :3])


class ScansAndSorts(Case):
    def test_short_scans(self):
        alone = ["Many short scans on a GPU"]
        self.check("z = cumsum(x, 1)", [SOLO, STEPPED, OVERLAPS], alone, x=values("float32", 11003, 3))
        for rows in (4, 5, 32):
            self.check("z = cumsum(x, 0)", [SOLO], alone, x=values("float32", rows, 9001))

    @unittest.skipIf(GPU and not support.FULL, "only a CPU has a loop of its own for these")
    def test_tall_scans(self):
        for shape in ((50001, 3), (1, 11003, 3)):
            self.check("z = cumsum(x, -2)", [STEPPED], [], x=values("float32", *shape))

    @unittest.skipIf(GPU and not support.FULL, "only a CPU has a network")
    def test_batches_of_rows_go_through_a_network(self):
        rng = support.generator("network")
        for dtype in (dtype for dtype in self.dtypes("float32") if np.dtype(dtype).itemsize <= 4):
            for length in (2, 3, 31, 128, 1000, 2048, 2049):
                x = support.random_values(rng, np.dtype(dtype), (1203 if length < 1000 else 150, length))
                if x.dtype.kind == "f":  # which a network must leave to a stable sort, and what it can take
                    x[9, :2], x[17, -2:], x[40, :2], x[41, :2] = (0, -0.0), (np.nan, 1), (0, np.inf), (-np.inf, 0)
                sources = []
                actual = expressions.with_evcl("z = sort(x)", {"x": x}, ["z"], sources)["z"]
                self.assert_same(actual, np.sort(x, stable=True))
                self.assertTrue(GPU or "sort_by_network" in sources[0])
                if x.dtype.kind == "f":
                    actual = expressions.with_evcl("z = sort(x, descending=True)", {"x": x}, ["z"])["z"]
                    self.assert_same(actual, -np.sort(-x, stable=True))


if __name__ == "__main__":
    unittest.main()
