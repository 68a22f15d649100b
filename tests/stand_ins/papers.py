"""Small PDFs, set as a conference's review copy is."""

import textwrap

HEADER = "Under review as a conference paper"
ROWS, PITCH, TOP, MARGIN = 54, 12, 700, 108


def paper_pdf(title, abstract, body, references, line_numbers="apart", indent=10, columns=1, appendix=""):
    """`line_numbers` are drawn `apart` from the text, `inline` before each line, or not at all."""
    width = 90 // columns
    rows = [(0, 16, line) for line in textwrap.wrap(title, 45 // columns)] + [
        None,
        (0, 10, "Anonymous authors"),
    ]

    def section(heading):
        rows.extend([None, (0, 12, heading), None])

    def paragraph(text, hanging=0):
        lines = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
        rows.extend([(hanging if number else 0, 9, line) for number, line in enumerate(lines)] + [None])

    for text in ["ABSTRACT", abstract, *filter(None, body.split("\n"))]:
        section(text) if text.isupper() else paragraph(text)
    if references:
        section("REFERENCES")
    for reference in references:
        paragraph(reference, indent)
    if appendix:
        section("A Further results")
        paragraph(appendix)

    pages = []
    for start in range(0, len(rows), ROWS * columns):
        page = [(MARGIN, 750, 9, HEADER)]
        if line_numbers == "apart":
            page += [(70, TOP - PITCH * row, 7, f"{start + row:03}") for row in range(ROWS)]
        for place, row in enumerate(rows[start : start + ROWS * columns]):
            y = TOP - PITCH * (place % ROWS)
            if row and line_numbers == "inline":
                page.append((80, y, 7, str(sum(map(bool, rows[: start + place + 1])))))
            if row:
                page.append((MARGIN + 220 * (place // ROWS) + row[0], y, *row[1:]))
        pages.append([*page, (300, 30, 9, str(len(pages) + 1))])
    return pdf_of(pages)


def pdf_of(pages):
    """Each page is a list of `(x, y, size, text)`."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        stream = "\n".join(
            f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252', 'replace').hex()}> Tj ET"
            for x, y, size, text in page
        )
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream".encode(),
        ]
    pdf, offsets = b"%PDF-1.4\n", b""
    for number, content in enumerate(objects, 1):
        offsets += b"%010d 00000 n \n" % len(pdf)
        pdf += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    ending = b"xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return pdf + ending % (size, offsets, size, len(pdf))
