"""What people write in NumPy without thinking: prefixes, shared keywords, Python's own syntax, and print."""

import contextlib
import ctypes as c
import io
import textwrap
import unittest

import binding
import expressions
import numpy as np
import support

X = np.array([1.5, -2, 3, 0, 5, -6], np.float32)
M = np.arange(12, dtype=np.float32).reshape(3, 4) - 4
N = np.array([0, 2, 2, 5, 2, -1])
Callback = c.CFUNCTYPE(None, c.c_char_p, c.c_void_p)


class Params(expressions.Params):
    _fields_ = (
        ("result_capacity", c.c_size_t),
        ("max_rounds", c.c_uint64),
        ("summary", c.c_void_p),
        ("print", Callback),
    )


def printed_by_evcl(text, inputs, allow_wait):
    device, lines = support.device(), []
    try:
        bindings = [expressions.Binding(name.encode(), None, device.put(value)) for name, value in inputs.items()]
        names = expressions.Names(len(bindings), (expressions.Binding * len(bindings))(*bindings))
        callback = Callback(lambda line, _: lines.append(line.decode()))
        params = Params(c.sizeof(Params), allow_wait=allow_wait, print=callback)
        binding.call("eval", binding.Event, device.queue, text.encode(), c.byref(names), c.byref(params), None)
        device.finish()
        return "".join(lines)
    finally:
        device.free_all()


def printed_by_python(text, inputs):
    """A script that imports NumPy gets none of its names for free."""
    names = {} if "import numpy" in text else {**vars(np), "np": np, "__builtins__": __builtins__}
    with contextlib.redirect_stdout(io.StringIO()) as output, np.printoptions():
        exec(text, {**names, "__name__": "__main__", **{name: value.copy() for name, value in inputs.items()}})
    return output.getvalue()


class Case(expressions.TestCase):
    def prints(self, text, allow_wait=False):
        text, inputs = textwrap.dedent(text), {"x": X, "m": M, "n": N}
        with self.subTest(text=text):
            self.assertEqual(printed_by_evcl(text, inputs, allow_wait), printed_by_python(text, inputs))

    def shows(self, *expressions):
        for expression in expressions:
            self.prints(f"print({expression})")

    def agrees(self, *texts, outputs="z", tolerance=0):
        for text in texts:
            self.assert_agrees(text, outputs, tolerance, x=X, m=M, n=N)

    def refused(self, *cases):
        for text, cause in cases:
            self.assert_refused(text, cause, x=X, m=M, n=N)


class Names(Case):
    def test_imports(self):
        self.prints("""
            import numpy as np, math
            import numpy.linalg
            from numpy import (float32 as single, pi,)
            from scipy import special, linalg as la
            from numpy.fft import *
            def f():
                import numpy as xp
                return xp.e
            print(single(pi), f(), math.tau, numpy.inf, single(la.norm(x)), np.linalg.norm(x))
            print(special.expit(x[3]), fftfreq(2))
        """)

    def test_unknown_names(self):
        self.refused(
            ("import os", "programs import only numpy, scipy, math and evcl, not 'os'"),
            ("import scipy.optimize", "evcl has no module 'scipy.optimize'"),
            ("from numpy import zeroes", "did you mean 'zeros'?"),
            ("speed = 1; z = spede", "unknown name 'spede'; did you mean 'speed'?"),
            ("norm(x)", "did you mean 'linalg.norm'?"),
            ("x.reshpae(2, 3)", "an array has no attribute 'reshpae'; did you mean 'reshape'?"),
            ("x.shpe", "did you mean 'shape'?"),
            ("np.datetime64(1)", "NumPy has 'datetime64', but evcl does not: arrays hold no dates"),
        )

    def test_a_script_has_pythons_builtins(self):
        self.prints("""
            import numpy as np
            print(max(-3, 0), min(2, 1.5, 7), max(x.shape), abs(-3), abs(-2.5), round(2.5), round(-3.5), pow(2, -1))
            print(divmod(7, -2), sum([x, x]), sum(m), sum(range(5)), max(x[1], x[3]), round(x[0]), min([x[0], x[1]]))
            print(round(2.675, 2), round(-1e300, 400), (x * round(0.5, 1)).dtype, round(float('inf'), 1))
            print(np.zeros(round(7 / 2)).shape, sum(row * 2 for row in m))
        """)
        self.shows("sum(m)")

    def test_math(self):
        self.prints("""
            import math
            print(math.sqrt(2), math.floor(-2.5), math.ceil(3), math.log(8, 2), math.log(3))
            print(math.gamma(5), math.atan2(1, 2))
            print(math.factorial(20), math.prod(m.shape), math.isnan(1), math.degrees(1), math.isinf(float('-inf')))
            print((x / math.sqrt(4)).dtype, math.sqrt(x[4]), math.floor(x[0]), math.isfinite(x[0]))
        """)
        self.refused(("math.sqrt(-1)", "outside its domain"), ("math.sqrt(x)", "it takes a single number"))


class Dtypes(Case):
    def test_spellings(self):
        codes = [*"?bBhHiIlLqQefdFD", "f4", "<f8", "=i2", "|u1", "b1", "c8", "float", "int", "double", "intc", "bool"]
        self.shows(*(f"dtype('{code}')" for code in codes), "[dtype(t).name for t in (half, intp, uint, csingle, int)]")
        self.shows("x.dtype == 'f4', x.dtype != float32, x.dtype.kind, x.dtype.itemsize, m.nbytes, x.dtype.type(1)")
        self.refused(("zeros(1, '>f4')", "'>f4' is no dtype"), ("zeros(1, 'U3')", "is no dtype"))
        self.refused(("floating(1)", "class"))

    def test_limits(self):
        floats = "bits eps epsneg max min smallest_normal tiny smallest_subnormal resolution precision nmant nexp"
        for dtype in self.device.dtypes:
            fields = f"{floats} maxexp minexp dtype" if dtype.kind in "fc" else "bits min max dtype"
            if dtype.kind != "b":
                shown = ", ".join(f"info.{field}" for field in fields.split())
                self.prints(f"info = {'f' if dtype.kind in 'fc' else 'i'}info({dtype}); print([{shown}])")
        self.refused(("finfo(int8)", "it takes a float dtype"), ("iinfo(x)", "it takes an integer dtype"))

    def test_promotion_and_casting(self):
        head = f"all = [{', '.join(map(str, self.device.dtypes))}]\nfor a in all:\n  "
        self.prints(head + "print([result_type(a, b) for b in all + [1, 1.0, 1j, True, x]])")
        for rule in ("no", "equiv", "safe", "same_kind", "unsafe"):
            self.prints(head + f"print([can_cast(a, b, '{rule}') for b in all])")
        kinds = "'bool', 'signed integer', 'unsigned integer', 'integral', 'real floating', 'complex floating'"
        self.prints(head + f"print([isdtype(a, k) for k in [{kinds}, 'numeric', (int8, 'bool')]])")
        classes = "generic, number, integer, signedinteger, unsignedinteger, inexact, floating, complexfloating"
        self.prints(head + f"print([issubdtype(a, k) for k in [{classes}, float, 'f4']])")
        self.shows("broadcast_shapes((3, 1), 4, (), (2, 1, 1)), broadcast_shapes(), iscomplexobj(x), isscalar(x[0])")
        self.refused(("broadcast_shapes(2, 3)", "broadcast"), ("can_cast(1, int8)", "no Python number"))


class Keywords(Case):
    def test_out_and_where(self):
        self.agrees(
            "z = multiply(x, 2, out=x); z += 1",
            "z = zeros((2, 6), float32); add(x, 1, z)",
            "z = zeros_like(x); divide(1, x, out=z, where=x != 0)",
            "z = x; add(x[1:], x[:-1], out=(x[1:],), where=[True, False, True, True, False])",
            "z = zeros(6, int8); multiply(n, 100, out=z)",
            "z = zeros(6, int32); multiply(x, 1, out=z, casting='unsafe')",
            "z = add(n.astype(int8), 125, dtype=float32)",
            "z = ones((2, 4), float32); sum(m, axis=0, out=z[1]); clip(z, -1, 2, out=z)",
            "z = ones(6, float32); copyto(z, x, where=x > 0); copyto(z[:2], 7)",
            "z = concatenate([n, n], dtype=float32)",
            outputs="z x",
        )
        self.refused(
            ("sqrt(x, out=n)", "a result of dtype float32 cannot become int64 under same_kind casting"),
            ("add(n, n, out=x, casting='safe')", "under safe casting"),
            ("add(x, x, dtype=int32)", "an operand of dtype float32 cannot become int32"),
            ("add(x, 1, out=x[1:])", "out has shape (5,), but the result has shape (6,)"),
            ("sum(m, axis=0, out=m)", "out has shape"),
            ("add(x, 1, out=x, where=n)", "where must be of bool"),
            ("add(x, 1, out=3)", "out must be an array"),
            ("cumsum(x, where=x > 0)", "it takes no keyword 'where'"),
            ("x.astype(int8, casting='safe')", "cannot become int8"),
            ("max(x, where=x > 0)", "it needs initial"),
        )

    def test_reductions_with_where_and_initial(self):
        self.agrees(
            "z = [sum(x, where=x > 0), prod(x, where=x != 0, initial=2), x.max(where=x < 0, initial=-9)]",
            "z = [min(x, initial=-7), max(x[:0], initial=3)]",
            "z = [all(x > 0, where=x > 1), any(x > 0, where=x < 0)]",
            "k = m != 1; z = m.mean(1, where=k, keepdims=True) + std(m, axis=1, where=k, ddof=1, keepdims=True)",
            "z = var(n, where=n > 0)",
            tolerance=4,
        )

    def test_order_and_device(self):
        self.agrees(
            "z = m.reshape(2, 6, order='F')",
            "z = m.flatten('F') + ravel(m, order='C')",
            "z = zeros(2, 'f4', order='F', device=x.device) + array(x[0], ndmin=2)",
        )
        self.refused(("m.T.ravel('K')", "order is 'K', not one of C|F"))


class Methods(Case):
    def test_at(self):
        self.agrees(
            "add.at(x, n, 1); subtract.at(x, [0, 0], [1, 2]); add.at(x, slice(2, 4), 1); add.at(x, 1, 1)",
            "add.at(m, ([0, 0, 2], [1, 1, 3]), x[:3]); add.at(m, (slice(None), [1, 1]), 2)",
            "maximum.at(x, n, x[::-1]); multiply.at(x, n, x[::-1])",
            outputs="x m",
        )
        self.refused(
            ("add.at(n, n, 0.5)", "cannot go into an array of int64"),
            ("add.at(x, [6], 1)", "index 6 is out of range"),
            ("hypot.at(x, n, 1)", "only add, multiply"),
        )

    def test_reduce_accumulate_and_outer(self):
        self.agrees(
            "z = add.reduce(m) + maximum.reduce(m, axis=None)",
            "z = maximum.accumulate(x) + subtract.outer(x, x)",
            "z = logical_or.accumulate(m > 0, 1) & logical_and.reduce([x[:4] > 0, x[2:] > 0])",
        )

    def test_reduceat(self):
        rng = support.generator("reduceat")
        dtypes = support.sample(self.device.dtypes, "reduceat", [np.dtype("int8")], 0)
        for dtype in dtypes:
            a = rng.integers(-3, 4, (2, 40000, 2)).astype(dtype)
            i = np.r_[rng.integers(0, 40000, 50), 0, 39999, 39999, 1024, 2048, np.arange(30, 70), 31]
            for name in ("add", "maximum", "minimum")[: 3 if support.FULL else 1]:
                if dtype != np.float16:
                    self.assert_agrees(f"z = {name}.reduceat(a, i, axis=1)", a=a, i=i)
        self.agrees(
            "z = multiply.reduceat(x, [0, 2, 1]) + minimum.reduceat(x, [0, 3, 5]) * maximum.reduceat(x, [4, 0, 2])",
            "z = add.reduceat(m, zeros(0, int))",
            "z = add.reduceat(m[:, :0], [1])",
        )
        self.refused(("add.reduceat(x, [0, 6, 1])", "index 6 is out of range"), ("add.reduceat(x, [0, -1, 1])", "-1"))

    def test_item_stays_on_the_device(self):
        self.shows("(x * n[1].item()).dtype, m.item(5), m.item(1, 2), x[:1].item(), [(x > 0)[0].item()]")
        self.shows("full(1, 2**63 + 1, uint64).item()")
        self.refused(("x.item()", "it takes one element"))

    def test_parts_and_flat(self):
        self.agrees("z = x + 1j; z.real = 0; z.imag += x; z.imag[0] = 7", "z = m; m.flat[::5] = 9; z.real *= 2")
        self.refused(("x.imag = 1", "read-only"), ("m.T.flat[0] = 1", "read-only"), ("x.T = 1", "only a name"))

    def test_linspace_between_arrays(self):
        self.agrees("z = linspace(x.min(), x.max(), 12)", "z = linspace(x[:2], 1, 4, endpoint=False)", tolerance=2)

    def test_index_tricks(self):
        self.agrees(
            "z = mgrid[0:2, 1:2:3j]",
            "a, b = ogrid[:2, :3]; z = a * b",
            "z = r_[0, x, 2.5][s_[::2]]",
            "z = c_[x, x]",
        )

    def test_a_number_from_the_device_takes_a_wait(self):
        self.prints("print(x[:argmax(x)], zeros(n.max()).shape, arange(x[0], 4), [7, 8][n[0]], range(n[1])[-1])", True)
        self.prints("print(zeros(prod(m.shape)).shape)")
        self.prints("d = dict(zip(n, range(6))); d[int(n[0])] = 7; print(d, d[n[1]], d[5], n[3] in d)", True)
        self.prints("print(m.reshape(n[1:3] + [0, 4]).shape, m.transpose(array([1, 0])).shape)", True)
        with self.assertRaisesRegex(binding.RefusedError, "params.allow_wait must permit"):
            printed_by_evcl("x[:n[1]]", {"x": X, "n": N}, False)


class Syntax(Case):
    def test_sequences(self):
        self.shows(
            "m.shape + (1,), (0,) * 2, 2 * [None], m.shape == (3, 4), [1] != [1.0], (*m.shape, *range(2)), ()",
            "1 < 2 <= 2 != 3, 1 < 0 < 1 / 0, 0 < x[0] < 2, x is None, m is not None",
            "3 in m.shape, 9 not in x, 'a' in 'b'",
            "list(zip(range(9), reversed([1, 2]))), tuple(enumerate('a' * 0 or [5], 1)), len(range(9, 0, -2))",
            "reshape(*(x, (2, 3))).shape, array(range(40))[range(2)], transpose(m, range(2)).shape",
        )
        self.prints("(a, [b, c]), d = (1, m[:2, 0]), 2; [e] = [3]; f, = m[:1, 0]; del a, d; print(b, c, e, f)")
        self.prints("a, *b, c = range(5); *d, e = m.shape; f, *g = 1,; h: int = 3; print(a, b, c, d, e, g, h)")
        self.refused(("a, b, *c = 1,", "1 values cannot be unpacked"), ("*a, *b = 1, 2", "expected an expression"))
        self.refused(("[1] - [2]", "use asarray()"), ("0 < x < 1", "neither true nor false"), ("x is x", "use =="))

    def test_lists_are_shared(self):
        self.prints("""
            def note(into, value): into.append(value)
            a = []; b = a; both = (a, [a]); inner = both[1]; c = list(a)
            for i in range(40): note(a, i * i)
            b[0] = x[0]; b += [1]; c.extend(a[:2]); inner.append(0)
            print(a, b == b[:0], both, c)
        """)
        self.prints("rows = []\nfor i in range(6):\n  x = x + 1\n  rows.append(x)\nprint(stack(rows))")
        self.refused(("a = []\nif x[0]: a.append(1)\nz = a", "'a' differs between the branches"))

    def test_loops_over_anything(self):
        self.prints("""
            for i, (v, k) in enumerate(zip(x, n)):
                x[(i + 1) % 6] += v
                print(i, v, k)
            for row in m: row += 1
            for shape in (1, 2), (3,): print(shape)
            for i in reversed(range(0, 20, 3)): print(i, end=' ')
            print(m, [x * k for x in range(3) for k in (1, 2) if x], x)
        """)

    def test_lambda_with_and_docstrings(self):
        self.prints('''
            """A script.

            It's "plain"."""
            twice = lambda f, v=2: f(f(v))
            with np.errstate(divide='ignore'):
                y = 1 / x
            if __name__ == '__main__':
                print(twice(lambda v: v * v), y, 'a\\tb' "'" r'\\n')
        ''')

    def test_dicts(self):
        self.prints("""
            import numpy as np
            def grow(p): p['n'] += 1; p[3, 4] = None
            p = {'w': x, 'n': 1, 2: [],
                 'n': 5}
            alias = p; grow(p)
            print(alias, len(p), 'w' in p, 7 not in p, p.get('z', 0), list(p), bool({}) or not {})
            print({k: v * 2 for k, v in zip(['a', 'b'], x)}, dict(p, n=0)['n'], dict([(1, 2)], a=1))
            for key, value in p.items(): print(key, value)
            print(max(dict(a=1, b=3, c=3).values()), max(range(5), key=lambda i: i % 3), min(4, -2, 2, key=abs))
        """)
        self.agrees("p = {'w': x, 'k': 0}\nwhile max(p['w']) < 12:\n  p['w'] = p['w'] + 1; p['k'] += 1\nz = p['w']")
        self.refused(
            ("p = {}; p['a']", "the dict has no key 'a'"),
            ("{x: 1}", "an array cannot be a key"),
            ("{1, 2}", "programs have no sets"),
            ("p = {'a': 1} if x[0] else {'b': 1}", "differs between the branches"),
        )

    def test_parameters(self):
        self.prints("""
            def f(a: float, /, b=2, *rest, scale: int = 1) -> tuple: return a, b, rest, scale
            def g(*, k): return k
            print(f(1), f(1, 2, 3, 4, scale=5), g(k=1), (lambda *all: len(all))(1, 2))
        """)
        self.refused(("def g(a, *, k=1): pass\ng(1, 2)", "it takes at most 1 arguments"))

    def test_types(self):
        self.prints("""
            import numpy as np
            types = int, float, bool, complex, np.ndarray, np.floating, np.integer, np.float32, (list, tuple), str, dict
            for v in 1, 2.5, True, x, x[0], n[0], float(x[0]), np.float64(1), [], (), 'a', {}, None:
                print([isinstance(v, t) for t in types], callable(v))
            print(any(v > 1 for v in (1, 2)), all([1, 0]), all([]), m.strides)
        """)

    def test_raise(self):
        self.refused(
            ("if x.ndim != 2: raise ValueError(f'{x.ndim} axes')", "column 17: ValueError: 1 axes"),
            ("raise NotImplementedError", "NotImplementedError"),
            ("\nif x[0] > 0: raise RuntimeError('large')", "line 2: RuntimeError: large"),
        )

    def test_assert(self):
        self.prints("assert x.ndim == 1\nassert all(x < 9), 'no'\nprint('past')")
        self.refused(
            ("assert x.ndim == 2, 'flat'", "line 1, column 1: an assertion failed: flat"),
            ("\nassert x[0] < 0, f'{x[0]} is positive'", "line 2: an assertion failed: 1.5 is positive"),
        )


class Print(Case):
    def test_values(self):
        self.shows("", "x, m, n[0], x[0], 1e16, 2**100, 1j, True, None, x.dtype", "1, 2, sep='', end='.'", "x[:0]")
        self.shows("(x, x[0], n[0] > 0, 'a', x.dtype, [2.0, float(x[0])])", "arange(4000).reshape(2, 2000)", "x, x")
        self.prints("set_printoptions(precision=2, suppress=True, threshold=4, edgeitems=1); print(x / 7)")

    def test_formats(self):
        specs = ["8.3f", "<8.2e", "^+9g", "08.1f", "*>12,.2f", ".1%", "10", ".3", ".2", "G", " F"]
        values = ["1234.5678", "-0.5", "100.0", "float('nan')", "x[0]", "float(x[1])"]
        self.shows(*(", ".join(f'f"{{{value}:{spec}}}"' for spec in specs) for value in values))
        self.shows(*(", ".join(f"f'{{{v}:{s}}}'" for s in ("5", "+,d", "04x", "b", ".1f")) for v in (-12345, "n[3]")))
        self.shows(
            "f'{{{x[0] + 1}}} {x.shape=} {n[1] != 2} {x!r} {1 + 2j:.1f}' + str(n[0]) * 2",
            "'%5.2f%% %-4d|%03d %s %4s %d' % (x[0], n[1], 7, m.shape, 'a', x[0]), '%e' % 2",
            "'{} {:>6.1f} {{}}'.format(x, x[0]), '{1}{0}'.format(1, 2), repr(x[0])",
        )
        self.refused(
            ("f'{x:.2f}'", "a format needs a single number"),
            ("f'{x[0]:d}'", "the format does not suit float32"),
            ("'%d %d' % 1", "the format takes 2 values, not 1"),
            ("f'{x'", "never closed"),
            ("f'{x +}'", "column 1: expected an expression"),
        )

    def test_in_order_in_loops_and_branches(self):
        self.prints("""
            before = f'{x}'
            while max(x) < 12:
                x += 1
                if x[0] > 5: print('large', x[0])
                else: print('small')
            print(before); print('same'); print('same')
        """)


if __name__ == "__main__":
    unittest.main()
