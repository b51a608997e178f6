"""Takes the cases to a worker process one by one, so that a crash or a broken CUDA context costs only one."""

import json
import sys
from concurrent.futures import ProcessPoolExecutor

from cases import parse_case


def in_worker(function, *arguments):
    """Only the worker imports torch: CUDA does not survive a fork."""
    import timing

    return getattr(timing, function)(*arguments)


def describe(result):
    if "time" in result:
        return f"{result['time']:10.1f} us  {result['call']}"
    return f"FAILED: {result['failure']}" if "failure" in result else "no call"


def add_pytorch(figures, path):
    """Gives each row that PyTorch can be compared with its result, saving after each. Returns whether none failed."""
    worker = ProcessPoolExecutor(1)
    device, figures["pytorch"] = worker.submit(in_worker, "find_device", figures["machine"]).result()

    def save():
        path.write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")

    save()
    failures = 0
    for row in figures["rows"]:
        case = parse_case(row["name"])
        if case.has_narrow_indices:
            continue
        try:
            row["pytorch"] = worker.submit(in_worker, "time_case", case, device, row["runs"]).result()
        except Exception as problem:
            row["pytorch"] = {"failure": str(problem)}
            worker.shutdown()
            worker = ProcessPoolExecutor(1)
        failures += "failure" in row["pytorch"]
        print(f"{row['name']:78} {describe(row['pytorch'])}", flush=True)
        save()
    worker.shutdown()
    if failures:
        print(f"PyTorch failed in {failures} cases; the others are in {path}", file=sys.stderr)
    return failures == 0
