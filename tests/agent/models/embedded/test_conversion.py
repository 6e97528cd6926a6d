"""A converted model must compute what the original does, as worked out here from its weights."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.small_models import write_model
from vault_runner.agent.models.embedded.preparation import is_ready, prepare
from vault_runner.errors import Refused

np = pytest.importorskip("numpy")

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
KILLED_HALF_WAY = """
import os, sys
from vault_runner.agent.models.embedded.preparation import prepare
prepare(sys.argv[1], lambda stage, done, total: done > total / 2 and os._exit(9))
"""


def next_token_odds(weights, config, tokens):
    """The logarithm of each token's probability, by the transformer's definition."""
    head = config.get("head_dim", 16)
    speeds = config["rope_theta"] ** -(np.arange(0, head, 2) / head)
    if "rope_scaling" in config:
        kept = np.clip((64 * speeds / (2 * np.pi) - 1) / 3, 0, 1)
        speeds = kept * speeds + (1 - kept) * speeds / 8
    angles = np.tile(np.outer(range(len(tokens)), speeds), 2)

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def heads(x, name, rotate):
        x = linear(x, f"{name}_proj").reshape(len(tokens), -1, head).swapaxes(0, 1)
        x = norm(x, f"{name}_norm") if f"{name}_norm.weight" in weights else x
        if rotate:
            turned = np.concatenate([-x[..., head // 2 :], x[..., : head // 2]], -1)
            x = x * np.cos(angles) + turned * np.sin(angles)
        return x.repeat(4 // len(x), 0)

    x = weights["model.embed_tokens.weight"][tokens]
    for number in range(config["num_hidden_layers"]):
        at = f"model.layers.{number}"
        rotate = (config["model_type"], number) != ("smollm3", 3)
        y = norm(x, f"{at}.input_layernorm")
        q, k, v = (heads(y, f"{at}.self_attn.{n}", rotate and n != "v") for n in "qkv")
        attention = np.tril(np.exp(q @ k.swapaxes(1, 2) / head**0.5))
        y = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1)
        x = x + linear(y.reshape(len(tokens), -1), f"{at}.self_attn.o_proj")
        y = norm(x, f"{at}.post_attention_layernorm")
        gate = linear(y, f"{at}.mlp.gate_proj")
        y = gate / (1 + np.exp(-gate)) * linear(y, f"{at}.mlp.up_proj")
        x = x + linear(y, f"{at}.mlp.down_proj")
    scores = linear(norm(x[-1], "model.norm"), "lm_head")
    return scores - np.log(np.exp(scores).sum())


@pytest.mark.parametrize(
    ("family", "config"),
    [
        ("llama", {}),
        ("llama", {"rope_scaling": LLAMA3}),
        ("smollm3", {"num_hidden_layers": 4}),
        ("qwen2", {}),
        ("qwen3", {"head_dim": 32}),
    ],
)
async def test_each_family_predicts_as_its_original(embedded, post, tmp_path, family, config):
    weights = write_model(tmp_path, family, **config)
    tokens = list(range(5, 90, 2))
    expected = next_token_odds(weights, json.loads((tmp_path / "config.json").read_text()), tokens)

    async with embedded.serve(f"{tmp_path}:F16") as server:
        # The odds are reported only with a token that is a whole character.
        options = {"n_predict": 1, "n_probs": 10, "grammar": 'root ::= "a"'}
        reply = await post(server, "/completion", prompt=tokens, **options)

    likeliest = reply["completion_probabilities"][0]["top_logprobs"]
    assert [each["logprob"] for each in likeliest] == pytest.approx(
        [expected[each["id"]] for each in likeliest], abs=0.05
    )


def test_a_folder_is_converted_once_with_progress(folder):
    steps = []
    assert not is_ready(str(folder))

    file = prepare(str(folder), lambda *step: steps.append(step))

    assert steps == sorted(steps)
    assert (steps[0][:2], steps[-1][1]) == (("converting", 0), steps[-1][2])
    assert len(set(steps)) > 10
    assert is_ready(str(folder))
    assert prepare(str(folder), lambda *step: pytest.fail("converted again")) == file


def test_a_changed_folder_replaces_its_conversion(folder, converted):
    first = prepare(str(folder))
    write_model(folder, num_hidden_layers=1)
    assert list(converted.rglob("*.gguf")) == [first]
    second = prepare(str(folder))
    assert list(converted.rglob("*.gguf")) == [second] != [first]


def test_the_quantisation_can_be_chosen(folder):
    sizes = [prepare(f"{folder}:{q}").stat().st_size for q in ("q4_0", "Q5_0", "Q8_0", "F16")]
    assert sizes == sorted(set(sizes))
    with pytest.raises(Refused, match=r"cannot be converted to Q4_K_M. Choose one of Q4_0"):
        prepare(f"{folder}:Q4_K_M")


def test_a_killed_conversion_is_not_used_and_is_cleared_away(folder, converted):
    assert subprocess.run([sys.executable, "-c", KILLED_HALF_WAY, folder]).returncode == 9
    assert list(converted.rglob("unfinished"))
    assert not is_ready(str(folder))
    assert prepare(str(folder)).stat().st_size > 100_000
    assert not list(converted.rglob("unfinished"))


def test_a_conversion_that_is_stopped_leaves_nothing(folder, converted):
    def stop(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare(str(folder), stop)
    assert {file.name for file in converted.glob("*/*")} <= {"lock"}


def test_of_several_at_once_only_one_converts(folder):
    def converts(_):
        steps = set()
        prepare(str(folder), lambda *step: steps.add(step))
        return len(steps) > 2

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(converts, range(3))) == [False, False, True]


def test_a_full_disk_is_refused_before_writing(folder, converted, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(Refused, match=r"needs 0.2 GB of disk .* 0.0 GB is free"):
        prepare(str(folder))
    assert not list(converted.rglob("*.gguf"))


@pytest.mark.parametrize(
    ("config", "why"),
    [
        ({"model_type": "gemma2"}, 'architecture is "gemma2"'),
        ({"rope_scaling": {"type": "yarn"}}, 'scales positions by "yarn"'),
        ({"quantization_config": {"bits": 4}}, "quantised already"),
        ({"use_sliding_window": True}, "layers differ"),
    ],
)
def test_what_cannot_be_converted_is_refused_with_the_ways_out(folder, config, why):
    write_model(folder, **config)
    with pytest.raises(Refused, match=rf"{why}.*GGUF copy.*Ollama"):
        prepare(str(folder))


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_that_is_cut_short_is_refused(folder, name, kept):
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(Refused, match="files are damaged"):
        prepare(str(folder))
