"""Rendering a template into a page that opens offline."""

import base64
import os
import re
from collections.abc import Iterable
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from twoarm.files import csv_text, is_missing, records, write_text
from twoarm.pipeline import cards
from twoarm.sources import TEMPLATE_FOLDERS

#: A page with so many gets a table of contents.
FEWEST_SECTIONS = 4
_MEDIA_TYPES = {
    ".csv": "text/csv;charset=utf-8",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def write_page(template: str, path: str | Path, /, **context: Any) -> None:
    """Render a page whose links to files lead from `path`."""
    write_text(render_page(template, Path(path).parent, **context), path)


def render_page(template: str, folder: Path | None = None, /, **context: Any) -> str:
    """A page's HTML. With no `folder` it stands alone, and has no links to the report."""
    cards.LATEST = cards.Card()
    page = _environment().get_template(template)
    # The report may lie in an output folder, which is never called reports itself.
    places = [] if folder is None else [folder, *folder.parents]
    home = next((place for place in reversed(places) if place.name == "reports"), Path("reports"))
    return page.render(page_folder=folder, page_home=home, page_card=cards.LATEST, **context)


def page_parts() -> Any:
    """The macros of parts.html, as functions."""
    return _environment().get_template("parts.html").module


def data_address(content: bytes, suffix: str) -> str:
    """An address that holds the file itself."""
    kind = _MEDIA_TYPES.get(suffix, "application/octet-stream")
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def number(value: Any, spec: str = "") -> str:
    """A value as a reader expects it: 4 digits unless `spec` says otherwise, and a true minus."""
    if is_missing(value):
        return "–"
    if type(value).__name__ == "bool":  # NumPy's too
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    whole = isinstance(value, Integral)
    default = "," if whole else ",.0f" if 1e3 <= abs(float(value)) < 1e7 else ".4g"
    text = re.sub(r"e([+-]\d+)$", _times_ten, format(value, spec or default))
    return text.replace("-", "−").replace("inf", "∞")


def _times_ten(exponent: re.Match[str]) -> str:
    raised = str(int(exponent[1])).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{raised}"


def _with_contents(body: str) -> Markup:
    """Give each section an address, and list them before the first if they are many."""
    links: list[str] = []

    def anchored(heading: re.Match[str]) -> str:
        name = f"section-{len(links) + 1}"
        links.append(
            Markup('<li><a href="#{}">{}</a></li>').format(name, Markup(heading[1]).striptags())
        )
        return f'<h2 id="{name}">{heading[1]}</h2>'

    start, tag, rest = re.sub("(?s)<h2>(.*?)</h2>", anchored, str(body)).partition("<h2")
    listing = f'<nav class="contents"><strong>Contents</strong><ol>{"".join(links)}</ol></nav>'
    return Markup(start + listing * (len(links) >= FEWEST_SECTIONS) + tag + rest)


def _is_file(value: Any) -> bool:
    return isinstance(value, str | Path)


def _is_numeric_in(key: str, rows: list[dict[str, Any]]) -> bool:
    cells = [row[key] for row in rows if not is_missing(row.get(key))]
    return all(isinstance(cell, Real) and not isinstance(cell, bool) for cell in cells)


def _in_formats(png: str, formats: Iterable[str]) -> list[tuple[str, str, None]]:
    """The links to the other files of an image."""
    return [(kind.upper(), f"{png.removesuffix('png')}{kind}", None) for kind in formats]


def _offer_picture(address: str, is_chosen: bool) -> str:
    """Give the page's card its picture. This prints nothing."""
    if is_chosen or not cards.LATEST.picture:
        cards.LATEST.picture = address
    return ""


@jinja2.pass_context
def _link(context: jinja2.runtime.Context, target: Any) -> str:
    """The address of a file. A figure or rows still in memory go into the address itself."""
    if _is_file(target):
        return quote(Path(os.path.relpath(target, context["page_folder"])).as_posix())
    if hasattr(target, "_repr_png_"):
        suffix, content = ".png", target._repr_png_()
    else:
        suffix, content = ".csv", csv_text(target).encode()
    return data_address(content, suffix)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_FOLDERS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number,
        link=_link,
        records=records,
        with_contents=_with_contents,
        in_formats=_in_formats,
    )
    environment.globals.update(offer_picture=_offer_picture)
    environment.tests.update(file=_is_file, numeric_in=_is_numeric_in)
    return environment
