"""Long text, a page at a time, for plugins' tools."""

from vault_runner.tools.reading import PAGE_CHARACTERS, Paged, more_from

__all__ = ["PAGE_CHARACTERS", "Paged", "text_page"]


def text_page(text: str, offset: int) -> str:
    """Ends at a line break where there is one near, and says which offset is next."""
    if offset >= len(text):
        return f"(Nothing at offset {offset}. There are {len(text)} characters.)"
    end = offset + PAGE_CHARACTERS
    if end >= len(text):
        return text[offset:]
    end = text.rfind("\n", offset + PAGE_CHARACTERS // 2, end) + 1 or end
    return f"{text[offset:end]}\n{more_from(end, f'{len(text) - end} more characters')}"
