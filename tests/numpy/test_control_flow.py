"""Functions, branches and loops in programs, against the same text run by Python."""

import re
import textwrap
import unittest

import expressions
import numpy as np

X = np.arange(1, 7, dtype=np.float32)
M = np.arange(48, dtype=np.float32).reshape(8, 6)
YES, NO = np.array(True), np.array(False)


class Case(expressions.TestCase):
    def agrees(self, text, outputs="z", **inputs):
        self.assert_agrees(textwrap.dedent(text), outputs, x=X, **inputs)

    def agrees_either_way(self, text, outputs="z"):
        for c in (YES, NO):
            self.agrees(text, outputs, c=c)

    def refused(self, *cases):
        for text, cause in cases:
            self.assert_refused(text, cause, x=X, c=YES)


class OnTheHost(Case):
    def test_functions(self):
        self.agrees("""
            def scale(x, by=2, plus=0):
                t = x * by
                return t + plus + offset

            def both(a):
                if a.ndim != 1: return
                return scale(a), scale(plus=3, x=a)
            t = offset = 1
            a, b = both(x)
            z = a + b + t
        """)
        self.agrees("def bump(a):\n\ta += 1\nbump(x); bump(x[2:]); z = x")

    def test_functions_inside_functions(self):
        self.agrees("""
            def outer(a, t):
                def middle(b):
                    t = b + 1
                    return [(lambda c: a * c + t + i)(2) for i in range(2)]
                a = a + 1
                return middle(a)[1] + middle(t)[0] + t
            def scaler(by): return lambda v, by=by: v * by
            z = scaler(3)(outer(x, 5)) + outer(1, 2)
        """)
        self.refused(
            ("def f(a): return lambda: a\nf(1)()", "reads the names of a function that has returned"),
            ("def f(a, g): return g() if g else lambda: a\nf(2, f(1, None))", "a function that has returned"),
        )

    def test_conditions_and_loops_on_numbers(self):
        self.agrees("""
            def steps(n):
                k = 0
                while True:
                    if n == 1:
                        return k
                    elif n % 2: n = 3 * n + 1
                    else:
                        n //= 2
                    k += 1
            total = 1
            for i in range(40, 3, -2):
                if i == 30: continue
                for j in range(i):
                    if j > 2 and not i % 4: break
                    total = total * 3 % 1000003 + j
            for k in range(5, 5): total = 0
            z = [steps(27), total, i, 0 or 5, 2 and 0, 1 if () else 2 if None else 3, 0 and 1 / 0]
        """)

    def test_syntax_errors(self):
        self.refused(
            ("if 1:\nz = 1", "line 1, column 1: 'if' needs an indented block"),
            ("if 1:\n    z = 1\n  z = 2", "line 3, column 3: the indentation matches no"),
            ("if 1:\n\tz = 1\n z = 2", "line 3, column 2: the indentation mixes tabs and spaces"),
            ("if 1\n  z = 1", "column 5: expected ':'"),
            ("else: z = 1", "column 1: expected an expression, but found 'else'"),
            ("z = 1 if 2", "expected 'else'"),
            ("(x if 1 else c) = 1", "only a name or x[index] can be assigned to"),
            ("break", "'break' is outside a loop"),
            ("while 0:\n  def f(): continue", "line 2, column 12: 'continue' is outside a loop"),
            ("return 1", "'return' is outside a function"),
            ("for i of x: pass", "expected 'in'"),
            ("def f(a, a): pass", "column 10: the parameter 'a' is there twice"),
            ("def f(a=1, b): pass", "column 12: a parameter without a default"),
            ("while 0: pass\nelse: pass", "line 2, column 1: a loop cannot have an 'else'"),
            ("z = " + "not " * 300 + "1", "nested deeper than the limit"),
            ("z = " + "1 if 1 else " * 300 + "1", "nested deeper than the limit"),
            ("".join(" " * i + "if 1:\n" for i in range(300)), "nested deeper than the limit"),
        )

    def test_other_errors(self):
        chain = "def f0(): return 1\n" + "".join(f"def f{i + 1}(): return f{i}()\n" for i in range(900))
        self.refused(
            ("def f(n): return g(n)\ndef g(n): return f(n)\nf(1)", "line 2, column 18: f: it is called while it runs"),
            ("def f(a): pass\nf()", "line 2, column 1: f: it needs the argument 'a'"),
            ("def f(a): pass\nf(1, 2)", "it takes at most 1"),
            ("def f(a): pass\nf(1, a=2)", "'a' is given twice"),
            ("def f():\n  x = x + 1\nf()", "line 2, column 7: the function's own 'x' has no value yet"),
            ("for i in range(1, 2, 0): pass", "range: the step must not be 0"),
            ("for i in 2: pass", "for: it takes a tuple, a list or an array with axes, not a number"),
            ("for i in range(2.0): pass", "must be an integer, not a float"),
            ("if x > 0: pass", "column 1: an array of shape (6,) is neither true nor false"),
            ("while True: x += 1", "a loop never ends"),
            ("for i in range(10 ** 9): t = x[:i]", "planned round by round"),
            (chain + "f900()", "nested deeper than the limit"),
        )


class OnTheDevice(Case):
    def test_branches(self):
        self.agrees_either_way("z = x + 1 if c else x")
        self.agrees_either_way("z = x\nif not c: z = x + 1\nelif c and 2: x += 1\nelse: z = x + 2", "z x")
        self.agrees_either_way("z = x + (1.5 if c else 2.5)")
        self.agrees_either_way("def f(a):\n  if c: return a + 1, 3\n  return a, 3\nz, n = f(x); z = z[:n]")
        self.agrees_either_way("z = x\nfor i in range(3):\n  z = z + 1\n  if c: break")

    def test_a_branch_that_is_not_taken_has_no_effect(self):
        self.agrees("z = x[[9, 9, 9, 9, 9, 9]] if c else x", c=NO)
        self.refused(("z = x[[9, 9, 9, 9, 9, 9]] if c else x", "index 9 is out of range"))
        text = "s = evcl.random_seed(1)\nif c: evcl.random_uniform(s, 6, float32)\nz = s"
        fresh, skipped, drawn = (expressions.with_evcl(text, {"c": c}, ["z"])["z"] for c in (False, NO, YES))
        self.assert_same(skipped, fresh)
        self.assertFalse(np.array_equal(drawn, fresh))

    def test_raise_needs_no_result(self):
        text = "def f(a):\n  if c: return a + 1, 2\n  raise ValueError('no')\nz, n = f(x); z = z + n"
        self.agrees(text, c=YES)
        self.assert_refused(text, "line 3: ValueError: no", x=X, c=NO)
        text = "def f(a):\n  if not c: raise ValueError\n  a += 1\n  return a\nz = f(x + 1); z += 1"
        self.agrees(text, c=YES)

    def test_while(self):
        for start in (0, 100):
            self.agrees("z = x + a; k = 0\nwhile max(z) < 50:\n  z = z + 1; k += 1", "z k", a=start)
        self.agrees("z = 0\nwhile max(x) < 50:\n  x += 1\n  z = z + x", "z x")
        self.agrees("top = 0.0\nwhile top < 50:\n  x += 1\n  top = max(x)", "top x")
        self.agrees("while True:\n  x += 1\n  if max(x) < 50: continue\n  z = x + 1\n  break")

    def test_for(self):
        self.agrees("z = 0\nfor i in range(300): z = z + x")
        self.agrees("a = x; z = x + 1\nfor i in range(9): a, z = z, a + z", "a z")
        self.agrees("for i in range(9):\n  z = x\n  x = x + 1", "z x")
        self.agrees("t = 0.5\nfor i in range(20, 0, -3):\n  x += i\n  t += 1", "x t i")
        self.agrees("for i in range(1, 8): m[i] += m[i - 1]", "m", m=M)

    def test_nested_loops(self):
        self.agrees("""
            def raised(v, top):
                while max(v) < top:
                    v = v + 1
                return v
            z = x
            for i in range(6):
                for j in range(7):
                    z = z + 1
                z = raised(z, 50)
        """)

    def assert_rolled(self, text, outputs="z", **inputs):
        """Its plan has fewer kernels than it has rounds, of which there are at least 40."""
        text, sources = textwrap.dedent(text), []
        self.agrees(text, outputs, **inputs)
        expressions.with_evcl(text, {"x": X, **inputs}, outputs.split(), sources)
        self.assertLess(sources[0].count("==== kernel"), 30, text)

    def test_slices_that_move_with_the_counter_are_one_body(self):
        v = np.arange(250, dtype=np.float32)
        self.assert_rolled("z = 0\nfor i in range(200): z = z + v[i:i + 6]", v=v)
        self.assert_rolled("z = 0\nfor i in range(50): z = z + v[-2 * i - 13:-(2 * i + 1):2]", v=v)
        self.assert_rolled("for i in range(1, 41): v[i * k:(i + 1) * k] += v[k * i - k:k * i]", "v", v=v, k=6)
        self.assert_rolled("for i in range(0, 250, 6): v[i:i + 6] += i", "v", v=v)  # the last is shorter
        text = "for i in range(0, 250, 6): v[i:min(i + 6, len(v) - 1)] += i"
        self.assert_rolled("import numpy\n" + text, "v", v=v)
        self.assert_rolled("for i in range(253, 0, -6): v[i:i + 6] += i", "v", v=v)  # and here the first two
        self.assert_rolled("z = 0\nfor row in v.reshape(50, 5): z = z + row", v=v)
        text = "for i in range(7):\n  for j in range(6): w[None, ..., i:i + 2, i + j:i + j + 3] += j"
        self.assert_rolled(text, "w", w=v.reshape(10, 25))
        self.agrees("for i in range(-5, 9): x[i:i + 2] += 1", "x")
        self.agrees("for i in range(6): w = x[i:i + 2]; w += 1", "x")

    def test_what_the_counter_picks_is_loaded_by_the_kernel_that_uses_it(self):
        w = np.arange(50 * 40, dtype=np.float32).reshape(50, 40)
        for body, kernels in (
            ("z += w[i - 1] * w[(i + 1) % 50] - w[-i]", 2),  # and one that counts
            ("z[:] = w[i:i + 2, i, None].sum() + w[:40, i] + w[i, 39 - i]", 3),
        ):
            text, sources = f"for i in range(40): {body}", []
            self.agrees(text, w=w, z=w[0])
            expressions.with_evcl(text, {"w": w, "z": w[0]}, [], sources)
            self.assertLessEqual(sources[0].count("==== kernel"), 1 + kernels, text)

    def test_an_index_that_leaves_the_axis_is_checked(self):
        self.refused(("z = 0\nfor i in range(7): z = z + x[i]", "index 6 is out of range"))
        self.agrees("z = 0\nfor i in range(99):\n  if x[i] == 6: break\n  z = z + x[i + 1]")

    def test_shapes_that_change_need_no_kernel_for_each_round(self):
        def distinct_kernels(rounds):
            sources = []
            text = f"z = 0\nfor i in range(1, {rounds}): z = z + sum(v[:i])"
            result = expressions.with_evcl(text, {"v": np.ones(999, np.float32)}, ["z"], sources)["z"]
            self.assertEqual(result, rounds * (rounds - 1) / 2)
            return len(set(re.split(r"/\* ==== kernel.*", sources[0])))

        self.assertLessEqual(distinct_kernels(300), min(distinct_kernels(100), 12))

    def test_the_callers_array_is_never_changed_in_a_copy(self):
        self.refused(
            ("y = x if c else x + 1\ny += 1", "the target is the caller's 'x' on some paths"),
            ("while max(x) < 0: x = x + 1\nx[0] = 1", "the target is the caller's 'x' on some paths"),
        )
        self.agrees("for i in range(9): x = x + 1\nx += 1", "x")
        self.agrees("z = x\nfor i in range(9): z = z + 1\nz += x", "z x")
        self.agrees_either_way("x = copy(x)\nif c: x = x + 1\nx += 1", "x")

    def test_a_for_that_needs_pythons_numbers_is_unrolled(self):
        self.agrees("for i in range(6): x[:i] += 1", "x")
        self.agrees("for i in range(8):\n  row = m[i]\n  row += 1", "m", m=M)
        self.agrees("for i in range(7):\n  row = m[i]\n  m[i] += 1\n  m[i + 1] += row", "m", m=M)
        self.agrees("n = 0\nfor i in range(5):\n  x += 1; n += 1\nz = x[:n]")
        self.agrees("z = x + 1\nfor i in range(6):\n  a = z; z += 1; z = a[::-1]\n", "z a")

    def test_waits_beside_branches(self):
        self.agrees_either_way("if c: x += 1\nz = x[x > 3]\nif len(z) > 3: x += 1", "z x")
        self.agrees("while len(x[x > 3]) < 5:\n  x += 1; y = x\nz = y", "z x")

    def test_errors(self):
        self.refused(
            ("z = x if c else x[1:]", "column 7: the value differs between the branches at line 1"),
            ("if c: x = x > 0\nz = x", "line 2, column 5: 'x' differs between the branches at line 1: it is float32"),
            ("if c: y = x\nz = y", "line 2, column 5: 'y' may have no value"),
            ("while max(x) > 0: x = x[1:]", "'x' differs between the rounds of the loop at line 1"),
            ("a = []\nwhile x[0] < 9: x += 1; a.append(1)\na", "it is a list of length 1 or a list of length 2"),
            ("if c: z = x[x > 0]", "column 12: the result's shape depends on data, which it cannot in a branch"),
            ("y = x if c else x + 1\nx += 1\nz = y", "line 2, column 3: add: x has two names"),
        )


if __name__ == "__main__":
    unittest.main()
