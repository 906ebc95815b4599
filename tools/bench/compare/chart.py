"""evcl's speed in times that of each job's fastest peer, as SVG with a panel for each run.

It has no background, and its colours read on white and on dark pages alike."""

import math
from html import escape

from results import Results
from tables import ODD, ratio

INK, WIN, LOSS = "#767c85", "#2f81d6", "#d9640d"
NAME_WIDTH, BARS_WIDTH, LABEL_WIDTH, LINE, TOP = 150, 300, 140, 16, 78


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'


def speeds_of(results: Results) -> dict[str, tuple[float, str]]:
    return {
        row.job: (speed, timing.peer)
        for row in results.rows.values()
        if not row.job.endswith(ODD) and (timing := row.fastest()) and (speed := row.speed(timing.ms))
    }


def panel(results: Results, jobs: list[str], left: int, doublings: range) -> list[str]:
    def place(speed: float) -> float:
        return left + BARS_WIDTH * (math.log2(speed) - doublings[0]) / (len(doublings) - 1)

    setting, even = results.setting, place(1)
    shapes = [text(left, TOP - 32, f"{setting['device']}, 2^{setting['size']} elements", style=' font-weight="bold"')]
    for doubling in doublings:
        x, opacity = place(2.0**doubling), 0.25 if doubling else 1
        shapes.append(f'<path d="M{x:.1f} {TOP - 4}v{LINE * len(jobs) + 4}" stroke="{INK}" opacity="{opacity}"/>')
        shapes.append(text(x, TOP - 10, f"{1 << doubling}×" if doubling >= 0 else f"1/{1 << -doubling}", "middle"))
    for job, (speed, peer) in speeds_of(results).items():
        y, x, fill = TOP + LINE * jobs.index(job), place(speed), f' fill="{WIN if speed >= 1 else LOSS}"'
        shapes.append(f'<rect x="{min(x, even):.1f}" y="{y + 2}" width="{abs(x - even):.1f}" height="11"{fill}/>')
        shapes.append(text(max(x, even) + 5, y + 12, f"{ratio(speed)} {peer}", style=fill))
    return shapes


def chart(runs: list[Results]) -> str:
    jobs = list(dict.fromkeys(job for results in runs for job in speeds_of(results)))
    powers = [math.log2(speed) for results in runs for speed, _ in speeds_of(results).values()]
    doublings = range(math.floor(min([-1, *powers])), math.ceil(max([1, *powers])) + 1)
    width, height = NAME_WIDTH + (BARS_WIDTH + LABEL_WIDTH) * len(runs), TOP + LINE * len(jobs) + 8
    title = "evcl's speed, in times that of the fastest peer. Bars to the left are losses."
    shapes = [text(4, 18, title, style=' font-size="14"')]
    shapes += [text(NAME_WIDTH - 10, TOP + LINE * i + 12, job, "end") for i, job in enumerate(jobs)]
    for i, results in enumerate(runs):
        shapes += panel(results, jobs, NAME_WIDTH + (BARS_WIDTH + LABEL_WIDTH) * i, doublings)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' font-family="sans-serif" font-size="12" fill="{INK}" role="img">',
            f"<title>{escape(title)}</title>",
            *shapes,
            "</svg>\n",
        ]
    )
