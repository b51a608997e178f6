"""Each operation in PyTorch: its inputs, the calls that can do the job, and a check of the answer."""

from .indexing import gather_job, scatter_job
from .nms import nms_job
from .scan import scan_job
from .search import nonzero_job, search_job, unique_job
from .sorting import argsort_by_job, sample_job, sort_job, topk_job

JOBS = {
    "sort": sort_job,
    "sort_keys": sort_job,
    "argsort": sort_job,
    "argsort_by": argsort_by_job,
    "topk": topk_job,
    "sample": sample_job,
    "scan": scan_job,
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
