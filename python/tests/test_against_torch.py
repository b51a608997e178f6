"""gather, scatter, nonzero, unique, searchsorted and nms against PyTorch and torchvision, on random and tied inputs.

Inputs have no NaN, which PyTorch's unique and searchsorted treat differently.
"""

import itertools

import axiswise as ax
import pytest
import torch

OUR_REDUCTIONS = {None: None, "sum": "sum", "prod": "product", "amin": "min", "amax": "max"}

DTYPES = [torch.uint8, torch.int32, torch.int64, torch.float16, torch.bfloat16, torch.float32, torch.float64]
SHAPES_AND_AXES = [((100003,), 0), ((300, 17), 1), ((700, 40), 0), ((5, 333, 6), 1)]


def values(shape, dtype, tied):
    if tied:
        return torch.randint(0 if dtype == torch.uint8 else -4, 5, shape).to(dtype)
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=torch.float64).to(dtype)
    return torch.randint(torch.iinfo(dtype).min, torch.iinfo(dtype).max, shape, dtype=dtype)


def widened(x):
    """Floats in float64, for which PyTorch has every operator, and sums that barely round."""
    return x.double() if x.is_floating_point() else x


def with_length(shape, axis, length):
    return (*shape[:axis], length, *shape[axis + 1 :])


def positions_along(shape, axis):
    return torch.arange(shape[axis]).reshape(with_length((1,) * len(shape), axis, -1)).expand(shape)


def index_tensors(shape, axis, positions):
    """An index for each item, then indices that all rows share, then indices of a corner of x."""
    yield "by item", torch.randint(positions, shape)
    yield "by row", torch.randint(positions, with_length((1,) * len(shape), axis, shape[axis])).expand(shape)
    yield "of a corner", torch.randint(positions, tuple(extent - 1 for extent in shape))


def compare_gather():
    for (shape, axis), dtype, positions in itertools.product(SHAPES_AND_AXES, DTYPES, (3, 1000)):
        x = values(with_length(shape, axis, positions), dtype, tied=False)
        for kind, indices in index_tensors(shape, axis, positions):
            y = ax.gather(x, indices, axis=axis)
            yield (shape, axis, dtype, positions, kind), torch.equal(y, torch.gather(x, axis, indices))


def scatter_is_right(y, x, axis, indices, updates, reduce, exact):
    if reduce is None:
        # PyTorch leaves open which update wins, so it is asked for the last one's position.
        last = torch.full(x.shape, -1).scatter_reduce(axis, indices, positions_along(indices.shape, axis), "amax")
        corner = tuple(slice(None) if d == axis else slice(extent) for d, extent in enumerate(indices.shape))
        expected = x.clone()
        expected[corner] = torch.where(last[corner] < 0, x[corner], updates.gather(axis, last[corner].clamp(min=0)))
        return torch.equal(y, expected)
    expected = widened(x).scatter_reduce(axis, indices, widened(updates), reduce)
    if exact or reduce != "sum" or not x.is_floating_point():
        return torch.equal(y, expected.to(x.dtype))
    terms = torch.ones_like(expected).scatter_add(axis, indices, torch.ones_like(widened(updates)))
    magnitudes = widened(x).abs().scatter_add(axis, indices, widened(updates).abs())
    accumulator = torch.float64 if x.dtype == torch.float64 else torch.float32
    last_rounding = torch.finfo(x.dtype).eps * expected.abs().clamp(min=torch.finfo(x.dtype).tiny)
    return bool(((y - expected).abs() <= terms * torch.finfo(accumulator).eps * magnitudes + last_rounding).all())


def compare_scatter():
    for (shape, axis), dtype, reduce, tied in itertools.product(SHAPES_AND_AXES, DTYPES, OUR_REDUCTIONS, (False, True)):
        positions = shape[axis] // 100 + 2 if tied else 2 * shape[axis]
        x = values(with_length(shape, axis, positions), dtype, tied)
        for kind, indices in index_tensors(shape, axis, positions):
            updates = values(indices.shape, dtype, tied)
            if reduce == "prod":  # factors that neither round nor make everything zero
                updates = torch.where(updates < 0, -1, 1).to(dtype) if dtype.is_floating_point else updates | 1
            y = ax.scatter(x, indices, updates, axis=axis, reduce=OUR_REDUCTIONS[reduce])
            yield (
                (shape, axis, dtype, reduce, tied, kind),
                scatter_is_right(y, x, axis, indices, updates, reduce, exact=tied),
            )


def compare_nonzero():
    for (shape, axis), dtype, share in itertools.product(SHAPES_AND_AXES, [*DTYPES, torch.bool], (0.01, 0.5, 1)):
        mask = values(shape, dtype, tied=True) * (torch.rand(shape) < share)
        indices, counts = ax.nonzero(mask, axis=axis)
        rows = indices.movedim(axis, -1)
        is_listed = torch.arange(shape[axis]) < counts.unsqueeze(-1)
        yield (
            (shape, axis, dtype, share),
            torch.equal(counts, torch.count_nonzero(mask, axis))
            and torch.equal(rows[is_listed], torch.nonzero(mask.movedim(axis, -1))[:, -1])
            and bool((rows[~is_listed] == -1).all()),
        )


def compare_unique():
    for length, dtype, tied, in_order in itertools.product((1, 700, 100003), DTYPES, (False, True), (True, False)):
        x = values((length,), dtype, tied)
        distinct, number, first, inverse, counts = ax.unique(x, sorted=in_order, first=True, inverse=True, counts=True)

        their_values, their_inverse, their_counts = torch.unique(widened(x), return_inverse=True, return_counts=True)
        found = len(their_values)
        their_first = torch.full((found,), length).scatter_reduce(0, their_inverse, torch.arange(length), "amin")
        order = torch.arange(found) if in_order else their_first.argsort()
        yield (
            (length, dtype, tied, in_order),
            int(number) == found
            and torch.equal(widened(distinct[:found]), their_values[order])
            and torch.equal(first[:found], their_first[order])
            and torch.equal(counts[:found], their_counts[order])
            and torch.equal(inverse, order.argsort()[their_inverse]),
        )


def compare_searchsorted():
    shapes = [((1000,), (7, 9)), ((100003,), (200000,)), ((6, 5, 301), (6, 5, 40))]
    for (shape, query_shape), dtype, tied, right in itertools.product(shapes, DTYPES, (False, True), (False, True)):
        rows, queries = values(shape, dtype, tied).sort().values, values(query_shape, dtype, tied)
        positions = ax.searchsorted(rows, queries, right=right)
        yield (
            (shape, query_shape, dtype, tied, right),
            torch.equal(positions, torch.searchsorted(widened(rows), widened(queries), right=right)),
        )


def kept_by_torchvision(boxes, scores, classes, iou_threshold, score_threshold):
    torchvision = pytest.importorskip("torchvision")
    candidates = torch.nonzero(scores > score_threshold)[:, 0]
    boxes, scores = boxes[candidates], scores[candidates]
    if classes is None:
        return candidates[torchvision.ops.nms(boxes, scores, iou_threshold)]
    # batched_nms does not order ties between classes.
    kept = torchvision.ops.batched_nms(boxes, scores, classes[candidates], iou_threshold).sort().values
    return candidates[kept[scores[kept].argsort(descending=True, stable=True)]]


def compare_nms():
    for count, dtype, tied, by_class, center_size, (iou_threshold, score_threshold) in itertools.product(
        (50, 3000),
        (torch.float32, torch.float16),
        (False, True),
        (False, True),
        (False, True),
        ((0.25, -float("inf")), (0.5, 0.0)),
    ):
        # Quarters keep areas exact, so it does not matter whether torchvision fuses a product with a sum.
        centers, sizes = torch.randint(400, (2, count, 2)) / 4, torch.randint(1, 80, (2, count, 2)) / 2
        corners = torch.cat([centers - sizes / 2, centers + sizes / 2], -1)
        boxes = torch.cat([centers, sizes], -1) if center_size else corners
        scores = values((2, count), dtype, tied)
        classes = torch.randint(5, (2, count)) if by_class else None
        rule = {"iou_threshold": iou_threshold, "score_threshold": score_threshold, "classes": classes}
        selected, counts = ax.nms(
            boxes.to(dtype), scores, count, format="center_size" if center_size else "corners", **rule
        )
        for image in range(2):
            kept = kept_by_torchvision(
                corners[image],
                scores[image].float(),
                classes[image] if by_class else None,
                iou_threshold,
                score_threshold,
            )
            yield (
                (count, dtype, tied, by_class, center_size, iou_threshold, image),
                int(counts[image]) == len(kept) and torch.equal(selected[image, : len(kept)], kept),
            )


@pytest.mark.parametrize(
    "compare", [compare_gather, compare_scatter, compare_nonzero, compare_unique, compare_searchsorted, compare_nms]
)
def test_answers_agree(device, compare):
    with torch.device(device):
        assert [case for case, agrees in compare() if not agrees] == []
