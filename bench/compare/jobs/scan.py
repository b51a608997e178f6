import math

import torch

from .common import TYPES, Job, as_rows, is_near, make_items


def is_right_scan(case, x, y):
    rows, sums = (as_rows(tensor.flip(case.axis) if case.reverse else tensor, case.axis) for tensor in (x, y))
    rows = rows.double() if y.is_floating_point() else rows.long()
    # cumsum is slow on several long rows.
    expected = torch.stack([row.cumsum(0) for row in rows]) if len(rows) <= 128 else rows.cumsum(1)
    if not y.is_floating_point():
        return torch.equal(expected.to(y.dtype), sums)
    return is_near(sums, expected, expected.abs().amax(1, keepdim=True) * (32 + 4 * math.sqrt(case.length)))


def scan_job(case):
    """An inclusive scan's totals are a view of its output."""
    x, axis = make_items(case), case.axis
    y = torch.empty(case.shape, dtype=TYPES[case.output_type or case.type])
    source = y if case.in_place else x
    rows = case.items // case.length
    strided = axis != len(case.shape) - 1

    def each_row():
        for row, sums in zip(source.unbind(1 - axis), y.unbind(1 - axis)):
            torch.cumsum(row, 0, dtype=y.dtype, out=sums)
        return y

    def transposed():
        return y.copy_(source.movedim(axis, -1).contiguous().cumsum(-1, dtype=y.dtype).movedim(-1, axis))

    # cumsum gives a strided row to one thread and any other of several to one block: long ones would take seconds.
    calls = {}
    if rows == 1 or case.length <= (1 << 17 if strided else 1 << 24):
        calls["cumsum"] = lambda: torch.cumsum(source, axis, dtype=y.dtype, out=y)
    if len(case.shape) == 2 and rows <= 128:
        calls["cumsum of each row"] = each_row
    if strided and (case.length <= 1 << 24 or not calls):
        calls["transpose, cumsum"] = transposed
    if y.is_floating_point() and y.element_size() == 2:
        calls["cumsum in f32"] = lambda: y.copy_(source.cumsum(axis, dtype=torch.float32))
    if case.reverse:
        calls = {"flip, cumsum, flip": lambda: source.flip(axis).cumsum(axis, dtype=y.dtype).flip(axis)}
    job = Job(calls, lambda result: is_right_scan(case, x, result), (y,))
    if case.in_place:
        job.prepare = lambda: y.copy_(x)
    return job
