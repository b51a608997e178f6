"""Functions that compute nothing. An array names the GPU that they are for."""

import importlib

from ._frameworks import framework_of


def synchronize(array: object) -> None:
    """Waits for the stream that a call on this array would use, then raises any bad data that its calls have met."""
    framework_of("synchronize", array).run_tool("synchronize", array)


def release_cached_memory(array: object) -> None:
    """Empties the library's own pool on this array's GPU. Only TVM's tensors and CuPy's graphs take from it."""
    framework_of("release_cached_memory", array).run_tool("release_cached_memory", array)


def register_torch_operators() -> None:
    """Defines `torch.ops.axiswise`, as the first call on a tensor does. Loading an exported program needs them."""
    importlib.import_module("axiswise._frameworks.for_torch")
