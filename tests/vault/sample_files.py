"""Small vaults and workbooks for the tests of the index and the read tools."""

import io
import zipfile
from datetime import date
from xml.sax.saxutils import escape

from vault_runner.vault.vault import Vault

_SPACE = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SPACE}/spreadsheetml/2006/main"'


def vault_with(folder, files):
    vault = Vault(folder / "vault")
    (vault.root / ".obsidian").mkdir(parents=True, exist_ok=True)
    save(vault, files)
    return vault


def save(vault, files):
    for path, content in files.items():
        target = vault.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())


def run_note(body="Answer.", **properties):
    lines = "".join(f"{name}: {value}\n" for name, value in properties.items())
    return f"---\ncurtis: scheduled-run\n{lines}---\n{body}\n"


def workbook(sheets, merged=""):
    """An xlsx file. Each sheet is a list of rows, or a mapping of references to values."""
    numbered = list(enumerate(sheets.items(), 1))
    relations = f"{_SPACE}/officeDocument/2006/relationships"
    merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""

    def rels(targets):
        items = (
            f'<Relationship Id="r{n}" Type="{relations}/{kind}" Target="{target}"/>'
            for n, (kind, target) in enumerate(targets, 1)
        )
        opening = f'<Relationships xmlns="{_SPACE}/package/2006/relationships">'
        return f"{opening}{''.join(items)}</Relationships>"

    parts = {
        "_rels/.rels": rels([("officeDocument", "xl/workbook.xml")]),
        "xl/_rels/workbook.xml.rels": rels(
            ("worksheet", f"worksheets/sheet{n}.xml") for n, _ in numbered
        ),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{relations}"><sheets>'
        + "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, (name, _) in numbered)
        + "</sheets></workbook>",
        "xl/styles.xml": f'<styleSheet {_MAIN}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/>'
        "</cellXfs></styleSheet>",
    }
    for n, (_, rows) in numbered:
        parts[f"xl/worksheets/sheet{n}.xml"] = (
            f"<worksheet {_MAIN}><sheetData>{_rows(rows)}</sheetData>{merges}</worksheet>"
        )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return file.getvalue()


def _rows(rows):
    if isinstance(rows, dict):
        return "".join(f"<row>{_cell(at, value)}</row>" for at, value in rows.items())
    return "".join(
        f'<row r="{n}">'
        + "".join(_cell(f"{chr(65 + i)}{n}", v) for i, v in enumerate(row))
        + "</row>"
        for n, row in enumerate(rows, 1)
    )


def _cell(at, value):
    if isinstance(value, date):
        return f'<c r="{at}" s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
    if isinstance(value, str):
        return f'<c r="{at}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
    return f'<c r="{at}"><v>{value}</v></c>'
