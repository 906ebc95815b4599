"""Random programs on squares that are large enough for blocks and inner reductions, with overlap and writes in place.
They are on integers, so every result is exact."""

import os
import unittest

import expressions
import numpy as np
import support

# Each gives a square of side n. h is half of that, and k a number of coordinates.
FORMULAS = [
    "{0} + {1}",
    "{0} * {1}[3]",
    "{0} - max({1}, axis=1, keepdims=True)",
    "{0} + sum({1}, axis=0, dtype=int32)",
    "roll({0}, -1, 0) - roll({1}, 2, 1)",
    "pad({0}[2:, 1:-1] + {0}[:-2, 1:-1] - {0}[1:-1, 2:] * {0}[1:-1, :-2], 1)",
    "concatenate(({0}[:, {h}:], {1}[:, :{h}]), axis=1)",
    "concatenate(({0}[:1], {1}[7:], {0}[:6]))",
    "concatenate(({0}[:, 40:], {1}[:, :40]), axis=-1)",
    "stack(({0}[:, ::2], {1}[:, {h}:]), axis=2).reshape({n}, {n})",
    "tile({0}[:{h}, {h}:], (2, 2))",
    "repeat({0}[{h}:], 2, axis=0)",
    "repeat({0}[:, :{h}], 2).reshape({n}, {n})",
    "{0}[abs({1}[0] % {n})]",
    "sum(abs({0}[:, None, :{k}] - {1}[None, :, -{k}:]), axis=2, dtype=int32)",
    "max({0}[:{k}, :, None] * {1}[1:{k} + 1, None], axis=0)",
    "{0} + min(sum({0}[:, None, :{k}] ^ {1}[:, :{k}], axis=2, dtype=int32), axis=0)",
]
VIEWS = ["{}", "{}", "{}", "{}", "{}.T", "{}[::-1]", "{}[:, ::-1]"]
STATEMENTS = [
    *["{new} = {value}"] * 5,
    "{old} += {value}",
    "{old}[...] = {value}",
    "{old}[1:] = ({value})[:-1]",
    "{old}[1:-1, 1:-1] += {other}[2:, 1:-1] - {other}[:-2, 2:] + {other}[1:-1, 1:-1]",
]


def random_program(rng, side):
    def pick(choices):
        return choices[rng.integers(len(choices))]

    names, lines = ["a", "b"], []
    for number in range(rng.integers(3, 7)):
        views = [pick(VIEWS).format(pick([*names, names[-1], names[-1]])) for _ in range(2)]
        value = pick(FORMULAS).format(*views, n=side, h=side // 2, k=pick([3, 9, 12]))
        lines.append(pick(STATEMENTS).format(new=f"t{number}", old=pick(names), other=pick(names), value=value))
        names += [f"t{number}"] * lines[-1].startswith(f"t{number} =")
    return "\n".join([*lines, f"z = {names[-1]} + {pick(names)}"])


class RandomPasses(expressions.TestCase):
    def test_programs_agree_with_numpy(self):
        for number in range(int(os.environ.get("EVCL_TEST_ROUNDS", 100 if support.FULL else 2))):
            rng = support.generator("passes", number, os.environ.get("EVCL_SCHEDULE"))
            side = int(rng.choice([186, 192]))
            a, b = rng.integers(-9, 9, (2, side, side), np.int32)
            self.assert_agrees(random_program(rng, side), "a b z", a=a, b=b)


if __name__ == "__main__":
    unittest.main()
