"""Checks that fusing pays: random programs as a whole, against their statements one by one."""

import random
import re
import statistics

from systems import Evcl, Prepared
from table import Input, laplacian
from timing import make_input, time_once

MOST_SLOWDOWN = 1.1
ROUNDS = 15

# Each keeps values moderate, and gives a square that is smaller by its margin.
STEPS = [
    (0, "{0} + {1}"),
    (0, "{0} * {1}"),
    (0, "{0} / row"),
    (0, "maximum({0}, {1})"),
    (0, "tanh({0})"),
    (0, "sin({0})"),
    (0, "atan2({0}, {1})"),
    (0, "row ** {0}"),
    (0, "{0} ** 3"),
    (0, "{0} + {1}.T"),
    (0, "{0} - {1}[::-1]"),
    (0, "roll({0}, 1, 0)"),
    (0, "{0} - mean({1}, axis=0)"),
    (0, "{0} - mean({1}, axis=1, keepdims=True)"),
    (0, "{0} * cos({1}[3])"),
    (2, "{0}[2:, 1:-1] - {0}[1:-1, :-2]"),
    (2, laplacian("{0}")),
]


def random_statements(rng: random.Random, side: int) -> list[str]:
    sides = {"a": side, "b": side}
    statements = []
    for index in range(rng.randint(3, 10)):
        margin, text = rng.choice(STEPS)
        names = [list(sides)[-1], rng.choice(list(sides))]
        least = min(sides[name] for name in names)
        views = [name if sides[name] == least else f"{name}[:{least}, :{least}]" for name in names]
        statements.append(f"t{index} = " + text.replace("row", f"row[:{least}]").format(*views))
        sides[f"t{index}"] = least - margin
    return statements


def slowdown(evcl: Evcl, statements: list[str], side: int) -> float:
    """The time of the whole over that of its parts. Each of those is still fused in itself."""
    wanted = {"a": Input((side, side), scale=0.3), "b": Input((side, side), scale=0.3), "row": Input((side,))}
    inputs = {name: make_input(name, given) for name, given in wanted.items()}
    evcl.replace_arrays(inputs | {"row": abs(inputs["row"]) / 8 + 1})
    parts = []
    for statement in statements:
        target, formula = statement.split(" = ")
        parts.append(evcl.bind(statement, sorted(evcl.arrays.keys() & re.findall(r"\w+", formula)), [target]))
        parts[-1]()
    text = "; ".join(statements)
    whole = evcl.bind(text, [name for name in wanted if re.search(rf"\b{name}\b", text)], [target])
    ways = [Prepared(whole, evcl.wait, list), Prepared(lambda: [part() for part in parts], evcl.wait, list)]
    times = [[time_once(way) for way in ways] for _ in range(ROUNDS)]
    return statistics.median(fused / apart for fused, apart in times[1:])


def check_fusion(side: int, seeds: range) -> bool:
    evcl = Evcl()
    ratios = []
    for seed in seeds:
        statements = random_statements(random.Random(seed), side)
        ratios.append(slowdown(evcl, statements, side))
        print(f"{seed:4}  {ratios[-1]:.2f}  " + ("; ".join(statements) if ratios[-1] > 1 else ""), flush=True)
    print(f"fused over unfused: geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    return max(ratios) <= MOST_SLOWDOWN
