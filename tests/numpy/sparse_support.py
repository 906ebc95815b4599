"""SciPy's sparse matrices as inputs and outputs of programs, which Python runs too."""

import ctypes as c
import types

import binding
import expressions
import numpy as np
import scipy
import support
from scipy import sparse


class Csr(c.Structure):
    _fields_ = (
        ("shape", c.c_int64 * 2),
        ("data", binding.Array),
        ("indices", binding.Array),
        ("indptr", binding.Array),
    )


def raw(shape, data, indices, indptr):
    """Arrays as they are, which SciPy would check, trim or convert."""
    return types.SimpleNamespace(shape=shape, data=data, indices=indices, indptr=indptr)


def put(matrix):
    return Csr(matrix.shape, *map(support.device().put, (matrix.data, matrix.indices, matrix.indptr)))


def get(matrix):
    """Takes it back, and frees it."""
    arrays = [support.device().get(array) for array in (matrix.data, matrix.indices, matrix.indptr)]
    result = raw(tuple(matrix.shape), *arrays)
    binding.call("csr_free", None, c.byref(matrix))
    return result


def with_evcl(text, inputs, outputs, sources=None):
    """The last values of the names in `outputs`, of which each may be dense or sparse."""
    device = support.device()
    names = {name: name.encode() for name in (*inputs, *outputs)}
    try:
        matrices = {name: put(value) for name, value in inputs.items() if hasattr(value, "indptr")}
        bindings = [
            binding.call("let_csr", expressions.Binding, names[name], c.byref(matrices[name]))
            if name in matrices
            else expressions.Binding(names[name], None, device.put(value))
            for name, value in inputs.items()
        ]
        results = {name: (binding.Array(), Csr()) for name in outputs}
        for name, (array, matrix) in results.items():
            device.arrays.append(array)
            bindings.append(expressions.Binding(names[name], c.pointer(array)))
            bindings.append(binding.call("bind_csr", expressions.Binding, names[name], c.byref(matrix)))
        expressions.evaluate(text, bindings, sources)
        return [device.get(array) if array.dtype else get(matrix) for array, matrix in results.values()]
    finally:
        device.free_all()


def with_scipy(text, inputs, outputs):
    names = {**vars(np), "__builtins__": __builtins__, "evcl": expressions.references, "sparse": sparse, "scipy": scipy}
    names |= {name: value.copy() if hasattr(value, "copy") else value for name, value in inputs.items()}
    exec(text, names)
    return [names[name] if sparse.issparse(names[name]) else np.asarray(names[name]) for name in outputs]


def with_row_lengths(rng, lengths, columns, dtype=np.float64, index=np.int32):
    """Rows in any order and with repeats. Small whole numbers make every sum exact."""
    indptr = np.concatenate([[0], np.cumsum(lengths)]).astype(index)
    indices = rng.integers(0, max(columns, 1), indptr[-1]).astype(index)
    return sparse.csr_array((whole_numbers(rng, indptr[-1], dtype), indices, indptr), shape=(len(lengths), columns))


def whole_numbers(rng, shape, dtype=np.float64):
    values = rng.integers(-4, 5, shape)
    return (values + 1j * rng.integers(-4, 5, shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def laplacian(*sides):
    total = sparse.csr_array((1, 1))
    for side in sides:
        line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
        total = sparse.kronsum(total, line, format="csr")
    return total


class TestCase(expressions.TestCase):
    def assert_matrix(self, actual, expected):
        """The same elements, whichever zeros either stores."""
        self.assertEqual((actual.shape, actual.data.dtype), (expected.shape, expected.dtype))
        ours = sparse.csr_array((actual.data, actual.indices, actual.indptr), shape=actual.shape)
        ours.check_format(full_check=True)
        self.assertEqual((ours != expected).nnz, 0)

    def assert_canonical(self, actual, expected):
        """The very arrays of SciPy's canonical form."""
        expected = sparse.csr_array(expected)
        expected.sum_duplicates()
        self.assertEqual(actual.shape, expected.shape)
        self.assert_same(actual.data, expected.data, signed_zeros=False)
        self.assertEqual(
            (actual.indices.tolist(), actual.indptr.tolist()), (expected.indices.tolist(), expected.indptr.tolist())
        )

    def assert_like_scipy(self, text, outputs="z", **inputs):
        with self.subTest(text=text, **{name: getattr(value, "shape", ()) for name, value in inputs.items()}):
            names = outputs.split()
            for actual, expected in zip(with_evcl(text, inputs, names), with_scipy(text, inputs, names), strict=True):
                if sparse.issparse(expected):
                    self.assert_matrix(actual, expected)
                else:
                    self.assert_same(actual, expected, signed_zeros=False)

    def assert_fails(self, text, cause, **inputs):
        with self.subTest(text=text):
            with self.assertRaises(binding.RefusedError) as refusal:
                with_evcl(text, inputs, ["z"])
            self.assertIn(cause, str(refusal.exception))
