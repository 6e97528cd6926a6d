"""Small PDF documents."""

import zlib

PICTURE = b"q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
"""A page that is one picture, as in a scan."""


def pdf(*pages, encrypted=False):
    """A page is its text, or the bytes that draw it. `encrypted` has no password that opens it."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        b"<< /Filter /Standard /V 1 /R 2 /P -4 /O <%b> /U <%b> >>" % (b"1a" * 32, b"2b" * 32),
    ]
    for page in pages:
        content = zlib.compress(page if isinstance(page, bytes) else _lines(page))
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents %d 0 R "
            b"/Resources << /Font << /F 3 0 R >> >> >>" % (len(objects) + 2),
            b"<< /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream"
            % (len(content), content),
        ]
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    lock = b"/Encrypt 4 0 R /ID [<00> <00>]" * encrypted
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %b >>\n" % (len(objects) + 1, lock)
    return data + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data)


def _lines(text):
    shown = (f"<{line.encode('cp1252').hex()}> Tj T*" for line in text.split("\n"))
    return f"BT /F 10 Tf 12 TL 40 800 Td {' '.join(shown)} ET".encode()
