"""Gradients of the sorts, top-k, sum scans and linear_scan. They are made of differentiable calls themselves."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

import axiswise

from .._call import Call

# It takes the arguments by name, the results that `_SAVED_RESULT` lists, and the results' gradients. It gives the
# inputs' gradients by name.
Gradient = Callable[[Any, Sequence[Tensor], Sequence[Tensor]], dict[str, Tensor]]


def laid_along(line: Tensor, axis: int, like: Tensor) -> Tensor:
    """A view of a rank-1 tensor that broadcasts against `like`, and lies along its axis."""
    return line.view(-1, *[1] * (like.dim() - 1 - axis % like.dim()))


def positions_in(x: Tensor, axis: int) -> Tensor:
    return laid_along(torch.arange(x.shape[axis], device=x.device), axis, x).expand(x.shape)


def sent_back(gradient: Tensor, sources: Tensor, axis: int, shape: Sequence[int]) -> Tensor:
    """The gradient of an input of this shape, whose items at `sources` were picked. -1 marks padding."""
    length = shape[axis]
    with_spare = list(shape)
    with_spare[axis] += 1
    return (
        gradient.new_zeros(with_spare)
        .scatter(axis, sources.where(sources >= 0, length), gradient)
        .narrow(axis, 0, length)
    )


def sort_sources(keys: Tensor, given: Any) -> Tensor:
    """Indices would count within a ragged row."""
    options = {name: getattr(given, name) for name in ("axis", "descending", "nans", "offsets", "lengths", "backend")}
    sources: Tensor = axiswise.sort_by_key(keys.detach(), positions_in(keys, given.axis), **options).values
    return sources


def sort_gradient(given: Any, saved: Sequence[Tensor], gradients: Sequence[Tensor]) -> dict[str, Tensor]:
    sources = saved[0] if saved and given.offsets is None else sort_sources(given.x, given)
    return {"x": sent_back(gradients[0], sources, given.axis, given.x.shape)}


def sort_by_key_gradient(given: Any, _: Sequence[Tensor], gradients: Sequence[Tensor]) -> dict[str, Tensor]:
    keys, values, axis = given.keys, given.values, given.axis % given.keys.dim()
    sources = sort_sources(keys, given)
    of_values = sources if values.dim() == keys.dim() else sources.unsqueeze(-1).expand(values.shape)
    parts = {"keys": (keys, gradients[0], sources), "values": (values, gradients[1], of_values)}
    return {
        name: sent_back(gradient, of, axis, x.shape)
        for name, (x, gradient, of) in parts.items()
        if x.is_floating_point()
    }


def topk_gradient(given: Any, saved: Sequence[Tensor], gradients: Sequence[Tensor]) -> dict[str, Tensor]:
    name = "x" if hasattr(given, "x") else "keys"
    x, gradient = getattr(given, name), gradients[0]
    if saved and given.offsets is None and given.starts is None:
        sources = saved[0]
    else:
        names = "axis", "largest", "nans", "offsets", "lengths", "starts", "sorted", "backend"
        options = {option: getattr(given, option) for option in names}
        sources = axiswise.topk_by_key(x.detach(), positions_in(x, given.axis), given.k, **options).ids
    if given.offsets is not None:
        gradient, sources = gradient.flatten(), sources.flatten()
    return {name: sent_back(gradient, sources, given.axis, x.shape)}


class Rows:
    """The rows of a scan along an axis of x. A dense line is one row, and its totals have no axis."""

    def __init__(self, x: Tensor, axis: int, offsets: Tensor | None) -> None:
        self.axis = axis % x.dim()
        self.is_dense = offsets is None
        length = x.shape[axis]
        self.bounds = torch.arange(2, device=x.device) * length if offsets is None else offsets.long().contiguous()
        positions = torch.arange(length, device=x.device)
        self.count = self.bounds.shape[0] - 1
        # Row `count` stands for every position outside the rows.
        self.numbers = (torch.searchsorted(self.bounds, positions, right=True) - 1) % (self.count + 1)
        self.covers = laid_along(self.numbers < self.count, axis, x)
        self.positions = positions

    def starts(self, reverse: bool) -> Tensor:
        """Where a scan in this direction begins a row."""
        first = self.bounds.roll(-1) - 1 if reverse else self.bounds
        return (first[self.numbers] == self.positions).view(self.covers.shape) & self.covers

    def spread(self, totals: Tensor) -> Tensor:
        """Each position's total. Outside the rows it is 0."""
        if self.is_dense:
            return totals.unsqueeze(self.axis)
        spare = [0, 0] * (totals.dim() - 1 - self.axis) + [0, 1]
        return torch.nn.functional.pad(totals, spare).index_select(self.axis, self.numbers)

    def totals(self, items: Tensor) -> Tensor:
        if self.is_dense:
            return items.sum(self.axis)
        sums = items.new_zeros(*items.shape[: self.axis], self.count + 1, *items.shape[self.axis + 1 :])
        return sums.index_add(self.axis, self.numbers, items).narrow(self.axis, 0, self.count)


def scan_gradient(name: str) -> Gradient:
    def gradient(given: Any, _: Sequence[Tensor], gradients: Sequence[Tensor]) -> dict[str, Tensor]:
        dtype = torch.promote_types(given.unsaved_type, gradients[0].dtype)
        options = {"axis": given.axis, "offsets": given.offsets, "dtype": dtype, "backend": given.backend}
        result = getattr(axiswise, name)(gradients[0], reverse=not given.reverse, **options)
        if len(gradients) > 1:
            result = result + Rows(result, given.axis, given.offsets).spread(gradients[1])
        return {"x": result}

    return gradient


def linear_scan_gradient(given: Any, saved: Sequence[Tensor], gradients: Sequence[Tensor]) -> dict[str, Tensor]:
    """The gradient of the state follows the same recurrence backwards, with each factor moved one step."""
    (h,), axis, step = saved, given.axis, -1 if given.reverse else 1
    rows = Rows(h, axis, given.offsets)
    starts = rows.starts(given.reverse)
    carried = torch.where(rows.covers & ~starts, given.a, 0)
    carried = carried.view(*[1] * (h.dim() - carried.dim()), *carried.shape).roll(-step, axis)
    dtype = torch.promote_types(torch.promote_types(given.unsaved_type, given.a.dtype), h.dtype)
    of_state = axiswise.linear_scan(
        carried, gradients[0], axis=axis, reverse=not given.reverse, dtype=dtype, backend=given.backend
    )

    result = {"b": of_state}
    before_row: Tensor | int = 0
    if given.initial is not None:
        of_initial = rows.totals(torch.where(starts, given.a * of_state, 0))
        result["initial"] = of_initial.sum_to_size(given.initial.shape)
        before_row = rows.spread(given.initial.expand(of_initial.shape))
    if given.wants("a"):
        before = torch.where(starts, before_row, h.roll(step, axis))
        result["a"] = torch.where(rows.covers, of_state * before, 0).sum_to_size(given.a.shape)
    return result


_GRADIENTS: dict[str, Gradient] = {
    "sort": sort_gradient,
    "sort_with_indices": sort_gradient,
    "sort_by_key": sort_by_key_gradient,
    "topk": topk_gradient,
    "topk_by_key": topk_gradient,
    "inclusive_scan": scan_gradient("inclusive_scan"),
    "exclusive_scan": scan_gradient("exclusive_scan"),
    "linear_scan": linear_scan_gradient,
}
_SAVED_RESULT = {"sort_with_indices": 1, "topk": 1, "linear_scan": 0}
_UNSAVED_INPUTS = {"inclusive_scan": "x", "exclusive_scan": "x", "linear_scan": "b"}


def has_gradient(call: Call, arguments: Sequence[Any]) -> bool:
    return call.name in _GRADIENTS and ("op" not in call.names or arguments[call.names.index("op")] == "sum")


def check_gradients(call: Call, arguments: Sequence[Any]) -> None:
    """Raises where PyTorch would drop a derivative in silence."""
    for slot, array in call.given_arrays(arguments, call.arrays):
        name = f"{call.name}: {call.names[slot]}"
        if forward_ad._current_level >= 0 and forward_ad.unpack_dual(array).tangent is not None:
            raise ValueError(f"{name} has a tangent, but there is no forward-mode derivative")
        if not (array.requires_grad and torch.is_grad_enabled()) or call.name in ("argsort", "argsort_by"):
            continue
        if not has_gradient(call, arguments):
            raise ValueError(f"{name} requires a gradient, which this call does not have; detach it, or use no_grad")
        if call.given_arrays(arguments, call.writes):
            raise ValueError(f"{name} requires a gradient, which a call that is given its outputs does not have")


def register_gradient(call: Call, operator: Any) -> None:
    if call.name not in _GRADIENTS:
        return
    saved_slots = [slot for slot in call.reads if call.names[slot] != _UNSAVED_INPUTS.get(call.name)]

    def save(ctx: Any, inputs: Sequence[Any], output: Sequence[Tensor]) -> None:
        ctx.options = [None if slot in call.reads else given for slot, given in enumerate(inputs)]
        ctx.unsaved_type = (
            inputs[call.names.index(_UNSAVED_INPUTS[call.name])].dtype if call.name in _UNSAVED_INPUTS else None
        )
        results = [output[_SAVED_RESULT[call.name]]] if call.name in _SAVED_RESULT else []
        ctx.save_for_backward(*[inputs[slot] for slot in saved_slots], *results)

    def backward(ctx: Any, gradients: Sequence[Tensor]) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        named = dict(zip(call.names, ctx.options, strict=True))
        named |= {call.names[slot]: tensor for slot, tensor in zip(saved_slots, saved, strict=False)}
        given = SimpleNamespace(
            **named, unsaved_type=ctx.unsaved_type, wants=lambda name: ctx.needs_input_grad[call.names.index(name)]
        )
        found = _GRADIENTS[call.name](given, saved[len(saved_slots) :], gradients)
        return tuple(found.get(name) for name in call.names)

    operator.register_autograd(backward, setup_context=save)
