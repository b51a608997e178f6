"""A plain eager call goes straight to the library. Whatever PyTorch must see goes through a custom operator."""

from numbers import Integral, Real
from typing import Any

import torch
import tvm_ffi  # noqa: F401 (its library is one that _shortcut links)
from torch import Tensor
from torch._C import _are_functorch_transforms_active, _increment_version, _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad

from .. import _library
from .._call import DONE, WANTS_NEW_ARRAYS, Call
from .._shortcut import call_on_torch
from .torch_gradients import check_gradients
from .torch_operators import BORROWS_SCRATCH, allocate

_EXCHANGE_API = Tensor.__dlpack_c_exchange_api__  # type: ignore[attr-defined, unused-ignore]


def run(call: Call, arguments: list[Any], first_array: Any) -> None:
    """Outputs get a new version, or autograd would not notice that a tensor it saved has changed."""
    if (
        _is_tracing()
        or _len_torch_dispatch_stack()
        or _are_functorch_transforms_active()
        or forward_ad._current_level >= 0
    ):
        return run_operator(call, arguments, first_array)
    outcome = call_on_torch(call.address, call.roles, arguments, Tensor, _EXCHANGE_API, _increment_version)
    if outcome == WANTS_NEW_ARRAYS:
        allocate(call, arguments, first_array)
        outcome = call_on_torch(call.address, call.roles, arguments, Tensor, _EXCHANGE_API, _increment_version)
    if outcome != DONE:
        call.check_kind(arguments, Tensor)
        for _, array in call.given_arrays(arguments, call.arrays):
            if type(array) is not Tensor or array.requires_grad or array.is_neg() or array._is_zerotensor():
                return run_operator(call, arguments, first_array)
        allocate(call, arguments, first_array)
        call.function(*arguments, BORROWS_SCRATCH)
        _increment_version([array for _, array in call.given_arrays(arguments, call.writes)])
    return None


def as_schema_has_it(call: Call, name: str, given: Any) -> Any:
    """An option in the Python type that the operator takes, or the error that the library would give."""
    kind = call.parameters[name]
    if given is None and kind.endswith("?"):
        return None
    if kind.endswith("[]"):
        return given
    if kind == "bool" and isinstance(given, int):
        return bool(given)
    if kind.startswith("str") and isinstance(given, str):
        return given
    if kind.startswith(("int", "SymInt", "Scalar")) and isinstance(given, (int, torch.SymInt, Integral)):
        number = given if isinstance(given, (int, torch.SymInt)) else int(given)
        return number - 2**64 if name in ("seed", "counter") and number >= 2**63 else number  # the same bits
    if kind.startswith(("float", "Scalar")) and isinstance(given, (float, torch.SymFloat, Real)):
        return given if isinstance(given, (float, torch.SymFloat)) else float(given)
    raise TypeError(f"{call.name}: {name} cannot be {type(given).__name__}")


def run_operator(call: Call, arguments: list[Any], first_array: Any) -> None:
    call.check_kind(arguments, Tensor)
    check_gradients(call, arguments)
    for slot, name in enumerate(call.names):
        if slot not in call.arrays:
            arguments[slot] = as_schema_has_it(call, name, arguments[slot])
    if call.given_arrays(arguments, call.writes):
        allocate(call, arguments, first_array)
        getattr(torch.ops.axiswise, call.name + "_out")(*arguments)
        return
    slots = [slot for slot in call.writes if arguments[slot] is not None]
    for slot, result in zip(slots, getattr(torch.ops.axiswise, call.name)(*arguments), strict=True):
        arguments[slot] = result


def run_tool(name: str, array: Any) -> None:
    _library.function(name)(array)
