import math

import torch

from .common import Job, is_near, make_bounded, make_items


def make_indices(case):
    """The indices as stored, as a view of their whole shape, and as positions in the flattened x."""
    shape = case.with_length(case.indices)
    stored = make_bounded((case.indices,) if case.broadcast else shape, case.length, case.distribution)
    indices = stored.view(-1, *[1] * (len(shape) - 1 - case.axis)).expand(shape) if case.broadcast else stored
    inner = math.prod(shape[case.axis + 1 :])
    row_starts = torch.arange(0, case.items, case.length * inner).view(-1, 1, 1) + torch.arange(inner)
    return stored, indices, (row_starts + indices.reshape(-1, case.indices, inner) * inner).flatten()


def gather_job(case):
    x = make_items(case, distribution="normal")
    stored, indices, targets = make_indices(case)
    y = torch.empty(indices.shape, dtype=x.dtype)
    calls = {"gather": lambda: torch.gather(x, case.axis, indices, out=y)}
    if stored.dim() == 1:
        calls["index_select"] = lambda: torch.index_select(x, case.axis, stored, out=y)
    return Job(calls, lambda result: torch.equal(result.flatten(), x.flatten()[targets]), (y,))


def scatter_job(case):
    x = make_items(case, distribution="normal")
    stored, indices, targets = make_indices(case)
    updates = make_items(case, indices.shape, "normal")
    y = torch.empty_like(x)

    def last_update_won(result):
        order = torch.arange(len(targets), device=x.device)
        last = order.new_full((case.items,), -1).scatter_reduce_(0, targets, order, "amax")
        return torch.equal(result.flatten(), torch.where(last < 0, x.flatten(), updates.flatten()[last.clamp(min=0)]))

    def some_update_won(result):
        items = result.flatten()
        named, won = (torch.zeros(case.items, dtype=torch.bool, device=x.device) for _ in range(2))
        named[targets] = True
        won[targets[items[targets] == updates.flatten()]] = True
        return torch.where(named, won, items == x.flatten()).all()

    def sums_are_right(result):
        if not x.is_floating_point():
            return torch.equal(result.flatten(), x.flatten().index_add(0, targets, updates.flatten()))
        start, terms = x.flatten().double(), updates.flatten().double()
        magnitude = start.abs().index_add(0, targets, terms.abs())
        return is_near(result.flatten(), start.index_add(0, targets, terms), 16 * magnitude)

    sums = case.operation == "scatter_sum"
    by_item, by_slice = (torch.scatter_add, torch.index_add) if sums else (torch.scatter, torch.index_copy)
    calls = {by_item.__name__: lambda: by_item(x, case.axis, indices, updates, out=y)}
    if stored.dim() == 1:
        calls[by_slice.__name__] = lambda: by_slice(x, case.axis, stored, updates, out=y)
    if sums:
        return Job(calls, sums_are_right, (y,))
    return Job(calls, last_update_won, (y,), is_right_by_default=some_update_won)
