from typing import Any

import numpy as np
import tvm_ffi

from .. import _library
from .._call import DONE, WANTS_NEW_ARRAYS, Call
from .._shortcut import call_on_capsules


def exported(array: Any) -> Any:
    """TVM FFI asks for the old form of DLPack, in which NumPy refuses to give a read-only array."""
    return array if array.flags.writeable else tvm_ffi.from_dlpack(array.__dlpack__(max_version=(1, 0)))


def check(call: Call, arguments: list[Any]) -> None:
    call.check_kind(arguments, np.ndarray)
    for slot, array in call.given_arrays(arguments, call.arrays):
        if hasattr(type(array), "mask"):
            raise TypeError(f"{call.name}: {call.names[slot]} is a masked array, whose mask would be ignored")
        if slot in call.writes and not array.flags.writeable:
            raise ValueError(f"{call.name}: {call.names[slot]} is read-only, and cannot be an output")


def run(call: Call, arguments: list[Any], first_array: Any) -> None:
    new = np.zeros if call.zeroed else np.empty
    outcome = call_on_capsules(call.address, call.roles, arguments, np.ndarray, {}, 0, 0)
    if outcome == WANTS_NEW_ARRAYS:
        call.allocate(arguments, new)
        outcome = call_on_capsules(call.address, call.roles, arguments, np.ndarray, {}, 0, 0)
    if outcome == DONE:
        return
    check(call, arguments)
    call.allocate(arguments, new)
    try:
        call.function(*call.converted(arguments, exported))
    except BufferError as cause:
        raise TypeError(f"{call.name}: {cause}") from cause


def run_tool(name: str, array: Any) -> None:
    _library.function(name)(exported(array))
