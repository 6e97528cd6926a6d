import httpx2
import pytest

from tests.support.small_models import LocalHub, write_model
from vault_runner.agent.models.embedded import Embedded


@pytest.fixture(autouse=True)
def converted(secrets, tmp_path, monkeypatch):
    """An empty cache of converted models."""
    for name in ("huggingface_hub", "xllamacpp", "gguf"):
        pytest.importorskip(name, reason='the "local" extra is not installed')
    monkeypatch.setenv("VAULT_RUNNER_MODELS", str(tmp_path / "converted"))
    monkeypatch.setenv("VAULT_RUNNER_MODEL_THREADS", "1")
    return tmp_path / "converted"


@pytest.fixture
async def embedded():
    embedded = Embedded()
    yield embedded
    await embedded.close()


@pytest.fixture
def folder(tmp_path):
    write_model(tmp_path / "my model")
    return tmp_path / "my model"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty Hugging Face cache, and a hub that holds nothing yet."""
    from huggingface_hub import constants

    with LocalHub() as server:
        files = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def post():
    """Sends JSON to one of a model server's routes."""

    async def send(server, route, **body):
        async with httpx2.AsyncClient(trust_env=False, timeout=120) as client:
            address = server.url.removesuffix("/v1") + route
            headers = {"Authorization": f"Bearer {server.key}"}
            return (await client.post(address, json=body, headers=headers)).json()

    return send
