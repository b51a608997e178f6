from functools import partial
from typing import Any

import axiswise as ax
import torch
from torch import Tensor

from cases import Case

from .common import Calls, Job, make_bounded, make_items, within


def make_indices(case: Case) -> tuple[Tensor, Tensor]:
    """The indices as stored, and as a view of their whole shape."""
    shape = case.with_length(case.indices)
    stored = make_bounded((case.indices,) if case.broadcast else shape, case.length, case.distribution)
    return stored, stored.view(-1, *[1] * (len(shape) - 1 - case.axis)).expand(shape) if case.broadcast else stored


def gather_job(case: Case) -> Job:
    x = make_items(case, distribution="normal")
    stored, indices = make_indices(case)
    calls: Calls = {"gather": lambda: torch.gather(x, case.axis, indices)}
    if stored.dim() == 1:
        calls["index_select"] = lambda: torch.index_select(x, case.axis, stored)
    return Job(lambda: ax.gather(x, indices, axis=case.axis), calls)


def scatter_job(case: Case) -> Job:
    x, axis = make_items(case, distribution="normal"), case.axis
    stored, indices = make_indices(case)
    updates = make_items(case, indices.shape, "normal")
    y = x.clone() if case.in_place else x
    reduce: Any = case.operation.partition("_")[2] or None

    def method(name: str, *arguments: Any) -> Calls:
        return {name: partial(getattr(y, name + "_" * case.in_place), axis, *arguments)}

    by_item, by_slice = {
        None: ("scatter", "index_copy"),
        "sum": ("scatter_add", "index_add"),
        "max": ("scatter_reduce", "index_reduce"),
    }[reduce]
    how = ["amax"] if reduce == "max" else []
    calls = method(by_item, indices, updates, *how) | (
        method(by_slice, stored, updates, *how) if stored.dim() == 1 else {}
    )
    job = Job(
        lambda: ax.scatter(y, indices, updates, axis=axis, reduce=reduce, out=y if case.in_place else None), calls
    )
    if case.in_place:
        job.prepare = lambda: y.copy_(x)
    if reduce == "sum" and x.is_floating_point():
        job.agrees = within(16 * ax.scatter(x.abs().float(), indices, updates.abs().float(), axis=axis, reduce="sum"))
    if reduce is None:  # by default, any update of a position may win
        counts = ax.scatter(
            torch.zeros_like(x, dtype=torch.int32),
            indices,
            torch.ones_like(indices, dtype=torch.int32),
            axis=axis,
            reduce="sum",
        )
        job.agrees_by_default = lambda ours, theirs: ((ours == theirs) | (counts > 1)).all()
    return job


def group_job(case: Case) -> Job:
    ids = make_items(case)
    bounds = torch.arange(case.below + 1, dtype=ids.dtype)

    def sort_and_search() -> tuple[Tensor, Tensor]:
        in_order, order = ids.sort(stable=True)
        return order, torch.searchsorted(in_order, bounds)

    return Job(lambda: ax.group_by(ids, case.below), {"sort, searchsorted": sort_and_search})
