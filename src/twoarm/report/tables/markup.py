"""A table as part of a page, in the classes of page.css."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from twoarm.report.page import page_parts
from twoarm.report.tables.model import Number, Table, text_of, width

# The characters across a printed page. A wider table comes in pieces.
ROOM = 150
# A column whose texts are all this short does not wrap.
UNBROKEN = 30


def as_html(table: Table, files: Iterable[tuple[str, str, str]] = ()) -> Markup:
    """`files` are links to put after the caption: (words, address, name of the download)."""
    contents = [Markup(_content(part)) for part in table.parts(ROOM)]
    return page_parts().frame(contents, table.caption, files=files, note=table.note)


def _content(table: Table) -> str:
    numeric = table.numeric()
    short = [max(map(width, map(text_of, own)), default=0) <= UNBROKEN for own in table.columns()]

    def box(tag: str, cell: Number | str, index: int) -> str:
        classes = ["number"] * numeric[index] + ["marked"] * (
            isinstance(cell, Number) and cell.marked
        )
        classes += ["short"] * (tag == "td" and short[index] and not numeric[index])
        text = str(escape(text_of(cell)))
        if tag == "th":  # A heading breaks before its brackets, rather than inside them.
            text = re.sub(r" (\(.*\))$", r" <span>\1</span>", text)
        opening = f'{tag} class="{" ".join(classes)}"' if classes else tag
        return f"<{opening}>{text}</{tag}>"

    def line(tag: str, cells: Iterable[Number | str]) -> str:
        return f"<tr>{''.join(box(tag, cell, index) for index, cell in enumerate(cells))}</tr>\n"

    rows = "".join(line("td", row) for row in table.rows)
    return f"<thead>{line('th', table.headings)}</thead>\n<tbody>{rows}</tbody>"
