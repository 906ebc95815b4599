"""The language of expressions against Python itself. Results of one shape share a kernel, which keeps this quick."""

import unittest

import expressions
import numpy as np
import support
import test_elementwise
from binding import RefusedError

X = np.arange(12, dtype=np.float32).reshape(3, 4) - 3
V = np.array([3, -1, 4, 1, -5, 9], np.int32)


class Numbers(expressions.TestCase):
    def test_arithmetic_and_precedence_are_pythons(self):
        for text in (
            """
            1 + 2 * 3 - 4; -2 ** 2; 2 ** 3 ** 2; 2 ** -1; (-8) ** 0.5 * 1j; 7 // -2; -7 % 3; 7.5 // -2; -7.5 % 2; 1 / 4
            1 << 3 + 1; -9 >> 1; 6 & 3 | 8 ^ 1; ~5; - - + 3; 1 + 1 == 2; 1 | 2 > 2; True + True; True & False; 3 != 3.0
            2 ** 64 - 1; -2 ** 63; 10 ** 30 // 10 ** 20; 1j ** 2; (1 + 2j) / (3 - 4j); (2 + 3j).imag; 0.0 * -1
            0x1F + 0o17 + 0b11; 1_000.5e-1_0; .5 + 5. + 1E3; 00; 1e400; 0.1 + 0.2; 5e-324; pi + e; -inf; nan
        """.strip()
            .replace("\n", ";")
            .split(";")
        ):
            self.assert_agrees("z = " + text.strip(), tolerance=2 if "** 0.5" in text else 0)

    def test_numbers_are_weak_and_results_of_functions_are_not(self):
        self.assert_agrees(
            "a = x * (k + 1); b = x * sqrt(4.0); c = x * float32(2); d = x * 10 ** 30", "a b c d", x=X, k=0.5
        )
        self.assert_agrees(
            "a = v + 1; b = v / 2; c = v > 2 ** 40; d = v + k; f = v ** 2", "a b c d f", v=V, k=np.int64(2)
        )

    def test_pythons_types_give_weak_numbers(self):
        for text in (
            "x * float(k)",
            "v * int(2.5)",
            "x * complex(1, k) + complex(2)",
            "x[:, int(k / 2)]",
            "x * float(y) + int(y)",
            "(int(-2.5), int(1e20) // 10 ** 19, int(True), int(float32(7.5)), float(2 ** 70), bool(2))",
        ):
            self.assert_agrees("z = " + text, x=X[:0], v=V[:0], k=3, y=np.array(2.0))

    def test_an_integer_from_the_device_is_not_narrowed_to_compare(self):
        text = "k = int(s); a = u < k; b = clip(u, -k, k)"
        self.assert_agrees(text, "a b", u=np.array([0, 44, 255], np.uint8), s=np.array(300))

    def test_arithmetic_on_numbers_from_the_device_is_pythons(self):
        self.assert_agrees("k = int(s); a = k - 1000; b = (k > 0) + (k > 1)", "a b", s=np.array(300, np.uint64))

    def test_integers_of_more_than_64_bits(self):
        self.assert_agrees("z = clip(v, -10 ** 30, 10 ** 30)", v=V)
        self.assert_agrees("z[:] = [2 ** 64 - 1, 1]", z=np.zeros(2, np.uint64))


class Statements(expressions.TestCase):
    def test_layout_of_the_text(self):
        self.assert_agrees("# a comment\n\na = (x +  # another\n  x); z = a \\\n + x;\r\n", x=X)

    def test_rebinding_leaves_other_names_alone(self):
        self.assert_agrees("c = a; a = c + b; b = c * 2", "a b c", a=V[:2], b=V[2:4])
        self.assert_agrees(
            "a, b = b, a; c = d = a; m, n = x.shape; z = (m, n)[-1]; p, r = a", "a b c d z r", a=V[:2], b=V[2:4], x=X
        )

    def test_changes_in_place_show_through_every_view(self):
        for text in (
            "c = x; x += 1; z = c",
            "z = x + x; x[0] = 7",
            "z = copy(x); x[1:, ::2] = 0",
            "z = x[1]; x += 1",
            "z = x[1, 2]; x[1, 2] = 50",
            "z = x + x; t = z[1:]; u = t + t; t[0] = 5; z[:2] += u",
            "x[1:] += x[:-1]; z = x",
            "x[...] = x[::-1, ::-1]; z = x",
            "x[0], x[1] = x[1], x[0]; z = x",
            "x += x; z = x[:, 0] + 1; x += x",
            "z = zeros((3, 4), float32); z[:, 1] = x[None, None, :, 0]; z.T[2] = [1, 2, 3]",
            "z = x[0, 0]; t = z; t += 1",
            "z = x[0, 0, ...]; t = z; t += 1",
            "z = ravel(x[:, 0]); z[0] = 50",
            "z = ravel(x[1:]); z[0] = 50",
            "z = x.flatten(); z[0] = 50",
            "z = x[int32(1)]; z[0] = 50",
            "t = x + x; a = asarray([t, t]); a[0, 0] = 7; t[1] = 8; z = asarray([a[1], t, a[0]])",
            "z = x + x; t = z; z = z + x; t[0, 0] = 1; x[:] = t",
        ):
            self.assert_agrees(text, "x z", x=X)

    def test_assignment_converts_as_numpy_does(self):
        self.assert_agrees("v[:3] = x[0, :3] * 1.5; v[3] = 2.7; v[4:] = True; x += v[0]", "v x", v=V, x=X)

    def test_parts_of_complex_arrays_are_views(self):
        self.assert_agrees("w = x * 1j + 2; a = w.real + imag(w)[::-1]; w.imag[0] = 9; z = w", "a z", x=X)


class Views(expressions.TestCase):
    VIEWS = """
        t[1]; t[-1, ::-2]; t[:, None, 1:3]; t[..., 0]; t[5:]; t[()]; t[-10 ** 30:10 ** 30]; t.T; t.mT[1:]; flip(t, 1)
        permute_dims(t, (1, 0)); moveaxis(t[None], 0, -1); expand_dims(t, (0, 3)); squeeze(t[:1]); diagonal(t, 1)
        linalg.diagonal(t, offset=-1); broadcast_to(t[0], (2, 4)); broadcast_arrays(t[:, :1], t[0])[0]; ravel(t)
        reshape(t, (2, -1)); t.reshape(3, 2, 2); t.T.reshape(-1); t.view(int32); evcl.as_strided(t, (3, 2), (1, 5))
        swapaxes(t, 0, -1); t.swapaxes(1, 1); unstack(t, axis=1)[2]; t[None].transpose(2, 0, 1); t.transpose()
    """

    def test_of_memory_and_of_values_that_are_not_there_yet(self):
        views = [view.strip() for view in self.VIEWS.strip().replace("\n", ";").split(";")]
        for index, view in enumerate(views):
            self.assert_agrees(f"z = {view}", t=X)
            if support.FULL or index % 3 == 1:
                self.assert_agrees(f"t = x + y; z = {view}", x=X, y=X[0])


class Functions(expressions.TestCase):
    def test_every_elementwise_function_is_there(self):
        # Without elements no kernel runs, but the name, the dtype and the shape are still checked.
        operand = np.zeros((0, 3), np.int16)
        for name in test_elementwise.UNARY + test_elementwise.BINARY:
            call = f"{name}(a, b)" if name in test_elementwise.BINARY else f"{name}(a)"
            self.assert_agrees(f"z = {call}", a=operand, b=operand[:, :1].astype(np.uint8))

    def test_maps(self):
        text = "a = where(x > 0, sin(x), -x); b = clip(x, min=-1, max=y)\n"
        text += "c = arctan2(x, y) ** 0.5; d = x ** -1 + abs(x) ** y"
        self.assert_agrees(text, "a b c d", tolerance=16, x=X, y=X[2])

    def test_rounding_to_decimals(self):
        text = "a = round(x / 7, 2); b = (v * 5).round(-1); c = around(v, decimals=3)"
        self.assert_agrees(text, "a b c", x=X[:2, :3], v=V.reshape(2, 3))

    def test_norm(self):
        for arguments in ("x, axis=1", "x, 1, -1, True", "x[:, None], axis=(1, 2)"):
            self.assert_agrees(f"z = linalg.norm({arguments})", x=X[:0])
        self.assert_agrees("z = linalg.norm(x[0], 1)", x=X)

    def test_lists_hold_arrays_too(self):
        for text in ("x.min(), 0, x.max()", "[x[0], [1, 2, 3, 4], x[2]]", "[[v[:0]], [x[0, :0]]]", "[v[:0], []]"):
            self.assert_agrees(f"z = {text}", x=X, v=V)

    def test_reductions_and_their_keywords(self):
        self.assert_agrees(
            "a = sum(x, 0); b = x.max(axis=-2, keepdims=True); c = argmin(x * x, 0); d = all(x, 0)", "a b c d", x=X
        )
        text = "a = mean(x); b = std(x, ddof=1)\n"
        text += "c = linalg.vector_norm(x, ord=1); d = prod(x, dtype=int8); f = sum(x, axis=())"
        self.assert_agrees(text, "a b c d f", tolerance=4, x=X)
        self.assert_agrees("z = (x - mean(x, axis=0)) / sqrt(var(x, axis=0, correction=1) + 1)", tolerance=4, x=X)
        self.assert_agrees("a = sum(x[:0]); b = count_nonzero(x[:0], axis=1)", "a b", x=X)

    def test_products(self):
        self.assert_agrees(
            "a = x @ x.T; b = x @ x[0]; c = dot(x[0], x[1]); d = vecdot(x, x[:, :1], axis=0)", "a b c d", x=X
        )

    def test_creation(self):
        text = "a = ones(3, int8) + zeros((2, 1), dtype='int8'); b = full_like(v, 2.7)\n"
        text += "c = arange(2, 9, 3); d = eye(2, 3, k=1)"
        self.assert_agrees(text, "a b c d", v=V)
        self.assert_agrees(
            "a = linspace(0, 1, 5); b = asarray([[1, 2.5], [True, 4]]); c = v.astype(uint8) * len(v)", "a b c", v=V
        )


class Splitting(expressions.TestCase):
    def test_more_arrays_than_a_kernel_has_arguments(self):
        inputs = {f"x{i}": V + i for i in range(100)}
        self.assert_agrees("z = " + " + ".join(inputs), **inputs)

    def test_more_outputs_than_a_kernel_has_arguments(self):
        names = [f"y{i}" for i in range(70)]
        text = "".join(f"{name} = v + {i}\n" for i, name in enumerate(names)) + "z = " + " + ".join(names)
        self.assert_agrees(text, " ".join([*names, "z"]), v=V)

    def test_a_long_chain(self):
        self.assert_agrees("z = v\n" + "z = z * 3 + v\n" * 5000, v=V)

    def test_many_reductions(self):
        self.assert_agrees("z = " + " + ".join(f"sum(v * {i})" for i in range(20)), v=V)


class Errors(expressions.TestCase):
    def test_several_results_are_not_one_output(self):
        with self.assertRaisesRegex(RefusedError, "z is a tuple of 2 results"):
            expressions.with_evcl("z = evcl.top_k(x, 2)", {"x": np.arange(4, dtype=np.float32)}, ["z"])

    def test_each_names_its_place_and_its_cause(self):
        for text, cause in (
            ("z = x +", "line 1, column 8: expected an expression, but the statement ends"),
            ("a = 1\nz = (x + a", "line 2, column 5: this '(' is never closed"),
            ("z = x)", "column 6: this ')' matches no open bracket"),
            ("z = x $ 1", "column 7: unexpected character '$'"),
            ("z = é", "column 5: unexpected byte 0xc3"),
            ("z = 1.2.3", "column 8: expected an operator"),
            ("z = 012", "column 5: '012' is not a number"),
            ("z = 1e", "'1e' is not a number"),
            ("z = x is x", "column 7: 'is' only tests for None"),
            ("z = 0 < x < 1", "column 11: an array of shape (3,4) is neither true nor false"),
            ("x + 1 = 2", "column 1: only a name or x[index] can be assigned to"),
            ("z = 'a", "column 5: the string does not end"),
            ("z = x\n\n  w = z + y", "line 3, column 11: unknown name 'y'"),
            ("z = evcl.nothing(x)", "column 10: unknown name 'evcl.nothing'"),
            ("z = x.nothing", "column 7: an array has no attribute 'nothing'"),
            ("z = x + v", "column 7: add: shapes (3,4) and (6,) do not broadcast"),
            ("z = x << 1", "column 7: bitwise_left_shift: not defined for float32"),
            ("z = v + 2 ** 40", "does not fit in int32"),
            ("z = v + 2 ** 80", "does not fit in int32"),
            ("z = 2 ** 200", "more than 127 bits"),
            ("z = 1 / 0", "column 7: a number is divided by zero"),
            ("v += 0.5", "cannot go into v, of dtype int32"),
            ("x[0] += x", "has shape (4,), but the result has shape (3,4)"),
            ("x[0] = v", "a value of shape (6,) does not broadcast to shape (4,)"),
            ("broadcast_to(v, (2, 6))[0] = 1", "is read-only"),
            ("z = x[3]", "column 6: index 3 is out of range for length 3"),
            ("z = x[0, 0, 0]", "3 indices are too many for shape (3,4)"),
            ("z = x[1.0]", "an index must be an integer, not a float"),
            ("z = x[::0]", "the step is zero"),
            ("z = sum(x, axis=2)", "column 5: sum: axis 2 is out of range"),
            ("z = sum(x, axes=0)", "it takes no keyword 'axes'"),
            ("z = sum(x, 0, axis=0)", "'axis' is given twice"),
            ("z = sum(axis=0, x)", "follows one with a keyword"),
            ("z = sin()", "sin: it needs the argument 'x'"),
            ("z = sort(x, 0, None, None, 1)", "it takes at most"),
            ("z = max(x[:0])", "no result over an empty axis"),
            ("z = x(1)", "an array cannot be called"),
            ("z = sin + 1", "not a function"),
            ("z = x @ x", "the summed axes have lengths 4 and 3"),
            ("z = zeros((2 ** 40, 2 ** 40))", "overflows"),
            ("z = asarray([[1], [2, 3]])", "the lists differ in length"),
            ("z = asarray([x[0], x[:, 0]])", "the lists differ in length"),
            ("z = asarray([x, None])", "must be an array or a number, not None"),
            ("z = uint8([300])", "300 does not fit in uint8"),
            ("v[:1] = [2 ** 70]", "does not fit in int32"),
            ("z = asarray([1j], float32)", "a complex number cannot go into an array of float32"),
            ("z = int(x)", "int: it takes a single number"),
            ("z = int(nan)", "nan is no integer"),
            ("z = float(1j)", "it takes no complex number"),
            ("z = np.sine(x)", "unknown name 'numpy.sine'; did you mean 'sin'?"),
            ("a, b = x", "3 values cannot be unpacked into 2"),
        ):
            self.assert_refused(text, cause, x=X, v=V)

    def test_limits(self):
        self.assert_agrees("z = " + "(" * 150 + "v" + ")" * 150, v=V)
        self.assert_refused("z = " + "(" * 100_000 + "1" + ")" * 100_000, "nested deeper than the limit of 200")
        self.assert_refused("z = " + "-" * 100_000 + "1", "nested deeper than the limit of 200")
        self.assert_refused("z = " + "1 ** " * 10_000 + "1", "nested deeper than the limit of 200")
        self.assert_refused("t = 1\n" + "t = t, t\n" * 1000, "nested deeper than the limit of 200")
        self.assert_refused("t = 1, 1\n" + "t = t, t, t, t\n" * 14 + "asarray(t)", "at most")
        self.assert_refused("t = v\n" + "t = t, t, t, t\n" * 6 + "asarray(t)", "at most 1024 arrays", v=V)
        self.assert_refused("z = 1" + " + 1" * 100_000, "longer than the limit of 262144 bytes")

    def test_mangled_programs_are_refused_or_run(self):
        pieces = "x v 1 0 .5 ( ) [ ] , : = += ; + - ** < . T shape sum reshape zeros axis None ... 'a' int8 @".split()
        rng, empty = support.generator("mangled"), {"x": X[:0], "v": V[:0]}
        refused = 0
        for _ in range(5000):
            try:
                expressions.with_evcl(" ".join(rng.choice(pieces, rng.integers(1, 9))), empty, [])
            except expressions.binding.RefusedError as error:
                self.assertRegex(str(error), r"^evcl_eval: line 1, column \d+: \S")
                refused += 1
        self.assertTrue(4000 < refused < 5000)


if __name__ == "__main__":
    unittest.main()
