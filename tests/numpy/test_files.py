""".npy files to and from NumPy, and arrays as text."""

import ctypes as c
import io
import itertools
import tempfile
import unittest
from pathlib import Path

import numpy as np
import support
from binding import call


class Files(support.TestCase):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "array.npy"

    def test_load_what_numpy_writes(self):
        layouts = itertools.product(self.device.dtypes, "<>", "CF", [(1, 0), (2, 0), (3, 0)], [(), (0, 2), (3, 4, 5)])
        for dtype, byte_order, order, version, shape in layouts:
            x = support.random_values(support.generator(), dtype, shape)
            with self.path.open("wb") as file:
                np.lib.format.write_array(file, x.astype(dtype.newbyteorder(byte_order), order), version)
            with self.subTest(dtype=byte_order + dtype.name, order=order, version=version, shape=shape):
                self.assert_same(self.device.evaluate("load", bytes(self.path)), x)

    def test_large_arrays_in_fortran_order(self):
        for shape, dtype in (((300007, 3, 5), ">i4"), ((2111, 2113), "<i4")):
            x = np.arange(np.prod(shape), dtype="i4").reshape(shape)
            np.save(self.path, x.astype(dtype, "F"))
            with self.subTest(shape=shape):
                np.testing.assert_array_equal(self.device.evaluate("load", bytes(self.path)), x, strict=True)

    def test_save_writes_numpys_bytes(self):
        for dtype, shape in itertools.product(self.device.dtypes, [(), (0,), (1200, 2), (3, 4, 5)]):
            x = support.random_values(support.generator(), dtype, shape).T
            call("save", c.c_int, self.device.queue, bytes(self.path), self.device.put(x), None)
            self.device.finish()
            expected = io.BytesIO()
            np.save(expected, np.array(x, order="C"))
            with self.subTest(dtype=dtype.name, shape=shape):
                self.assertEqual(self.path.read_bytes(), expected.getvalue())

    @unittest.skipIf(np.lib.NumpyVersion(np.__version__) < "2.3.0", "earlier versions print large floats otherwise")
    def test_format_is_what_numpy_prints(self):
        for dtype, shape in itertools.product(self.device.dtypes, [(), (0, 2), (30,), (1001,), (40, 5, 40)]):
            x, text = support.random_values(support.generator(), dtype, shape), c.c_char_p()
            call("format", c.c_int, self.device.queue, c.byref(text), self.device.put(x), None, None)
            self.device.finish()
            with self.subTest(dtype=dtype.name, shape=shape):
                self.assertEqual(text.value.decode(), str(x))


if __name__ == "__main__":
    unittest.main()
