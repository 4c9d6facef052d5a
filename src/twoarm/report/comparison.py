"""The page of an analysis. Its figures are inside it, so it can be sent on its own."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from PIL import Image

from twoarm.analysis.comparison import ComparisonResults
from twoarm.analysis.observations import MAX_POINTS
from twoarm.analysis.request import load_analysis
from twoarm.analysis.run import run_analysis
from twoarm.figures.style import figure_bytes
from twoarm.files import csv_text, write_csv, write_text
from twoarm.options import called_from
from twoarm.report.answer.effects import outcome_forests
from twoarm.report.answer.exports import as_json, as_table
from twoarm.report.answer.methods import methods_paragraph
from twoarm.report.answer.parts import Answer, correction_note, remarks, shared_contrast
from twoarm.report.answer.tables import descriptives_table, manuscript, overview_table
from twoarm.report.answer.wording import CORRECTIONS
from twoarm.report.exhibits import ERROR_RATES, Exhibit, error_rates_in, exhibits, outcomes_exhibit
from twoarm.report.page import data_address, render_page
from twoarm.report.tables.formats import table_bytes
from twoarm.report.tables.markup import as_html
from twoarm.report.tables.model import Block, Passage

#: With more outcomes than this, each has only its main figures, and those only as pictures.
MOST_IN_FULL = 3
#: Past so many values in all, their Q–Q plots would make the page too large to send.
MOST_DOTS_TWICE = 4000
_TABLE_FILES = {"Word": ".docx", "Excel": ".xlsx", "LaTeX": ".tex"}

Download = tuple[str, str, str]


def comparison_page(
    comparisons: Sequence[ComparisonResults],
    *,
    title: str | None = None,
    file: Path | None = None,
    folder: Path | None = None,
) -> str:
    """The page's HTML. `file` is named on it, and a `folder` makes it part of the report."""
    answers, methods = list(map(Answer, comparisons)), methods_paragraph(comparisons)
    is_brief = len(answers) > MOST_IN_FULL
    dots = sum(min(row["n"], MAX_POINTS) for each in comparisons for row in each.descriptives)
    only = ("estimation", "sites", ERROR_RATES, *["qq"] * (dots <= MOST_DOTS_TWICE)) * is_brief
    forest: list[Exhibit] = []
    overview, downloads = "", []
    if len(answers) > 1:
        table = overview_table(answers)
        overview = as_html(table, _table_files([table, Passage("Method", [methods])], "outcomes"))
        forest = [outcomes_exhibit(comparisons)] if outcome_forests(comparisons) else []
    else:
        downloads = _table_files(manuscript(answers), f"{answers[0].stem}-tables")

    def figure_files(exhibit: Exhibit) -> list[Download]:
        kinds = () if is_brief and exhibit.name != "outcomes-forest" else ("pdf", "svg")
        return [
            _download(kind.upper(), figure_bytes(exhibit.figure, kind), f"{exhibit.name}.{kind}")
            for kind in kinds
        ]

    return render_page(
        "comparison.html",
        folder,
        title=title or _default_title(comparisons),
        file=file and file.name,
        settings=comparisons[0].settings,
        answers=answers,
        contrast=shared_contrast(answers),
        overview=overview,
        forest=forest,
        remarks=remarks(answers),
        methods=methods,
        correction=CORRECTIONS[comparisons[0].settings.correction],
        correction_note=correction_note(comparisons),
        is_brief=is_brief,
        downloads=downloads,
        descriptives=_descriptives,
        exhibits=lambda answer: _placed(exhibits(answer.comparison, only)),
        figure_files=figure_files,
        picture=_Sketch if is_brief else lambda figure: figure,
        error_rates_of=error_rates_in,
        results=lambda answer: as_table([answer.comparison]),
    )


def _placed(found: dict[str, Exhibit | str]) -> dict[str, list[Exhibit | str]]:
    """An outcome's figures, by their place on the page."""
    others = [exhibit for kind, exhibit in found.items() if kind != ERROR_RATES]
    of_error_rates = [found[ERROR_RATES]] if ERROR_RATES in found else []
    return {"first": others[:1], "of_error_rates": of_error_rates, "further": others[1:]}


class _Sketch:
    """A figure that a page embeds in few colours, at a third of the size."""

    def __init__(self, figure: Any) -> None:
        self.figure = figure

    def _repr_png_(self) -> bytes:
        image, small = (
            Image.fromarray(np.asarray(self.figure.pixels())).convert("RGB"),
            io.BytesIO(),
        )
        image.quantize(64, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(small, "png")
        return small.getvalue()


def _download(words: str, content: bytes, name: str) -> Download:
    """A link that holds the file itself."""
    return words, data_address(content, Path(name).suffix), name


def _table_files(blocks: Sequence[Block], stem: str) -> list[Download]:
    return [
        _download(words, table_bytes(blocks, suffix), stem + suffix)
        for words, suffix in _TABLE_FILES.items()
    ]


def _descriptives(answer: Answer) -> Markup:
    content = csv_text(answer.comparison.descriptives).encode()
    link = _download("Data", content, f"{answer.stem}-descriptives.csv")
    return as_html(descriptives_table([answer]), [link])


def _default_title(comparisons: Sequence[ComparisonResults]) -> str:
    data, several = comparisons[0].data, len(comparisons) > 1
    outcome = f"{len(comparisons)} outcomes" if several else data.outcome
    if data.design == "one-sample":
        return f"{outcome or data.x_name} compared with {data.baseline}"
    return f"{outcome + ': ' if outcome else ''}{data.x_name} compared with {data.baseline}"


def write_analysis(path: str, *, page: str, json: str, table: str) -> None:
    """Carry out an analysis file, and write its part of the report."""
    analysis = load_analysis(path)
    file = analysis.data.file if analysis.data else None
    with called_from("yaml"):
        comparisons = run_analysis(analysis)
        folder = Path(page).parent
        write_text(
            comparison_page(comparisons, title=analysis.title, file=file, folder=folder), page
        )
        write_text(as_json(comparisons) + "\n", json)
    write_csv(as_table(comparisons), table)
