"""The shapes and types of results. For bad arguments any will do, since the library then says what is wrong."""

import operator
from collections.abc import Sequence
from typing import Any

from ._call import NEW

INDEX = "int64"


def type_name(dtype: Any) -> str:
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")


def is_float(dtype: Any) -> bool:
    return "float" in type_name(dtype)


def chosen_type(output: Any, default: Any) -> Any:
    if isinstance(output, str):
        return default if output == NEW else output
    return output.dtype


def scan_type(x: Any, op: str) -> Any:
    """As NumPy's ufuncs have it."""
    name = type_name(x.dtype)
    if "float" in name or op in ("min", "max"):
        return x.dtype
    if op == "logsumexp":
        return "float64"
    if name == "uint64":
        return x.dtype
    return "uint" if name.startswith("u") else "int64"


def as_count(number: Any) -> Any:
    """A symbolic integer stays one."""
    return max(0, number if hasattr(number, "node") else operator.index(number))


def along(shape: Sequence[int], axis: int, *extents: int) -> tuple[int, ...]:
    """The shape with `extents` in place of the axis."""
    result = list(shape)
    if -len(result) <= operator.index(axis) < len(result):
        axis %= len(result)
        result[axis : axis + 1] = extents
    return tuple(result)


def length(x: Any, axis: int) -> int:
    return x.shape[axis] if -len(x.shape) <= operator.index(axis) < len(x.shape) else 0


def ragged_rows(offsets: Any) -> int:
    return max(length(offsets, 0) - 1, 0)


def totals_shape(x: Any, axis: int, offsets: Any) -> tuple[int, ...]:
    return along(x.shape, axis) if offsets is None else along(x.shape, axis, ragged_rows(offsets))
