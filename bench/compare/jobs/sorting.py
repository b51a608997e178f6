import math
from collections.abc import Callable
from functools import partial
from typing import Any

import axiswise as ax
import torch
from torch import Tensor

from cases import Case

from .common import Calls, Job, make_items, within


def has_same_items(x: Tensor, axis: int) -> Callable[[Any, Any], bool]:
    """For values and indices from a call that may break ties as it likes."""
    return lambda ours, theirs: torch.equal(ours[0], theirs[0]) and torch.equal(x.gather(axis, theirs[1]), ours[0])


def sort_job(case: Case) -> Job:
    x = make_items(case)
    ours: Any = {"sort": ax.sort_with_indices, "sort_keys": ax.sort, "argsort": ax.argsort}[case.operation]
    name = "sort, which writes indices too" if case.operation == "sort_keys" else "sort"
    sort = partial(torch.sort, x, dim=case.axis, descending=case.descending)

    def agrees(ours: Any, theirs: Any, is_stable: bool) -> bool:
        if case.operation == "sort_keys":
            return torch.equal(ours, theirs.values)
        indices = ours if case.operation == "argsort" else ours.indices
        values = x.gather(case.axis, indices) if case.operation == "argsort" else ours.values
        return has_same_items(x, case.axis)((values,), theirs) and (
            not is_stable or torch.equal(indices, theirs.indices)
        )

    return Job(
        partial(ours, x, axis=case.axis, descending=case.descending),
        {name: partial(sort, stable=True)},
        partial(agrees, is_stable=True),
        default_calls={name: partial(sort, stable=False)},
        agrees_by_default=partial(agrees, is_stable=False),
    )


def argsort_by_job(case: Case) -> Job:
    first, second = torch.randint(1000, case.shape, dtype=torch.int32), make_items(case)

    def by_each_column() -> Tensor:
        order = torch.argsort(second, dim=case.axis, descending=case.descending, stable=True)
        return order.gather(case.axis, torch.argsort(first.gather(case.axis, order), dim=case.axis, stable=True))

    ours = partial(ax.argsort_by, [first, second], axis=case.axis, descending=[False, case.descending])
    return Job(ours, {"argsort of each column": by_each_column})


def topk_job(case: Case) -> Job:
    x, axis = make_items(case), case.axis

    def in_order(result: Any) -> tuple[Tensor, Tensor]:
        values, order = result.values.sort(axis, descending=True)
        return (values, result.indices.gather(axis, order)) if case.unsorted else result

    return Job(
        lambda: ax.topk(x, case.k, axis=axis, sorted=not case.unsorted),
        {"topk": lambda: torch.topk(x, case.k, axis, sorted=not case.unsorted)},
        lambda ours, theirs: has_same_items(x, axis)(in_order(ours), in_order(theirs)),
    )


def kth_job(case: Case) -> Job:
    x, axis, k = make_items(case), case.axis, case.length // 2
    calls: Calls = {
        "kthvalue": lambda: torch.kthvalue(x, k + 1, axis).values,
        "sort": lambda: x.sort(axis).values.select(axis, k),
    }
    return Job(lambda: ax.kth_value(x, k, axis=axis).values, calls)


def quantile_job(case: Case) -> Job:
    x, q = make_items(case), [(i + 1) / (case.k + 1) for i in range(case.k)]
    fractions = torch.tensor(q, dtype=x.dtype)
    # PyTorch finds a quantile's place in x's own type, so in a long row it takes other neighbours.
    calls: Calls = {"quantile": lambda: torch.quantile(x, fractions, case.axis).movedim(0, case.axis)}
    return Job(lambda: ax.quantile(x, q, axis=case.axis), calls, within(256))


def sample_job(case: Case) -> Job | None:
    if case.temperature == 0 or case.axis != len(case.shape) - 1:
        return None
    logits = make_items(case).view(-1, case.length)
    kept = min(case.top_k or case.length, case.length)
    uniforms = torch.rand(len(logits), 1)
    top_p = torch.full_like(uniforms, case.top_p)

    def draw_from_all() -> Tensor:
        return torch.multinomial(torch.softmax(logits / case.temperature, 1, dtype=torch.float32), 1)

    def draw() -> Tensor:
        """Walks the nucleus from its likeliest token, which gives the same distribution as ours for less work."""
        ranked, tokens = torch.topk(logits, kept) if kept < case.length else torch.sort(logits, descending=True)
        mass = torch.softmax(ranked / case.temperature, 1, dtype=torch.float32).cumsum(1)
        last = torch.searchsorted(mass, top_p).clamp_(max=kept - 1)
        return tokens.gather(1, torch.searchsorted(mass, uniforms * mass.gather(1, last)))

    calls: Calls = {f"{'topk' if kept < case.length else 'sort'}, softmax, cumsum, searchsorted": draw}
    if kept == case.length and case.top_p == 1:
        calls = {"softmax, multinomial": draw_from_all}
    ours = partial(ax.sample, logits, uniforms, temperature=case.temperature, top_k=case.top_k, top_p=case.top_p)
    # The two draw in different ways, so PyTorch's token need only be as likely as one that we keep.
    least_kept = logits.where(ours(probabilities=True)[1] > 0, math.inf).amin(1, keepdim=True)
    return Job(ours, calls, lambda _, theirs: (logits.gather(1, theirs) >= least_kept).all())
