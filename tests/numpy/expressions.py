"""Runs one program through evcl_eval() and through Python over NumPy's namespace."""

import ctypes as c
import types

import binding
import numpy as np
import support


class Binding(c.Structure):
    _fields_ = (("name", c.c_char_p), ("output", c.POINTER(binding.Array)), ("value", binding.Array))


class Names(c.Structure):
    _fields_ = (("count", c.c_size_t), ("bindings", c.POINTER(Binding)))


class Params(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("result", c.POINTER(binding.Array)),
        ("explanation", c.c_void_p),
        ("allow_wait", c.c_bool),
        ("reserved", c.c_uint32),
    )


def as_strided(x, shape, strides):
    return np.lib.stride_tricks.as_strided(x, shape, [stride * x.itemsize for stride in strides], writeable=False)


# The functions under `evcl.`, which NumPy lacks. A test module adds the references for those that it uses.
references = types.SimpleNamespace(as_strided=as_strided)


def evaluate(text, bindings, sources=None):
    """The list `sources` gets the description of the kernels."""
    device = support.device()
    names = Names(len(bindings), (Binding * len(bindings))(*bindings))
    explanation = c.c_char_p()
    wanted = None if sources is None else c.addressof(explanation)
    params = Params(c.sizeof(Params), explanation=wanted, allow_wait=True)
    binding.call("eval", binding.Event, device.queue, text.encode(), c.byref(names), c.byref(params), None)
    if explanation:
        sources.append(explanation.value.decode())
        c.CDLL(None).free(explanation)
    device.finish()


def with_evcl(text, inputs, outputs, sources=None):
    """The last values of the names in `outputs`. Arrays among the inputs keep their strides."""
    device = support.device()
    try:
        results = [binding.Array() for _ in outputs]
        device.arrays += results
        bindings = [Binding(name.encode(), None, device.put(value)) for name, value in inputs.items()]
        bindings += [Binding(name.encode(), c.pointer(result)) for name, result in zip(outputs, results, strict=True)]
        evaluate(text, bindings, sources)
        return {name: device.get(result) for name, result in zip(outputs, results, strict=True)}
    finally:
        device.free_all()


def with_numpy(text, inputs, outputs):
    """The same by Python, on copies of the inputs."""
    names = {name: value.copy() if isinstance(value, np.ndarray) else value for name, value in inputs.items()}
    known = {} if "import numpy" in text else {**vars(np), "np": np}  # a script has Python's own min and max
    names = {**known, "__builtins__": __builtins__, "evcl": references, **names}
    with np.errstate(all="ignore"):
        exec(text, names)
    return {name: np.asarray(names[name]) for name in outputs}


class TestCase(support.TestCase):
    def assert_close(self, actual, expected, tolerance):
        """Integers exactly, and floats to `tolerance` steps of their precision at the size of the largest."""
        if not tolerance or expected.dtype.kind not in "fc":
            self.assert_same(actual, expected, signed_zeros=not tolerance)
            return
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        size = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
        allowed = tolerance * float(np.finfo(expected.dtype).eps) * size
        self.assert_where(np.isclose(actual, expected, rtol=0, atol=allowed, equal_nan=True), actual, expected)

    def assert_agrees(self, text, outputs="z", tolerance=0, **inputs):
        """`outputs` has the names to compare, split by spaces."""
        described = {name: (np.asarray(value).dtype.name, np.shape(value)) for name, value in inputs.items()}
        with self.subTest(text=text, **described):
            expected = with_numpy(text, inputs, outputs.split())
            for name, actual in with_evcl(text, inputs, outputs.split()).items():
                with self.subTest(name=name):
                    self.assert_close(actual, expected[name], tolerance)

    def assert_refused(self, text, cause, **inputs):
        with self.subTest(text=text[:200]):
            with self.assertRaises(binding.RefusedError) as refusal:
                with_evcl(text, inputs, [])
            self.assertIn(cause, str(refusal.exception))
