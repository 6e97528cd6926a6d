"""From a model's name to its files, with a hub on loopback."""

import shutil
import sys

import pytest

from tests.support.small_models import write_model
from vault_runner.agent.models.embedded.preparation import is_ready, prepare
from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL, takes_tools
from vault_runner.errors import Refused

GGUF_NAMES = [
    "m-BF16.gguf",
    "m-f16.gguf",
    "m-Q4_K_M.gguf",
    "m-Q4_0_8_8.gguf",
    "mmproj-Q4_0.gguf",
    "Q8_0/m-Q8_0-00001-of-00002.gguf",
    "Q8_0/m-Q8_0-00002-of-00002.gguf",
]


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("choice", "fetched"),
    [
        ("", ["m-Q4_K_M.gguf"]),
        (":F16", ["m-f16.gguf"]),
        (":m-BF16.gguf", ["m-BF16.gguf"]),
        (":q8_0", GGUF_NAMES[-2:]),
    ],
)
def test_one_model_of_a_gguf_repository_is_fetched_and_then_needs_no_hub(hub, choice, fetched):
    hub.repositories["a/b"] = {name: name.encode() for name in GGUF_NAMES}
    model, size, steps = f"a/b{choice}", len("".join(fetched)), []
    assert not is_ready(model)

    file = prepare(model, lambda *step: steps.append(step))

    assert (hub.sent, file.read_text()) == (fetched, fetched[0])
    assert steps[-1] == ("downloading", size, size)
    hub.requests.clear()
    assert (is_ready(model), prepare(model), hub.requests) == (True, file, [])


def test_a_model_with_a_part_missing_is_not_ready(hub):
    hub.repositories["a/b"] = {name: name.encode() for name in GGUF_NAMES}
    prepare("a/b:Q8_0").with_name("m-Q8_0-00002-of-00002.gguf").unlink()
    assert not is_ready("a/b:Q8_0")


def test_a_quantisation_that_is_not_there_is_refused_with_those_that_are(hub):
    hub.repositories["a/b"] = dict.fromkeys(GGUF_NAMES, b"")
    with pytest.raises(Refused, match=r"one of these: .*m-Q4_K_M.gguf"):
        prepare("a/b:Q2_K")


def test_the_default_is_fetched_ready_made_where_the_hub_has_that(hub, folder):
    hub.repositories[DEFAULT_MODEL] = files_of(folder)
    hub.repositories["ggml-org/SmolLM3-3B-GGUF"] = {"SmolLM3-Q4_K_M.gguf": b"GGUF"}
    assert prepare(DEFAULT_MODEL).name == "SmolLM3-Q4_K_M.gguf"
    assert hub.sent == ["SmolLM3-Q4_K_M.gguf"]
    assert is_ready(DEFAULT_MODEL)


def test_elsewhere_the_default_is_converted_and_outlives_its_download(hub, folder, tmp_path):
    extras = {"onnx/model.safetensors": b"1", "trainer_state.json": b"2"}
    hub.repositories[DEFAULT_MODEL] = files_of(folder) | extras
    hub.repositories["ggml-org/SmolLM3-3B-GGUF"] = 403
    stages = {}

    file = prepare(DEFAULT_MODEL, lambda stage, done, total: stages.update({stage: done / total}))

    assert stages == {"downloading": 1, "converting": 1}
    assert sorted(hub.sent) == sorted(files_of(folder))
    shutil.rmtree(tmp_path / "hub")
    hub.requests.clear()
    assert (prepare(DEFAULT_MODEL), hub.requests) == (file, [])


def test_a_model_that_could_not_run_is_refused_before_its_weights_come(hub, folder):
    write_model(folder, "gemma2")
    hub.repositories["a/b"] = files_of(folder)
    with pytest.raises(Refused, match="cannot be converted"):
        prepare("a/b")
    assert "model.safetensors" not in hub.sent


@pytest.mark.parametrize(
    ("answer", "why"),
    [(404, "was not found"), (403, r"could not be downloaded.*\.gguf"), ({}, "holds no model")],
)
def test_a_model_that_the_hub_withholds_is_refused(hub, answer, why):
    hub.repositories["a/b"] = answer
    with pytest.raises(Refused, match=why):
        prepare("a/b")


def test_a_gguf_file_or_its_folder_is_used_where_it_is(tmp_path):
    (file := tmp_path / "my model.gguf").write_bytes(b"GGUF")
    assert prepare(str(file)) == prepare(str(tmp_path)) == file


def test_a_wrong_path_is_refused(folder):
    for missing in (str(folder / "missing"), "models/missing.gguf", "", "a\0b"):
        with pytest.raises(Refused, match="was not found"):
            prepare(missing)
    with pytest.raises(Refused, match="is not a GGUF file"):
        prepare(str(folder / "model.safetensors"))
    (folder / "model.safetensors").unlink()
    with pytest.raises(Refused, match="holds no model"):
        prepare(str(folder))


@pytest.mark.parametrize(
    ("family", "template", "expected"),
    [("llama", "{{ messages }}", False), ("qwen3", "{{ tools }}", True), ("smollm3", None, True)],
)
def test_tools_are_taken_where_the_template_has_a_place(folder, family, template, expected):
    write_model(folder, family, template)
    assert takes_tools(str(folder)) is expected
    assert takes_tools(str(prepare(str(folder)))) is expected


def test_the_defaults_abilities_are_known_before_their_download(hub):
    assert (takes_tools(DEFAULT_MODEL), takes_tools("a/SmolLM2-1.7B")) == (True, False)
    assert hub.requests == []


def test_without_the_extra_the_ways_out_are_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(Refused, match=r"pip install .*\[local\].*Ollama"):
        prepare(DEFAULT_MODEL)
