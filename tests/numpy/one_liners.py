"""Tables of calls, each an expression that evcl and NumPy must agree on."""

import re

import expressions
import numpy as np
import numpy.fft  # NumPy only loads these on demand
import numpy.polynomial
import numpy.testing
import support


def operands():
    """What the tables name."""
    rng = support.generator("one-liners")
    holes = rng.standard_normal((6, 40)).astype(np.float32)
    holes[rng.random(holes.shape) < 0.3] = np.nan
    holes[2] = np.nan
    return {
        "v": rng.standard_normal(40).astype(np.float32),
        "u": rng.standard_normal(40),
        "w": rng.random(40) + 0.1,
        "m": rng.standard_normal((6, 40)).astype(np.float32),
        "d": rng.standard_normal((6, 40)),
        "t": rng.standard_normal((3, 4, 5)).astype(np.float32),
        "c": (rng.standard_normal((6, 40)) + 1j * rng.standard_normal((6, 40))).astype(np.complex64),
        "h": rng.standard_normal((6, 40)).astype(np.float16),
        "n": rng.integers(0, 12, 40),
        "k": rng.integers(-9, 9, (6, 40)).astype(np.int32),
        "b": rng.integers(0, 256, (3, 5)).astype(np.uint8),
        "mask": rng.random(40) < 0.4,
        "holes": holes,
        "odd": np.array([np.nan, -np.inf, -1, 0, 1e-9, 1, 1 + 1e-6, 3e38, np.inf], np.float32),
        "none": np.zeros((0, 3), np.float32),
    }


def lines(table):
    return [line.strip() for line in table.splitlines() if line.strip()]


def operands_of(text):
    named = set(re.findall(r"(?<![\w.'])\w+", text))
    return {name: value for name, value in operands().items() if name in named}


def parts_of(text, value):
    """An expression for each array among nested tuples and lists."""
    if not isinstance(value, tuple | list):
        return [text]
    return [part for i, item in enumerate(value) for part in parts_of(f"{text}[{i}]", item)]


class TestCase(expressions.TestCase):
    def check(self, line, tolerance=0):
        """Statements before the last expression may prepare it."""
        *statements, last = line.split("; ")
        text, inputs = "; ".join([*statements, f"result = {last}"]), operands_of(line)
        names = {**vars(np), **operands_of(line)}
        with np.errstate(all="ignore"):
            exec(text, names)
        parts = parts_of("result", names["result"])
        if isinstance(names["result"], tuple | list):
            parts.append("len(result)")
        text += "".join(f"; z{i} = {part}" for i, part in enumerate(parts))
        self.assert_agrees(text, " ".join(f"z{i}" for i in range(len(parts))), tolerance, **inputs)

    def check_table(self, table, tolerance=0):
        """Each line costs kernels, so a quick run has only those that start with a star."""
        for line in lines(table):
            if support.FULL or line.startswith("*"):
                with self.subTest(line):
                    self.check(line.lstrip("* "), tolerance)

    def check_refusals(self, table):
        """Each line has a call and, after `=>`, a part of its message. Those with `=>>` fail on the device."""
        for line in lines(table):
            text, on_device, cause = re.fullmatch(r"(.*?) +=>(>?) (.*)", line).groups()
            if support.FULL or not on_device or text.startswith("*"):
                self.assert_refused(text.lstrip("* "), cause, **operands_of(text))
