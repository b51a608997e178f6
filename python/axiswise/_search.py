"""Finding items, and a detector's best boxes."""

from typing import Any

from ._call import IN, MAYBE_IN, NEW, OUT, Call, Form
from ._forms import INDEX, along, as_count
from ._frameworks import run
from ._types import (
    AnyArray,
    Backend,
    BoxFormat,
    IndicesAndCounts,
    NanOrder,
    further_output,
    named,
    present,
    two_outputs,
)


def _nonzero_forms(mask: Any, indices: Any, counts: Any, axis: int, *_: Any) -> list[Form]:
    return [(mask.shape, INDEX), (along(mask.shape, axis), INDEX)]


def _unique_forms(x: Any, *_: Any) -> list[Form]:
    return [(x.shape, x.dtype), (along(x.shape, -1), INDEX), *[(x.shape, INDEX)] * 3]


def _nms_forms(boxes: Any, scores: Any, wanted: int, *_: Any) -> list[Form]:
    return [(along(scores.shape, -1, as_count(wanted)), INDEX), (along(scores.shape, -1), INDEX)]


_NONZERO = Call("nonzero", _nonzero_forms, mask=IN, indices=OUT, counts=OUT, axis="int")
_UNIQUE = Call(
    "unique", _unique_forms, x=IN, values=OUT, num_unique=OUT, sorted="bool", first=OUT, inverse=OUT, counts=OUT
)
_UNIQUE.zeroed = True
_SEARCHSORTED = Call(
    "searchsorted",
    lambda sorted, queries, *_: [(queries.shape, INDEX)],
    sorted=IN,
    queries=IN,
    positions=OUT,
    right="bool",
    descending="bool",
    nans="str",
)
_NMS = Call(
    "nms",
    _nms_forms,
    boxes=IN,
    scores=IN,
    wanted="SymInt",
    selected=OUT,
    counts=OUT,
    iou_threshold="float",
    score_threshold="float?",
    format="str",
    classes=MAYBE_IN,
)


def nonzero(
    mask: AnyArray, *, axis: int = -1, out: tuple[AnyArray, AnyArray] | None = None, backend: Backend = "automatic"
) -> IndicesAndCounts:
    """The positions of each row's nonzero items, padded with -1 to the mask's shape, and how many there are."""
    return named(IndicesAndCounts, run(_NONZERO, mask, [mask, *two_outputs("nonzero", out), axis, backend]))


def unique(
    x: AnyArray,
    *,
    sorted: bool = True,
    first: bool | AnyArray = False,
    inverse: bool | AnyArray = False,
    counts: bool | AnyArray = False,
    out: tuple[AnyArray, AnyArray] | None = None,
    backend: Backend = "automatic",
) -> tuple[AnyArray, ...]:
    """The distinct values of each row along the last axis, ascending or in order of first appearance.

    Returns (values, num_unique), and then those of `first`, `inverse` and `counts` that are True or an array to write
    to. All but `num_unique` have x's shape. Past a row's count, a new array holds zeros, and a given one is left alone.
    """
    further = further_output(first), further_output(inverse), further_output(counts)
    return tuple(present(run(_UNIQUE, x, [x, *two_outputs("unique", out), sorted, *further, backend])))


def searchsorted(
    sorted: AnyArray,
    queries: AnyArray,
    *,
    right: bool = False,
    descending: bool = False,
    nans: NanOrder = "greatest",
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> AnyArray:
    """Where each query would go in its row of `sorted`, along the last axis. One row serves queries of any shape."""
    return run(_SEARCHSORTED, sorted, [sorted, queries, NEW if out is None else out, right, descending, nans, backend])


def nms(
    boxes: AnyArray,
    scores: AnyArray,
    wanted: int,
    *,
    iou_threshold: float = 0.5,
    score_threshold: float | None = None,
    format: BoxFormat = "corners",
    classes: AnyArray | None = None,
    out: tuple[AnyArray, AnyArray] | None = None,
    backend: Backend = "automatic",
) -> IndicesAndCounts:
    """Non-maximum suppression of boxes [N, 4] with scores [N], or [B, N, 4] with [B, N] or [B, C, N].

    Gives the indices of each list's first `wanted` boxes kept, padded with -1, and how many there are. Boxes of
    different `classes` leave each other alone.
    """
    arguments = [
        boxes,
        scores,
        wanted,
        *two_outputs("nms", out),
        iou_threshold,
        score_threshold,
        format,
        classes,
        backend,
    ]
    return named(IndicesAndCounts, run(_NMS, boxes, arguments))
