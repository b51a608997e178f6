"""TVM's tensors. Their stream is TVM FFI's current one, and their scratch the library's."""

from collections.abc import Sequence
from typing import Any

import tvm_ffi

from .. import _library
from .._call import Call


def run(call: Call, arguments: list[Any], first_array: Any) -> None:
    def new(shape: Sequence[int], dtype: Any) -> Any:
        import numpy as np
        import tvm

        name = str(dtype) if "bfloat" in str(dtype) else np.dtype(str(dtype)).name
        result = tvm.runtime.empty(shape, name, first_array.device)
        return result.copyfrom(np.zeros(shape, name)) if call.zeroed else result

    call.check_kind(arguments, tvm_ffi.Tensor)
    call.allocate(arguments, new)
    call.function(*arguments)


def run_tool(name: str, array: Any) -> None:
    _library.function(name)(array)
