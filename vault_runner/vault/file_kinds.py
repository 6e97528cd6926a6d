"""What kind of file a path names, by its extension, as Obsidian tells."""

import posixpath
from typing import NamedTuple

from vault_runner.errors import Invalid


class FileKind(NamedTuple):
    name: str
    words: str
    """The kind in a sentence, such as `an image`."""
    is_text: bool


_EXTENSIONS = {
    FileKind("note", "a note", True): "md",
    FileKind("canvas", "a canvas", True): "canvas",
    FileKind("base", "a base", True): "base",
    FileKind("table", "a table", True): "csv tsv",
    FileKind("text", "a text file", True): "txt json yaml yml xml html htm ics bib",
    FileKind("drawing", "a drawing", True): "svg excalidraw",
    FileKind("image", "an image", False): "png jpg jpeg gif webp avif bmp heic tif tiff",
    FileKind("pdf", "a PDF document", False): "pdf",
    FileKind("audio", "a recording", False): "mp3 m4a wav ogg opus flac aac 3gp",
    FileKind("video", "a video or recording", False): "mp4 webm mov mkv ogv avi",
    FileKind("workbook", "an Excel workbook", False): "xlsx xlsm",
    FileKind("office", "an office document", False): "doc docx odt xls ods ppt pptx odp",
    FileKind("book", "an e-book", False): "epub mobi",
    FileKind("archive", "an archive", False): "zip gz tar 7z rar",
}
_KINDS = {f".{ending}": kind for kind, endings in _EXTENSIONS.items() for ending in endings.split()}
_WAYS_OUT = {
    "pdf": "read_note gives its pages.",
    "workbook": "Use read_table.",
    "office": "A copy that is saved as PDF, CSV or xlsx can be read.",
}


def kind_of(path: str) -> FileKind | None:
    """None for a name such as `v1.2` or `Node.js`, which may be a note without its `.md`."""
    return _KINDS.get(posixpath.splitext(path.strip())[1].lower())


def is_pdf_path(path: str) -> bool:
    return path.lower().endswith(".pdf")


def why_not_text(path: str) -> str | None:
    """What the file is and what can be done with it, if its kind holds no text to read."""
    if (kind := kind_of(path)) and not kind.is_text:
        way_out = _WAYS_OUT.get(kind.name, "It can be moved, linked or embedded.")
        return f'"{path}" is {kind.words}, which cannot be read as text. {way_out}'
    return None


def check_names_a_note(path: str) -> None:
    """Raise Invalid if adding `.md` to `path` would make a note where another file was meant."""
    if (kind := kind_of(path)) and kind.name != "note":
        raise Invalid(
            f'"{path.strip()}" would be {kind.words}, and only Markdown notes can be written. '
            "For a note, end the name in .md."
        )
