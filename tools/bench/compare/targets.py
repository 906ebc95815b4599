"""evcl's targets for large arrays, and whether a run meets them."""

from dataclasses import dataclass

from results import Results, Row
from workload import OFFSETS, PLAIN


@dataclass(frozen=True)
class Rule:
    """A bound on evcl's speed in times that of the job's rival in `evcl bench`, or of the fastest of some peers;
    or on the job's own figure."""

    text: str
    at_least: float | None = None
    peers: tuple[str, ...] | None = None  # empty for all that ran
    form: str | None = None  # by default the fastest
    figure_at_most: float | None = None

    def value(self, row: Row) -> float | None:
        if self.figure_at_most is not None:
            return row.figure
        if self.peers is None:
            return row.speed(row.rival_ms)
        timing = row.fastest(self.peers, self.form)
        return row.speed(timing.ms if timing else None)

    def shortfall(self, value: float) -> float:
        """Positive for a miss."""
        return value - self.figure_at_most if self.figure_at_most is not None else (self.at_least or 0) - value

    def is_whole(self, row: Row) -> bool:
        return all(row.fastest((peer,), self.form) for peer in self.peers or ())


def of_ceiling(share: float) -> Rule:
    return Rule(f"{share:.0%} of the ceiling", share)


def times(factor: float, peer: str, form: str | None = None) -> Rule:
    text = f"faster than {peer}" if factor == 1 else f"{factor:g} times {peer}"
    return Rule(text + (f"'s {form} form" if form else ""), factor, (peer,), form)


def within(share: float, *peers: str) -> Rule:
    return Rule(f"within {share:.0%} of {' and '.join(peers)}", 1 / (1 + share), peers)


def at_most(figure: float, text: str) -> Rule:
    return Rule(text.format(figure), figure_at_most=figure)


@dataclass(frozen=True)
class Target:
    title: str
    jobs: list[str]
    gpu: list[Rule]
    cpu: list[Rule]


def anywhere(title: str, jobs: str, rule: Rule) -> Target:
    return Target(title, jobs.split(), [rule], [rule])


def also_odd(jobs: str) -> list[str]:
    return [job + ending for job in jobs.split() for ending in OFFSETS]


TARGETS = [
    Target(
        "maps and reductions, also at an odd offset",
        also_odd("add fused clip fill to_int32 to_float16 from_uint8 add_row")
        + also_odd("sum dot min max argmax sum_axis0 sum_axis1"),
        gpu=[of_ceiling(0.9), within(0.05, "PyTorch", "CuPy")],
        cpu=[of_ceiling(0.85), Rule("faster than every peer", 1, ())],
    ),
    Target("sin, exp, log, tanh", ["sin", "exp", "log", "tanh"], [within(0.1, "PyTorch")], [times(1, "NumPy")]),
    Target("`x*y + x*x`", ["fused"], [times(2.5, "PyTorch", PLAIN)], [times(3, "NumPy", PLAIN)]),
    Target("transposed copy", ["transpose"], [times(3, "PyTorch")], [times(8, "NumPy")]),
    Target(
        "sums of 3 rows, 3 columns or a middle axis",
        [f"sum_3_{lines}_axis{axis}" for lines in ("rows", "columns") for axis in (0, 1)] + ["sum_middle_axis"],
        gpu=[of_ceiling(0.6)],
        cpu=[of_ceiling(0.5)],
    ),
    Target("cumulative sum", ["cumulative_sum"], [times(1, "PyTorch")], [times(1.5, "Boost.Compute")]),
    Target("selection by a mask", ["compare_and_select"], [times(1.8, "PyTorch")], [times(3, "Boost.Compute")]),
    Target("sort", ["sort"], [times(1, "PyTorch")], [times(5, "Boost.Compute")]),
    Target("sort, the further aim", ["sort"], [times(1, "CuPy")], [times(1, "NumPy")]),
    Target("uniform random float32", ["uniform"], [times(1, "CuPy")], [times(3, "NumPy")]),
    Target(
        "transfers of evcl's host memory",
        ["upload_host_memory", "download_host_memory"],
        gpu=[Rule("90% of raw pinned memory", 0.9)],
        cpu=[at_most(0, "no copy")],
    ),
    Target("transfers from `malloc`", ["upload_malloc", "download_malloc"], [Rule("2 times raw", 2)], []),
    anywhere("host cost of a builtin", "enqueue_builtin", at_most(1.5, "{} us over a raw launch")),
    anywhere("host cost of a prepared call", "enqueue_prepared", at_most(0.3, "{} us over a raw launch")),
    Target("ten independent chains", ["chains"], [Rule("8 times in order", 8)], [Rule("1.6 times in order", 1.6)]),
    anywhere("a second process", "second_process", at_most(0, "no compile")),
    anywhere("start-up of the README's example", "startup", at_most(50, "{} ms over a bare context")),
    anywhere("memory of a map or a reduction", "footprint_basic", at_most(1, "{}% more")),
    anywhere("memory of a sort", "footprint_sort", at_most(110, "{}% of its keys and values")),
    anywhere("memory over 10^7 operations", "resident_memory", at_most(7, "flat: {} MiB, under a byte for each")),
    anywhere(
        "ten times the data", "scaling_add scaling_sum scaling_cumulative_sum", at_most(12, "{} times as long")
    ),
]


@dataclass
class Verdict:
    target: str
    rule: str
    status: str  # "met", "missed", "met in part" if some of it was not measured, or "not measured"
    values: dict[str, float]  # of the jobs that miss, worst first; else of the one that comes nearest


def judge(target: Target, rule: Rule, results: Results) -> Verdict:
    rows = [results.rows[job] for job in target.jobs if job in results.rows]
    values = {row.job: value for row in rows if (value := rule.value(row)) is not None}
    ranked = sorted(values, key=lambda job: -rule.shortfall(values[job]))
    missed = [job for job in ranked if rule.shortfall(values[job]) > 0]
    whole = len(values) == len(target.jobs) and all(map(rule.is_whole, rows))
    status = "missed" if missed else "met" if whole else "met in part" if values else "not measured"
    return Verdict(target.title, rule.text, status, {job: values[job] for job in missed or ranked[:1]})


def rules_of(target: Target, results: Results) -> list[Rule]:
    return target.cpu if results.setting["kind"] == "CPU" else target.gpu


def verdicts(results: Results) -> list[Verdict]:
    return [judge(target, rule, results) for target in TARGETS for rule in rules_of(target, results)]
