"""Times one Python peer in a process of its own: peer.py PEER FOLDER LOG2 REPEATS KIND PLATFORM DEVICE AREA:JOB...

It prints a line of JSON with the version, or with why it is skipped. Then each form of each job gets a line with
its time and a sample of its result, or with its error. boost_compute.cpp speaks the same way.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Protocol

from array_jobs import ArrayLibrary
from pyopencl_jobs import PyOpenCL
from workload import Array, Form, Jobs, Workload

FEWEST_REPEATS, PATIENCE_SECONDS = 3, 1


class Peer(Protocol):
    version: str

    def jobs(self, area: str) -> Jobs: ...

    def wait(self) -> None: ...

    def spoil_output(self) -> None:
        """An earlier form may have left the right answer there."""

    def sample(self, result: Array) -> tuple[int, Array]:
        """The result's size, and its sample on the host."""


def seconds_of(peer: Peer, form: Form) -> float:
    start = time.perf_counter()
    form()
    peer.wait()
    return time.perf_counter() - start


def measure(peer: Peer, form: Form, repeats: int) -> dict[str, object]:
    peer.spoil_output()
    size, sample = peer.sample(form())
    seconds_of(peer, form)  # the second warm-up
    seconds: list[float] = []
    while len(seconds) < repeats and (len(seconds) < FEWEST_REPEATS or sum(seconds) < PATIENCE_SECONDS):
        seconds.append(seconds_of(peer, form))
    return {"ms": 1e3 * statistics.median_high(seconds), "size": size, "sample": sample.real.tolist()}


def say(**members: object) -> None:
    print(json.dumps(members), flush=True)


def main(name: str, folder: str, log2: str, repeats: str, kind: str, platform: str, device: str, *wanted: str) -> None:
    data = Workload(Path(folder), int(log2))
    try:
        peer: Peer = PyOpenCL(data, platform, device) if name == "pyopencl" else ArrayLibrary(data, name, kind, device)
    except Exception as error:  # each library has its own for a missing driver or device
        return say(skipped=f"it did not start: {error}")
    say(version=peer.version)
    for area in dict.fromkeys(word.partition(":")[0] for word in wanted):
        for job, forms in peer.jobs(area).items():
            for form_name, form in forms.items() if f"{area}:{job}" in wanted else ():
                try:
                    say(job=job, form=form_name, **measure(peer, form, int(repeats)))
                except Exception as error:
                    say(job=job, form=form_name, error=repr(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
