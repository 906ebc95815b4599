"""Prepares a program in evcl or in a peer."""

import ctypes as c
import importlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


@dataclass
class Prepared:
    call: Callable[[], Any]
    wait: Callable[[Any], object]
    fetch: Callable[[Any], list[NDArray[Any]]]


Lengths = c.c_int64 * 16


class Shape(c.Structure):
    _fields_ = (("ndim", c.c_int), ("dims", Lengths))


class Array(c.Structure):
    _fields_ = (
        ("dtype", c.c_int),
        ("ndim", c.c_int),
        ("shape", Lengths),
        ("strides", Lengths),
        ("offset", c.c_int64),
        ("flags", c.c_uint32),
        ("private", c.c_uint64 * 5),
    )


class Binding(c.Structure):
    _fields_ = (("name", c.c_char_p), ("output", c.POINTER(Array)), ("value", Array))


class Bindings(c.Structure):
    _fields_ = (("count", c.c_size_t), ("items", c.POINTER(Binding)))


class Event(c.Structure):
    _fields_ = (("words", c.c_uint64 * 2),)


class Evcl:
    """A context, and arrays by name."""

    def __init__(self) -> None:
        self.library = library = c.CDLL(os.environ.get("EVCL_LIBRARY", "libevcl.so.0"))
        library.evcl_message.restype = library.evcl_dtype_name.restype = c.c_char_p
        library.evcl_upload.restype = library.evcl_download.restype = library.evcl_program_run.restype = Event
        self.dtypes = {library.evcl_dtype_name(code).decode(): code for code in range(1, 15)}
        self.context, self.queue = c.c_void_p(), c.c_void_p()
        self.arrays: dict[str, Array] = {}
        self.check(library.evcl_context_create(c.byref(self.context), None), None)
        self.check(library.evcl_queue_create(c.byref(self.queue), self.context, None), None)

    def check(self, status: int, queue: c.c_void_p | None) -> None:
        if status:
            raise RuntimeError(self.library.evcl_message(queue).decode())

    def wait(self, _: object = None) -> None:
        self.check(self.library.evcl_finish(self.queue), self.queue)

    def replace_arrays(self, inputs: Arrays) -> None:
        for array in self.arrays.values():
            self.library.evcl_free(c.byref(array))
        self.arrays = {name: Array() for name in inputs}
        for name, host in inputs.items():
            form = self.dtypes[host.dtype.name], Shape(host.ndim, Lengths(*host.shape))
            memory = c.c_void_p(host.ctypes.data), c.c_size_t(host.nbytes)
            self.library.evcl_upload(self.queue, c.byref(self.arrays[name]), *form, *memory, None)
        self.wait()

    def fetch(self, name: str) -> NDArray[Any]:
        array = self.arrays[name]
        host = np.empty(array.shape[: array.ndim], self.library.evcl_dtype_name(array.dtype).decode())
        self.library.evcl_download(self.queue, c.c_void_p(host.ctypes.data), c.c_size_t(host.nbytes), array, None)
        self.wait()
        return host

    def bind(self, text: str, inputs: Sequence[str], outputs: Sequence[str]) -> Callable[[], Any]:
        """The inputs must have their arrays already."""
        program = c.c_void_p()
        self.check(self.library.evcl_program_create(c.byref(program), self.context, text.encode()), None)
        items = [Binding(name.encode(), None, self.arrays[name]) for name in inputs]
        items += [Binding(name.encode(), c.pointer(self.arrays.setdefault(name, Array()))) for name in outputs]
        bindings = c.pointer(Bindings(len(items), (Binding * len(items))(*items)))
        return lambda: self.library.evcl_program_run(self.queue, program, bindings, None, None)


def in_evcl(text: str, inputs: Arrays, outputs: Sequence[str]) -> Prepared:
    evcl = Evcl()
    evcl.replace_arrays(inputs)
    return Prepared(evcl.bind(text, list(inputs), outputs), evcl.wait, lambda _: [evcl.fetch(name) for name in outputs])


def as_function(text: str, inputs: Arrays, outputs: Sequence[str], names: dict[str, Any]) -> Callable[..., Any]:
    scope = {name: value for name, value in names.items() if not name.startswith("_")}
    exec(f"def run({', '.join(inputs)}):\n    {text}\n    return [{', '.join(outputs)}]", scope)
    function: Callable[..., Any] = scope["run"]
    return function


def in_numpy(text: str, inputs: Arrays, outputs: Sequence[str]) -> Prepared:
    function = as_function(text, inputs, outputs, vars(np) | {"fft": np.fft, "linalg": np.linalg})
    return Prepared(lambda: function(**inputs), id, list)


def in_jax(text: str, inputs: Arrays, outputs: Sequence[str]) -> Prepared:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    function = jax.jit(as_function(text, inputs, outputs, vars(jax.numpy)))
    values = jax.device_put(list(inputs.values()))
    return Prepared(lambda: function(*values), jax.block_until_ready, jax.device_get)


def in_torch(text: str, inputs: Arrays, outputs: Sequence[str], compiled: bool = False) -> Prepared:
    torch = importlib.import_module("torch")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    function = as_function(text, inputs, outputs, vars(torch) | {"max": torch.amax, "min": torch.amin})
    if compiled:
        function = torch.compile(function, dynamic=False)
    values = [torch.as_tensor(host, device=device) for host in inputs.values()]
    return Prepared(
        lambda: function(*values),
        lambda _: device == "cuda" and torch.cuda.synchronize(),
        lambda results: [result.numpy(force=True) for result in results],
    )


SYSTEMS: dict[str, Callable[[str, Arrays, Sequence[str]], Prepared]] = {
    "evcl": in_evcl,
    "numpy": in_numpy,
    "torch": in_torch,
    "compiled": lambda text, inputs, outputs: in_torch(text, inputs, outputs, compiled=True),
    "jax": in_jax,
}
