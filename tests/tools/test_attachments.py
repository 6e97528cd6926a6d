"""PDFs, and the other files in a vault that are not notes."""

import re
from contextlib import closing
from itertools import pairwise

import pytest

from tests.support.pdfs import PICTURE, pdf
from tests.support.site import Site
from tests.support.tool_calls import ToolCalls
from vault_runner.errors import Invalid, Refused
from vault_runner.formats import pdf as pdf_format
from vault_runner.vault.index import index, pdfs

LEASE = pdf("Lease of the café", "", "The deposit is\n2400 euros.")
UNREADABLE = {
    "as a scan": pdf(PICTURE, PICTURE),
    "is encrypted": pdf("Pay slip", encrypted=True),
    "is damaged": LEASE[:60],
    "is not a PDF": b"<html>Sign in</html>",
    "pages are blank": pdf(""),
}


@pytest.fixture
def files(tmp_path):
    return ToolCalls(tmp_path, {"Inbox/Lease.pdf": LEASE, "Plan.md": "Pay the deposit."})


@pytest.fixture
def lease(vault):
    (vault.root / "Inbox").mkdir()
    (vault.root / "Inbox/Lease.pdf").write_bytes(LEASE)


async def test_each_page_comes_under_a_link_that_cites_it(files):
    last = "[[Inbox/Lease.pdf#page=3]]\nThe deposit is\n2400 euros."
    assert await files.call("read_note", path="Lease.pdf") == (
        "PDF, 3 pages.\n\n[[Inbox/Lease.pdf#page=1]]\nLease of the café\n\n"
        f"[[Inbox/Lease.pdf#page=2]]\n(No text on this page.)\n\n{last}"
    )
    for cited in ("[[Lease.pdf#page=3]]", "Inbox/Lease.pdf#page=3", "![[Lease.pdf#page=3|p. 3]]"):
        assert await files.call("read_note", path=cited) == f"PDF, 3 pages.\n\n{last}"
    with pytest.raises(Invalid, match="Its last is page 3"):
        await files.call("read_note", path="Lease.pdf", page=4)


async def test_following_the_hints_gives_every_line_once(files):
    lines = [f"Clause {n:04} holds for as long as the kiln stands." for n in range(900)]
    cuts = (0, 200, 700, 710, 900)  # the second page is longer than a result
    files.save({"Long.pdf": pdf(*("\n".join(lines[a:b]) for a, b in pairwise(cuts)))})
    text, more = "", {}
    while more is not None:
        result = await files.call("read_note", path="Long.pdf", **more)
        result, _, hint = result.partition("\n\n(There is more")
        text += re.sub(r"PDF, 4 pages.|\[\[.*\]\]|\n", "", result)
        more = dict(re.findall(r"(\w+)=(\d+)", hint)) or None
    assert text == "".join(lines)


@pytest.mark.parametrize("says", UNREADABLE)
async def test_a_pdf_with_no_text_to_give_says_what_it_is(files, says):
    files.save({"Slip.pdf": UNREADABLE[says]})
    with pytest.raises(Refused, match=f'"Slip.pdf".*{says}'):
        await files.call("read_note", path="Slip.pdf")
    by_name, *_, remark = (await files.call("search_notes", query="slip")).split("\n")
    assert (by_name.startswith("[[Slip.pdf"), says in remark) == (True, True)


async def test_a_pdf_past_a_limit_is_refused_and_the_next_is_read(files, monkeypatch):
    with (files.vault.root / "Huge.pdf").open("wb") as file:
        file.truncate(pdf_format.MAX_PDF_BYTES + 1)
    with pytest.raises(Refused, match="size limit of 100 MB"):
        await files.call("read_note", path="Huge.pdf")
    with monkeypatch.context() as patch:
        patch.setattr(pdf_format, "MAX_SECONDS", 0.001)
        with pytest.raises(Refused, match=r"took over 0\.001 seconds"):
            await files.call("read_note", path="Lease.pdf")
    assert "2400" in await files.call("read_note", path="Lease.pdf")


async def test_search_cites_the_page_and_follows_the_file(files):
    assert set((await files.call("search_notes", query="deposit")).split("\n")) == {
        "[[Inbox/Lease.pdf#page=3]]: The deposit is 2400 euros.",
        "Plan.md:1: Pay the deposit.",
    }
    assert "#page=3" in await files.call("search_notes", query='"is 2400"')
    files.save({"Inbox/Lease.pdf": pdf("The rent is 800 euros.")})
    assert await files.call("search_notes", query="2400") == "No note has all of these words."
    assert "#page=1]]: The rent" in await files.call("search_notes", query="euros")
    files.save({"Inbox/Lease.pdf": None})
    assert await files.call("search_notes", query="euros") == "No note has all of these words."


async def test_a_pdf_is_extracted_once_and_only_for_a_search_that_may_see_it(files, monkeypatch):
    read, real = [], pdfs.read_pdf
    monkeypatch.setattr(pdfs, "read_pdf", lambda *given: read.append(given[2]) or real(*given))
    files.save({"Other/Note.md": "euros"})
    await files.call("list_notes")
    assert (
        await files.call("search_notes", query="euros", folder="Other") == "Other/Note.md:1: euros"
    )
    assert read == []
    for _ in range(2):
        files.index.touch(["Inbox/Lease.pdf"])
        assert "2400" in await files.call("search_notes", query="euros")
    assert read == ["Inbox/Lease.pdf"]


async def test_a_search_that_runs_out_of_time_names_what_it_left(files, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(index, "PDF_SECONDS", -1)
        assert "is not in the index yet" in await files.call("search_notes", query="euros")
    assert "2400" in await files.call("search_notes", query="euros")


def test_the_search_command_gives_the_page(lease, cli):
    [hit] = cli("search", "2400", "--json")
    assert (hit["path"], hit["page"]) == ("Inbox/Lease.pdf", 3)
    assert "Inbox/Lease.pdf#page=3" in cli("search", "2400")


async def test_a_script_reads_a_pdf_whole(lease, host):
    assert (await host.read_note("Inbox/Lease.pdf")).endswith("=3]]\nThe deposit is\n2400 euros.")


async def test_read_url_reads_a_pdf_whatever_type_it_is_sent_as(vault, use):
    with closing(Site()) as site:
        vault.configure(tools={"web": True}, plugins={"web": {"allowedHosts": [site.host]}})
        url = site.put("/get", LEASE, "application/octet-stream")
        assert f"{url}#page=3\nThe deposit" in await use("read_url", url=url, page=3)
        assert "as a scan" in await use("read_url", url=site.put("/scan", pdf(PICTURE)))


@pytest.mark.parametrize(
    ("name", "data", "says"),
    [
        ("Talk.mov", b"\0\0\0\x14ftypqt", "is a video"),
        ("Letter.DOCX", b"PK\x03\x04", "is an office document"),
        ("Costs.xlsx", b"PK\x03\x04", "Use read_table"),
        ("Vase.stl", b"\x80\0\0\xff", "is a file of 4 bytes that is not text"),
        ("Old.log", "Notes".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_any_other_file_says_what_it_is(files, name, data, says):
    files.save({name: data})
    with pytest.raises(Refused, match=says):
        await files.call("read_note", path=name)


async def test_a_pdf_is_filed_with_its_embeds_repaired_and_comes_back(lease, vault, host, use):
    note = "![[Inbox/Lease.pdf#page=3]] and [it](Inbox/Lease.pdf)\n"
    vault.write("Shop.md", note)
    *_, read, found = await use.in_turn(
        ("move_note", {"path": "Inbox/Lease.pdf", "to": "Papers/"}),
        ("read_note", {"path": "Papers/Lease.pdf"}),
        ("search_notes", {"query": "2400"}),
    )
    assert ("[[Papers/Lease.pdf#page=3]]" in read, "was moved" in found) == (True, True)
    assert (vault.root / "Papers/Lease.pdf").read_bytes() == LEASE
    assert vault.read("Shop.md") == note.replace("Inbox", "Papers")
    assert [hit["path"] for hit in await host.search_notes("2400")] == ["Papers/Lease.pdf"]
    await host.runs.undo(use.run["id"])
    assert ((vault.root / "Inbox/Lease.pdf").read_bytes(), vault.read("Shop.md")) == (LEASE, note)
