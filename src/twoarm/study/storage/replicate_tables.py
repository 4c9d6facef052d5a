"""Replicate tables: a Parquet file for each job, with a row for each replicate."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import ArrayLike

from twoarm.files import atomic
from twoarm.study.design import FORMAT_VERSION, Cell
from twoarm.study.generate import Array
from twoarm.study.storage.jobs import Job, Piece, Table, columns_of

_KEYS = {"scenario": pa.string(), "n_x": pa.int64(), "n_y": pa.int64(), "replicate": pa.int64()}


def write_table(
    job: Job, computed: Iterable[tuple[Piece, dict[str, Array]]], path: str | Path
) -> None:
    """Write a row group for each of the job's batches, from its donors and what was computed."""
    names = columns_of(job.statistics)
    about = {"format_version": FORMAT_VERSION, "job": job.name, "seed": job.seed}
    fields = [*_KEYS.items(), *((name, pa.float64()) for name in names)]
    schema = pa.schema(fields, metadata={"twoarm": json.dumps(about)})
    options = {"use_dictionary": list(_KEYS)[:3], "write_statistics": list(_KEYS)}
    donors = {donor: ReplicateTables([donor]) for donor in job.donors}
    with (
        atomic(path) as partial,
        pq.ParquetWriter(partial, schema, write_page_checksum=True, **options) as writer,
    ):
        for batch, columns in computed:
            for donor, statistics in job.reused(batch).items():
                parts = list(donors[donor].read(*batch, columns=columns_of(statistics)))
                columns |= {name: np.concatenate([p[name] for p in parts]) for name in parts[0]}
            cell, start, stop = batch
            rows = stop - start
            numbers = [np.full(rows, cell.n_x), np.full(rows, cell.n_y), np.arange(start, stop)]
            numbers += [columns[k] if k in columns else np.full(rows, np.nan) for k in names]
            arrays = [_repeated(cell.scenario.name, rows)]
            arrays += map(_as_arrow, numbers, schema.types[1:])
            writer.write_batch(pa.record_batch(arrays, schema=schema))


class ReplicateTables:
    """A study's stored replicates, read a row group at a time."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._open = lru_cache(8)(_open)
        self._spans: dict[str, list[tuple[int, int, int, Table]]] = defaultdict(list)
        for table in tables:
            for cell, spans in table.spans.items():
                self._spans[cell] += [(*span, table) for span in spans]

    def read(
        self,
        cell: Cell,
        start: int = 0,
        stop: int | None = None,
        columns: Sequence[str] | None = None,
    ) -> Iterator[dict[str, Array]]:
        """The columns of a cell's replicates, in order. A missing replicate is an error."""
        reached, stop = start, cell.replicates if stop is None else stop
        for low, high, first_row, table in sorted(self._spans[cell.identity], key=lambda s: s[0]):
            while low <= reached < min(high, stop):
                with _reading(table.path):
                    file, group_starts = self._open(table)
                    row = first_row + reached - low
                    group = bisect_right(group_starts, row) - 1
                    names = columns or file.schema_arrow.names[len(_KEYS) :]
                    rows = file.read_row_group(group, ["replicate", *names], use_threads=False)
                    rows = rows.slice(row - group_starts[group], min(high, stop) - reached)
                    if rows["replicate"][0].as_py() != reached:
                        raise ValueError(f"its row {row} should hold replicate {reached}")
                yield {name: _as_numpy(rows[name]) for name in names}
                reached += len(rows)
        if reached < stop:
            raise ValueError(f"no stored table holds replicate {reached} of {cell}")


def stored_row(paths: Iterable[str], cell: Cell, replicate: int) -> dict[str, float]:
    """One replicate's statistics, found by the tables' own keys, which every release has."""
    wanted = zip(_KEYS, (cell.scenario.name, cell.n_x, cell.n_y, replicate), strict=True)
    filters = [(key, "==", value) for key, value in wanted]
    for path in paths:
        with _reading(path):
            rows = pq.read_table(path, filters=filters, page_checksum_verification=True)
        if len(rows):
            return rows.drop_columns(list(_KEYS)).to_pylist()[0]
    raise ValueError(f"no stored table holds replicate {replicate} of {cell}")


# Arrow's own conversions import pandas, which takes longer than most jobs' work.
def _as_arrow(values: ArrayLike, kind: pa.DataType) -> pa.Array:
    values = np.ascontiguousarray(values, float if kind == pa.float64() else np.int64)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _repeated(text: str, times: int) -> pa.Array:
    ends = np.array([0, len(text.encode())], np.int32)
    once = pa.StringArray.from_buffers(1, pa.py_buffer(ends), pa.py_buffer(text.encode()))
    return pa.repeat(once[0], times)


def _as_numpy(column: pa.ChunkedArray) -> Array:
    return np.concatenate([np.from_dlpack(chunk) for chunk in column.chunks])


def _open(table: Table) -> tuple[pq.ParquetFile, list[int]]:
    """The file, and the number of each row group's first row."""
    file = pq.ParquetFile(table.path, page_checksum_verification=True)
    about = json.loads((file.metadata.metadata or {})[b"twoarm"])
    if (about["format_version"], about["job"]) != (FORMAT_VERSION, table.name):
        raise ValueError(f"it is not job {table.name} in format {FORMAT_VERSION}")
    lengths = (file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
    return file, list(accumulate(lengths, initial=0))


@contextmanager
def _reading(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, ValueError) as error:
        raise ValueError(f"cannot use {path} ({error}). Run the workflow again.") from None
