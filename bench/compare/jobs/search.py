import torch

from .common import Job, make_items


def nonzero_job(case):
    if len(case.shape) > 1:
        return None
    mask = make_items(case)
    padded = torch.empty(case.length, 1, dtype=torch.int64)

    def is_right(result):
        count = int(mask.count_nonzero())
        listed, padding = result[:count, 0], result[count:]
        rises = len(listed) == count and listed[:1].ge(0).all() and (listed[:-1] < listed[1:]).all()
        return rises and mask[listed].all() and (padding == -1).all()

    calls = {
        "nonzero_static": lambda: torch.nonzero_static(mask, size=case.length, out=padded),
        "nonzero, which does not pad": lambda: torch.nonzero(mask),
    }
    return Job(calls, is_right)


def unique_job(case):
    x = make_items(case)

    def is_right(result):
        values, inverse, counts = result
        rises = (values[:-1] < values[1:]).all()
        return rises and torch.equal(values[inverse], x) and torch.equal(torch.bincount(inverse), counts)

    return Job({"unique": lambda: torch.unique(x, return_inverse=True, return_counts=True)}, is_right)


def search_job(case):
    rows = make_items(case).sort().values
    queries = make_items(case, case.with_length(case.queries))
    out = torch.empty(queries.shape, dtype=torch.int64)

    def is_right(positions):
        follows = (positions == 0) | (rows.gather(-1, (positions - 1).clamp(min=0)) < queries)
        precedes = (positions == case.length) | (rows.gather(-1, positions.clamp(max=case.length - 1)) >= queries)
        return (follows & precedes).all()

    return Job({"searchsorted": lambda: torch.searchsorted(rows, queries, out=out)}, is_right)
