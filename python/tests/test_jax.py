import axiswise as ax
import numpy as np
import pytest

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.mark.parametrize("has_64_bits", [False, True])
@pytest.mark.parametrize("shape", [(5, 40), (2, 300_000)])
def test_sort_topk_and_scan_under_jit(random, shape, has_64_bits):
    @jax.jit
    def work(x):
        return ax.sort(2 * x), ax.topk(x, 4).indices, ax.inclusive_scan(x > 0) + 1

    x = random.normal(size=shape).astype(np.float32)
    with jax.enable_x64(has_64_bits):
        values, best, counts = work(jnp.array(x))
    assert best.dtype == counts.dtype == (np.int64 if has_64_bits else np.int32)
    np.testing.assert_array_equal(values, np.sort(2 * x))
    np.testing.assert_array_equal(best, np.argsort(-x, kind="stable")[:, :4])
    np.testing.assert_array_equal(counts, np.cumsum(x > 0, 1) + 1)


def test_vmap_and_bfloat16(random):
    x = jnp.array(random.normal(size=(3, 9)), jnp.bfloat16)
    assert (jax.vmap(ax.sort)(x) == jnp.sort(x)).all()


def test_an_array_is_no_output():
    x = jnp.array([2.0, 1.0])
    with pytest.raises(ValueError, match="read-only"):
        ax.sort(x, out=x)


def test_no_gradient_is_dropped():
    with pytest.raises(ValueError, match="differentiated"):
        jax.grad(lambda x: ax.sort(x)[0])(jnp.array([2.0, 1.0]))


def test_an_argsort_needs_no_gradient():
    assert jax.grad(lambda x: x[ax.argsort(x)[0]])(jnp.array([2.0, 1.0])).tolist() == [0, 1]


def test_explain_leaves_a_compiled_function_whole():
    x, sort = jnp.array([2.0, 1.0]), jax.jit(lambda x: ax.gather(x, ax.argsort(x)))
    assert "gather" in ax.explain(sort, x).algorithm
    assert sort(x).tolist() == [1, 2]


def test_a_traced_counter():
    logits = jnp.zeros((4, 100), jnp.float32)
    draw = jax.jit(lambda step: ax.sample(logits, seed=1, counter=step))
    assert (draw(7) == ax.sample(logits, seed=1, counter=7)).all()


def test_bad_data_is_raised_by_the_time_of_synchronize():
    x = jnp.arange(3)
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="gather: the index"):
        ax.synchronize(ax.gather(x, x + 1))
