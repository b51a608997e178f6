"""Each operation's inputs, our call, PyTorch's calls for the same job, and how their answers must agree."""

from .indexing import gather_job, group_job, scatter_job
from .nms import nms_job
from .scan import reduce_job, scan_job
from .search import nonzero_job, search_job, unique_job
from .sorting import argsort_by_job, kth_job, quantile_job, sample_job, sort_job, topk_job

JOBS = {
    "sort": sort_job,
    "sort_keys": sort_job,
    "argsort": sort_job,
    "argsort_by": argsort_by_job,
    "topk": topk_job,
    "sample": sample_job,
    "scan": scan_job,
    "reduce": reduce_job,
    "kth_value": kth_job,
    "quantile": quantile_job,
    "group_by": group_job,
    "scatter_max": scatter_job,
    "gather": gather_job,
    "scatter": scatter_job,
    "scatter_sum": scatter_job,
    "nonzero": nonzero_job,
    "unique": unique_job,
    "searchsorted": search_job,
    "nms": nms_job,
}


def make_job(case):
    """None where PyTorch has no call, or the case has inputs that are not made here."""
    return JOBS[case.operation](case) if case.operation in JOBS and not case.unknown else None
