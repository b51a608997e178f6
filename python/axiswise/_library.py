"""The compiled library. It is loaded by the first call, because importing TVM FFI also imports PyTorch."""

import functools
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any


def library_path() -> Path:
    """The shared library, whose exported functions follow TVM FFI's C ABI."""
    return Path(str(resources.files("axiswise") / "libaxiswise_ffi.so"))


@functools.cache
def function(name: str) -> Callable[..., Any]:
    import tvm_ffi

    return tvm_ffi.load_module(library_path()).get_function(name)


def address(name: str) -> int:
    import ctypes

    function(name)  # loads the library for good, after TVM FFI
    return ctypes.cast(ctypes.CDLL(library_path())[f"__tvm_ffi_{name}"], ctypes.c_void_p).value or 0
