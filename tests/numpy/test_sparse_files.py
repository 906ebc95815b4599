"""Matrix Market and SciPy's sparse archives, to and from SciPy, in C and in the command."""

import ctypes as c
import io
import itertools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import binding
import numpy as np
import scipy.io
import sparse_support
import support
from scipy import sparse
from sparse_support import Csr, raw, whole_numbers, with_row_lengths
from test_programs import BUILD

GENERAL = "%%MatrixMarket matrix coordinate real general\n"
PLAIN = GENERAL + "2 3 3\n1 1 1.5\n2 3 -200\n1 2 0.25\n"


class Files(sparse_support.TestCase):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.mtx, self.npz = self.folder / "a.mtx", self.folder / "a.npz"
        self.rng = support.generator("sparse files")

    def load(self, path):
        matrix = Csr()
        binding.call("csr_load", binding.Event, self.device.queue, c.byref(matrix), bytes(path), None)
        self.device.finish()
        return sparse_support.get(matrix)

    def save(self, path, matrix):
        binding.call("csr_save", c.c_int, self.device.queue, bytes(path), c.byref(sparse_support.put(matrix)), None)
        self.device.finish()

    def assert_unreadable(self, path, cause):
        with self.subTest(cause), self.assertRaises(binding.RefusedError) as refusal:
            self.load(path)
        self.assertIn(cause, str(refusal.exception))

    def test_every_kind_of_matrix_market(self):
        symmetries = {
            "general": lambda x: x[:, :17],
            "symmetric": lambda x: x + x.T,
            "skew-symmetric": lambda x: x - x.T,
            "hermitian": lambda x: x + x.T.conj(),
        }
        for dtype, (symmetry, shaped) in itertools.product((np.float64, np.complex128, np.int64), symmetries.items()):
            x = whole_numbers(self.rng, (30, 30), dtype) * (self.rng.random((30, 30)) < 0.2)
            x = shaped(x if dtype == np.int64 else x * self.rng.random((30, 30)))
            with self.subTest(dtype=dtype, symmetry=symmetry):
                for field in (None, "pattern"):
                    scipy.io.mmwrite(self.mtx, sparse.coo_array(x), symmetry=symmetry, field=field)
                    self.assert_canonical(self.load(self.mtx), scipy.io.mmread(self.mtx))
                scipy.io.mmwrite(self.mtx, x, symmetry=symmetry)
                self.assert_same(self.device.evaluate("load", bytes(self.mtx)), x, signed_zeros=False)

    def test_entries_in_any_order_and_repeated(self):
        for shape, order in itertools.product(((40, 30), (5000, 2**40), (1, 1)), ("random", "columns", "rows")):
            rows, columns = (self.rng.integers(0, length, 3000) for length in shape)
            places = {"random": slice(None), "columns": columns.argsort(), "rows": np.lexsort((columns, rows))}[order]
            scipy.io.mmwrite(
                self.mtx, sparse.coo_array((whole_numbers(self.rng, 3000), (rows[places], columns[places])), shape)
            )
            with self.subTest(shape=shape, order=order):
                loaded = self.load(self.mtx)
                self.assert_canonical(loaded, scipy.io.mmread(self.mtx))
                self.assertEqual(loaded.indices.dtype, np.int64 if shape[1] > 2**31 else np.int32)

    def test_text_as_people_save_it(self):
        for text in (
            PLAIN.replace("\n", "\r\n"),
            PLAIN.replace("\n", "\r"),
            "\ufeff" + PLAIN.rstrip(),
            "\n" + PLAIN.replace("\n", " \n\n\t").replace(" ", "\t "),
            PLAIN.replace(" ", "\u00a0"),
            PLAIN.upper()[1:] + "% the end\n",
            PLAIN.replace("general\n", 'general\n% "größe # \n%\n').replace("1.5", "+.15D+01 % so"),
            PLAIN.replace("1 2 0.25", "1.0 2e0 25e-2"),
        ):
            (path := self.folder / "unnamed").write_bytes(text.encode())
            with self.subTest(text):
                self.assert_canonical(self.load(path), np.array([[1.5, 0.25, 0], [0, 0, -200]]))
        self.mtx.write_text(GENERAL + "0 7 0\n")
        self.assert_canonical(self.load(self.mtx), np.zeros((0, 7)))

    def test_bad_text_names_its_cause(self):
        for old, new, cause in (
            (GENERAL, "", "does not start with a banner"),
            (" general", "", "line 1: the banner lacks its symmetry"),
            ("real", "text", "line 1: the field is 'text'"),
            ("general", "symmetric", "line 2: a matrix with a symmetry must be square"),
            ("2 3 3", "2 3", "line 2 must have the numbers of rows, columns and entries"),
            ("2 3 3", "-2 3 3", "line 2 must have the numbers"),
            ("2 3 3", f"{2**40} {2**40} 3", "under 2^62 elements"),
            ("2 3 3", f"{2**45} 3 3", "memory"),
            ("2 3 3", "2 3 4", "truncated: it should list 4 entries, but ends after 3"),
            ("2 3 3", f"2 3 {2**60}", "but has room for at most 4"),
            ("2 3 3", "2 3 2", "line 5 is one more than the 2 entries"),
            ("1 1 1.5", "0 1 1.5", "line 3: the row is '0', but must be from 1 to 2"),
            ("2 3 -", "2 4 -", "line 4: the column is '4', but must be from 1 to 3"),
            ("1.5", "1,5", "line 3: '1,5' is not a number"),
            ("1.5", "1.5 2", "line 3 has 4 words, but by the banner an entry has 3"),
            ("real", "integer", "line 3: '1.5' is not a value of int64"),
            ("coordinate real general\n2 3 3", "array real general\n1 1", "has no sparse matrix"),
        ):
            self.mtx.write_text(PLAIN.replace(old, new))
            self.assert_unreadable(self.mtx, cause)
        self.mtx.write_bytes(PLAIN.encode("utf-16"))
        self.assert_unreadable(self.mtx, "UTF-16")
        self.mtx.write_text(PLAIN)
        with self.assertRaisesRegex(binding.RefusedError, "load it with evcl_csr_load"):
            self.device.evaluate("load", bytes(self.mtx))

    def test_every_format_of_archive(self):
        for dtype in (np.float64, np.complex64, np.int8, np.bool_):
            a = with_row_lengths(self.rng, self.rng.integers(0, 9, 12), 18, dtype)
            whole = sparse.csr_array(a.toarray())
            bands = sparse.dia_array(
                (np.asfortranarray(whole_numbers(self.rng, (4, 15), dtype)), [-20, -3, 0, 7]), a.shape
            )
            for matrix in (a.tocsc(), a.tocoo(), whole.tobsr((2, 3)), sparse.csr_matrix(whole), bands):
                sparse.save_npz(self.npz, matrix, compressed=dtype == np.float64)
                with self.subTest(dtype=dtype, format=matrix.format):
                    self.assert_canonical(self.load(self.npz), matrix.tocsr())

    def test_an_archive_in_csr_loads_as_it_is(self):
        a = with_row_lengths(self.rng, [2, 0, 2_200_000, 5], 99, index=np.int64)  # so it goes in pieces
        sparse.save_npz(self.npz, a, compressed=False)
        loaded = self.load(self.npz)
        for name in ("data", "indices", "indptr"):
            np.testing.assert_array_equal(getattr(loaded, name), getattr(a, name), strict=True)

    def test_damaged_archives(self):
        good = {"format": "csr", "shape": [2, 3], "data": [1.0, 2], "indices": [0, 2], "indptr": [0, 1, 2]}
        for change, cause in (
            ({"indices": [0, 3]}, "indices[1] is 3, not from 0 to 2"),
            ({"indptr": [1, 1, 2]}, "indptr[0] is 1"),
            ({"indptr": [0, 2, 1]}, "indptr[2] is 1"),
            ({"indptr": [0, 1, 3]}, "indptr[2] is 3"),
            ({"indptr": [0, 2]}, "'indptr' must be a vector of 3"),
            ({"shape": [2]}, "has 2 axes, not 1"),
            ({"shape": [2, -3]}, "is negative"),
            ({"format": "csc", "shape": [2, 2]}, "indices[1] is 2"),
            ({"format": "coo"}, "it lacks 'row'"),
            ({"format": "coo", "row": [0, -1], "col": [0, 0]}, "row[1] is -1"),
            ({"format": "bsr", "data": np.ones((2, 2, 2))}, "blocks do not divide"),
            ({"format": "png"}, "has no sparse matrix"),
        ):
            np.savez(self.npz, **good | change)
            self.assert_unreadable(self.npz, cause)

    def test_scipy_reads_what_is_saved(self):
        for dtype in (np.float64, np.float32, np.complex64, np.uint64, np.int8, np.bool_):
            a = sparse.csr_array(support.random_values(self.rng, np.dtype(dtype), (9, 7)))
            a = sparse.csr_array(a.toarray()[[0, 1, 2, 2]] * np.array([[0], [1], [0], [1]], dtype))
            spare = raw(a.shape, np.append(a.data, a.data[:3]), np.append(a.indices, np.int32([-1, 99, 0])), a.indptr)
            with self.subTest(dtype=dtype):
                self.save(self.npz, spare)
                self.assertIsInstance(back := sparse.load_npz(self.npz), sparse.csr_array)
                self.assert_canonical(back, a)
                self.save(self.mtx, spare)
                back = scipy.io.mmread(self.mtx).tocsr()
                self.assert_canonical(back, a.astype(back.dtype))
                self.assertTrue(np.can_cast(dtype, back.dtype))
                self.assert_canonical(self.load(self.mtx), back)

    def test_a_refused_save_keeps_the_file(self):
        a = sparse_support.laplacian(4)
        self.mtx.write_text(PLAIN)
        with self.assertRaisesRegex(binding.RefusedError, "index 4 is out of range"):
            self.save(self.mtx, raw(a.shape, a.data, a.indices + 1, a.indptr))
        with self.assertRaisesRegex(binding.RefusedError, "as .mtx or .npz"):
            self.save(self.folder / "a.npy", a)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], [PLAIN])

    def command(self, *arguments, given="", status=0):
        command = [BUILD.resolve() / "tools/evcl", *arguments]
        done = subprocess.run(
            command, input=given, cwd=self.folder, env=os.environ, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def test_the_command(self):
        a = sparse.csr_array(scipy.io.mmread(io.StringIO(PLAIN)))
        self.assertEqual(
            self.command("info", "-", given=PLAIN).split()[1:], "mtx - float64 (2, 3) sparse, 3 listed".split()
        )
        self.assertEqual(self.command("eval", "A", "A=-", "-o", "A=a.npz", given=PLAIN), f"{a!r}\n")
        self.assert_canonical(sparse.load_npz(self.npz), a)
        self.assertEqual(self.command("eval", "d['indptr']", "d=a.npz"), "[0 2 3]\n")
        converted = self.command("eval", "pass", "A=a.npz", "-o", "A=-")
        self.assert_canonical(scipy.io.mmread(io.StringIO(converted)).tocsr(), a)

        scipy.io.mmwrite(self.folder / "x.mtx", x := np.arange(6.0).reshape(3, 2))
        self.command(
            "eval", "y = z = A @ x", "--dtype=float32", "A=-", "x=x.mtx", "-o", "y=y.mtx", "-o", "z=z.npy", given=PLAIN
        )
        self.assert_same(scipy.io.mmread(self.folder / "y.mtx"), a @ x)
        self.assertEqual(np.load(self.folder / "z.npy").dtype, np.float32)
        both = self.command("eval", "x = A.data", "A=a.npz", "-o", "x=b.npz", "-o", "A=b.npz", status=1)
        self.assertIn("holds only one", both)


if __name__ == "__main__":
    unittest.main()
