"""On a GPU, a call follows its framework's stream, never waits, and can be captured."""

import axiswise as ax
import pytest
import torch

pytestmark = pytest.mark.usefixtures("gpu")

LENGTH = 1 << 22  # a sort of this many needs scratch
A_LONG_WAIT = 1 << 28  # clock cycles


def test_torch_call_is_queued_on_the_current_stream():
    source = torch.randn(LENGTH, device="cuda")
    x, stream = torch.zeros_like(source), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda.synchronize()
        ax.sort(x)  # loads the kernels, which may wait
        torch.cuda._sleep(A_LONG_WAIT)
        y = ax.sort(x.copy_(source))
    assert not stream.query()
    stream.synchronize()
    assert torch.equal(y, source.sort().values)


def test_torch_lends_the_scratch():
    x = torch.randn(LENGTH, device="cuda")
    y = torch.empty_like(x)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    ax.sort(x, out=y)
    assert torch.cuda.max_memory_allocated() >= before + x.nbytes
    assert torch.cuda.memory_allocated() == before


def test_torch_graph_replays_on_new_data():
    x, graph = torch.zeros(LENGTH, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        order, largest = ax.argsort(x), ax.topk(x, 5).values
    for _ in range(3):
        x.normal_()
        graph.replay()
        assert torch.equal(order, x.argsort(stable=True))
        assert torch.equal(largest, x.topk(5).values)


def test_a_call_runs_on_its_input_s_gpu():
    if torch.cuda.device_count() < 2:
        pytest.skip("there is one GPU")
    x = torch.randn(LENGTH, device="cuda:1")
    assert torch.equal(ax.sort(x), x.sort().values)
    assert torch.cuda.current_device() == 0


def test_places_do_not_mix():
    with pytest.raises(ValueError, match=r"^sort: "):
        ax.sort(torch.zeros(3, device="cuda"), out=torch.zeros(3))


@pytest.mark.parametrize("backend", ["native", "mergesort"])
def test_backends(backend):
    x = torch.randn(5000, device="cuda")
    assert ax.explain(ax.sort, x, backend=backend).backend == backend
    assert torch.equal(ax.sort(x, backend=backend), x.sort().values)


def test_cupy_call_is_queued_on_the_current_stream_with_its_scratch():
    cupy = pytest.importorskip("cupy")
    source = cupy.asarray(torch.randn(LENGTH, device="cuda"))
    x, y, pool = cupy.zeros_like(source), cupy.zeros_like(source), cupy.cuda.MemoryPool()
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream, cupy.cuda.using_allocator(pool.malloc):
        ax.sort(x, out=y)
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(A_LONG_WAIT)
        x[...] = source
        ax.sort(x, out=y)
    assert not stream.done
    stream.synchronize()
    assert pool.used_bytes() == 0
    assert pool.total_bytes() >= x.nbytes
    assert (y == cupy.sort(source)).all()


def test_cupy_graph_replays_on_new_data():
    cupy = pytest.importorskip("cupy")
    x, y = cupy.zeros(LENGTH, "float32"), cupy.zeros(LENGTH, "float32")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        ax.sort(x, out=y)
        graph = stream.end_capture()
        for _ in range(2):
            x.set(torch.randn(LENGTH).numpy())
            bystander = cupy.ones(2 * LENGTH, "float32")
            graph.launch()
            assert (y == cupy.sort(x)).all()
            assert (bystander == 1).all()
