"""Random programs of branches, loops, views and changes in place, against Python."""

import os
import random
import unittest

import binding
import expressions
import numpy as np

NAMES = "abc"
# What a program may be refused for, rather than get another result than Python's.
ALIASING = ("has two names", "no view", "is the caller's")


def simple(rng, counters):
    u, v, w = (rng.choice(NAMES) for _ in range(3))
    plain = [f"{u} = {v} + {w}", f"{u} += {v}", f"{u} = {v} + 1", f"{u}, {v} = {v}, {u}", f"{u}[1:] = {v}[:-1]"]
    plain += [f"{u} = {v}", f"{u} = {v}[::-1]", "k += 1", f"{u} += k", f"{u} = {v} + 1 if {w}[0] % 2 else {w} + 1"]
    for i in counters[-1:]:
        plain += [f"{u} += {i}", f"m[{i}] += {v}", f"{u} = m[{i}] + 1", f"{u} = m[{i}]"]
    return rng.choice(plain)


def block(rng, depth, counters, in_loop):
    lines = []
    for _ in range(rng.randint(1, 3)):
        kind = rng.choice(("simple", "simple", "if", "for", "while") if depth < 3 else ("simple",))
        condition = rng.choice((f"{rng.choice(NAMES)}[0] % 2", "k % 2"))
        if kind == "simple":
            lines.append(simple(rng, counters))
        elif kind == "if":
            lines += [f"if {condition}:", *block(rng, depth + 1, counters, in_loop)]
            if in_loop and rng.random() < 0.4:
                lines.append("  " + rng.choice(("break", "continue")))
            if rng.random() < 0.5:
                lines += ["else:", *block(rng, depth + 1, counters, in_loop)]
        elif kind == "for":
            name = f"i{depth}"
            lines += [f"for {name} in range({rng.choice((2, 7))}):", *block(rng, depth + 1, [*counters, name], True)]
        else:
            name = f"n{depth}"
            lines += [f"{name} = {rng.choice(NAMES)}[0] % 4", f"while {name}:", f"  {name} -= 1"]
            lines += block(rng, depth + 1, counters, True)
    return ["  " * (depth > 0) + line for line in lines]


def program(rng):
    """Half of them are a function that may return early."""
    lines = ["k = 0", *block(rng, 0, [], False)]
    if rng.random() < 0.5:
        lines = [line.replace("break", "return a, b, c, k") if rng.random() < 0.5 else line for line in lines]
        lines = ["def f(a, b, c):", *("  " + line for line in lines), "  return a, b, c, k"]
        lines.append("a, b, c, k = f(a, b, c)")
    return "\n".join(lines)


class RandomControlFlow(expressions.TestCase):
    def test_agrees_with_python(self):
        first, rounds = int(os.environ.get("EVCL_TEST_SEED", "0")), int(os.environ.get("EVCL_TEST_ROUNDS", "60"))
        inputs = {name: np.arange(i, i + 4) for i, name in enumerate(NAMES)} | {"m": np.arange(28).reshape(7, 4)}
        refused = 0
        for seed in range(first, first + rounds):
            rng = random.Random(seed)
            text, outputs = program(rng), rng.sample("abcmk", rng.randint(1, 5))
            with self.subTest(seed=seed, text=text, outputs=outputs):
                try:
                    actual = expressions.with_evcl(text, inputs, outputs)
                except binding.RefusedError as refusal:
                    self.assertTrue(any(cause in str(refusal) for cause in ALIASING), refusal)
                    refused += 1
                    continue
                for name, expected in expressions.with_numpy(text, inputs, outputs).items():
                    self.assert_same(actual[name], expected)
        self.assertLess(refused, rounds / 2)


if __name__ == "__main__":
    unittest.main()
