import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats

REPLAY = ("replay", "trial", "--scenario", "shifted", "--n", 15, "--replicate")


def test_replay_shows_the_data_behind_the_stored_row(undisturbed):
    shown = undisturbed.twoarm(*REPLAY, 299).stdout
    x, y = (json.loads(values) for values in re.findall(r"^[xy] = (.*)", shown, re.MULTILINE))
    row = undisturbed.replicates().loc["shifted", 15, 299]
    assert row["student.pvalue"] == pytest.approx(stats.ttest_ind(x, y).pvalue, rel=1e-9)
    assert "Every statistic matches" in shown
    assert "0 to 299" in undisturbed.twoarm(*REPLAY, 300, check=False).stdout


def test_replay_notices_a_wrong_stored_value(finished):
    for path in finished.tables():
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()))
        with pq.ParquetWriter(path, file.schema_arrow) as writer:
            for group in map(file.read_row_group, range(file.num_row_groups)):
                place = group.schema.get_field_index("student.pvalue")
                wrong = pa.array(group[place].to_numpy() * 1.000001)
                writer.write_table(group.set_column(place, "student.pvalue", wrong))
    replayed = finished.twoarm(*REPLAY, 0, check=False)
    assert replayed.returncode == 1
    assert re.findall(r"^ *(\S+) .* differs$", replayed.stdout, re.MULTILINE) == ["student.pvalue"]
