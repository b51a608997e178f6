"""Each call is an XLA custom call, so it is the same inside jax.jit and outside."""

import functools
import itertools
import json
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tvm_ffi

from .. import _library, _planning
from .._call import Call

try:
    import jax_tvm_ffi
except ImportError as missing:
    raise ImportError("axiswise needs another package for JAX: pip install 'jax-tvm-ffi>=0.1.3'") from missing


@functools.cache
def target_of(name: str) -> str:
    function = _library.function("with_json_arguments")(_library.function(name))
    for platform in "cpu", "gpu":
        jax_tvm_ffi.register_ffi_target(f"axiswise.{name}", function, ["attrs.arguments", "args", "rets"], platform)
    return f"axiswise.{name}"


def encoded(pattern: list[Any]) -> Any:
    """The arguments as `with_json_arguments` takes them. TVM FFI would read an integer beyond int64 as a float."""
    pattern = [
        {"plus_2_to_63": int(one) - 2**63} if isinstance(one, (int, np.integer)) and one >= 2**63 else one
        for one in pattern
    ]
    return np.array(list(json.dumps(pattern, default=lambda number: number.item()).encode()), np.int64)


def device_of(array: Any) -> tvm_ffi.Device:
    """A guess for a traced call. If it is wrong, the call gets scratch that it does not need, or the library's."""
    platform = jax.default_backend() if isinstance(array, jax.core.Tracer) else next(iter(array.devices())).platform
    return tvm_ffi.device("cuda" if platform == "gpu" else "cpu")


def run(call: Call, arguments: list[Any], first_array: Any) -> None:
    def new(shape: Sequence[int], dtype: Any) -> jax.ShapeDtypeStruct:
        return jax.ShapeDtypeStruct(shape, jax.dtypes.canonicalize_dtype(jnp.dtype(dtype)))

    def placeholder(array: Any) -> Any:
        return _library.function("placeholder")(array.shape, tvm_ffi.dtype(array.dtype.name), device_of(first_array))

    call.check_kind(arguments, jax.Array)
    for slot, _ in call.given_arrays(arguments, call.writes):
        raise ValueError(f"{call.name}: {call.names[slot]} is a JAX array, which is read-only and cannot be an output")
    inputs = [array for _, array in call.given_arrays(arguments, call.reads)]
    if call.name in ("argsort", "argsort_by"):
        inputs = jax.lax.stop_gradient(inputs)
    call.allocate(arguments, new)
    slots = [slot for slot in call.writes if arguments[slot] is not None]
    results = [arguments[slot] for slot in slots]

    # Planning also checks the arguments, so their errors come while tracing.
    placeholders = call.converted(arguments, placeholder)
    if _planning.is_explaining():
        call.function(*placeholders)  # the custom call stays, since jit may keep this trace
    scratch_bytes = _planning.explain(call.function, *placeholders).workspace_bytes

    fills = [jnp.zeros(result.shape, result.dtype) for result in results] if call.zeroed else []
    # The buffers come as the inputs, the fills, and then the results.
    numbers = itertools.chain(range(len(inputs)), itertools.count(len(inputs) + len(fills)))
    pattern = call.converted(arguments, lambda _: {"tensor": next(numbers)})
    if scratch_bytes != 0:
        pattern.append({"tensor": next(numbers)})
        results.append(jax.ShapeDtypeStruct((math.ceil(scratch_bytes / 256), 256), jnp.uint8))
    outputs = jax.ffi.ffi_call(
        target_of(call.name),
        results,
        vmap_method="sequential",
        input_output_aliases={len(inputs) + i: i for i in range(len(fills))},
    )(*inputs, *fills, arguments=encoded(pattern))
    for slot, output in zip(slots, outputs, strict=False):
        arguments[slot] = output


def run_tool(name: str, array: Any) -> None:
    """Only a custom call is told XLA's stream."""
    tool = jax.ffi.ffi_call(target_of(name), jax.ShapeDtypeStruct((), jnp.uint8))
    tool(array, arguments=encoded([{"tensor": 0}])).block_until_ready()
