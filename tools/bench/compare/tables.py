"""A run as Markdown, with columns that line up in a terminal too."""

from results import Results, Row, Timing
from targets import TARGETS, rules_of, verdicts

ODD = "+1"


def rounded(value: float | None) -> str:
    """To about three digits, and never with an exponent."""
    if value is None:
        return ""
    decimals = sum(0 < abs(value) < bound for bound in (1, 10, 100))
    return f"{value:.{decimals}f}"


def ratio(value: float) -> str:
    return f"{value:.{0 if value >= 10 else 1 if value >= 2 else 2}f}×"


def table(heads: list[str], lines: list[list[str]], text_columns: set[int]) -> list[str]:
    if not lines:
        return []
    widths = [max(3, *map(len, column)) for column in zip(heads, *lines, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i in text_columns else ":") for i, width in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (cell.ljust(widths[i]) if i in text_columns else cell.rjust(widths[i]) for i, cell in enumerate(cells))
        return f"| {' | '.join(padded)} |"

    return [*map(line, [heads, rule, *lines]), ""]


def peer_cell(row: Row, timing: Timing | None) -> str:
    speed = row.speed(timing.ms) if timing else None
    if not timing or not speed:
        return ""
    flaw = {"right": "", "wrong": ", wrong"}.get(timing.grade, f", off by {timing.error or 0:.1%}")
    cell = f"{rounded(timing.ms)} ({ratio(speed)}{flaw})"
    return f"**{cell}**" if speed < 1 else cell


def of_ceiling(row: Row | None) -> str:
    share = row.speed(row.rival_ms) if row and row.rival == "ceiling" else None
    return f"{share:.0%}" if share else ""


def peers_table(results: Results) -> list[str]:
    """A job at an odd offset shares the line of the job itself. A form that a target names gets its own."""
    lines = []
    for row in results.rows.values():
        if not row.timings or row.job.endswith(ODD):
            continue
        odd = results.rows.get(row.job + ODD)
        ours = [rounded(row.ms), of_ceiling(row), rounded(odd.ms if odd else None), of_ceiling(odd)]
        named = {rule.form for t in TARGETS if row.job in t.jobs for rule in rules_of(t, results) if rule.form}
        for form in [None, *sorted(named)]:
            theirs = [peer_cell(row, row.fastest((peer,), form)) for peer in results.versions]
            lines.append([f"{row.job}, peers' {form} form" if form else row.job, *ours, *theirs])
    return table(["Job", "evcl", "of ceiling", "evcl +1", "of ceiling", *results.versions], lines, {0})


def others_table(results: Results) -> list[str]:
    lines = []
    for row in results.rows.values():
        if not results.rows.get(row.job.removesuffix(ODD), row).timings:
            speed = row.speed(row.rival_ms)
            beside = f"{row.rival} {rounded(row.rival_ms)} ({ratio(speed)})" if speed else ""
            lines.append([row.job, rounded(row.ms), beside, f"{rounded(row.figure)} {row.unit}" if row.unit else ""])
    return table(["Job", "evcl", "Beside", "Figure"], lines, {0, 2, 3})


def targets_table(results: Results) -> list[str]:
    lines = [
        [
            verdict.target,
            verdict.rule,
            f"**{verdict.status}**" if verdict.status == "missed" else verdict.status,
            ", ".join(f"{job} {rounded(value)}" for job, value in verdict.values.items()),
        ]
        for verdict in verdicts(results)
        if verdict.status != "not measured"
    ]
    return table(["Job", "Target", "Verdict", "The misses, or the nearest"], lines, {0, 1, 2, 3})


def markdown(results: Results) -> str:
    setting = results.setting
    peers = ", ".join(f"{peer} {version}" for peer, version in results.versions.items())
    return "\n".join(
        [
            f"### {setting['device']}",
            "",
            f"evcl {setting['version']} on {setting['platform']}, driver {setting['driver']}, with "
            f"{setting['compute_units']} compute units and 2^{setting['size']} elements; beside {peers or 'no peer'}.",
            "Times are in milliseconds. In brackets is how many times as fast evcl is; where it loses, that is bold.",
            "",
            *peers_table(results),
            *others_table(results),
            *targets_table(results),
            *(f"- {peer} was skipped: {cause}." for peer, cause in results.skipped.items()),
            *(f"- {problem}." for problem in results.problems),
        ]
    ).rstrip()
