"""sample on GPT-2's logits, against Hugging Face's logits processors and `generate`.

Run as a program, this writes those logits to the file named, for the benchmark's --file.
"""

import functools
import math
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import axiswise as ax
import pytest
import torch

transformers = pytest.importorskip("transformers")

MODEL = os.environ.get("AXISWISE_TEST_GPT2", "openai-community/gpt2")
TEXT = (
    "The lighthouse keeper climbed the stairs every evening, and from the top he could see the whole coast of the "
    "United States of America. One night in 1911, however, the lamp"
)
ROWS = 12
DRAWS = 20000
LEAST_EXPECTED_COUNT = 20


class Settings(NamedTuple):
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    temperature_last: bool = False


SETTINGS = [
    Settings(temperature=0.7),
    Settings(top_k=50),
    Settings(top_p=0.9),
    Settings(min_p=0.05),
    Settings(0.8, 50, 0.9),
    Settings(1.3, 2000, 0.95, 0.002),
    Settings(1.5, 0, 0.8, 0.01),
    Settings(0.8, 40, 0.95, 0.05, temperature_last=True),
    Settings(2.0, 0, 0.9, temperature_last=True),
]


@functools.cache
def real_logits():
    ids = transformers.AutoTokenizer.from_pretrained(MODEL)(TEXT, return_tensors="pt").input_ids
    with torch.no_grad():
        return transformers.AutoModelForCausalLM.from_pretrained(MODEL)(ids).logits[0, -2 * ROWS :: 2].contiguous()


def their_probabilities(logits, settings):
    """In the order of `generate`, unless the temperature comes last."""
    steps = [transformers.TopKLogitsWarper(settings.top_k)] if settings.top_k else []
    if settings.top_p < 1:
        steps.append(transformers.TopPLogitsWarper(settings.top_p))
    steps.append(transformers.MinPLogitsWarper(settings.min_p))
    steps.insert(
        len(steps) if settings.temperature_last else 0, transformers.TemperatureLogitsWarper(settings.temperature)
    )
    # In float64, so that the rounding in a difference is ours.
    return transformers.LogitsProcessorList(steps)(None, logits.double()).softmax(-1).float()


def splits_a_tie(logits, expected, top_k):
    """Whether top-k or top-p ends among equal logits, where Hugging Face may keep other tokens than we do."""
    descending = logits.sort(descending=True).values
    return any(
        0 < count < len(logits) and descending[count - 1] == descending[count]
        for count in (top_k, int(expected.count_nonzero()))
    )


def chi_square_deviations(tokens, expected):
    """How many standard deviations the statistic is above its mean, by Wilson and Hilferty's approximation."""
    counts = torch.bincount(tokens, minlength=len(expected)).double()
    if counts[expected == 0].any():
        return math.inf
    # Rare tokens are pooled with their neighbours in the ascending order.
    wanted, order = (expected.double() * len(tokens)).sort()
    bins = (wanted.cumsum(0) / LEAST_EXPECTED_COUNT).floor().unique(return_inverse=True)[1]
    wanted, counts = bins.bincount(wanted), bins.bincount(counts[order])
    usable = wanted >= LEAST_EXPECTED_COUNT / 4
    freedom = int(usable.sum()) - 1
    if freedom < 1:
        return 0.0
    statistic = float(((counts - wanted)[usable] ** 2 / wanted[usable]).sum())
    variance = 2 / (9 * freedom)
    return ((statistic / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)


@pytest.mark.parametrize("settings", SETTINGS)
def test_draws_follow_hugging_face_s_distribution(device, settings):
    logits = real_logits()
    expected = their_probabilities(logits, settings)
    results = ax.sample(logits.to(device), seed=1, draws=DRAWS, logprobs=True, probabilities=True, **settings._asdict())
    tokens, logprobs, actual = (result.cpu() for result in results)

    rows = [row for row in range(ROWS) if not splits_a_tie(logits[row], expected[row], settings.top_k)]
    # A token under 2^-40 as likely as the likeliest has no mass here.
    torch.testing.assert_close(actual[rows], expected[rows], rtol=1e-5, atol=2**-39)
    assert (logprobs - logits.double().log_softmax(-1).gather(1, tokens)).abs().max() < 3e-5
    assert max(chi_square_deviations(tokens[row], expected[row]) for row in rows) < 4.75


def test_the_example_s_greedy_tokens_are_those_of_generate():
    example = Path(__file__).parents[2] / "examples/gpt2.py"
    command = [sys.executable, example, "--model", MODEL, "--temperature", "0", "--tokens", "20"]
    assert "The same 20 tokens as generate" in subprocess.check_output(command, text=True)


if __name__ == "__main__":
    real_logits().numpy().tofile(sys.argv[1])
