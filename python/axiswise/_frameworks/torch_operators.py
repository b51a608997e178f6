"""Two operators for each call: `axiswise::sort` returns its results, and `axiswise::sort_out` is given them."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from .._call import ALL_CALLS, OUT, Call
from .torch_gradients import check_gradients, register_gradient

# An argument that takes the scratch from the allocator that TVM FFI finds, as it does the current stream.
BORROWS_SCRATCH = True

_GUARDS = torch.library.Library("axiswise", "IMPL")

# PyTorch does little with uint64, and its own sums of unsigned integers are int64. Python's types mean 64 bits.
_RENAMED_TYPES = {"uint": "int64", "int": "int64", "float": "float64"}


def allocate(call: Call, arguments: list[Any], beside: torch.Tensor) -> None:
    def new(shape: Sequence[int], dtype: Any) -> torch.Tensor:
        if isinstance(dtype, str):
            dtype = getattr(torch, _RENAMED_TYPES.get(dtype, dtype))
        return beside.new_zeros(shape, dtype=dtype) if call.zeroed else beside.new_empty(shape, dtype=dtype)

    call.allocate(arguments, new)


def guard(call: Call, name: str) -> None:
    """An exported or traced program calls the operator itself, maybe with tensors that need a derivative."""
    for key in "AutogradCPU", "AutogradCUDA":

        def checked(keys: Any, *given: Any, kernel: Any = torch.library.get_kernel(f"axiswise::{name}", key)) -> Any:  # noqa: B008
            check_gradients(call, given)
            return kernel.call_boxed(keys, *given)

        _GUARDS.impl(name, checked, key, with_keyset=True)


def one_at_a_time(operator: Any, info: Any, batch_axes: Sequence[Any], *given: Any) -> tuple[list[Any], list[int]]:
    """The rule for vmap."""

    def part(argument: Any, axis: Any, i: int) -> Any:
        if isinstance(axis, (list, tuple)):
            return [part(*one, i) for one in zip(argument, axis, strict=True)]
        return argument if axis is None else argument.select(axis, i)

    each = [operator(*part(given, batch_axes, i)) for i in range(info.batch_size)]
    return [torch.stack(results) for results in zip(*each, strict=True)], [0] * len(each[0])


def register(call: Call) -> None:
    def with_results(*given: Any) -> list[Any]:
        arguments = list(given)
        allocate(call, arguments, call.given_arrays(arguments, call.reads)[0][1])
        return arguments

    def results_of(arguments: list[Any]) -> list[torch.Tensor]:
        return [array for _, array in call.given_arrays(arguments, call.writes)]

    def returning(*given: Any) -> list[torch.Tensor]:
        arguments = with_results(*given)
        call.function(*arguments, BORROWS_SCRATCH)
        return results_of(arguments)

    def writing(*given: Any) -> None:
        call.function(*given, BORROWS_SCRATCH)

    def schema(output_type: str) -> str:
        kinds = call.parameters.items()
        return ", ".join(f"{output_type.format(name) if kind == OUT else kind} {name}" for name, kind in kinds)

    name = f"axiswise::{call.name}"
    operator = torch.library.custom_op(name, returning, mutates_args=(), schema=f"({schema('str?')}) -> Tensor[]")
    operator.register_fake(lambda *given: results_of(with_results(*given)))
    operator.register_vmap(functools.partial(one_at_a_time, operator))
    register_gradient(call, operator)
    outputs = [call.names[slot] for slot in call.writes]
    torch.library.custom_op(f"{name}_out", writing, mutates_args=outputs, schema=f"({schema('Tensor({}!)?')}) -> ()")
    guard(call, call.name)
    guard(call, f"{call.name}_out")


for each_call in ALL_CALLS:
    register(each_call)
