"""Runs `evcl bench`, and then each peer on the data that it saved, one process at a time."""

import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checks import Checks, grade
from results import Results, Row, Timing
from workload import Workload

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Peer:
    name: str
    module: str | None  # None for the one in C++
    kinds: tuple[str, ...] = ("CPU", "GPU")


PEERS = {
    "numpy": Peer("NumPy", "numpy", ("CPU",)),
    "torch": Peer("PyTorch", "torch"),
    "cupy": Peer("CuPy", "cupy", ("GPU",)),
    "pyopencl": Peer("PyOpenCL", "pyopencl"),
    "boost": Peer("Boost.Compute", None),
}


class UnavailableError(Exception):
    pass


def lines_of(command: list[str]) -> tuple[list[dict[str, Any]], int]:
    """The objects that a command prints, among whatever its drivers do, and its exit status."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", check=False)
    lines = [line for line in done.stdout.splitlines() if line.startswith('{"') and line.endswith("}")]
    return [json.loads(line) for line in lines], done.returncode


def python_with(module: str, preferred: list[str]) -> str:
    probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({module!r}))"
    pythons = [*preferred, sys.executable, "python3", "/usr/bin/python3"]
    for python in dict.fromkeys(filter(None, map(shutil.which, pythons))):
        if subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode == 0:
            return python
    raise UnavailableError("it is not installed")


def boost_program(folder: Path) -> str:
    source, program = HERE / "boost_compute.cpp", folder / "boost_compute"
    if program.exists() and program.stat().st_mtime > source.stat().st_mtime:
        return str(program)
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    if not shutil.which(compiler[0]):
        raise UnavailableError("there is no C++ compiler")
    print(f"compare: building {program}", file=sys.stderr)
    command = [*compiler, "-std=c++17", "-O2", "-w", str(source), "-o", str(program), "-lOpenCL"]
    built = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if built.returncode:
        cause = next((line for line in built.stderr.splitlines() if "error" in line), "").rpartition("error: ")[2]
        raise UnavailableError(f"it is not installed, or does not build: {cause}")
    return str(program)


@dataclass
class Comparison:
    evcl: Path
    bench_arguments: list[str]
    peers: list[Peer]
    pythons: list[str]

    def run(self) -> Results:
        with tempfile.TemporaryDirectory(prefix="evcl-compare-") as folder:
            print("compare: timing evcl", file=sys.stderr)
            lines, status = lines_of([str(self.evcl), "bench", "--json", "--save-data", folder, *self.bench_arguments])
            if not lines:
                raise UnavailableError("evcl bench did not start")
            results = Results(lines[0], {line["job"]: Row(**line) for line in lines[1:]})
            if status:
                results.problems.append(f"evcl bench ended with status {status}, and its later jobs are missing")
            checks = Checks(Workload(Path(folder), results.setting["size"]))
            for peer in self.peers:
                try:
                    self.run_peer(peer, results, checks)
                except UnavailableError as cause:
                    results.skipped[peer.name] = str(cause)
        return results

    def run_peer(self, peer: Peer, results: Results, checks: Checks) -> None:
        if results.setting["kind"] not in peer.kinds:
            raise UnavailableError(f"it does not run on a {results.setting['kind']}")
        if peer.module:
            command = [python_with(peer.module, self.pythons), "-B", str(HERE / "peer.py"), peer.module]
        else:
            command = [boost_program(self.evcl.parent)]
        print(f"compare: timing {peer.name}", file=sys.stderr)
        setting = [str(results.setting[key]) for key in ("size", "repeats", "kind", "platform", "device")]
        jobs = [f"{row.area}:{row.job}" for row in results.rows.values()]
        lines, status = lines_of([*command, str(checks.data.folder), *setting, *jobs])
        if status:
            results.problems.append(f"{peer.name} ended with status {status}, and its later jobs are missing")
        if not lines or "skipped" in lines[0]:
            raise UnavailableError(lines[0]["skipped"] if lines else "it failed")
        results.versions[peer.name] = lines[0]["version"]
        for line in lines[1:]:
            row, subject = results.rows[line["job"]], f"{peer.name}'s {line['job']} ({line['form']})"
            if "error" in line:
                results.problems.append(f"{subject} failed: {line['error']}")
                continue
            error = checks.error(row.area, row.job, line["size"], line["sample"])
            known = error if math.isfinite(error) else None
            row.timings.append(Timing(peer.name, line["form"], line["ms"], grade(error), known))
            if grade(error) == "wrong":
                results.problems.append(f"{subject} is wrong" + (f", by {known:.2%}" if known else ""))
