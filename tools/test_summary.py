"""Sums up a run of `meson test`, and names what it skipped: test_summary.py TESTLOG.JSON

Meson counts a program as passed even if it skipped some of its cases, so those are listed here.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def skipped_cases(output: str) -> tuple[list[str], int]:
    """The names that cmocka reports, and the count that unittest does."""
    named = sorted(set(re.findall(r"^\[  SKIPPED \] (\w+)$", output, re.MULTILINE)))
    counts = re.findall(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output, re.MULTILINE)
    return named, sum(map(int, counts))


def main() -> int:
    runs = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    results = Counter(run["result"] for run in runs)
    cases = 0
    for run in runs:
        named, unnamed = skipped_cases(run.get("stdout", "") + run.get("stderr", ""))
        cases += len(named) + unnamed
        if named or unnamed or run["result"] == "SKIP":
            print(f"skipped in {run['name']}: {', '.join(named) or unnamed or 'all'}")
    failed = len(runs) - results["OK"] - results["SKIP"]
    print(f"{results['OK']} passed, {failed} failed, {results['SKIP']} skipped; {cases} cases skipped within them")
    return int(failed > 0 or not results["OK"])


if __name__ == "__main__":
    sys.exit(main())
