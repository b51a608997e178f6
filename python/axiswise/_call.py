"""What the frameworks need to know of an exported function."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from . import _library

# The kinds of parameter that hold arrays. The others are named by their types in a PyTorch schema.
IN = "Tensor"
MAYBE_IN = "Tensor?"
MANY_IN = "Tensor[]"
OUT = "out"

# As the argument of an OUT, a string asks for a new array, and may name its type. None leaves the output out.
NEW = ""

# What the functions of `_shortcut` return, unless they decline the call.
DONE = 0
WANTS_NEW_ARRAYS = 1

# A result's shape and type. The type is a framework's own, or NumPy's name for one.
Form = tuple[Sequence[int], Any]


ALL_CALLS: list["Call"] = []


class Call:
    def __init__(self, name: str, forms: Callable[..., Sequence[Form]], /, **parameters: str) -> None:
        """`forms` takes the arguments, and gives the form of each OUT."""
        self.name = name
        self.forms = forms
        self.zeroed = False  # whether new arrays start as zeros, since the call may leave items unwritten
        self.parameters = parameters | {"backend": "str"}
        self.names = tuple(self.parameters)
        kinds = list(enumerate(parameters.values()))
        self.reads = tuple(i for i, kind in kinds if kind in (IN, MAYBE_IN, MANY_IN))
        self.writes = tuple(i for i, kind in kinds if kind == OUT)
        self.arrays = self.reads + self.writes
        self.roles = bytes(
            ord("i" if i in self.reads else "o" if i in self.writes else "-") for i in range(len(self.names))
        )
        self.outputs = operator.itemgetter(*self.writes)
        ALL_CALLS.append(self)

    @functools.cached_property
    def function(self) -> Callable[..., Any]:
        return _library.function(self.name)

    @functools.cached_property
    def address(self) -> int:
        return _library.address(self.name)

    def given_arrays(self, arguments: Sequence[Any], slots: Sequence[int]) -> list[tuple[int, Any]]:
        """Each array in those slots, with its slot."""
        found = []
        for slot in slots:
            given = arguments[slot]
            if self.parameters[self.names[slot]] == MANY_IN:
                found += [(slot, array) for array in given]
            elif given is not None and not (slot in self.writes and isinstance(given, str)):
                found.append((slot, given))
        return found

    def check_kind(self, arguments: Sequence[Any], kind: type) -> None:
        """Frameworks have streams of their own, so a call cannot mix their arrays."""
        for slot, array in self.given_arrays(arguments, self.arrays):
            if not isinstance(array, kind):
                raise self.wrong_kind(slot, array, kind)

    def wrong_kind(self, slot: int, given: object, kind: type) -> TypeError:
        wanted, found = (f"{of.__module__.partition('.')[0]}.{of.__name__}" for of in (kind, type(given)))
        found = found.removeprefix("builtins.")
        return TypeError(f"{self.name}: {self.names[slot]} must be a {wanted} like the first input, not {found}")

    def allocate(self, arguments: list[Any], new: Callable[[Sequence[int], Any], Any]) -> None:
        """Puts `new(shape, type)` wherever a new array is asked for."""
        try:
            for slot, (shape, dtype) in zip(self.writes, self.forms(*arguments), strict=True):
                if isinstance(arguments[slot], str):
                    arguments[slot] = new(shape, dtype)
        except (AttributeError, TypeError) as cause:
            raise TypeError(f"{self.name}: {cause}") from cause

    def converted(self, arguments: Sequence[Any], convert: Callable[[Any], Any]) -> list[Any]:
        """The arguments, with `convert(array)` in place of each array."""
        result = list(arguments)
        for slot in self.arrays:
            given = result[slot]
            if type(given) is list:
                result[slot] = [convert(array) for array in given]
            elif given is not None:
                result[slot] = convert(given)
        return result
