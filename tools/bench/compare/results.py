"""What one run found. It is saved as JSON, from which the tables and the chart can be made again."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass
class Timing:
    """Of one form of a job in one peer."""

    peer: str
    form: str
    ms: float
    grade: str  # "right", "inexact" or "wrong"
    error: float | None  # relative; None if there is no telling


@dataclass
class Row:
    """A line of `evcl bench --json`, and the peers' timings of that job."""

    area: str
    job: str
    ms: float | None = None
    bytes: float | None = None
    rival: str | None = None
    rival_ms: float | None = None
    unit: str | None = None
    figure: float | None = None
    timings: list[Timing] = field(default_factory=list)

    def fastest(self, peers: tuple[str, ...] = (), form: str | None = None) -> Timing | None:
        """Among these peers, or all. A wrong result counts too, unless its peer also has a sound one: so
        what evcl is held against never gets slower by a peer's fault."""
        timings = [t for t in self.timings if (not peers or t.peer in peers) and form in (None, t.form)]
        sound = {t.peer for t in timings if t.grade != "wrong"}
        return min((t for t in timings if t.grade != "wrong" or t.peer not in sound), key=lambda t: t.ms, default=None)

    def speed(self, other_ms: float | None) -> float | None:
        """How many times as fast evcl is."""
        return other_ms / self.ms if self.ms and other_ms else None


@dataclass
class Results:
    setting: dict[str, Any]  # the first line of `evcl bench --json`
    rows: dict[str, Row]
    versions: dict[str, str] = field(default_factory=dict)  # of the peers that ran
    skipped: dict[str, str] = field(default_factory=dict)  # the others, and why
    problems: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Results":
        rows = {
            job: Row(**row | {"timings": [Timing(**timing) for timing in row["timings"]]})
            for job, row in saved["rows"].items()
        }
        return cls(saved["setting"], rows, saved["versions"], saved["skipped"], saved["problems"])
