"""Top-k and order statistics."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from ._call import IN, MAYBE_IN, OUT, Call, Form
from ._forms import INDEX, along, as_count, chosen_type, is_float, length, ragged_rows
from ._frameworks import run
from ._types import (
    AnyArray,
    Array,
    Backend,
    Interpolation,
    NanOrder,
    ValuesAndIds,
    ValuesAndIndices,
    named,
    one_output,
    two_outputs,
)


def _topk_shape(
    x: Any, k: int, axis: int, largest: bool, nans: str, offsets: Any, lengths: Any, *_: Any
) -> Sequence[int]:
    if offsets is not None:
        return ragged_rows(offsets), as_count(k)
    return along(x.shape, axis, as_count(k) if lengths is not None else min(as_count(k), length(x, axis)))


def _topk_forms(x: Any, k: int, values: Any, indices: Any, *options: Any) -> list[Form]:
    shape = _topk_shape(x, k, *options)
    return [(shape, x.dtype), (shape, INDEX)]


def _topk_by_key_forms(keys: Any, ids: Any, k: int, values: Any, picked: Any, *options: Any) -> list[Form]:
    shape = _topk_shape(keys, k, *options)
    return [(shape, keys.dtype), (shape, ids.dtype)]


def _kth_forms(x: Any, k: int, values: Any, indices: Any, axis: int, *_: Any) -> list[Form]:
    return [(along(x.shape, axis), x.dtype), (along(x.shape, axis), INDEX)]


def _quantile_forms(
    x: Any, q: list[float], y: Any, axis: int, method: str, skip_nans: bool, drops_axis: bool, *_: Any
) -> list[Form]:
    shape = along(x.shape, axis) if drops_axis else along(x.shape, axis, len(q))
    return [(shape, chosen_type(y, x.dtype if is_float(x.dtype) else "float64"))]


_TOPK_OPTIONS = {
    "axis": "int",
    "largest": "bool",
    "nans": "str",
    "offsets": MAYBE_IN,
    "lengths": MAYBE_IN,
    "starts": MAYBE_IN,
    "sorted": "bool",
    "fill": "Scalar?",
}
_TOPK = Call("topk", _topk_forms, x=IN, k="SymInt", values=OUT, indices=OUT, **_TOPK_OPTIONS)
_TOPK_BY_KEY = Call(
    "topk_by_key", _topk_by_key_forms, keys=IN, ids=IN, k="SymInt", values=OUT, picked=OUT, **_TOPK_OPTIONS
)
_KTH_VALUE = Call(
    "kth_value", _kth_forms, x=IN, k="SymInt", values=OUT, indices=OUT, axis="int", descending="bool", nans="str"
)
_QUANTILE = Call(
    "quantile", _quantile_forms, x=IN, q="float[]", y=OUT, axis="int", method="str", skip_nans="bool", drops_axis="bool"
)


def topk(
    x: Array,
    k: int,
    *,
    axis: int = -1,
    largest: bool = True,
    nans: NanOrder = "greatest",
    offsets: AnyArray | None = None,
    lengths: AnyArray | None = None,
    starts: AnyArray | None = None,
    sorted: bool = True,
    fill: float | None = None,
    out: tuple[AnyArray | None, AnyArray | None] | None = None,
    backend: Backend = "automatic",
) -> ValuesAndIndices[Array]:
    """The first k items of the stable sort, or with `sorted=False` the same in the order of their indices.

    `offsets` and `lengths` give ragged rows as for `sort`, and `starts` says where each row's `lengths` begin. A ragged
    row shorter than k is padded with index -1 and `fill`. One of `out` may be None.
    """
    values, indices = two_outputs("topk", out)
    return named(
        ValuesAndIndices,
        run(_TOPK, x, [x, k, values, indices, axis, largest, nans, offsets, lengths, starts, sorted, fill, backend]),
    )


def topk_by_key(
    keys: Array,
    ids: AnyArray,
    k: int,
    *,
    axis: int = -1,
    largest: bool = True,
    nans: NanOrder = "greatest",
    offsets: AnyArray | None = None,
    lengths: AnyArray | None = None,
    starts: AnyArray | None = None,
    sorted: bool = True,
    fill: float | None = None,
    out: tuple[AnyArray | None, AnyArray | None] | None = None,
    backend: Backend = "automatic",
) -> ValuesAndIds[Array]:
    """`topk`, with the caller's int32 or int64 ids in place of positions. Ties still go to the lower position."""
    values, picked = two_outputs("topk_by_key", out)
    arguments = [keys, ids, k, values, picked, axis, largest, nans, offsets, lengths, starts, sorted, fill, backend]
    return named(ValuesAndIds, run(_TOPK_BY_KEY, keys, arguments))


def kth_value(
    x: Array,
    k: int,
    *,
    axis: int = -1,
    descending: bool = False,
    nans: NanOrder = "greatest",
    out: tuple[AnyArray | None, AnyArray | None] | None = None,
    backend: Backend = "automatic",
) -> ValuesAndIndices[Array]:
    """Item k, from 0, of each row's stable sort. One of `out` may be None."""
    values, indices = two_outputs("kth_value", out)
    return named(ValuesAndIndices, run(_KTH_VALUE, x, [x, k, values, indices, axis, descending, nans, backend]))


def quantile(
    x: AnyArray,
    q: float | Sequence[float],
    *,
    axis: int = -1,
    method: Interpolation = "linear",
    skip_nans: bool = False,
    dtype: Any = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> AnyArray:
    """NumPy's `quantile`, or with `skip_nans` its `nanquantile`, of x's type or float64 for integers.

    Several quantiles lie along the axis, and a single number drops it. An empty row gives NaN.
    """
    given: Any = q
    if not isinstance(given, (float, list, tuple)) and hasattr(given, "__array_interface__"):
        given = given.tolist()
    is_number = not isinstance(given, (list, tuple))
    fractions = [given] if is_number else list(given)
    if not all(isinstance(one, (float, int, Real)) for one in fractions):
        raise TypeError("quantile: q must be a number, or a list or NumPy array of numbers")
    fractions = [float(one) for one in fractions]
    return run(
        _QUANTILE, x, [x, fractions, one_output("quantile", out, dtype), axis, method, skip_nans, is_number, backend]
    )
