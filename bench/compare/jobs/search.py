import axiswise as ax
import torch
from torch import Tensor

from cases import Case

from .common import Calls, Job, are_equal, make_items


def nonzero_job(case: Case) -> Job | None:
    if len(case.shape) > 1:
        return None
    mask = make_items(case)
    calls: Calls = {
        "nonzero_static": lambda: torch.nonzero_static(mask, size=case.length),
        "nonzero, which does not pad": lambda: torch.nonzero(mask),
    }
    return Job(
        lambda: ax.nonzero(mask),
        calls,
        lambda ours, theirs: len(theirs) >= ours.counts and torch.equal(ours.indices[: len(theirs)], theirs[:, 0]),
    )


def unique_job(case: Case) -> Job | None:
    if len(case.shape) > 1:
        return None
    x = make_items(case)

    def agrees(ours: tuple[Tensor, ...], theirs: tuple[Tensor, ...]) -> bool:
        values, number, inverse, counts = ours
        return are_equal((values[:number], inverse, counts[:number]), theirs)

    # Given its outputs, ours does not fill them with zeros first.
    out = torch.empty_like(x), torch.empty((), dtype=torch.int64)
    inverse, counts = torch.empty(2, case.length, dtype=torch.int64)
    calls: Calls = {"unique": lambda: torch.unique(x, return_inverse=True, return_counts=True)}
    return Job(lambda: ax.unique(x, inverse=inverse, counts=counts, out=out), calls, agrees)


def search_job(case: Case) -> Job:
    rows = make_items(case).sort().values
    queries = make_items(case, case.with_length(case.queries))
    return Job(lambda: ax.searchsorted(rows, queries), {"searchsorted": lambda: torch.searchsorted(rows, queries)})
