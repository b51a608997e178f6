"""Stable sort, top-k, sampling and scan along any axis, for arrays of PyTorch, CuPy, NumPy, JAX and TVM.

A call runs where its arrays are, on their framework's current stream, and returns arrays of their kind. `out=` gives it
arrays to write to instead, and `backend=` overrides its choice of kernels.
"""

import typing

from ._device import register_torch_operators, release_cached_memory, synchronize
from ._indexing import gather, group_by, scatter
from ._library import library_path
from ._planning import explain
from ._sample import sample
from ._scan import exclusive_scan, inclusive_scan, linear_scan, reduce
from ._search import nms, nonzero, searchsorted, unique
from ._select import kth_value, quantile, topk, topk_by_key
from ._sort import argsort, argsort_by, sort, sort_by_key, sort_with_indices
from ._types import (
    Backend,
    BoxFormat,
    IndicesAndCounts,
    Interpolation,
    KeysAndValues,
    NanOrder,
    NegativeIndex,
    Op,
    Plan,
    ValuesAndIds,
    ValuesAndIndices,
)

__all__ = [
    "Backend",
    "BoxFormat",
    "IndicesAndCounts",
    "Interpolation",
    "KeysAndValues",
    "NanOrder",
    "NegativeIndex",
    "Op",
    "Plan",
    "ValuesAndIds",
    "ValuesAndIndices",
    "argsort",
    "argsort_by",
    "exclusive_scan",
    "explain",
    "gather",
    "group_by",
    "inclusive_scan",
    "kth_value",
    "library_path",
    "linear_scan",
    "nms",
    "nonzero",
    "quantile",
    "reduce",
    "register_torch_operators",
    "release_cached_memory",
    "sample",
    "scatter",
    "searchsorted",
    "sort",
    "sort_by_key",
    "sort_with_indices",
    "synchronize",
    "topk",
    "topk_by_key",
    "unique",
]


__version__: str

if not typing.TYPE_CHECKING:  # which would take any name for a string

    def __getattr__(name: str) -> str:
        if name == "__version__":
            from importlib import metadata  # slow to import

            return metadata.version(__name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
