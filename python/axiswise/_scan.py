"""Scans, reductions and recurrences."""

from typing import Any

from ._call import IN, MAYBE_IN, OUT, Call, Form
from ._forms import chosen_type, scan_type, totals_shape
from ._frameworks import run
from ._types import (
    AnyArray,
    Backend,
    Op,
    further_output,
    one_output,
)


def _scan_forms(x: Any, y: Any, axis: int, op: str, reverse: bool, init: Any, offsets: Any, *_: Any) -> list[Form]:
    dtype = chosen_type(y, scan_type(x, op))
    return [(x.shape, dtype), (totals_shape(x, axis, offsets), dtype)]


def _reduce_forms(x: Any, y: Any, axis: int, op: str, init: Any, offsets: Any, *_: Any) -> list[Form]:
    return [(totals_shape(x, axis, offsets), chosen_type(y, scan_type(x, op)))]


_SCAN_PARAMETERS = {
    "x": IN,
    "y": OUT,
    "axis": "int",
    "op": "str",
    "reverse": "bool",
    "init": "Scalar?",
    "offsets": MAYBE_IN,
    "totals": OUT,
}
_INCLUSIVE_SCAN = Call("inclusive_scan", _scan_forms, **_SCAN_PARAMETERS)
_EXCLUSIVE_SCAN = Call("exclusive_scan", _scan_forms, **_SCAN_PARAMETERS)
_REDUCE = Call("reduce", _reduce_forms, x=IN, y=OUT, axis="int", op="str", init="Scalar?", offsets=MAYBE_IN)
_LINEAR_SCAN = Call(
    "linear_scan",
    lambda a, b, h, *_: [(b.shape, chosen_type(h, b.dtype))],
    a=IN,
    b=IN,
    h=OUT,
    axis="int",
    reverse="bool",
    initial=MAYBE_IN,
    offsets=MAYBE_IN,
)


def inclusive_scan(
    x: AnyArray,
    *,
    axis: int = -1,
    op: Op = "sum",
    reverse: bool = False,
    init: float | None = None,
    offsets: AnyArray | None = None,
    totals: bool | AnyArray = False,
    dtype: Any = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> Any:
    """y[i] combines `init` and x[0] to x[i]. Sums and products of integers widen to 64 bits by default.

    `offsets` cut the axis into ragged rows. `out` may be x. Returns y, or (y, totals) if `totals` is True or an array
    to write each row's total to.
    """
    y = one_output("inclusive_scan", out, dtype)
    results = run(_INCLUSIVE_SCAN, x, [x, y, axis, op, reverse, init, offsets, further_output(totals), backend])
    return results[0] if results[1] is None else results


def exclusive_scan(
    x: AnyArray,
    *,
    axis: int = -1,
    op: Op = "sum",
    reverse: bool = False,
    init: float | None = None,
    offsets: AnyArray | None = None,
    totals: bool | AnyArray = False,
    dtype: Any = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> Any:
    """`inclusive_scan`, but y[i] combines `init` and the items before x[i]."""
    y = one_output("exclusive_scan", out, dtype)
    results = run(_EXCLUSIVE_SCAN, x, [x, y, axis, op, reverse, init, offsets, further_output(totals), backend])
    return results[0] if results[1] is None else results


def reduce(
    x: AnyArray,
    *,
    axis: int = -1,
    op: Op = "sum",
    init: float | None = None,
    offsets: AnyArray | None = None,
    dtype: Any = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> AnyArray:
    """Combines `init` and each row's items, with a scan's types. With `offsets` the axis stays, with an item a row."""
    return run(_REDUCE, x, [x, one_output("reduce", out, dtype), axis, op, init, offsets, backend])


def linear_scan(
    a: AnyArray,
    b: AnyArray,
    *,
    axis: int = -1,
    reverse: bool = False,
    initial: AnyArray | None = None,
    offsets: AnyArray | None = None,
    dtype: Any = None,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> AnyArray:
    """h[i] = a[i] * h[i - 1] + b[i], for floats. A zero in `a` resets the state. `out` may be b.

    `initial` is the state before each row, shaped as a scan's totals. It and `a` are broadcast.
    """
    return run(_LINEAR_SCAN, a, [a, b, one_output("linear_scan", out, dtype), axis, reverse, initial, offsets, backend])
