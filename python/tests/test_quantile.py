"""quantile against NumPy's."""

import warnings

import axiswise as ax
import numpy as np
import pytest

Q = [0, 0.001, 0.1, 0.25, 1 / 3, 0.5, 0.75, 0.999, 1]
pytestmark = pytest.mark.parametrize("method", ["linear", "lower", "higher", "nearest", "midpoint"])


def by_numpy(x, method, skip_nans=False):
    with warnings.catch_warnings(action="ignore"):
        return (np.nanquantile if skip_nans else np.quantile)(x, Q, -1, method=method).T.astype(np.float64)


@pytest.mark.parametrize("length", [1, 2, 3, 101, 1024, 5001, 100_000])
@pytest.mark.parametrize("skip_nans", [False, True])
def test_floats_and_nans(mutable_kind, random, method, length, skip_nans):
    x = random.normal(size=(4, length))
    x[1] = x[1].round()
    x[2, ::3] = x[3] = np.nan
    actual = ax.quantile(mutable_kind.of(x), Q, method=method, skip_nans=skip_nans)
    mutable_kind.check(actual, by_numpy(x, method, skip_nans))


@pytest.mark.parametrize("length", [2, 77, 9000])
@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_integers_beyond_2_to_the_53(mutable_kind, random, method, length, dtype):
    x = random.integers(2**53, 2**62, (3, length)).astype(dtype)
    x[0] = 2**60 + random.permutation(length)
    mutable_kind.check(ax.quantile(mutable_kind.of(x), Q, method=method), by_numpy(x, method), 2**-51)


@pytest.mark.parametrize("length", [5, 6, 9000])
def test_infinities(mutable_kind, random, method, length):
    x = random.normal(size=(2, length))
    x[:, : length // 3], x[:, -1] = -np.inf, np.inf
    actual, theirs = mutable_kind.to_numpy(ax.quantile(mutable_kind.of(x), Q, method=method)), by_numpy(x, method)
    np.testing.assert_array_equal(actual[~np.isnan(theirs)], theirs[~np.isnan(theirs)])
    # Where NumPy has NaN, ours is its limit as the items grow.
    limit = by_numpy(x.clip(-1e300, 1e300), method)
    np.testing.assert_array_equal(actual, np.where(abs(limit) > 1e200, np.copysign(np.inf, limit), limit))


def test_empty_rows(mutable_kind, method):
    x = np.zeros((2, 0))
    assert np.isnan(by_numpy(x, method, skip_nans=True)).all()
    mutable_kind.check(ax.quantile(mutable_kind.of(x), Q, method=method), np.full((2, len(Q)), np.nan))


def test_axes_and_types(kind, random, method):
    x = random.integers(200, size=(3, 30, 2), dtype=np.uint8)
    kind.check(ax.quantile(kind.of(x), 0.3, axis=1, method=method), np.quantile(x * 1.0, 0.3, 1, method=method))
    several = ax.quantile(kind.of(x.astype(np.float32)), np.array([0.2, 0.7]), axis=1, method=method)
    kind.check(several, np.quantile(x * 1.0, [0.2, 0.7], 1, method=method).swapaxes(0, 1).astype(np.float32))
