"""Just enough of a ctypes binding to run evcl beside NumPy. EVCL_LIBRARY names the shared library."""

import ctypes as c
import os

import ml_dtypes
import numpy as np

DTYPES = [
    np.dtype(name)
    for name in (
        "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
    ).split()
]
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
BY_CODE = [None, *DTYPES, BFLOAT16]
LIBRARY = c.CDLL(os.environ["EVCL_LIBRARY"])


class Array(c.Structure):
    _fields_ = (
        ("dtype", c.c_int),
        ("ndim", c.c_int),
        ("shape", c.c_int64 * 16),
        ("strides", c.c_int64 * 16),
        ("offset", c.c_int64),
        ("flags", c.c_uint32),
        ("private", c.c_uint64 * 5),
    )


class Arguments(c.Structure):
    _fields_ = (("count", c.c_size_t), ("values", c.POINTER(Array)))


def arguments(*arrays):
    return c.pointer(Arguments(len(arrays), (Array * len(arrays))(*arrays)))


class Event(c.Structure):
    _fields_ = (("private", c.c_uint64 * 2),)


class Shape(c.Structure):
    _fields_ = (("ndim", c.c_int), ("dims", c.c_int64 * 16))


class Axes(c.Structure):
    _fields_ = (("count", c.c_int), ("axis", c.c_int * 16))


REDUCE_FIELDS = (("size", c.c_size_t), ("axes", Axes), ("keepdims", c.c_bool), ("dtype", c.c_int))


class ReduceParams(c.Structure):
    _fields_ = (*REDUCE_FIELDS, ("reserved", c.c_uint32))


class VarParams(c.Structure):
    _fields_ = (*REDUCE_FIELDS, ("correction", c.c_double))


class NormParams(c.Structure):
    _fields_ = (*REDUCE_FIELDS, ("ord", Array))


class RefusedError(Exception):
    """A call that evcl refused, with its message."""


def call(name, result, *arguments):
    function = getattr(LIBRARY, "evcl_" + name)
    function.restype = result
    return function(*arguments)


def dtype_code(dtype):
    return 0 if dtype is None else BY_CODE.index(np.dtype(dtype), 1)


def shape(dims):
    return Shape(len(dims), tuple(dims))


def axes(axis):
    if axis is None:
        return Axes()
    listed = axis if isinstance(axis, tuple) else (axis,)
    return Axes(len(listed) or -1, listed)


def scalar(value):
    if value is None:
        return call("none", Array)
    if isinstance(value, np.generic):
        return call("scalar", Array, dtype_code(value.dtype), value.tobytes())
    if isinstance(value, bool):
        return call("bool", Array, c.c_bool(value))
    if isinstance(value, int):
        return call("int", Array, c.c_int64(value)) if value < 0 else call("uint", Array, c.c_uint64(value))
    if isinstance(value, float):
        return call("float", Array, c.c_double(value))
    return call("complex", Array, c.c_double(value.real), c.c_double(value.imag))


class Device:
    """A context and a queue. Arrays made during one evaluate() are freed at its end."""

    def __init__(self):
        self.context, self.queue, self.arrays = c.c_void_p(), c.c_void_p(), []
        if call("context_create", c.c_int, c.byref(self.context), None) or call(
            "queue_create", c.c_int, c.byref(self.queue), self.context, None
        ):
            raise RefusedError(call("message", c.c_char_p, None).decode())
        self.dtypes = [dtype for dtype in DTYPES if self.has(dtype)]

    def has(self, dtype):
        try:
            self.evaluate("empty", dtype_code(dtype), shape((0,)))
        except RefusedError:
            return False
        return True

    def finish(self):
        if call("finish", c.c_int, self.queue):
            raise RefusedError(call("message", c.c_char_p, self.queue).decode())

    def run(self, name, *arguments, out=None):
        if out is None:
            out = Array()
            self.arrays.append(out)
        call(name, Event, self.queue, c.byref(out), *arguments, None)
        self.finish()
        return out

    def put(self, value):
        """A NumPy view becomes the same view, strides and all, of a copy of its base."""
        if not isinstance(value, np.ndarray):
            return scalar(value)
        base = value.base if isinstance(value.base, np.ndarray) and value.size else np.array(value, order="C")
        memory = base.tobytes(order="A")
        whole = self.run(
            "upload", dtype_code(value.dtype), shape((len(memory) // value.itemsize,)), memory, c.c_size_t(len(memory))
        )
        if base is not value.base:
            return call("reshape", Array, whole, shape(value.shape))
        start = call("index", Array, whole, 0, c.c_int64((value.ctypes.data - base.ctypes.data) // value.itemsize))
        strides = (c.c_int64 * 16)(*(stride // value.itemsize for stride in value.strides))
        return call("as_strided", Array, start, shape(value.shape), strides)

    def get(self, array):
        result = np.empty(array.shape[: array.ndim], BY_CODE[array.dtype])
        call("download", Event, self.queue, c.c_void_p(result.ctypes.data), c.c_size_t(result.nbytes), array, None)
        self.finish()
        return result

    def free_all(self):
        while self.arrays:
            call("free", None, c.byref(self.arrays.pop()))

    def evaluate(self, name, *arguments, out=None):
        try:
            return self.get(self.run(name, *arguments, out=out))
        finally:
            self.free_all()

    def apply(self, name, *operands):
        return self.evaluate(name, *map(self.put, operands))

    def reduce(self, name, *operands, axis=None, keepdims=False, dtype=None, **more):
        kind = {"var": VarParams, "std": VarParams, "vector_norm": NormParams}.get(name, ReduceParams)
        if "ord" in more:
            more["ord"] = scalar(more["ord"])
        params = kind(c.sizeof(kind), axes(axis), keepdims, dtype_code(dtype), **more)
        return self.evaluate(name, *map(self.put, operands), c.byref(params))
