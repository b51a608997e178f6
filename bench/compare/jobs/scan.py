import math
from typing import Any

import axiswise as ax
import torch
from torch import Tensor

from cases import Case

from .common import TYPES, Calls, Job, make_items, within


def scan_job(case: Case) -> Job:
    """An inclusive scan's totals are a view of its output."""
    x, axis = make_items(case), case.axis
    y = torch.empty(case.shape, dtype=TYPES[case.output_type or case.type])
    source = y if case.in_place else x
    rows = case.items // case.length
    strided = axis != len(case.shape) - 1

    def each_row() -> Tensor:
        for row, sums in zip(source.unbind(1 - axis), y.unbind(1 - axis), strict=True):
            torch.cumsum(row, 0, dtype=y.dtype, out=sums)
        return y

    def transposed() -> Tensor:
        return y.copy_(source.movedim(axis, -1).contiguous().cumsum(-1, dtype=y.dtype).movedim(-1, axis))

    # cumsum gives a strided row to one thread and any other of several to one block: long ones would take seconds.
    calls: Calls = {}
    if rows == 1 or case.length <= (1 << 17 if strided else 1 << 24):
        calls["cumsum"] = lambda: torch.cumsum(source, axis, dtype=y.dtype, out=y)
    if len(case.shape) == 2 and rows <= 128:
        calls["cumsum of each row"] = each_row
    if strided and (case.length <= 1 << 24 or not calls):
        calls["transpose, cumsum"] = transposed
    if y.is_floating_point() and y.element_size() == 2:
        calls["cumsum in f32"] = lambda: y.copy_(source.cumsum(axis, dtype=torch.float32))
    if case.reverse:
        calls = {"flip, cumsum, flip": lambda: source.flip(axis).cumsum(axis, dtype=y.dtype).flip(axis)}

    def ours() -> Tensor:
        ax.inclusive_scan(source, axis=axis, reverse=case.reverse, totals=case.totals, out=y)
        return y

    def agrees(ours: Tensor, theirs: Tensor) -> Any:
        return within(ours.abs().amax(axis, keepdim=True).float() * (32 + 4 * math.sqrt(case.length)))(ours, theirs)

    return Job(ours, calls, agrees, prepare=lambda: y.copy_(x) if case.in_place else y.zero_())


def reduce_job(case: Case) -> Job | None:
    x, axis = make_items(case), case.axis
    fold: Any = case.fold
    if not case.rows_to:
        name = {"max": "amax"}.get(fold, fold)
        calls: Calls = {name: lambda: getattr(torch, name)(x, axis)}
        return Job(lambda: ax.reduce(x, axis=axis, op=fold), calls, within(8 * case.length))
    if fold != "sum":
        return None
    ends = torch.randint(case.rows_to + 1, (4 * case.length // case.rows_to,)).cumsum(0)
    offsets = torch.cat([ends.new_zeros(1), ends[ends < case.length], ends.new_full((1,), case.length)])
    calls = {"segment_reduce": lambda: torch.segment_reduce(x, "sum", offsets=offsets, axis=axis, unsafe=True)}
    return Job(lambda: ax.reduce(x, axis=axis, offsets=offsets), calls, within(8 * case.rows_to))
