"""Writes CSV in which text stays text when a spreadsheet opens it."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ttt_fast.files.parquet import Footer, Write
from ttt_fast.files.paths import CONTROL, escape_controls

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FORMULA = r"\s*[=+\-@].*|['\t\r].*"  # and the apostrophe itself, so that one at the start is always ours
_NUMBER_OR_DATE = rf"[\s$(.]*(?:{_MONTH}[-/ ]*)?[0-9](?:[0-9\s.,:/%)+-]|e[+-]?[0-9]|[ap]m|{_MONTH})*"
_NOT_KEPT_AS_TEXT = rf"(?is)^({_FORMULA}|{_NUMBER_OR_DATE}|true|false)$"


@contextmanager
def writing_csv(path: Path, footer: Footer) -> Iterator[Write]:
    """Gives a function that appends a table."""
    with pa.OSFile(os.fspath(path), "wb") as sink:

        def write(table: pa.Table) -> None:
            for name, value in _in_place_of(footer).items():
                table = table.append_column(name, pa.repeat(value, len(table)))
            flat, is_first = pa.table(dict(_flat_columns(table))), not sink.tell()
            if is_first and not _is_ascii(flat):
                sink.write(codecs.BOM_UTF8)  # without which Excel does not read it as UTF-8
            csv.write_csv(flat, sink, csv.WriteOptions(include_header=is_first))

        yield write


def _in_place_of(footer: Footer) -> dict[str, str | int]:
    """The columns without which a table of games would be read as other games."""
    if footer["table"] != "games":
        return {}
    is_usual = footer["first"] == "x" and not footer["start"].strip("./")
    start = {} if is_usual else {"start_board": footer["start"], "first": footer["first"]}
    more = {"opening_moves": footer.get("openings"), "may_forfeit": footer.get("forfeit")}
    return start | {name: value for name, value in more.items() if value}


def _flat_columns(table: pa.Table) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """An interval becomes two columns, and any other list its JSON."""
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_list(column.type) and "interval" in name:
            yield f"{name}_low", pc.list_element(column, 0)
            yield f"{name}_high", pc.list_element(column, 1)
        elif pa.types.is_nested(column.type):
            texts = [None if each is None else json.dumps(each) for each in column.to_pylist()]
            yield name, pa.array(texts, pa.string())
        elif pa.types.is_string(column.type):
            if pc.any(pc.match_substring_regex(column, CONTROL)).as_py():
                column = pa.array([text and escape_controls(text) for text in column.to_pylist()])
            yield name, pc.replace_substring_regex(column, _NOT_KEPT_AS_TEXT, r"'\1")
        else:
            yield name, column


def _is_ascii(table: pa.Table) -> bool:
    texts = [pa.array(table.column_names), *(column for column in table.columns if pa.types.is_string(column.type))]
    return all(pc.all(pc.string_is_ascii(column), min_count=0).as_py() for column in texts)
