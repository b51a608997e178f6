"""The types of the public calls, and how their outputs become arguments."""

from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from ._call import NEW
from ._forms import type_name

Array = TypeVar("Array")  # PyTorch's, CuPy's, NumPy's, JAX's or TVM's
AnyArray: TypeAlias = Any  # of the same framework, but maybe of other items, which NumPy's hints would tell apart

Backend = Literal["automatic", "prefer_thrust", "thrust", "native", "mergesort", "host"]
BoxFormat = Literal["corners", "center_size"]
Interpolation = Literal["linear", "lower", "higher", "nearest", "midpoint"]
NanOrder = Literal["greatest", "least"]
NegativeIndex = Literal["error", "wrap", "skip"]
Op = Literal["sum", "product", "min", "max", "logsumexp"]


class ValuesAndIndices(NamedTuple, Generic[Array]):
    values: Array
    indices: AnyArray


class KeysAndValues(NamedTuple, Generic[Array]):
    keys: Array
    values: AnyArray


class ValuesAndIds(NamedTuple, Generic[Array]):
    values: Array
    ids: AnyArray


class IndicesAndCounts(NamedTuple):
    indices: AnyArray
    counts: AnyArray


class Plan(NamedTuple):
    backend: str
    algorithm: str
    reason: str
    workspace_bytes: int


# `named(Result, items)` is `Result(*items)`, for a third of the time.
named = tuple.__new__


def one_output(call: str, out: Any, dtype: Any = None) -> Any:
    if dtype is None:
        return NEW if out is None else out
    if out is not None:
        raise TypeError(f"{call}: give out or dtype, not both")
    return type_name(dtype)


def two_outputs(call: str, out: Any) -> Any:
    if type(out) is tuple and len(out) == 2:
        return out
    if out is None:
        return NEW, NEW
    if not isinstance(out, (tuple, list)) or len(out) != 2:
        raise TypeError(f"{call}: out must be a tuple of two arrays")
    return out


def further_output(asked: Any) -> Any:
    """For an option that is a bool or an array."""
    return None if asked is False else NEW if asked is True else asked


def present(results: tuple[Any, ...]) -> Any:
    """The results that were asked for, as a tuple if they are several."""
    asked = [result for result in results if result is not None]
    return asked[0] if len(asked) == 1 else tuple(asked)
