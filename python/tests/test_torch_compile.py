import subprocess
import sys

import axiswise as ax
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


def every_call(x, ids):
    offsets = ids.new_tensor([0, 2, 5])
    return (
        ax.sort(x, descending=True),
        ax.argsort(x, axis=0),
        *ax.sort_with_indices(x),
        *ax.sort_by_key(ids, x),
        ax.argsort_by([ids, x], descending=[True, False]),
        ax.topk(x, x.shape[1] // 2).values,
        *ax.topk_by_key(x, ids, 2),
        *ax.kth_value(x, 1),
        ax.quantile(x, [0.2, 0.5]),
        ax.quantile(x, 0.5),
        *ax.inclusive_scan(ids, totals=True),
        ax.exclusive_scan(x, init=1.5, dtype=torch.float64),
        ax.reduce(x, op="max", offsets=offsets),
        ax.linear_scan(x, x),
        ax.gather(x, ids),
        ax.scatter(x, ids, x, reduce="max"),
        *ax.group_by(ids[0], 4, inverse=True),
        *ax.nonzero(ids),
        *ax.unique(ids, counts=True),
        ax.searchsorted(offsets, ids),
        *ax.nms(x[:, :4], x[:, 4], 2),
        *ax.sample(x, seed=3, top_k=ids[:, 0], top_p=0.9, logprobs=True),
    )


@pytest.mark.parametrize(("backend", "dynamic"), [("inductor", False), ("aot_eager", True)])
def test_every_call_compiles_whole(device, backend, dynamic):
    compiled = torch.compile(every_call, backend=backend, dynamic=dynamic, fullgraph=True)
    for shape in [(3, 8), (5, 12)][: 1 + dynamic]:
        x, ids = torch.randn(shape, device=device), torch.randint(4, shape, device=device)
        torch.testing.assert_close(compiled(x, ids), every_call(x, ids), rtol=0, atol=0)


def test_outputs_that_are_given(device):
    def in_place(x, totals):
        ax.sort(x, out=x)
        return ax.inclusive_scan(x, totals=totals)[0] + ax.inclusive_scan(x, out=x, totals=True)[1][:, None]

    x, totals = torch.randn(3, 8, device=device), torch.zeros(3, device=device)
    sums = x.sort().values.cumsum(1)
    torch.testing.assert_close(torch.compile(in_place, fullgraph=True)(x, totals), sums + sums[:, -1:])
    torch.testing.assert_close((x, totals), (sums, sums[:, -1]))


def test_gradients_compile(device):
    def loss(x):
        return ax.topk(ax.linear_scan(x.sigmoid(), ax.inclusive_scan(ax.sort(x))), 2).values.square().sum()

    x = torch.randn(3, 8, device=device, requires_grad=True)
    compiled = torch.compile(loss, fullgraph=True)
    torch.testing.assert_close(torch.autograd.grad(compiled(x), x), torch.autograd.grad(loss(x), x))


def test_a_counter_that_moves_does_not_compile_again(device):
    logits = torch.zeros(4, 100, device=device)
    draw = torch.compile(lambda step: ax.sample(logits, seed=1, counter=step), backend="aot_eager", fullgraph=True)
    for step in range(20):
        assert torch.equal(draw(step), ax.sample(logits, seed=1, counter=step))


def test_the_first_call_of_a_process_may_be_compiled():
    program = """
import axiswise, torch
print(torch.compile(lambda x: axiswise.sort(x), backend="eager", fullgraph=True)(torch.tensor([2, 1])).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1, 2]\n"


def test_a_trace_records_the_call(device):
    traced = make_fx(lambda x: ax.sort(x))(torch.zeros(3, device=device))
    assert traced(torch.tensor([3.0, 1, 2], device=device)).tolist() == [1, 2, 3]


def test_a_lazily_negated_view_is_read_as_negated(device):
    negated = torch.tensor([1j, 3j, 2j], device=device).conj().imag
    assert negated.is_neg()
    assert ax.sort(negated).tolist() == [-3, -2, -1]


def test_inference_mode(device):
    with torch.inference_mode():
        x = torch.tensor([2.0, 1], device=device, dtype=torch.bfloat16)
        assert ax.sort(x, out=x).tolist() == [1, 2]


def test_function_transforms(device):
    x = torch.randn(3, 4, 5, device=device)
    assert torch.equal(torch.vmap(lambda rows: ax.topk(rows, 2).values, in_dims=1, out_dims=1)(x), x.topk(2).values)
    assert torch.equal(torch.func.functionalize(lambda x: ax.sort(x[1]))(x), x[1].sort().values)
    assert torch.equal(torch.func.grad(lambda y: (y * ax.sort(x)).sum())(x), x.sort().values)


def test_an_exported_program_loads_in_another_process(tmp_path):
    class Sort(torch.nn.Module):
        def forward(self, x):
            return ax.sort(x)

    torch.export.save(torch.export.export(Sort(), (torch.tensor([0, 0]),)), tmp_path / "sort.pt2")
    program = """
import axiswise, torch
axiswise.register_torch_operators()
print(torch.export.load("sort.pt2").module()(torch.tensor([2, 1])).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, cwd=tmp_path) == "[1, 2]\n"
