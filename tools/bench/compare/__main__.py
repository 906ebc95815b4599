"""Runs `evcl bench` beside the installed peers, on the same device and data, and checks every result.

It prints their times and ratios, and whether each of evcl's targets is met. The exit status is 1 if a result is
wrong or a run fails; a missed target or a missing peer is only reported.
"""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from chart import chart
from results import Results
from runs import PEERS, Comparison, UnavailableError
from tables import markdown
from targets import verdicts

BEGIN, END = "<!-- compare: begin -->", "<!-- compare: end -->"
BENCH_OPTIONS = {"device": "DEVICE", "size": "LOG2", "repeats": "COUNT"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("compare", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help="as `evcl bench --help` lists them; by default the usual ones")
    for option, value in BENCH_OPTIONS.items():
        add(f"--{option}", metavar=value, help="as for evcl bench")
    add("--evcl", type=Path, default=Path(__file__).resolve().parents[3] / "build/tools/evcl", help="the command")
    add("--peer", action="append", choices=PEERS, help="run only the peers so named")
    add("--python", action="append", default=[], help="look for the peers in this Python first")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--load", nargs="+", type=Path, metavar="FILE", help="run nothing, and show runs that --json printed")
    add("--page", type=Path, metavar="FILE", help=f"put the tables in this file, between {BEGIN} and {END}")
    add("--chart", type=Path, metavar="FILE", help="write the chart, as SVG")
    options = parser.parse_intermixed_args()
    if options.load and options.json:
        parser.error("--load and --json do not go together")
    return options


def load(path: Path) -> Results:
    try:
        return Results.from_json(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UnavailableError(f"{path} is not what --json prints: {error!r}") from error


def measure(options: argparse.Namespace) -> Results:
    given = [word for name in BENCH_OPTIONS if (value := getattr(options, name)) for word in (f"--{name}", value)]
    peers = [peer for key, peer in PEERS.items() if key in (options.peer or PEERS)]
    return Comparison(options.evcl.absolute(), given + options.jobs, peers, options.python).run()


def around_tables(page: Path) -> tuple[str, str]:
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    if END not in rest:
        raise UnavailableError(f"{page} needs the lines {BEGIN} and {END}")
    return before + BEGIN, rest[rest.index(END) :]


def main(options: argparse.Namespace) -> bool:
    around = around_tables(options.page) if options.page else None
    runs = [load(path) for path in options.load] if options.load else [measure(options)]
    tables = "\n\n".join(map(markdown, runs))
    if options.json:
        print(json.dumps(runs[0].to_json() | {"targets": [asdict(verdict) for verdict in verdicts(runs[0])]}, indent=1))
    elif not around:
        print(tables)
    if around:
        options.page.write_text(f"\n\n{tables}\n\n".join(around), encoding="utf-8")
    if options.chart:
        options.chart.write_text(chart(runs), encoding="utf-8")
    return bool(options.load) or not runs[0].problems


if __name__ == "__main__":
    try:
        sys.exit(0 if main(parse_arguments()) else 1)
    except (UnavailableError, OSError) as failure:
        sys.exit(f"compare: {failure}")
