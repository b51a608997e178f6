"""Gives a call to the module of its arrays' framework.

Each has `run(call, arguments, first_array)`, which puts new arrays among the arguments where they are asked for and
makes the call, and `run_tool(name, array)`, which calls an exported function on that array's device and stream.
"""

import importlib
import sys
from typing import Any

from .._call import Call

_ARRAY_TYPES = {"torch": "Tensor", "numpy": "ndarray", "cupy": "ndarray", "jax": "Array", "tvm_ffi": "Tensor"}
_FRAMEWORKS: dict[type, Any] = {}


def framework_of(name: str, array: object) -> Any:
    """A caller who holds an array has imported its framework."""
    for package, kind in _ARRAY_TYPES.items():
        if package in sys.modules and isinstance(array, getattr(sys.modules[package], kind)):
            return _FRAMEWORKS.setdefault(type(array), importlib.import_module(f".for_{package}", __name__))
    raise TypeError(f"{name}: expected an array of PyTorch, CuPy, NumPy, JAX or TVM, not {type(array).__name__}")


def run(call: Call, first_array: object, arguments: list[Any]) -> Any:
    """Returns the call's output, or a tuple if it has several."""
    torch = sys.modules.get("torch")
    if torch is not None and torch.compiler.is_compiling() and isinstance(first_array, torch.Tensor):
        from .for_torch import run_operator  # torch.compile can follow this, even on a process's first call

        run_operator(call, arguments, first_array)
        outputs = tuple(arguments[slot] for slot in call.writes)
        return outputs if len(outputs) > 1 else outputs[0]
    (_FRAMEWORKS.get(type(first_array)) or framework_of(call.name, first_array)).run(call, arguments, first_array)
    return call.outputs(arguments)
