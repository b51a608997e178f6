"""Every call and option, on every kind of array, against NumPy."""

import itertools
import sys

import axiswise as ax
import numpy as np
import pytest

OFFSETS = np.array([1, 4, 4, 9])
RAGGED_ROWS = list(itertools.pairwise(OFFSETS))


def tied(random, *shape):
    return random.integers(-5, 6, shape).astype(np.float32)


def order_of(x, axis=-1):
    return np.argsort(x, axis, kind="stable")


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("descending", [False, True])
def test_sorts(kind, random, axis, descending):
    x, payload = tied(random, 3, 1500, 4), random.integers(99, size=(3, 1500, 4), dtype=np.int16)
    order = order_of(-x if descending else x, axis)
    values, options = np.take_along_axis(x, order, axis), {"axis": axis, "descending": descending}
    kind.check(ax.sort(kind.of(x), **options), values)
    kind.check(ax.argsort(kind.of(x), **options), order)
    both = ax.sort_with_indices(kind.of(x), **options)
    kind.check(both.values, values)
    kind.check(both.indices, order)
    pairs = ax.sort_by_key(kind.of(x), kind.of(payload), **options)
    kind.check(pairs.keys, values)
    kind.check(pairs.values, np.take_along_axis(payload, order, axis))


@pytest.mark.parametrize("dtype", list("?bBhHiIlLefd"))
def test_every_type_sorts(kind, random, dtype):
    x = random.integers(2 if dtype == "?" else 100, size=300).astype(dtype)
    kind.check(ax.sort(kind.of(x)), np.sort(x))


def test_nans_and_ragged_rows_of_a_sort(kind):
    x = np.array([9, 3, np.nan, 1, 5, 4, 8, 7, 6, 0])
    kind.check(ax.sort(kind.of(x), offsets=kind.of(OFFSETS)), [9, 1, 3, np.nan, 4, 5, 6, 7, 8, 0])
    kind.check(ax.argsort(kind.of(x[:5]), nans="least", lengths=kind.of(np.array(4))), [2, 3, 1, 0, 4])


def test_empty_arrays(kind):
    x = np.zeros((3, 0), np.float32)
    kind.check(ax.sort(kind.of(x)), x)
    kind.check(ax.reduce(kind.of(x), init=2), np.full(3, 2, np.float32))


def test_argsort_by(kind, random):
    major, minor = random.integers(4, size=200), tied(random, 200)
    columns = [kind.of(major), kind.of(minor)]
    kind.check(ax.argsort_by(columns), np.lexsort([minor, major]))
    kind.check(ax.argsort_by(columns, descending=[False, True], nans="least"), np.lexsort([-minor, major]))


def test_topk(kind, random):
    x, ids = tied(random, 3000, 5), random.integers(99, size=(3000, 5), dtype=np.int32)
    best = order_of(-x, 0)[:7]
    values, indices = ax.topk(kind.of(x), 7, axis=0)
    kind.check(values, np.take_along_axis(x, best, 0))
    kind.check(indices, best)
    kind.check(ax.topk(kind.of(x), 3, largest=False, sorted=False).indices, np.sort(order_of(x)[:, :3]))
    kind.check(ax.topk_by_key(kind.of(x), kind.of(ids), 7, axis=0).ids, np.take_along_axis(ids, best, 0))


def test_ragged_topk(kind):
    x = np.arange(10.0)
    kind.check(ax.topk(kind.of(x), 2, offsets=kind.of(OFFSETS), fill=-7).values, [[3.0, 2], [-7, -7], [8, 7]])
    window = {"lengths": kind.of(np.array([2])), "starts": kind.of(np.array([1]))}
    kind.check(ax.topk(kind.of(x[None, :3]), 4, **window).indices, [[1, 0, -1, -1]])


def test_kth_value(kind, random):
    x = tied(random, 2000, 3)
    values, indices = ax.kth_value(kind.of(x), 700, axis=0, descending=True)
    kind.check(values, -np.sort(-x, 0)[700] + 0)
    kind.check(indices, order_of(-x, 0)[700])


UFUNCS = {"sum": np.add, "product": np.multiply, "min": np.minimum, "max": np.maximum, "logsumexp": np.logaddexp}


@pytest.mark.parametrize("op", UFUNCS)
def test_scans_and_reduce(kind, random, op):
    x = random.uniform(0.5, 1.5, (40, 6))
    running = UFUNCS[op].accumulate(x, 0)
    kind.check(ax.inclusive_scan(kind.of(x), axis=0, op=op), running, 1e-12)
    kind.check(ax.reduce(kind.of(x), axis=0, op=op), running[-1], 1e-12)
    backwards = UFUNCS[op].accumulate(np.vstack([np.ones(6), x[::-1]]), 0)
    y, totals = ax.exclusive_scan(kind.of(x), axis=0, op=op, reverse=True, init=1, totals=True)
    kind.check(y, backwards[-2::-1], 1e-12)
    kind.check(totals, backwards[-1], 1e-12)


def test_segments(kind, random):
    x, offsets = tied(random, 10, 3), kind.of(OFFSETS)
    sums, running = np.stack([x[begin:end].sum(0) for begin, end in RAGGED_ROWS]), x.copy()
    for begin, end in RAGGED_ROWS:
        running[begin:end] = x[begin:end].cumsum(0)
    y, totals = ax.inclusive_scan(kind.of(x), axis=0, offsets=offsets, totals=True)
    kind.check(y, running)
    kind.check(totals, sums)
    kind.check(ax.reduce(kind.of(x), axis=0, offsets=offsets), sums)


@pytest.mark.parametrize("dtype", list("?bBhHiIlL"))
def test_integer_sums_widen(kind, dtype):
    x = np.full(300, 127).astype(dtype)
    expected = np.cumsum(x)
    if kind.type.__module__ == "torch" and dtype != "L":
        expected = expected.astype(np.int64)
    kind.check(ax.inclusive_scan(kind.of(x)), expected)
    kind.check(ax.reduce(kind.of(x)), expected[-1])
    kind.check(ax.inclusive_scan(kind.of(x), op="max"), x)
    kind.check(ax.inclusive_scan(kind.of(x), dtype=np.int8), np.cumsum(x, dtype=np.int8))


def test_integers_beyond_int64(kind):
    most = 2**64 - 1
    assert kind.to_numpy(ax.reduce(kind.of(np.ones(2, np.uint64)), op="max", init=most)) == most


def test_linear_scan(kind, random):
    a, b, initial = random.uniform(size=(50, 1)), random.normal(size=(50, 4)), random.normal(size=4)
    expected, state = np.empty_like(b), initial
    for i in reversed(range(50)):
        expected[i] = state = a[i] * state + b[i]
    kind.check(ax.linear_scan(kind.of(a), kind.of(b), axis=0, reverse=True, initial=kind.of(initial)), expected, 1e-12)
    halves = ax.linear_scan(kind.of(np.array(0.5)), kind.of(np.ones(4)), offsets=kind.of(np.array([0, 2, 4])))
    kind.check(halves, [1, 1.5, 1, 1.5])


def test_gather_and_scatter(kind, random):
    x, indices, updates = tied(random, 6, 3), random.integers(-6, 6, (20, 3)), tied(random, 20, 3)
    taken = np.take_along_axis(x, indices, 0)
    kind.check(ax.gather(kind.of(x), kind.of(indices), axis=0, negative="wrap"), taken)
    skipped = ax.gather(kind.of(x), kind.of(indices), axis=0, negative="skip", fill=9)
    kind.check(skipped, np.where(indices < 0, 9, taken))
    expected = x.copy()
    np.add.at(expected, (indices, np.arange(3)), updates)
    kind.check(ax.scatter(*map(kind.of, (x, indices, updates)), axis=0, negative="wrap", reduce="sum"), expected)
    kind.check(ax.scatter(*map(kind.of, (np.zeros(2), np.array([1, 1]), np.array([5.0, 6])))), [0, 6.0])


def test_group_by(kind, random):
    ids = random.integers(7, size=500)
    order, offsets, inverse = ax.group_by(kind.of(ids), 9, inverse=True)
    kind.check(order, order_of(ids))
    kind.check(offsets, np.r_[0, np.bincount(ids, minlength=9).cumsum()])
    kind.check(inverse, order_of(order_of(ids)))


def test_nonzero_and_searchsorted(kind, random):
    indices, counts = ax.nonzero(kind.of(np.array([[0, 1], [2, 0], [3, 0]])), axis=0)
    kind.check(indices, [[1, 0], [2, -1], [-1, -1]])
    kind.check(counts, [2, 1])
    row, queries = np.sort(tied(random, 50)), tied(random, 4, 5)
    kind.check(ax.searchsorted(kind.of(row), kind.of(queries), right=True), np.searchsorted(row, queries, "right"))
    kind.check(ax.searchsorted(kind.of(-row), kind.of(-queries), descending=True), np.searchsorted(row, queries))


def test_unique(kind, random):
    x = tied(random, 40)
    values, number, *further = ax.unique(kind.of(x), first=True, inverse=True, counts=True)
    expected = np.unique(x, return_index=True, return_inverse=True, return_counts=True)
    kind.check(number, len(expected[0]))
    for actual, theirs in zip([values, *further], expected, strict=True):
        kind.check(actual, np.pad(theirs, (0, 40 - len(theirs))))
    values, numbers = ax.unique(kind.of(np.array([[7, 2, 7], [4, 4, 4]])), sorted=False)
    kind.check(values, [[7, 2, 0], [4, 0, 0]])
    kind.check(numbers, [2, 1])


def test_nms(kind):
    boxes = kind.of(np.array([[1, 1, 2, 2], [1.1, 1, 2, 2], [9, 9, 2, 2], [20, 9, 2, 2]], np.float32))
    scores = kind.of(np.array([0.8, 0.9, 0.5, 0.1], np.float32))
    kept, count = ax.nms(boxes, scores, 3, score_threshold=0.2, format="center_size")
    kind.check(kept, [1, 2, -1])
    kind.check(count, 2)
    kind.check(ax.nms(boxes, scores, 2, format="center_size", classes=kind.of(np.arange(4))).indices, [1, 0])
    kind.check(ax.nms(boxes, scores, 2, format="center_size", iou_threshold=0.99).indices, [1, 0])


def test_sample(kind):
    masses = np.array([[0.1, 0.2, 0.3, 0.4]] * 2, np.float32)
    logits, uniforms = kind.of(np.log(masses)), kind.of(np.array([[0.05, 0.5], [0.25, 0.9]], np.float32))
    kind.check(ax.sample(logits, uniforms), [[0, 2], [1, 3]])
    kind.check(ax.sample(logits, uniforms, top_k=kind.of(np.array([1, 2]))), [[3, 3], [2, 3]])
    kind.check(ax.sample(logits, uniforms, min_p=np.float32(0.9)), [[3, 3], [3, 3]])
    kind.check(ax.sample(logits, seed=1, temperature=0), [3, 3])
    further = {"logprobs": True, "logsumexp": True, "probabilities": True}
    tokens, logprobs, logsumexp, drawn_from = ax.sample(logits, seed=1, draws=5, top_p=0.6, **further)
    kind.check(logprobs, np.log(masses[0])[kind.to_numpy(tokens)], 1e-5)
    kind.check(logsumexp, np.zeros(2, np.float32), 1e-5)
    kind.check(drawn_from, np.array([[0, 0, 3 / 7, 4 / 7]] * 2, np.float32), 1e-5)


def test_seeds_give_the_same_tokens_everywhere(kind):
    logits, seeds = np.zeros((2, 64), np.float32), np.array([5, 5])
    tokens = ax.sample(logits, seed=seeds, counter=3, draws=20)
    assert (tokens[0] == tokens[1]).all()
    assert (tokens != ax.sample(logits, seed=seeds, counter=4, draws=20)).any()
    kind.check(ax.sample(kind.of(logits), seed=kind.of(seeds), counter=3, draws=20), tokens)


def test_explain(kind):
    x = kind.of(np.zeros(100_000, np.float32))
    plan = ax.explain(ax.sort, x, descending=True)
    assert plan == ax.explain(lambda: ax.sort(x))
    assert (plan.backend == "host") == (plan.algorithm == "host_sort") == (plan.workspace_bytes == 0)
    ax.synchronize(x)
    ax.release_cached_memory(x)


def test_out_is_written_and_returned(mutable_kind, random):
    kind, x = mutable_kind, tied(random, 6, 40)
    items, indices = kind.of(x), kind.of(np.zeros((6, 3), np.int32))
    assert ax.topk(items, 3, out=(None, indices)) == (None, indices)
    kind.check(indices, order_of(-x)[:, :3].astype(np.int32))
    ax.explain(ax.sort, items, out=items)
    kind.check(items, x)
    columns = items.T[::2]
    assert ax.sort(columns, axis=0, out=columns) is columns
    x[:, ::2].sort()
    kind.check(items, x)
    totals = kind.of(np.zeros(6, np.float32))
    assert ax.inclusive_scan(items, totals=totals)[1] is totals
    kind.check(totals, x.sum(1))


def test_numpy_s_numbers_are_numbers(kind):
    x = kind.of(np.array([[1.0, 3, 2]]))
    kind.check(ax.topk(x, np.int64(2), axis=np.int8(1)).values, [[3.0, 2]])
    kind.check(ax.reduce(x, init=np.float32(0.5)), [6.5])


def test_calls_keep_no_references(mutable_kind):
    x, y = mutable_kind.of(np.zeros(5000)), mutable_kind.of(np.zeros(5000, int))
    before = sys.getrefcount(x), sys.getrefcount(y)
    for axis in 0, np.int64(0):
        ax.argsort_by([x] * 3, axis=axis, out=y)
        ax.argsort_by([x] * 20, axis=axis)
    assert (sys.getrefcount(x), sys.getrefcount(y)) == before


def test_numpy_views_are_read_where_they_lie(random):
    x = tied(random, 8, 9)
    for view in x[::-1, ::-2], np.broadcast_to(x[0], (4, 9)), np.frombuffer(x.tobytes(), np.float32):
        np.testing.assert_array_equal(ax.sort(view, axis=0), np.sort(view, 0))
