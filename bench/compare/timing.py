"""Times both libraries by the benchmark's method: the median between CUDA events, with L2 flushed before each run."""

import copy
import functools
import statistics
import time

import torch
import torch.utils.deterministic

from jobs import make_job

# Python queues calls slowly. Flushing this often keeps the GPU busy meanwhile, so the events see little of that.
FLUSHES = 8
# A slow call is timed fewer times: it stops once its runs have taken this many microseconds.
ALLOWANCE = 100_000


def find_device(machine):
    """The device on which the benchmark ran, and PyTorch's version."""
    version = torch.__version__.split("+")[0]
    if machine.startswith("CPU"):
        return "cpu", version
    here = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    if not machine.startswith(here + ","):
        raise ValueError(f"the benchmark ran on {machine}, but PyTorch finds {here}")
    return "cuda", version


@functools.cache
def flush_buffer():
    return torch.empty(max(256 << 20, 2 * torch.cuda.get_device_properties(0).L2_cache_size), dtype=torch.uint8)


def time_on_gpu(call):
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for _ in range(FLUSHES):
        flush_buffer().zero_()
    start.record()
    result = call()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) * 1e3, result


def time_on_cpu(call):
    start = time.perf_counter()
    result = call()
    return (time.perf_counter() - start) * 1e6, result


def time_call(job, call, timer, runs, strict=False):
    """The median time, and the last run's result."""
    # The checks run in the default mode, which is faster.
    torch.utils.deterministic.fill_uninitialized_memory = False
    torch.set_deterministic_debug_mode("warn" if strict else "default")
    try:
        call()
        times = []
        while len(times) < runs and sum(times) < ALLOWANCE:
            job.prepare()
            result = None  # so that the allocator can use its memory again
            elapsed, result = timer(call)
            times.append(elapsed)
    finally:
        torch.set_deterministic_debug_mode("default")
    return statistics.median(times), result


def time_pytorch(job, ours, timer, runs, strict):
    agrees = job.agrees if strict else job.agrees_by_default or job.agrees
    times, rejected = {}, {}
    for name, call in (job.calls if strict else job.default_calls or job.calls).items():
        try:
            elapsed, theirs = time_call(job, call, timer, runs, strict)
        except RuntimeError as problem:
            rejected[name] = repr(problem)
            continue
        if agrees(ours, theirs):
            times[name] = elapsed
        else:
            rejected[name] = "another answer"
    if not times:
        return {"failure": "; ".join(f"{name}: {why}" for name, why in rejected.items())}
    best = min(times, key=times.get)
    return {"call": best, "time": times[best], "all": times | rejected}


def time_job(job, timer, runs):
    """Our time, PyTorch's fastest call in its default mode, and as "strict" its best when stable and deterministic."""
    our_time, ours = time_call(job, job.ours, timer, runs)
    ours = copy.deepcopy(ours)  # PyTorch's calls may write to the same tensors
    result, strict = (time_pytorch(job, ours, timer, runs, strict) for strict in (False, True))
    return result | {"ours": our_time} | ({"strict": strict["time"]} if "time" in strict else {})


def time_case(case, device, runs):
    """Both times, a failure, or nothing. Raises only if the GPU can no longer be used."""
    torch.manual_seed(0)
    try:
        with torch.device(device):
            job = make_job(case)
            if device == "cuda":
                flush_buffer()
        # Outside the `with`, which would slow every call down.
        result = time_job(job, time_on_gpu if device == "cuda" else time_on_cpu, runs) if job else {}
    except Exception as problem:
        result = {"failure": repr(problem)}
    if device == "cuda":
        torch.cuda.synchronize()
    return result
