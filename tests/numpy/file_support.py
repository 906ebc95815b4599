"""<evcl/files.h> for the tests of each format."""

import contextlib
import ctypes as c
import os
import subprocess
import tempfile
from pathlib import Path

import binding
import support
from binding import RefusedError, call
from test_programs import BUILD


class FileParams(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("format", c.c_int),
        ("dtype", c.c_int),
        ("shape", binding.Shape),
        ("offset", c.c_int64),
        ("big_endian", c.c_bool),
        ("separator", c.c_char),
        ("decimal", c.c_char),
        ("ndmin", c.c_int),
        ("thousands", c.c_char_p),
        ("missing", c.c_char_p),
        ("header", c.c_int64),
        ("skip_rows", c.c_int64),
        ("max_rows", c.c_int64),
    )


class SavedArray(c.Structure):
    _fields_ = (("path", c.c_char_p), ("name", c.c_char_p), ("array", binding.Array))


class SaveParams(c.Structure):
    _fields_ = (("size", c.c_size_t), ("format", c.c_int), ("compress", c.c_bool), ("header", c.c_bool))


@contextlib.contextmanager
def opened(path, dtype=None, shape=(), **options):
    options = {name: value.encode() if isinstance(value, str) else value for name, value in options.items()}
    params = FileParams(c.sizeof(FileParams), dtype=binding.dtype_code(dtype), shape=binding.shape(shape), **options)
    file = c.c_void_p()
    if call("file_open", c.c_int, c.byref(file), bytes(path), c.byref(params)):
        raise RefusedError(call("message", c.c_char_p, None).decode(errors="replace"))
    try:
        yield file
    finally:
        call("file_close", None, file)


class TestCase(support.TestCase):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def load(self, path, name=None, **options):
        """A list of names gives the matrix of those columns."""
        with opened(path, **options) as file:
            if not isinstance(name, list):
                return self.device.evaluate("file_load", file, name and name.encode())
            names = (c.c_char_p * len(name))(*map(str.encode, name))
            return self.device.evaluate("file_load_columns", file, names, c.c_size_t(len(name)))

    def save(self, name, arrays, **options):
        path = self.folder / name
        listed = [SavedArray(bytes(path), key.encode(), self.device.put(x)) for key, x in arrays.items()]
        params = SaveParams(c.sizeof(SaveParams), **options)
        arguments = (SavedArray * len(listed))(*listed), c.c_size_t(len(listed)), c.byref(params), None
        call("save_files", c.c_int, self.device.queue, *arguments)
        self.device.free_all()
        self.device.finish()
        return path

    def assert_refused(self, pattern, function, *arguments, **options):
        with self.assertRaisesRegex(RefusedError, pattern):
            function(*arguments, **options)

    def command(self, *arguments, status=0, piped=b""):
        """Runs in the folder. Gives standard output, or standard error after a failure."""
        command = [BUILD.resolve() / "tools/evcl", *arguments]
        result = subprocess.run(command, input=piped, capture_output=True, cwd=self.folder, env=os.environ, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr if status else result.stdout

    def info(self, *names):
        return [" ".join(line.split()) for line in self.command("info", *names).decode().splitlines()]
