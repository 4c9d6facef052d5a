"""One look for every figure, and files that are the same byte for byte in every run.

The look is seaborn's "ticks" style with its colour-blind palette, spelt out here because
importing seaborn costs more than drawing most figures. Text is never read as mathematics, so a
user's label stays as typed: write symbols in Unicode, or pass `parse_math=True`.
"""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatterMathtext, LogFormatterSciNotation

from twoarm.figures.fonts import (
    FONT,
    lend_fonts,
    warn_of,
    without_glyph_warnings,
    without_layout_tables,
)
from twoarm.files import atomic

BLUE, ORANGE, GREEN, RED = "#0173b2", "#de8f05", "#029e73", "#d55e00"
PURPLE, BROWN, GREY, SKY = "#cc78bc", "#ca9161", "#949494", "#56b4e9"
INK = "#262626"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, BROWN, GREY)
# Pair these with the colours, so that a figure survives printing in grey.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
LINE_STYLES = ("-", "--", "-.", ":")
# A journal's one and two columns, in inches.
COLUMN_WIDTH, PAGE_WIDTH = 3.5, 7.2

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "figure.labelsize": 8.5,
    "figure.titlesize": 10,
    "font.family": FONT,
    "font.size": 8.5,
    "grid.color": "#e3e3e3",
    "grid.linewidth": 0.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "savefig.dpi": 200,
    "svg.hashsalt": "twoarm",  # Names inside the file are random otherwise.
    "text.color": INK,
    "text.parse_math": False,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in [
            ("color", INK),
            ("labelsize", 7.5),
            ("major.size", 3),
            ("major.width", 0.7),
            ("minor.size", 1.6),
            ("minor.width", 0.5),
        ]
    },
}
# Starting from Matplotlib's defaults shuts out the user's matplotlibrc.
_SETTINGS: Any = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"}
_SETTINGS |= _STYLE
# By format, what takes the place of the date and of Matplotlib's name, and how it reads there.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"Creator": "twoarm", "CreationDate": None},
    "png": {"Software": "twoarm"},
    "svg": {"Creator": "twoarm", "Date": None},
}
_MARKS = {"pdf": b"/Creator (twoarm)", "png": b"Software\0twoarm", "svg": b">twoarm</dc:title>"}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def styled(draw: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Decorate a function that draws. Matplotlib's global settings are left as they were."""

    @wraps(draw)
    def in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        with mpl.rc_context(_SETTINGS):
            return draw(*args, **kwargs)

    return in_style


def new_figure(width: float = PAGE_WIDTH, height: float = 3.2, **options: Any) -> Figure:
    """An empty figure, in inches, for a `styled` function.

    With dozens of panels, `layout=None` and `subplots_adjust` draw in half the time.
    """
    return _StyledFigure(figsize=(width, height), **{"layout": "constrained", **options})


def figure_format(path: str | Path) -> str:
    """The format that a suffix names. Call this before any work, as it refuses an unknown one."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise ValueError(
            f"{Path(path).name} does not name a format: end it with .pdf, .png or .svg"
        )
    return kind


def is_own_figure(path: str | Path) -> bool:
    """Whether the file's metadata name twoarm as its maker."""
    return _MARKS[figure_format(path)] in Path(path).read_bytes()


def save_figure(figure: Figure, *paths: str | Path) -> None:
    """Write the figure to each path, in the format of its suffix."""
    for path in paths:
        content = figure_bytes(figure, figure_format(path))
        with atomic(path) as partial:
            partial.write_bytes(content)


def figure_bytes(figure: Figure, kind: str = "png") -> bytes:
    """The contents of a PNG, PDF or SVG file, free of dates."""
    stream = io.BytesIO()
    with without_layout_tables() if kind == "pdf" else nullcontext():
        figure.savefig(stream, format=kind, metadata=_METADATA[kind])
    # Laying out again would cost a further drawing, and nudge the panels between formats.
    figure.set_layout_engine(None)
    if kind == "svg":  # XML cannot hold a label's control characters.
        return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", stream.getvalue())
    return stream.getvalue()


class _PlainLogFormatter(LogFormatterSciNotation):
    """Labels the ticks that Matplotlib would, without its mathematical markup."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        if not super().__call__(x, pos):
            return ""
        if x == 0 or 1e-3 <= abs(x) < 1e5:
            return self.fix_minus(f"{x:g}")
        mantissa, exponent = f"{x:e}".split("e")
        power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
        return power if float(mantissa) == 1 else self.fix_minus(f"{float(mantissa):g}×{power}")


class _StyledFigure(Figure):
    """Ticks are made while drawing, so the style must hold then too, whoever asks for it."""

    #: While it is being saved, the characters that no font has.
    _lacking: set[str] | None = None

    @styled
    def draw(self, renderer: Any) -> None:
        for axis in (axis for axes in self.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter(_PlainLogFormatter())
            if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
                axis.set_minor_formatter(_PlainLogFormatter())
        lacking = lend_fonts(self) if self._lacking is None else self._lacking
        # The viewer of an SVG file may have the font that this machine lacks.
        with mpl.rc_context({"svg.fonttype": "none" if lacking else "path"}):
            super().draw(renderer)

    @styled
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with self._with_fonts(warns=kwargs.get("format") != "svg"):
            super().savefig(*args, **kwargs)

    @styled
    def pixels(self) -> memoryview:
        """The RGBA values of its PNG file, from one drawing where `savefig` makes two."""
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        self.set_dpi(_STYLE["savefig.dpi"])
        with self._with_fonts(warns=True):
            canvas = FigureCanvasAgg(self)
            canvas.draw()
        return canvas.buffer_rgba()

    @contextmanager
    def _with_fonts(self, warns: bool) -> Iterator[None]:
        self._lacking = lend_fonts(self)
        try:
            if self._lacking and warns:
                warn_of(self._lacking)
            with without_glyph_warnings():
                yield
        finally:
            self._lacking = None

    def _repr_png_(self) -> bytes:
        """Lets a notebook show the figure although pyplot does not know of it."""
        return figure_bytes(self)
