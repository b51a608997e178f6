"""What the jobs share: inputs like the benchmark's, and parts of their checks."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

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


@dataclass
class Job:
    calls: dict  # by name; the fastest whose result is right counts
    is_right: Callable  # takes a call's result
    outputs: tuple = ()  # that the calls share, to be cleared between them
    prepare: Callable = lambda: None  # before each run, untimed
    # In PyTorch's default mode, which promises less, these take the place of `calls` and `is_right`.
    default_calls: dict | None = None
    is_right_by_default: Callable | None = None


def make_bounded(shape, bound, distribution):
    """Integers from 0 to bound - 1."""
    if distribution == "uniform":
        return torch.randint(bound, shape)
    if distribution == "normal":
        return ((0.5 + torch.randn(shape, dtype=torch.float64) / 18) * bound).long()
    return torch.zeros(shape, dtype=torch.int64)


def make_items(case, shape=None, distribution=None):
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


def as_rows(x, axis):
    return x.movedim(axis, -1).reshape(-1, x.shape[axis])


def is_near(actual, expected, roundings):
    """Within so many f32 or f64 roundings of 1, and one more to the output's own type."""
    allowed = roundings * (2.0**-52 if actual.dtype == torch.float64 else 2.0**-24)
    return ((actual - expected).abs() <= allowed + torch.finfo(actual.dtype).eps * expected.abs()).all()
