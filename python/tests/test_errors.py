import re

import axiswise as ax
import numpy as np
import pytest
import torch

BAD_CALLS = [
    (ValueError, "topk: k = 70 exceeds axis 1 of shape [3, 5]", lambda x: ax.topk(x, 70)),
    (ValueError, "topk: k = 1099511627776", lambda x: ax.topk(x, 2**40)),
    (ValueError, "topk: k = -1", lambda x: ax.topk(x, -1)),
    (TypeError, "topk: ", lambda x: ax.topk(x, 2.5)),
    (TypeError, "topk: out must be a tuple of two", lambda x: ax.topk(x, 2, out=x)),
    (ValueError, "sort: axis", lambda x: ax.sort(x, axis=2)),
    (ValueError, "reduce: axis", lambda x: ax.reduce(x, axis=-3)),
    (ValueError, "quantile: axis", lambda x: ax.quantile(x, 0.5, axis=2)),
    (TypeError, "sort: axis must be an integer", lambda x: ax.sort(x, axis=None)),
    (ValueError, 'sort: nans = "last" is none of greatest, least', lambda x: ax.sort(x, nans="last")),
    (TypeError, "sort: offsets must be a", lambda x: ax.sort(x, offsets=[0, 2])),
    (ValueError, 'reduce: op = "mean" is none of', lambda x: ax.reduce(x, op="mean")),
    (ValueError, "reduce: init is an integer of over 64 bits", lambda x: ax.reduce(x, init=2**64)),
    (TypeError, "reduce: ", lambda x: ax.reduce(x, dtype="text")),
    (TypeError, "reduce: give out or dtype", lambda x: ax.reduce(x, dtype="float32", out=x)),
    (TypeError, "gather: ", lambda x: ax.gather(x, None)),
    (TypeError, "quantile: q must be", lambda x: ax.quantile(x, None)),
    (TypeError, "sample: give either uniforms or a seed", lambda x: ax.sample(x)),
    (TypeError, "sample: a counter needs a seed", lambda x: ax.sample(x, x, counter=7)),
    (TypeError, "quantile: q must be", lambda x: ax.quantile(x, "01")),
    (TypeError, "argsort_by: columns must be a list", lambda x: ax.argsort_by(x)),
    (ValueError, "argsort_by: descending and nans need", lambda x: ax.argsort_by([x], descending=[True, False])),
    (ValueError, "group_by: ", lambda x: ax.group_by(x, -1)),
]


@pytest.mark.parametrize(("error", "message", "call"), BAD_CALLS)
def test_bad_arguments(kind, error, message, call):
    with pytest.raises(error, match="^" + re.escape(message)):
        call(kind.of(np.zeros((3, 5), np.float32)))


def test_a_type_that_has_no_order(mutable_kind):
    with pytest.raises(TypeError, match="sort: x: type code"):
        ax.sort(mutable_kind.of(np.zeros(3, np.complex64)))


@pytest.mark.parametrize(
    "x", [[3, 1], None, np.array(["b", "a"]), np.zeros(2, ">f4"), np.ma.array([1, 2], mask=[0, 1])]
)
def test_what_is_not_an_array_of_numbers(x):
    with pytest.raises(TypeError, match=r"^sort: "):
        ax.sort(x)


def test_frameworks_do_not_mix():
    with pytest.raises(TypeError, match=r"gather: indices must be a torch.Tensor like the first input, not numpy"):
        ax.gather(torch.zeros(3), np.zeros(3, int))
    with pytest.raises(TypeError, match=r"sort: values must be a numpy.ndarray"):
        ax.sort(np.zeros(3), out=torch.zeros(3))


def test_a_read_only_output_is_refused():
    x = np.array([2.0, 1.0])
    x.flags.writeable = False
    with pytest.raises(ValueError, match="sort: values is read-only"):
        ax.sort(x, out=x)
    with pytest.raises(ValueError, match="inclusive_scan: totals is read-only"):
        ax.inclusive_scan(x, totals=x[:1])
    assert x.tolist() == [2, 1]


def test_out_must_have_the_size_asked_for(mutable_kind):
    ids, order, offsets = (mutable_kind.of(np.zeros(4, int)) for _ in range(3))
    with pytest.raises(ValueError, match=re.escape("group_by: offsets has shape [4], not [6]")):
        ax.group_by(ids, 5, out=(order, offsets))


def test_bad_data_is_raised_by_the_time_of_synchronize(mutable_kind):
    x = mutable_kind.of(np.arange(3))
    with pytest.raises(ValueError, match="gather: the index"):
        ax.synchronize(ax.gather(x, x + 1))
    mutable_kind.check(ax.gather(x, x), [0, 1, 2])


def test_explain_passes_errors_on():
    with pytest.raises(ZeroDivisionError):
        ax.explain(lambda: 1 / 0)
    with pytest.raises(ValueError, match="explain: "):
        ax.explain(lambda: None)
    assert ax.sort(np.array([2, 1])).tolist() == [1, 2]
