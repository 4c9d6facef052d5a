"""Totals and means below the data are never counted silently, and subjects are not accused."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reading.helpers import LONG
from twoarm.reading.layouts import read_data_sets
from twoarm.reading.sources import DataFile

A, B = [31, 44, 28, 39, 52, 47, 36], [22, 35, 19, 30, 41, 26, 33]
WIDE = "rat,a,b\n" + "".join(f"r{i},{a},{b}\n" for i, (a, b) in enumerate(zip(A, B, strict=True)))
BARE = "a,b\n" + "".join(f"{a},{b}\n" for a, b in zip(A, B, strict=True))
BLOCKS = ["".join(f"{i},{g},{v}\n" for i, v in enumerate(x)) for g, x in (("a", A), ("b", B))]

FOOTERS = [
    "Mean,39.57,29.43\nSD,8.66,7.68\nN,7,7",
    "n,7,7\nM,39.6,29.4\nSEM,3.27,2.90\nMin,28,19\nMax,52,41",
    "Total (n=14),277,206",
    ",277,206",
    ",40,29",
    "Yhteensä,277,206",
    "Lukumäärä,7,7\nKeskiarvo,39.57,29.43\nHajonta,8.66,7.68\nVaihtelukerroin,0.22,0.26",
    "Σ,277,206\nØ,39.57,29.43",
    "Total,300,200",
    "SD,8.66,7.68",
]


@pytest.mark.parametrize("footer", FOOTERS)
@pytest.mark.parametrize("paired", [False, True])
def test_one_remedy_removes_the_whole_footer(read, follow, footer, paired):
    with pytest.raises(ValueError, match="summar"):
        read(WIDE + footer, columns=("a", "b"), paired=paired)
    data = follow(WIDE + footer, columns=("a", "b"), paired=paired)
    assert (data.x.tolist(), data.y.tolist()) == (A, B)


@pytest.mark.parametrize(
    "footer", ["277,206", "39.57,29.43\n8.66,7.68\n7,7", "\n277,206\n39.6,29.4"]
)
def test_a_footer_without_labels_shows_itself_by_its_numbers(follow, footer):
    data = follow(BARE + footer, columns=("a", "b"))
    assert (data.x.tolist(), data.y.tolist()) == (A, B)


@pytest.mark.parametrize("label", ["Total", "Razem", "", "99"])
@pytest.mark.parametrize("id", [None, "id"])
def test_each_groups_total_in_a_long_file(follow, label, id):
    for text in (
        f"id,g,v\n{BLOCKS[0]}{BLOCKS[1]}{label},a,277\n{label},b,206\n",
        f"id,g,v\n{BLOCKS[0]}{label},a,277\n{BLOCKS[1]}{label},b,206\n",
    ):
        data = follow(text, id=id, **LONG)
        assert (data.x.tolist(), data.y.tolist()) == (A, B)


STATISTICS = {"Totaal": np.sum, "Gem": np.mean, "Afw": lambda x: np.std(x, ddof=1), "Aantal": len}


@settings(max_examples=100)
@given(
    seed=st.integers(0, 10**6),
    size=st.integers(6, 40),
    highest=st.sampled_from([5, 100]),
    footer=st.permutations(list(STATISTICS)),
)
def test_the_rows_named_are_the_footer_and_no_subject(
    tmp_path_factory, seed, size, highest, footer
):
    values = np.random.default_rng(seed).integers(1, highest + 1, size=(2, size))
    lines = ["id,a,b", *(f"{i},{a},{b}" for i, (a, b) in enumerate(values.T))]
    lines += [",".join([name, *(f"{STATISTICS[name](x):.2f}" for x in values)]) for name in footer]
    path = tmp_path_factory.mktemp("footer") / "a.csv"
    path.write_text("\n".join(lines))
    with pytest.raises(ValueError, match="summaries") as refusal:
        read_data_sets(DataFile(file=path, columns=("a", "b")))
    assert re.findall(r"--skip-row (\d+)", str(refusal.value)) == [
        str(size + 2 + i) for i in range(4)
    ]


def test_a_subject_at_the_mean_is_not_taken_along(follow):
    text = "id,a,b\n1,10,40\n2,25,70\n3,55,10\n4,30,40\nTotal,120,160\n"
    assert follow(text, columns=("a", "b")).x.tolist() == [10, 25, 55, 30]


def test_a_total_beside_a_real_value(follow):
    data = follow(BARE + "277,38\n,27\n", columns=("a", "b"))
    assert (data.x.tolist(), data.y.tolist()) == (A, [*B, 38, 27])


def test_subtotals_between_the_rows(follow):
    text = WIDE + "Osszeg,277,206\n" + WIDE.partition("\n")[2] * 3 + "Osszeg,831,618\n"
    assert follow(text, columns=("a", "b")).x.tolist() == A * 4


def test_a_remedy_repeats_the_rows_that_were_skipped_before(follow):
    assert follow(WIDE + FOOTERS[0], columns=("a", "b"), skip_row=9).x.tolist() == A


def test_a_doubtful_row_is_used_with_a_note_and_a_refused_one_can_be_kept(read):
    data = read("v\n10\n12\n14\n36\n", value="v", test_value=0)
    assert (data.x.size, "--skip-row 5" in data.notes[0]) == (4, True)
    assert read(WIDE + "Total,30,20", columns=("a", "b"), keep_row=9).x.tolist() == [*A, 30]


@pytest.mark.parametrize(
    "labels",
    ["Ann Bo Cy Di Ed Min Max", "Good Average Poor Good Poor Good Average", "Y Y N Y N Y N"],
)
def test_names_and_categories_are_not_summaries(read, labels):
    rows = zip(labels.split(), A, B, strict=True)
    data = read("who,a,b\n" + "".join(f"{w},{a},{b}\n" for w, a, b in rows), columns=("a", "b"))
    assert (data.x.tolist(), data.notes) == (A, ())


def test_honest_samples_are_seldom_questioned(read):
    rng, questioned = np.random.default_rng(1), 0
    for trial in range(300):
        latent = rng.normal(size=(rng.integers(4, 40), 1)) + rng.normal(size=(1, 6)) / 9
        latent = latent + rng.normal(size=latent.shape) / 2
        kinds = (
            (latent + 3).round().clip(1, 5),
            (50 + 9 * latent).round(),
            np.exp(latent).round(1),
        )
        lines = [",".join(map(str, [i, *row])) for i, row in enumerate(kinds[trial % 3])]
        text = "\n".join(["id,q1,q2,q3,q4,q5,q6", *lines])
        notes = read(text, value="q*" if trial % 2 else "q1", test_value=0).notes
        questioned += any("--skip-row" in note for note in notes)
    assert questioned <= 3
