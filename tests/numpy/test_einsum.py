"""einsum, inner, dot, kron, matvec and vecmat against NumPy. Small whole numbers make them exact in any order."""

import string
import unittest

import binding
import expressions
import numpy as np
import support

LENGTHS = dict(zip(string.ascii_letters, [3, 4, 2, 5, 1, 3, 2, 4, 17, 9, 12, 6] * 5, strict=False))


def whole_numbers(shape, dtype="float32", label=0):
    parts = support.generator(shape, label).integers(-2, 3, (2, *shape))
    return np.array(parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def operands_for(subscripts, dtype="float32"):
    terms = subscripts.split("->")[0].replace(" ", "").split(",")
    return [whole_numbers([LENGTHS[letter] for letter in term], dtype, i) for i, term in enumerate(terms)]


class TestCase(expressions.TestCase):
    def assert_close(self, actual, expected, tolerance):
        self.assert_same(actual, expected, signed_zeros=False)


class Einsum(TestCase):
    def check(self, subscripts, *operands, more=""):
        inputs = {f"x{i}": x for i, x in enumerate(operands or operands_for(subscripts))}
        self.assert_agrees(f"z = einsum('{subscripts}', {', '.join(inputs)}{more})", **inputs)

    def test_one_operand(self):
        for subscripts in ("ij", "ji", "ij->j", "ii", "ii->i", "iai->ai", "aeb->be", "", "ba", "aB"):
            self.check(subscripts)

    def test_two_operands(self):
        for subscripts in (
            *("ij,jk", "ij,jk->ki", "i,i", "i,j", "ij,ij->i", "ij,j", ",ij", "ij,k->", " i j , k j -> i k "),
            *("aij,ajk->aik", "iab,bja->ij", "abij,abkj->aibk", "iij,jkk", "aei,ieb->ab"),
        ):
            self.check(subscripts)

    def test_many_operands(self):
        self.check("ij,jk,kl->il")
        self.check("ia,jb,abc,kc->ijk", more=", optimize='optimal'")
        self.check("ab,bc,cd,df,fg,gh,hm,mn,no,op,pa,c->c", more=", optimize=True")

    def test_random_subscripts(self):
        rng = support.generator("subscripts")
        for _ in range(300 if support.FULL else 8):
            terms = ["".join(rng.choice(list("abcdej"), rng.integers(4))) for _ in range(rng.integers(1, 5))]
            result = "".join(letter for letter in rng.permutation(sorted(set("".join(terms)))) if rng.random() < 0.5)
            self.check(f"{','.join(terms)}->{result}")

    def test_broadcasting_views_and_empty_axes(self):
        x, y = whole_numbers((2, 1, 9, 12)), whole_numbers((3, 12, 9))
        self.check("...ij,...jk", x, y)
        self.check("i...j,j...->...i", x[::-1, :, ::2], y[0, :, 1::2, None].mT[:, :, :1])
        self.check("ij,jk", y[0][:, :1], y[1])
        self.check("ij,jk", x[0, 0, :, :0], y[0, :0])
        self.check("ij,jk,k", x[0, 0, :0], y[0], y[0, 0])
        self.assert_agrees("z = einsum(',i,', 2, x, 0.5)", x=y[0, 0])

    def test_dtypes(self):
        for dtype in support.sample(self.device.dtypes, "einsum", [np.dtype(bool), np.dtype("int8")]):
            self.check("ija,jk->ik", *operands_for("ija,jk", dtype))
        x = np.full((9, 12), 100, "int8")
        self.check("ij,kj", x, x, more=", dtype=int32")
        self.check("ij,kj", x, x.astype("float32"))

    def test_steps_are_not_rounded_to_float16(self):
        x, small = np.full(4, 1024, "float16"), np.full(5, 2**-12, "float16")
        actual = expressions.with_evcl("z = einsum('i,i,j', x, x, s)", {"x": x, "s": small}, ["z"])["z"]
        self.assert_same(actual, np.full(5, 1024, "float16"))

    def test_bfloat16(self):
        operands = dict(zip("xyw", operands_for("ij,jk,kl", binding.BFLOAT16), strict=True))
        x, y, w = (operand.astype(float) for operand in operands.values())
        actual = expressions.with_evcl("z = einsum('ij,jk,kl', x, y, w)", operands, ["z"])["z"]
        self.assert_close(actual, (x @ y @ w).astype(binding.BFLOAT16), 0)

    def test_order_avoids_huge_steps(self):
        """From left to right, the first product would take 4 TiB."""
        for repeats in (1, 6):
            pairs = string.ascii_letters[: 2 * repeats + 2]
            subscripts = ",".join(pairs[i : i + 2] for i in range(2 * repeats + 1))
            text = f"z = einsum('{subscripts}', {'x, x.T, ' * repeats}x)"
            x = np.zeros((1 << 20, 2), "float32")
            x[:2] = [[1, 1], [0, 1]]
            expected = x @ np.linalg.matrix_power(x.T @ x, repeats)
            self.assert_close(expressions.with_evcl(text, {"x": x}, ["z"])["z"], expected, 0)

    def test_c_function_writes_over_its_input(self):
        x = whole_numbers((12, 12))
        array = self.device.put(x)
        listed = binding.arguments(array, array, array)
        for text, operands, cause in ((None, listed, "subscripts is NULL"), (b"i", None, "from 1 to 64 operands")):
            with self.assertRaisesRegex(binding.RefusedError, cause):
                self.device.run("einsum", text, operands, None)
        self.assert_close(self.device.evaluate("einsum", b"ij,jk,lk->li", listed, None, out=array), x @ (x @ x).T, 0)

    def test_bad_input(self):
        for arguments, cause in {
            "": "it needs the argument 'subscripts'",
            "x, x": "subscripts must be a string",
            "'ij'": "from 1 to 64 operands",
            "'ij,jk', x": "for more operands than the 1 given",
            "'ij', x, x": "for fewer operands than the 2 given",
            "'ijk', x": "operand 0 has shape (2,3), but 3 subscripts",
            "'i1', x": "not '1'",
            "'......', x": "at most one '...'",
            "'ij->i->j', x": "go on after the result's",
            "'ij->k', x": "subscript 'k' is in no operand",
            "'ij->ii', x": "subscript 'i' twice",
            "'...j->j', x": "needs a '...'",
            "'ii', x": "the axes labelled 'i' have lengths 2 and 3",
            "'ii', x[:1]": "the axes labelled 'i' have lengths 1 and 3",
            "'ij,jk', x, x": "the axes labelled 'j' have lengths 3 and 2",
            "'...,...', x, x.T": "do not broadcast",
            "'abcdefghijklmnopq', x": "more than 16 axes",
            "'ab,cd,ef,gh,ij,kl,mn,op,qr', x, x, x, x, x, x, x, x, x": "the result would have more than 16 axes",
            "'ij', x * 1j, dtype=float32": "complex64",
        }.items():
            self.assert_refused(f"z = einsum({arguments})", cause, x=whole_numbers((2, 3)))


class Products(TestCase):
    def check(self, name, x_shape, y_shape, dtype="float32"):
        x, y = whole_numbers(x_shape, dtype), whole_numbers(y_shape, dtype, 1)
        self.assert_agrees(f"z = {name}(x, y)", x=x, y=y)
        if name != "dot":
            actual = self.device.evaluate(name, self.device.put(x), self.device.put(y), None)
            self.assert_close(actual, np.asarray(getattr(np, name)(x, y)), 0)

    def test_inner_and_dot(self):
        for x_shape, y_shape in (((9,), (9,)), ((), (3, 4)), ((12, 9), (9,)), ((2, 7, 9), (3, 9, 9)), ((3, 0), (0, 0))):
            self.check("inner", x_shape, y_shape)
            self.check("dot", x_shape, y_shape)
        self.check("inner", (9,), (4, 9), "complex64")
        self.assert_agrees("z = x.dot(x.T) + dot(2, x[0, 0])", x=whole_numbers((12, 9)))

    def test_kron(self):
        for x_shape, y_shape in (((2, 3), (4, 5)), ((3,), (2, 1, 4)), ((), (2,)), ((2, 0), (3, 3)), ((1,) * 16, (3,))):
            self.check("kron", x_shape, y_shape)
        self.assert_agrees("z = kron(x.T, x[::-1]) * 2", x=whole_numbers((3, 4)))

    def test_matvec_and_vecmat(self):
        for batches in (((), ()), ((), (20,)), ((2, 1), (3,)), ((3,), (3,))):
            self.check("matvec", (*batches[0], 12, 9), (*batches[1], 9))
            self.check("vecmat", (*batches[1], 9), (*batches[0], 9, 12))
        self.check("matvec", (4, 9), (9,), "complex64")
        self.check("vecmat", (9,), (9, 4), "complex64")

    def test_bad_input(self):
        for text, cause in {
            "inner(x, x.T)": "the summed axes have lengths 3 and 2",
            "dot(x, x)": "the summed axes have lengths 3 and 2",
            "dot(x, x[:1])": "the summed axes have lengths 3 and 1",
            "matvec(x[0], x)": "it takes matrices and vectors, not shapes (3,) and (2,3)",
            "vecmat(x[0], x)": "the summed axes have lengths 3 and 2",
            "matvec(ones((4, 2, 3)), x)": "leading axes of lengths 4 and 2 do not broadcast",
            "inner(y[..., None], y[..., None])": "more than 16 axes",
            "kron(y, y)": "more than 16 axes that are longer than 1",
            "kron(broadcast_to(x[0, 0], 2**40), broadcast_to(x[0, 0], 2**40))": "is too large",
        }.items():
            self.assert_refused(f"z = {text}", cause, x=whole_numbers((2, 3)), y=whole_numbers((2,) * 9))


if __name__ == "__main__":
    unittest.main()
