"""What the jobs share: inputs like the benchmark's, and comparisons of results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from cases import Case

# PyTorch does little with wide unsigned types, so the signed ones stand in.
TYPES = {
    "bool": torch.bool,
    "i8": torch.int8,
    "u8": torch.uint8,
    "i16": torch.int16,
    "u16": torch.int16,
    "i32": torch.int32,
    "u32": torch.int32,
    "i64": torch.int64,
    "u64": torch.int64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}


Calls = dict[str, Callable[[], Any]]


def are_equal(ours: Any, theirs: Any) -> bool:
    pairs = zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]
    return all(torch.equal(*pair) for pair in pairs)


@dataclass
class Job:
    ours: Callable[[], Any]
    calls: Calls  # PyTorch's, by name; the fastest that agrees with ours counts
    agrees: Callable[[Any, Any], Any] = are_equal  # takes our result and PyTorch's
    prepare: Callable[[], Any] = lambda: None  # before each run, untimed
    # In PyTorch's default mode, which promises less, these take the place of `calls` and `agrees`.
    default_calls: Calls | None = None
    agrees_by_default: Callable[[Any, Any], Any] | None = None


def make_bounded(shape: tuple[int, ...], bound: int, distribution: str) -> torch.Tensor:
    """Integers from 0 to bound - 1."""
    if distribution == "uniform":
        return torch.randint(bound, shape)
    if distribution == "normal":
        return ((0.5 + torch.randn(shape, dtype=torch.float64) / 18) * bound).long()
    return torch.zeros(shape, dtype=torch.int64)


def make_items(case: Case, shape: tuple[int, ...] | None = None, distribution: str | None = None) -> torch.Tensor:
    shape, distribution, dtype = shape or case.shape, distribution or case.distribution, TYPES[case.type]
    if case.below:
        return make_bounded(shape, case.below, distribution).to(dtype)
    if distribution == "constant":
        return torch.full(shape, dtype != torch.bool, dtype=dtype)
    if dtype == torch.bool:
        return torch.rand(shape) < 0.5
    if dtype.is_floating_point:
        return (torch.rand if distribution == "uniform" else torch.randn)(shape, dtype=dtype)
    limits = torch.iinfo(dtype)
    if distribution == "clustered":
        half = 1 << limits.bits // 2
        hashes = torch.randint(-half // 2, half // 2, (100_000,))
        return (hashes[torch.randint(len(hashes), shape)] * half + torch.randint(half, shape)).to(dtype)
    if distribution == "uniform":
        return torch.empty(shape, dtype=dtype).random_(limits.min, None)
    middle = (limits.min + limits.max + 1) // 2
    return (middle + torch.randn(shape, dtype=torch.float64) / 18 * 2.0**limits.bits).to(dtype)


def within(roundings: Any) -> Callable[[torch.Tensor, torch.Tensor], Any]:
    """So many f32 or f64 roundings of 1, and one more to the results' own type."""

    def agrees(ours: torch.Tensor, theirs: torch.Tensor) -> Any:
        if not ours.is_floating_point():
            return torch.equal(ours, theirs)
        allowed = roundings * (2.0**-52 if ours.dtype == torch.float64 else 2.0**-24)
        return ((theirs - ours).abs() <= allowed + torch.finfo(ours.dtype).eps * ours.abs()).all()

    return agrees
