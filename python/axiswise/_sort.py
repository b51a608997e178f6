"""Stable sorts."""

from collections.abc import Sequence

from ._call import IN, MANY_IN, MAYBE_IN, NEW, OUT, Call
from ._forms import INDEX
from ._frameworks import run
from ._types import AnyArray, Array, Backend, KeysAndValues, NanOrder, ValuesAndIndices, named, two_outputs

_OPTIONS = {"axis": "int", "descending": "bool", "nans": "str", "offsets": MAYBE_IN, "lengths": MAYBE_IN}

_SORT = Call("sort", lambda x, *_: [(x.shape, x.dtype)], x=IN, values=OUT, **_OPTIONS)
_ARGSORT = Call("argsort", lambda x, *_: [(x.shape, INDEX)], x=IN, indices=OUT, **_OPTIONS)
_SORT_WITH_INDICES = Call(
    "sort_with_indices", lambda x, *_: [(x.shape, x.dtype), (x.shape, INDEX)], x=IN, values=OUT, indices=OUT, **_OPTIONS
)
_SORT_BY_KEY = Call(
    "sort_by_key",
    lambda keys, values, *_: [(keys.shape, keys.dtype), (values.shape, values.dtype)],
    keys=IN,
    values=IN,
    sorted_keys=OUT,
    sorted_values=OUT,
    **_OPTIONS,
)
_ARGSORT_BY = Call(
    "argsort_by",
    lambda columns, *_: [(columns[0].shape, INDEX)],
    columns=MANY_IN,
    descending="bool[]",
    nans="str[]",
    indices=OUT,
    axis="int",
)


def sort(
    x: Array,
    *,
    axis: int = -1,
    descending: bool = False,
    nans: NanOrder = "greatest",
    offsets: AnyArray | None = None,
    lengths: AnyArray | None = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> Array:
    """The items of each row in stable order. -0 equals +0, and all NaNs are equal. `out` may be x.

    `offsets` cut a rank-1 x into ragged rows. Or `lengths`, in x's shape without the axis, says how many leading items
    of each row take part. Other items keep their place.
    """
    values: Array = run(_SORT, x, [x, NEW if out is None else out, axis, descending, nans, offsets, lengths, backend])
    return values


def argsort(
    x: AnyArray,
    *,
    axis: int = -1,
    descending: bool = False,
    nans: NanOrder = "greatest",
    offsets: AnyArray | None = None,
    lengths: AnyArray | None = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> AnyArray:
    """Where each item of `sort` came from, counted within its row. An item outside all of `offsets` gets -1."""
    return run(_ARGSORT, x, [x, NEW if out is None else out, axis, descending, nans, offsets, lengths, backend])


def sort_with_indices(
    x: Array,
    *,
    axis: int = -1,
    descending: bool = False,
    nans: NanOrder = "greatest",
    offsets: AnyArray | None = None,
    lengths: AnyArray | None = None,
    out: tuple[AnyArray, AnyArray] | None = None,
    backend: Backend = "automatic",
) -> ValuesAndIndices[Array]:
    """`sort` and `argsort` in one call."""
    values, indices = two_outputs("sort_with_indices", out)
    return named(
        ValuesAndIndices,
        run(_SORT_WITH_INDICES, x, [x, values, indices, axis, descending, nans, offsets, lengths, backend]),
    )


def sort_by_key(
    keys: Array,
    values: AnyArray,
    *,
    axis: int = -1,
    descending: bool = False,
    nans: NanOrder = "greatest",
    offsets: AnyArray | None = None,
    lengths: AnyArray | None = None,
    out: tuple[AnyArray, AnyArray] | None = None,
    backend: Backend = "automatic",
) -> KeysAndValues[Array]:
    """Sorts the keys as `sort` does, and moves the values with them.

    If the values have one more axis than the keys, the last, each key has a record, which moves whole.
    """
    outputs = two_outputs("sort_by_key", out)
    return named(
        KeysAndValues,
        run(_SORT_BY_KEY, keys, [keys, values, *outputs, axis, descending, nans, offsets, lengths, backend]),
    )


def argsort_by(
    columns: Sequence[AnyArray],
    *,
    axis: int = -1,
    descending: bool | Sequence[bool] = False,
    nans: NanOrder | Sequence[NanOrder] = "greatest",
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> AnyArray:
    """SQL's ORDER BY: a stable argsort by columns of one shape and any types. The first counts most.

    `descending` and `nans` are one value for all columns, or a list with one for each.
    """
    if not isinstance(columns, (tuple, list)) or len(columns) == 0:
        raise TypeError("argsort_by: columns must be a list of at least one array")
    each = [
        list(option) if isinstance(option, (tuple, list)) else [option] * len(columns) for option in (descending, nans)
    ]
    return run(_ARGSORT_BY, columns[0], [list(columns), *each, NEW if out is None else out, axis, backend])
