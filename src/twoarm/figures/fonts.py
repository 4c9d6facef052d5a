"""Fonts of this machine for the characters that Matplotlib's own font lacks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, NullFormatter, ScalarFormatter

#: It ships with Matplotlib, so it is the same everywhere.
FONT = "DejaVu Sans"
_NUMERIC = (ScalarFormatter, LogFormatter, NullFormatter)


def lend_fonts(figure: Figure) -> set[str]:
    """Give each text the further fonts that it needs. Returns the characters that none has."""
    lacking = set()
    for text in _texts(figure):
        words = text.get_text()
        foreign = [c for c in words if not c.isascii() and c.isprintable() and not _is_usual(c)]
        if families := {letter: _family_with(letter) for letter in foreign}:
            text.set_fontfamily([FONT, *dict.fromkeys(filter(None, families.values()))])
            lacking |= {letter for letter, family in families.items() if family is None}
    return lacking


def warn_of(lacking: set[str]) -> None:
    warnings.warn(
        f"no font on this machine has {' '.join(sorted(lacking)[:8])}, so the figure shows boxes: "
        "install one, such as Noto Sans for that script, or save the figure as SVG",
        stacklevel=2,
    )


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """Matplotlib warns of each character, each time that it measures or draws one."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        yield


@contextmanager
def without_layout_tables() -> Iterator[None]:
    """Embed fonts without the tables for setting text, which a PDF file has set already.

    Cutting them down to the letters in use takes half the time of saving a small figure.
    Matplotlib has no setting for this. Should fontTools rename its list, only that time is lost.
    """
    from fontTools.subset import Options

    usual = getattr(Options, "_drop_tables_default", [])
    Options._drop_tables_default = [*usual, "GDEF", "GPOS", "GSUB", "MATH", "kern"]
    try:
        yield
    finally:
        Options._drop_tables_default = usual


def _texts(figure: Figure) -> Iterator[Text]:
    waiting: list[Artist] = [figure]
    while waiting:
        artist = waiting.pop()
        if isinstance(artist, Text):
            yield artist
        elif isinstance(artist, Axis):
            yield artist.label
            # Making the ticks of every numeric axis would take as long as drawing them.
            if not isinstance(artist.get_major_formatter(), _NUMERIC):
                yield from artist.get_majorticklabels()
        else:
            waiting += artist.get_children()


@cache
def _is_usual(letter: str) -> bool:
    return bool(font_manager.get_font(font_manager.findfont(FONT)).get_char_index(ord(letter)))


@cache
def _family_with(letter: str) -> str | None:
    for path, font in _installed():
        if font.get_char_index(ord(letter)):
            _register(path)
            return font.family_name
    return None


@cache
def _register(path: str) -> None:
    """Matplotlib's list of fonts is a cache, which may be older than this one."""
    font_manager.fontManager.addfont(path)


@cache
def _installed() -> list[tuple[str, FT2Font]]:
    """The fonts that can be drawn at any size, with plain sans-serif faces first."""
    fonts = []
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            if font.scalable and not any(w in font.family_name for w in ("Last", "Color")):
                fonts.append((path, font))
    plain = ("Regular", "Book")
    return sorted(
        fonts, key=lambda f: (f[1].style_name not in plain, "Sans" not in f[1].family_name)
    )
