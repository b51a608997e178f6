"""The kinds of array that the tests run on. Beyond NumPy and PyTorch, one that the machine lacks is skipped."""

import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest
import torch

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def need_gpu():
    if not torch.cuda.is_available():
        (pytest.fail if os.environ.get("AXISWISE_REQUIRE_GPU") else pytest.skip)("there is no GPU")


@dataclass
class Kind:
    type: type
    of: Callable  # a copy of a NumPy array
    to_numpy: Callable

    def check(self, actual, expected, tolerance=0):
        assert isinstance(actual, self.type)
        np.testing.assert_allclose(self.to_numpy(actual), np.asarray(expected), tolerance, tolerance, strict=True)


def make_kind(name):
    if name in ("torch_cuda", "cupy"):
        need_gpu()
    if name.startswith("torch"):
        device = name.removeprefix("torch_")
        return Kind(torch.Tensor, lambda x: torch.tensor(x, device=device), lambda x: x.cpu().numpy())
    if name == "cupy":
        cupy = pytest.importorskip("cupy")
        return Kind(cupy.ndarray, cupy.array, cupy.asnumpy)
    if name == "jax":
        jax = pytest.importorskip("jax")
        jax.config.update("jax_enable_x64", True)
        return Kind(jax.Array, jax.numpy.array, np.asarray)
    if name == "tvm":
        tvm = pytest.importorskip("tvm")
        return Kind(tvm.runtime.Tensor, tvm.runtime.tensor, lambda x: x.numpy())
    return Kind(np.ndarray, np.array, np.asarray)


@pytest.fixture(params=["numpy", "torch_cpu", "torch_cuda", "cupy", "jax", "tvm"])
def kind(request):
    return make_kind(request.param)


@pytest.fixture(params=["numpy", "torch_cpu", "torch_cuda", "cupy"])
def mutable_kind(request):
    return make_kind(request.param)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        need_gpu()
    torch.manual_seed(0)
    return request.param


@pytest.fixture
def gpu():
    need_gpu()
    torch.manual_seed(0)


@pytest.fixture
def random():
    return np.random.default_rng(0)
