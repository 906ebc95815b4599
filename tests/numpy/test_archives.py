""".npz against NumPy and Python's zipfile, safetensors against its specification, and raw bytes."""

import io
import itertools
import json
import struct
import unittest
import zipfile

import binding
import file_support
import numpy as np
import support

TENSOR_DTYPES = {
    "BOOL": np.dtype(bool),
    "BF16": binding.BFLOAT16,
    "C64": np.dtype("c8"),
    **{f"{kind}{8 * size}": np.dtype(f"{kind.lower()}{size}") for kind in "IU" for size in (1, 2, 4, 8)},
    **{f"F{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
}


def samples(dtypes):
    shapes = [(), (0, 2), (3, 4, 5)]
    return {
        f"größe/{dtype.name}.{len(shape)}": support.random_values(support.generator(), dtype, shape)
        for dtype, shape in itertools.product(dtypes, shapes)
    }


def npy_bytes(x):
    file = io.BytesIO()
    np.save(file, x)
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def tensor_file(header, data=b""):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    return struct.pack("<Q", len(text)) + text + data


def tensor(dtype, shape, begin, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def tensor_file_of(arrays):
    header, data = {"__metadata__": {"format": "np"}}, b""
    names = {dtype: name for name, dtype in TENSOR_DTYPES.items()}
    for name, x in arrays.items():
        header[name] = tensor(names[x.dtype], x.shape, len(data), len(data) + x.nbytes)
        data += x.tobytes()
    return tensor_file(dict(sorted(header.items())), data)


class TestCase(file_support.TestCase):
    def assert_same_bits(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertTrue(actual.tobytes() == expected.tobytes())

    def assert_holds(self, path, arrays):
        for name, x in arrays.items():
            with self.subTest(name=name):
                self.assert_same_bits(self.load(path, name), x)

    def assert_every_cut_is_refused(self, name, contents):
        for length in range(len(contents)):
            self.assert_refused("truncated|empty", self.load, self.write(name, contents[:length]), "x")


class Npz(TestCase):
    def test_load_what_numpy_writes(self):
        arrays, path = samples(self.device.dtypes), self.folder / "data.npz"
        for save, byte_order, order in itertools.product([np.savez, np.savez_compressed], "<>", "CF"):
            save(path, **{name: x.astype(x.dtype.newbyteorder(byte_order), order) for name, x in arrays.items()})
            self.assert_holds(path, arrays)

    def test_numpy_loads_what_is_saved(self):
        arrays = samples(self.device.dtypes) | {"turned": np.arange(6.0).reshape(2, 3).T}
        for compress, method in ((False, zipfile.ZIP_STORED), (True, zipfile.ZIP_DEFLATED)):
            with np.load(self.save("data.npz", arrays, compress=compress)) as found:
                self.assertEqual(found.files, list(arrays))
                self.assertEqual({member.compress_type for member in found.zip.infolist()}, {method})
                for name, x in arrays.items():
                    self.assert_same_bits(found[name], x)

    def test_arrays_that_pass_in_pieces(self):
        x, path = np.arange(5 * 1031 * 997, dtype="i4").reshape(5, 1031, 997), self.folder / "data.npz"
        np.savez(path, plain=x, turned=x.astype(">i4", "F"))
        self.assert_holds(path, {"plain": x, "turned": x})
        x = x >> 12
        np.savez_compressed(path, x=x)
        self.assert_same_bits(self.load(path), x)
        with np.load(self.save("data.npz", {"x": x}, compress=True)) as found:
            self.assert_same_bits(found["x"], x)

    def test_a_foreign_member_does_not_keep_the_others_from_loading(self):
        x = np.arange(3)
        members = {"x.npy": npy_bytes(x), "s.npy": npy_bytes(np.array(["a"])), "o.npy": npy_bytes(np.array([None]))}
        path = self.write("data.npz", zipped(members | {"README": "text", "__MACOSX/._x.npy": "junk"}))
        self.assert_same(self.load(path, "x"), x)
        self.assert_refused("'s'.*U1", self.load, path, "s")
        self.assert_refused("'o'.*O", self.load, path, "o")
        self.assert_refused("no array 'y'; it has 'x', 's', 'o'$", self.load, path, "y")
        self.assert_refused("name one of its arrays", self.load, path)
        self.assert_refused("without .npy files", self.load, self.write("book.xlsx", zipped({"a.xml": ""})))

    def test_damage_is_found(self):
        member = npy_bytes(np.arange(40))
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            contents = zipped({"x.npy": member}, method)
            self.assert_every_cut_is_refused("data.npz", contents)
            damaged = bytearray(contents)
            damaged[contents.index(b"PK\1\2") - 20] ^= 1
            self.assert_refused("damaged", self.load, self.write("data.npz", damaged), "x")
            short = self.write("data.npz", zipped({"x.npy": member[:-1]}, method))
            self.assert_refused("truncated data.* 320 bytes, but there are 319", self.load, short, "x")

    def test_a_claim_beyond_what_deflate_can_give_is_refused(self):
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": (10**9,)})
        contents = bytearray(zipped({"x.npy": header.getvalue()}, zipfile.ZIP_DEFLATED))
        struct.pack_into("<I", contents, contents.index(b"PK\1\2") + 24, 10**9 + header.tell())
        self.assert_refused("truncated data", self.load, self.write("data.npz", contents), "x")


class Safetensors(TestCase):
    def samples(self):
        arrays = samples(dtype for dtype in self.device.dtypes if dtype in TENSOR_DTYPES.values())
        return arrays | {'"brain"\n': np.array([1.5, -3, 1e30], binding.BFLOAT16)}

    def test_load(self):
        arrays = self.samples()
        self.assert_holds(self.write("weights", tensor_file_of(arrays)), arrays)

    def test_save_aligns_each_tensor_and_leaves_no_gap(self):
        arrays = self.samples()
        contents = self.save("weights.safetensors", arrays).read_bytes()
        start = end = 8 + struct.unpack_from("<Q", contents)[0]
        header = json.loads(contents[8:start])
        self.assertEqual(header.keys(), arrays.keys())
        for name, facts in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
            dtype, (first, last) = TENSOR_DTYPES[facts["dtype"]], facts["data_offsets"]
            self.assertEqual((start + first, end % dtype.itemsize), (end, 0))
            end = start + last
            found = np.frombuffer(contents[start + first : end], dtype).reshape(facts["shape"])
            self.assert_same_bits(found, arrays[name])
        self.assertEqual(end, len(contents))
        self.assert_refused("no complex128", self.save, "weights.safetensors", {"x": np.ones(1, complex)})
        self.assert_refused("__metadata__", self.save, "weights.safetensors", {"__metadata__": np.ones(1)})

    def test_bad_files(self):
        byte = tensor("U8", [1], 0, 1)
        cases = [
            (tensor_file({"x": tensor("F32", [3], 0, 8)}, bytes(8)), "does not take the 8 bytes"),
            (tensor_file({"x": tensor("U8", [2**62, 4], 0, 0)}), "does not take"),
            (tensor_file({"x": tensor("U8", [-1, -1], 0, 1)}, b"1"), "does not take"),
            (tensor_file({"x": tensor("U8", [10**12], 0, 10**12)}, b"1"), "truncated data"),
            (tensor_file({"x": tensor("F8_E4M3", [1], 0, 1)}, b"1"), "unsupported dtype 'F8_E4M3'"),
            (tensor_file({"x": tensor("U8", [1] * 17, 0, 1)}, b"1"), "more than 16 axes"),
            (tensor_file({"x": byte, "y": byte}, b"1"), "overlap"),
            (tensor_file({"x": byte}, b"12"), "gap"),
            (tensor_file({"x": {"dtype": "U8"}}), "lacks a valid"),
            (tensor_file('{"x": 1, "x": 1}'), "duplicate"),
            (tensor_file('{"x": ' + "[" * 10**5), "malformed header"),
            (tensor_file('{"x": [' + "{}," * 10**6 + "{}]}"), "header too long"),
            (struct.pack("<Q", 2**31) + b"{}", "header too long"),
            ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ]
        for contents, pattern in cases:
            with self.subTest(pattern=pattern):
                self.assert_refused(pattern, self.load, self.write("bad.safetensors", contents), "x")
        self.assert_every_cut_is_refused("bad.safetensors", tensor_file_of({"x": np.arange(3)}))


class Raw(TestCase):
    def test_in_and_out(self):
        for dtype in self.device.dtypes:
            x = support.random_values(support.generator(), dtype, (3, 4))
            path = self.save("x.bin", {"x": x})
            self.assertEqual(path.read_bytes(), x.tobytes())
            self.assert_same_bits(self.load(path, dtype=dtype), x.ravel())
            path = self.write("x.dat", b"abc" + x.astype(dtype.newbyteorder(">")).tobytes())
            self.assert_same_bits(self.load(path, dtype=dtype, shape=(-1, 4), offset=3, big_endian=True), x)

    def test_the_length_must_fit(self):
        path = self.write("x.bin", bytes(10))
        self.assert_refused("give the option dtype", self.load, path)
        self.assert_refused("10 bytes are no multiple of 4", self.load, path, dtype="f4")
        self.assert_refused("truncated data", self.load, path, dtype="f4", shape=(3,))
        self.assert_refused("too long", self.load, path, dtype="f4", shape=(2,))
        self.assert_refused("offset is 11", self.load, path, dtype="u1", offset=11)

    def test_a_npy_file_loads_whatever_its_name(self):
        x = np.arange(4.0)
        for name in ("x.npz", "x.safetensors", "x.csv", "x.bin", "x"):
            self.assert_same(self.load(self.write(name, npy_bytes(x))), x)


class Command(TestCase):
    def setUp(self):
        super().setUp()
        self.a, self.b = np.arange(6, dtype="f4").reshape(2, 3), np.array([7, 8], "i2")
        np.savez(self.folder / "data.npz", **{"a": self.a, "layer.b": self.b, "text": np.array(["x"])})

    def test_outputs_make_one_archive_that_replaces_the_old(self):
        outputs = "-o", "x=data.npz", "-o", "y=./data.npz", "-o", "z=w.safetensors", "--compress"
        self.command("eval", "x = d['a']; y = d['layer.b']; z = y", "d=data.npz", *outputs)
        with np.load(self.folder / "data.npz") as found:
            self.assertEqual(found.files, ["x", "y"])
            self.assert_same(found["x"], self.a)
            self.assert_same(found["y"], self.b)
        self.assertEqual(self.command("eval", "w['z']", "w=w.safetensors"), b"[7 8]\n")

    def test_a_failure_leaves_the_archive(self):
        before = (self.folder / "data.npz").read_bytes()
        outputs = "-o", "x=data.npz", "-o", "y=no/y.npz"
        self.assertIn(b"no/y.npz", self.command("eval", "x = y = d['a']", "d=data.npz", *outputs, status=1))
        self.assertIn(b"it has 'a', 'layer.b'", self.command("eval", "x = d['c']", "d=data.npz", *outputs, status=1))
        self.assertEqual([path.read_bytes() for path in self.folder.iterdir()], [before])

    def test_pipes(self):
        arguments = "x=-", "--dtype", "int16", "--shape", "2", "--save-as", "npz", "-o", "y=-"
        archive = self.command("eval", "y = x", *arguments, piped=self.b.tobytes())
        self.assert_same(np.load(io.BytesIO(archive))["y"], self.b)
        self.assertEqual(self.command("eval", "d['y']", "d=-", piped=archive), b"[7 8]\n")

    def test_info(self):
        self.write("w.safetensors", tensor_file_of({"\x1b[2J": self.b}))
        lines = self.info("data.npz", "w.safetensors")
        self.assertEqual(lines[:3], ["data.npz: npz", "a float32 (2, 3)", "layer.b int16 (2,)"])
        self.assertRegex(lines[3], "text cannot be loaded: .*U1")
        self.assertEqual(lines[4:], ["w.safetensors: safetensors", r"\x1b[2J int16 (2,)"])
        self.assertIn(b"No such file", self.command("info", "none.npz", status=1))


if __name__ == "__main__":
    unittest.main()
