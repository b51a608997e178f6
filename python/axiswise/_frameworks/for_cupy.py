from typing import Any

import cupy
import tvm_ffi
from cupy.cuda import get_current_stream

from .. import _library
from .._call import DONE, WANTS_NEW_ARRAYS, Call
from .._shortcut import call_on_capsules

_NO_WAIT = {"stream": -1}  # for an export, since the call is on CuPy's own stream


def exported(array: Any) -> tvm_ffi.Tensor:
    return tvm_ffi.from_dlpack(array.__dlpack__(**_NO_WAIT))


_LENDER = tvm_ffi.convert(lambda size: exported(cupy.empty(size, cupy.uint8)))
_LENDER_HANDLE = _LENDER.__chandle__()


def allocate(call: Call, arguments: list[Any], beside: Any) -> None:
    with beside.device:
        call.allocate(arguments, cupy.zeros if call.zeroed else cupy.empty)


def run(call: Call, arguments: list[Any], first_array: Any) -> None:
    stream = get_current_stream(first_array.data.device_id)
    # CuPy would hand the scratch out again while a graph still uses it, so a capture takes it from the library.
    lender = 0 if stream.ptr != 0 and stream.is_capturing() else _LENDER_HANDLE
    outcome = call_on_capsules(call.address, call.roles, arguments, cupy.ndarray, _NO_WAIT, lender, stream.ptr)
    if outcome == WANTS_NEW_ARRAYS:
        allocate(call, arguments, first_array)
        outcome = call_on_capsules(call.address, call.roles, arguments, cupy.ndarray, _NO_WAIT, lender, stream.ptr)
    if outcome != DONE:
        call.check_kind(arguments, cupy.ndarray)
        allocate(call, arguments, first_array)
        call.function(*call.converted(arguments, exported), _LENDER if lender else None, stream.ptr)


def run_tool(name: str, array: Any) -> None:
    _library.function(name)(exported(array), "automatic", None, get_current_stream(array.data.device_id).ptr)
