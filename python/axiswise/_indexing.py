"""Reading, writing and grouping through indices."""

from typing import Any, Literal

from ._call import IN, NEW, OUT, Call, Form
from ._forms import INDEX, as_count
from ._frameworks import run
from ._types import (
    AnyArray,
    Array,
    Backend,
    NegativeIndex,
    further_output,
    present,
    two_outputs,
)


def _group_forms(ids: Any, groups: int, *_: Any) -> list[Form]:
    return [(ids.shape, INDEX), ((as_count(groups) + 1,), INDEX), (ids.shape, INDEX)]


_GATHER = Call(
    "gather",
    lambda x, indices, *_: [(indices.shape, x.dtype)],
    x=IN,
    indices=IN,
    y=OUT,
    axis="int",
    negative="str",
    fill="Scalar?",
)
_SCATTER = Call(
    "scatter",
    lambda x, *_: [(x.shape, x.dtype)],
    x=IN,
    indices=IN,
    updates=IN,
    y=OUT,
    axis="int",
    negative="str",
    reduce="str?",
)
_GROUP_BY = Call("group_by", _group_forms, ids=IN, groups="SymInt", order=OUT, offsets=OUT, inverse=OUT)


def gather(
    x: Array,
    indices: AnyArray,
    *,
    axis: int = -1,
    negative: NegativeIndex = "error",
    fill: float | None = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> Array:
    """As `torch.gather`. A negative index is an error, counts from the end, or is skipped and gives `fill`."""
    y: Array = run(_GATHER, x, [x, indices, NEW if out is None else out, axis, negative, fill, backend])
    return y


def scatter(
    x: Array,
    indices: AnyArray,
    updates: AnyArray,
    *,
    axis: int = -1,
    negative: NegativeIndex = "error",
    reduce: Literal["sum", "product", "min", "max"] | None = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> Array:
    """As `torch.scatter`, with the same bits on every run. Without `reduce`, the last update wins. `out` may be x."""
    y: Array = run(_SCATTER, x, [x, indices, updates, NEW if out is None else out, axis, negative, reduce, backend])
    return y


def group_by(
    ids: AnyArray,
    groups: int,
    *,
    inverse: bool | AnyArray = False,
    out: tuple[AnyArray, AnyArray] | None = None,
    backend: Backend = "automatic",
) -> tuple[AnyArray, ...]:
    """A stable counting sort of rank-1 ids. Returns (order, offsets), and each item's place in `order` if `inverse`.

    Group g has the positions `order[offsets[g] : offsets[g + 1]]`. A negative id is in no group, and `order` is padded
    with -1.
    """
    return tuple(
        present(run(_GROUP_BY, ids, [ids, groups, *two_outputs("group_by", out), further_output(inverse), backend]))
    )
