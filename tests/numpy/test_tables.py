"""Tables against numpy.loadtxt, Python's float() and its csv module."""

import csv
import decimal
import io
import itertools
import math
import random
import unittest

import file_support
import numpy as np
import support
from binding import RefusedError

NAN = math.nan
CLEAN = np.array([[1, 1234.5, 0.25], [2, -17.25, 3.5], [3, 0.125, 12], [4, 1e-30, 7.75]])
NAMES = ["id", "net price", "weight"]


def written(rows, separator=",", mark=".", quoting=csv.QUOTE_MINIMAL, line_end="\n"):
    text = io.StringIO()
    cells = [[repr(float(x)).replace(".", mark) if isinstance(x, float) else x for x in row] for row in rows]
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(cells)
    return text.getvalue()


def any_doubles(rng, count):
    """Every exponent, values of few digits, powers of two and ten, and the neighbours of those."""
    bits = rng.integers(0, 2**64, count, np.uint64).view(float)
    short = np.round(rng.normal(size=count) * 1000) / 10.0 ** rng.integers(0, 9, count)
    powers = np.concatenate([2.0 ** np.arange(-1074, 1024), [float(f"1e{n}") for n in range(-323, 309)]])
    near = [np.nextafter(powers, 0), np.nextafter(powers, np.inf)]
    special = support.special_values(np.dtype(float))
    return np.concatenate([bits[~np.isnan(bits)], short, rng.normal(size=count), powers, *near, special])


class Reading(file_support.TestCase):
    def read(self, text, name=None, **options):
        return self.load(self.write("table.csv", text), name, **options)

    def test_what_savetxt_writes(self):
        rng = support.generator()
        shapes = [(1, 1), (1, 4), (4, 1), (3, 2), (5000, 7), (3, 9000)]
        for shape, form, separator in itertools.product(shapes, ["%.18e", "%.3f", "%12.5g", "%d"], " ,\t"):
            path = self.folder / "table.txt"
            np.savetxt(path, rng.normal(size=shape) * 100, form, separator, header="a note", footer="the end")
            for ndmin in (0, 1, 2) if 1 in shape else (0,):
                with self.subTest(shape=shape, form=form, separator=separator, ndmin=ndmin):
                    expected = np.loadtxt(path, delimiter=separator.strip() or None, ndmin=ndmin)
                    self.assert_same(self.load(path, ndmin=ndmin), expected)

    def test_numbers_are_rounded_as_python_does(self):
        rng = support.generator()
        values = any_doubles(rng, 3000)
        texts = [form % x for x in values.tolist() for form in ("%r", "%.18e", "%.15g", "%.25e")]
        with decimal.localcontext(prec=800):
            for x in rng.choice(values[np.abs(values) < 1e308], 3000).tolist():
                tie = (decimal.Decimal(x) + decimal.Decimal(math.nextafter(x, math.inf))) / 2
                texts += [f"{tie:e}", f"{tie:.18e}", f"{tie.next_plus():e}", f"{tie.next_minus():e}"]
        texts += ["1e309", "-1e-400", "1e99999999999999999999", "0e400", ".5", "5.", "+1E+2", "-Infinity", "NaN"]
        texts += ["9007199254740993", "18446744073709551616", "0.00000000000000000000001", "007"]
        for quote in ("", '"'):
            found = self.read("".join(f"{quote}{text}{quote}\n" for text in texts))
            self.assert_same(found, np.array([float(text) for text in texts]), [np.array(texts, object)])

    def test_every_dialect_gives_the_same_array(self):
        quotes, line_ends = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ["\n", "\r\n", "\r"]
        for *dialect, start in itertools.product(",;\t ", ".,", quotes, line_ends, ["", "\ufeff"]):
            with self.subTest(dialect=dialect, start=start):
                self.assert_same(self.read(start + written(CLEAN, *dialect)), CLEAN)
                text = start + written([NAMES, *CLEAN], *dialect).rstrip()
                self.assert_same(self.read(text), CLEAN)
                self.assert_same(self.read(text, "id"), CLEAN[:, 0])
                self.assert_same(self.read(text, ["3", "Net Price"]), CLEAN[:, [2, 1]])

    def test_what_stands_around_the_rows_is_passed_over(self):
        titles = [[["Prices"]], [["Prices, 2024", "", ""], ["", "", ""]], [["Run", "7"], []], [["2024"]], [["# note"]]]
        for title, gap, separator in itertools.product(titles, [[], ["", "", ""], ["# 1 2 3"], ["  "]], ",;\t"):
            text = written([*title, NAMES, *CLEAN[:2], gap, *CLEAN[2:], gap], separator)
            with self.subTest(text=text):
                self.assert_same(self.read(text), CLEAN)
                self.assert_same(self.read(text, "weight"), CLEAN[:, 2])

    def test_long_tables_with_text_gaps_and_comments(self):
        """Plain rows and others alternate, and the reader's window ends at every kind of place."""
        labels = ["Oslo", "New York", "Zürich", 'a "b"', "c,d;e", "two\nlines", "", "no. #1", "7"]
        for separator, mark, line_end in [",.\n", ";,\r", ("\t", ".", "\r\n"), (",", ",", "\r\n")]:
            rng = support.generator(separator, mark)
            values = np.round(rng.normal(size=(12000, 3)) * 1000) / 10.0 ** rng.integers(0, 5, (12000, 3))
            values[rng.random(values.shape) < 0.02] = NAN
            rows = [["a", "label", "b", "c"]]
            for i, row in enumerate(values.tolist()):
                a, b, c = ("" if math.isnan(x) else x for x in row)
                rows.append([a, labels[i % len(labels)] or ("x" if b == "" else ""), b, c])
                if i % 97 == 0:
                    rows += [[], ["# a note"]]
            text = written(rows, separator, mark, line_end="\r\n").replace("\r\n", line_end)
            with self.subTest(separator=separator, mark=mark):
                self.assert_same(self.read(text, ["c", "a", "b", "a"]), values[:, [2, 0, 1, 0]])
                line = len(text.splitlines()) + 1
                late = text + written([["1", "x", "oops", "2"], ["1", "x", "2", "3"]], separator)
                self.assert_refused(rf"line {line}, column 3 \('b'\): 'oops' is text", self.read, late, "b")

    def outcome(self, path, name, **options):
        try:
            return self.load(path, name, **options).tobytes()
        except RefusedError as refusal:
            return str(refusal)

    def test_plain_rows_read_as_any_others(self):
        """The option missing sends every row the long way, and this text is in none."""
        rng = random.Random(support.SEED)
        odd = ["", " 7 ", "1.", ".5", "1e", "1e+5", "1.250", "2,5", "1,250", "-", "x y"]
        odd += ['"3"', '"a""', "4#", "#", "5\t"]
        for _ in range(5000 if support.FULL else 500):
            separator, usual = rng.choice(",;\t "), rng.choice([["1", "-20"], ["0.5", "3e-2"], ["1,5"], ["a", "1"]])
            cells = [[rng.choice(odd if rng.random() < 0.1 else usual) for _ in range(3)] for _ in range(5)]
            text = "".join(separator.join(row) + rng.choice(["\n", "\r\n", "\r", " \n"]) for row in cells)
            path, name = self.write("table.csv", text[: rng.choice([-1, None])]), rng.choice([None, ["1"], ["3"]])
            self.assertEqual(self.outcome(path, name), self.outcome(path, name, missing="?"), repr(text))

    def test_small_cases(self):
        cases = [
            ("1,,3\n,5,\n", {}, [[1, NAN, 3], [NAN, 5, NAN]]),
            ("1,2,\n3,4,\n", {}, [[1, 2], [3, 4]]),
            (" 1 , 2 # one\n3,\t4#two\n", {}, [[1, 2], [3, 4]]),
            ("1 \t 2\n  3 4  \n", {}, [[1, 2], [3, 4]]),
            ("sep=;\na;b\n1,5;\u22122\n", {}, [1.5, -2]),
            ('a\n1\n""\n3\n', {}, [1, NAN, 3]),
            (",a,b\n0,1.5,2\n1,3,4\n", {"name": "a"}, [1.5, 3]),
            ("# a b\n1 2\n3 4\n", {"name": "b"}, [2, 4]),
            ("a;b\n", {}, np.empty((0, 2))),
            ("a,b\n", {"name": "b"}, []),
            ("1,5\n2,25\n3\n", {"decimal": ","}, [1.5, 2.25, 3]),
            ("1|2\n3|4\n", {"separator": "|"}, [[1, 2], [3, 4]]),
            ("1.234;2\n1.234,5;4\n", {"thousands": "."}, [[1234, 2], [1234.5, 4]]),
            ("1,2\n-999,4\n5,-999\n", {"missing": "-999"}, [[1, 2], [NAN, 4], [5, NAN]]),
            ("a,b\nm,s\n1,2\n", {"header": 1, "skip_rows": 2, "name": "b"}, [2]),
            ("land,2019,2020\nA,1,2\nB,3,4\n", {"header": 1, "name": "2020"}, [2, 4]),
            ("1,2\n3,4\n5,6\nSource: us\n", {"max_rows": 3}, [[1, 2], [3, 4], [5, 6]]),
            ("k,v\nA,1\nB,2\nTotal,3\n", {"max_rows": 2, "name": "v"}, [1, 2]),
            ("k,v\nA,1\nB,2\nTotal,3\n", {"max_rows": 3, "name": "v"}, [1, 2, 3]),
        ]
        for text, options, expected in cases:
            with self.subTest(text=text, options=options):
                self.assert_same(self.read(text, **options), np.array(expected, float))

    def test_other_dtypes(self):
        for dtype in (dtype for dtype in self.device.dtypes if dtype.kind in "iuf"):
            values = support.special_values(dtype)
            self.assert_same(self.read("\n".join(map(repr, values.tolist())), dtype=dtype), values)
        self.assert_refused("line 2, column 1: '128' is not a value of int8", self.read, "1\n128\n", dtype="i1")
        self.assert_refused("line 2, column 2: '0.5' is not a value of int32", self.read, "1,2\n3,0.5\n", dtype="i4")

    def test_a_refusal_names_the_place_and_the_cause(self):
        cases = [
            ("a,b\n1,2\n3,n/a\n4,5\n", None, r"line 3, column 2 \('b'\): 'n/a' is text.*missing"),
            ("a,b\n1,2\n#N/A,3\n", None, "line 3, column 1 .* is text"),
            ("NA,NA\n1,2\n3,4\n", None, "line 1, column 1: 'NA' is text"),
            ("1,2\n3,4\n5\n6,7\n", None, "line 3 ends after column 1, but line 1 has 2"),
            ("1,2\n3,4\n5,6,7\n", None, "line 1 ends after column 2, but line 3 has 3"),
            ("1.5,2\n3,4\nSource: us\n", None, "line 3 .*footer.*max_rows"),
            ("a;b\n1;2\n1.234;2\n", None, "line 3, column 1 .* ambiguous: the point"),
            ('a,b\n1,"2,500"\n', None, "line 2, column 2 .* ambiguous: the comma"),
            ("1;2\n1.5;2\n3;4,5\n", None, "line 3, column 2: '4,5' has a decimal comma, but line 2"),
            ("x\n1,5\n2,25\n", None, "line 2, column 1 is ambiguous: the comma"),
            (",0,1\n0,5,6\n", None, "line 1 is ambiguous.*numbers the columns"),
            ("land,2019,2020\nA,1,2\nB,3,4\n", ["2"], "line 1 is ambiguous.*years"),
            ("k,v\nA,1\nB,2\nTotal:,3\n\n", "v", "line 4, column 1 is ambiguous: 'Total'.*max_rows"),
            ("k,v\nA,1\n#12,2\n", "v", "line 3, column 1 is ambiguous: '#'"),
            ('1,2\n3,"4\n5,6\n', None, "line 2 has a quote that is never closed"),
            ("a,a\n1,2\n", "a", "'a' is ambiguous"),
            ("a,b\n1,2\n", "c", "no column 'c'; it has 'a', 'b'"),
            ("1,2\n3,4\n", "a", "no header"),
            ("1,2\n3,4\n", ["3"], "no column 3"),
            ("1,2\n".encode("utf-16"), None, "UTF-16"),
            ("1,2\n3,4\n5,6\n7,\0\n", None, "line 4 has a zero byte"),
            ("", None, "empty"),
        ]
        for text, name, pattern in cases:
            with self.subTest(text=text):
                self.assert_refused(pattern, self.read, text, name)


class Writing(file_support.TestCase):
    def test_floats_read_back_exactly(self):
        values = any_doubles(support.generator(), 5000)
        path = self.save("table.csv", {"x": values})
        self.assert_same(np.loadtxt(path), values)
        self.assert_same(self.load(path), values)
        usual = np.array([0.1, -2.5, 100, 1234.5678, 1e-4, 1.5e-5, 1e15, 1e16, 1e23, 1 / 3, 0, -0.0, np.inf, NAN])
        self.assertEqual(self.save("table.csv", {"x": usual}).read_text().split(), list(map(repr, usual.tolist())))

    def test_every_dtype_and_kind_of_table(self):
        kinds = {"csv": ",", "tsv": "\t", "txt": None}
        for dtype, kind in itertools.product((dtype for dtype in self.device.dtypes if dtype.kind != "c"), kinds):
            values = np.resize(support.special_values(dtype), (14, 2))
            path = self.save(f"table.{kind}", {"x": values})
            with self.subTest(dtype=dtype.name, kind=kind):
                self.assert_same(np.loadtxt(path, dtype, delimiter=kinds[kind]), values)
                self.assert_same(self.load(path), values.astype(float))

    def test_arrays_stand_side_by_side_under_their_names(self):
        arrays = {"n": np.array([1, 2]), "m": np.array([[0.5, 1.25], [3, 4]])}
        self.assertEqual(self.save("table.csv", arrays).read_text(), "n,m[0],m[1]\n1,0.5,1.25\n2,3.0,4.0\n")
        self.assert_same(np.loadtxt(self.save("table.txt", arrays)), np.column_stack(list(arrays.values())))
        self.assertEqual(self.save("table.csv", {"n": arrays["n"]}, header=True).read_text(), "n\n1\n2\n")

    def test_names_stay_text(self):
        risky = ["=1+1", "+a", "-a", "@SUM(A1)", " =x", "\t=x", "007", "1e5", "nan", "TRUE", "MARCH1", "'=x"]
        plain = ["a,b", 'say "hi"', "two\nlines", "#1", "größe", "a;=b", "it's"]
        arrays = {name: np.array([i, 0.5]) for i, name in enumerate(risky + plain)}
        with self.save("table.csv", arrays).open(newline="", encoding="utf-8") as file:
            self.assertEqual(next(csv.reader(file)), ["'" + name for name in risky] + plain)
        for kind in ("csv", "tsv"):
            path = self.save(f"table.{kind}", arrays)
            self.assert_same(self.load(path, list(arrays)), np.column_stack(list(arrays.values())))

    def test_what_is_no_table_leaves_the_old_one(self):
        path = self.write("table.csv", "old")
        self.assert_refused("complex", self.save, path.name, {"x": np.ones(2, "c8")})
        self.assert_refused(r"shape \(1,1,1\)", self.save, path.name, {"x": np.ones((1, 1, 1))})
        self.assert_refused("'x' has 2 rows, but 'y' has 3", self.save, path.name, {"x": np.ones(2), "y": np.ones(3)})
        self.assertEqual((path.read_text(), list(self.folder.iterdir())), ("old", [path]))


class Command(file_support.TestCase):
    TABLE = "Sales\n\ncity;price;count\nOslo;1,5;2\nRome;2,25;4\n"

    def test_columns_in_and_out(self):
        self.write("in.csv", self.TABLE)
        program = """price = d['price']; n = d["count"]"""
        self.command("eval", program, "d=in.csv", "-o", "price=out.csv", "-o", "n=out.csv")
        self.assertEqual((self.folder / "out.csv").read_text(), "price,n\n1.5,2.0\n2.25,4.0\n")
        self.assertIn(b"line 4, column 1 ('city')", self.command("eval", "d", "d=in.csv", status=1))

    def test_pipes(self):
        arguments = "eval", "y = d", "d=-", "--columns", "count,2", "--max-rows", "1", "--save-as", "tsv", "-o", "y=-"
        self.assertEqual(self.command(*arguments, piped=self.TABLE.encode()), b"2.0\t1.5\n")

    def test_info(self):
        self.write("in.csv", self.TABLE)
        text = " cannot be loaded: has text"
        expected = ["- float64 (2, 3)" + text, "city float64 (2,)" + text, "price float64 (2,)", "count float64 (2,)"]
        self.assertEqual(self.info("in.csv"), ["in.csv: csv", *expected])

    def test_more_digits_and_elements(self):
        x = np.arange(1200) / 7
        np.savetxt(self.folder / "x.txt", x)
        printed = self.command("eval", "x", "x=x.txt", "--precision", "13", "--threshold", "all", "--line-width", "99")
        self.assertEqual(printed.decode(), np.array2string(x, 99, 13, threshold=x.size) + "\n")


if __name__ == "__main__":
    unittest.main()
