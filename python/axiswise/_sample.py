"""Drawing tokens from logits."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from ._call import IN, MAYBE_IN, NEW, OUT, Call, Form
from ._forms import INDEX, as_count, length
from ._frameworks import run
from ._types import (
    AnyArray,
    Backend,
    further_output,
    present,
)


def _forms(logits: Any, uniforms: Any, draws: int | None, tokens: Any, *_: Any) -> list[Form]:
    rows = length(logits, 0)
    shape: Sequence[int] = (rows,)
    if draws is not None:
        shape = rows, as_count(draws)
    elif uniforms is not None:
        shape = uniforms.shape
    elif not isinstance(tokens, str):
        shape = tokens.shape
    return [(shape, INDEX), (shape, "float32"), ((rows,), "float32"), (logits.shape, "float32")]


def _setting(name: str, number_type: str) -> dict[str, str]:
    return {name: number_type, f"{name}_of_rows": MAYBE_IN}


_SAMPLE = Call(
    "sample",
    _forms,
    logits=IN,
    uniforms=MAYBE_IN,
    draws="SymInt?",
    tokens=OUT,
    **_setting("seed", "SymInt?"),
    **_setting("counter", "SymInt?"),
    **_setting("temperature", "Scalar?"),
    **_setting("top_k", "SymInt?"),
    **_setting("top_p", "Scalar?"),
    **_setting("min_p", "Scalar?"),
    temperature_last="bool",
    logprobs=OUT,
    logsumexp=OUT,
    probabilities=OUT,
)


_SETTING_SLOTS = tuple(slot - 1 for slot, name in enumerate(_SAMPLE.names) if name.endswith("_of_rows"))
_PLAIN = {int, float, type(None)}


def sample(
    logits: AnyArray,
    uniforms: AnyArray | None = None,
    *,
    seed: int | AnyArray | None = None,
    counter: int | AnyArray | None = None,
    draws: int | None = None,
    temperature: float | AnyArray = 1.0,
    top_k: int | AnyArray = 0,
    top_p: float | AnyArray = 1.0,
    min_p: float | AnyArray = 0.0,
    temperature_last: bool = False,
    logprobs: bool | AnyArray = False,
    logsumexp: bool | AnyArray = False,
    probabilities: bool | AnyArray = False,
    out: AnyArray | None = None,
    backend: Backend = "automatic",
) -> Any:
    """Draws from each row of logits [rows, vocabulary], after temperature, top-k, top-p and min-p.

    Give float32 `uniforms`, one for each token, or a `seed`. The library keeps no state, so move `counter` on between
    calls. The tokens are [rows], or [rows, draws]. Each setting is a number, or an array with an item for each row.
    An array of rank 0 serves all rows. Temperature 0 is greedy.

    Returns the tokens, or a tuple of them and those of `logprobs`, `logsumexp` and `probabilities` that are True or a
    float32 array to write to.
    """
    # Each setting is two arguments. A decoder makes this call at every step, so the usual case calls no helper.
    arguments: list[Any] = [logits, uniforms, draws, NEW if out is None else out]
    arguments += seed, None, counter, None, temperature, None, top_k, None, top_p, None, min_p, None
    arguments += temperature_last, None, None, None, backend
    for slot in _SETTING_SLOTS:
        if (
            type(arguments[slot]) not in _PLAIN
            and hasattr(arguments[slot], "shape")
            and not isinstance(arguments[slot], Real)
        ):
            arguments[slot], arguments[slot + 1] = None, arguments[slot]
    if logprobs is False and logsumexp is False and probabilities is False:
        return run(_SAMPLE, logits, arguments)[0]
    arguments[-4:-1] = further_output(logprobs), further_output(logsumexp), further_output(probabilities)
    return present(run(_SAMPLE, logits, arguments))
