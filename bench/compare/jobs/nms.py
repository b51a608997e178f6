import math
from functools import partial
from typing import Any

import axiswise as ax
import torch
from torch import Tensor

from cases import Case

from .common import Job, make_items


def make_boxes(case: Case, images: int) -> Tensor:
    corners = case.field * torch.rand(images, case.objects or case.length, 2)
    sides = 8 + 120 * torch.rand_like(corners)
    boxes = torch.cat([corners, corners + sides], 2)
    if case.objects:
        chosen = torch.randint(case.objects, (case.length,))
        boxes = boxes[:, chosen] + sides[:, chosen].repeat(1, 1, 2) * (torch.rand(images, case.length, 4) - 0.5) / 5
    return (4 * boxes).round() / 4  # areas are then exact, however either side rounds


def nms_job(case: Case) -> Job | None:
    from torchvision.ops import batched_nms, nms  # takes seconds, and no other job needs it

    if case.type != "f32":
        return None
    images = case.shape[0] if len(case.shape) > 1 else 1
    boxes = make_boxes(case, images)
    scores = torch.sigmoid(2 * make_items(case) - 6).view(images, -1, case.length)
    classes, limit = scores.shape[1], case.k or case.length
    threshold = None if case.score == -math.inf else case.score
    ours = partial(ax.nms, boxes, scores, limit, iou_threshold=case.iou, score_threshold=threshold)

    if classes == 1 and threshold is None:
        lists = list(zip(boxes, scores[:, 0], strict=True))
        return Job(
            ours,
            {"nms" if images == 1 else "nms of each image": lambda: [nms(*one, case.iou)[:limit] for one in lists]},
            lambda ours, theirs: torch.equal(ours.indices[ours.indices >= 0], torch.cat(theirs)),
        )

    # Both calls return the candidates' (image, class, box), the size of each group, and those kept in each group.
    def candidates(list_dims: tuple[int, ...]) -> tuple[Any, ...]:
        passing = scores > case.score
        image, label, box = found = passing.nonzero(as_tuple=True)
        sizes = passing.sum(list_dims).flatten().tolist()
        return found, sizes, boxes[image, box].split(sizes), scores[image, label, box].split(sizes)

    def each_class() -> tuple[Any, ...]:
        found, sizes, own_boxes, own_scores = candidates((2,))
        return found, sizes, [nms(*one, case.iou)[:limit] for one in zip(own_boxes, own_scores, strict=True)]

    def each_image() -> tuple[Any, ...]:
        found, sizes, own_boxes, own_scores = candidates((1, 2))
        lists = zip(own_boxes, own_scores, found[1].split(sizes), strict=True)
        return found, sizes, [batched_nms(*one, case.iou) for one in lists]

    def agrees(ours: ax.IndicesAndCounts, theirs: tuple[Any, ...]) -> bool:
        """Of up to 8 lists, spread over the batch."""
        found, sizes, kept = theirs
        groups = zip(torch.stack(found).split(sizes, 1), kept, strict=True)
        image, label, box = torch.cat([group[:, own] for group, own in groups], 1)
        lists = (divmod(number, classes) for number in range(0, images * classes, images * classes // 8 + 1))
        return all(
            torch.equal(ours.indices[i, c, : ours.counts[i, c]], box[(image == i) & (label == c)][:limit])
            for i, c in lists
        )

    return Job(ours, {"nms of each class": each_class, "batched_nms of each image": each_image}, agrees)
