"""Random programs with views, overlap and writes in place give NumPy's values as plain calls, as a recording and as
an expression. They are on integers, so that no order of summing can explain a difference."""

import ctypes as c
import os
import unittest
from dataclasses import dataclass

import binding
import expressions
import numpy as np
import support

NONE = -(2**63)
MAPS = {"add": 2, "subtract": 2, "multiply": 2, "maximum": 2, "bitwise_xor": 2, "negative": 1, "where": 3, "clip": 3}
REDUCTIONS = ["sum", "max", "argmin"]
OPERATIONS = [*MAPS, "add", "multiply", *REDUCTIONS, "copy", "copy", "vecdot", "sort"]
AROUND_ROWS = ["sum", "max", "argmin", "subtract", "subtract", "multiply", "roll", "roll"]
AROUND_PRODUCTS = ["matmul", "matmul", "add", "multiply", "maximum", "negative", "copy"]
INDICES = [slice(None), slice(None, None, -1), slice(1, None), slice(None, -1), slice(None, None, 2), 0, -1]


class RollParams(c.Structure):
    _fields_ = (("size", c.c_size_t), ("axes", binding.Axes))


@dataclass
class View:
    name: str
    index: tuple = ()
    transposed: bool = False

    def __str__(self):
        items = [str(i) if isinstance(i, int) else f"{i.start}:{i.stop}:{i.step}" for i in self.index]
        return self.name + (f"[{', '.join(items)}, ...]" if items else "") + ".T" * self.transposed

    def of(self, arrays):
        x = arrays[self.name]
        for axis, item in reversed(list(enumerate(self.index))):
            if isinstance(item, int):
                x = binding.call("index", binding.Array, x, axis, c.c_int64(item))
            else:
                bounds = [c.c_int64(NONE if n is None else n) for n in (item.start, item.stop, item.step or 1)]
                x = binding.call("slice", binding.Array, x, axis, *bounds)
        return binding.call("permute_dims", binding.Array, x, binding.Axes()) if self.transposed else x


@dataclass
class Step:
    operation: str
    operands: list
    target: View
    is_new: bool
    axis: int | None
    keepdims: bool

    def __str__(self):
        options = f", axis={self.axis}, keepdims={self.keepdims}" if self.operation in REDUCTIONS else ""
        options = f", 2, {self.axis}" if self.operation == "roll" else options
        value = f"{self.operation}({', '.join(map(str, self.operands))}{options})"
        return f"{self.target} = asarray({value})" if self.is_new else f"{self.target}[...] = {value}"

    def call(self, queue, arrays):
        arguments = [x.of(arrays) if isinstance(x, View) else binding.scalar(x) for x in self.operands]
        if self.operation in REDUCTIONS:
            size = c.sizeof(binding.ReduceParams)
            arguments.append(c.byref(binding.ReduceParams(size, binding.axes(self.axis), self.keepdims)))
        elif self.operation == "roll":
            arguments += [binding.shape((2,)), c.byref(RollParams(c.sizeof(RollParams), binding.axes(self.axis)))]
        elif self.operation in ("vecdot", "matmul", "sort"):
            arguments.append(None)
        out = arrays.setdefault(self.target.name, binding.Array()) if self.is_new else self.target.of(arrays)
        binding.call(self.operation, binding.Event, queue, c.byref(out), *arguments, None)


class Program:
    def __init__(self, rng, length, operations, sides):
        self.rng, self.operations, self.steps = rng, operations, []
        side = self.pick(sides)
        shapes = {"a": (side, side), "b": (side, side), "c": (side,)}
        self.inputs = {name: rng.integers(-9, 9, shape, self.pick(["i4", "i8"])) for name, shape in shapes.items()}
        self.values = {name: x.copy() for name, x in self.inputs.items()}
        while len(self.steps) < length:
            self.try_step()
        self.kept = [name for name in self.values if name not in self.inputs and rng.random() < 0.3]

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def view(self):
        name = self.pick([*self.values, *list(self.values)[-2:] * 2])
        if self.rng.random() < 0.6:
            return View(name)
        index = tuple(self.pick(INDICES) for _ in range(self.rng.integers(self.values[name].ndim + 1)))
        return View(name, index, self.rng.random() < 0.3)

    def try_step(self):
        operation, is_new = self.pick(self.operations), self.rng.random() < 0.65
        operands = [self.view() for _ in range(MAPS.get(operation, 1 + (operation in ("vecdot", "matmul"))))]
        if MAPS.get(operation, 0) > 1 and self.rng.random() < 0.3:
            operands[-1] = self.pick([2, -3])
        target = View(f"t{len(self.steps)}") if is_new else self.view()
        step = Step(operation, operands, target, is_new, self.pick([None, 0, -1]), self.pick([False, True]))
        trial = {name: x.copy() for name, x in self.values.items()}
        try:
            shapes = [np.shape(eval(str(x), {}, trial)) for x in operands]
            exec(str(Step(operation, operands, View("result"), True, step.axis, step.keepdims)), vars(np), trial)
            result, out = trial.pop("result"), None if is_new else eval(str(target), {}, trial)
            exec(str(step), vars(np), trial)
        except (ValueError, IndexError):
            return
        needs_axes = operation in [*REDUCTIONS, "vecdot", "matmul", "sort", "roll"]
        # A C call neither broadcasts its result nor narrows it.
        fits = is_new or (out.shape == result.shape and out.itemsize >= result.itemsize)
        if fits and (all(shapes) or not needs_axes):
            self.values = trial
            self.steps.append(step)

    def call(self, queue, arrays):
        """Frees each temporary after its last use, so that its memory can be reused."""
        for i, step in enumerate(self.steps):
            step.call(queue, arrays)
            later = {x.name for s in self.steps[i + 1 :] for x in (*s.operands, s.target) if isinstance(x, View)}
            for name in [name for name in arrays if name not in (*later, *self.inputs, *self.kept)]:
                binding.call("free", None, c.byref(arrays.pop(name)))

    def __str__(self):
        return "\n".join(map(str, self.steps))


class WaysOfCalling(support.TestCase):
    def as_plain_calls(self, program, arrays):
        for _ in range(2):
            self.free_results(program, arrays)
            program.call(self.device.queue, arrays)

    def as_a_recording(self, program, arrays):
        recording = c.c_void_p()
        binding.call("record_begin", c.c_int, self.device.queue)
        program.call(self.device.queue, arrays)
        binding.call("record_end", c.c_int, self.device.queue, c.byref(recording))
        for _ in range(2):
            binding.call("replay", binding.Event, self.device.queue, recording, None, None)
        binding.call("recording_destroy", None, recording)

    def as_an_expression(self, program, arrays):
        for _ in range(2):
            self.free_results(program, arrays)
            arrays.update({name: binding.Array() for name in program.kept})
            expressions.evaluate(str(program), [expressions.Binding(n.encode(), c.pointer(arrays[n])) for n in arrays])

    @staticmethod
    def free_results(program, arrays):
        for name in program.kept:
            binding.call("free", None, c.byref(arrays.pop(name, binding.Array())))

    def test_random_programs_run_twice(self):
        self.try_programs(120 if support.FULL else 3, 10, OPERATIONS, [3, 4, 17])

    def test_random_programs_with_products(self):
        self.try_programs(60 if support.FULL else 1, 6, AROUND_PRODUCTS, [3, 19, 19])

    def test_random_programs_with_rows_and_rolls(self):
        self.try_programs(100 if support.FULL else 1, 8, AROUND_ROWS, [3, 17, 40])

    def try_programs(self, count, *kind):
        self.addCleanup(self.device.free_all)
        for number in range(count):
            program = Program(support.generator("ways", number, os.environ.get("EVCL_SCHEDULE")), *kind)
            expected = {name: x.copy() for name, x in program.inputs.items()}
            exec(f"{program}\n{program}", vars(np), expected)
            for way in (self.as_plain_calls, self.as_a_recording, self.as_an_expression):
                with self.subTest(way=way.__name__, number=number, text=str(program), kept=program.kept):
                    arrays = {name: self.device.put(x) for name, x in program.inputs.items()}
                    way(program, arrays)
                    self.device.finish()
                    for name in (*program.inputs, *program.kept):
                        self.assert_same(self.device.get(arrays[name]), expected[name])
                    self.free_results(program, arrays)


if __name__ == "__main__":
    unittest.main()
