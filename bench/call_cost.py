"""Microseconds of the calling thread's time for a tiny call with `out=`, from each framework.

axiswise_call_cost makes the same calls from C++.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import axiswise as ax
import numpy as np
import torch

BATCHES = 301
CALLS = 100  # few enough to fit the GPU's queue


def cost(call: Callable[[], object], x: Any) -> float:
    times = []
    for _ in range(BATCHES):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        times.append((time.perf_counter() - start) * 1e6 / CALLS)
        ax.synchronize(x)
    return statistics.median(times)


def report(name: str, array: Callable[[Any], Any]) -> None:
    items = np.arange(32, dtype=np.float32)[::-1].copy()
    x, y, best, indices = map(array, (items, items.copy(), items[:4].copy(), np.zeros(4, np.int64)))
    scan = cost(lambda: ax.inclusive_scan(x, out=y), x)
    topk = cost(lambda: ax.topk(x, 4, out=(best, indices)), x)
    logits, token = x[None], indices[:1]
    sample = cost(lambda: ax.sample(logits, seed=1, temperature=0.0, out=token), x)
    sort = cost(lambda: ax.sort(x, out=y), x)
    assert y.tolist() == sorted(items.tolist())
    assert indices.tolist() == [0, 1, 2, 3]
    print(f"{name:14} sort {sort:5.2f}  scan {scan:5.2f}  topk {topk:5.2f}  sample {sample:5.2f}")


if __name__ == "__main__":
    report("NumPy", np.array)
    report("PyTorch, host", torch.tensor)
    if torch.cuda.is_available():
        report("PyTorch, GPU", lambda x: torch.tensor(x, device="cuda"))
        import cupy

        report("CuPy", cupy.array)
