"""Random programs that swap, slice and change arrays which are bound in place, some of them to the same memory."""

import ctypes as c
import os
import unittest

import binding
import expressions
import numpy as np
import support

LENGTH = 6


def random_program(rng):
    known = list("abcd")

    def pick(choices):
        return choices[rng.integers(len(choices))]

    def operand():
        return pick(known) + pick(["", "", "", "[::-1]"])

    lines = []
    for _ in range(rng.integers(2, 9)):
        x, y, old, new = operand(), operand(), pick(known), pick("abtu")
        value = pick([x, f"copy({x})", f"{x} + {y}", f"{x} + {y}", f"{x} + {y}[0]", f"{x} + sum({y}, dtype=int32)"])
        rebinding = pick([f"{new} = {value}", f"{new} = {value}", f"{new}, {pick('ab')} = {value}, {y}"])
        change = pick([f"{old} += {value}", f"{old}[...] = {value}", f"{old}[1:] += ({value})[:-1]", f"{old}[0] = 7"])
        lines.append(pick([rebinding, change]))
        known += [new] if lines[-1] is rebinding else []
    return "\n".join(lines)


class Aliasing(support.TestCase):
    def check(self, text, starts):
        memory = np.arange(5 * LENGTH, dtype=np.int32) ** 2
        whole = self.device.put(memory)
        bounds = {name: [c.c_int64(n) for n in (start, start + LENGTH, 1)] for name, start in starts.items()}
        views = {name: binding.call("slice", binding.Array, whole, 0, *bounds[name]) for name in starts}
        expressions.evaluate(text, [expressions.Binding(name.encode(), c.pointer(views[name])) for name in views])

        names = {name: memory[start : start + LENGTH] for name, start in starts.items()}
        first = dict(names)
        exec(text, vars(np), names)
        for name, last in {name: names[name].copy() for name in first}.items():
            if names[name] is not first[name]:
                first[name][...] = last
        self.assert_same(self.device.get(whole), memory)

    def test_random_programs(self):
        self.addCleanup(self.device.free_all)
        for number in range(300 if support.FULL else 4):
            rng = support.generator("aliasing", number, os.environ.get("EVCL_SCHEDULE"))
            text = random_program(rng)
            # Only a and b are rebound, so only c and d may overlap.
            starts = {"a": 0, "b": LENGTH, "c": 2 * LENGTH, "d": 2 * LENGTH + int(rng.choice([0, 2, LENGTH, LENGTH]))}
            with self.subTest(text=text, starts=starts):
                self.check(text, starts)


if __name__ == "__main__":
    unittest.main()
