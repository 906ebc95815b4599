"""evcl.attention against the unfused form in NumPy."""

import ctypes as c
import unittest

import binding
import expressions
import layouts
import numpy as np
import support


class Params(c.Structure):
    _fields_ = (("size", c.c_size_t), ("scale", c.c_double), ("causal", c.c_bool), ("reserved", c.c_uint32))


def unfused(q, k, v, scale=None, causal=False):
    scores = q @ k.mT * q.dtype.type(scale or max(q.shape[-1], 1) ** -0.5)
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True) @ v


def fused(q, k, v, **params):
    text = "z = evcl.attention(q, k, v" + "".join(f", {name}={value}" for name, value in params.items()) + ")"
    return expressions.with_evcl(text, {"q": q, "k": k, "v": v}, ["z"])["z"]


def normal(dtype, *shapes):
    rng = support.generator(shapes)
    return [rng.standard_normal(shape).astype(dtype) for shape in shapes]


class TestCase(expressions.TestCase):
    def check(self, *operands, **params):
        dtype = np.result_type(*operands)
        with self.subTest(dtype=dtype.name, shapes=[x.shape for x in operands], **params):
            expected = unfused(*map(support.extended, operands), **params).astype(dtype)
            self.assert_close(fused(*operands, **params), expected, 2 if dtype == np.float16 else 16)

    def check_bfloat16(self, *shapes, **params):
        operands = normal(binding.BFLOAT16, *shapes)
        actual, exact = fused(*operands, **params), unfused(*(x.astype(float) for x in operands), **params)
        self.assertEqual((actual.dtype, actual.shape), (binding.BFLOAT16, exact.shape))
        self.assertLess(abs(actual.astype(float) - exact).max(), 2**-7 * abs(exact).max())


class Attention(TestCase):
    def test_bfloat16(self):
        self.check_bfloat16((2, 70, 64), (2, 150, 64), (2, 150, 56), causal=True)
        self.check_bfloat16((1, 32), (600, 32), (600, 32))

    def test_lengths_around_the_blocks(self):
        for dtype in support.sample([d for d in self.device.dtypes if d.kind == "f"], "attention", [np.float32], 2):
            for queries, keys, depth, width in ((1, 1, 40, 33), (130, 67, 64, 64), (67, 197, 37, 50), (3, 700, 64, 8)):
                for causal in (False, True):
                    self.check(*normal(dtype, (2, queries, depth), (2, keys, depth), (2, keys, width)), causal=causal)

    def test_narrow_and_wide_heads(self):
        for dtype in layouts.dtypes("heads", "float32", "f"):
            for depth, width in ((0, 3), (1, 1), (96, 80), (128, 128), (300, 5), (7, 270)):
                self.check(*normal(dtype, (70, depth), (90, depth), (90, width)), causal=True)

    def test_scales(self):
        operands = normal("float32", (20, 40), (70, 40), (70, 40))
        for scale in (0.01, -0.2, 1e-60):
            self.check(*operands, scale=scale, causal=True)

    def test_heads_broadcast(self):
        self.check(*normal("float32", (2, 3, 4, 9, 40), (2, 3, 1, 11, 40), (3, 1, 11, 5)))
        self.check(*normal("float32", (2, 1, 3, 1, 2, 5, 40), (1, 2, 1, 2, 1, 6, 40), (6, 3)))

    def test_few_queries_and_many_keys(self):
        for dtype in (dtype for dtype in self.device.dtypes if dtype.kind == "f"):
            q, k, v = normal(dtype, (2, 3, 1, 64), (2, 1, 1500, 64), (2, 1, 1500, 64))
            self.check(q, k, v)
            self.check(q[0, :2, 0], k[0, 0], np.tile(v[0, 0], 5), causal=True)
            q[..., 0], k[..., :900, 0] = 1, -np.inf
            self.check(q[0], k[:, None], v[0])

    def test_many_heads(self):
        """Enough to fill a GPU, which then takes larger blocks."""
        for dtype, causal, tolerance in (("float16", False, 2), ("float16", True, 2), ("float32", False, 16)):
            operands = normal(dtype, (140, 130, 64), (140, 130, 64), (140, 130, 64))
            expected = unfused(*(x.astype(float) for x in operands), causal=causal).astype(dtype)
            self.assert_close(fused(*operands, causal=causal), expected, tolerance)

    def test_views(self):
        for dtype in ("float32", "float16"):
            (x,) = normal(dtype, (2, 70, 3, 4, 41))
            q, k, v = (x[:, :, i].transpose(0, 2, 1, 3) for i in range(3))
            self.check(q[..., 1:], k[..., :-1], v, causal=True)
            self.check(q[::-1, :, ::2], k[..., ::-1], v[:, ::-1, ::-1, ::3])
            self.check(q.mT[..., :40], k.mT[..., :40], v[:, :, :41])

    def test_dtypes_promote(self):
        q, k, v = normal("float32", (5, 40), (6, 40), (6, 7))
        self.check(q.astype("float16"), k, (v * 9).astype("int8"))

    def test_as_accurate_as_the_unfused_form(self):
        for spread in (1, 4):
            q, k, v = normal("float32", (128, 64), (1024, 64), (1024, 64))
            exact = unfused(*(x.astype(float) for x in (q * spread, k, v)))
            ours, theirs = (np.linalg.norm(form(q * spread, k, v) - exact) for form in (fused, unfused))
            self.assertLess(ours, 1.25 * theirs)

    def test_huge_and_special_scores(self):
        for dtype in ("float32", "float16"):
            q, k, v = normal(dtype, (20, 40), (200, 40), (200, 40))
            self.check(q * 1000, k * 1000, v)
            q[:, 0], k[:150, 0] = 1, -np.inf
            self.check(q, k, v)
            q[3, 5], v[170, 2] = np.nan, np.inf
            self.check(q, k, v)

    def test_repeats_bit_for_bit(self):
        operands = normal("float32", (3, 100, 64), (3, 300, 64), (3, 300, 64))
        self.assert_same(fused(*operands), fused(*operands))

    def test_empty_axes(self):
        self.assert_same(fused(*normal("float32", (3, 4), (0, 4), (0, 2))), np.zeros((3, 2), "float32"))
        self.assertEqual(fused(*normal("float32", (0, 3, 4), (5, 4), (5, 2))).shape, (0, 3, 2))

    def test_c_function_writes_over_its_input(self):
        (x,) = normal("float32", (150, 64))
        array, params = self.device.put(x), Params(c.sizeof(Params), 0.1, True)
        actual = self.device.evaluate("attention", array, array, array, c.byref(params), out=array)
        self.assert_close(actual, unfused(x, x, x, 0.1, True), 16)

    def test_bad_input(self):
        (x,) = normal("float32", (2, 3, 4))
        for arguments, cause in {
            "x[0, 0], x, x": "query has shape (4,), but needs at least two axes",
            "x, x, 1.0": "value has shape (), but needs at least two axes",
            "x, x[..., :3], x": "whose last axes differ",
            "x, x, x[:, :2]": "whose numbers of rows differ",
            "x, x, zeros((3, 3, 4))": "do not broadcast",
            "x, x * 1j, x": "it takes real numbers, not complex64",
            "x, x, x, scale=0": "scale must not be 0",
            "x, x, x, scale=inf": "scale must be finite",
            "x, x, x, scale=1e60": "scale must be finite",
        }.items():
            self.assert_refused(f"z = evcl.attention({arguments})", cause, x=x)


if __name__ == "__main__":
    unittest.main()
