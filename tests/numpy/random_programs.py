"""Writes random programs, trying each statement in NumPy. One is only kept if evcl must agree with it exactly."""

import warnings

import binding
import numpy as np

OPERATORS = "+ + + - - * * / // % & | ^ << >> < <= == != >".split()
IN_PLACE = "+= -= *= |= //=".split()
UNARY = "abs negative square sqrt floor sign conj real imag logical_not isfinite copy".split()
REDUCTIONS = "sum sum sum min max argmin argmax any all count_nonzero mean".split()


class InexactError(Exception):
    """NumPy's result depends on its order of summing, or on the platform."""


def is_plain(values, size=np.sum):
    """Whether the values are small halves, whose sums and products are exact in any order."""
    parts = np.stack([np.real(values), np.imag(values)]).astype(np.float64)
    return bool(np.all(parts * 2 == np.round(parts * 2)) and size(np.abs(parts), initial=0) < 1000)


def checked(function):
    def call(x, *arguments, **keywords):
        if (np.asarray(x).dtype.kind in "fc" or function is np.mean) and not is_plain(x):
            raise InexactError
        return function(x, *arguments, **keywords)

    return call


def checked_astype(x, dtype):
    if x.dtype.kind in "fc" and np.dtype(dtype).kind in "iu" and not np.all((x.real >= 0) & (x.real < 127)):
        raise InexactError
    return np.astype(x, dtype)


class Program:
    def __init__(self, rng, dtypes=binding.DTYPES):
        self.rng, self.lines = rng, []
        self.dtypes = [dtypes[i] for i in rng.choice(len(dtypes), 3)]
        self.shape = tuple(int(n) for n in rng.choice([1, 2, 3, 4, 5, 7, 16, 33], rng.integers(1, 4)))
        self.inputs = {name: self.array() for name in "abc"} | {"k": self.pick([2, 3, 0.5, True])}
        self.namespace = vars(np) | {"sum": checked(np.sum), "mean": checked(np.mean), "astype": checked_astype}
        self.values = self.run([])

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def array(self):
        dtype = self.pick(self.dtypes)
        shape = self.shape if self.rng.random() < 0.7 else self.shape[self.rng.integers(len(self.shape) + 1) :]
        values = self.rng.integers(0 if dtype.kind in "ub" else -6, 7, (2, *shape))
        values = values[0] + 1j * values[1] if dtype.kind == "c" else values[0]
        return np.array(values / 2 if dtype.kind in "fc" else values, dtype, order=self.pick("CCF"))

    def run(self, lines):
        """Raises for any statement whose result evcl need not share."""
        values = {name: x.copy() if isinstance(x, np.ndarray) else x for name, x in self.inputs.items()}
        with warnings.catch_warnings(), np.errstate(all="raise"):
            warnings.simplefilter("error")
            exec("\n".join(lines), self.namespace, values)
        if any(np.asarray(x).dtype.kind == "c" and not is_plain(x, np.max) for x in values.values()):
            raise InexactError  # NumPy's complex products and quotients round in ways of their own
        return values

    def index(self, ndim):
        choices = [":", ":", "::-1", "::-1", "1:", ":-1", "::2", "0", "-1", "None"]
        items = [self.pick(choices) for _ in range(self.rng.integers(1, ndim + 1))] if ndim else ["..."]
        return ", ".join(["..."] * bool(ndim and self.rng.random() < 0.2) + items)

    def view(self):
        name = self.pick([name for name in self.values if name != "k"])
        ndim = np.ndim(self.values[name])
        return self.pick([name] * 5 + [f"{name}[{self.index(ndim)}]"] * 3 + [f"{name}.T", f"flip({name})"])

    def expression(self, depth):
        if depth == 0:
            return self.view()
        x, y = self.expression(depth - 1), self.expression(self.rng.integers(depth))
        number = self.pick(["k", "k", "1", "2", "1.5", "(k + 1)"])
        axis = self.pick(["", "", ", axis=0", ", axis=-1", ", axis=-1, keepdims=True", ", axis=0, keepdims=True"])
        return self.pick(
            [
                *[f"({x} {self.pick(OPERATORS)} {y})"] * 5,
                *[f"({x} {self.pick(OPERATORS)} {number})", f"({number} {self.pick(OPERATORS)} {x})"],
                *[f"{self.pick(REDUCTIONS)}({x}{axis})"] * 2,
                f"{self.pick(UNARY)}({x})",
                f"{self.pick(['minimum', 'maximum'])}({x}, {y})",
                f"where({x}, {y}, {self.view()})",
                f"astype({x}, {self.pick(self.dtypes).name})",
                f"({x})[{self.index(self.rng.integers(3))}]",
            ]
        )

    def statement(self):
        value, target = self.expression(self.rng.integers(3)), self.pick(list("abctuv"))
        item = f"{target}[{self.index(np.ndim(self.values.get(target)))}]"
        dtype = np.asarray(self.values.get(target, 0)).dtype.name
        return self.pick(
            [
                *[f"{target} = {value}"] * 3,
                f"{target} {self.pick(IN_PLACE)} {value}",
                f"{item} {self.pick(IN_PLACE)} {value}",
                f"{item} = astype({value}, {dtype})" if self.rng.random() < 0.5 else f"{item} = {target}[::-1]",
                f"{target}, {self.pick(list('abctuv'))} = {value}, {self.view()}",
            ]
        )

    def grow(self, statements):
        while len(self.lines) < statements:
            line = self.statement()
            try:
                self.values = self.run([*self.lines, line])
            except (
                InexactError,
                ArithmeticError,
                LookupError,
                NameError,
                TypeError,
                ValueError,
                Warning,
                AttributeError,
            ):
                continue
            self.lines.append(line)
        return "\n".join(self.lines)
