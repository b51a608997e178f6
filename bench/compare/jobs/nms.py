import math

import torch

from .common import Job, make_items


def is_right_suppression(case, boxes, scores, kept):
    """For one list: a box is kept just when there is room and no better kept box overlaps it, rounding aside."""
    from torchvision.ops import box_iou

    slack, chunk = 1e-3, 4096
    ranked = scores.argsort(descending=True, stable=True)[: int((scores > case.score).sum())]
    kept_ranks = torch.isin(ranked, kept).nonzero()[:, 0]
    if not torch.equal(scores[ranked[kept_ranks]], scores[kept]):
        return False
    if len(kept) == 0:
        return len(ranked) == 0
    considered = int(kept_ranks[-1]) + 1 if len(kept) == case.k else len(ranked)
    for ranks in torch.arange(considered, device=boxes.device).split(chunk):
        overlaps = box_iou(boxes[ranked[ranks]], boxes[ranked[kept_ranks]])
        worst = (overlaps * (kept_ranks < ranks[:, None])).amax(1)
        if not torch.where(torch.isin(ranks, kept_ranks), worst <= case.iou + slack, worst > case.iou - slack).all():
            return False
    return True


def nms_job(case):
    from torchvision.ops import batched_nms, nms  # takes seconds, and no other job needs it

    if case.type != "f32":
        return None
    images = case.shape[0] if len(case.shape) > 1 else 1
    corners = case.field * torch.rand(images, case.length, 2)
    boxes = torch.cat([corners, corners + 8 + 120 * torch.rand_like(corners)], 2)
    scores = torch.sigmoid(2 * make_items(case) - 6).view(images, -1, case.length)
    classes, limit = scores.shape[1], case.k or case.length

    if images * classes == 1 and case.score == -math.inf:
        one_list = boxes[0], scores[0, 0]
        calls = {"nms": lambda: nms(*one_list, case.iou)[:limit]}
        return Job(calls, lambda kept: is_right_suppression(case, *one_list, kept))

    # Both calls return the candidates' (image, class, box), the size of each group, and those kept in each group.
    def candidates(list_dims):
        passing = scores > case.score
        image, label, box = found = passing.nonzero(as_tuple=True)
        sizes = passing.sum(list_dims).flatten().tolist()
        return found, sizes, boxes[image, box].split(sizes), scores[image, label, box].split(sizes)

    def each_class():
        found, sizes, *lists = candidates(2)
        return found, sizes, [nms(*one, case.iou)[:limit] for one in zip(*lists)]

    def each_image():
        found, sizes, *lists = candidates((1, 2))
        return found, sizes, [batched_nms(*one, case.iou) for one in zip(*lists, found[1].split(sizes))]

    def is_right(result):
        """Of up to 8 lists, spread over the batch."""
        found, sizes, kept = result
        image, label, box = torch.cat([part[:, own] for part, own in zip(torch.stack(found).split(sizes, 1), kept)], 1)
        lists = (divmod(number, classes) for number in range(0, images * classes, images * classes // 8 + 1))
        return all(
            is_right_suppression(case, boxes[i], scores[i, c], box[(image == i) & (label == c)][:limit])
            for i, c in lists
        )

    return Job({"nms of each class": each_class, "batched_nms of each image": each_image}, is_right)
