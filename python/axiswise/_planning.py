import threading
from collections.abc import Callable
from typing import ParamSpec

from . import _library
from ._types import Plan

_Arguments = ParamSpec("_Arguments")
_thread = threading.local()


def is_explaining() -> bool:
    return getattr(_thread, "is_explaining", False)


def explain(calls: Callable[_Arguments, object], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Plan:
    """What `calls(*args, **kwargs)` would run, and why: `explain(sort, x, axis=0)`.

    The calls of axiswise that it makes are checked and dispatched, but write nothing. The plan describes the last, and
    has the most scratch of any.
    """

    raised: list[BaseException] = []

    def make_calls() -> None:
        try:
            calls(*args, **kwargs)
        except BaseException as error:  # on its way through the library it would lose its type
            raised.append(error)

    was_explaining, _thread.is_explaining = is_explaining(), True
    try:
        backend, algorithm, reason, workspace_bytes = _library.function("explain")(make_calls)
    finally:
        _thread.is_explaining = was_explaining
        if raised:
            raise raised.pop() from None
    return Plan(str(backend), str(algorithm), str(reason), workspace_bytes)
