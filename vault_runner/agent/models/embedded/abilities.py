"""Whether a model can be offered tools, known without loading it."""

from contextlib import suppress

from vault_runner.agent.models.embedded import gguf_files, sources
from vault_runner.agent.models.embedded.checkpoint import read_json
from vault_runner.agent.models.embedded.families import FAMILIES, chat_template
from vault_runner.errors import Refused


def takes_tools(model: str) -> bool:
    """Its chat template must have a place for them, or they would be dropped unseen."""
    with suppress(Refused, OSError, ValueError, LookupError, TypeError):  # the run will say why
        if (source := sources.find_here(model)) and (path := source.path):
            if path.is_dir():
                family, template = read_json(path, "config.json")["model_type"], chat_template(path)
                if family not in FAMILIES or not sources.has_llama_cpp():
                    return False
            else:
                family = gguf_files.architecture(path)
                template = gguf_files.chat_template(path)
            return family == "smollm3" or "tools" in (template or "")
    return "smollm2" not in model.lower()
