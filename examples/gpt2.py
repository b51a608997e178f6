"""Generates text from GPT-2 with axiswise's sampler, on the GPU if there is one. It needs PyTorch and Transformers.

With --temperature 0 it is greedy, and checks its tokens against Hugging Face's `generate`.
"""

import argparse
import sys

import axiswise
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel


@torch.inference_mode()
def generate(model: PreTrainedModel, prompt: torch.Tensor, given: argparse.Namespace) -> torch.Tensor:
    settings = {"temperature": given.temperature, "top_k": given.top_k, "top_p": given.top_p}
    tokens, latest, cache = prompt.new_empty(len(prompt), given.tokens), prompt, None
    for step in range(given.tokens):
        output = model(latest, past_key_values=cache, use_cache=True)
        # Both the logits and the tokens are strided views, which the call reads and writes where they lie.
        axiswise.sample(output.logits[:, -1], seed=given.seed, counter=step, out=tokens[:, step], **settings)
        latest, cache = tokens[:, step : step + 1], output.past_key_values
    return tokens


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The lighthouse keeper climbed the stairs and")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--tokens", type=int, default=40)
    parser.add_argument("--temperature", type=float, default=0.8)
    parser.add_argument("--top-k", type=int, default=50)
    parser.add_argument("--top-p", type=float, default=0.95)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()

    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer = AutoTokenizer.from_pretrained(given.model)
    model = AutoModelForCausalLM.from_pretrained(given.model).to(device)
    prompt = tokenizer(given.prompt, return_tensors="pt").to(device)
    tokens = generate(model, prompt.input_ids, given)
    print(given.prompt + tokenizer.decode(tokens[0]))
    if given.temperature != 0:
        return 0

    # `generate` stops at the end of a text.
    theirs = model.generate(**prompt, max_new_tokens=given.tokens, do_sample=False)[:, prompt.input_ids.shape[1] :]
    agree = torch.equal(tokens[:, : theirs.shape[1]], theirs)
    print(
        f"The same {theirs.shape[1]} tokens as generate, on {device}" if agree else "Other tokens than generate gives"
    )
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
