"""Reads the benchmark's output. A case's name says all there is to know about its work."""

import json
import math
import re
from dataclasses import dataclass

PEER_PREFIXES = ("cub_", "thrust_", "flashinfer_", "std_", "atomics")
DISTRIBUTIONS = {"normal", "uniform", "constant", "clustered"}
SWITCHES = {"descending", "broadcast", "reverse", "totals", "in_place", "unsorted"}
NUMBERS = {
    "axis": int,
    "k": int,
    "indices": int,
    "queries": int,
    "below": int,
    "field": int,
    "objects": int,
    "rows_to_": int,
    "top_k": int,
    "top_p": float,
    "temperature": float,
    "iou": float,
    "score": float,
}


@dataclass
class Case:
    """The defaults are those that the benchmark leaves out of a name."""

    operation: str
    type: str
    shape: tuple[int, ...]
    axis: int
    output_type: str = ""
    distribution: str = "normal"
    k: int = 0
    indices: int = 0
    queries: int = 0
    below: int = 0
    field: int = 600
    objects: int = 0
    rows_to: int = 0
    fold: str = "sum"
    top_k: int = 0
    top_p: float = 1
    temperature: float = 1
    iou: float = 0.5
    score: float = -math.inf
    descending: bool = False
    broadcast: bool = False
    reverse: bool = False
    totals: bool = False
    in_place: bool = False
    unsorted: bool = False
    unknown: tuple[str, ...] = ()  # parts of the name that PyTorch's side cannot reproduce

    @property
    def length(self) -> int:
        return self.shape[self.axis]

    @property
    def items(self) -> int:
        return math.prod(self.shape)

    def with_length(self, length: int) -> tuple[int, ...]:
        return (*self.shape[: self.axis], length, *self.shape[self.axis + 1 :])


def parse_case(name):
    operation, item_type, extents, *parts = name.split("/")
    shape = tuple(int(extent) for extent in extents.split("x"))
    case = Case(operation, item_type, shape, axis=len(shape) - 1)
    for part in parts:
        numbered = re.fullmatch(r"([a-z_]+)([-\d].*)", part)
        if (part == "clustered" and item_type[0] not in "iu") or (part.startswith("rows_") and operation != "reduce"):
            case.unknown += (part,)
        elif part in ("max", "logsumexp"):
            case.fold = part
        elif part in DISTRIBUTIONS:
            case.distribution = part
        elif part in SWITCHES:
            setattr(case, part, True)
        elif part.startswith(("with_", "to_")):
            case.output_type = part.split("_")[1]
        elif numbered and numbered[1] in NUMBERS:
            setattr(case, numbered[1].rstrip("_"), NUMBERS[numbered[1]](numbered[2]))
        elif part != "host":
            case.unknown += (part,)
    return case


def read_row(entry, context):
    """Times are in microseconds. The benchmark's counters are in seconds."""
    row = {"name": entry["name"].split("/iterations:")[0], "suite": context["suite"], "runs": int(context["runs"])}
    if entry.get("error_occurred"):
        return row | {"failure": entry["error_message"]}
    peers = {name: seconds * 1e6 for name, seconds in entry.items() if name.startswith(PEER_PREFIXES)}
    return row | {"time": entry["real_time"], "algorithm": entry["label"], "copy": entry["copy"] * 1e6, "peers": peers}


def read_benchmark_files(paths):
    machines, rows = set(), []
    for path in paths:
        try:
            report = json.loads(path.read_text(encoding="utf-8"))
            machines.add(report["context"]["machine"])
            rows += [read_row(entry, report["context"]) for entry in report["benchmarks"]]
        except (KeyError, TypeError, ValueError) as problem:
            raise ValueError(f"{path} is not the JSON of axiswise_bench --benchmark_out: {problem!r}") from problem
    if len(machines) > 1:
        raise ValueError(f"the files come from different machines: {'; '.join(sorted(machines))}")
    return {"machine": machines.pop(), "rows": rows}


def best_peer(row):
    """The name and time of the fastest, or None."""
    return min(row.get("peers", {}).items(), key=lambda peer: peer[1], default=None)


def peer_title(figures):
    return "standard library" if figures["machine"].startswith("CPU") else "CUDA peer"
