"""The embedded provider: an open model, served by llama.cpp in a child process."""

from vault_runner.agent.models.embedded.running import MAX_ANSWER_TOKENS, Embedded, ModelServer
from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL

__all__ = ["DEFAULT_MODEL", "MAX_ANSWER_TOKENS", "Embedded", "ModelServer"]
