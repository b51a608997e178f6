"""Times axiswise's Python package and PyTorch on each case, in this process and on the same tensors."""

import json
import sys

import timing
from cases import parse_case


def describe(result):
    if "time" in result:
        return f"{result['ours']:10.1f} us, against {result['time']:10.1f} for {result['call']}"
    return f"FAILED: {result['failure']}" if "failure" in result else "no call"


def add_pytorch(figures, path):
    """Gives each row that PyTorch can be compared with its result, saving after each. Returns whether none failed."""
    device, figures["pytorch"] = timing.find_device(figures["machine"])
    failures = 0
    for row in figures["rows"]:
        row["pytorch"] = timing.time_case(parse_case(row["name"]), device, row["runs"])
        failures += "failure" in row["pytorch"]
        print(f"{row['name']:78} {describe(row['pytorch'])}", flush=True)
        path.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
    if failures:
        print(f"{failures} cases failed; the others are in {path}", file=sys.stderr)
    return failures == 0
