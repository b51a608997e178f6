from functools import partial

import axiswise as ax
import numpy as np
import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.fx.experimental.proxy_tensor import make_fx


def leaf(device, *shape):
    return torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True)


def with_arrays(options, device):
    return {
        name: torch.tensor(value, device=device) if isinstance(value, list) else value
        for name, value in options.items()
    }


def check(function, *inputs):
    # PyTorch's own index_add, which second derivatives use, does not repeat on a GPU.
    assert gradcheck(function, inputs, nondet_tol=1e-12)
    assert gradgradcheck(function, inputs, fast_mode=True, nondet_tol=1e-12)


OFFSETS = [1, 3, 3, 7]
SORTED = [((3, 4), {"axis": 0}), ((2, 5), {"lengths": [3, 0]}), ((8,), {"offsets": OFFSETS})]


@pytest.mark.parametrize(("shape", "options"), SORTED)
def test_sorts(device, shape, options):
    options = with_arrays(options, device)
    check(partial(ax.sort, descending=True, **options), leaf(device, *shape))
    check(lambda x: ax.sort_with_indices(x, **options).values, leaf(device, *shape))
    for record in (), (2,):
        check(
            lambda *pair: tuple(ax.sort_by_key(*pair, **options)), leaf(device, *shape), leaf(device, *shape, *record)
        )


@pytest.mark.parametrize(
    ("shape", "options"), [*SORTED, ((2, 5), {"lengths": [3, 1], "starts": [2, 1], "sorted": False})]
)
def test_topk(device, shape, options):
    options = with_arrays(options, device) | {"fill": 0}
    check(lambda x: ax.topk(x, 3, **options).values, leaf(device, *shape))
    ids = torch.randint(99, shape, device=device)
    check(lambda x: ax.topk_by_key(x, ids, 3, largest=False, **options).values, leaf(device, *shape))


@pytest.mark.parametrize("scan", [ax.inclusive_scan, ax.exclusive_scan])
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "options", [{"init": 2}, {"axis": 0, "totals": True}, {"axis": 0, "offsets": OFFSETS, "totals": True}]
)
def test_sums(device, scan, reverse, options):
    check(partial(scan, reverse=reverse, **with_arrays(options, device)), leaf(device, 8, 2))


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("a_shape", [(8, 2), (8, 1), (2,), ()])
@pytest.mark.parametrize(
    ("options", "initial_shape"), [({}, (2,)), ({}, ()), ({"offsets": OFFSETS}, (3, 2)), ({"offsets": [0, 8]}, (2,))]
)
def test_linear_scan(device, reverse, a_shape, options, initial_shape):
    scan = partial(ax.linear_scan, axis=0, reverse=reverse, **with_arrays(options, device))
    a, b = leaf(device, *a_shape), leaf(device, 8, 2)
    check(scan, a, b)
    check(lambda a, b, initial: scan(a, b, initial=initial), a, b, leaf(device, *initial_shape))


def test_gradients_have_their_inputs_types(device):
    x = torch.ones(4, dtype=torch.bfloat16, device=device, requires_grad=True)
    ax.inclusive_scan(x, dtype=torch.float32).sum().backward()
    assert x.grad.dtype == torch.bfloat16
    assert x.grad.tolist() == [4, 3, 2, 1]


WITHOUT_GRADIENTS = [
    lambda x: ax.reduce(x),
    lambda x: ax.inclusive_scan(x, op="max"),
    lambda x: ax.kth_value(x, 1),
    lambda x: ax.quantile(x, 0.5),
    lambda x: ax.unique(x),
    lambda x: ax.gather(x, ax.argsort(x)),
    lambda x: ax.scatter(x.detach(), ax.argsort(x), x),
    lambda x: ax.sample(x.float(), seed=0, logprobs=True),
    lambda x: ax.sort(x, out=torch.empty_like(x)),
    lambda x: ax.sort(x.detach(), out=x),
]


@pytest.mark.parametrize("call", WITHOUT_GRADIENTS)
def test_no_gradient_is_dropped(device, call):
    x = leaf(device, 2, 3)
    with pytest.raises(ValueError, match="requires a gradient"):
        call(x)
    with torch.no_grad():
        call(x)


def test_no_tangent_is_dropped(device):
    with forward_ad.dual_level(), pytest.raises(ValueError, match="sort: x has a tangent"):
        ax.sort(forward_ad.make_dual(torch.ones(3, device=device), torch.ones(3, device=device)))


def test_autograd_notices_a_saved_tensor_that_was_overwritten(device):
    factors = torch.randn(3, device=device)
    loss = (leaf(device, 3).float() * factors).sum()
    ax.sort(factors, out=factors)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_gradient_may_be_a_tensor_of_zeros_with_no_memory(device):
    x = leaf(device, 3)
    torch.cat([x, ax.inclusive_scan(x)]).sgn().sum().backward()
    assert x.grad.tolist() == [0, 0, 0]


def test_a_narrow_output_does_not_overflow_the_gradient(device):
    x = torch.zeros(100_000, device=device, requires_grad=True)
    for y in ax.inclusive_scan(x, dtype=torch.half), ax.linear_scan(x.new_ones(()), x, dtype=torch.half):
        assert torch.autograd.grad(y.sum(), x)[0][0] == 100_000


def test_a_traced_program_drops_no_derivative(device):
    x = torch.ones(3, device=device)
    with pytest.raises(ValueError, match="requires a gradient"):
        make_fx(lambda x: ax.inclusive_scan(x, out=torch.empty_like(x)))(x)(leaf(device, 3))
    traced = make_fx(lambda x: ax.sort(x))(x)
    with forward_ad.dual_level(), pytest.raises(ValueError, match="has a tangent"):
        traced(forward_ad.make_dual(x, x))


def test_options_are_the_same_with_a_gradient(device):
    x = leaf(device, 2, 64).float()
    assert torch.equal(
        ax.inclusive_scan(x, init=np.float32(2), axis=np.int8(0)), ax.inclusive_scan(x.detach(), init=2, axis=0)
    )
    with pytest.raises(TypeError, match="sort: axis"):
        ax.sort(x, axis=1.0)
    with torch.no_grad():
        assert torch.equal(*(ax.sample(logits, seed=2**64 - 5, draws=9) for logits in (x, x.detach())))
